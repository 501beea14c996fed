//! What a record's structure says: the entries under a sensitive key, and the fields that one of the
//! [`records`](crate::vocab::records) makes secret.
//!
//! One walk keeps a frame for each open level. A value whose verdict needs a later field waits until that comes
//! or its record ends. The walk stops as soon as nothing waits and nothing is marked.

mod role;
mod state;
mod walker;

use std::ops::Range;

pub(super) use self::state::Walks;
use self::walker::walk;
use super::Name;
use crate::detect::Claims;
use crate::syntax::fields::{Field, named};
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::syntax::strings::can_follow_string;
use crate::syntax::value::Value;
use crate::text::class::{ALNUM, is_quote};
use crate::text::{Peek, lines};
use crate::vocab::prose::starts_text;
use crate::vocab::{Key, Link};

/// Whether a field that may mark a record, or be its payload, stands at `found`.
#[inline]
pub(super) fn glance(text: &[u8], found: &Range<usize>) -> bool {
    // In a cell of CSV, quotes are doubled.
    let after = text.skip_at_most(found.end, 2, is_quote);
    let link = text.skip_blanks(after);
    let value = text.skip_blanks(link + 1);
    let is_linked =
        matches!(text.at(link), b':' | b'=') || text.at(after) == b'>' && text.before(found.start) == b'<';
    let first = text.skip_at_most(value, 2, is_quote);
    // Its line may be a string among others.
    let ends_line = || {
        lines::is_finished(text, value)
            || after == found.end && first > value && can_follow_string(text, value + 1)
    };
    is_linked
        && match text[found.end - 1] | 0x20 {
            b'a' if ALNUM.has(text.before(found.start)) && !text.has_before(found.start, "string") => false,
            // A server-sent event is `data: {"…`.
            b'a' => {
                ends_line()
                    || text.has(value, "map[")
                    || text.at(value) == b'{' && (after > found.end || text.at(value + 1) != b'"')
            }
            _ if text.has(found.start, "kind") => text.has(first, "Secret"),
            _ if text.has(found.start, "type") => {
                text.has_any(first, &["Opaque", "kubernetes.io/", "bootstrap.", "helm.", "sec", "password"])
            }
            _ if text.has(found.start, "loc") => matches!(text.at(value), b'[' | b'(') || ends_line(),
            _ => true,
        }
}

pub(super) fn from_field(walks: &mut Walks, name: &Name, reader: &mut Reader<'_>, out: &mut dyn Claims) {
    let text = reader.text;
    let (start, field) = (field_start(text, name), reader.names.field(&text[name.range.clone()]));
    // In `name=a value=b name=c`, the value belongs to the name before it.
    let follows_name = || {
        name.quote.is_none()
            && (lines::start_within(text, start, 96)..start)
                .any(|at| text.has_any(at, &["name=", "key=", "name: ", "name>", "key>"]))
    };
    let is_in_record = name.quote.is_some()
        || starts_text(text, start)
        || b"{([,".contains(&text.before(text.skip_blanks_back(start)))
        || text.at(name.range.end) != b':'
        || text.at(name.range.end + 1) > b' ';
    if is_in_record && (field.marks != 0 || field.payload != 0 && !follows_name()) {
        walk(walks, start, None, reader, out);
    }
}

/// `key` is the sensitive name that the field `label` holds.
pub(super) fn from_label(
    walks: &mut Walks,
    label: &Name,
    key: &Key,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) {
    let text = reader.text;
    if !text.has_before(label.start(), "form-data; ") {
        return walk(walks, field_start(text, label), None, reader, out);
    }
    // A part of a multipart form has its value after an empty line.
    let margin =
        Margin::before(
            text.skip_back(label.start(), "Content-Disposition: form-data; ".len(), |byte| byte != b'\n'),
        );
    let line = reader.filled_below(&margin, key.name.end).filter(|line| {
        !text.has_any(line.content.start, &["--", "content-"]) && !line.is_signed | (line.indent == 0)
    });
    line.into_iter().for_each(|line| out.value(key, Value::quoted(line.content)));
}

/// The value of `key`, which starts at `at`, is a structure.
pub(super) fn from_key(
    walks: &mut Walks,
    key: &Key,
    at: usize,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) {
    let start =
        key.start() - usize::from(key.link == Link::Element && reader.text.before(key.start()) == b'<');
    let field = Field { name: key.name.clone(), quote: key.quote, link: key.link, start, value: at };
    walk(walks, start, Some((field, key.clone())), reader, out);
}

fn field_start(text: &[u8], name: &Name) -> usize {
    name.start()
        - usize::from(
            name.quote.is_none()
                && matches!(text.before(name.start()), b'<' | b':')
                && named(text, name.start() - 1, true).is_some_and(|field| {
                    text.before(field.start) <= b' '
                        || field.link == Link::Element
                        || text.before(field.start) == b'{'
                }),
        )
}
