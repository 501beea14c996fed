//! A [`Stream`] behind tokio's `AsyncRead` and `AsyncWrite`.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::Stream;

/// One poll takes in no more than this, so that it does not hold up other tasks.
const PIECE_LEN: usize = 32 * 1024;

/// Redacted text that has not been handed on yet.
#[derive(Default)]
struct Ready {
    bytes: Vec<u8>,
    taken: usize,
}

impl Ready {
    fn rest(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    fn advance(&mut self, len: usize) {
        self.taken += len;
        if self.taken == self.bytes.len() {
            self.bytes.clear();
            self.taken = 0;
        }
    }
}

/// Redacts all that is read through it. Needs the `tokio` feature.
///
/// A read that is cancelled loses nothing. If the inner reader fails, what was held stays held.
pub struct AsyncReader<R> {
    stream: Stream,
    inner: R,
    piece: Box<[u8]>,
    ready: Ready,
}

impl<R: AsyncRead + Unpin> AsyncReader<R> {
    /// Reads `inner` through `stream`. Put a reader that is not `Unpin` in `Box::pin`.
    pub fn new(stream: Stream, inner: R) -> Self {
        Self { stream, inner, piece: vec![0; PIECE_LEN].into(), ready: Ready::default() }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for AsyncReader<R> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { stream, inner, piece, ready } = self.get_mut();
        if ready.rest().is_empty() && out.remaining() > 0 {
            let mut piece = ReadBuf::new(piece);
            ready!(Pin::new(inner).poll_read(cx, &mut piece))?;
            match piece.filled() {
                [] => stream.finish(&mut ready.bytes),
                filled => stream.push(filled, &mut ready.bytes),
            }
            // Giving nothing would mean the end.
            if ready.rest().is_empty() && !piece.filled().is_empty() {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        let len = ready.rest().len().min(out.remaining());
        out.put_slice(&ready.rest()[..len]);
        ready.advance(len);
        Poll::Ready(Ok(()))
    }
}

/// Redacts all that is written through it. Needs the `tokio` feature.
///
/// Call `shutdown` at the end. `flush` keeps holding an unfinished or a suspect line, and dropping the writer
/// discards it.
pub struct AsyncWriter<W> {
    stream: Stream,
    inner: W,
    ready: Ready,
}

impl<W: AsyncWrite + Unpin> AsyncWriter<W> {
    /// Writes to `inner` through `stream`. Put a writer that is not `Unpin` in `Box::pin`.
    pub fn new(stream: Stream, inner: W) -> Self {
        Self { stream, inner, ready: Ready::default() }
    }

    /// Gives the inner writer back. Whatever `shutdown` has not written is discarded.
    pub fn into_inner(self) -> W {
        self.inner
    }

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.ready.rest().is_empty() {
            match ready!(Pin::new(&mut self.inner).poll_write(cx, self.ready.rest()))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                len => self.ready.advance(len),
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for AsyncWriter<W> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, input: &[u8]) -> Poll<io::Result<usize>> {
        let (this, piece) = (self.get_mut(), &input[..input.len().min(PIECE_LEN)]);
        ready!(this.poll_ready(cx))?;
        this.stream.push(piece, &mut this.ready.bytes);
        // The input is taken, so this call must not fail. An error that lasts fails the next one.
        let _ = this.poll_ready(cx);
        Poll::Ready(Ok(piece.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        ready!(this.poll_ready(cx))?;
        Pin::new(&mut this.inner).poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        this.stream.finish(&mut this.ready.bytes);
        ready!(this.poll_ready(cx))?;
        Pin::new(&mut this.inner).poll_shutdown(cx)
    }
}

impl<R> fmt::Debug for AsyncReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncReader").field("stream", &self.stream).finish_non_exhaustive()
    }
}

impl<W> fmt::Debug for AsyncWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncWriter").field("stream", &self.stream).finish_non_exhaustive()
    }
}
