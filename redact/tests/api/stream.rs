use std::io::{self, Write};

use stanchion_redact::Redactor;

use crate::support::{input_and_output, kubernetes_secret, streamed, token};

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
    assert_eq!(writer.flush().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    while writer.flush().is_err() {}
    assert_eq!(writer.finish().unwrap().0, b"one pwd=[REDACTED]\ntwo\n");
}

#[test]
fn a_long_block_comes_out_when_its_last_line_does() {
    let text = kubernetes_secret(200, 100);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    assert_eq!(after_each(&lines).concat(), Redactor::default().redact(&text));
}

#[test]
fn a_continued_command_is_held_until_it_ends() {
    let pieces = ["ready\nredis-cli -h cache \\\n", "  -a a1 ping\n"];
    assert_eq!(after_each(&pieces), ["ready\n", "redis-cli -h cache \\\n  -a [REDACTED] ping\n"]);
}

#[test]
fn a_line_that_is_held_does_not_hold_the_finished_lines_before_it() {
    let pieces = ["name: DB_PASSWORD\nvalue: a1\ndata:\n"];
    assert_eq!(after_each(&pieces), ["name: DB_PASSWORD\nvalue: [REDACTED]\n"]);
}

#[test]
fn a_run_of_lines_that_each_look_at_the_next_still_flows() {
    let line = "12:00:01 name: API_TOKEN\n";
    let (mut stream, mut out) = (Redactor::default().stream(), Vec::new());
    for pushed in 1..50usize {
        stream.push(line.as_bytes(), &mut out);
        assert_eq!(out, line.repeat(pushed.saturating_sub(5)).as_bytes());
    }
}

#[test]
fn a_line_in_colour_or_in_a_record_is_held_as_a_plain_one_is() {
    let (redactor, secret) =
        (Redactor::default(), "data:\n  a: «YTE=»\nkind: Secret\npassword: |\n  «b2»\ndone");
    let wrappers: [fn(&str) -> String; 3] = [
        |line| format!("\x1b[36mweb-1 |\x1b[0m {line}\n"),
        |line| format!("web\x1b[1m1 | {line}\n"),
        |line| format!("{{\"log\":\"{line}\\n\"}}\n"),
    ];
    for wrap in wrappers {
        let (input, expected) = input_and_output(&secret.lines().map(wrap).collect::<String>());
        assert_eq!(streamed(&redactor, input.split_inclusive('\n').map(str::as_bytes)), expected);
    }
}
