//! The command line of `stanchion redact`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use encoding_rs::Encoding;
use stanchion_redact::Memory;

use super::bundle::limits::Limits;
use super::options::Options;
use crate::size;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders or archives to read [default: standard input]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Write a redacted copy of the one input here: a folder for a folder, an archive for an archive
    #[arg(short, long, value_name = "OUT", conflicts_with_all = ["in_place", "check"])]
    pub(super) output: Option<PathBuf>,
    /// Replace each file that holds a secret with its redacted copy
    #[arg(long, requires = "paths", conflicts_with = "check")]
    pub(super) in_place: bool,
    /// Read all text as JSON or JSON Lines, and use their structure
    #[arg(long)]
    pub(super) json: bool,
    /// Mask a value that was masked once wherever else it stands
    #[arg(long)]
    pub(super) remember: bool,
    #[command(flatten)]
    pub(super) options: Options,
    /// Print each finding as a line of JSON, in place of the text
    #[arg(long)]
    pub(super) findings: bool,
    /// Print the findings as SARIF 2.1.0, in place of the text
    #[arg(long, conflicts_with = "findings")]
    pub(super) sarif: bool,
    /// Print tables of the masks by rule and by file, and of what was skipped
    #[arg(long)]
    pub(super) summary: bool,
    /// Print no text, and exit with 1 if there is anything to mask
    #[arg(long)]
    pub(super) check: bool,
    /// Leave out the files and folders that match, as in '*.pcap' or 'var/cache'
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// Accept binary files unread, and copy them as they are
    #[arg(long)]
    pub(super) copy_binary: bool,
    /// The encoding of text that has no BOM, such as utf-16le or shift_jis
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub(super) encoding: Option<&'static Encoding>,
    /// How many threads work at once [default: one for each core, up to 8]
    #[arg(short = 'j', long, value_name = "N")]
    pub(super) threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(super) limits: Limits,
    /// The most that --remember holds
    #[arg(long, value_name = "SIZE", requires = "remember", value_parser = size::parse::<usize>)]
    #[arg(default_value_t = Memory::DEFAULT_MAX_BYTES)]
    pub(super) max_remembered_bytes: usize,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("write the name of an encoding, such as utf-16le, utf-16be, windows-1252 or shift_jis")
}
