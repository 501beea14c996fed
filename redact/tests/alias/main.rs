//! Aliases, tested through the public API.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod promises;

use std::net::{IpAddr, SocketAddr};

use promises::{NAME, SECRET, builder};
use serde_json::json;
use stanchion_redact::{AliasError, Aliases, Pii, Redactor, Stream};

#[test]
fn aliases_are_short_typed_and_stable() {
    let mut aliases = builder().build().unwrap();
    let hidden =
        aliases.hide("bob: ssh eve@shop.example via DB1.corp (10.0.0.7), [fe80::7]:22; bobby, 联系bob。");
    assert_eq!(
        hidden,
        "name-1: ssh user-1@example.invalid via host-1 (240.0.0.1), [2001:db8::1]:22; bobby, 联系name-1。"
    );
    assert_eq!(
        aliases.hide("10.0.0.8 10.0.0.7 \x1b[1meu.db1.corp\\ndb1.corp"),
        "240.0.0.2 240.0.0.1 \x1b[1meu.host-1\\nhost-1"
    );
    let answer =
        "Host-1 is down. Tell user-1@example.invalid. Not localhost-1, host-12, 240.0.0.10 or host-9.";
    let restored = "DB1.corp is down. Tell eve@shop.example. Not localhost-1, host-12, 240.0.0.10 or host-9.";
    assert_eq!(aliases.restore(answer), restored);
}

#[test]
fn a_name_is_found_in_upper_and_lower_case_in_any_alphabet() {
    let mut aliases = Aliases::builder(&Redactor::default()).name("José").name("Иван").build().unwrap();
    let text = "José JOSÉ, ИВАН иван Иванов";
    let hidden = aliases.hide(text);
    assert_eq!((&*hidden, &*aliases.restore(&hidden)), ("name-1 name-2, name-3 name-4 Иванов", text));
}

#[test]
fn each_spelling_of_a_name_is_restored_as_it_was() {
    let mut aliases = builder().build().unwrap();
    let hidden = aliases.hide("bob BOB db1.corp DB1.CORP");
    assert_eq!(
        (&*hidden, &*aliases.restore(&hidden)),
        ("name-1 name-2 host-1 host-1", "bob BOB db1.corp db1.corp")
    );
}

#[test]
fn a_listed_word_is_hidden_only_where_it_is_a_whole_word() {
    let mut aliases = builder().name("张伟").build().unwrap();
    assert_eq!(
        aliases.hide("jimbob ïbob %zabob %azbob \x1b[1ambob"),
        "jimbob ïbob %zabob %azbob \x1b[1ambob"
    );
    assert_eq!(aliases.hide("to%20bob, id张伟"), "to%20name-1, id[REDACTED]");
}

#[test]
fn words_that_overlap_are_hidden_as_one() {
    let mut aliases = builder().host("corp.example").build().unwrap();
    assert_eq!(aliases.hide("db1.corp.example is down"), "host-1 is down");
    assert_eq!(aliases.restore("host-1"), "db1.corp.example");
}

#[test]
fn a_longer_word_that_begins_with_an_alias_is_not_restored() {
    let aliases = builder().load(include_str!("aliases-v1.json")).unwrap();
    let answer = "host-1a host-01 host-1.5 2001:db8::1:5 240.0.0.01";
    assert_eq!(aliases.restore(answer), answer);
}

#[test]
fn an_alias_parses_where_its_value_did() {
    let mut aliases = builder().build().unwrap();
    for n in 1..600_u16 {
        assert!(
            aliases
                .hide(&format!("10.1.{}.{}:80", n / 250, n % 250))
                .parse::<SocketAddr>()
                .unwrap()
                .is_ipv4()
        );
        assert!(aliases.hide(&format!("fd00::{n}")).parse::<IpAddr>().unwrap().is_ipv6());
    }
    assert_eq!(aliases.restore("240.0.1.0 2001:db8::100"), "10.1.1.6 fd00::256");
}

#[test]
fn text_that_looks_like_an_alias_is_never_restored_to_another_value() {
    let mut aliases = builder().build().unwrap();
    // It comes first, so it keeps its spelling and no one else gets that.
    assert_eq!(aliases.hide("host-1 db1.corp"), "host-1 host-2");
    // It comes second, so it gets an alias of its own.
    assert_eq!(
        aliases.hide("eve@shop.example, host-2, USER-1@example.invalid"),
        "user-1@example.invalid, host-3, user-2@example.invalid"
    );
    assert_eq!(
        aliases.restore("host-1 host-2 host-3 user-2@example.invalid"),
        "host-1 db1.corp host-2 USER-1@example.invalid"
    );
    assert_eq!(aliases.hide_json(r#"["host\u002d2"]"#).unwrap(), r#"["host-3"]"#);
}

#[test]
fn secrets_are_masked_and_never_enter_the_table() {
    let mut aliases = builder().build().unwrap();
    let hidden =
        aliases.hide(&format!("{SECRET} password=eve@shop.example postgres://bob:EXAMPLE@db1.corp/shop"));
    assert_eq!(hidden, "[REDACTED] password=[REDACTED] postgres://name-1:[REDACTED]@host-1/shop");
    let mut value = json!({ "password": "eve@shop.example", "note": SECRET });
    aliases.hide_value(&mut value);
    assert_eq!(value, json!({ "password": "[REDACTED]", "note": "[REDACTED]" }));
    assert_eq!(aliases.save(), r#"{"aliases":{"host-1":"db1.corp","name-1":"bob"},"version":1}"#);

    let saved = json!({ "version": 1, "aliases": { "name-1": SECRET } }).to_string();
    let mut loaded = builder().load(&saved).unwrap();
    assert!(
        loaded.restore("name-1") == "name-1"
            && loaded.hide("bob") == "name-2"
            && !loaded.save().contains(SECRET)
    );
}

#[test]
fn json_keeps_its_shape_and_stays_valid() {
    let mut aliases = builder().build().unwrap();
    let original = json!({ "10.0.0.7": { "by": [NAME, 7] }, "log": "a\nbob" });
    let mut value = original.clone();
    aliases.hide_value(&mut value);
    assert_eq!(value, json!({ "240.0.0.1": { "by": ["name-1", 7] }, "log": "a\nname-2" }));
    assert_eq!(aliases.hide_json(&format!("{original:#}\nbob")).unwrap(), format!("{value:#}\nname-2"));
    assert_eq!(aliases.restore_json(&value.to_string()), original.to_string());
    aliases.restore_value(&mut value);
    assert_eq!(value, original);
}

#[test]
fn a_string_that_ends_in_a_backslash_does_not_hide_the_next() {
    let mut aliases = builder().build().unwrap();
    let original = json!(["C:\\", NAME]).to_string();
    let hidden = aliases.hide_json(&original).unwrap();
    assert_eq!((&*hidden, aliases.restore_json(&hidden)), (r#"["C:\\","name-1"]"#, original));
}

#[test]
fn an_encoded_or_very_long_value_is_masked_and_not_stored() {
    let mut aliases = builder().host("ab-ab").build().unwrap();
    let text = format!("to=eve%40shop.example%2C {}ab", "ab-".repeat(107));
    assert_eq!((&*aliases.hide(&text), aliases.masked()), ("to=[REDACTED]%2C [REDACTED]", 2));
    assert_eq!(aliases.save(), r#"{"aliases":{},"version":1}"#);
}

#[test]
fn what_can_have_no_alias_is_masked_and_counted() {
    let mut aliases = builder().max_entries(2).build().unwrap();
    let hidden = aliases.hide("db1.corp.5 10.0.0.1 10.0.0.2 10.0.0.1 host-7");
    assert_eq!((&*hidden, aliases.masked()), ("[REDACTED].5 240.0.0.1 [REDACTED] 240.0.0.1 [REDACTED]", 3));
    let mut value = json!({ "10.0.0.3": 1, "10.0.0.4": 2 });
    aliases.hide_value(&mut value);
    assert_eq!(value, json!({ "[REDACTED]": 1, "[REDACTED] (2)": 2 }));
}

#[test]
fn version_1_opens_and_a_newer_one_does_not() {
    let saved = include_str!("aliases-v1.json");
    let mut aliases = builder().load(&format!("\u{feff}{saved}")).unwrap();
    assert_eq!(aliases.save(), saved.trim_end());
    assert_eq!(aliases.restore("name-1, host-2, 2001:db8::1"), format!("{NAME}, host-1, fe80::7"));
    assert_eq!(aliases.hide("10.0.0.9 10.0.0.7"), "240.0.0.2 240.0.0.1");

    let newer = builder().load(r#"{"version":2,"aliases":[]}"#);
    assert!(matches!(newer, Err(AliasError::Version { version: 2, .. })));
    assert!(matches!(builder().max_entries(5).load(saved), Err(AliasError::TooLarge { limit: 5, .. })));
    assert!(matches!(builder().max_entries(0).load(&" ".repeat(9_999)), Err(AliasError::TooLarge { .. })));
    let renamed = |name| saved.replace("host-1\":", name);
    let too_long = saved.replace("fe80::7", &"a".repeat(321));
    for damaged in [&saved[..60], &renamed("db-1\":"), &renamed("host-1 x\":"), &too_long, ""] {
        assert_eq!(builder().load(damaged).unwrap_err(), AliasError::Damaged);
    }
}

#[test]
fn bad_settings_fail_when_building_and_debug_shows_no_value() {
    let new = || Aliases::builder(&Redactor::default());
    assert!(matches!(new().pii(Pii::ALL).build(), Err(AliasError::Kind { kind: Pii::Phone, .. })));
    for word in ["a", " bob", "a\nb", &"a".repeat(321)] {
        assert!(matches!(new().host("db").name(word).build(), Err(AliasError::Word { index: 1, .. })));
    }
    let loaded = builder().load(include_str!("aliases-v1.json"));
    assert!(!format!("{loaded:?} {:?}", builder()).contains("db1"));
}

#[test]
fn a_stream_hides_in_a_line_longer_than_its_window() {
    let (mut aliases, mut out) = (builder().build().unwrap(), Vec::new());
    let (mut stream, unit) =
        (aliases.hide_stream(), format!("{NAME} was at 10.0.0.7 {}", "and so on ".repeat(9)));
    let count = 3 * Stream::WINDOW_BYTES / unit.len();
    unit.repeat(count).as_bytes().chunks(70_001).for_each(|piece| stream.push(piece, &mut out));
    assert!(!out.is_empty());
    stream.finish(&mut out);
    assert!(out == unit.replace(NAME, "name-1").replace("10.0.0.7", "240.0.0.1").repeat(count).as_bytes());
}

#[test]
fn a_stream_masks_a_line_that_it_cannot_cut() {
    let (mut aliases, mut out) = (builder().build().unwrap(), Vec::new());
    let mut stream = aliases.hide_stream();
    stream.push(b"10.0.0.7;", &mut out);
    stream.push(&vec![b';'; 2 * Stream::WINDOW_BYTES], &mut out);
    stream.push(b" bob\n", &mut out);
    stream.finish(&mut out);
    assert_eq!(String::from_utf8(out).unwrap().replace(';', ""), "[REDACTED] name-1\n");
    assert_eq!(aliases.masked(), 1);
}

#[test]
fn a_stream_does_not_cut_a_long_line_inside_a_name() {
    let (mut aliases, mut out) = (builder().build().unwrap(), Vec::new());
    let mut stream = aliases.hide_stream();
    let filler = ";".repeat(Stream::WINDOW_BYTES);
    stream.push(format!("{filler}{filler} {NAME}{filler}").as_bytes(), &mut out);
    assert!(!out.is_empty());
    stream.finish(&mut out);
    assert_eq!(String::from_utf8(out).unwrap().replace(';', ""), " name-1");
}

#[test]
fn streams_release_each_line_and_each_word_when_it_ends() {
    let (mut aliases, mut hidden, mut restored) = (builder().build().unwrap(), Vec::new(), String::new());
    aliases.hide_stream().push(b"by bob\nby b", &mut hidden);
    aliases.restore_stream().push("ask name-1 or name-", &mut restored);
    assert_eq!((&*hidden, &*restored), (&b"by name-1\n"[..], "ask bob or "));
}

#[test]
fn restoring_undoes_hiding_for_any_text() {
    #[rustfmt::skip]
    let pieces = [
        " ", " ", "\n", ".", ":", "-", "@", "_", "1", "é", "\\n", "%20", "\x1b[0m", "\"", "host-", "host-1", "HOST-2", "name-1",
        "user-", "user-1@example.invalid", "240.0.0.", "240.0.0.1", "2001:db8::", "2001:db8::1", "10.20.30.40", "fe80::7",
        "eve@corp.test", "db1.corp", "bob", NAME, SECRET, "password=",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let text: String = (0..rng.usize(..10)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        promises::hiding_can_be_undone(&text, rng.usize(1..9));
    }
}
