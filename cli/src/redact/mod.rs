//! `stanchion redact`.

pub(crate) mod options;
mod source;

use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use stanchion_redact::{Finding, JsonError, JsonStream, Redactor, Stream};

use crate::failure::{Failure, printable};
use crate::input;

const READ_SIZE: usize = 128 * 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files to read, one after the other [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Read one JSON document or JSON Lines, and use their structure
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: options::Options,
    /// Print each finding as a line of JSON, in place of the text
    #[arg(long)]
    findings: bool,
    /// Print no text, and exit with 1 if there is anything to mask
    #[arg(long)]
    check: bool,
}

#[derive(Default)]
struct Tally {
    found: u64,
    skipped: usize,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let redactor = args.options.redactor()?;
    let paths = args.files.iter().map(|path| Some(path.as_path()));
    let mut tally = Tally::default();
    let result = paths
        .chain(args.files.is_empty().then_some(None))
        .try_for_each(|path| redact(&args, &redactor, path, &mut tally));
    let Tally { found, skipped } = tally;
    match result {
        Ok(()) | Err(Failure::ClosedPipe) if skipped > 0 => {
            Err(Failure::error(format!("documents that were too long to redact were left out: {skipped}")))
        }
        // A closed pipe must not turn a failed check into a pass.
        Ok(()) | Err(Failure::ClosedPipe) if args.check && found > 0 => {
            Err(Failure::refused(format!("found {found} {}", if found == 1 { "secret" } else { "secrets" })))
        }
        result => result,
    }
}

fn redact(args: &Args, redactor: &Redactor, path: Option<&Path>, tally: &mut Tally) -> Result<(), Failure> {
    let (name, prints_text) = (input::name(path), !args.findings && !args.check);
    let mut source = source::open(path, !args.check || args.findings)?;
    let mut stream = AnyStream::new(redactor, args.json, args.findings);
    let found_before = tally.found;
    let (mut piece, mut out, mut stdout) =
        (vec![0; READ_SIZE], Vec::new(), BufWriter::new(io::stdout().lock()));
    loop {
        let len = match source.read(&mut piece) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map_err(|error| Failure::in_file(name, error))?,
        };
        let result = stream.feed(&piece[..len], &mut out);
        if !prints_text {
            out.clear();
        }
        tally.found = found_before + stream.counts().0;
        stdout.write_all(&out)?;
        out.clear();
        for finding in stream.take_findings() {
            writeln!(stdout, "{}", describe(path, &finding))?;
        }
        for error in stream.take_skipped() {
            tally.skipped += 1;
            warn(name, &format!("{error}, so it is left out"));
        }
        stdout.flush()?;
        result.map_err(|error| Failure::in_file(name, error))?;
        if len == 0 {
            break;
        }
    }
    drop(source);
    if let (_, overflows @ 1..) = stream.counts() {
        let mib = Stream::WINDOW_BYTES >> 20;
        warn(
            name,
            &format!(
                "values were masked because {mib} MiB of their block did not show whether they are secret: {overflows}"
            ),
        );
    }
    if let AnyStream::Json(stream) = stream
        && stream.text_lines() > 0
    {
        warn(name, &format!("lines that are not JSON were redacted as text: {}", stream.text_lines()));
    }
    Ok(())
}

fn warn(file: &Path, message: &str) {
    // A warning that cannot be shown is no reason to stop.
    let _ = writeln!(io::stderr(), "stanchion: {}", printable(&format!("{}: {message}", file.display())));
}

fn describe(path: Option<&Path>, finding: &Finding) -> serde_json::Value {
    let mut line =
        serde_json::json!({"rule": finding.rule(), "line": finding.line(), "column": finding.column()});
    if let Some(path) = path {
        line["file"] = path.display().to_string().into();
    }
    if let Some(pointer) = finding.pointer() {
        line["pointer"] = pointer.into();
    }
    line
}

enum AnyStream {
    Text(Box<Stream>),
    Json(Box<JsonStream>),
}

impl AnyStream {
    fn new(redactor: &Redactor, is_json: bool, keeps_findings: bool) -> Self {
        match (is_json, keeps_findings) {
            (false, false) => Self::Text(redactor.stream().into()),
            (false, true) => Self::Text(redactor.stream().with_findings().into()),
            (true, false) => Self::Json(redactor.json_stream().skipping_long_documents().into()),
            (true, true) => {
                Self::Json(redactor.json_stream().skipping_long_documents().with_findings().into())
            }
        }
    }

    /// An empty piece ends the input, as it does for `Read`.
    fn feed(&mut self, piece: &[u8], out: &mut Vec<u8>) -> Result<(), JsonError> {
        match self {
            Self::Text(stream) if piece.is_empty() => stream.finish(out),
            Self::Text(stream) => stream.push(piece, out),
            Self::Json(stream) if piece.is_empty() => stream.finish(out)?,
            Self::Json(stream) => stream.push(piece, out)?,
        }
        Ok(())
    }

    /// How many masks it has written, and how many of those only for want of room.
    fn counts(&self) -> (u64, u64) {
        match self {
            Self::Text(stream) => (stream.masks(), stream.overflows()),
            Self::Json(stream) => (stream.masks(), stream.overflows()),
        }
    }

    fn take_skipped(&mut self) -> Vec<JsonError> {
        if let Self::Json(stream) = self { stream.take_skipped() } else { Vec::new() }
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        match self {
            Self::Text(stream) => stream.take_findings(),
            Self::Json(stream) => stream.take_findings(),
        }
    }
}
