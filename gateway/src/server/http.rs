//! A server that is reached over Streamable HTTP.
//!
//! Each request has a connection of its own, is never repeated, and follows no redirect. A repeat could write twice, a
//! kept connection that the server has closed would turn a write into an unknown, and a redirect would carry the
//! headers elsewhere.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode, Uri, header};
use http_body_util::BodyExt;
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value;
use tokio::runtime::{self, Handle};
use tokio::sync::{Notify, Semaphore};
use tokio::task::AbortHandle;

use super::connection::{Link, Outgoing};
use super::events::{Events, Place};
use super::inbox::{Event, Fault, Inbox, check_values, too_long};
use crate::sync::locked;
use crate::{environment, wire};

const SESSION: &str = "mcp-session-id";
/// For a message that has no answer.
const NOTICE_TIMEOUT: Duration = Duration::from_secs(5);
const RESUME_AFTER: Duration = Duration::from_secs(1);
const MAX_NOTICES: usize = 64;
const LISTEN_AGAIN_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Http {
    remote: Arc<Remote>,
    runtime: Handle,
    running: Mutex<HashMap<u64, AbortHandle>>,
    closing: Arc<Notify>,
}

struct Remote {
    client: Client<HttpsConnector<HttpConnector>, String>,
    url: Uri,
    headers: HeaderMap,
    session: OnceLock<HeaderValue>,
    notices: Semaphore,
    inbox: Arc<Inbox>,
    limit: usize,
}

/// What to send, but for the headers that every request has.
#[derive(Clone)]
struct Exchange {
    method: Method,
    headers: HeaderMap,
    body: String,
    id: Option<u64>,
}

impl Http {
    pub(super) fn open(
        url: &str,
        headers: &BTreeMap<String, String>,
        inbox: Arc<Inbox>,
        limit: usize,
    ) -> Result<Self, &'static str> {
        let url = url.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        let url = url.ok_or("its `url` is not an http or https address")?;
        let header = |(name, value): (&String, &String)| {
            let mut value = HeaderValue::try_from(environment::expand(value).trim()).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        };
        let headers =
            headers.iter().map(header).collect::<Option<_>>().ok_or("one of its `headers` cannot be sent")?;
        let client =
            client(url.scheme_str() == Some("https")).ok_or("the root certificates cannot be loaded")?;
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(|_| "no thread is left")?;
        let (session, notices) = (OnceLock::new(), Semaphore::new(MAX_NOTICES));
        let http = Self {
            remote: Arc::new(Remote { client, url, headers, session, notices, inbox, limit }),
            runtime: runtime.handle().clone(),
            running: Mutex::default(),
            closing: Arc::default(),
        };
        let closing = http.closing.clone();
        thread::spawn(move || runtime.block_on(closing.notified()));
        Ok(http)
    }

    fn notify_and_wait(&self, exchange: Exchange, limit: Duration) {
        let ((done, ended), remote) = (mpsc::channel::<()>(), self.remote.clone());
        self.runtime.spawn(async move {
            remote.notify(exchange).await;
            drop(done);
        });
        _ = ended.recv_timeout(limit);
    }
}

fn client(is_encrypted: bool) -> Option<Client<HttpsConnector<HttpConnector>, String>> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange; a host can install a provider that has"
    )]
    let ring = || Arc::new(rustls::crypto::ring::default_provider());
    let tls =
        ClientConfig::builder_with_provider(CryptoProvider::get_default().cloned().unwrap_or_else(ring));
    let tls = tls.with_safe_default_protocol_versions().ok()?;
    let tls = match is_encrypted {
        true => tls.with_native_roots().ok()?,
        false => tls.with_root_certificates(RootCertStore::empty()),
    };
    let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
    let connector = connector.https_or_http().enable_http1().build();
    Some(Client::builder(TokioExecutor::new()).pool_max_idle_per_host(0).build(connector))
}

impl Link for Http {
    fn send(&self, outgoing: &Outgoing<'_>) -> Result<(), Fault> {
        let (exchange, remote) = (Exchange::post(outgoing), self.remote.clone());
        let Some(id) = exchange.id else {
            // `initialized` has to arrive before the next request does.
            self.notify_and_wait(exchange, NOTICE_TIMEOUT);
            return Ok(());
        };
        // The modern era has no way to take a stream up again.
        let again =
            (outgoing.version != Some(wire::MODERN)).then(|| Exchange::bare(Method::GET, outgoing.version));
        // If there was an answer, that is ahead of the fault in the queue.
        let task =
            self.runtime.spawn(async move { remote.inbox.fail(id, remote.follow(exchange, again).await) });
        locked(&self.running).insert(id, task.abort_handle());
        Ok(())
    }

    fn finish(&self, id: u64, notice: Option<&Outgoing<'_>>) {
        locked(&self.running).remove(&id).iter().for_each(AbortHandle::abort);
        // In the modern era, closing the stream has said it.
        if let Some(notice) = notice.filter(|notice| notice.version != Some(wire::MODERN)) {
            self.runtime.spawn(self.remote.clone().notify(Exchange::post(notice)));
        }
    }

    fn listen(&self, version: &str, request: Option<&Value>) {
        let exchange = match request {
            Some(message) => Exchange::post(&Outgoing { message, version: Some(version), schema: None }),
            None => Exchange::bare(Method::GET, Some(version)),
        };
        let remote = self.remote.clone();
        self.runtime.spawn(async move {
            let is_refused =
                |status: StatusCode| status.is_client_error() || status == StatusCode::NOT_IMPLEMENTED;
            while remote.inbox.closed().is_none()
                && !remote.exchange(exchange.clone(), &mut Place::default()).await.is_ok_and(is_refused)
            {
                // News may be missed while nobody listens.
                remote.inbox.is_listed.store(false, SeqCst);
                tokio::time::sleep(LISTEN_AGAIN_AFTER).await;
                remote.inbox.is_listed.store(false, SeqCst);
            }
        });
    }

    fn close(&self) {
        if self.remote.session.get().is_some() {
            self.notify_and_wait(Exchange::bare(Method::DELETE, None), Duration::from_secs(1));
        }
        self.closing.notify_one();
    }
}

impl Remote {
    async fn notify(self: Arc<Self>, exchange: Exchange) {
        if let Ok(_turn) = self.notices.try_acquire() {
            _ = tokio::time::timeout(NOTICE_TIMEOUT, self.client.request(self.request(exchange))).await;
        }
    }

    fn request(&self, exchange: Exchange) -> Request<String> {
        let mut request = Request::new(exchange.body);
        (*request.method_mut(), *request.uri_mut()) = (exchange.method, self.url.clone());
        let headers = request.headers_mut();
        headers.extend(self.headers.clone());
        headers.extend(exchange.headers);
        headers.extend(self.session.get().map(|id| (HeaderName::from_static(SESSION), id.clone())));
        request
    }

    /// Goes on until there can be no answer, unless it is aborted because one came. `again` asks for the rest of a
    /// stream that has ended early, and does not repeat the request.
    async fn follow(self: &Arc<Self>, request: Exchange, again: Option<Exchange>) -> Fault {
        let mut place = Place::default();
        let mut ended = self.exchange(request, &mut place).await;
        while ended.as_ref().is_ok_and(StatusCode::is_success)
            && let Some(mut rest) = again.clone()
            && let Some(id) = place.last_id.as_deref().and_then(|id| HeaderValue::from_bytes(id).ok())
        {
            rest.headers.insert("last-event-id", id);
            tokio::time::sleep(place.retry_after.unwrap_or(RESUME_AFTER).max(RESUME_AFTER / 10)).await;
            // The request itself has been sent, whatever becomes of this one.
            ended = self.exchange(rest, &mut place).await.map_err(|fault| Fault::Lost(fault.to_string()));
        }
        match ended {
            Ok(status) if status.is_success() => Fault::Lost("ended its response without an answer".into()),
            Ok(status) => Fault::Lost(format!("answered with HTTP {status}")),
            Err(fault) => fault,
        }
    }

    /// Hands each message of the response to the inbox.
    async fn exchange(self: &Arc<Self>, exchange: Exchange, place: &mut Place) -> Result<StatusCode, Fault> {
        let broken = || Fault::Lost("broke the connection".into());
        let (id, version) = (exchange.id, exchange.headers.get("mcp-protocol-version").cloned());
        let response =
            self.client.request(self.request(exchange)).await.map_err(|error| match error.is_connect() {
                true => Fault::NotSent(format!("cannot be reached: {}", root_cause(&error))),
                false => broken(),
            })?;
        let (head, mut body) = response.into_parts();
        if head.status == StatusCode::NOT_FOUND
            && self.session.get().is_some()
            && let Some(id) = id
        {
            self.inbox.tell(id, Event::Forgotten);
            return Ok(head.status);
        }
        if let Some(session) = head.headers.get(SESSION).filter(|_| head.status.is_success()) {
            self.session.get_or_init(|| session.clone());
        }
        let deliver = |message: &[u8]| {
            if let Some(answer) = self.inbox.deliver(message).filter(|_| self.notices.available_permits() > 0)
            {
                let version = version.as_ref().and_then(|version| version.to_str().ok());
                let exchange = Exchange::post(&Outgoing { message: &answer, version, schema: None });
                tokio::spawn(self.clone().notify(exchange));
            }
        };
        let kind = head.headers.get(header::CONTENT_TYPE).map(|kind| kind.as_bytes().to_ascii_lowercase());
        let is_stream = kind.is_some_and(|kind| kind.starts_with(b"text/event-stream"));
        let (mut events, mut whole) = (Events::new(self.limit, place), Vec::new());
        while let Some(frame) = body.frame().await {
            let Ok(piece) = frame.map_err(|_| broken())?.into_data() else { continue };
            if is_stream {
                events.push(&piece, deliver).map_err(Fault::Lost)?;
            } else if whole.len() + piece.len() <= self.limit {
                whole.extend_from_slice(&piece);
            } else {
                return Err(Fault::Lost(too_long(self.limit)));
            }
        }
        check_values(&whole, self.limit).map_err(Fault::Lost)?;
        // An error page says nothing about the other calls, so only this request's own answer is handed on.
        let message = serde_json::from_str::<Value>(&String::from_utf8_lossy(wire::trimmed(&whole)));
        match message {
            Ok(message) if id.is_some_and(|id| message["id"] == id) => deliver(&whole),
            Err(_) if head.status.is_success() && !whole.is_empty() => {
                return Err(Fault::Lost("sent bad JSON".into()));
            }
            _ => {}
        }
        Ok(head.status)
    }
}

/// Such as a refused connection. A certificate's names are the server's own words, so they are left out.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let last = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    if last.contains("certificate") { "its certificate is not trusted for this address".into() } else { last }
}

impl Exchange {
    fn bare(method: Method, version: Option<&str>) -> Self {
        let mut exchange = Self { method, headers: HeaderMap::new(), body: String::new(), id: None };
        exchange.set("accept", "application/json, text/event-stream");
        version.into_iter().for_each(|version| exchange.set("mcp-protocol-version", version));
        exchange
    }

    fn post(Outgoing { message, version, schema }: &Outgoing<'_>) -> Self {
        let (method, params) = (message["method"].as_str(), &message["params"]);
        let id = method.and(message["id"].as_u64());
        let mut exchange = Self { body: message.to_string(), id, ..Self::bare(Method::POST, *version) };
        exchange.set("content-type", "application/json");
        if *version == Some(wire::MODERN) {
            method.into_iter().for_each(|method| exchange.set("mcp-method", method));
            params["name"].as_str().into_iter().for_each(|name| exchange.set("mcp-name", name));
            schema.iter().for_each(|schema| exchange.mirror(&schema(), &params["arguments"]));
        }
        exchange
    }

    /// The modern era repeats in a header each argument whose schema asks for that.
    fn mirror(&mut self, schema: &Value, value: &Value) {
        match (schema[super::mirrored::KEYWORD].as_str().map(|name| format!("mcp-param-{name}")), value) {
            (_, Value::Object(members)) => {
                members.iter().for_each(|(name, member)| self.mirror(&schema["properties"][name], member));
            }
            (Some(name), Value::String(text)) => self.set(&name, text),
            (Some(name), Value::Bool(_) | Value::Number(_)) => self.set(&name, &value.to_string()),
            _ => {}
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        let is_printable = value.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        let value = match is_printable && value.trim() == value && !value.starts_with("=?base64?") {
            true => HeaderValue::try_from(value),
            false => HeaderValue::try_from(format!("=?base64?{}?=", BASE64_STANDARD.encode(value))),
        };
        self.headers.extend(HeaderName::try_from(name).ok().zip(value.ok()));
    }
}
