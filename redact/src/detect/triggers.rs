//! The literals that the scanner looks for, and the detector that each sets off.

use std::borrow::Cow;

use super::{Search, is_encoded_text, token};
use crate::keys::vocabulary::STEMS;
use crate::rules::formats::FORMATS;
use crate::scan::{Place, Trigger, Visitor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detector {
    Format(u16),
    Jwt,
    Key,
    Escape,
    Percent,
    Url,
    GoDataSource,
    Flag,
    Identified,
    Insert,
    OauthCode,
    RabbitmqUser,
    SecureString,
    Pgpass,
    KeyArmour,
    KeyWithoutArmour,
    PuttyKey,
    KubernetesData,
    KubernetesKind,
}

const KEYWORDS: &[(Detector, Place, &[&str])] = &[
    (Detector::Jwt, Place::LongWord, &["eyJ", "eyA", "ewo", "ew0"]),
    (Detector::KeyWithoutArmour, Place::LongWord, &["MII", "MIG", "MHcCAQEE", "MC4CAQAw", "b3BlbnNzaC1rZXk"]),
    (
        Detector::Escape,
        Place::Exact,
        &["\x1b[", "\x1b(B", "\\n", "\\r", "\\t", "\\u", "\\x", "\\e[", "\\033[", "#01", "#033[", "^[["],
    ),
    (Detector::Percent, Place::Exact, &["%0", "%2", "%3", "%4", "%5", "%6", "%7"]),
    (Detector::Url, Place::Anywhere, &["://", ":\\/", "jdbc:oracle:"]),
    (Detector::GoDataSource, Place::Exact, &["@tcp(", "@unix("]),
    (
        Detector::Flag,
        Place::Anywhere,
        &[
            " -p",
            " -u",
            " -a",
            " -w",
            " -b",
            " -k",
            " -s",
            "\"-p",
            "\"-u",
            "\"-a",
            "'-p",
            "'-u",
            "--user",
            "--proxy-user",
        ],
    ),
    (Detector::Identified, Place::Anywhere, &["fied "]),
    (Detector::Insert, Place::Anywhere, &[") values", ")values"]),
    (Detector::OauthCode, Place::Exact, &["?code=", "&code="]),
    (Detector::RabbitmqUser, Place::Exact, &["add_user"]),
    (Detector::SecureString, Place::WordEnd, &["securestring"]),
    (Detector::Pgpass, Place::Exact, &[":5432:", ":6432:"]),
    (Detector::KeyArmour, Place::Anywhere, &["key--", "key --", "key block--"]),
    (Detector::PuttyKey, Place::Exact, &["vate-Lines:"]),
    (Detector::KubernetesData, Place::Exact, &["ata:", "ata\"", "ata\\", "ata'"]),
    (Detector::KubernetesKind, Place::Exact, &["Secret"]),
];

pub(crate) fn triggers() -> impl Iterator<Item = Trigger<Detector>> {
    let trigger = |literal: &'static str, place, detector| Trigger {
        literal: Cow::Borrowed(literal.as_bytes()),
        place,
        detector,
    };
    let formats = FORMATS.iter().zip(0..).flat_map(move |(format, index)| {
        format
            .prefixes()
            .map(move |prefix| trigger(prefix, token::place(format, prefix), Detector::Format(index)))
    });
    let keywords = KEYWORDS.iter().flat_map(move |&(detector, place, literals)| {
        literals.iter().map(move |literal| trigger(literal, place, detector))
    });
    formats.chain(keywords).chain(STEMS.iter().map(move |&(stem, place)| trigger(stem, place, Detector::Key)))
}

impl Visitor<Detector> for Search<'_> {
    #[inline]
    fn trigger(&mut self, at: usize, trigger: &Trigger<Detector>) {
        let literal = at..at + trigger.literal.len();
        let mut is_final = false;
        match trigger.detector {
            Detector::Format(index) => is_final = self.token(index, literal, trigger),
            Detector::Jwt => self.jwt(at),
            Detector::Key => is_final = self.key(literal),
            Detector::Escape => self.word_after_escape(at),
            Detector::Percent => {
                self.word_after_escape(at);
                self.percent_encoded(at);
            }
            Detector::Url => self.url(literal),
            Detector::GoDataSource => self.go_data_source(at),
            Detector::Flag => self.flag(at),
            Detector::Identified => self.identified(literal),
            Detector::Insert => self.insert(literal),
            Detector::OauthCode => is_final = self.key(at + 1..literal.end - 1),
            Detector::RabbitmqUser => self.rabbitmq_user(&literal),
            Detector::SecureString => self.secure_string(literal),
            Detector::Pgpass => self.pgpass(literal),
            Detector::KeyArmour => self.key_armour(at),
            Detector::KeyWithoutArmour => self.key_without_armour(at),
            Detector::PuttyKey => self.putty_key(literal),
            Detector::KubernetesData => self.kubernetes_data(at + 3),
            Detector::KubernetesKind => self.kubernetes_kind(at),
        }
        if !is_final {
            self.doubt(at);
        }
    }

    #[inline(never)]
    fn base64(&mut self, at: usize) {
        if at >= self.done.base64 && self.decode_depth > 0 && is_encoded_text(self.text, at) {
            self.base64_encoded(at);
            self.doubt(at);
        }
    }
}
