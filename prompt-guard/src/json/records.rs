//! Finds the JSON in a log that is not all JSON, as when it has a banner, a margin, or a last line that broke off.

use std::borrow::Cow;
use std::ops::Range;

use super::text::Format;

/// Passes each run of records through `change`, which gives `None` to leave it. All else stays as it was written.
pub(crate) fn rewrite_records<'a, E>(
    log: Cow<'a, str>,
    mut change: impl FnMut(&str) -> Result<Option<String>, E>,
) -> Result<Cow<'a, str>, E> {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for run in runs(&log) {
        if let Some(changed) = change(&log[run.clone()])? {
            rewritten.extend([&log[copied..run.start], &changed]);
            copied = run.end;
        }
    }
    Ok(if copied == 0 { log } else { Cow::Owned(rewritten + &log[copied..]) })
}

/// Records with only white space between them are one run, since a secret may go on from one to the next.
fn runs(log: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let records = log.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        let line = line.trim_ascii_end();
        Some(start + record_start(line)?..start + line.len())
    });
    let mut records = records.peekable();
    std::iter::from_fn(move || {
        let mut run = records.next()?;
        while let Some(next) = records.next_if(|next| log[run.end..next.start].trim_ascii().is_empty()) {
            run.end = next.end;
        }
        Some(run)
    })
}

/// A record is a whole line, or an object that ends one.
fn record_start(line: &str) -> Option<usize> {
    if !line.ends_with(['}', ']']) {
        return None;
    }
    [Some(0), line.find('{')].into_iter().flatten().find(|&start| Format::of(&line[start..]) != Format::Text)
}
