//! The one line of set-up that the manual gives, with a buffer in place of standard error.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use stanchion_redact::Redactor;

#[derive(Clone, Default)]
pub(crate) struct Buffer(pub(crate) Arc<Mutex<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn log() {
    let _span = tracing::info_span!("login", api_key = "LEAK1").entered();
    let pair = [("password", "LEAK2")].into_iter().collect::<std::collections::BTreeMap<_, _>>();
    tracing::info!(password = "LEAK3 LEAK4", token = %"LEAK5", passcode = 424_242, ?pair, user = "ada", "dial pg://a:LEAK6@db");
}

fn printed(is_json: bool) -> String {
    let (redactor, buffer) = (Redactor::default(), Buffer::default());
    let output = buffer.clone();
    let builder =
        tracing_subscriber::fmt().without_time().with_writer(move || redactor.writer(output.clone()));
    match is_json {
        true => tracing::subscriber::with_default(builder.json().finish(), log),
        false => tracing::subscriber::with_default(builder.with_ansi(true).finish(), log),
    }
    let text = String::from_utf8(buffer.0.lock().unwrap().clone()).unwrap();
    assert!(!text.contains("LEAK") && !text.contains("424242") && text.contains("ada"), "{text}");
    text
}

#[test]
fn coloured_output_is_redacted() {
    assert!(printed(false).contains("\x1b["));
}

#[test]
fn json_output_is_redacted_and_stays_json() {
    let event: serde_json::Value = printed(true).parse().unwrap();
    assert_eq!(event["fields"]["message"], "dial pg://a:[REDACTED]@db");
}
