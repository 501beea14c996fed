//! Where a command's input comes from. A missing path, or `-`, is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::Failure;

pub(crate) fn name(path: Option<&Path>) -> &Path {
    path.unwrap_or(Path::new("-"))
}

pub(crate) fn open(path: Option<&Path>) -> Result<Box<dyn Read>, Failure> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => Ok(Box::new(File::open(path).map_err(|error| Failure::in_file(path, error))?)),
        None => Ok(Box::new(io::stdin().lock())),
    }
}

/// Reads up to `len` bytes of a file, without its BOM, decoding UTF-16 if the BOM says so.
pub(crate) fn read_start(path: Option<&Path>, len: u64) -> Result<Vec<u8>, Failure> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open(path)?);
    let mut bytes = Vec::new();
    decoded.take(len).read_to_end(&mut bytes).map_err(|error| Failure::in_file(name(path), error))?;
    Ok(bytes)
}

/// As [`read_start`], for a whole file.
pub(crate) fn read_bytes(path: Option<&Path>, limit: u64) -> Result<Vec<u8>, Failure> {
    let bytes = read_start(path, limit + 1)?;
    if bytes.len() as u64 > limit {
        return Err(Failure::in_file(name(path), format!("longer than the limit of {limit} bytes")));
    }
    Ok(bytes)
}

/// As [`read_bytes`], for a file that has to be text.
pub(crate) fn read_text(path: Option<&Path>, limit: u64) -> Result<String, Failure> {
    String::from_utf8(read_bytes(path, limit)?).map_err(|error| Failure::in_file(name(path), error))
}
