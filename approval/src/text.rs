//! Names, patterns, and which characters can be seen.

use crate::Invalid;

const MAX_NAME_BYTES: usize = 256;

/// A name cannot differ from another only in ways that a reader would miss.
pub(crate) fn check_name(what: &'static str, name: &str) -> Result<(), Invalid> {
    let sized = (1..=MAX_NAME_BYTES).contains(&name.len());
    if sized && name.trim() == name && !name.chars().any(is_hidden) {
        Ok(())
    } else {
        Err(Invalid::BadName(what))
    }
}

/// Whether `c` shows as nothing or as blank space, or changes how other text shows.
pub(crate) fn is_hidden(c: char) -> bool {
    match c {
        ' '..='~' => false,
        // Printable by category, but drawn as nothing: fillers, joiners, selectors and blank Braille.
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' => true,
        '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{fffc}' | '\u{1d159}' => true,
        '\u{e0000}'..='\u{e0fff}' => true,
        // After a first letter, std escapes only controls, format characters, separators and the unassigned.
        _ => format!("a{c}").escape_debug().count() > 2,
    }
}

/// Matches a list as OpenSSH does: some pattern matches, and none that begins with `!` does.
pub(crate) fn matches_any(patterns: &[String], text: &str) -> bool {
    let mut excluded = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'));
    let mut included = patterns.iter().filter(|pattern| !pattern.starts_with('!'));
    included.any(|pattern| matches(pattern, text)) && !excluded.any(|pattern| matches(pattern, text))
}

fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut last_star = None;
    loop {
        match (pattern.next(), text.clone().next()) {
            (None, None) => return true,
            (Some('*'), _) => last_star = Some((pattern.clone(), text.clone())),
            (Some(wanted), Some(found)) if wanted == found || wanted == '?' => _ = text.next(),
            _ => {
                // Let the last star take one more character, and go on from there.
                let Some((after_star, taken)) = &mut last_star else { return false };
                if taken.next().is_none() {
                    return false;
                }
                (pattern, text) = (after_star.clone(), taken.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn by_recursion(pattern: &[u8], text: &[u8]) -> bool {
        match pattern {
            [] => text.is_empty(),
            [b'*', rest @ ..] => (0..=text.len()).any(|taken| by_recursion(rest, &text[taken..])),
            [first, rest @ ..] => {
                !text.is_empty() && (*first == b'?' || *first == text[0]) && by_recursion(rest, &text[1..])
            }
        }
    }

    proptest! {
        #[test]
        fn wildcards_agree_with_their_definition(pattern in "[ab*?]{0,6}", text in "[ab]{0,7}") {
            prop_assert_eq!(matches(&pattern, &text), by_recursion(pattern.as_bytes(), text.as_bytes()));
        }
    }

    #[test]
    fn names_may_be_in_any_script_but_hide_nothing() {
        for name in ["alice@example.com", "Zoë O'Neil", "प्रिया", "山田"] {
            assert_eq!(check_name("it", name), Ok(()));
        }
        for name in ["", "alice ", "ali\u{200b}ce", "a\u{a0}b", "a\nb", "a\u{202e}", "a\u{3164}", "a\u{fe0f}"]
        {
            assert_eq!(check_name("it", name), Err(Invalid::BadName("it")));
        }
    }
}
