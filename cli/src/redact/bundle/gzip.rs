//! Reading gzip, and writing it on several threads.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::bufread::GzDecoder;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use crate::redact::crew::{Crew, Level, Queue};
use crate::redact::source::READ_SIZE;

/// Deflate, no name, no time, an unknown system (RFC 1952).
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/// An empty block that is marked as the last (RFC 1951).
const LAST_BLOCK: [u8; 2] = [3, 0];
const CHUNK_LEN: usize = 512 * 1024;

/// Reads members that follow each other. Unlike `MultiGzDecoder`, it accepts the zeros that some tars pad them with.
pub(super) struct Decoder<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Decoder<R> {
    pub(super) fn new(source: R) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(READ_SIZE / 2, source))))
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let len @ 1.. = member.read(buffer)? {
                return Ok(len);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.buffer().is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Writes one member. Chunks of a fixed length are compressed apart, so any number of threads gives the same bytes.
pub(super) struct Encoder<'a> {
    out: &'a mut dyn Write,
    chunk: Vec<u8>,
    compressed: Queue<'a, io::Result<Vec<u8>>>,
    crc: Crc,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(crew: &'a Crew, out: &'a mut dyn Write) -> io::Result<Self> {
        out.write_all(&HEADER)?;
        Ok(Self { out, chunk: Vec::new(), compressed: crew.queue(Level::Compression, 2), crc: Crc::new() })
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        let last = deflate(&self.chunk)?;
        while let Some(chunk) = self.compressed.pop() {
            self.out.write_all(&chunk?)?;
        }
        let (sum, len) = (self.crc.sum().to_le_bytes(), self.crc.amount().to_le_bytes());
        self.out.write_all(&[&last[..], &LAST_BLOCK, &sum, &len].concat())
    }
}

/// Flushing ends the blocks on a whole byte without ending the stream, so that the next chunk's can follow.
fn deflate(chunk: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(chunk)?;
    encoder.flush()?;
    Ok(std::mem::take(encoder.get_mut()))
}

impl Write for Encoder<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = &bytes[..bytes.len().min(CHUNK_LEN - self.chunk.len())];
        self.crc.update(taken);
        self.chunk.extend_from_slice(taken);
        if self.chunk.len() == CHUNK_LEN {
            let chunk = std::mem::replace(&mut self.chunk, Vec::with_capacity(CHUNK_LEN));
            if let Some(oldest) = self.compressed.push(move || deflate(&chunk)) {
                self.out.write_all(&oldest?)?;
            }
        }
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
