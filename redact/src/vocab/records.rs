//! Fields that make another field of the same record secret, whichever of the two comes first.

use super::rule::RuleId;
use crate::text::Peek;
use crate::text::words::WordMap;

/// What the value of a marking field has to be.
pub(crate) enum Mark {
    SensitiveName,
    /// One of these. A star at the end stands for anything.
    OneOf(&'static [&'static str]),
    Any,
}

pub(crate) struct Record {
    pub(crate) rule: RuleId,
    /// The names of the fields that mark it, each with the test of its value.
    pub(crate) marks: &'static [(&'static str, Mark)],
    /// The fields that are then secret.
    pub(crate) payload: &'static str,
    #[cfg(test)]
    pub(crate) example: &'static str,
}

macro_rules! record {
    ($rule:ident, $marks:expr, $payload:expr, $example:expr) => {
        Record {
            rule: RuleId::$rule,
            marks: $marks,
            payload: $payload,
            #[cfg(test)]
            example: $example,
        }
    };
}

const VALUES: &str = "value values val v string stringvalue intvalue bytesvalue arrayvalue parametervalue default
                      defaultvalue default_value input rejectedvalue rejected_value invalidvalue attemptedvalue
                      oldvalue newvalue old_value new_value currentvalue plaintext param-value outputvalue";

/// The places in [`RECORDS`] of those that the walk treats apart.
pub(crate) const NAMED: usize = 0;
pub(crate) const SECRET: usize = 1;
pub(crate) const SECRET_LIST: usize = 2;

#[rustfmt::skip]
pub(crate) const RECORDS: [Record; 6] = [
    record!(SensitiveKey,
        &[("name key k parameterkey parametername optionname header path loc field property propertyname propertypath
            param param-name outputkey parameter attribute variable setting", Mark::SensitiveName)],
        VALUES, "- name: DB_PASSWORD\n  value: «a1»"),
    // The items of a list from the API have only a `type`.
    record!(KubernetesSecret,
        &[("kind", Mark::OneOf(&["Secret"])),
          ("type", Mark::OneOf(&["Opaque", "kubernetes.io/*", "bootstrap.kubernetes.io/*", "helm.sh/release*"])),
          ("stringdata string_data", Mark::Any)],
        "data stringdata string_data", "data:\n  dsn: «YTE=»\nkind: Secret"),
    record!(KubernetesSecret, &[("kind", Mark::OneOf(&["SecretList"]))],
        "items", "kind: SecretList\nitems:\n- data:\n    dsn: «YTE=»"),
    record!(SensitiveKey,
        &[("type", Mark::OneOf(&["SecureString", "securestring", "secret_text", "password"])),
          ("sensitive secure masked issecret is_secret", Mark::OneOf(&["true", "True"]))],
        VALUES, r#"{"sensitive": true, "type": "string", "value": "«a1»"}"#),
    record!(PrivateKey, &[("kty", Mark::Any)], "d p q dp dq qi k", r#"{"kty": "oct", "k": "«a1»", "kid": "one"}"#),
    record!(PrivateKey, &[("privateexponent", Mark::Any)],
        "privateexponent prime1 prime2 exponent1 exponent2 coefficient",
        "modulus:\n    00:c1:9e\nprivateExponent:\n    «85:f2:50»\nprime1:\n    «00:e4:1b»"),
];

/// The fields at which a record is looked for, besides any that holds a sensitive name.
pub(crate) const ANCHORS: &str =
    "value input default loc kind type data sensitive secure masked kty privateexponent";

/// What a field's name is to each of the [`RECORDS`], as a bit for each.
#[derive(Clone, Copy, Default)]
pub(crate) struct Field {
    pub(crate) marks: u8,
    /// Those that it marks whatever it holds.
    pub(crate) always_marks: u8,
    pub(crate) payload: u8,
}

pub(super) fn fields() -> WordMap<Field> {
    let mut fields = WordMap::<Field>::default();
    for (index, record) in RECORDS.iter().enumerate() {
        for (names, mark) in record.marks {
            for name in names.split_ascii_whitespace() {
                let field = fields.entry(b"", name.as_bytes());
                field.marks |= 1 << index;
                field.always_marks |= u8::from(matches!(mark, Mark::Any)) << index;
            }
        }
        for name in record.payload.split_ascii_whitespace() {
            fields.entry(b"", name.as_bytes()).payload |= 1 << index;
        }
    }
    fields
}

impl Field {
    /// The records that this field marks by holding `value`. A sensitive name is not looked for here.
    #[inline]
    pub(crate) fn marked_by(self, name: &[u8], value: &[u8]) -> u8 {
        if self.marks & !(1 << NAMED) == 0 {
            return 0;
        }
        let is = |wanted: &&str| match wanted.strip_suffix('*') {
            Some(start) => value.starts_with(start.as_bytes()),
            None => value == wanted.as_bytes(),
        };
        let is_own = |names: &str| names.split(' ').any(|own| name.has_before(name.len(), own));
        let fits = |(names, mark): &(&str, Mark)| matches!(mark, Mark::OneOf(values) if values.iter().any(is) && is_own(names));
        let marked = (0..RECORDS.len())
            .filter(|index| self.marks >> index & 1 == 1 && RECORDS[*index].marks.iter().any(fits));
        marked.fold(self.always_marks, |all, index| all | 1 << index)
    }
}
