//! The tables of `--summary`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::terminal::shown;
use crate::redact::event::Event;

#[derive(Default)]
pub(super) struct Summary {
    read: u64,
    /// For each rule, its masks and the files that have any.
    rules: BTreeMap<String, (u64, u64)>,
    /// Only the files that got a mask.
    files: Vec<(u64, String)>,
    skipped: Vec<(String, String)>,
}

impl Summary {
    pub(super) fn note(&mut self, name: &str, event: &Event) {
        match event {
            Event::Read { masks, rules, .. } => {
                self.read += 1;
                self.files.extend((*masks > 0).then(|| (*masks, shown(name))));
                for (rule, count) in rules {
                    let (masks, files) = self.rules.entry(shown(rule)).or_default();
                    (*masks, *files) = (*masks + count, *files + 1);
                }
            }
            Event::Skipped(skip) => self.skipped.push((shown(name), shown(skip.reason()))),
            Event::Found(_) | Event::Warning(_) => {}
        }
    }

    pub(super) fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut rules: Vec<_> = self.rules.into_iter().collect();
        rules.sort_by_key(|&(_, (masks, _))| Reverse(masks));
        self.files.sort_by_key(|&(masks, _)| Reverse(masks));
        if !rules.is_empty() {
            writeln!(out, "{:>8}  {:>6}  Rule", "Masks", "Files")?;
            rules
                .iter()
                .try_for_each(|(rule, (masks, files))| writeln!(out, "{masks:>8}  {files:>6}  {rule}"))?;
            writeln!(out, "\n{:>8}  File", "Masks")?;
            self.files.iter().try_for_each(|(masks, name)| writeln!(out, "{masks:>8}  {name}"))?;
            writeln!(out)?;
        }
        if !self.skipped.is_empty() {
            writeln!(out, "Not redacted")?;
            self.skipped.iter().try_for_each(|(name, reason)| writeln!(out, "  {name}: {reason}"))?;
            writeln!(out)?;
        }
        let masks: u64 = self.files.iter().map(|(masks, _)| masks).sum();
        let (read, masked, skipped) = (self.read, self.files.len(), self.skipped.len());
        writeln!(out, "Masks: {masks}. Files read: {read}, with masks: {masked}. Not redacted: {skipped}.")
    }
}
