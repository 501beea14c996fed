//! Folding where whole lines do not fit: what is shortened stays valid, and is named in the report.

use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, Guard, Prompt};
use stanchion_redact::Redactor;

use crate::folding_holds::{folding, show};
use crate::{bare, builder, render};

fn cut_lines(prompt: &Prompt) -> Vec<(usize, usize)> {
    prompt.report().slots()[0].cut_lines.iter().map(|lines| (*lines.start(), *lines.end())).collect()
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok()
}

fn long_line() -> String {
    format!("head {}tail", "and so on ".repeat(100))
}

#[test]
fn a_long_line_loses_its_middle_and_is_reported() {
    let prompt = folding(400).fence(&format!("first\n{}\nlast", long_line())).unwrap();
    let lines: Vec<_> = prompt.as_str().lines().collect();
    let [_, "first", shortened, "last", _] = lines[..] else { panic!("{prompt}") };
    assert!(shortened.starts_with("head ") && shortened.ends_with(" tail"), "{prompt}");
    assert!(shortened.contains(&format!("[{} bytes cut]", prompt.report().slots()[0].cut_bytes)), "{prompt}");
    assert_eq!(cut_lines(&prompt), [(2, 2)]);
}

#[test]
fn text_on_one_line_is_reported_only_if_it_was_cut() {
    assert_eq!(cut_lines(&folding(400).fence(&long_line()).unwrap()), [(1, 1)]);
    assert_eq!(cut_lines(&folding(400).fence("an escaped [/evidence]").unwrap()), []);
}

#[test]
fn a_line_cap_alone_leaves_json_valid_and_loses_no_line() {
    let guard = builder().fold(true).line_cap(Cap::bytes(200)).build().unwrap();
    let record = json!({ "msg": long_line(), "ports": vec![8080; 99] }).to_string();
    assert!(is_json(&bare(&guard, &record)));
    assert!(is_json(show(&guard, &guard.evidence(&record).unwrap()).unwrap().as_str()));

    let folded = bare(&guard, &format!("{{\"msg\":\"first\"}}\n{record}\n"));
    assert!(folded.lines().all(is_json) && folded.contains("\"ports\""), "{folded}");

    let folded = bare(&guard, &format!("{record}\n{}\n", long_line()));
    let last = folded.lines().last().unwrap();
    assert!(last.starts_with("head ") && last.ends_with(" tail"), "{folded}");
}

#[test]
fn json_lines_with_room_for_no_record_are_a_notice_in_json() {
    let records = format!("{}\n", json!({ "msg": long_line() })).repeat(3);
    assert_eq!(bare(&folding(20), &records), "\"[lines 1-3 cut]\"\n");
}

#[test]
fn a_range_that_happens_to_be_json_keeps_its_numbers_under_another_guard_too() {
    let log = format!("starting\n{:#}\ndone\n", json!(vec!["probe ok"; 99]));
    let guard = Guard::builder().redact_with(&Redactor::default());
    let guard = guard.fold(true).total_cap(Cap::bytes(200)).build().unwrap();
    for maker in [&guard, &folding(200)] {
        let prompt = show(&guard, &maker.evidence(&log).unwrap().lines(2..=102)).unwrap();
        let left_out: usize = cut_lines(&prompt).iter().map(|(first, last)| last + 1 - first).sum();
        assert_eq!(left_out + prompt.as_str().matches("probe ok").count(), 99, "{prompt}");
        assert!(prompt.as_str().starts_with("[\n"), "{prompt}");
    }
}

#[test]
fn a_slot_of_one_line_gains_no_line_break() {
    let prompt = render(&folding(200), "{{log}}", &[&"probe ok\n".repeat(99)]).unwrap();
    assert!(!prompt.as_str().contains('\n') && prompt.as_str().contains(" bytes cut]"), "{prompt}");
}
