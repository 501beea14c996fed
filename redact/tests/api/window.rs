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
fn past_the_window_what_is_undecided_is_masked_and_counted() {
    let (redactor, text) = (Redactor::default(), kubernetes_secret(3, Stream::WINDOW_BYTES / 2));
    for piece_len in [70_001, Stream::WINDOW_BYTES * 2] {
        let (mut stream, mut out) = (redactor.stream(), Vec::new());
        text.as_bytes().chunks(piece_len).for_each(|piece| stream.push(piece, &mut out));
        stream.finish(&mut out);
        assert!(out == redactor.redact(&text).as_bytes());
        assert_eq!((stream.masks(), stream.overflows()), (3, 2));
    }
}

#[test]
fn harmless_data_past_the_window_stays() {
    let entries = (0..80_000).map(|entry| format!("  setting{entry}: some plain words\n"));
    let text = format!("data:\n{}kind: ConfigMap\n", entries.collect::<String>());
    assert!(streamed(&Redactor::default(), text.as_bytes().chunks(70_001)) == text);
}

/// Streams a block that fills the window more than twice. `#` stands for each row's secret.
#[track_caller]
fn assert_header_holds(header: &str, row: &str, end: &str) {
    let count = Stream::WINDOW_BYTES * 9 / 4 / (row.len() + 15);
    let block = |secret: &dyn Fn(usize) -> String| {
        let rows: String = (0..count).map(|index| row.replace('#', &secret(index))).collect();
        format!("{header}{rows}{end}\nafter\n")
    };
    let (text, expected) = (block(&|index| format!("cGxhaW4g{index:08}")), block(&|_| "[REDACTED]".into()));
    let (mut stream, mut out) = (Redactor::default().stream(), Vec::new());
    text.as_bytes().chunks(70_001).for_each(|piece| stream.push(piece, &mut out));
    assert!(out.len() > expected.len() / 2, "the block was held whole");
    stream.finish(&mut out);
    let same = out.iter().zip(expected.bytes()).take_while(|(a, b)| *a == b).count();
    assert!(
        out == expected.as_bytes(),
        "at {same}: {:.200}",
        out[same.saturating_sub(80)..].escape_ascii().to_string()
    );
}

#[test]
fn a_statements_columns_hold_past_the_window() {
    assert_header_holds(
        "INSERT INTO users (id,name,password) VALUES\n",
        "(7,'ada lovelace','#'),\n",
        "(8,'',NULL);",
    );
    assert_header_holds(
        "INSERT INTO users (id,name,password) VALUES ",
        "(7,'ada lovelace','#'),",
        "(8,'',NULL);",
    );
    assert_header_holds("COPY users (id, password, name) FROM stdin;\n", "7\t#\tada lovelace\n", "\\.");
}

#[test]
fn a_tables_heading_holds_past_the_window() {
    assert_header_holds("id,name,password\n", "7,ada lovelace,#\n", "");
    assert_header_holds(" id | password | name\n----+----+----\n", " 7 | # | ada lovelace\n", "(many rows)");
}

#[test]
fn a_secret_lists_kind_holds_past_the_window() {
    assert_header_holds("kind: SecretList\nitems:\n", "- metadata:\n    name: db\n  data:\n    dsn: #\n", "");
    let (header, item) =
        (r#"{"kind":"SecretList","items":["#, r##"{"metadata":{"name":"db"},"data":{"dsn":"#"}},"##);
    assert_header_holds(header, item, "{}]}");
    assert_header_holds(&format!("{header}\n"), &format!("  {item}\n"), "{}]}");
}

#[test]
fn a_sensitive_key_holds_past_the_window() {
    assert_header_holds("passwords:\n", "  - #\n", "");
    assert_header_holds("password: |\n", "  #\n", "");
    assert_header_holds(r#"{"passwords":["#, r##""#","##, "null]}");
}

#[test]
fn a_number_keeps_its_quotes_past_the_window() {
    let text = format!("[{}1]", r#"{"password": 80417365}, "#.repeat(Stream::WINDOW_BYTES / 20));
    assert_as_in_one_call(&text);
}

#[test]
fn documents_that_wait_for_each_other_stay_whole_past_the_window() {
    let record = |line: &str| format!("{{\"log\":\"{line}\\n\"}}\n");
    let block = |secret: &str| {
        record("password: |")
            + &record(&format!("  {secret}")).repeat(Stream::WINDOW_BYTES / 800)
            + &record("done")
    };
    // With a path, each document is written by itself.
    let redactor = Redactor::builder().always_mask_path("/user").build().unwrap();
    let out = redactor.redact_json(&block(&"a1-".repeat(333))).unwrap();
    assert!(out == block("[REDACTED]"), "{out:.200}");
}

#[test]
fn past_the_window_a_value_is_masked_to_its_end() {
    let text = format!("a password=\"{}\" b\r\n  at main\r\n", "x1 ".repeat(Stream::WINDOW_BYTES / 2));
    let out = streamed(&Redactor::default(), text.as_bytes().chunks(50_000));
    assert_eq!(out, "a password=\"[REDACTED]\" b\r\n  at main\r\n");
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
fn what_overflows_is_masked_alike_however_it_is_cut() {
    let head = format!("password: |\r\n  {}", "a1 ".repeat(Stream::WINDOW_BYTES / 3));
    let tail =
        format!("\r\n\r\n  a1\r\n  {0}\r\n  {1}\r\nafter pwd=b\r\n", "q7Xa".repeat(8), "a1 ".repeat(500));
    for piece_len in [1, 5, usize::MAX] {
        let (mut stream, mut out) = (Redactor::default().stream().with_findings(), Vec::new());
        [head.as_bytes()]
            .into_iter()
            .chain(tail.as_bytes().chunks(piece_len))
            .for_each(|piece| stream.push(piece, &mut out));
        stream.finish(&mut out);
        assert_eq!(out, Redactor::default().redact(&(head.clone() + &tail)).as_bytes());
        assert_eq!(stream.take_findings().last().unwrap().line(), 7);
    }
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
fn half_a_line_does_not_end_a_block_that_overflows() {
    let head = format!("password: |\n  {}a1\n ", "a1 ".repeat(Stream::WINDOW_BYTES / 3 + 1000));
    let out = streamed(&Redactor::default(), [head.as_bytes(), b" b2\nthe end\n"]);
    assert_eq!(out, "password: |\n  [REDACTED]\n  [REDACTED]\nthe end\n");
}
