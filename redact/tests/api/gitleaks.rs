use stanchion_redact::{Redactor, RuleSet};

use crate::support::{assert_masks, input_and_output, shared, streamed};
use crate::{examples, gitleaks_oracle};

const CONFIG: &str = r#"
title = "shop"

[allowlist]
stopwords = ["sample"]
paths = ['\.md$']

[[rules]]
id = "shop-ticket"
regex = '''(?i)(tkt|ticket)[=:]([\w-]{6,})'''
secretGroup = 2
entropy = 2
keywords = ["tkt"]

[[rules.allowlists]]
regexTarget = "line"
regexes = ['# public$']

[[rules]]
id = "go-syntax"
regex = '''\Qa.b\E{x}[[:digit:]&]{3}'''

[[rules]]
id = "key-file"
path = '\.p12$'
"#;

fn only(config: &str) -> Redactor {
    let builder = Redactor::builder().dangerous_without_default_rules().decode_depth(0);
    builder.rules(RuleSet::from_toml(config).unwrap()).build().unwrap()
}

#[test]
fn keywords_entropy_groups_and_allowlists_apply() {
    let text =
        "TKT=«a1b2c3» tkt=aaaaaa tkt=sample12\nticket=«a1b2c3»\ntkt=a1b2c3 # public\r\n«a.b{x}1&2» aXb{x}123";
    assert_masks(&only(CONFIG), text);
}

#[test]
fn a_keyword_counts_for_later_lines_although_a_stream_has_released_it() {
    for lead in ["", "\x1b[1m"] {
        let (input, expected) = input_and_output(&format!("{lead}tkt\nand\nticket=«a1b2c3»\n"));
        assert_eq!(streamed(&only(CONFIG), input.as_bytes().chunks(1)), expected);
    }
}

#[test]
fn a_keyword_counts_for_later_lines_in_a_long_text() {
    for lead in ["", "\x1b[1m"] {
        assert_masks(&only(CONFIG), &format!("{lead}tkt\n{}\nticket=«a1b2c3»\n", "-".repeat(100_000)));
    }
}

fn notices(config: &str) -> Vec<String> {
    RuleSet::from_toml(config).unwrap().notices().map(str::to_owned).collect()
}

#[test]
fn keys_are_read_in_any_case_and_an_unknown_one_gets_a_notice() {
    let config = "colour = 1\n[[Rules]]\nID = 'a'\nRegex = '(tkt)=(\\w+)'\nsecretgroup = 2\nKeywords = 'tkt'\nsecret_grp = 1\n\
                  [rules.AllowList]\nREGEXTARGET = ''\nStopWords = ['sample']\nstopword = ['x']";
    let config = config.replace("[rules.", "[Rules.");
    assert_masks(&only(&config), "tkt=«a1» tkt=sample");
    let notices = notices(&config);
    let named = |(notice, key): (&String, &str)| notice.contains(&format!("the key \"{key}\""));
    assert!(
        notices.len() == 3 && notices.iter().zip(["colour", "secret_grp", "stopword"]).all(named),
        "{notices:?}"
    );
}

#[test]
fn a_file_that_gitleaks_loads_is_loaded() {
    let config = "[[rules]]\nid = 'a'\nregex = 'one\\d'\nkeywords = ['', 'one']\n[[rules]]\nid = 'a'\nregex = 'two\\d'\n\
                  [[rules]]\nid = 'b'\nregex = ''\n[[rules]]\nid = 'c'\nregex = '(?:six(\\d))?'";
    assert_masks(&only(config), "«one1» «two2» six«6» ten");
    assert_eq!(notices(config).len(), 2);
}

#[test]
fn a_keyword_counts_for_the_other_strings_of_a_document() {
    let redactor = only("[[rules]]\nid = 'a'\nregex = 'id-(\\d{6})'\nkeywords = ['badge']");
    let redacted = redactor.redact_json(r#"{"a":"badge","b":"id-123456"}"#).unwrap();
    assert_eq!(redacted, r#"{"a":"badge","b":"id-[REDACTED]"}"#);
}

#[test]
fn a_dot_takes_a_character_and_a_word_is_ascii() {
    let only = |regex: &str| only(&format!("[[rules]]\nid = 'a'\nregex = '{regex}'"));
    assert_masks(&only(r"t=(.{3})"), "t=«é密a»b t=éé");
    assert_masks(&only(r"t=([^;]{2});"), "t=«éé»; t=é;");
    assert_masks(&only(r"\bt=(\w+)|ü"), "ét=«a1»é at=b");
    assert_masks(&only(r"t=([\w-.]+)\b|ü"), "t=«a-.1»é");
}

#[test]
fn what_cannot_apply_is_said() {
    insta::assert_snapshot!(RuleSet::from_toml(CONFIG).unwrap().notices().collect::<Vec<_>>().join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_default_configuration_finds_what_a_plain_loop_finds() {
    let config = std::fs::read_to_string(shared("data/gitleaks/gitleaks.toml")).unwrap();
    // A line that starts as JSON has its spans fitted to the strings, and the loop knows nothing of that.
    let inputs =
        examples::all(1).into_iter().map(|(input, _)| input).filter(|input| !input.contains(['\\', '{']));
    let tokens = (0..20).map(|seed| format!("saw {}", crate::support::token(seed)));
    let text = inputs.chain(tokens).collect::<Vec<_>>().join("\n");
    let expected = gitleaks_oracle::plain_loop(&config, &text).unwrap();
    assert!(expected.len() > 25);
    assert_eq!(
        only(&config).findings(&text).iter().map(|finding| finding.span()).collect::<Vec<_>>(),
        expected
    );
}
