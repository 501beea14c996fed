//! What a stream does when its window is full.

use stanchion_redact::{Redactor, Stream};

use crate::support::{kubernetes_secret, streamed, token};

#[test]
fn the_window_covers_a_secret_of_one_mebibyte() {
    let redactor = Redactor::default();
    // As base64, which is a third longer: in one entry, and in many.
    for (entries, len) in [(1, 1_400_000), (1400, 1000)] {
        let text = kubernetes_secret(entries, len);
        let out = streamed(&redactor, text.as_bytes().chunks(60_000));
        assert_eq!(out, redactor.redact(&text));
        assert_eq!(out.matches(": [REDACTED]\n").count(), entries);
    }
}

#[test]
fn past_the_window_an_undecided_block_is_masked_and_the_log_goes_on() {
    let (redactor, text) = (Redactor::default(), kubernetes_secret(3, Stream::WINDOW_BYTES / 2));
    for piece_len in [70_001, Stream::WINDOW_BYTES * 2] {
        let out = streamed(&redactor, text.as_bytes().chunks(piece_len));
        assert_eq!(out, "before\napiVersion: v1\n[REDACTED]\nkind: Secret\nafter\n");
    }
}

#[test]
fn past_the_window_a_value_is_masked_to_its_line_end() {
    let text = format!("a password=\"{}\" b\r\nafter\r\n", "x1 ".repeat(Stream::WINDOW_BYTES / 2));
    assert_eq!(streamed(&Redactor::default(), text.as_bytes().chunks(50_000)), "a [REDACTED]\r\nafter\r\n");
}

#[test]
fn a_line_longer_than_the_window_loses_no_secret_and_no_text() {
    let redactor = Redactor::default();
    let text = format!("größe {} password=a1 filler ", token(1)).repeat(Stream::WINDOW_BYTES / 30);
    let (mut stream, mut out) = (redactor.stream(), Vec::new());
    for (count, piece) in text.as_bytes().chunks(100_000).enumerate() {
        stream.push(piece, &mut out);
        assert!(str::from_utf8(&out).is_ok());
        assert!(count * 100_000 < Stream::WINDOW_BYTES || !out.is_empty());
    }
    stream.finish(&mut out);
    assert!(
        out == "größe [REDACTED] password=[REDACTED] filler ".repeat(Stream::WINDOW_BYTES / 30).as_bytes()
    );
}

#[test]
fn a_secret_is_masked_wherever_the_window_ends_in_its_line() {
    let (redactor, value) = (Redactor::default(), "a1 é ".repeat(20_000));
    // Around the end of the window, and around where its last 64 KiB begin.
    for before_end in [3, 12, 40_000, 65_536 + 3, 65_536 + 12, 100_000, 120_010, 120_020, 160_000] {
        let text =
            format!("{}password=\"{value}\" {} end", " ".repeat(Stream::WINDOW_BYTES - before_end), token(1));
        let (mut stream, mut out) = (redactor.stream().with_findings(), Vec::new());
        stream.push(text.as_bytes(), &mut out);
        stream.finish(&mut out);
        assert_eq!(out.trim_ascii_start(), b"password=\"[REDACTED]\" [REDACTED] end", "{before_end}");
        assert_eq!(out.len(), redactor.redact(&text).len());
        assert_eq!(stream.take_findings().last().unwrap().span(), text.len() - 44..text.len() - 4);
    }
}

#[test]
fn a_secret_is_masked_whose_key_is_further_back_than_the_parts_overlap() {
    let items = "\"a1\", ".repeat(30_000);
    let text =
        format!("{}passwords=[{items}\"a1\"] end", " ".repeat(Stream::WINDOW_BYTES - items.len() - 40_000));
    assert!(!streamed(&Redactor::default(), [(text + &" ".repeat(50_000)).as_bytes()]).contains("a1"));
}

#[test]
fn what_overflows_is_dropped_alike_however_it_is_cut() {
    let head = format!("password: |\r\n  {}", "a1 ".repeat(Stream::WINDOW_BYTES / 3));
    let tail =
        format!("\r\n\r\n  a1\r\n{0}\r\n  {1}\r\nafter pwd=b\r\n", "q7Xa".repeat(8), "a1 ".repeat(500));
    for piece_len in [1, 5, usize::MAX] {
        let (mut stream, mut out) = (Redactor::default().stream().with_findings(), Vec::new());
        [head.as_bytes()]
            .into_iter()
            .chain(tail.as_bytes().chunks(piece_len))
            .for_each(|piece| stream.push(piece, &mut out));
        assert_eq!(out, b"[REDACTED]\r\nafter pwd=[REDACTED]\r\n");
        let findings = stream.take_findings();
        let places: Vec<_> = findings.iter().map(|found| (found.rule(), found.line())).collect();
        assert_eq!(places, [("window-overflow", 1), ("sensitive-key", 7)]);
    }
    assert_eq!(streamed(&Redactor::default(), [head.as_bytes(), b"\n  a1"]), "[REDACTED]");
}

/// `text` on one long line, with `inside` bytes of it in the first window.
fn across_the_window(text: &str, inside: usize) -> String {
    format!("{}{text} end{}", " ".repeat(Stream::WINDOW_BYTES - inside), " ".repeat(70_000))
}

fn assert_as_in_one_call(text: &str) {
    let redactor = Redactor::default();
    let (out, expected) = (streamed(&redactor, [text.as_bytes()]), redactor.redact(text));
    assert!(out == expected && out.contains("[REDACTED]"), "{:.200}", out.trim_start());
}

#[test]
fn a_value_that_only_seems_to_end_with_the_window_is_masked_whole() {
    // Before the end of the text, a semicolon ends a value.
    let text = format!("password={}", "a1;x".repeat(30_000));
    (100_000..100_004).for_each(|inside| assert_as_in_one_call(&across_the_window(&text, inside)));
}

#[test]
fn a_secret_that_only_its_end_proves_is_not_released_in_part() {
    let text = format!("postgres://app:{}@db/shop", "a1".repeat(4000));
    assert_as_in_one_call(&across_the_window(&text, 7000));
}

#[test]
fn a_value_keeps_the_name_that_stands_far_before_it() {
    let text = format!("name=DB_PASSWORD description=\"{}\" value=a1", "so ".repeat(30_000));
    for inside in [text.len() - 2, text.len() - 20_000, text.len() + 40_000] {
        assert_as_in_one_call(&across_the_window(&text, inside));
    }
}

#[test]
fn a_finished_secret_does_not_hold_up_the_rest_of_a_long_line() {
    for inside in [Stream::WINDOW_BYTES - 9, Stream::WINDOW_BYTES * 5 / 6] {
        assert_as_in_one_call(&across_the_window("password=a1", inside));
    }
}

#[test]
fn the_indented_line_after_an_overflowing_value_stays() {
    let text = format!("password=\"{}\"\n  at main\n", "x1 ".repeat(Stream::WINDOW_BYTES / 2));
    assert_eq!(streamed(&Redactor::default(), [text.as_bytes()]), "[REDACTED]\n  at main\n");
}

#[test]
fn half_a_line_does_not_end_a_block_that_overflows() {
    let head = format!("password: |\n  {}\nq7", "a1 ".repeat(Stream::WINDOW_BYTES / 3 + 1000));
    let tail = format!("{}\nthe end\n", "q7Xa".repeat(8));
    assert_eq!(streamed(&Redactor::default(), [head.as_bytes(), tail.as_bytes()]), "[REDACTED]\nthe end\n");
}
