//! A loopback proxy that misbehaves on chosen requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

/// What happens to a chosen request.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    LoseRequest,
    LoseResponse,
    /// Passed on, and then answered with this status.
    ReplaceResponse(u16),
    /// Answered with this status, and not passed on.
    Reject(u16),
    /// Passed on twice, and answered with the second response.
    Repeat,
    /// Passed on, and never answered.
    Hang,
}

impl Fault {
    pub(crate) async fn apply<F: Future<Output = Response<Bytes>>>(
        self,
        request: Request<Bytes>,
        forward: impl Fn(Request<Bytes>) -> F,
    ) -> Option<Response<Bytes>> {
        if !matches!(self, Self::LoseRequest | Self::Reject(_)) {
            forward(request.clone()).await;
        }
        match self {
            Self::LoseRequest | Self::LoseResponse => None,
            Self::ReplaceResponse(status) | Self::Reject(status) => {
                Response::builder().status(status).body(Bytes::new()).ok()
            }
            Self::Repeat => Some(forward(request).await),
            Self::Hang => std::future::pending().await,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Counter(Arc<AtomicUsize>);

impl Counter {
    /// Adds one, and gives the count before.
    pub(crate) fn add(&self) -> usize {
        self.0.fetch_add(1, Ordering::SeqCst)
    }

    pub(crate) fn get(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

/// Serves until the test ends, and gives its address. No response closes the connection.
pub(crate) async fn serve<F>(handle: impl Fn(Request<Bytes>) -> F + Clone + Send + 'static) -> String
where
    F: Future<Output = Option<Response<Bytes>>> + Send,
{
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let handle = handle.clone();
            let service = hyper::service::service_fn(move |request: Request<Incoming>| {
                let handle = handle.clone();
                async move {
                    let (head, body) = request.into_parts();
                    let body = body.collect().await.unwrap().to_bytes();
                    let response = handle(Request::from_parts(head, body));
                    response.await.map(|it| it.map(Full::new)).ok_or("lost")
                }
            });
            tokio::spawn(
                hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service),
            );
        }
    });
    url
}

pub(crate) async fn buffered<B: http_body::Body<Error: std::fmt::Debug>>(
    response: Response<B>,
) -> Response<Bytes> {
    let (mut head, body) = response.into_parts();
    head.headers.remove(http::header::TRANSFER_ENCODING);
    Response::from_parts(head, body.collect().await.unwrap().to_bytes())
}
