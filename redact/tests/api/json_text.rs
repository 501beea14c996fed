use stanchion_redact::{JsonError, Redactor};

use crate::support::input_and_output;

#[track_caller]
fn assert_masks(marked: &str) {
    assert_masks_with(&Redactor::default(), marked);
}

#[track_caller]
fn assert_masks_with(redactor: &Redactor, marked: &str) {
    let (input, expected) = input_and_output(marked);
    for piece_len in [1, 7, usize::MAX] {
        let (mut stream, mut out) = (redactor.json_stream(), Vec::new());
        input.as_bytes().chunks(piece_len).for_each(|piece| stream.push(piece, &mut out).unwrap());
        stream.finish(&mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), expected);
        assert_eq!(stream.masks(), marked.matches('«').count() as u64);
    }
}

#[test]
fn order_duplicates_numbers_and_escapes_stay_as_spelled() {
    assert_masks(
        r#"{"z": 1.50e+3, "token": "«a1»", "token": "«b2»", "n": 12345678901234567890123, "\u0070wd": "«\u00e9»", "s": "\/é pwd=«c3»"}"#,
    );
}

#[test]
fn documents_follow_each_other_however_they_are_laid_out() {
    assert_masks(
        "\u{feff}{\r\n  \"value\": \"«a1»\",\r\n\r\n  \"name\": \"TOKEN\"\r\n}\r\n\r\n{\"pwd\": \"«b2»\"}{\"pwd\": \"«c3»\"}\n",
    );
}

#[test]
fn a_line_that_is_not_json_is_redacted_as_text() {
    assert_masks(
        "{\"pwd\": \"«a1»\"}\npanic: pwd=«b2»\n{\"pwd\": \"«c3»\", \"cut\n{\"pwd\": \"«d4»\"}\n{\"pwd\": \"«e5»",
    );
}

#[test]
fn documents_and_other_lines_keep_their_order() {
    assert_masks("started\n{\"n\": 1}\nstopped\n[\"password:\"]\npwd=«a1»\n[2]\n");
    assert_masks("{\"log\": \"password: |\\n\"}\nstopped\n");
}

/// Which lines were read as JSON shows in what a path masks.
#[test]
fn a_path_applies_to_every_whole_document_and_to_nothing_else() {
    let redactor = Redactor::builder().always_mask_path("/**/home").build().unwrap();
    let (open, close) = ("{\"a\":[".repeat(100), "]}".repeat(100));
    for marked in [
        "started\n{\"home\": \"«a»\"}\n",
        "{\"home\": \"«a»\"}{\"home\": \"«b»\"}\n",
        "{\"home\": \"a\"]\n{\"home\": \"«b»\"}\n",
        "{\"home\":\"a\n}\n{\"home\": \"«b»\"}\n",
        // A document that was cut off takes in the next lines, until it proves broken.
        "[\n{\"home\": \"«a»\"}\n{\"home\": \"«b»\"}\n",
        "[\n{\"home\": \"«a»\"}\n",
        "[\n  1,\n\n  {\"home\": \"a\"}\nstopped\n  {\"home\": \"«b»\"}\n",
        "{\"a\": [], \"home\": \"«a»\"}\n",
        "[[1], {\"a\": {}, \"home\": \"«a»\"}]\n",
        &format!("{open}{{\"home\": \"«a»\"}}{close}\n"),
    ] {
        assert_masks_with(&redactor, marked);
    }
}

#[test]
fn findings_have_a_line_a_column_and_a_pointer() {
    let mut stream = Redactor::default().json_stream().with_findings();
    stream.push(b"pwd=a\n{\"a\": [\"pwd=b\"]}\n", &mut Vec::new()).unwrap();
    let findings = stream.take_findings();
    let places: Vec<_> =
        findings.iter().map(|found| (found.line(), found.column(), found.pointer())).collect();
    assert_eq!(places, [(1, 5, None), (2, 13, Some("/a/0"))]);
    assert_eq!(stream.text_lines(), 1);
}

#[test]
fn a_document_past_the_limit_is_refused_and_not_released() {
    let document = "{\"pwd\": \"a1\"}\n";
    let limited = |len| Redactor::builder().max_document_bytes(len).build().unwrap();
    assert!(limited(document.len()).redact_json(&document.repeat(9)).is_ok());

    let (mut stream, mut out) = (limited(document.len() - 1).json_stream(), Vec::new());
    let result = stream.push(format!("[]\n{document}[]\n").as_bytes(), &mut out);
    assert!(matches!(result, Err(JsonError::TooLong { line: 2, .. })));
    assert_eq!(stream.finish(&mut out), result);
    assert_eq!(out, b"[]\n");
}

#[test]
fn a_document_is_refused_before_its_line_ends() {
    let (mut stream, mut out) =
        (Redactor::builder().max_document_bytes(20).build().unwrap().json_stream(), Vec::new());
    let result = stream.push(b"{\"log\": \"pwd: |\\n\"}\n[1, 2, 3, 4, 5, 6, 7, 8", &mut out);
    assert!(matches!(result, Err(JsonError::TooLong { line: 2, limit: 20, .. })));
    assert_eq!(out, b"{\"log\": \"pwd: |\\n\"}\n");
}

#[test]
fn a_skipped_document_is_left_out_whole_and_its_neighbours_stay() {
    let redactor = Redactor::builder().max_document_bytes(30).build().unwrap();
    let filler = "-".repeat(30);
    for long in [
        format!("{{\"a\": \"{filler}\"}}\n"),
        format!("{{\"a\": [\"{filler}\",\n  \"]}}\",\n  \"\\\"]}}\",\n  \"[{{\"\n]}}\n"),
    ] {
        for piece_len in [1, 7, usize::MAX] {
            let text = format!("started\n{long}stopped\n[\"pwd=a1\"]\n");
            let (mut stream, mut out) =
                (redactor.json_stream().skipping_long_documents().with_findings(), Vec::new());
            text.as_bytes().chunks(piece_len).for_each(|piece| stream.push(piece, &mut out).unwrap());
            stream.finish(&mut out).unwrap();
            assert_eq!(String::from_utf8(out).unwrap(), "started\nstopped\n[\"pwd=[REDACTED]\"]\n");
            assert!(matches!(stream.take_skipped()[..], [JsonError::TooLong { line: 2, .. }]));
            assert_eq!(stream.take_findings()[0].line(), text.lines().count());
        }
    }
}

#[test]
fn a_line_of_text_that_is_skipped_takes_no_earlier_one_with_it() {
    let redactor = Redactor::builder().max_document_bytes(10).build().unwrap();
    let (mut stream, mut out) = (redactor.json_stream().skipping_long_documents(), Vec::new());
    stream.push(b"started\na line that is too long\nstopped\n", &mut out).unwrap();
    stream.finish(&mut out).unwrap();
    assert_eq!((&*out, stream.take_skipped().len()), (&b"started\nstopped\n"[..], 1));
}

#[test]
fn a_record_after_a_cut_off_one_is_not_skipped_with_it() {
    let redactor = Redactor::builder().max_document_bytes(20).build().unwrap();
    let (mut stream, mut out) = (redactor.json_stream().skipping_long_documents(), Vec::new());
    for piece in ["[1, 2, 3, 4,\n", "{\"id\": 471", "1}\n"] {
        stream.push(piece.as_bytes(), &mut out).unwrap();
    }
    stream.finish(&mut out).unwrap();
    assert_eq!((&*out, stream.take_skipped().len()), (&b"{\"id\": 4711}\n"[..], 1));
}
