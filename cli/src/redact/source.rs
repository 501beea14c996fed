//! Where the bytes of one file come from.

use std::io::{self, Read, Seek, SeekFrom, Write};

use super::event::Fault;
use super::spool::{self, Spool};

/// A larger buffer gets pages of its own, at an offset to which some AMD processors copy five times slower.
pub(super) const READ_SIZE: usize = 64 * 1024;

pub(super) trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

pub(super) enum Source<'a> {
    Seekable(&'a mut dyn ReadSeek),
    Stream(&'a mut dyn Read),
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Seekable(source) => source.read(buffer),
            Self::Stream(source) => source.read(buffer),
        }
    }
}

/// Shows each read to a function, which may refuse it.
pub(super) struct Metered<R, F>(pub(super) R, pub(super) F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1(len as u64).map(|()| len)
    }
}

impl<R: Seek, F> Seek for Metered<R, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// One read, which gives an empty piece only at the end.
pub(super) fn next_piece<'a>(source: &mut dyn Read, buffer: &'a mut [u8]) -> Result<&'a [u8], Fault> {
    loop {
        match source.read(buffer) {
            Ok(len) => return Ok(&buffer[..len]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Fault::reading(error)),
        }
    }
}

/// Unlike `io::copy`, this tells a fault of the input from one of the output.
pub(super) fn copy(source: &mut dyn Read, out: &mut dyn Write) -> Result<u64, Fault> {
    let (mut buffer, mut len) = (vec![0; READ_SIZE / 2], 0);
    while let piece @ [_, ..] = next_piece(source, &mut buffer)? {
        out.write_all(piece)?;
        len += piece.len() as u64;
    }
    Ok(len)
}

/// All of `source`, ready to be read, and its length.
pub(super) fn spooled(source: &mut dyn Read) -> Result<(Spool, u64), Fault> {
    let mut spool = spool::new();
    let len = copy(source, &mut spool)?;
    spool.rewind()?;
    Ok((spool, len))
}
