//! The places in which a secret can be shown. The property tests and a fuzz target both call these.

use serde_json::json;
use stanchion_redact::Redactor;

/// What programs draw before each line, by its number.
const MARGINS: [fn(usize) -> String; 12] = [
    |_| String::new(),
    |_| "+".to_owned(),
    |_| "-".to_owned(),
    |_| "> ".to_owned(),
    |number| format!("{number:>5}\t"),
    |number| format!("conf/app.yaml:{number}:"),
    |number| format!("#7 {}.{:03} ", number / 3, number * 331 % 1000),
    |number| format!("2026-03-09T02:29:{:02}.{:07}Z ", number % 60, number * 7919),
    |number| format!("Mar  9 02:29:{:02} node-3 deploy[4711]: ", number % 60),
    |_| "[pod/shop-7c9d5b6f84-x2v9q/web] ".to_owned(),
    |_| "\x1b[36mweb-1  |\x1b[0m ".to_owned(),
    |number| format!("9fceb02d (Ada 2026-03-09 02:29:00 +0000 {number:>3}) "),
];

/// What programs put a text into.
const WRAPPERS: [fn(&str) -> String; 8] = [
    str::to_owned,
    |text| text.replace('\n', "\r\n"),
    |text| json!({"level": "warn", "msg": text}).to_string(),
    |text| json!({"body": json!({"msg": text}).to_string()}).to_string(),
    |text| format!("{:#}", json!({"stdout_lines": text.lines().collect::<Vec<_>>()})),
    |text| {
        text.lines()
            .map(|line| format!("{}\n", json!({"log": format!("{line}\n"), "stream": "stdout"})))
            .collect()
    },
    |text| format!("7,\"{}\",ok\n", text.replace('"', "\"\"")),
    |text| format!("got b'{}'", text.as_bytes().escape_ascii()),
];

pub(crate) const CONTEXTS: usize = MARGINS.len() * WRAPPERS.len();

/// The text in that context, before and after, if any of its secrets is left. The text has none of them elsewhere.
pub(crate) fn leak_in_context(
    redactor: &Redactor,
    text: &str,
    secrets: &[String],
    context: usize,
    first_line: usize,
) -> Option<String> {
    let (margin, wrap) =
        (MARGINS[context % MARGINS.len()], WRAPPERS[context / MARGINS.len() % WRAPPERS.len()]);
    let shown = wrap(
        &text
            .lines()
            .zip(first_line..)
            .map(|(line, number)| margin(number) + line + "\n")
            .collect::<String>(),
    );
    let redacted = redactor.redact(&shown);
    secrets.iter().any(|secret| redacted.contains(secret)).then(|| format!("{shown}\n{redacted}"))
}

/// The text of a marked example, and the words of its secrets that it has nowhere else.
pub(crate) fn text_and_secrets(marked: &str) -> (String, Vec<String>) {
    // A short secret could turn up in a margin by chance.
    let marked = marked.replace("a1»", "a1Zk9q»").replace("b2»", "b2Xq7w»");
    let parts = || marked.split(['«', '»']);
    let kept = parts().step_by(2).collect::<Vec<_>>().join("[REDACTED]");
    let words = parts().skip(1).step_by(2).flat_map(|secret| secret.split(|c: char| !c.is_alphanumeric()));
    (
        parts().collect(),
        words.filter(|word| word.len() > 4 && !kept.contains(word)).map(str::to_owned).collect(),
    )
}

fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}

/// Places that can hold any password, quoted as their programs quote it.
pub(crate) const CARRIERS: [fn(&str) -> String; 9] = [
    |password| format!("+ deploy --password {} --verbose", shell_quoted(password)),
    |password| format!("+ export DB_PASSWORD={}", shell_quoted(password)),
    |password| format!("redis-cli -a {} ping", shell_quoted(password)),
    |password| json!({"password": password, "user": "ada"}).to_string(),
    |password| json!({"body": json!({"password": password}).to_string()}).to_string(),
    |password| format!("Config {{ password: {password:?}, port: 5432 }}"),
    |password| format!("  password: '{}'", password.replace('\'', "''")),
    |password| format!("ALTER ROLE app PASSWORD '{}';", password.replace('\'', "''")),
    |password| {
        format!(
            "<password>{}</password>",
            password.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )
    },
];

/// Whatever printable `inner` is, a password that holds it is masked from its first character to its last.
pub(crate) fn hold_for_password(redactor: &Redactor, inner: &str, carrier: usize) {
    let shown = CARRIERS[carrier % CARRIERS.len()](&format!("q7X{inner}Zk9"));
    let redacted = redactor.redact(&shown);
    let is_whole =
        !redacted.contains("q7X") && !redacted.contains("Zk9") && redacted.matches("[REDACTED]").count() == 1;
    assert!(is_whole, "a part of the password is left in\n{shown}\n{redacted}");
}
