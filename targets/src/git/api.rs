//! The REST calls. GitHub and Gitea differ only in how a pull request is looked up.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::{HeaderValue, Method, Request, StatusCode, header};
use http_body_util::Full;
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use stanchion_action_catalog::Timestamp;
use stanchion_action_catalog::builtin::{CommitId, GitRevert, Repository};

use crate::Error;
use crate::answer::{Answer, quote};

/// The most pages of one list that are read.
const MAX_PAGES: usize = 200;
/// Covers every time zone, and a clock that is a day out.
const DATE_MARGIN: Duration = Duration::from_hours(48);

#[derive(Clone, Copy)]
pub(super) enum Flavour {
    GitHub,
    Gitea,
}

/// Follows no redirect and repeats no request.
pub(super) struct Api {
    client: Client<HttpsConnector<HttpConnector>, Full<Bytes>>,
    flavour: Flavour,
    url: String,
    authorization: HeaderValue,
}

#[derive(Deserialize)]
pub(super) struct Pull {
    number: u64,
    html_url: String,
}

impl fmt::Display for Pull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pull request {} at {}", self.number, quote(&self.html_url))
    }
}

/// A pull request in Gitea's list.
#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    pull: Pull,
    created_at: String,
    head: Side,
    base: Side,
}

#[derive(Deserialize)]
struct Side {
    /// The branch's name. Unlike `ref`, it stays when the branch is deleted.
    label: String,
    repo_id: i64,
}

#[derive(Deserialize)]
struct Branch {
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    /// Gitea calls it `id` in a branch, and `sha` elsewhere.
    #[serde(alias = "id")]
    sha: CommitId,
    #[serde(default)]
    parents: Vec<Commit>,
}

impl Api {
    pub(super) fn new(flavour: Flavour, url: String, token: &str, encrypted: bool) -> Result<Self, Error> {
        const NO_TLS: Error = Error::Settings("the system's root certificates cannot be loaded");
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange; a host can install a provider that has"
        )]
        let ring = || Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            ClientConfig::builder_with_provider(CryptoProvider::get_default().cloned().unwrap_or_else(ring))
                .with_safe_default_protocol_versions()
                .map_err(|_| NO_TLS)?;
        let tls = match encrypted {
            true => tls.with_native_roots().map_err(|_| NO_TLS)?,
            false => tls.with_root_certificates(RootCertStore::empty()),
        };
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
        // A kept connection that the server has closed meanwhile would turn a write into an unknown.
        let client = Client::builder(TokioExecutor::new())
            .pool_max_idle_per_host(0)
            .build(connector.https_or_http().enable_http1().build());
        let mut authorization = HeaderValue::try_from(format!("Bearer {token}"))
            .map_err(|_| Error::Settings("the token cannot be sent in a header"))?;
        authorization.set_sensitive(true);
        Ok(Self { client, flavour, url, authorization })
    }

    pub(super) async fn head(&self, repository: &Repository, branch: &str) -> Result<CommitId, Error> {
        Ok(self.get(repository, &format!("branches/{branch}")).await?.json::<Branch>()?.commit.sha)
    }

    pub(super) async fn has_branch(&self, repository: &Repository, branch: &str) -> Result<bool, Error> {
        match self.head(repository, branch).await {
            Err(Error::Status(404)) => Ok(false),
            found => found.map(|_| true),
        }
    }

    pub(super) async fn open_pull(
        &self,
        call: &GitRevert,
        branch: &str,
        title: &str,
        body: &str,
    ) -> Result<Answer, Error> {
        let pull = json!({"base": call.branch, "head": branch, "title": title, "body": body});
        self.send(Method::POST, &call.repository, "pulls", pull.to_string().into()).await
    }

    /// The pull request from `branch` of this very repository, whether it is open, merged or closed, and whatever
    /// its base is now. It cannot be older than `since`.
    pub(super) async fn find_pull(
        &self,
        call: &GitRevert,
        branch: &str,
        since: SystemTime,
    ) -> Result<Option<Pull>, Error> {
        let GitRevert { repository, branch: base, .. } = call;
        match self.flavour {
            Flavour::GitHub => {
                let owner = repository.as_str().split('/').next().unwrap_or_default();
                let query = format!("pulls?state=all&direction=asc&head={owner}:{branch}");
                Ok(self.get(repository, &query).await?.json::<Vec<Pull>>()?.into_iter().next())
            }
            Flavour::Gitea => {
                let path = format!("pulls/{}/{branch}", base.as_str().replace('/', "%2F"));
                let answer = self.get(repository, &path).await?;
                match answer.status {
                    StatusCode::NOT_FOUND => self.find_in_list(repository, branch, since).await,
                    _ => answer.json().map(Some),
                }
            }
        }
    }

    /// Gitea looks a pull request up only by its base, which anyone may have changed. Its list is newest first.
    async fn find_in_list(
        &self,
        repository: &Repository,
        branch: &str,
        since: SystemTime,
    ) -> Result<Option<Pull>, Error> {
        // Times in RFC 3339 sort as text, to within their zones.
        let oldest = Timestamp::from(since).saturating_sub(DATE_MARGIN).to_string();
        let is_ours = |it: &Listed| it.head.label == branch && it.head.repo_id == it.base.repo_id;
        let ends_search = |it: &Listed| is_ours(it) || it.created_at < oldest;
        let last = self.first_in_pages(repository, "pulls?state=all&limit=50", ends_search).await?;
        Ok(last.filter(is_ours).map(|it| it.pull))
    }

    /// A server may send less than was asked for, so only an empty page ends a list.
    async fn first_in_pages<T: DeserializeOwned>(
        &self,
        repository: &Repository,
        path: &str,
        wanted: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, Error> {
        let joint = if path.contains('?') { '&' } else { '?' };
        let later_pages = (2..=MAX_PAGES).map(|page| format!("{path}{joint}page={page}"));
        for path in [path.to_owned()].into_iter().chain(later_pages) {
            let items: Vec<T> = self.get(repository, &path).await?.json()?;
            if items.is_empty() {
                return Ok(None);
            }
            if let Some(found) = items.into_iter().find(&wanted) {
                return Ok(Some(found));
            }
        }
        Err(Error::Inconclusive("a list has more than 200 pages"))
    }

    /// The pull request's commit that sits on `parent`. People may have added others since.
    pub(super) async fn commit_on(
        &self,
        repository: &Repository,
        pull: &Pull,
        parent: &CommitId,
    ) -> Result<Option<CommitId>, Error> {
        let path = format!("pulls/{}/commits", pull.number);
        let sits_on_it = |commit: &Commit| matches!(&*commit.parents, [only] if only.sha == *parent);
        Ok(self.first_in_pages(repository, &path, sits_on_it).await?.map(|commit| commit.sha))
    }

    async fn get(&self, repository: &Repository, path: &str) -> Result<Answer, Error> {
        self.send(Method::GET, repository, path, Bytes::new()).await
    }

    /// The catalogue's name types allow nothing that needs escaping in a path or a query.
    async fn send(
        &self,
        method: Method,
        repository: &Repository,
        path: &str,
        body: Bytes,
    ) -> Result<Answer, Error> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/repos/{repository}/{path}", self.url))
            .header(header::AUTHORIZATION, &self.authorization)
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, concat!("stanchion/", env!("CARGO_PKG_VERSION")))
            .body(Full::new(body))
            .map_err(|_| Error::WrongProposal)?;
        Answer::read(self.client.request(request).await.map_err(|error| Error::connection(&error))?).await
    }
}
