//! Server-sent events, from pieces of any size. Their names do not matter here.

use std::time::Duration;

use super::inbox::{check_values, too_long};

/// Where a stream has got to, so that it can be taken up again.
#[derive(Default)]
pub(super) struct Place {
    pub(super) last_id: Option<Vec<u8>>,
    pub(super) retry_after: Option<Duration>,
}

pub(super) struct Events<'p> {
    place: &'p mut Place,
    id: Option<Vec<u8>>,
    line: Vec<u8>,
    data: Vec<u8>,
    follows_return: bool,
    limit: usize,
}

impl<'p> Events<'p> {
    pub(super) fn new(limit: usize, place: &'p mut Place) -> Self {
        Self { place, id: None, line: Vec::new(), data: Vec::new(), follows_return: false, limit }
    }

    /// The error names the limit that a message is past.
    pub(super) fn push(&mut self, piece: &[u8], mut found: impl FnMut(&[u8])) -> Result<(), String> {
        for &byte in piece {
            match (byte, std::mem::replace(&mut self.follows_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\r' | b'\n', _) if self.line.is_empty() => {
                    self.place.last_id = self.id.take().or(self.place.last_id.take());
                    check_values(&self.data, self.limit)?;
                    found(&std::mem::take(&mut self.data));
                }
                (b'\r' | b'\n', _) => self.end_line(),
                _ if self.line.len() + self.data.len() > self.limit => return Err(too_long(self.limit)),
                _ => self.line.push(byte),
            }
        }
        Ok(())
    }

    fn end_line(&mut self) {
        let field = |name: &[u8]| crate::wire::trimmed(&self.line).strip_prefix(name).map(<[u8]>::trim_ascii);
        if let Some(data) = field(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        } else if let Some(id) = field(b"id:") {
            self.id = Some(id.to_vec());
        } else if let Some(millis) =
            field(b"retry:").and_then(|it| str::from_utf8(it).ok()?.parse::<u32>().ok())
        {
            self.place.retry_after = Some(Duration::from_millis(millis.into()));
        }
        self.line.clear();
    }
}
