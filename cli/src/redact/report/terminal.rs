//! Keeps a file's name text: it cannot drive a terminal, start a line of its own, or turn the line around.

use std::io::{self, Write};

fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn spelled(text: &str, spell: impl Fn(char) -> String) -> String {
    text.chars().fold(String::new(), |mut spelled, c| {
        if is_active(c) {
            spelled.push_str(&spell(c))
        } else {
            spelled.push(c)
        }
        spelled
    })
}

pub(super) fn shown(text: &str) -> String {
    spelled(text, |c| c.escape_default().collect())
}

/// JSON on one line, with escapes for the characters that JSON itself would let through.
pub(super) fn json(value: &serde_json::Value) -> String {
    spelled(&value.to_string(), |c| format!("\\u{:04x}", u32::from(c)))
}

pub(crate) fn warn(name: &str, message: &str) {
    // A warning that cannot be shown is no reason to stop.
    let _ = io::stderr().write_all(format!("stanchion: {}: {}\n", shown(name), shown(message)).as_bytes());
}
