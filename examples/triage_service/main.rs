//! A triage service to copy: `cargo run --example triage_service`. Its settings are in `docs/examples.md`.
//!
//! Standard input stands in for a queue, standard output for an event bus, and a file for an evidence store.

use std::env;
use std::fs::File;
use std::io::{self, BufRead};
use std::sync::Arc;
use std::time::Duration;

use stanchion_prompt_guard::{Liveness, Rate};
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use triage::{Fallible, ModelSettings, Queue, Service, Settings, Sink};

const MODEL_TIMEOUT: Duration = Duration::from_secs(60);

#[tokio::main]
async fn main() -> Fallible<()> {
    let evidence = setting("TRIAGE_EVIDENCE").unwrap_or_else(|| "evidence.jsonl".into());
    let evidence = File::options().create(true).append(true).open(evidence);
    let service = Arc::new(Service::new(Settings {
        model: model_settings()?,
        calls_per_service: Rate::per_minute(6),
        calls: Rate::per_minute(60),
        events: Sink::new(io::stdout()),
        evidence: Sink::new(evidence.map_err(|error| format!("TRIAGE_EVIDENCE cannot be opened: {error}"))?),
        log: Sink::new(io::stderr()),
    })?);

    let address = setting("TRIAGE_LISTEN").unwrap_or_else(|| "127.0.0.1:8080".into());
    let listener = TcpListener::bind(address).await.map_err(|error| format!("TRIAGE_LISTEN: {error}"))?;
    service.log(&serde_json::json!({"listening": listener.local_addr()?})).await;

    let liveness = Liveness::new(2 * MODEL_TIMEOUT);
    feed_from_stdin(Queue::start(service.clone(), liveness.clone()));
    Ok(axum::serve(listener, triage::router(service, liveness)).await?)
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn model_settings() -> Fallible<Option<ModelSettings>> {
    let Some(url) = setting("TRIAGE_MODEL_URL") else { return Ok(None) };
    let name =
        setting("TRIAGE_MODEL").ok_or("TRIAGE_MODEL_URL is set, so TRIAGE_MODEL must name the model")?;
    Ok(Some(ModelSettings { url, name, api_key: setting("TRIAGE_MODEL_KEY"), timeout: MODEL_TIMEOUT }))
}

/// One alert a line. Your broker's client goes here, and acknowledges a message if `reply.is_settled()`.
fn feed_from_stdin(queue: Queue) {
    let runtime = Handle::current();
    std::thread::spawn(move || {
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            runtime.block_on(queue.deliver(line));
        }
    });
}
