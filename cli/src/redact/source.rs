//! One input of `stanchion redact`: decoded if it is UTF-16, and with a progress bar if it is long.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::Failure;
use crate::input;

/// A shorter file is done before a bar could be read.
const LONG_FILE: u64 = 32 << 20;

pub(super) fn open(path: Option<&Path>, has_output: bool) -> Result<impl Read, Failure> {
    let mut raw = input::open(path)?;
    let len = path.and_then(|path| path.metadata().ok()).map_or(0, |metadata| metadata.len());
    // The bar draws only on a terminal, and must not be drawn over by the output.
    if len >= LONG_FILE && !(has_output && io::stdout().is_terminal()) {
        let style =
            ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}").map_err(Failure::error)?;
        raw = Box::new(
            ProgressBar::new(len).with_style(style).with_finish(ProgressFinish::AndClear).wrap_read(raw),
        );
    }
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(raw))
}
