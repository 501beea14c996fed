//! How a command ends when it does not succeed.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub(crate) enum Failure {
    /// A boundary said no. Exit 1.
    Refused(String),
    /// Bad arguments, bad configuration or failed I/O. Exit 2.
    Error(String),
    /// The reader of our output went away, as `head` does. Exit 0, in silence.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn refused(reason: impl Display) -> Self {
        Self::Refused(reason.to_string())
    }

    pub(crate) fn error(cause: impl Display) -> Self {
        Self::Error(cause.to_string())
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Error(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn into_message(self) -> String {
        match self {
            Self::Refused(message) | Self::Error(message) => message,
            Self::ClosedPipe => "the output was closed".into(),
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        let (message, code) = match self {
            Self::Refused(message) => (message, 1),
            Self::Error(message) => (message, 2),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        // With standard error gone too, the exit code is all that is left to say.
        let _ = writeln!(io::stderr(), "stanchion: {}", printable(&message));
        ExitCode::from(code)
    }
}

/// For errors on standard output. Errors on input name their file, with [`Failure::in_file`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::error(error),
        }
    }
}

/// Spells out control characters, so that a file name cannot drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let spell =
        |c: char| if c.is_control() && c != '\n' { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(spell).collect()
}
