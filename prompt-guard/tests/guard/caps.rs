use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stanchion_prompt_guard::{Cap, Guard, Markers, RenderError};

use crate::{bare, builder, guard, render};

fn log(lines: usize) -> String {
    (0..lines).map(|n| format!("line {n} of the log\n")).collect()
}

#[test]
fn a_huge_log_cannot_starve_the_alert() {
    let guard = builder().total_cap(Cap::bytes(2000)).build().unwrap();
    let alert = "checkout is failing; ".repeat(10);
    let prompt =
        render(&guard, "{{a:block}}{{b:block}}{{alert}}", &[&log(50_000), &log(300), &alert]).unwrap();
    assert!(prompt.as_str().ends_with(&alert));
    let blocks: Vec<_> = prompt.as_str().split("[/evidence]").map(str::len).collect();
    assert!(
        blocks[0].abs_diff(blocks[1]) < 60 && (1900..=2000).contains(&prompt.as_str().len()),
        "{blocks:?}"
    );
}

#[test]
fn a_cut_keeps_whole_lines_from_head_and_tail() {
    let guard = builder().total_cap(Cap::bytes(100)).build().unwrap();
    let expected =
        "line 0 of the log\nline 1 of the log\n[1816 bytes cut]\nline 98 of the log\nline 99 of the log\n";
    assert_eq!(bare(&guard, &log(100)), expected);
}

#[test]
fn slots_on_one_line_share_its_cap() {
    let guard = builder().line_cap(Cap::bytes(60)).build().unwrap();
    let prompt = render(&guard, "{{a}}|{{b}}|{{c}}", &[&"a".repeat(500), "short", &"c".repeat(90)]).unwrap();
    assert_eq!(prompt.as_str(), "aaaaa[489 bytes cut]aaaaaa|short|cccccc[78 bytes cut]cccccc");
}

#[test]
fn a_fence_and_one_short_field_fit_in_300_bytes() {
    let markers = Markers::default().with_random_id();
    let guard = builder().markers(markers).total_cap(Cap::bytes(300)).build().unwrap();
    let prompt = render(&guard, "pod: {{pod}}\n{{logs:block}}", &["checkout-7f9c", &log(10_000)]).unwrap();
    assert!(
        ["pod: checkout-7f9c\n", "line 0 ", "line 9999 "].iter().all(|kept| prompt.as_str().contains(kept))
    );
}

#[test]
fn the_error_names_the_cap_that_is_too_small() {
    let fails =
        |guard: Guard| render(&guard, "a fixed first line\n{{logs:block}}", &[&log(100)]).unwrap_err();
    assert_eq!(fails(builder().line_cap(Cap::bytes(17)).build().unwrap()), RenderError::LineCap);
    for cap in [0, 10, 30] {
        assert_eq!(fails(builder().field_cap(Cap::bytes(cap)).build().unwrap()), RenderError::FieldCap);
        assert_eq!(fails(builder().total_cap(Cap::bytes(cap)).build().unwrap()), RenderError::TotalCap);
        let both = builder().field_cap(Cap::bytes(cap + 1)).total_cap(Cap::bytes(50 + cap * 2));
        assert_eq!(fails(both.build().unwrap()), RenderError::FieldCap);
    }
}

#[test]
fn without_a_counter_each_byte_is_a_token() {
    let kept = bare(&builder().total_cap(Cap::tokens(50)).build().unwrap(), &"語".repeat(100));
    assert!((45..=50).contains(&kept.len()));
}

#[test]
fn the_counter_reads_in_proportion_to_the_cap_and_not_the_input() {
    let read = Arc::new(AtomicUsize::new(0));
    let counted = read.clone();
    let count = move |text: &str| {
        counted.fetch_add(text.len(), Ordering::Relaxed);
        text.split_whitespace().count()
    };
    let guard = builder().count_tokens(count).total_cap(Cap::tokens(200)).build().unwrap();
    let log = log(50_000);
    assert!((190..=200).contains(&guard.fence(&log).unwrap().as_str().split_whitespace().count()));
    assert!(read.load(Ordering::Relaxed) < log.len() / 10);
}

#[test]
fn a_counter_that_fails_gives_no_prompt() {
    let guard = builder().count_tokens(|_| usize::MAX).total_cap(Cap::tokens(1000)).build().unwrap();
    assert_eq!(guard.fence("text"), Err(RenderError::TotalCap));
}

#[test]
fn one_enormous_grapheme_is_cut_whole() {
    let text = format!("a{}", "\u{301}".repeat(5000));
    assert_eq!(bare(&builder().total_cap(Cap::bytes(100)).build().unwrap(), &text), "[10001 bytes cut]");
}

#[test]
fn the_defaults_bound_the_prompt_and_a_limit_bounds_the_input() {
    assert!(guard().fence(&log(20_000)).unwrap().as_str().len() <= Guard::DEFAULT_TOTAL_BYTES);
    let refused = builder().max_text_bytes(3).build().unwrap().fence("four");
    assert!(matches!(refused, Err(RenderError::TooLong { len: 4, limit: 3, .. })));
}

#[test]
fn a_line_cap_in_tokens_holds_on_lines_that_are_short_in_bytes() {
    let cap = Cap::bytes(1000).and(Cap::tokens(40));
    assert_eq!((cap.max_tokens(), Cap::bytes(1).max_tokens()), (Some(40), None));
    let kept = bare(&builder().line_cap(cap).build().unwrap(), &format!("a\n{}\nb", "x".repeat(100)));
    assert!(kept.contains("bytes cut") && kept.lines().all(|line| line.len() <= 40), "{kept}");
}

#[test]
fn a_notice_for_the_whole_makes_no_line_longer_than_its_cap() {
    let text = format!("{}\n", "x".repeat(60)).repeat(9);
    for total in 40..200 {
        let guard = builder().line_cap(Cap::bytes(60)).total_cap(Cap::bytes(total)).build().unwrap();
        let kept = bare(&guard, &text);
        let notices: Vec<_> = kept.lines().filter(|line| line.contains("cut")).collect();
        assert!(matches!(notices[..], [notice] if !notice.contains('x')), "{kept}");
    }
}
