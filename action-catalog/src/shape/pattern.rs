//! A schema's `pattern`, which is written for ECMAScript, as a regular expression that runs in linear time.

use regex::Regex;

use super::ecmascript;

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub(super) source: String,
    /// Each expression, and whether a text must match it or must not.
    tests: Vec<(Regex, bool)>,
}

impl Pattern {
    /// A pattern in a Rust type was written for the `regex` crate. Only `\d` and `\w`, which would let in every
    /// script, are narrowed to ASCII.
    pub(super) fn derived(source: &str) -> Result<Self, String> {
        let ascii = |part: &str| {
            let classes =
                [(r"\d", "[0-9]"), (r"\D", "[^0-9]"), (r"\w", "[0-9A-Za-z_]"), (r"\W", "[^0-9A-Za-z_]")];
            classes.iter().fold(part.to_owned(), |part, (class, spelled)| part.replace(class, spelled))
        };
        let translated = source.split(r"\\").map(ascii).collect::<Vec<_>>().join(r"\\");
        let regex =
            Regex::new(&translated).map_err(|error| format!("its pattern does not compile: {error}"))?;
        Ok(Self { source: source.into(), tests: vec![(regex, true)] })
    }

    pub(super) fn declared(source: &str) -> Result<Self, String> {
        let compile = |(expression, wanted): (String, bool)| Some((Regex::new(&expression).ok()?, wanted));
        let tests = ecmascript::translate(source).and_then(|tests| tests.into_iter().map(compile).collect());
        let problem = "its pattern is malformed or too large, or uses a back-reference, a flag, \
                       or look-around other than a look-ahead right after a leading `^`";
        Ok(Self { source: source.into(), tests: tests.ok_or(problem)? })
    }

    /// How many regular expressions it took.
    pub(super) fn size(&self) -> usize {
        self.tests.len()
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.tests.iter().all(|(regex, wanted)| regex.is_match(text) == *wanted)
    }
}
