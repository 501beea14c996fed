//! What holds for any input at all. The property tests and the fuzz targets both call these.

use serde_json::Value;
use stanchion_redact::Redactor;

fn is_json(text: &[u8]) -> bool {
    serde_json::from_slice::<Value>(text).is_ok()
}

/// Only the findings change, a second pass changes nothing, and UTF-8 and JSON stay valid.
pub(crate) fn hold_for_text(redactor: &Redactor, text: &[u8]) {
    let (once, shown) = (redactor.redact_bytes(text), text.escape_ascii());
    let (mut rest, mut copied) = (&once[..], 0);
    for finding in redactor.findings(text) {
        rest = rest
            .strip_prefix(&text[copied..finding.span().start])
            .unwrap_or_else(|| panic!("text was lost in {shown}"));
        // A number in JSON gains quotes, which may be escaped.
        let quote = rest.iter().position(|&byte| byte == b'[').unwrap();
        assert!(rest[quote..].starts_with(b"[REDACTED]"), "no mask in {shown}");
        (rest, copied) = (&rest[2 * quote + "[REDACTED]".len()..], finding.span().end);
    }
    assert_eq!(rest, &text[copied..], "text was lost in {shown}");
    let twice = redactor.redact_bytes(&once);
    assert!(
        twice == once,
        "a second pass changes\n{shown}\n{}\n{}",
        once.escape_ascii(),
        twice.escape_ascii()
    );
    if let Ok(text) = str::from_utf8(text) {
        assert_eq!(redactor.redact(text).as_bytes(), &once[..]);
    }
    assert!(is_json(&once) || !is_json(text), "JSON was broken\n{shown}\n{}", once.escape_ascii());
}

/// A stream gives the output and the findings of one call, however its input is cut.
pub(crate) fn hold_for_stream(redactor: &Redactor, text: &[u8], piece_lens: &[usize]) {
    let (mut stream, mut out, mut rest) = (redactor.stream().with_findings(), Vec::new(), text);
    let mut lens = piece_lens.iter().cycle();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(lens.next().map_or(1, |&len| len.clamp(1, rest.len())));
        stream.push(piece, &mut out);
        rest = after;
    }
    stream.finish(&mut out);
    let whole = redactor.redact_bytes(text);
    assert!(
        out == *whole,
        "the stream differs\n{}\n{}\n{}",
        text.escape_ascii(),
        whole.escape_ascii(),
        out.escape_ascii()
    );
    let places = |findings: Vec<stanchion_redact::Finding>| {
        findings.iter().map(|found| (found.span(), found.line(), found.column())).collect::<Vec<_>>()
    };
    assert_eq!(places(stream.take_findings()), places(redactor.findings(text)));
}

/// The tree, text and `seal` routes agree, keep the shape, settle in one pass and let no `secret` through.
pub(crate) fn hold_for_json(redactor: &Redactor, value: &Value, secret: &str) {
    let mut tree = value.clone();
    redactor.redact_value(&mut tree);
    assert!(!tree.to_string().contains(secret), "the secret is left in {tree}");
    assert_eq!(shape(&tree), shape(value), "{value}");
    let by_text =
        |text: String| serde_json::from_str::<Value>(&redactor.redact_json(&text).unwrap()).unwrap();
    assert_eq!(by_text(value.to_string()), tree, "{value}");
    // Where a value only may be secret, what shares its line counts. So another layout need not mask the same.
    let spread = by_text(format!("{value:#}"));
    assert!(!spread.to_string().contains(secret) && shape(&spread) == shape(value), "{spread:#}");
    if !holds_bytes(value) {
        assert_eq!(*redactor.seal(value).unwrap(), tree);
    }
    let mut twice = tree.clone();
    redactor.redact_value(&mut twice);
    assert_eq!(twice, tree, "a second pass changes {value}");
}

/// Containers, booleans and nulls. Members are sorted, because a masked key may move.
fn shape(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(shape).collect::<String>()),
        Value::Object(members) => {
            let mut shapes: Vec<_> = members.values().map(shape).collect();
            shapes.sort();
            format!("{{{}}}", shapes.concat())
        }
        Value::String(_) | Value::Number(_) => ".".to_owned(),
        literal => literal.to_string(),
    }
}

/// Only `seal` reads an array of small numbers as text.
fn holds_bytes(value: &Value) -> bool {
    match value {
        Value::Array(items) => {
            items.len() > 1 && items.iter().all(Value::is_u64) || items.iter().any(holds_bytes)
        }
        Value::Object(members) => members.values().any(holds_bytes),
        _ => false,
    }
}
