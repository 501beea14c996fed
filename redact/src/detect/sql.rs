//! `IDENTIFIED BY`, in its MySQL, MariaDB and Oracle forms. `PASSWORD '…'` is read as a key.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use crate::keys::Sensitivity;
use crate::rules::RuleId;
use crate::text::class::WORD;
use crate::text::quotes::Quote;
use crate::text::{Peek, lines};

impl Search<'_> {
    pub(super) fn identified(&mut self, literal: Range<usize>) {
        let text = self.text;
        if !text.has_before(literal.end, "identified ") {
            return;
        }
        let name = literal.end - "identified ".len()..literal.end - 1;
        let after = |at: usize, words: &[&str]| {
            let word = words.iter().find(|word| text.has(at, word) && !WORD.has(text.at(at + word.len())))?;
            Some(text.skip_blanks(at + word.len()))
        };
        let mut at = text.skip_blanks(literal.end);
        if let Some(plugin) = after(at, &["with", "via"]) {
            at = text.skip_blanks(text.skip_at_most(plugin, 48, |byte| byte > b' '));
        }
        let Some(at) = after(at, &["by", "as", "using"]) else { return };
        let at =
            after(at, &["password", "values"]).map_or(at, |next| next + usize::from(text.at(next) == b'('));
        // Oracle needs no quotes. In prose, "identified by" is followed by anything.
        let lead = &text[lines::start_within(text, name.start, 80)..name.start];
        let is_statement =
            (0..lead.len()).any(|at| ["create ", "alter ", "grant "].iter().any(|verb| lead.has(at, verb)));
        let is_shouted = text.at(name.end - 1) == b'D';
        let is_quoted = Quote::starting_at(text, at).is_some();
        if (is_statement || is_shouted && is_quoted || lead.contains(&b'@') && is_quoted)
            && !text.has(at, "random ")
        {
            let key = Key {
                name,
                sensitivity: Sensitivity::Password,
                rule: RuleId::SqlPassword,
                link: Link::Argument,
                quote: None,
            };
            if let Some(old) =
                self.one_value(&key, at).and_then(|end| after(text.skip_blanks(end), &["replace"]))
            {
                self.one_value(&key, old);
            }
        }
    }
}
