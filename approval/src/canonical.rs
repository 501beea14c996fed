//! Canonical JSON (RFC 8785): one value has one spelling, and so one digest.
//!
//! The reader is our own because `serde_json` rounds some floats to a neighbour unless its
//! `float_roundtrip` feature is on, and that feature is the host's to choose.

use std::fmt::Write;

use serde_json::{Map, Number, Value};

use crate::Invalid;

/// Beyond this, two integers share one `f64`, and would share one digest.
const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_991.0;
const MAX_DEPTH: usize = 100;

pub(crate) fn encode(value: &Value) -> Result<String, Invalid> {
    let mut out = String::with_capacity(1024);
    write_value(value, 0, &mut out)?;
    Ok(out)
}

/// Accepts only what [`encode`] writes, which rules out a duplicate key.
pub(crate) fn decode(text: &str) -> Result<Value, Invalid> {
    let value = Reader { rest: text }.value(0).ok_or(Invalid::NotCanonical)?;
    if encode(&value)? == text { Ok(value) } else { Err(Invalid::NotCanonical) }
}

/// Whether two values have one canonical form. `==` would tell `1` from `1.0`.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

fn write_value(value: &Value, depth: usize, out: &mut String) -> Result<(), Invalid> {
    if depth > MAX_DEPTH {
        return Err(Invalid::TooLarge { what: "the depth of JSON", size: depth, limit: MAX_DEPTH });
    }
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => write_number(number, out)?,
        Value::String(text) => write_string(text, out),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_value(item, depth + 1, out)?;
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            out.push('{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_string(key, out);
                out.push(':');
                write_value(member, depth + 1, out)?;
            }
            out.push('}');
        }
    }
    Ok(())
}

fn write_number(number: &Number, out: &mut String) -> Result<(), Invalid> {
    let float = number.as_f64().filter(|float| number.is_f64() || float.abs() <= MAX_EXACT_INTEGER);
    out.push_str(ryu_js::Buffer::new().format(float.ok_or(Invalid::InexactNumber)?));
    Ok(())
}

fn write_string(text: &str, out: &mut String) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, ..0x20 | b'"' | b'\\')) {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            0x08 => out.push_str("\\b"),
            b'\t' => out.push_str("\\t"),
            b'\n' => out.push_str("\\n"),
            0x0c => out.push_str("\\f"),
            b'\r' => out.push_str("\\r"),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}

/// Lenient, since [`decode`] compares the value's own spelling with the input.
struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        if self.eat("{") {
            let mut members = Map::new();
            while !self.eat("}") {
                let key = self.string()?;
                self.eat(":");
                members.insert(key, self.value(depth + 1)?);
                self.eat(",");
            }
            Some(Value::Object(members))
        } else if self.eat("[") {
            let mut items = Vec::new();
            while !self.eat("]") {
                items.push(self.value(depth + 1)?);
                self.eat(",");
            }
            Some(Value::Array(items))
        } else if self.rest.starts_with('"') {
            self.string().map(Value::String)
        } else {
            self.word()
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn string(&mut self) -> Option<String> {
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let string = strings.next()?.ok()?;
        self.rest = self.rest.get(strings.byte_offset()..)?;
        Some(string)
    }

    fn word(&mut self) -> Option<Value> {
        let end = self.rest.find([',', ']', '}']).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(match word.trim_ascii_end() {
            "null" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            number => match number.parse::<f64>().ok()? {
                whole if whole.fract() == 0.0 && whole.abs() <= MAX_EXACT_INTEGER => (whole as i64).into(),
                float => Number::from_f64(float)?.into(),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn published_vectors_pass() {
        let vectors = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/jcs");
        let Ok(inputs) = fs::read_dir(vectors.join("input")) else { return };
        for input in inputs.map(Result::unwrap) {
            let value = Reader { rest: &fs::read_to_string(input.path()).unwrap() }.value(0).unwrap();
            let expected = fs::read_to_string(vectors.join("output").join(input.file_name())).unwrap();
            assert_eq!(encode(&value).unwrap(), expected);
            assert_eq!(decode(&expected).unwrap(), value);
        }
    }

    #[test]
    fn keys_sort_by_utf16_and_numbers_print_as_in_ecmascript() {
        let value = json!({"\u{ff21}": [1e21, 1e-7, -0.0, 5.0], "\u{1f600}": "\u{1f}\u{7f}/"});
        assert_eq!(
            encode(&value).unwrap(),
            "{\"\u{1f600}\":\"\\u001f\u{7f}/\",\"\u{ff21}\":[1e+21,1e-7,0,5]}"
        );
    }

    #[test]
    fn integers_that_would_share_a_digest_are_refused() {
        assert!(encode(&json!([(1u64 << 53) - 1, 1 - (1i64 << 53)])).is_ok());
        for value in [json!(1u64 << 53), json!((1u64 << 53) + 1), json!(-(1i64 << 53)), json!(u64::MAX)] {
            assert_eq!(encode(&value), Err(Invalid::InexactNumber));
        }
    }

    #[test]
    fn other_spellings_are_refused() {
        let deep = "[".repeat(100_000);
        let others =
            [r#"{"a":1,"a":2}"#, r#"{"b":1,"a":2}"#, "[1 ]", "[1,]", "1.0", r#""\u0061""#, "[]x", "NaN"];
        for text in others.into_iter().chain(["9007199254740993", "", "{", &deep]) {
            assert_eq!(decode(text), Err(Invalid::NotCanonical));
        }
    }

    proptest! {
        #[test]
        fn floats_and_strings_come_back_exactly(float in prop::num::f64::NORMAL, text in "(?s).{0,20}") {
            let encoded = encode(&json!([float, text])).unwrap();
            let decoded = decode(&encoded).unwrap();
            prop_assert_eq!(decoded[0].as_f64(), Some(float));
            prop_assert_eq!(decoded[1].as_str(), Some(text.as_str()));
            prop_assert!(encoded.contains(&serde_json::to_string(&text).unwrap()));
        }
    }
}
