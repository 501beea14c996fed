use std::io::{self, Write};

use fastrand::Rng;
use stanchion_redact::{Redactor, Stream};

use crate::support::{random, streamed, token};

/// What has come out after each piece.
fn after_each(pieces: &[&str]) -> Vec<String> {
    let mut stream = Redactor::default().stream();
    let released = |piece: &&str| {
        let mut out = Vec::new();
        stream.push(piece.as_bytes(), &mut out);
        String::from_utf8(out).unwrap()
    };
    pieces.iter().map(released).collect()
}

fn secret(entries: usize, len: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let data: String =
        (0..entries).map(|entry| format!("  k{entry}: q7{}\n", random(&mut rng, len))).collect();
    format!("before\napiVersion: v1\ndata:\n{data}kind: Secret\nafter\n")
}

#[test]
fn finished_lines_come_out_at_once() {
    let pieces = ["started\n", "password=a1\n", "half a li", "ne\n"];
    assert_eq!(after_each(&pieces), ["started\n", "password=[REDACTED]\n", "", "half a line\n"]);
}

#[test]
fn only_suspect_lines_are_held_and_only_until_they_are_decided() {
    assert_eq!(
        after_each(&["a\ndata:\n", "  k: dmFsdWU=\n", "kind: ConfigMap\n"]),
        ["a\n", "", "data:\n  k: dmFsdWU=\nkind: ConfigMap\n"],
    );
}

#[test]
fn a_stray_quote_or_begin_masks_nothing_after_its_line() {
    let begin = format!("-----BEGIN {} KEY-----\n", "PRIVATE");
    assert_eq!(after_each(&[&begin, "disk is full\n"]).concat(), format!("{begin}disk is full\n"));
    assert_eq!(
        after_each(&["password=\"a1\n", "disk is full\n"]).concat(),
        "password=\"[REDACTED]\ndisk is full\n"
    );
}

#[test]
fn the_window_covers_a_secret_of_one_mebibyte() {
    let redactor = Redactor::default();
    // As base64, which is a third longer: in one entry, and in many.
    for (entries, len) in [(1, 1_400_000), (1400, 1000)] {
        let text = secret(entries, len);
        let out = streamed(&redactor, text.as_bytes().chunks(60_000));
        assert_eq!(out, redactor.redact(&text));
        assert_eq!(out.matches(": [REDACTED]\n").count(), entries);
    }
}

#[test]
fn past_the_window_an_undecided_block_is_masked_and_the_log_goes_on() {
    let (redactor, text) = (Redactor::default(), secret(3, Stream::WINDOW_BYTES / 2));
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
fn a_finished_stream_starts_afresh() {
    let (mut stream, mut out) = (Redactor::default().stream().with_findings(), Vec::new());
    for input in ["a\npassword=", "b pwd=c"] {
        stream.push(input.as_bytes(), &mut out);
        stream.finish(&mut out);
    }
    assert_eq!(out, b"a\npassword=b pwd=[REDACTED]");
    let places: Vec<_> = stream.take_findings().iter().map(|found| (found.line(), found.column())).collect();
    assert_eq!(places, [(1, 7)]);
}

#[test]
fn flush_releases_no_half_secret_and_drop_finishes() {
    let (secret, mut out) = (token(1), Vec::new());
    let mut writer = Redactor::default().writer(&mut out);
    write!(writer, "saw {}", &secret[..10]).unwrap();
    writer.flush().unwrap();
    write!(writer, "{}", &secret[10..]).unwrap();
    drop(writer);
    assert_eq!(out, b"saw [REDACTED]");
}

/// Takes three bytes a call, and fails every other call.
struct Flaky(Vec<u8>, bool);

impl Write for Flaky {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 {
            Err(io::ErrorKind::WouldBlock.into())
        } else {
            self.0.write(&bytes[..bytes.len().min(3)])
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_retry_after_an_error_neither_repeats_nor_loses_text() {
    let mut writer = Redactor::default().writer(Flaky(Vec::new(), false));
    for line in ["one pwd=a\n", "two\n"] {
        while writer.write(line.as_bytes()).is_err() {}
    }
    while writer.flush().is_err() {}
    assert_eq!(writer.finish().unwrap().0, b"one pwd=[REDACTED]\ntwo\n");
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

#[test]
fn a_long_block_comes_out_when_its_last_line_does() {
    let text = secret(200, 100);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    assert_eq!(after_each(&lines).concat(), Redactor::default().redact(&text));
}
