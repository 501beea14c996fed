//! `stanchion redact`.

pub(crate) mod options;
mod source;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use stanchion_redact::{Finding, JsonError, JsonStream, Redactor, Stream};

use crate::failure::{Failure, printable};
use crate::input;

const READ_SIZE: usize = 64 * 1024;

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

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let redactor = args.options.redactor()?;
    let paths = args.files.iter().map(|path| Some(path.as_path()));
    let mut found = 0;
    let result = paths
        .chain(args.files.is_empty().then_some(None))
        .try_for_each(|path| redact(&args, &redactor, path, &mut found));
    match result {
        // A closed pipe must not turn a failed check into a pass.
        Ok(()) | Err(Failure::ClosedPipe) if args.check && found > 0 => {
            Err(Failure::refused(format!("found {found} {}", if found == 1 { "secret" } else { "secrets" })))
        }
        result => result,
    }
}

fn redact(args: &Args, redactor: &Redactor, path: Option<&Path>, found: &mut usize) -> Result<(), Failure> {
    let (name, prints_text) = (input::name(path), !args.findings && !args.check);
    let mut source = source::open(path, !args.check || args.findings)?;
    let mut stream = AnyStream::new(redactor, args.json, !prints_text);
    let (mut piece, mut out, mut stdout) = (vec![0; READ_SIZE], Vec::new(), io::stdout().lock());
    loop {
        let len = match source.read(&mut piece) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map_err(|error| Failure::in_file(name, error))?,
        };
        let result = stream.feed(&piece[..len], &mut out);
        if !prints_text {
            out.clear();
        }
        for finding in stream.take_findings() {
            *found += 1;
            if args.findings {
                writeln!(out, "{}", describe(path, &finding))?;
            }
        }
        stdout.write_all(&out)?;
        stdout.flush()?;
        out.clear();
        result.map_err(|error| Failure::in_file(name, error))?;
        if len == 0 {
            break;
        }
    }
    drop(source);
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
            (true, false) => Self::Json(redactor.json_stream().into()),
            (true, true) => Self::Json(redactor.json_stream().with_findings().into()),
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

    fn take_findings(&mut self) -> Vec<Finding> {
        match self {
            Self::Text(stream) => stream.take_findings(),
            Self::Json(stream) => stream.take_findings(),
        }
    }
}
