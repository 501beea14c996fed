//! `stanchion defuse`.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use encoding_rs_io::DecodeReaderBytesBuilder;
use stanchion_prompt_guard::{BuildError, Defuser};

use crate::failure::Failure;
use crate::input;

const READ_SIZE: usize = 64 * 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model's answer in Markdown, already redacted [default: standard input]
    file: Option<PathBuf>,
    /// Keep links and images that lead to this host; *.example.com allows those below it
    #[arg(long = "allow-host", value_name = "HOST")]
    hosts: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let (name, mut stream) = (input::name(args.file.as_deref()), defuser(&args.hosts)?.stream());
    // Naming an encoding makes the reader replace bytes that are not UTF-8. A BOM still overrides it.
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut source = decoder
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(input::open(args.file.as_deref())?);
    let (mut piece, mut out, mut stdout) = (vec![0; READ_SIZE], String::new(), io::stdout().lock());
    loop {
        let len = match source.read(&mut piece) {
            Ok(0) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map_err(|error| Failure::in_file(name, error))?,
        };
        let pushed = stream.push(&String::from_utf8_lossy(&piece[..len]), &mut out);
        stdout.write_all(std::mem::take(&mut out).as_bytes())?;
        stdout.flush()?;
        pushed.map_err(Failure::refused)?;
    }
    stream.finish(&mut out).map_err(Failure::refused)?;
    stdout.write_all(out.as_bytes())?;
    Ok(stdout.flush()?)
}

fn defuser(hosts: &[String]) -> Result<Defuser, Failure> {
    hosts.iter().fold(Defuser::builder(), |builder, host| builder.allow_host(host)).build().map_err(|error| match error {
        BuildError::Host { index, .. } => Failure::error(format!(
            "--allow-host {}: give a name such as docs.example.com or *.example.com, with no scheme, port or path",
            hosts[index]
        )),
        error => Failure::error(error),
    })
}
