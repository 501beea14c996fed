//! The HTTP routes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use stanchion_prompt_guard::{Health, Liveness};

use crate::alert::MAX_ALERT_BYTES;
use crate::{Outcome, Reply, Service};

/// `POST /triage`, and `GET /health` for the queue consumer that `liveness` watches.
pub fn router(service: Arc<Service>, liveness: Liveness) -> Router {
    Router::new()
        .route("/triage", post(triage).with_state(service))
        .route("/health", get(health).with_state(liveness))
        .layer(DefaultBodyLimit::max(MAX_ALERT_BYTES))
}

/// Takes bytes, because the rejection of axum's `Json` extractor quotes the request.
async fn triage(State(service): State<Arc<Service>>, body: Bytes) -> Result<Reply, StatusCode> {
    // In a task of its own, so that a caller who hangs up does not cancel the publishing.
    tokio::spawn(async move { service.handle(&body).await }).await.or(Err(StatusCode::INTERNAL_SERVER_ERROR))
}

async fn health(State(liveness): State<Liveness>) -> (StatusCode, &'static str) {
    match liveness.health() {
        Health::Idle => (StatusCode::OK, "idle\n"),
        Health::Working => (StatusCode::OK, "working\n"),
        Health::Stalled { .. } => (StatusCode::SERVICE_UNAVAILABLE, "stalled\n"),
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let status = match self.outcome {
            Outcome::Rejected => StatusCode::BAD_REQUEST,
            Outcome::Unanswered => StatusCode::INTERNAL_SERVER_ERROR,
            Outcome::Answered { .. } => StatusCode::OK,
        };
        (status, Json(self.body)).into_response()
    }
}
