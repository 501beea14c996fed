//! Regular expressions from users, and from Go.

use regex_automata::meta::Regex;
use regex_syntax::hir::{Capture, Class, ClassBytes, ClassBytesRange, Hir, HirKind, Repetition};

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub(super) source: String,
    /// Whether it is parsed as Unicode. One of Go's is not unless it names other characters, which keeps it fast.
    pub(super) is_unicode: bool,
}

impl Pattern {
    pub(super) fn unicode(source: String) -> Self {
        Self { source, is_unicode: true }
    }

    /// Rewrites what Go's `regexp` reads differently from the `regex` crate.
    pub(super) fn from_go(go: &str) -> Self {
        let is_unicode = !go.is_ascii() || ["\\p", "\\P", "\\x{"].iter().any(|escape| go.contains(escape));
        let (mut source, mut rest, mut class_start) = (String::new(), go, None);
        while let Some(first) = rest.chars().next() {
            let mut len = first.len_utf8();
            let is_literal = match (first, class_start) {
                ('\\', _) if rest.starts_with("\\Q") => {
                    let (quoted, after) = rest[2..].split_once("\\E").unwrap_or((&rest[2..], ""));
                    source.push_str(&regex_syntax::escape(quoted));
                    rest = after;
                    continue;
                }
                ('\\', _) if rest.starts_with("\\<") || rest.starts_with("\\>") => {
                    rest = &rest[1..];
                    continue;
                }
                ('\\', _) if is_unicode && let Some(ascii) = in_ascii(rest) => {
                    source.push_str(ascii);
                    rest = &rest[2..];
                    continue;
                }
                ('\\', _) => {
                    let has_braces = ["\\p{", "\\P{", "\\x{"].iter().any(|escape| rest.starts_with(escape));
                    let escaped = rest[1..].chars().next().map_or(0, char::len_utf8);
                    len = rest.find('}').filter(|_| has_braces).map_or(1 + escaped, |close| close + 1);
                    false
                }
                ('[', None) => {
                    len += usize::from(rest.starts_with("[^"));
                    class_start = Some(source.len() + len);
                    false
                }
                ('[', Some(_)) => {
                    let named = rest.find(":]").filter(|_| rest.starts_with("[:"));
                    len = named.map_or(1, |close| close + 2);
                    named.is_none()
                }
                (']', Some(start)) => {
                    class_start = class_start.filter(|_| source.len() == start);
                    class_start.is_some()
                }
                ('&' | '~', Some(_)) => true,
                // After a class such as `\w`, Go takes a dash for itself.
                ('-', Some(_)) => ["\\w", "\\d", "\\s", "\\W", "\\D", "\\S", "-", ":]]"]
                    .iter()
                    .any(|end| source.ends_with(end)),
                ('{', None) => !starts_repetition(rest),
                _ => false,
            };
            source.extend(is_literal.then_some('\\'));
            source.push_str(&rest[..len]);
            rest = &rest[len..];
        }
        Self { source, is_unicode }
    }

    /// The reason names the fault and its place. The pattern itself may hold a secret.
    pub(super) fn parse(&self) -> Result<Hir, String> {
        let mut parser = regex_syntax::ParserBuilder::new().unicode(self.is_unicode).utf8(false).build();
        let hir =
            parser.parse(&self.source).map(|hir| if self.is_unicode { hir } else { by_characters(&hir) });
        hir.map_err(|error| {
            let (fault, span) = match &error {
                regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span()),
                regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span()),
                _ => return "not a regular expression".to_owned(),
            };
            format!("not a regular expression: {fault}, at character {}", span.start.column)
        })
    }
}

/// Go's classes and word boundaries know only ASCII.
fn in_ascii(escape: &str) -> Option<&'static str> {
    const ESCAPES: [(&str, &str); 8] = [
        ("\\b", "(?-u:\\b)"),
        ("\\B", "(?-u:\\B)"),
        ("\\w", "[[:word:]]"),
        ("\\W", "[[:^word:]]"),
        ("\\d", "[[:digit:]]"),
        ("\\D", "[[:^digit:]]"),
        ("\\s", "[[:space:]]"),
        ("\\S", "[[:^space:]]"),
    ];
    ESCAPES.iter().find(|(own, _)| escape.starts_with(own)).map(|(_, ascii)| *ascii)
}

/// Makes `.` and each negated class take a whole character, as in Go, where that changes what is counted.
fn by_characters(hir: &Hir) -> Hir {
    let bytes = |first, last| ClassBytes::new([ClassBytesRange::new(first, last)]);
    let each = |parts: &[Hir]| parts.iter().map(by_characters).collect();
    match hir.kind() {
        HirKind::Class(Class::Bytes(class))
            if class.iter().any(|range| range.start() <= 0x80 && range.end() == 0xff) =>
        {
            let mut first = class.clone();
            first.difference(&bytes(0x80, 0xbf));
            let sub = Box::new(Hir::class(Class::Bytes(bytes(0x80, 0xbf))));
            Hir::concat(vec![
                Hir::class(Class::Bytes(first)),
                Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub }),
            ])
        }
        HirKind::Repetition(Repetition { min: ..2, max: None, sub, .. })
            if matches!(sub.kind(), HirKind::Class(_)) =>
        {
            hir.clone()
        }
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(by_characters(&repetition.sub))),
        HirKind::Capture(group) => {
            Hir::capture(Capture { sub: Box::new(by_characters(&group.sub)), ..group.clone() })
        }
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(choices) => Hir::alternation(each(choices)),
        _ => hir.clone(),
    }
}

pub(super) fn build(patterns: &[Hir]) -> Result<Regex, String> {
    let config = Regex::config().utf8_empty(false).nfa_size_limit(Some(32 << 20));
    Regex::builder()
        .configure(config)
        .build_many_from_hir(patterns)
        .or(Err("the pattern is too large".to_owned()))
}

fn starts_repetition(text: &str) -> bool {
    let counts = text[1..].split_once('}').map_or("", |(counts, _)| counts);
    counts.starts_with(|c: char| c.is_ascii_digit()) && counts.chars().all(|c| c.is_ascii_digit() || c == ',')
}
