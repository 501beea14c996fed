//! Writes a structured value within its caps, as valid JSON.
//!
//! One number, the level of detail, bounds every string, array and object alike. So the large parts of a value
//! shrink first, and a status beside a huge log survives. Under folding, an array or a string of many lines is folded
//! to as many bytes as the level of detail.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::folded::{Log, Notation, Written, shorten_text, span};
use super::text::{bridge, largest_fitting, middle, notice};
use crate::cap::{Cap, Meter};
use crate::fold::{Digest, Prices, Source, Step};
use crate::json::{Document, Node, Outline, View, quote};

/// A string keeps as many bytes as the level of detail. These say how much detail the other parts cost.
const DETAIL_PER_ITEM: usize = 16;
const DETAIL_PER_MEMBER: usize = 2;
const DETAIL_PER_LEVEL: usize = 4;

/// A key up to this length is cut only for the line cap: without it, its value means nothing.
const SHORT_KEY: usize = 64;
/// With less detail, counts and notices would leave no room for what they are about.
const DETAIL_FOR_FOLDING: usize = 128;
const ITEM_PRICES: Prices = Prices {
    count: r#""[x]","#.len(),
    notice: r#""[lines : 100 items cut]","#.len(),
    longest_line: usize::MAX,
    first_line: 1,
    is_tight: false,
};

/// What folding has learnt about a document.
pub(super) struct Folding {
    outline: Outline,
    /// For each array or string that had to be folded.
    digests: RefCell<HashMap<Node, Rc<Read>>>,
}

/// A digest, and for an array the offsets between its items.
type Read = (Digest, Vec<u32>);

impl Folding {
    pub(super) fn of(document: &Document) -> Self {
        Self { outline: Outline::of(document), digests: RefCell::default() }
    }

    fn digest(&self, node: Node, read: impl FnOnce() -> Read) -> Rc<Read> {
        self.digests.borrow_mut().entry(node).or_insert_with(|| Rc::new(read())).clone()
    }
}

/// Compact JSON within `cap`, broken into lines where `line_cap` asks for it. `None` if no cut is enough.
pub(super) fn write(
    document: &Document,
    folding: Option<&Folding>,
    cap: Cap,
    line_cap: Cap,
    meter: &Meter,
) -> Option<Written<'static>> {
    let attempt = |detail| {
        let written = Written::default();
        let mut writer =
            Writer { document, folding, written, detail, cap, line_cap, line_left: line_cap, meter };
        writer.value(Node::ROOT, 1)?;
        writer.written.cut_lines.dedup();
        meter.fits(&writer.written.text, cap).then_some(writer.written)
    };
    attempt(usize::MAX).or_else(|| largest_fitting(usize::MAX, cap, attempt))
}

struct Writer<'a> {
    document: &'a Document,
    folding: Option<&'a Folding>,
    written: Written<'static>,
    detail: usize,
    cap: Cap,
    line_cap: Cap,
    line_left: Cap,
    meter: &'a Meter,
}

/// What is written of an array or an object, by the indices of its entries.
enum Entry {
    Kept(usize),
    /// How often the kind of the item before occurred.
    Count(usize),
    Cut(Range<usize>),
}

impl Writer<'_> {
    fn value(&mut self, node: Node, depth: usize) -> Option<()> {
        let detail = if depth > self.detail / DETAIL_PER_LEVEL { 0 } else { self.detail };
        match self.document.view(node) {
            View::String(text) => self.string(node, text, self.detail),
            View::Array(items) => self.array(node, &items, detail, depth),
            View::Object(keys) => {
                self.list(["{", "}"], ends(keys.len(), detail / DETAIL_PER_MEMBER), |this, entry| match entry
                {
                    Entry::Kept(index) => {
                        this.string(keys[index], this.document.key(keys[index]), this.detail.max(SHORT_KEY))?;
                        this.token(":")?;
                        this.value(keys[index].value(), depth + 1)
                    }
                    Entry::Cut(cut) => {
                        this.notice(cut.len(), "keys", keys[cut.start], keys[cut.end - 1].value())?;
                        this.token(":")?;
                        this.token("null")
                    }
                    Entry::Count(_) => None,
                })
            }
            View::Scalar(spelling) => self.token(spelling),
        }
    }

    fn array(&mut self, node: Node, items: &[Node], detail: usize, depth: usize) -> Option<()> {
        let write = |this: &mut Self, entry| match entry {
            Entry::Kept(index) => this.value(items[index], depth + 1),
            Entry::Count(count) => this.token(&format!("\"[x{count}]\"")),
            Entry::Cut(cut) => this.notice(cut.len(), "items", items[cut.start], items[cut.end - 1]),
        };
        let text = self.document.text_of(node);
        let keep = match self.folding.filter(|_| detail >= DETAIL_FOR_FOLDING) {
            // Two items are the least that show both a head and a tail.
            None => (detail / DETAIL_PER_ITEM).max(detail.min(2)),
            Some(_) if text.len() <= detail || items.len() <= 2 => items.len(),
            Some(folding) => {
                let read = folding.digest(node, || {
                    let bounds = self.document.bounds_in(node, items);
                    (Digest::of(Source::Items(text, &bounds)), bounds)
                });
                let steps = read.0.plan(Source::Items(text, &read.1), ITEM_PRICES, detail);
                return self.list(["[", "]"], steps.into_iter().flat_map(entries), write);
            }
        };
        self.list(["[", "]"], ends(items.len(), keep), write)
    }

    fn list(
        &mut self,
        brackets: [&str; 2],
        entries: impl Iterator<Item = Entry>,
        write: impl Fn(&mut Self, Entry) -> Option<()>,
    ) -> Option<()> {
        self.token(brackets[0])?;
        for (index, entry) in entries.enumerate() {
            if index > 0 {
                self.token(",")?;
            }
            write(self, entry)?;
        }
        self.token(brackets[1])
    }

    /// Stands for the entries from `first` to `last`.
    fn notice(&mut self, count: usize, things: &str, first: Node, last: Node) -> Option<()> {
        self.written.cut_items += count;
        let Some(folding) = self.folding else { return self.token(&quote(&notice(count, things))) };
        let lines = folding.outline.lines(first, last);
        let notice = format!("\"[lines {}: {count} {things} cut]\"", span(&lines));
        self.written.cut_lines.push(lines);
        self.token(&notice)
    }

    fn string(&mut self, node: Node, text: &str, keep: usize) -> Option<()> {
        // A string cannot be broken over lines, and one past the cap is not worth quoting.
        let (meter, line_cap) = (self.meter, self.line_cap);
        let keep = keep.min(self.cap.max_bytes().unwrap_or(usize::MAX));
        let attempt = |keep: usize| {
            let part = self.part_of(node, text, keep);
            let quoted = quote(&part.text);
            meter.fits(&quoted, line_cap).then_some((quoted, part.cut_bytes, part.cut_lines))
        };
        let (quoted, cut_bytes, cut_lines) =
            attempt(keep).or_else(|| largest_fitting(keep.min(text.len()), line_cap, attempt))?;
        self.written.cut_bytes += cut_bytes;
        self.written.cut_lines.extend(cut_lines);
        self.token(&quoted)
    }

    /// About `keep` bytes of a string.
    fn part_of<'t>(&self, node: Node, text: &'t str, keep: usize) -> Written<'t> {
        let whole = Written { text: text.into(), ..Written::default() };
        if text.len() <= keep {
            return whole;
        }
        let lines = self.folding.map(|folding| folding.outline.lines(node, node));
        if let Some((folding, lines)) = self.folding.zip(lines.as_ref())
            && lines.start() < lines.end()
            && keep >= DETAIL_FOR_FOLDING
        {
            let read = folding.digest(node, || (Digest::of(Source::Lines(text)), Vec::new()));
            let log = Log { text, digest: &read.0, notation: Notation::Text, first_line: *lines.start() };
            return log.write(keep, Cap::NONE, self.meter, |line, cap| shorten_text(line, cap, self.meter));
        }
        let gap = middle(text, keep);
        let notice = notice(gap.len(), "bytes");
        if gap.len() <= notice.len() {
            return whole;
        }
        let (text, cut_lines) = (bridge(text, &gap, &notice).into(), lines.into_iter().collect());
        Written { text, cut_bytes: gap.len(), cut_items: 0, cut_lines }
    }

    fn token(&mut self, token: &str) -> Option<()> {
        let text = self.written.text.to_mut();
        self.line_left = match self.meter.spend(token, self.line_left) {
            Some(left) => left,
            None => {
                text.push('\n');
                self.meter.spend(token, self.line_cap)?
            }
        };
        text.push_str(token);
        // Giving up early keeps the cost of a failed attempt near the cap, however large the value.
        self.cap.max_bytes().is_none_or(|limit| text.len() <= limit).then_some(())
    }
}

/// Keeps `keep` of `len` entries, half from each end.
fn ends(len: usize, keep: usize) -> impl Iterator<Item = Entry> {
    let head = keep.min(len).div_ceil(2);
    let cut = head..head + len.saturating_sub(keep);
    let notice = (!cut.is_empty()).then(|| Entry::Cut(cut.clone()));
    (0..head).map(Entry::Kept).chain(notice).chain((cut.end..len).map(Entry::Kept))
}

fn entries(step: Step) -> impl Iterator<Item = Entry> {
    let (entry, count) = match step {
        Step::Keep(kept) => (Entry::Kept(kept.line.number), kept.count),
        Step::Skip(items) => (Entry::Cut(items), 0),
    };
    std::iter::once(entry).chain((count > 1).then_some(Entry::Count(count)))
}
