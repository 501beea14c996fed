//! The approver's text. It walks the signed JSON itself, so a field cannot be signed and not shown.

use serde_json::Value;

use crate::document::{Content, Document};
use crate::text::is_hidden;

/// These come first, in this order. Any other field follows.
const READING_ORDER: &[&str] = &[
    "description",
    "purpose",
    "environment",
    "target",
    "targets",
    "call",
    "actions",
    "bounds",
    "action",
    "name",
    "expected_state",
    "requester",
    "expires_at",
    "budget",
    "max_blast_radius",
    "undo",
    "plan",
    "confidence",
    "evidence",
    "expected_effect",
    "risks",
    "watch",
    "recovery",
];

/// Fields that people read for their meaning. In all others a look-alike letter could mislead.
const PROSE: &[&str] = &["description", "purpose", "plan"];

pub(crate) fn document(document: &Document) -> String {
    let kind = match document.content {
        Content::Proposal(_) => "Proposal: one write",
        Content::Grant(_) => "Standing grant: writes without further approval",
    };
    let mut out = format!("```\n{kind}\n");
    for (key, value) in members(&document.value()) {
        write_line(&mut out, 0, &label(key), value, PROSE.contains(&key));
    }
    out + &format!("digest: {}\n```\n", document.digest)
}

fn members(value: &Value) -> Vec<(&str, &Value)> {
    let mut members: Vec<_> =
        value.as_object().into_iter().flatten().map(|(key, it)| (key.as_str(), it)).collect();
    members.sort_by_key(|(key, _)| {
        (READING_ORDER.iter().position(|known| known == key).unwrap_or(usize::MAX), *key)
    });
    members
}

fn label(key: &str) -> String {
    format!("{}:", word(key))
}

/// A name as it is, or in quotes if it is anything but one plain word.
pub(crate) fn word(name: &str) -> String {
    let plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if plain { name.to_owned() } else { quoted(name, false) }
}

/// People's names, each in quotes.
pub(crate) fn names(people: &[String]) -> String {
    people.iter().map(|person| quoted(person, true)).collect::<Vec<_>>().join(", ")
}

/// A whole value on one line.
pub(crate) fn inline(value: &Value) -> String {
    match value {
        Value::Object(_) => {
            let member = |(key, it): (&str, &Value)| format!("{} {}", label(key), inline(it));
            format!("{{{}}}", members(value).into_iter().map(member).collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::String(text) => quoted(text, false),
        other => other.to_string(),
    }
}

fn write_line(out: &mut String, depth: usize, head: &str, value: &Value, prose: bool) {
    out.push_str(&"  ".repeat(depth));
    out.push_str(head);
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            out.push('\n');
            members(value)
                .into_iter()
                .for_each(|(key, it)| write_line(out, depth + 1, &label(key), it, prose));
        }
        Value::Array(items) if !items.is_empty() => {
            out.push('\n');
            items.iter().for_each(|item| write_line(out, depth + 1, "-", item, prose));
        }
        Value::String(text) => out.push_str(&format!(" {}\n", quoted(text, prose))),
        other => out.push_str(&format!(" {other}\n")),
    }
}

/// One line in quotes, from which the text can be read back exactly.
pub(crate) fn quoted(text: &str, prose: bool) -> String {
    let mut out = String::from('"');
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let spelled = match c {
            // A backtick could end the code block, and Slack reads `<!here>` and `&lt;` even inside one.
            '`' | '<' => true,
            '&' => after.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '#'),
            '@' => !is_address(before, after),
            '"' | '\\' => true,
            _ => is_hidden(c) || (!c.is_ascii() && (!prose || piles_up(before, c))),
        };
        match c {
            _ if !spelled => out.push(c),
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            _ => out.extend(c.escape_unicode()),
        }
    }
    out + "\""
}

/// An `@` inside a word mentions nobody, except that some chats find the broadcast words anywhere.
fn is_address(before: &str, after: &str) -> bool {
    let follows = |word: &str| after.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    before.ends_with(|c: char| c.is_ascii_alphanumeric())
        && !["all", "channel", "everyone", "here"].into_iter().any(follows)
}

/// A tall stack of combining marks draws over the lines around it.
fn piles_up(before: &str, c: char) -> bool {
    let is_mark = |c: char| !c.is_ascii() && c.escape_debug().len() > 1;
    is_mark(c) && before.chars().rev().take(2).all(is_mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_that_unicode_calls_invisible_is_spelled_out() {
        let all: String = ('\0'..='\u{1ffff}').chain('\u{e0000}'..='\u{e1000}').collect();
        let invisible = regex::Regex::new(r"[\p{Cf}\p{Cc}\p{Z}\p{DI}--[ ]]").unwrap();
        let found: Vec<_> = invisible.find_iter(&all).map(|found| found.as_str()).collect();
        assert!(found.len() > 4000);
        for c in found {
            assert!(!quoted(&format!("a{c}b"), true).contains(c), "{}", c.escape_unicode());
        }
    }
}
