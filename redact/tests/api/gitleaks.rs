use stanchion_redact::{Redactor, RuleSet};

use crate::support::{assert_masks, shared};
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
        "TKT=«a1b2c3» tkt=aaaaaa tkt=sample12\nticket=a1b2c3\ntkt=a1b2c3 # public\r\n«a.b{x}1&2» aXb{x}123";
    assert_masks(&only(CONFIG), text);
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
