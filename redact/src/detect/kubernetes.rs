//! The `data` of a Kubernetes Secret, in YAML or JSON, whether `kind` comes before it or after.

use std::ops::Range;

use super::Search;
use super::pair::label_before;
use super::yaml::{after_mapping_key, is_block_indicator};
use crate::keys::harmless::is_stand_in;
use crate::rules::RuleId;
use crate::text::class::{ALNUM, is_quote};
use crate::text::quotes::Quote;
use crate::text::{Peek, lines};

pub(crate) fn is_data_field(name: &[u8]) -> bool {
    matches!(name, b"data" | b"stringData" | b"string_data")
}

/// Whether a field says that its object is a Secret. The items of a list from the API have only a `type`.
pub(crate) fn marks_secret(name: &[u8], value: &[u8]) -> bool {
    match name {
        b"kind" => value == b"Secret",
        b"type" => {
            value == b"Opaque"
                || ["kubernetes.io/", "bootstrap.kubernetes.io/", "helm.sh/release"]
                    .iter()
                    .any(|kind| value.has(0, kind))
        }
        _ => false,
    }
}

/// The fields that a Secret has. Before its `kind`, any other shows that the object is something else.
const FIELDS: [&str; 9] = [
    "data",
    "stringData",
    "string_data",
    "apiVersion",
    "api_version",
    "kind",
    "metadata",
    "type",
    "immutable",
];

fn unquoted(text: &[u8], range: Range<usize>) -> Range<usize> {
    let is_quoted =
        range.len() > 1 && is_quote(text.at(range.start)) && text.at(range.start) == text.before(range.end);
    if is_quoted { range.start + 1..range.end - 1 } else { range }
}

/// What the fields of one object have shown so far.
#[derive(Default)]
struct Object {
    is_secret: bool,
    is_list: bool,
    seen: [bool; FIELDS.len()],
}

impl Object {
    /// Takes in one field, and says whether to read on.
    fn read(&mut self, name: &[u8], value: &[u8]) -> bool {
        // A field that comes again belongs to the next object. This also keeps reading linear.
        let Some(place) = FIELDS.iter().position(|field| field.as_bytes() == name) else {
            return self.is_secret || self.is_list;
        };
        if std::mem::replace(&mut self.seen[place], true) {
            return false;
        }
        self.is_secret |= marks_secret(name, value);
        self.is_list |= name == b"kind" && value == b"SecretList";
        let is_other_kind = name == b"kind" && !self.is_secret && !self.is_list;
        !is_other_kind
    }
}

impl Search<'_> {
    /// `end` is the end of a word that ends in "ata".
    pub(super) fn kubernetes_data(&mut self, end: usize) {
        let start = self.text.skip_back(end, 12, |byte| ALNUM.has(byte) || byte == b'_');
        if is_data_field(&self.text[start..end]) {
            self.object_from(start);
        }
    }

    pub(super) fn kubernetes_kind(&mut self, at: usize) {
        let text = self.text;
        let kind = &text[at..text.skip_at_most(at, 12, |byte| ALNUM.has(byte))];
        if matches!(kind, b"Secret" | b"SecretList")
            && let Some(label) = label_before(text, at).filter(|label| text[label.clone()] == *b"kind")
        {
            self.object_from(label.start);
        }
    }

    /// Reads the fields of an object from the one whose name starts at `name`.
    fn object_from(&mut self, name: usize) {
        if name < self.done.secret || self.engine.disabled.contains(&RuleId::KubernetesSecret) {
            return;
        }
        match Quote::ending_at(self.text, name) {
            Some(quote) => self.json_object(name - quote.len(), quote),
            None => self.yaml_object(name),
        }
    }

    fn yaml_object(&mut self, anchor: usize) {
        let text = self.text;
        let Some(indent) = lines::indentation(text, anchor) else { return };
        let (mut object, mut field, mut end) = (Object::default(), lines::content(text, anchor), anchor);
        'fields: while let Some(value) = after_mapping_key(text, field.start) {
            let name = &text[field.start..text.skip(field.start, |byte| byte != b':')];
            let word = unquoted(text, value..text.skip(value, |byte| byte > b' '));
            // A server-sent event is `data: {"…`.
            let is_plain_data = is_data_field(name)
                && (!b"\r\n#{".contains(&text.at(value)) || text.has(value, "{\"") && !object.is_secret);
            if is_plain_data || !object.read(name, &text[word]) {
                break;
            }
            end = field.end;
            while let Some(line) = self.filled_line(anchor, end) {
                let first = line.content.start;
                let is_inner = line.indent > indent
                    || text.at(first) == b'#'
                    || object.is_list && line.indent == indent && text.has(first, "- ");
                if !is_inner && line.indent == indent {
                    field = line.content;
                    continue 'fields;
                }
                // Data is flat, so anything nested deeper than a block scalar is not worth waiting for.
                let is_nested = line.indent > indent + 64;
                if !is_inner || is_nested && !object.is_secret {
                    break;
                }
                end = line.content.end;
            }
            break;
        }
        if object.is_secret || object.is_list {
            self.tie(anchor..end);
            self.done.secret = end;
            self.mask_yaml_data(anchor..end, indent, object.is_list);
        }
    }

    /// Masks the entries of each data field at `indent`, or in a list, at any depth.
    fn mask_yaml_data(&mut self, object: Range<usize>, indent: usize, is_list: bool) {
        let text = self.text;
        let (mut line, mut data_indent, mut entry_indent) = (lines::start(text, object.start), None, None);
        while line < object.end {
            let content = lines::content(text, line);
            let (start, depth) =
                (text.skip(content.start, |byte| byte == b'-' || byte == b' '), content.start - line);
            let column = start - line;
            line = lines::next(text, content.end);
            if content.is_empty() {
                continue;
            }
            if data_indent.is_some_and(|data| depth > data) {
                let is_entry = depth <= *entry_indent.get_or_insert(depth);
                match after_mapping_key(text, content.start).filter(|_| is_entry) {
                    Some(value) if value >= content.end || is_block_indicator(text, value) => {}
                    Some(value) => self.mask_entry(unquoted(text, value..content.end)),
                    None if is_entry && text.at(content.start) == b'#' => {}
                    None => self.mask_entry(content),
                }
            } else if text.at(content.start) != b'#' {
                let name = &text[start..text.skip(start, |byte| byte > b' ' && byte != b':')];
                (data_indent, entry_indent) = (None, None);
                if let Some(value) = after_mapping_key(text, start)
                    .filter(|_| is_data_field(name) && (is_list || column <= indent + 3))
                {
                    data_indent = Some(column);
                    self.mask_flow_entries(value..content.end);
                }
            }
        }
    }

    /// `{a: b, c: d}` on one line.
    fn mask_flow_entries(&mut self, map: Range<usize>) {
        let (text, mut at) = (self.text, map.start);
        while at < map.end && matches!(text.at(at), b'{' | b',') {
            let Some(value) = after_mapping_key(text, text.skip_blanks(at + 1)) else { return };
            let closer = text.at(value);
            at = match is_quote(closer) {
                true => text.skip(value + 1, |byte| byte != closer && byte != b'\n') + 1,
                false => text.skip(value, |byte| !matches!(byte, b',' | b'}' | b'\n')),
            }
            .min(map.end);
            self.mask_entry(unquoted(text, value..text.skip_blanks_back(at).max(value)));
        }
    }

    fn mask_entry(&mut self, value: Range<usize>) {
        if self.text.get(value.clone()).is_some_and(|entry| !is_stand_in(entry, &self.engine.replacer)) {
            self.mask(value, RuleId::KubernetesSecret);
        }
    }

    /// Walks the tokens of a JSON object from one of its keys, at any level of escaping.
    fn json_object(&mut self, anchor: usize, quote: Quote) {
        let (mut object, mut in_data) = (Object::default(), false);
        let end = self.walk_json(anchor, quote, |search, depth, name, value| {
            let text = search.text;
            in_data = if depth == 0 { is_data_field(&text[name.clone()]) } else { in_data };
            let is_flat = object.is_secret || object.is_list || depth < 2 || !in_data && depth < 8;
            is_flat && (depth > 0 || object.read(&text[name], &text[value]))
        });
        if object.is_secret || object.is_list {
            self.tie(anchor..end);
            self.done.secret = end;
            let (is_list, mut data_depth) = (object.is_list, None);
            self.walk_json(anchor, quote, |search, depth, name, value| {
                if data_depth.is_some_and(|data| depth > data) {
                    search.mask_entry(value);
                } else {
                    let is_data = is_data_field(&search.text[name]) && depth == if is_list { 2 } else { 0 };
                    data_depth = is_data.then_some(depth);
                }
                true
            });
        }
    }

    /// Calls `visit` with the depth, name and string value of each field, and returns where it stopped.
    fn walk_json(
        &mut self,
        anchor: usize,
        quote: Quote,
        mut visit: impl FnMut(&mut Self, usize, Range<usize>, Range<usize>) -> bool,
    ) -> usize {
        let text = self.text;
        let (mut at, mut depth, mut name) = (anchor, 0usize, None::<Range<usize>>);
        while let Some(start) = self.skip_layout(anchor, at) {
            let (mut value, mut step) = (start..start, 0);
            at = start + 1;
            match text.at(start) {
                b',' | b':' => continue,
                b'}' | b']' if depth == 0 => break,
                b'}' | b']' => {
                    depth -= 1;
                    continue;
                }
                b'{' | b'[' => step = 1,
                b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'T' | b'F' | b'N'
                    if name.is_some() || depth > 0 =>
                {
                    at = text.skip(start, |byte| ALNUM.has(byte) || b".+-".contains(&byte));
                    if !b",}]\\".contains(&text.at(at)) && !lines::is_finished(text, at) {
                        break;
                    }
                }
                _ if Quote::starting_at(text, start) == Some(quote) => {
                    let Some(end) = string_end(text, start + quote.len(), quote) else { break };
                    (value, at) = (start + quote.len()..end, end + quote.len());
                    if text.at(text.skip_blanks(at)) == b':' {
                        name = Some(value);
                        continue;
                    }
                }
                _ => break,
            }
            // A data field holds an object. One that holds a list or a string is some other API's.
            let is_plain_data = depth == 0
                && text.at(start) != b'{'
                && text.at(start) != b'n'
                && name.clone().is_some_and(|name| is_data_field(&text[name]));
            if is_plain_data || name.take().map_or(depth == 0, |name| !visit(self, depth, name, value)) {
                break;
            }
            depth += step;
        }
        at.min(text.len())
    }
}

/// Where the content of a string ends, if it is closed on its line.
fn string_end(text: &[u8], mut at: usize, quote: Quote) -> Option<usize> {
    loop {
        at += memchr::memchr2(quote.mark, b'\n', text.rest(at))?;
        let found = Quote::ending_at(text, at + 1)?;
        if found.level <= quote.level {
            return (found == quote).then(|| at + 1 - quote.len());
        }
        at += 1;
    }
}
