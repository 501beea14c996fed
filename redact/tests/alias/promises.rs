//! The promises of aliases, checked for any input. A property and a fuzz target both drive these.

use std::sync::LazyLock;

use serde_json::{Value, json};
use stanchion_redact::{Aliases, AliasesBuilder, Pii, Redactor};

pub(crate) const SECRET: &str = "made-up@secret.example";
pub(crate) const NAME: &str = "Ada \"A\" Lovelace";
const KINDS: [Pii; 3] = [Pii::Email, Pii::Ipv4, Pii::Ipv6];

static REDACTOR: LazyLock<Redactor> =
    LazyLock::new(|| Redactor::builder().known_value(SECRET).build().unwrap());
static ADDRESSES: LazyLock<Redactor> =
    LazyLock::new(|| Redactor::builder().dangerous_without_default_rules().pii(KINDS).build().unwrap());
/// Each first alias is taken, so that text which looks like one could be restored to someone else's value.
static USED: LazyLock<Aliases> = LazyLock::new(|| builder().load(include_str!("aliases-v1.json")).unwrap());

pub(crate) fn builder() -> AliasesBuilder {
    Aliases::builder(&REDACTOR).pii(KINDS).host("db1.corp").name(NAME).name("bob")
}

/// Restoring gives the redacted input back, but for what had to be masked; whole, in pieces or as JSON.
pub(crate) fn hiding_can_be_undone(text: &str, piece_len: usize) {
    let (mut aliases, redacted) = (USED.clone(), REDACTOR.redact(text));
    let hidden = aliases.hide(text);
    let restored = aliases.restore(&hidden).to_ascii_lowercase();
    if aliases.masked() == 0 {
        assert_eq!(restored, redacted.to_ascii_lowercase(), "by way of {hidden:?}");
    }
    let mut rest = &*redacted.to_ascii_lowercase();
    for kept in restored.split("[redacted]") {
        rest = rest.split_once(kept).unwrap_or_else(|| panic!("{text:?} gave {hidden:?} and {restored:?}")).1;
    }
    let is_like_alias =
        |value: &str| ["user-", "240.0.", "2001:db8::"].iter().any(|start| value.starts_with(start));
    for value in ADDRESSES.findings(&*redacted).iter().map(|found| &redacted[found.span()]) {
        let is_once = redacted.matches(value).count() == 1 && value.len() > 12 && !value.contains("example");
        assert!(!is_once || is_like_alias(value) || !hidden.contains(value), "{value} is in {hidden:?}");
    }
    assert!(!aliases.save().contains(SECRET) && !hidden.contains(SECRET));

    let (mut again, mut out) = (USED.clone(), Vec::new());
    let mut stream = again.hide_stream();
    text.as_bytes().chunks(piece_len.max(1)).for_each(|piece| stream.push(piece, &mut out));
    stream.finish(&mut out);
    // Encoded text can go on over lines, which a stream hides one by one.
    assert!(aliases.masked() > 0 || out == hidden.as_bytes(), "{text:?}");

    let (mut stream, mut out) = (aliases.restore_stream(), String::new());
    for piece in hidden.chars().collect::<Vec<_>>().chunks(piece_len.max(1)) {
        stream.push(&piece.iter().collect::<String>(), &mut out);
    }
    stream.finish(&mut out);
    assert_eq!(out, aliases.restore(&hidden));

    let (mut aliases, record) = (USED.clone(), json!({ "note": text }).to_string());
    let hidden = aliases.hide_json(&record).unwrap();
    let read = |json: &str| serde_json::from_str::<Value>(json).unwrap().to_string().to_ascii_lowercase();
    let (restored, redacted) =
        (read(&aliases.restore_json(&hidden)), read(&REDACTOR.redact_json(&record).unwrap()));
    assert!(aliases.masked() > 0 || restored == redacted, "{record} gave {hidden}");
}
