//! Folding's promises, checked for any input. The properties and a fuzz target both drive these.

use std::collections::BTreeSet;

use serde_json::Value;
use stanchion_prompt_guard::{Cap, Evidence, Guard, Prompt, RenderError, Template, Values};

pub(crate) fn folding(total: usize) -> Guard {
    Guard::builder().dangerous_without_redactor().fold(true).total_cap(Cap::bytes(total)).build().unwrap()
}

pub(crate) fn show(guard: &Guard, evidence: &Evidence) -> Result<Prompt, RenderError> {
    guard.render(&Template::parse("{{log:bare}}").unwrap(), Values::new().evidence("log", evidence))
}

/// The first and last number of a notice such as `[lines 3-7 cut]`, `"[3]"` or `[lines 3-7: 5 items cut]`.
pub(crate) fn notice(line: &str) -> Option<(usize, usize)> {
    let inside = line.trim_matches('"').strip_prefix('[')?.strip_suffix(']')?;
    let span = inside.trim_start_matches("lines ").split([' ', ':']).next()?;
    let (first, last) = span.split_once('-').unwrap_or((span, span));
    Some((first.parse().ok()?, last.parse().ok()?))
}

/// Text that fits stays. Otherwise each line is kept in its place or named in a notice and in the report, and what
/// was left out can be had later. `text` has no `[`, so that none of it can pass for a notice.
pub(crate) fn lines_are_kept_or_named(text: &str, total: usize) {
    let guard = folding(total);
    let evidence = guard.evidence(text).unwrap();
    let (text, prompt) = (evidence.as_str(), show(&guard, &evidence).unwrap());
    assert!(prompt.as_str().len() <= total && prompt == show(&guard, &evidence).unwrap());
    if text.len() <= total {
        return assert_eq!(prompt.as_str(), text);
    }
    let (lines, cut_lines) =
        (text.split_inclusive('\n').collect::<Vec<_>>(), &prompt.report().slots()[0].cut_lines);
    for range in cut_lines {
        assert_eq!(evidence.lines(range.clone()).as_str(), lines[range.start() - 1..*range.end()].concat());
    }
    if cut_lines[..] == [1..=lines.len()] || text.trim_start().starts_with('{') {
        return;
    }
    // The last line that is accounted for. An error that a progress bar drew over shares its line with the last
    // frame, and a frame may equal the next line, so there can be more than one reading.
    let mut readings = BTreeSet::from([0]);
    for shown in prompt.as_str().split_terminator('\n').filter(|line| !line.starts_with("[A-B]")) {
        let is_part = shown.contains(" bytes cut]");
        let is_on = |&number: &usize| {
            let mut frames = lines.get(number - 1).into_iter().flat_map(|line| line.split(['\r', '\n']));
            frames.any(|frame| Some(frame) == shown.split(" [x").next())
                || is_part && cut_lines.contains(&(number..=number))
        };
        let has_frames =
            |number: usize| number > 0 && lines[number - 1].trim_end_matches(['\r', '\n']).contains('\r');
        readings = match notice(shown).filter(|_| !is_part) {
            Some((first, last)) => {
                assert!(
                    readings.contains(&(first - 1)) && cut_lines.contains(&(first..=last)),
                    "{text:?}:\n{prompt}"
                );
                [last].into()
            }
            None => readings
                .iter()
                .flat_map(|&last| [last + usize::from(!has_frames(last)), last + 1])
                .filter(is_on)
                .collect(),
        };
    }
    let ends_in_blank = lines.last().is_some_and(|line| line.trim().is_empty());
    assert!(
        readings.contains(&lines.len()) || ends_in_blank && readings.contains(&(lines.len() - 1)),
        "{text:?}:\n{prompt}"
    );
}

/// The same records as an array and as JSON Lines: both stay valid, and the array's notices account for every item.
pub(crate) fn json_stays_valid(records: &[Value], total: usize) {
    let guard = folding(total);
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let folded = show(&guard, &guard.evidence(&lines).unwrap()).unwrap();
    assert!(folded.as_str().len() <= total);
    assert!(folded.as_str().lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{folded}");

    let evidence = guard.evidence(&Value::from(records).to_string()).unwrap();
    let folded = show(&guard, &evidence).unwrap();
    let items: Vec<Value> = serde_json::from_str(folded.as_str()).unwrap();
    let count = |item: &Value| match item.as_str().map(|text| (text, notice(text))) {
        Some((text, Some((first, last)))) => {
            let cut = evidence.lines(first..=last).as_str().replace('\n', "");
            let cut = cut.trim_start_matches('[').trim_end_matches([',', ']']);
            let cut: Vec<Value> = serde_json::from_str(&format!("[{cut}]")).unwrap();
            assert!(text.ends_with(&format!(": {} items cut]", cut.len())), "{text} for {cut:?}");
            cut.len()
        }
        Some(_) => 0,
        None => 1,
    };
    assert_eq!(items.iter().map(count).sum::<usize>(), records.len(), "{folded}");
    assert!(folded.as_str().len() <= total);
}
