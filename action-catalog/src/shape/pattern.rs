//! A schema's `pattern`, which is written for ECMAScript, as a regular expression that runs in linear time.

use regex::Regex;

const SPACE: &str = r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub(super) source: String,
    regex: Regex,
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
        Ok(Self { source: source.into(), regex })
    }

    pub(super) fn declared(source: &str) -> Result<Self, String> {
        let regex = translate(source).and_then(|translated| Regex::new(&translated).ok());
        let problem =
            "its pattern is malformed or too large, or uses look-around, a back-reference or a flag";
        Ok(Self { source: source.into(), regex: regex.ok_or(problem)? })
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }
}

/// Spells out whatever the two dialects read differently, and refuses what only the `regex` crate knows.
fn translate(source: &str) -> Option<String> {
    let (mut out, mut chars, mut in_class) = (String::new(), source.chars(), false);
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            '\\' => match chars.next()? {
                'd' => out += "[0-9]",
                'D' => out += "[^0-9]",
                'w' => out += "[0-9A-Za-z_]",
                'W' => out += "[^0-9A-Za-z_]",
                's' => out += &format!("[{SPACE}]"),
                'S' => out += &format!("[^{SPACE}]"),
                'b' if in_class => out += r"\x08",
                'b' => out += r"(?-u:\b)",
                'B' if !in_class => out += r"(?-u:\B)",
                '0' if !chars.as_str().starts_with(|next: char| next.is_ascii_digit()) => out += r"\x00",
                same @ ('f' | 'n' | 'r' | 't' | 'v' | 'x' | 'u' | 'p' | 'P') => out.extend(['\\', same]),
                other if other.is_ascii_alphanumeric() => return None,
                plain => out += &regex::escape(plain.encode_utf8(&mut [0; 4])),
            },
            // In ECMAScript these classes end at once. Elsewhere the bracket is their first member.
            '[' if !in_class && (rest.starts_with(']') || rest.starts_with("^]")) => return None,
            '[' | ']' if in_class == (c == ']') => {
                in_class = !in_class;
                out.push(c);
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', c]),
            '-' if in_class && rest.starts_with('-') => return None,
            '.' if !in_class => out += r"[^\n\r\x{2028}\x{2029}]",
            '(' if !in_class && rest.starts_with('?') && !rest[1..].starts_with([':', '<']) => return None,
            _ => out.push(c),
        }
    }
    Some(out)
}
