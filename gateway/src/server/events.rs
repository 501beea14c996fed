//! Server-sent events, from pieces of any size. Only their data matters here.

pub(super) struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    follows_return: bool,
    limit: usize,
}

pub(super) struct TooLong;

impl Events {
    pub(super) fn new(limit: usize) -> Self {
        Self { line: Vec::new(), data: Vec::new(), follows_return: false, limit }
    }

    pub(super) fn push(&mut self, piece: &[u8], mut found: impl FnMut(&[u8])) -> Result<(), TooLong> {
        for &byte in piece {
            match (byte, std::mem::replace(&mut self.follows_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\r' | b'\n', _) if self.line.is_empty() => found(&std::mem::take(&mut self.data)),
                (b'\r' | b'\n', _) => {
                    if let Some(data) = crate::wire::trimmed(&self.line).strip_prefix(b"data:") {
                        self.data.extend_from_slice(data);
                        self.data.push(b'\n');
                    }
                    self.line.clear();
                }
                _ if self.line.len() + self.data.len() > self.limit => return Err(TooLong),
                _ => self.line.push(byte),
            }
        }
        Ok(())
    }
}
