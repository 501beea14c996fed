//! Control tokens of chat templates. A tokenizer turns these into role and turn boundaries wherever they stand,
//! many of them even when it is told not to parse special tokens.

use std::borrow::Cow;

/// Tokens that begin with no bracket. They are searched for together with the user's own.
pub(crate) const UNBRACKETED: [&str; 1] = ["/nothink"];

/// The bytes of a token's name. Without `&`, escaping one token cannot make a name for another.
const IS_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'|' | b'/' | b'-' | b'.' | b':' | b'"');
        byte += 1;
    }
    table
};

/// How each token begins, other than those known by a `|` in them.
pub(crate) fn beginnings() -> impl Iterator<Item = String> {
    let angled = ANGLED.iter().map(|name| format!("<{name}>"));
    let open_ended = ANGLED_FAMILIES.iter().chain(ANGLED_NUMBERED).map(|start| format!("<{start}"));
    let squared = SQUARED.iter().chain(SQUARED_NUMBERED).map(|start| format!("[{start}"));
    angled.chain(open_ended).chain(squared).chain(["</", "[/", "<<"].map(str::to_owned))
}

/// The length of the control token that `text` begins with.
pub(crate) fn token_len(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'<', b'<', b'S', b'Y', b'S', b'>', b'>', ..] => return Some("<<SYS>>".len()),
        [b'<', b'<', b'/', b'S', b'Y', b'S', b'>', b'>', ..] => return Some("<</SYS>>".len()),
        [b'<' | b'[', ..] => {}
        _ if text.starts_with(['＜', '［']) => {}
        _ => return None,
    }
    let (token, len) = bracketed(text)?;
    let found = match token.as_ref() {
        [b'<', name @ .., b'>'] => is_angled(name),
        [b'[', name @ .., b']'] => is_squared(name),
        _ => false,
    };
    found.then_some(len)
}

/// The first character of `text`, the name after it and the character that ends the name, as ASCII; and their length.
fn bracketed(text: &str) -> Option<(Cow<'_, [u8]>, usize)> {
    let is_name = |byte: u8| IS_NAME[usize::from(byte)];
    let bytes = text.as_bytes();
    let end = 1 + bytes.iter().skip(1).position(|&byte| !is_name(byte))?;
    if bytes[end].is_ascii() {
        return Some((Cow::Borrowed(&bytes[..=end]), end + 1));
    }
    let (at, last) = text.char_indices().skip(1).find(|&(_, c)| !is_name(to_ascii(c)))?;
    let len = at + last.len_utf8();
    Some((text[..len].chars().map(to_ascii).collect(), len))
}

/// Full-width forms count as ASCII: DeepSeek writes `｜`, and some tokenizers normalise the rest.
fn to_ascii(c: char) -> u8 {
    match c {
        '\0'..='\x7f' => c as u8,
        '！'..='～' => (u32::from(c) - u32::from('！')) as u8 + b'!',
        '▁' => b'_',
        _ => b' ',
    }
}

/// What stands between `<` and `>`.
fn is_angled(name: &[u8]) -> bool {
    if let [b'|', inner @ .., b'|'] | [b'|', inner @ ..] | [inner @ .., b'|'] = name {
        // `<|>` and `<||>` are operators.
        return !inner.is_empty() && !inner.contains(&b'|');
    }
    let name = name.strip_prefix(b"/").unwrap_or(name);
    ANGLED_FAMILIES.iter().any(|family| name.starts_with(family.as_bytes()))
        || is_numbered(name, ANGLED_NUMBERED)
        || is_listed(name, ANGLED)
}

/// What stands between `[` and `]`. These have no shape of their own: `[INFO]` looks the same.
fn is_squared(name: &[u8]) -> bool {
    let name = name.strip_prefix(b"/").unwrap_or(name);
    is_numbered(name, SQUARED_NUMBERED) || is_listed(name, SQUARED)
}

fn is_numbered(name: &[u8], prefixes: &[&str]) -> bool {
    let mut rests = prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix.as_bytes()));
    rests.any(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

fn is_listed(name: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| listed.as_bytes() == name)
}

const ANGLED_FAMILIES: &[&str] = &["start_of_", "end_of_", "jupyter_", "fim_", "seed:"];
const ANGLED_NUMBERED: &[&str] = &["unused", "SPECIAL_", "extra_id_"];
const SQUARED_NUMBERED: &[&str] = &["control_"];

#[rustfmt::skip]
const ANGLED: &[&str] = &[
    // Ends of a sequence, and padding.
    "s", "bos", "eos", "sop", "eop", "pad", "unk",
    // Reasoning.
    "think", "think_on", "think_off",
    // Tools and documents.
    "tools", "tool_call", "tool_response", "arg_key", "arg_value", "schema", "documents",
    // Left from training on source code.
    "repo_name", "reponame", "file_sep", "filename", "gh_stars", "empty_output",
    "issue_start", "issue_comment", "issue_closed",
];

#[rustfmt::skip]
const SQUARED: &[&str] = &[
    // Turns.
    "INST", "SYSTEM_PROMPT", "MODEL_SETTINGS", "THINK", "gMASK", "sMASK",
    // Tools.
    "AVAILABLE_TOOLS", "TOOL_CALLS", "TOOL_RESULTS", "TOOL_CONTENT", "ARGS", "CALL_ID",
    // Filling in code.
    "PREFIX", "MIDDLE", "SUFFIX",
    // Images and sound.
    "IMG", "IMG_BREAK", "IMG_END", "AUDIO", "BEGIN_AUDIO", "TRANSCRIBE",
    "STREAMING_PAD", "STREAMING_WORD", "NEXT_AUDIO_TEXT", "REPEAT_AUDIO_TEXT",
];
