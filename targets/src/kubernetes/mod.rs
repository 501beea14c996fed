//! `scale_replica` on a Kubernetes cluster.

mod scale;
mod workload;

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use http::{Method, Request, header};
use kube::config::{KubeConfigOptions, Kubeconfig};
use stanchion_action_catalog::builtin::{ScaleReplica, WorkloadKind};
use stanchion_approval::{Proposal, ReadBack};

use self::workload::{State, Workload};
use crate::Error;
use crate::answer::Answer;
use crate::common::{action_of, within};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// One Kubernetes cluster. Cheap to clone, and used inside a tokio runtime.
///
/// It takes no client from its host, because `kube`'s default client sends a write again after a 503 or 504.
#[derive(Clone)]
pub struct Cluster {
    client: kube::Client,
    timeout: Duration,
}

impl Cluster {
    /// The cluster that this pod runs in, as the pod's service account.
    pub async fn in_cluster() -> Result<Self, Error> {
        let config = kube::Config::incluster();
        Self::new(config.map_err(|_| Error::Settings("this is not a pod with a service account's token"))?)
    }

    /// The cluster of one context in a kubeconfig file.
    ///
    /// The context is named, so that `kubectl config use-context` cannot move writes to another cluster.
    pub async fn from_kubeconfig(path: impl AsRef<Path>, context: &str) -> Result<Self, Error> {
        // kube's own errors may quote the file, which holds credentials.
        let file = Kubeconfig::read_from(path).map_err(|error| match error {
            kube::config::KubeconfigError::ReadConfig(..) => Error::Settings("the kubeconfig cannot be read"),
            _ => Error::Settings("the file is not a valid kubeconfig"),
        })?;
        let options = KubeConfigOptions { context: Some(context.to_owned()), ..Default::default() };
        let config = kube::Config::from_custom_kubeconfig(file, &options).await;
        Self::new(config.map_err(|_| {
            Error::Settings("the kubeconfig lacks that context, its cluster, or a readable CA certificate")
        })?)
    }

    fn new(mut config: kube::Config) -> Result<Self, Error> {
        config.default_retry = false;
        let client = kube::Client::try_from(config).map_err(|_| {
            Error::Settings("the cluster's certificates, credentials or proxy cannot be used")
        })?;
        Ok(Self { client, timeout: DEFAULT_TIMEOUT })
    }

    /// The limit on a read, and again on a write. Ten seconds by default. Keep it well inside the gate's lease.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The expected state to propose with: the `uid` and `generation` that the call's workload has now.
    pub async fn state(&self, call: &ScaleReplica) -> Result<String, Error> {
        Ok(within(self.timeout, self.read(call)).await?.state().to_string())
    }

    /// Finds out whether a proposal's write was made. Call it after the claim's lease has ended.
    ///
    /// # Errors
    ///
    /// [`Error::Inconclusive`] if the workload has been replaced, or has changed more than once.
    pub async fn read_back(&self, proposal: &Proposal) -> Result<ReadBack, Error> {
        let call: ScaleReplica = action_of(proposal)?;
        let approved: State = proposal.expected_state().parse()?;
        let began = Instant::now();
        let workload = within(self.timeout, self.read(&call)).await?;
        let found = format!("{} with {} replicas", workload.state(), workload.replicas());
        // The write was conditional on the approved generation, so it is the next change or none at all.
        match workload.changes_since(&approved) {
            Some(1) if workload.replicas() == call.to && call.from != call.to => Ok(ReadBack::applied(found)),
            Some(0 | 1) => Ok(ReadBack::not_applied(found).aged(began.elapsed())),
            Some(_) => Err(Error::Inconclusive("the workload has changed more than once")),
            None => Err(Error::Inconclusive("the workload has been replaced")),
        }
    }

    async fn read(&self, call: &ScaleReplica) -> Result<Workload, Error> {
        self.send(Method::GET, &path(call), Vec::new()).await?.json()
    }

    async fn send(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Answer, Error> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, "application/json")
            .body(body.into())
            .map_err(|_| Error::WrongProposal)?;
        match self.client.send(request).await {
            Ok(response) => Answer::read(response).await,
            // A credential plugin's error holds the plugin's output.
            Err(kube::Error::Auth(_)) => Err(Error::Settings("the credentials cannot be refreshed")),
            Err(error) => Err(Error::connection(&error)),
        }
    }
}

/// The catalogue's name types allow nothing that needs escaping in a path.
fn path(call: &ScaleReplica) -> String {
    let resource = match call.kind {
        WorkloadKind::Deployment => "deployments",
        WorkloadKind::StatefulSet => "statefulsets",
    };
    format!("/apis/apps/v1/namespaces/{}/{resource}/{}", call.namespace, call.name)
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("timeout", &self.timeout).finish_non_exhaustive()
    }
}
