//! The first producer: a model behind an OpenAI-compatible URL.

use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderValue, Method, Request, Uri, header};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use rustls::{ClientConfig, RootCertStore};
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{OrderedJson, ParseError, Triage};
use stanchion_prompt_guard::Prompt;

use crate::Fallible;

const MAX_RESPONSE_BYTES: usize = 1024 * 1024;
const BAD_URL: &str = "the model's URL must be http(s)://HOST[/PATH]";

pub struct ModelSettings {
    /// The API's base, which usually ends in `/v1`.
    pub url: String,
    pub name: String,
    pub api_key: Option<String>,
    pub timeout: Duration,
}

/// Never holds the provider's words: an error body often repeats the request or the key.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("the connection to the model failed")]
    Connection,
    #[error("the model did not answer within {0:?}")]
    Timeout(Duration),
    #[error("the model's server answered with HTTP status {0}")]
    Status(u16),
    #[error("the model's response is cut short, too long, or not a chat completion")]
    NotACompletion,
    #[error("the model's answer was refused: {0}")]
    Refused(#[from] ParseError),
}

pub struct Model {
    client: Client<HttpsConnector<HttpConnector>, Body>,
    endpoint: Uri,
    authorization: Option<HeaderValue>,
    name: String,
    schema: OrderedJson,
    timeout: Duration,
}

impl Model {
    pub fn new(settings: ModelSettings, schema: OrderedJson) -> Fallible<Self> {
        let ModelSettings { url, name, api_key, timeout } = settings;
        let endpoint: Uri =
            format!("{}/chat/completions", url.trim_end_matches('/')).parse().or(Err(BAD_URL))?;
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange; aws-lc-rs has, and builds slowly"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls =
            ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
        let tls = match endpoint.scheme_str() {
            Some("https") => tls.with_native_roots()?,
            Some("http") => tls.with_root_certificates(RootCertStore::empty()),
            _ => return Err(BAD_URL.into()),
        };
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
        let client =
            Client::builder(TokioExecutor::new()).build(connector.https_or_http().enable_http1().build());
        let authorization = api_key.map(|key| HeaderValue::try_from(format!("Bearer {key}"))).transpose();
        let authorization = authorization.or(Err("the model's key must be one line of text"))?;
        Ok(Self { client, endpoint, authorization, name, schema, timeout })
    }

    pub async fn triage(&self, prompt: &Prompt) -> Result<Triage<Builtin>, ModelError> {
        let completion = tokio::time::timeout(self.timeout, self.complete(prompt));
        let completion = completion.await.or(Err(ModelError::Timeout(self.timeout)))??;
        let answer = completion.pointer("/choices/0/message/content").and_then(Value::as_str);
        Ok(Triage::parse(answer.ok_or(ModelError::NotACompletion)?)?)
    }

    async fn complete(&self, prompt: &Prompt) -> Result<Value, ModelError> {
        // `json!` would sort the schema, and so ask for the call before the reasoning.
        let (model, messages) = (json!(self.name), json!([{"role": "user", "content": prompt}]));
        let format = format!(r#"{{"name": "triage", "strict": true, "schema": {}}}"#, self.schema);
        let format = format!(r#"{{"type": "json_schema", "json_schema": {format}}}"#);
        let body = format!(r#"{{"model": {model}, "messages": {messages}, "response_format": {format}}}"#);
        let mut request = Request::new(Body::from(body));
        (*request.method_mut(), *request.uri_mut()) = (Method::POST, self.endpoint.clone());
        request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        request.headers_mut().extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));

        let response = self.client.request(request).await.or(Err(ModelError::Connection))?;
        if !response.status().is_success() {
            return Err(ModelError::Status(response.status().as_u16()));
        }
        let body = axum::body::to_bytes(Body::new(response.into_body()), MAX_RESPONSE_BYTES).await;
        body.ok().and_then(|body| serde_json::from_slice(&body).ok()).ok_or(ModelError::NotACompletion)
    }
}
