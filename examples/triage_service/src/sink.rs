//! A way out. Put your event bus, store or logger behind the same signature.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use stanchion_redact::Redacted;

/// Writes JSON Lines, in which a line break or a terminal escape from an alert stays text.
pub struct Sink(Arc<Mutex<dyn Write + Send>>);

impl Sink {
    pub fn new(writer: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(writer)))
    }

    pub async fn write(&self, record: &Redacted<Value>) -> io::Result<()> {
        let (writer, line) = (self.0.clone(), format!("{record}\n"));
        let write = move || {
            let mut writer = writer.lock().unwrap_or_else(PoisonError::into_inner);
            writer.write_all(line.as_bytes())?;
            writer.flush()
        };
        tokio::task::spawn_blocking(write).await?
    }
}
