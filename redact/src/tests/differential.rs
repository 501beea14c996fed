//! Every SIMD level finds exactly what the plain matcher finds.

use std::sync::LazyLock;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::formats::examples;
use crate::{Differential, Pii, Redactor, detect};

static LEVELS: LazyLock<Differential> =
    LazyLock::new(|| Differential::new(|| Redactor::builder().sensitive_key("pin").pii(Pii::ALL)));

const SECRETS: [&str; 14] = [
    "password=a",
    "pwd: \"a b\"",
    "PIN=1",
    "mysql -pa",
    "a://b:c@d",
    "token%3Dabc",
    "ada@example.com",
    "10.0.0.1",
    "fe80::1",
    "2001:db8:0:0:0:0:0:1",
    "+14155550123",
    "4111 1111 1111 1111",
    "DE89370400440532013000",
    "219-09-9999",
];

fn pieces() -> Vec<Vec<u8>> {
    let tokens = examples(6).map(|(_, example)| example.into_bytes());
    let triggers = detect::anchors().into_iter().map(|trigger| trigger.literal.into_owned());
    let secrets = SECRETS.iter().cycle().take(200).map(|secret| secret.as_bytes().to_vec());
    let encoded =
        (0..60).map(|lead| BASE64_STANDARD.encode("x".repeat(lead % 5) + " password=abcdefgh").into_bytes());
    tokens.chain(triggers).chain(secrets).chain(encoded).collect()
}

proptest! {
    #![proptest_config(super::seeded(200))]
    #[test]
    fn on_secrets_and_their_parts_in_any_order(
        parts in vec((select(pieces()), select(&b" \n=:\"a-\xff"[..]), 0..70usize), 0..30),
    ) {
        let padded = |(piece, filler, len): &(Vec<u8>, u8, usize)| [piece.clone(), vec![*filler; len % 3], vec![b' '; len / 3]].concat();
        LEVELS.assert_agrees(&parts.iter().flat_map(padded).collect::<Vec<u8>>());
    }
}

#[test]
fn at_every_offset_in_a_block_and_across_windows() {
    let (token, encoded) = (examples(7).nth(20).unwrap().1, BASE64_STANDARD.encode("password=abc"));
    let all = SECRETS.into_iter().chain([&*token, &encoded]).collect::<Vec<_>>().join("\n");
    for lead in 0..all.len() {
        // The first window has 256 bytes, and in a long text the next has 4,096. Each secret crosses the end of each.
        let short = " ".repeat(lead) + &all;
        LEVELS.assert_agrees(short.as_bytes());
        LEVELS.assert_agrees(format!("{short:<0$}{all}{all}", 256 + 4096 - lead).as_bytes());
    }
    for secret in SECRETS {
        (0..64).for_each(|lead| LEVELS.assert_agrees((" ".repeat(lead) + secret).as_bytes()));
    }
}

#[test]
fn when_every_byte_is_a_candidate() {
    for unit in ["pw", "pwd=a ", "a-", "%20", "QUFB"] {
        LEVELS.assert_agrees((unit.repeat(3000) + " pwd=a").as_bytes());
    }
}
