//! The input of both prompt targets: a byte of flags, a byte for each cap, then three values divided by `~`.
#![allow(dead_code, reason = "each target checks one of the promises")]

#[path = "../../../prompt-guard/tests/guard/oracle.rs"]
mod oracle;
#[path = "../../../prompt-guard/tests/guard/promises.rs"]
pub(crate) mod promises;

use std::borrow::Cow;

pub(crate) struct Input<'a> {
    flags: u8,
    pub(crate) caps: promises::Caps,
    text: Cow<'a, str>,
}

impl<'a> Input<'a> {
    pub(crate) fn parse(data: &'a [u8]) -> Option<Self> {
        let (&[flags, line, field, total], text) = data.split_first_chunk()?;
        let cap = |bit: u8, size: usize| (flags >> bit & 1 == 1).then_some(size);
        let caps = [cap(0, line.into()), cap(1, field.into()), cap(2, usize::from(total) * 3)];
        Some(Self { flags, caps, text: String::from_utf8_lossy(text) })
    }

    /// Bits 0 to 2 turn the caps on. The others are the target's own.
    pub(crate) fn flag(&self, bit: u8) -> bool {
        self.flags >> bit & 1 == 1
    }

    pub(crate) fn texts(&self) -> [&str; 3] {
        let mut texts = self.text.splitn(3, '~');
        std::array::from_fn(|_| texts.next().unwrap_or_default())
    }
}
