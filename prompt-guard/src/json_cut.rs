//! Writes a structured value within its caps, as valid JSON.
//!
//! One number, the level of detail, bounds every string, array and object alike. So the large parts of a value
//! shrink first, and a status beside a huge log survives.

use crate::cap::{Cap, Meter};
use crate::cut::{bridge, largest_fitting, middle, notice};
use crate::json::{Document, Node, View, quote};

/// A string keeps as many bytes as the level of detail. These say how much detail the other parts cost.
const DETAIL_PER_ITEM: usize = 16;
const DETAIL_PER_MEMBER: usize = 2;
const DETAIL_PER_LEVEL: usize = 4;

/// A key up to this length is cut only for the line cap: without it, its value means nothing.
const SHORT_KEY: usize = 64;

pub(crate) struct Written {
    pub(crate) text: String,
    pub(crate) cut_bytes: usize,
    pub(crate) cut_items: usize,
}

/// Compact JSON within `cap`, broken into lines where `line_cap` asks for it. `None` if no cut is enough.
pub(crate) fn write(document: &Document, cap: Cap, line_cap: Cap, meter: &Meter) -> Option<Written> {
    let attempt = |detail| {
        let written = Written { text: String::new(), cut_bytes: 0, cut_items: 0 };
        let mut writer = Writer { document, written, detail, cap, line_cap, line_left: line_cap, meter };
        writer.value(Node::ROOT, 1)?;
        meter.fits(&writer.written.text, cap).then_some(writer.written)
    };
    attempt(usize::MAX).or_else(|| largest_fitting(usize::MAX, cap, attempt))
}

struct Writer<'a> {
    document: &'a Document,
    written: Written,
    detail: usize,
    cap: Cap,
    line_cap: Cap,
    line_left: Cap,
    meter: &'a Meter,
}

impl Writer<'_> {
    fn value(&mut self, node: Node, depth: usize) -> Option<()> {
        let detail = if depth > self.detail / DETAIL_PER_LEVEL { 0 } else { self.detail };
        match self.document.view(node) {
            View::String(text) => self.string(text, self.detail),
            View::Array(items) => {
                self.token("[")?;
                // Two items are the least that show both a head and a tail.
                let keep = (detail / DETAIL_PER_ITEM).max(detail.min(2));
                self.list(items.iter(), keep, |this, entry| match entry {
                    Entry::Kept(&item) => this.value(item, depth + 1),
                    Entry::Cut(count) => this.token(&quote(&notice(count, "items"))),
                })?;
                self.token("]")
            }
            View::Object(keys) => {
                self.token("{")?;
                self.list(keys.iter(), detail / DETAIL_PER_MEMBER, |this, entry| match entry {
                    Entry::Kept(&key) => {
                        this.string(this.document.key(key), this.detail.max(SHORT_KEY))?;
                        this.token(":")?;
                        this.value(key.value(), depth + 1)
                    }
                    Entry::Cut(count) => [&quote(&notice(count, "keys")), ":", "null"]
                        .into_iter()
                        .try_for_each(|t| this.token(t)),
                })?;
                self.token("}")
            }
            View::Scalar(spelling) => self.token(spelling),
        }
    }

    /// Writes `keep` entries, half from each end, with a notice in place of the rest.
    fn list<T>(
        &mut self,
        entries: impl ExactSizeIterator<Item = T> + Clone,
        keep: usize,
        write: impl Fn(&mut Self, Entry<T>) -> Option<()>,
    ) -> Option<()> {
        let cut = entries.len().saturating_sub(keep);
        let head = entries.clone().take(keep.div_ceil(2)).map(Entry::Kept);
        let tail = entries.skip(keep.div_ceil(2) + cut).map(Entry::Kept);
        self.written.cut_items += cut;
        for (index, entry) in head.chain((cut > 0).then_some(Entry::Cut(cut))).chain(tail).enumerate() {
            if index > 0 {
                self.token(",")?;
            }
            write(self, entry)?;
        }
        Some(())
    }

    fn string(&mut self, text: &str, keep: usize) -> Option<()> {
        // A string cannot be broken over lines, and one past the cap is not worth quoting.
        let (meter, line_cap) = (self.meter, self.line_cap);
        let keep = keep.min(self.cap.max_bytes().unwrap_or(usize::MAX));
        let attempt = |keep: usize| {
            let gap =
                (keep < text.len()).then(|| middle(text, keep)).map(|gap| (notice(gap.len(), "bytes"), gap));
            let (quoted, cut_bytes) = match gap {
                Some((notice, gap)) if gap.len() > notice.len() => {
                    (quote(&bridge(text, &gap, &notice)), gap.len())
                }
                _ => (quote(text), 0),
            };
            meter.fits(&quoted, line_cap).then_some((quoted, cut_bytes))
        };
        let (quoted, cut_bytes) =
            attempt(keep).or_else(|| largest_fitting(keep.min(text.len()), line_cap, attempt))?;
        self.written.cut_bytes += cut_bytes;
        self.token(&quoted)
    }

    fn token(&mut self, token: &str) -> Option<()> {
        self.line_left = match self.meter.spend(token, self.line_left) {
            Some(left) => left,
            None => {
                self.written.text.push('\n');
                self.meter.spend(token, self.line_cap)?
            }
        };
        self.written.text.push_str(token);
        // Giving up early keeps the cost of a failed attempt near the cap, however large the value.
        self.cap.max_bytes().is_none_or(|limit| self.written.text.len() <= limit).then_some(())
    }
}

enum Entry<T> {
    Kept(T),
    Cut(usize),
}
