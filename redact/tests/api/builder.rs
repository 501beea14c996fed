use std::borrow::Cow;

use hmac::{Hmac, KeyInit, Mac};
use stanchion_redact::{BuildError, Redactor, Replacement, Rule};

use crate::support::{assert_masks, token};

#[test]
fn clean_text_is_borrowed() {
    assert!(matches!(Redactor::default().redact("max_tokens=5"), Cow::Borrowed(_)));
}

#[test]
fn bytes_that_are_not_utf8_stay() {
    assert_eq!(
        *Redactor::default().redact_bytes(b"\xff\xfe pwd=a\xe9 \x80\r\n"),
        *b"\xff\xfe pwd=[REDACTED] \x80\r\n"
    );
}

#[test]
fn a_finding_has_its_rule_and_place_and_not_the_secret() {
    let text = format!("ok\né password={}", token(1));
    let [finding] = &Redactor::default().findings(&text)[..] else { panic!("overlaps merge") };
    assert_eq!((finding.rule(), finding.span()), ("github-personal-token", 15..text.len()));
    assert_eq!((finding.line(), finding.column()), (2, 12));
    assert!(!format!("{finding:?}").contains("ghp_"));
}

#[test]
fn a_rule_can_be_added_and_narrowed() {
    let rule = Rule::new("badge", r"(badge) (\w+)")
        .secret_group(2)
        .min_entropy(1.5)
        .allow_pattern("^test")
        .keyword("GATE");
    let redactor = Redactor::builder().rule(rule).build().unwrap();
    assert_masks(&redactor, "gate: badge «a1b2», badge aaaa, badge test12\nbadge a1b2");
    assert!(redactor.rule_ids().any(|id| id == "badge"));
}

#[test]
fn a_rule_masks_the_first_group_that_is_not_empty() {
    let redactor = Redactor::builder().rule(Rule::new("badge", r"badge (x*)(\d+)")).build().unwrap();
    assert_masks(&redactor, "badge «4711»");
}

#[test]
fn a_mask_takes_in_the_whole_of_an_escape_that_a_rule_cuts() {
    for (pattern, marked) in [
        (r"badge \d+.", r#"{"note": "«badge 47\n»"}"#),
        (r"badge \d+...", r#"{"note": "«badge 47\u00e9»"}"#),
        (r"e9\d+", r#"{"note": "«\u00e947»"}"#),
        (r"\\\d+", r#"{"note": "«\\47»"}"#),
        (r"n\d+", r#"{"note": "«\n47»"}"#),
    ] {
        assert_masks(&Redactor::builder().rule(Rule::new("own", pattern)).build().unwrap(), marked);
    }
}

#[test]
fn a_rule_finds_what_its_regex_finds_on_each_line() {
    let parts = [
        "ab",
        "(?i:ab)",
        "(?i:k)a",
        "Ba",
        "(?:ba|abb)",
        "[ab]{2}",
        r"\w{0,3}?",
        r"\b",
        "^",
        "$",
        "b*",
        "(?:é|a-)",
        ".",
        "[A-B]k",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let pattern: String = (0..rng.usize(1..5)).map(|_| rng.choice(parts).unwrap()).collect();
        let only = Redactor::builder().dangerous_without_default_rules().rule(Rule::new("own", &pattern));
        let (Ok(redactor), regex) = (only.build(), regex::Regex::new(&pattern).unwrap()) else { continue };
        let text: String = (0..200)
            .map(|_| rng.choice(["a", "b", "ab", "A", "B", "k", "\u{212a}", "é", "-", " ", "\n"]).unwrap())
            .collect();
        let findings = redactor.findings(&text);
        for line in text.lines() {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            let is_covered = |found: regex::Match| {
                findings.iter().any(|ours| {
                    ours.span().start <= start + found.start() && start + found.end() <= ours.span().end
                })
            };
            assert!(regex.find_iter(line).all(is_covered), "{pattern} on {line}");
        }
    }
}

#[test]
fn rules_for_long_tokens_find_what_their_regexes_find() {
    let leads = ["ab_", r"\bAb", "(?i:ka)-", "(?:ab|babbabbabb_)", r"ab\W{0,9}", "b?(ab)[ -]?é?"];
    let bodies =
        ["[a7]{16}", "([a7]{20,24})", "(?i:[ak7]{33})", r"\w{40}\b", "[^ ]{17}", "[a7]{15}", "(?:a7){16}"];
    let mut rng = fastrand::Rng::with_seed(2);
    let mut found = 0;
    for _ in 0..80 {
        let patterns: Vec<_> = (0..rng.usize(1..3))
            .map(|_| [rng.choice(leads).unwrap(), rng.choice(bodies).unwrap()].concat())
            .collect();
        let rules =
            patterns.iter().zip(["one", "two"]).map(|(pattern, id)| Rule::new(id, pattern).secret_group(0));
        let only = rules
            .fold(Redactor::builder().dangerous_without_default_rules(), |builder, rule| builder.rule(rule));
        let piece = |_| {
            let lead = rng.choice(["ab_", "Ab", "Ka-", "babbabbabb_", "ab --- ---", "bab é", ""]).unwrap();
            let body = rng.choice(["a7", "a7", "\u{212a}7"]).unwrap().repeat(rng.usize(6..22));
            [lead, &body, rng.choice([" ", "\n", "\n", ", and some words between\n"]).unwrap()].concat()
        };
        let (redactor, text) = (only.build().unwrap(), (0..30).map(piece).collect::<String>());
        let mut is_masked = vec![false; text.len()];
        redactor.findings(&text).iter().for_each(|finding| is_masked[finding.span()].fill(true));
        for (pattern, regex) in patterns.iter().map(|pattern| (pattern, regex::Regex::new(pattern).unwrap()))
        {
            for secret in text.lines().flat_map(|line| regex.find_iter(line)).map(|found| found.as_str()) {
                let start = secret.as_ptr().addr() - text.as_ptr().addr();
                assert!(is_masked[start..start + secret.len()].iter().all(|&is| is), "{pattern} on {secret}");
                found += 1;
            }
        }
    }
    assert!(found > 200, "{found}");
}

#[test]
fn a_fixed_mask_that_could_break_its_line_is_refused() {
    let build = |text: &str| Redactor::builder().replacement(Replacement::fixed(text)).build().err();
    for text in ["", "a b", "a\u{1b}", &"x".repeat(65)] {
        assert_eq!(build(text), Some(BuildError::UnsafeReplacement), "{text:?}");
    }
    assert_eq!(build(&"x".repeat(64)), None);
}

#[test]
fn a_rule_can_be_switched_off() {
    let redactor = Redactor::builder().disable_rule("github-personal-token").build().unwrap();
    assert_masks(&redactor, &format!("{0} token=«{0}»", token(1)));
    assert!(redactor.rule_ids().all(|id| id != "github-personal-token"));
}

#[test]
fn an_allowed_token_spares_no_other() {
    let redactor = Redactor::builder().allow_value(token(1)).build().unwrap();
    let unlisted = &token(2)["ghp_".len()..];
    assert_masks(&redactor, &format!("{} then «{unlisted}»", token(1)));
    assert_masks(&redactor, &format!("«{unlisted}» in the same place of the next text"));
}

#[test]
fn an_allowed_value_stays_and_a_longer_one_does_not() {
    assert_masks(
        &Redactor::builder().allow_value("changeme").build().unwrap(),
        "pwd=changeme pwd=«changeme2»",
    );
}

#[test]
fn a_key_can_be_added_or_exempted_in_any_spelling() {
    let redactor = Redactor::builder().sensitive_key("door code").exempt_key("csrf_token").build().unwrap();
    assert_masks(&redactor, "DOOR_CODE=«1» frontDoorCode: «2» indoorcode=3 csrfToken=a1 token=«a1»");
    assert_masks(&redactor, &format!("csrf-token=«{}»", token(1)));
}

#[test]
fn each_replacement_settles_in_one_pass() {
    let key = b"sixteen byte key";
    let digest =
        Hmac::<sha2::Sha256>::new_from_slice(key).unwrap().chain_update("a1").finalize().into_bytes();
    let pseudonym: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    for (replacement, mask) in [
        (Replacement::fixed("<gone>"), "<gone>".to_owned()),
        (Replacement::rule_name(), "[REDACTED:sensitive-key]".to_owned()),
        (Replacement::pseudonym(*key), format!("[REDACTED:{pseudonym}]")),
    ] {
        let redactor = Redactor::builder().replacement(replacement).build().unwrap();
        let once = redactor.redact("pwd=a1 token=a1");
        assert_eq!(once, format!("pwd={mask} token={mask}"));
        assert_eq!(redactor.redact(&once), once);
        assert!(redactor.holds_mask(&once) && !redactor.holds_mask("pwd=a1"));
    }
}

#[test]
fn bad_settings_fail_when_building() {
    let builder = Redactor::builder;
    let errors = [
        builder().disable_rule("no-such-rule"),
        builder().rule(Rule::new("open", "(")),
        builder().rule(Rule::new("empty", "a*")),
        builder().rule(Rule::new("a b", "a")),
        builder().rule(Rule::new("twice", "a")).rule(Rule::new("twice", "b")),
        builder().rule(Rule::new("group", "a").secret_group(1)),
        builder().sensitive_key("-"),
        builder().always_mask_path("user.email"),
        builder().known_value("short"),
        builder().replacement(Replacement::fixed("\"")),
        builder().replacement(Replacement::pseudonym("short")),
        builder().decode_depth(5),
    ]
    .map(|builder| builder.build().unwrap_err());
    insta::assert_snapshot!(errors.iter().map(BuildError::to_string).collect::<Vec<_>>().join("\n"));
}

#[test]
fn debug_output_holds_no_secret() {
    let builder = Redactor::builder()
        .known_value("EXAMPLE_ONLY")
        .replacement(Replacement::pseudonym("EXAMPLE_ONLY_KEY"));
    let redactor = builder.clone().build().unwrap();
    let (mut stream, mut json) = (redactor.stream(), redactor.json_stream());
    stream.push(b"EXAMPLE_ONLY", &mut Vec::new());
    json.push(b"EXAMPLE_ONLY", &mut Vec::new()).unwrap();
    let shown = format!("{builder:?} {redactor:?} {stream:?} {json:?}");
    assert!(!shown.contains("EXAMPLE") && !shown.contains("69, 88"), "{shown}");
}

#[test]
fn a_redactor_is_shared_between_threads() {
    let redactor = Redactor::default();
    std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| assert_masks(&redactor, "a%20pwd=«a1»"))).len()
    });
}
