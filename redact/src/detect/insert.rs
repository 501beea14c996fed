//! The strings that an SQL `INSERT` gives to sensitive columns. Databases log the whole statement when it fails.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use crate::keys::Sensitivity::{Doubtful, Password};
use crate::rules::RuleId;
use crate::text::Peek;
use crate::text::class::{Class, is_blank, is_break};
use crate::text::quotes::Quote;

/// Names, with any dialect's quotes, and the commas between them.
static COLUMN_LIST: Class = Class::new("0-9a-zA-Z_., \t`\"\\[]");
const MAX_COLUMN_LIST_LEN: usize = 2048;

impl Search<'_> {
    /// `keyword` runs from the bracket that closes the column list to the end of `VALUES`.
    pub(super) fn insert(&mut self, keyword: Range<usize>) {
        let text = self.text;
        let first = text.skip_back(keyword.start, MAX_COLUMN_LIST_LEN, |byte| COLUMN_LIST.has(byte));
        if keyword.start < self.done.insert || text.before(first) != b'(' {
            return;
        }
        let names = text[first..keyword.start].split(|&byte| byte == b',').zip(0..u128::BITS);
        let sensitive =
            names.filter(|(name, _)| self.engine.keys.classify(name).is_some_and(|it| it != Doubtful));
        let columns = sensitive.fold(0, |columns, (_, column)| columns | 1 << column);
        if columns != 0 {
            let (rule, link) = (RuleId::SqlPassword, Link::Argument);
            self.rows(&Key { name: keyword, sensitivity: Password, rule, link, quote: None }, columns);
        }
    }

    /// `columns` has a bit for each sensitive one.
    fn rows(&mut self, key: &Key, columns: u128) -> Option<()> {
        let (text, anchor) = (self.text, key.name.start);
        let (mut at, mut column, mut depth) = (self.skip_layout(anchor, key.name.end)?, 0, 0);
        loop {
            self.done.insert = at;
            if let Some(quote) = Quote::starting_at(text, at) {
                let (content, end) =
                    (quote.mark == b'\'' && depth > 0).then(|| self.string(anchor, at, quote))??;
                // In `crypt('…', gen_salt('bf'))` only the first is the secret.
                if depth <= 2 && columns.unbounded_shr(column) & 1 == 1 {
                    self.judge(key, content);
                }
                at = end;
                continue;
            }
            match text.at(at) {
                b'(' => (column, depth) = (if depth == 0 { 0 } else { column }, depth + 1),
                b')' if depth > 0 => depth -= 1,
                b',' => column = column.saturating_add((depth == 1).into()),
                byte if is_break(byte) || depth == 0 && !is_blank(byte) => return None,
                _ => {}
            }
            at = match text.at(at) {
                b',' => self.skip_layout(anchor, at + 1)?,
                b'\\' => text.skip(at, |byte| byte == b'\\'),
                _ => at + 1,
            };
        }
    }
}
