//! The progress bar, which is drawn only on a terminal and only for long work.

use std::io::{self, IsTerminal};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use walkdir::WalkDir;

use crate::failure::Failure;

/// Less is done before a bar could be read.
const LONG_WORK: u64 = 32 << 20;

pub(super) fn bar<'a>(
    paths: impl Iterator<Item = &'a Path>,
    passes: u64,
    prints: bool,
) -> Result<ProgressBar, Failure> {
    // The bar must not be drawn over by the output.
    if !io::stderr().is_terminal() || prints && io::stdout().is_terminal() {
        return Ok(ProgressBar::hidden());
    }
    let entries = paths.flat_map(WalkDir::new).filter_map(|entry| entry.ok()?.metadata().ok());
    let len = passes * entries.filter(|entry| entry.is_file()).map(|file| file.len()).sum::<u64>();
    let style =
        ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}").map_err(Failure::error)?;
    Ok(if len >= LONG_WORK { ProgressBar::new(len).with_style(style) } else { ProgressBar::hidden() })
}
