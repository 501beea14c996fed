//! One line of JSON for each call. It holds what was asked and how that ended, and no result.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::answer::Answer;
use crate::server::Host;
use crate::{Error, wire};

const MAX_FIELD_BYTES: usize = 4_096;

pub(super) struct Log {
    file: File,
    host: Arc<Host>,
}

impl Log {
    pub(super) fn open(host: Arc<Host>, path: &Path) -> Result<Self, Error> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(host.folder.join(path));
        Ok(Self { file: file.map_err(|cause| Error::at("gateway.log", cause))?, host })
    }

    /// One appending write, so that several gateways can share the file.
    pub(super) fn write(&self, server: Option<&str>, params: &Value, answer: &Answer, took: Duration) {
        let line = json!({
            "version": 1,
            "time": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "server": server,
            "tool": self.field(&params["name"]),
            "arguments": self.field(&params["arguments"]),
            "outcome": answer.ending,
            "proposal": answer.proposal,
            "note": answer.note,
            "ms": took.as_micros() as f64 / 1000.0,
        });
        if let Err(cause) = (&self.file).write_all(&wire::to_line(&line)) {
            self.host.warn(&format!("the log cannot be written: {cause}"));
        }
    }

    fn field(&self, value: &Value) -> Value {
        let mut value = value.clone();
        self.host.redactor.redact_value(&mut value);
        match value.to_string() {
            text if text.len() <= MAX_FIELD_BYTES => value,
            text => {
                let (kept, cut) = text.split_at(text.floor_char_boundary(MAX_FIELD_BYTES));
                format!("{kept}[{} bytes cut]", cut.len()).into()
            }
        }
    }
}
