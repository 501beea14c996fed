//! Writes aliases in place of values, and checks that each will be read as itself.

use std::borrow::Cow;

use super::finder::{Finder, Found};
use super::name::Alias;
use super::table::Table;

/// Written where there can be no alias. A redactor leaves it alone, whatever its own mask is.
pub(super) const MASK: &str = "[REDACTED]";

#[derive(Clone)]
pub(super) struct Hider {
    pub(super) finder: Finder,
    pub(super) table: Table,
    pub(super) masked: usize,
}

impl Hider {
    pub(super) fn hide_text<'t>(&mut self, redacted: &'t str) -> Cow<'t, str> {
        let found = self.finder.find(redacted.as_bytes());
        if found.is_empty() {
            return Cow::Borrowed(redacted);
        }
        Cow::Owned(String::from_utf8_lossy(&self.hide(redacted.as_bytes(), &found)).into_owned())
    }

    pub(super) fn hide(&mut self, redacted: &[u8], found: &[Found]) -> Vec<u8> {
        let alias =
            |it: &Found| self.table.alias(it.sort?, str::from_utf8(&redacted[it.range.clone()]).ok()?);
        let mut aliases: Vec<_> = found.iter().map(alias).collect();
        let (draft, starts) = write(redacted, found, &aliases);
        // An alias that runs into its neighbour, as `host-1` does into `.5`, would be restored to nothing or to
        // another value.
        let mut is_sound = true;
        for (alias, start) in aliases.iter_mut().zip(starts) {
            is_sound &= alias
                .take_if(|&mut alias| Alias::at(&draft, start).is_none_or(|(read, _)| read != alias))
                .is_none();
        }
        self.masked += aliases.iter().filter(|alias| alias.is_none()).count();
        if is_sound { draft } else { write(redacted, found, &aliases).0 }
    }
}

/// Also gives the offset of each alias or mask.
fn write(text: &[u8], found: &[Found], aliases: &[Option<Alias>]) -> (Vec<u8>, Vec<usize>) {
    let (mut out, mut starts, mut copied) = (Vec::with_capacity(text.len()), Vec::new(), 0);
    for (Found { range, .. }, alias) in found.iter().zip(aliases) {
        out.extend_from_slice(&text[copied..range.start]);
        starts.push(out.len());
        out.extend_from_slice(alias.map_or(MASK.into(), |alias| Cow::Owned(alias.to_string())).as_bytes());
        copied = range.end;
    }
    out.extend_from_slice(&text[copied..]);
    (out, starts)
}
