//! The guard's promise about secrets, checked for any input. A property and a fuzz target both drive it.

use std::sync::LazyLock;

use stanchion_prompt_guard::{Cap, Guard};
use stanchion_redact::Redactor;

use super::oracle;

pub(crate) const GAPS: [&str; 8] =
    ["\x1b[0m", "\0", "\u{200b}", "\x1b[01;31m\x1b[K", "\u{ad}", "\x07", "\u{2060}", "\u{e0041}"];

static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);
static STRIPPER: LazyLock<Guard> =
    LazyLock::new(|| Guard::builder().dangerous_without_redactor().total_cap(Cap::NONE).build().unwrap());

/// With the redactor itself, and with closures around it, which say less about what they mask.
pub(crate) static GUARDS: LazyLock<[Guard; 2]> = LazyLock::new(|| {
    let closures =
        Guard::builder().redactor(|text| REDACTOR.redact(text), |json| REDACTOR.redact_value(json));
    [Guard::builder().redact_with(&REDACTOR), closures].map(|it| it.total_cap(Cap::NONE).build().unwrap())
});

/// No word that the redactor masks wherever it stands in `text` comes out of the guard.
pub(crate) fn masks_what_the_redactor_masks(text: &str) {
    // Joined up as the guard could join it, so that no word counts which removing a gap makes by chance.
    let letters = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let redacted = REDACTOR.redact(text);
    let left = letters(STRIPPER.fence(&redacted).unwrap().as_str()) + &letters(&redacted);
    let prompts = GUARDS.each_ref().map(|guard| guard.fence(text).unwrap().into_string());
    for finding in REDACTOR.findings(text) {
        let words = text[finding.span()].split(|c: char| !c.is_ascii_alphanumeric());
        for word in words.filter(|word| word.len() >= 9 && !left.contains(word)) {
            assert!(prompts.iter().all(|prompt| !prompt.contains(word)), "{word} of {text:?} in {prompts:?}");
        }
    }
    assert!(prompts.iter().all(|prompt| !prompt.contains(oracle::is_never_allowed)), "{prompts:?}");
}

/// A token stays masked with any gaps inside it, and with words on either side that only a gap keeps apart.
pub(crate) fn masks_a_split_token(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (prefix, len) = [("ghp_", 36), ("sk_live_", 60), ("password=", 24), ("glpat-", 20)][rng.usize(..4)];
    let body: String = (0..len).map(|_| rng.alphanumeric()).collect();
    let mut token = format!("{prefix}{body}");
    let mut cuts: Vec<_> = (0..rng.usize(..5)).map(|_| rng.usize(1..token.len())).collect();
    cuts.sort_unstable();
    cuts.iter().rev().for_each(|&at| token.insert_str(at, GAPS[rng.usize(..GAPS.len())]));
    let mut word =
        |word: &str| if rng.bool() { word.replace('~', GAPS[rng.usize(..GAPS.len())]) } else { " ".into() };
    let line = ["at 10:04 ", &word("~INFO~"), &token, &word("~done"), " and so on\nnext line"].concat();
    let record = serde_json::json!({ "log": line }).to_string();
    for guard in GUARDS.iter() {
        let records = [&record, &format!("starting\n{record}\n{{")];
        let records = records.map(|log| guard.evidence(log).unwrap().as_str().to_owned());
        for prompt in records.into_iter().chain([guard.fence(&line).unwrap().into_string()]) {
            let leaks = (0..len - 5).any(|at| prompt.contains(&body[at..at + 6]));
            assert!(
                !leaks && prompt.contains("at 10:04 ") && prompt.contains("next line"),
                "{line:?} gave {prompt:?}"
            );
        }
    }
}
