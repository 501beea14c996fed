//! A [`Stream`] behind `io::Write`.

use std::fmt;
use std::io::{self, Write};

use super::Stream;

/// Redacts all that is written through it. Made by [`Redactor::writer`](crate::Redactor::writer).
///
/// It finishes when dropped, where an error has nowhere to go. Call [`finish`](Self::finish) to see one.
/// `flush` passes on what is safe, and keeps holding an unfinished or a suspect line.
pub struct Writer<W: Write> {
    stream: Stream,
    /// Redacted, and not yet taken by `inner`.
    ready: Vec<u8>,
    /// `None` only once `finish` has given it back.
    inner: Option<W>,
}

impl<W: Write> Writer<W> {
    /// Writes to `inner` through a stream of your own making, such as one that is [remembering](Stream::remembering).
    pub fn new(stream: Stream, inner: W) -> Self {
        Self { stream, ready: Vec::new(), inner: Some(inner) }
    }

    /// Writes all that was held, flushes, and gives the inner writer back.
    ///
    /// # Errors
    ///
    /// If the inner writer fails.
    pub fn finish(mut self) -> io::Result<W> {
        self.stream.finish(&mut self.ready);
        self.flush()?;
        self.inner.take().ok_or_else(|| io::ErrorKind::NotConnected.into())
    }

    /// Unlike `write_all`, this knows how far it came, so a retry neither repeats nor loses anything.
    fn write_ready(&mut self) -> io::Result<()> {
        let Some(inner) = &mut self.inner else { return Ok(()) };
        let mut written = 0;
        let result = loop {
            if written == self.ready.len() {
                break Ok(());
            }
            match inner.write(&self.ready[written..]) {
                Ok(0) => break Err(io::ErrorKind::WriteZero.into()),
                Ok(len) => written += len,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        self.ready.drain(..written);
        result
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        self.write_ready()?;
        self.stream.push(input, &mut self.ready);
        // The input is taken, so this call must not fail. An error that lasts fails the next one.
        let _ = self.write_ready();
        Ok(input.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_ready()?;
        self.inner.as_mut().map_or(Ok(()), Write::flush)
    }
}

impl<W: Write> Drop for Writer<W> {
    fn drop(&mut self) {
        self.stream.finish(&mut self.ready);
        let _ = self.flush();
    }
}

impl<W: Write> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("stream", &self.stream).finish_non_exhaustive()
    }
}
