//! `docs/rules.md` is written from the rules. Set `STANCHION_UPDATE=1` to write it again.

use std::path::Path;

use crate::Pii;
use crate::vocab::formats::FORMATS;
use crate::vocab::rule::RuleId;

fn meaning(rule: RuleId) -> String {
    let text = match rule {
        RuleId::SensitiveKey => "The value of a key such as `password`, `api_key` or `clientSecret`",
        RuleId::AuthorizationHeader => "The credentials of an `Authorization` header, or after `Bearer`",
        RuleId::Cookie => "A cookie's value, if it has 8 bytes or a sensitive name",
        RuleId::UrlPassword => "The password in a URL, a data source name or `.pgpass`",
        RuleId::SignedUrl => "The signature in a URL's query",
        RuleId::WebhookUrl => "The path of a chat or paging service's webhook",
        RuleId::CommandLine => "A password behind a short flag of a known program, or piped to one",
        RuleId::SqlPassword => "`IDENTIFIED BY`, `SET PASSWORD FOR`, and a sensitive column of an `INSERT`",
        RuleId::KubernetesSecret => "Each entry of a Secret's `data` and `stringData`",
        RuleId::PrivateKey => "The base64 of a PEM, OpenSSH, PGP or PuTTY private key",
        RuleId::UnlistedToken => {
            "A long random word that nothing shows to be an id, a digest or a public key"
        }
        RuleId::Jwt => "A JSON Web Token, signed or encrypted",
        RuleId::Format(index) => {
            let prefixes: Vec<_> =
                FORMATS[usize::from(index)].prefixes().map(|prefix| format!("`{prefix}`")).collect();
            return format!("Starts with {}", prefixes.join(", "));
        }
        other => panic!("{other:?} is not on by default"),
    };
    text.to_owned()
}

fn page() -> String {
    let rows: String =
        RuleId::defaults().map(|rule| format!("| `{}` | {} |\n", rule.name(|_| ""), meaning(rule))).collect();
    let personal: Vec<_> = Pii::ALL.iter().map(|kind| format!("`{}`", kind.id())).collect();
    format!(
        "# Redaction rules\n\n\
         This page is generated from the rules: `STANCHION_UPDATE=1 cargo test -p stanchion-redact rule_list -- --ignored`.\n\
         A finding carries one of these ids, and `disable_rule` takes one. The rest of each format's shape is in\n\
         `redact/src/vocab/formats.rs`.\n\n\
         On request: {}, and `known-value`.\n\
         Findings can also carry `masked-path` and `window-overflow`.\n\n\
         ## On by default: {} rules\n\n| Id | What it masks |\n|---|---|\n{rows}",
        personal.join(", "),
        RuleId::defaults().count(),
    )
}

#[test]
#[ignore = "needs the repository's docs, which a package does not have"]
fn the_list_of_rules_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/rules.md");
    if std::env::var_os("STANCHION_UPDATE").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page());
}
