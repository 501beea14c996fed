//! An XML element whose name is a sensitive key.

use super::Search;
use super::key::{Key, Link};
use crate::text::Peek;
use crate::text::class::{ALNUM, is_blank, is_break};

pub(super) fn is_element(text: &[u8], start: usize) -> bool {
    let prefix = if text.before(start) == b':' {
        text.skip_back(start - 1, 16, |byte| ALNUM.has(byte))
    } else {
        start
    };
    text.before(prefix) == b'<' || text.has_before(prefix, "\\u003c")
}

/// The end of an opening tag, past any attributes.
pub(super) fn element_end(text: &[u8], at: usize) -> Option<usize> {
    if text.has(at, "\\u003e") {
        return Some(at + 6);
    }
    let end =
        if is_blank(text.at(at)) { text.skip_at_most(at, 256, |byte| !b"<>\n".contains(&byte)) } else { at };
    let has_attributes = end == at || text[at..end].contains(&b'=');
    (text.at(end) == b'>' && text.before(end) != b'/' && has_attributes).then_some(end + 1)
}

impl Search<'_> {
    /// The text of an XML element, which may be CDATA or stand on a line of its own.
    pub(super) fn element_text(&mut self, key: &Key, at: usize) {
        let text = self.text;
        let Some(mut start) = self.skip_layout(key.name.start, at) else { return };
        let is_cdata = text.has(start, "<![CDATA[");
        start += if is_cdata { "<![CDATA[".len() } else { 0 };
        let mut end = start;
        loop {
            end = text.skip(end, |byte| !matches!(byte, b'<' | b']' | b'\\' | b'\n' | b'\r'));
            let is_end = if is_cdata {
                text.has(end, "]]>")
            } else {
                text.at(end) == b'<' || text.has(end, "\\u003c")
            };
            if is_end || is_break(text.at(end)) {
                break;
            }
            end += 1;
        }
        self.done.key = self.done.key.max(end);
        // Without its closing tag, `<password>` is a placeholder in a usage message.
        let closing = if is_cdata { Some(end) } else { self.skip_layout(key.name.start, end) };
        if closing
            .is_some_and(|tag| ["</", "<\\/", "]]>", "\\u003c/"].iter().any(|close| text.has(tag, close)))
        {
            self.judge(key, start..text.skip_back(end, end - start, is_blank));
        } else if start == at {
            self.done.key = key.name.end;
            self.bare_value(&Key { link: Link::Blank, ..key.clone() }, start);
            self.done.key = self.done.key.max(end);
        }
    }
}
