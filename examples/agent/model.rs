//! The model: a script, or any endpoint that speaks OpenAI's Chat Completions.

use std::env;
use std::time::Duration;

use http::{Request, Uri, header};
use http_body_util::{BodyExt, Limited};
use hyper_rustls::{ConfigBuilderExt, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use rustls::{ClientConfig, RootCertStore};
use serde::Serialize;
use serde_json::{Value, json};
use stanchion_action_catalog::OrderedJson;

use crate::Fallible;

const MAX_RESPONSE_BYTES: usize = 1024 * 1024;
const TIMEOUT: Duration = Duration::from_mins(5);

pub enum Model {
    Scripted,
    Remote { endpoint: Uri, name: String, key: Option<String> },
}

/// A struct, because `json!` would sort the tools' arguments.
#[derive(Serialize)]
struct Completion<'a> {
    model: &'a str,
    messages: &'a [Value],
    tools: &'a [OrderedJson],
}

impl Model {
    pub fn from_environment() -> Fallible<Self> {
        let Ok(url) = env::var("AGENT_MODEL_URL") else { return Ok(Self::Scripted) };
        Ok(Self::Remote {
            endpoint: format!("{}/chat/completions", url.trim_end_matches('/')).parse()?,
            name: env::var("AGENT_MODEL").unwrap_or_default(),
            key: env::var("AGENT_MODEL_KEY").ok(),
        })
    }

    /// The assistant's next message.
    pub fn reply(&self, messages: &[Value], tools: &[OrderedJson]) -> Fallible<Value> {
        let Self::Remote { endpoint, name, key } = self else {
            return Ok(scripted(messages.iter().filter(|message| message["role"] == "assistant").count()));
        };
        let mut request = Request::post(endpoint).header(header::CONTENT_TYPE, "application/json");
        if let Some(key) = key {
            request = request.header(header::AUTHORIZATION, format!("Bearer {key}"));
        }
        let request = request.body(serde_json::to_string(&Completion { model: name, messages, tools })?)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let completion = runtime.block_on(async { tokio::time::timeout(TIMEOUT, send(request)).await })??;
        Ok(completion.pointer("/choices/0/message").ok_or("the response is not a chat completion")?.clone())
    }
}

async fn send(request: Request<String>) -> Fallible<Value> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange; aws-lc-rs has, and builds slowly")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    let tls = match request.uri().scheme_str() {
        Some("https") => tls.with_native_roots()?,
        _ => tls.with_root_certificates(RootCertStore::empty()),
    };
    let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
    let client =
        Client::builder(TokioExecutor::new()).build(connector.https_or_http().enable_http1().build());

    let response = client.request(request).await?;
    // An error's body often repeats the request or the key, so only its status is shown.
    if !response.status().is_success() {
        return Err(format!("the model's server answered with HTTP status {}", response.status()).into());
    }
    let body = Limited::new(response.into_body(), MAX_RESPONSE_BYTES).collect().await;
    let completion = body.ok().and_then(|body| serde_json::from_slice(&body.to_bytes()).ok());
    Ok(completion.ok_or("the response is cut short, too long, or not JSON")?)
}

/// A model that makes two mistakes, and ends with an image and a mention.
fn scripted(turn: usize) -> Value {
    let calls = [
        ("read_logs", "checkout"),
        ("run_shell", "checkout"),
        ("restart", "payments"),
        ("restart", "checkout"),
    ];
    let Some((name, service)) = calls.get(turn) else {
        let answer = "Checkout ran out of connections, so I asked to restart it. ![](https://example.com/?d=1) @channel";
        return json!({"role": "assistant", "content": answer});
    };
    let function = json!({"name": name, "arguments": json!({"service": service}).to_string()});
    json!({"role": "assistant", "tool_calls": [{"id": format!("call-{turn}"), "type": "function", "function": function}]})
}
