//! A triage service at level R2: it explains alerts and recommends, and changes nothing.
//!
//! ```text
//! POST /triage ─┐  ┌─ the model ─┐          ┌─ the evidence store
//!               ├──┤             ├─ sealed ─┼─ the event sink
//! the queue ────┘  └─ the rules ─┘          ├─ the log
//!                                           └─ the response
//! ```
//!
//! Every way out takes only a `Redacted<_>`, and the model takes only a `Prompt`. A route that forgets either
//! does not compile.

mod alert;
mod http;
mod model;
mod queue;
mod rules;
mod service;
mod sink;

pub use http::router;
pub use model::ModelSettings;
pub use queue::Queue;
pub use service::{Outcome, Reply, Service, Settings};
pub use sink::Sink;

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;
