//! Slow, plain readers of a prompt that share no code with the crate. The fuzz targets use them too.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) const CONTROL_TOKENS: [&str; 12] = [
    "<|im_start|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<｜User｜>",
    "<|turn>",
    "<turn|>",
    "<end_of_turn>",
    "</tool_response>",
    "</s>",
    "<<SYS>>",
    "[INST]",
    "/nothink",
];

/// Characters that no ordinary text needs.
pub(crate) fn is_never_allowed(c: char) -> bool {
    (c.is_control() && !"\t\r\n".contains(c))
        || matches!(c, '\u{ad}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0001}')
}

/// Characters that take no space, but that some ordinary text needs.
pub(crate) fn is_sometimes_allowed(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0020}'..='\u{e01ef}')
}

/// How many times a lenient reader sees `bracket`, an optional slash and the word `evidence`.
pub(crate) fn markers(text: &str, bracket: char) -> usize {
    let read: String = (text.nfkd().flat_map(char::to_lowercase))
        .filter(|&c| !is_combining_mark(c) && !is_never_allowed(c) && !is_sometimes_allowed(c))
        .map(|c| match c {
            '\u{435}' => 'e',
            '\u{456}' => 'i',
            '\u{441}' => 'c',
            '【' => '[',
            '∕' => '/',
            other => other,
        })
        .collect();
    let is_marker = |after: &&str| {
        let word = after.trim_start_matches(|c: char| c.is_whitespace() || c == '\\' || c == '/');
        let rest = word.strip_prefix("evidence");
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-'))
    };
    read.split(bracket).skip(1).filter(is_marker).count()
}

/// The sum of the numbers in notices such as `[12 bytes cut]`, and the text without them.
pub(crate) fn notices(text: &str, things: &str) -> (usize, String) {
    let (mut sum, mut rest, mut text) = (0, String::new(), text);
    while let Some((before, after)) = text.split_once(&format!(" {things} cut]")) {
        let (before, number) = before.rsplit_once('[').unwrap();
        sum += number.parse::<usize>().unwrap();
        rest += before;
        text = after;
    }
    (sum, rest + text)
}

/// A token counter that is neither additive nor monotone, as real ones are not.
pub(crate) fn lumpy_tokens(text: &str) -> usize {
    text.split_inclusive(' ').map(|word| word.len().div_ceil(3) + usize::from(word.len() % 5 == 2)).sum()
}
