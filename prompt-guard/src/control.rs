//! Control tokens of chat templates. A tokenizer turns these into role and turn boundaries wherever they stand,
//! many of them even when it is told not to parse special tokens.

/// Tokens that begin with no bracket. They are searched for together with the user's own.
pub(crate) const UNBRACKETED: [&str; 1] = ["/nothink"];

const LONGEST_NAME: usize = 96;

/// The length of the control token that `text` begins with.
pub(crate) fn token_len(text: &str) -> Option<usize> {
    // Most brackets in a log open a time, a process id or a word in lower case.
    if matches!(
        text.as_bytes(),
        [b'[', b'0'..=b'9' | b'a' | b'b' | b'd'..=b'f' | b'h'..=b'r' | b't'..=b'z', ..]
    ) {
        return None;
    }
    if let Some(llama) = ["<<SYS>>", "<</SYS>>"].into_iter().find(|token| text.starts_with(token)) {
        return Some(llama.len());
    }
    let mut chars = text.chars();
    let close = match to_ascii(chars.next()?) {
        b'<' => b'>',
        b'[' => b']',
        _ => return None,
    };
    let mut name = [0; LONGEST_NAME];
    for len in 0..LONGEST_NAME {
        match to_ascii(chars.next()?) {
            byte if byte == close => {
                let found = if close == b'>' { is_angled(&name[..len]) } else { is_squared(&name[..len]) };
                return found.then(|| text.len() - chars.as_str().len());
            }
            byte if byte.is_ascii_alphanumeric() || b"_|/-.:\"".contains(&byte) => name[len] = byte,
            _ => break,
        }
    }
    None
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
    let families: [&[u8]; 5] = [b"start_of_", b"end_of_", b"jupyter_", b"fim_", b"seed:"];
    let numbered: [&[u8]; 3] = [b"unused", b"SPECIAL_", b"extra_id_"];
    families.iter().any(|family| name.starts_with(family))
        || numbered.iter().any(|prefix| is_numbered(name, prefix))
        || is_listed(name, ANGLED)
}

/// What stands between `[` and `]`. These have no shape of their own: `[INFO]` looks the same.
fn is_squared(name: &[u8]) -> bool {
    let name = name.strip_prefix(b"/").unwrap_or(name);
    is_numbered(name, b"control_") || is_listed(name, SQUARED)
}

fn is_numbered(name: &[u8], prefix: &[u8]) -> bool {
    name.strip_prefix(prefix)
        .is_some_and(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

fn is_listed(name: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| listed.as_bytes() == name)
}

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
