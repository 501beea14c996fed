use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::json;
use serde_json::value::RawValue;
use stanchion_redact::Redactor;

struct Shown;

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}={}", "pwd", "a1"))
    }
}

#[derive(Serialize)]
struct Event {
    shown: Shown,
    #[serde(flatten)]
    extra: BTreeMap<&'static str, &'static str>,
    raw: Box<RawValue>,
    body: Vec<u8>,
    samples: Vec<u8>,
}

#[test]
fn every_way_to_serialize_is_covered() {
    let event = Event {
        shown: Shown,
        extra: [("token", "b2")].into(),
        raw: RawValue::from_string(r#"{"secret": "c3"}"#.to_owned()).unwrap(),
        body: b"\xff pwd=d4".to_vec(),
        samples: vec![1, 2, 3, 4, 5, 6, 7, 8],
    };
    let sealed = Redactor::default().seal(&event).unwrap();
    let expected = json!({
        "shown": "pwd=[REDACTED]",
        "token": "[REDACTED]",
        "raw": {"secret": "[REDACTED]"},
        "body": b"\xff pwd=[REDACTED]",
        "samples": [1, 2, 3, 4, 5, 6, 7, 8],
    });
    assert_eq!(*sealed, expected);
    assert_eq!(
        [sealed.to_string(), serde_json::to_string(&sealed).unwrap()],
        [(); 2].map(|()| expected.to_string())
    );
}

struct Failing;

impl Serialize for Failing {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("EXAMPLE_ONLY"))
    }
}

#[test]
fn the_error_does_not_repeat_what_serde_said() {
    let error = Redactor::default().seal(&Failing).unwrap_err();
    assert!(!format!("{error} {error:?}").contains("EXAMPLE_ONLY"));
    assert!(std::error::Error::source(&error).is_none());
}
