//! Removing invisible text neither hides a secret from the redactor nor leaves half of one.

use stanchion_prompt_guard::{Cap, Guard};
use stanchion_redact::{Redactor, Replacement};

use crate::secrets_hold::{self, GAPS, GUARDS};
use crate::{bare, guard};

fn token() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    "ghp_".chars().chain((0..36).map(|_| rng.alphanumeric())).collect()
}

/// A guard whose redactor does only this, and only to text.
fn guard_with(redact: fn(&str) -> String) -> Guard {
    Guard::builder().redactor(move |text| redact(text).into(), |_| {}).build().unwrap()
}

#[test]
fn whatever_the_redactor_masks_the_guard_masks() {
    let (mut rng, token) = (fastrand::Rng::with_seed(2), token());
    #[rustfmt::skip]
    let pieces = [
        "INFO", " ", "\n", "password=", "Authorization: Bearer ", "postgres://app:", "@db/shop", "\"", "--token ",
        "A=1", "é", "[REDACTED]", ",", &token,
    ];
    for _ in 0..1_500 {
        let piece = |_| match rng.u8(..4) {
            0 => GAPS[rng.usize(..GAPS.len())].to_owned(),
            1 => (0..12).map(|_| rng.alphanumeric()).collect(),
            _ => pieces[rng.usize(..pieces.len())].to_owned(),
        };
        secrets_hold::masks_what_the_redactor_masks(&(0..16).map(piece).collect::<String>());
    }
}

#[test]
fn a_secret_that_gaps_split_or_join_to_a_word_is_masked_whole() {
    (0..1_000).for_each(secrets_hold::masks_a_split_token);
}

#[test]
fn the_words_around_such_a_secret_stay() {
    for guard in GUARDS.iter() {
        for gap in GAPS {
            let line = format!("INFO{gap}{} accepted, password=EXAMPLE{gap}_ONLY rejected", token());
            assert_eq!(bare(guard, &line), "INFO[REDACTED] accepted, password=[REDACTED] rejected");
        }
    }
}

#[test]
fn a_secret_that_has_to_be_a_whole_word_is_found_among_those_that_gaps_join_to_it() {
    let guard = guard_with(|text| {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        if words.into_iter().any(|word| word == "secret") { text.replace("secret", "#") } else { text.into() }
    });
    for line in
        ["sec~r~et~done~.", "a.~b.~INFO~sec~ret", "INFO_~sec~ret", "a^b^c^sec~ret^d^e", "~.~.~INFO~sec~ret"]
    {
        let shown = bare(&guard, &line.replace('~', "\u{200b}").replace('^', "\x07"));
        assert_eq!(shown, line.replace(['~', '^'], "").replace("secret", "#"));
    }
}

#[test]
fn so_is_one_with_a_gap_beside_its_punctuation() {
    let guard = guard_with(|text| text.replace("\na.b", "\n#"));
    assert_eq!(bare(&guard, "INFO\u{200b}a.\u{200b}b"), "INFO#");
}

#[test]
fn text_between_two_masks_does_not_come_back_as_a_part_of_one() {
    let guard =
        guard_with(|text| text.replace("\x07one", "#").replace("two\x07", "#").replace("e1234t", "e*t"));
    for between in ["1234", "\x07"] {
        assert_eq!(bare(&guard, &format!("x\x07one{between}two\x07y")), "x[REDACTED]y");
    }
}

#[test]
fn a_mask_may_end_in_the_same_byte_as_its_secret() {
    let guard = guard_with(|text| text.replace("\x07é", "©"));
    assert_eq!(bare(&guard, "caf\x07é and what follows"), "caf© and what follows");
}

#[test]
fn it_gets_the_redactors_own_mask() {
    let redactor = Redactor::builder().replacement(Replacement::rule_name()).build().unwrap();
    let guard = Guard::builder().redact_with(&redactor).build().unwrap();
    let line = format!("a\0{0}:b\x07{0}]", token());
    assert_eq!(bare(&guard, &line), redactor.redact(&line).replace(['\0', '\x07'], ""));
}

#[test]
fn a_key_that_a_gap_joins_to_a_word_still_masks_its_value() {
    for guard in GUARDS.iter() {
        let evidence = guard.evidence(r#"{"password\u0007value": ["EXAMPLE_ONLY"]}"#).unwrap();
        assert!(!evidence.as_str().contains("EXAMPLE"), "{}", evidence.as_str());
    }
}

#[test]
fn the_fields_of_an_environment_stay_apart() {
    let environment = format!("DB_PASSWORD=EXAMPLE_ONLY\0HOME=/root\0EMPTY=\0GH={}\0LANG=C", token());
    for guard in GUARDS.iter() {
        for end in ["", "\0"] {
            let shown = bare(guard, &format!("{environment}{end}"));
            assert_eq!(shown, "DB_PASSWORD=[REDACTED]\nHOME=/root\nEMPTY=\nGH=[REDACTED]\nLANG=C");
        }
    }
}

#[test]
fn so_do_those_with_punctuation_in_their_names() {
    assert_eq!(bare(&guard(), "A=1\0DB_HOST=db\0app.log-level=2"), "A=1\nDB_HOST=db\napp.log-level=2");
}

#[test]
fn so_do_arguments_but_not_the_letters_of_utf16() {
    assert_eq!(bare(&guard(), "sleep\x005\0--quiet\0"), "sleep\n5\n--quiet");
    assert_eq!(bare(&guard(), "o\0k\0\n\0"), "ok\n");
}

#[test]
fn a_token_that_a_gap_splits_does_not_pass_for_two_such_fields() {
    let token = token();
    let (head, tail) = token.split_at(20);
    for (before, gap, after) in
        [("a=", "\0", " b=1"), ("a=", "\0", "= b"), ("", "\0", "=1"), ("a=", "\u{200b}", "=1")]
    {
        for guard in GUARDS.iter() {
            let shown = bare(guard, &format!("{before}{head}{gap}{tail}{after}"));
            assert_eq!(shown, format!("{before}[REDACTED]{after}"));
        }
    }
}

#[test]
fn nor_do_a_key_and_its_value() {
    assert_eq!(bare(&GUARDS[0], "a=1 password\0=EXAMPLE_ONLY"), "a=1 password=[REDACTED]");
}

#[test]
fn in_json_it_masks_what_the_redactor_masks_in_the_same_text() {
    let mut rng = fastrand::Rng::with_seed(3);
    let body: String = (0..64).map(|_| rng.alphanumeric()).collect();
    let armour = |edge: &str| format!("-----{edge} PRIVATE KEY-----");
    let records =
        [armour("BEGIN"), body.clone(), armour("END")].map(|line| serde_json::json!({ "log": line + "\n" }));
    let json = serde_json::to_string(&records).unwrap();
    assert!(!Redactor::default().redact(&json).contains(&body));
    assert!(!GUARDS[0].evidence(&json).unwrap().as_str().contains(&body));
}

#[test]
fn a_line_that_is_no_json_uncovers_nothing_in_the_records_around_it() {
    let (guard, token) = (&GUARDS[0], token());
    let records = [
        r#"{"value":"EXAMPLE_ONLY","a":1,"b":{"c":2},"name":"DB_PASSWORD"}"#,
        r#"{"pass\u0077ord":"EXAMPLE_ONLY"}"#,
        r#"{"log":"password=ab\u001b[0mEXAMPLE_ONLY"}"#,
        &format!(r#"{{"log":"{}\u200b{}"}}"#, &token[..9], &token[9..]),
    ];
    for record in records {
        let alone = guard.evidence(record).unwrap();
        assert!(!alone.as_str().contains("EXAMPLE") && !alone.as_str().contains(&token[9..]), "{record}");
        for log in ["starting\n%\n", "%\r\n\r\n%\r\n{\"log\":\"broke o", "[pod/web-1] 10:04 %\n[pod/web-2] %"]
        {
            let (log, expected) = (log.replace('%', record), log.replace('%', alone.as_str()));
            assert_eq!(guard.evidence(&log).unwrap().as_str(), expected);
            let result = guard.conversation(Cap::NONE).unwrap().tool_result(&log).unwrap();
            assert!(result.as_str().contains(&expected) && result.report().slots()[0].redacted, "{result}");
        }
    }
    let source = "let pattern = {\"word\": \"\\bfoo\\u200b\"}\n";
    assert_eq!(guard.evidence(source).unwrap().as_str(), source);
}

#[test]
fn records_among_other_lines_go_to_the_redactor_of_json_and_are_reported() {
    let guard = Guard::builder()
        .text_redactor(|text| text.into(), |json| Ok::<_, ()>(json.replace("EXAMPLE_ONLY", "#")));
    let guard = guard.build().unwrap();
    for (value, masked) in [("EXAMPLE_ONLY", "#"), ("plain", "plain")] {
        let log = "starting\n{\"a\":\"%\"}\n{\"b\":\"%\"}";
        let result = guard.conversation(Cap::NONE).unwrap().tool_result(&log.replace('%', value)).unwrap();
        assert_eq!(result.as_str(), format!("[evidence]\n{}\n[/evidence]", log.replace('%', masked)));
        assert_eq!(result.report().slots()[0].redacted, value != masked);
    }
}

#[test]
fn so_do_records_of_several_lines_each() {
    let guard = Guard::builder()
        .text_redactor(|text| text.into(), |json| Ok::<_, ()>(json.replace("EXAMPLE_ONLY", "#")));
    let records = "{\n  \"a\": \"EXAMPLE_ONLY\"\n}\n".repeat(2);
    let evidence = guard.build().unwrap().evidence(&records).unwrap();
    assert_eq!(evidence.as_str(), records.replace("EXAMPLE_ONLY", "#"));
}
