//! From an ECMAScript pattern to the dialect of the `regex` crate.
//!
//! Whatever the two read differently is spelled out, and what only the `regex` crate knows is refused. It has no
//! look-ahead, but one at the start of the text is a test of its own: `^(?!\.)\S+$` is "not `^\.`, and `^\S+$`".

const SPACE: &str = r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";
const MAX_LOOK_AHEADS: usize = 16;

/// Each expression, and whether a text must match it or must not.
pub(super) fn translate(source: &str) -> Option<Vec<(String, bool)>> {
    let (mut rest, mut tests) = (Rest(source), Vec::new());
    let anchor = if rest.eat("^") { "^" } else { "" };
    while !anchor.is_empty() && tests.len() < MAX_LOOK_AHEADS {
        let wanted = rest.eat("(?=");
        if !wanted && !rest.eat("(?!") {
            break;
        }
        tests.push((format!("^(?:{})", rest.alternatives()?.join("|")), wanted));
        rest.eat(")").then_some(())?;
    }
    let alternatives = rest.alternatives()?;
    // A look-ahead would hold for the first alternative only.
    let is_whole = rest.0.is_empty() && (tests.is_empty() || alternatives.len() == 1);
    tests.push((format!("{anchor}{}", alternatives.join("|")), true));
    is_whole.then_some(tests)
}

/// What is still to be read.
struct Rest<'a>(&'a str);

/// Only a character can be the end of a range.
enum Atom {
    Character(char),
    Set(String),
}

impl Atom {
    fn spelled(&self) -> String {
        match self {
            Self::Character(c) => format!(r"\x{{{:x}}}", u32::from(*c)),
            Self::Set(set) => set.clone(),
        }
    }
}

impl<'a> Rest<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn character(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        chars.next().inspect(|_| self.0 = chars.as_str())
    }

    /// Passes over `end` too.
    fn until(&mut self, end: char) -> Option<&'a str> {
        let (inside, rest) = self.0.split_once(end)?;
        self.0 = rest;
        Some(inside)
    }

    /// Up to the end, or to a `)` that closes a group around them.
    fn alternatives(&mut self) -> Option<Vec<String>> {
        let (mut done, mut out, mut depth, mut can_repeat) = (Vec::new(), String::new(), 0usize, false);
        while !(self.0.is_empty() || depth == 0 && self.0.starts_with(')')) {
            let c = self.character()?;
            let is_count = c == '{' && self.0.starts_with(|next: char| next.is_ascii_digit() || next == ',');
            match c {
                _ if is_count || matches!(c, '*' | '+' | '?') => {
                    can_repeat.then_some(())?;
                    out += &if is_count { self.count()? } else { c.into() };
                    // A lazy repeat matches the same texts.
                    self.eat("?");
                }
                '|' if depth == 0 => done.push(std::mem::take(&mut out)),
                '|' | '^' | '$' => out.push(c),
                '(' => {
                    self.group_start()?;
                    (out, depth) = (out + "(?:", depth + 1);
                }
                ')' => (out, depth) = (out + ")", depth - 1),
                '[' => out += &self.class()?,
                '.' => out += r"[^\n\r\x{2028}\x{2029}]",
                '\\' if self.eat("b") => out += r"(?-u:\b)",
                '\\' if self.eat("B") => out += r"(?-u:\B)",
                '\\' => out += &self.escape()?.spelled(),
                _ => out += &Atom::Character(c).spelled(),
            }
            can_repeat = !is_count && !"*+?|^$(".contains(c);
        }
        done.push(out);
        Some(done)
    }

    /// After a `{`. Dialects disagree on `{,3}` and `{1, 3}`, so those are refused.
    fn count(&mut self) -> Option<String> {
        let count = self.until('}')?;
        let is_plain = !count.starts_with(',') && count.bytes().all(|it| it.is_ascii_digit() || it == b',');
        is_plain.then(|| format!("{{{count}}}"))
    }

    /// After a `(`. A name is dropped, since nothing can refer to it.
    fn group_start(&mut self) -> Option<()> {
        let is_plain = match self.eat("?<") {
            true => self.until('>')?.chars().all(|c| c.is_alphanumeric() || c == '_'),
            false => self.eat("?:") || !self.0.starts_with('?'),
        };
        is_plain.then_some(())
    }

    /// After a `[`.
    fn class(&mut self) -> Option<String> {
        let mut out = String::from(if self.eat("^") { "[^" } else { "[" });
        // In ECMAScript this class ends at once. Elsewhere the bracket is its first member.
        (!self.0.starts_with(']')).then_some(())?;
        while !self.eat("]") {
            let first = self.member()?;
            out += &first.spelled();
            if !self.0.starts_with("-]") && self.eat("-") {
                let last = self.member()?;
                let is_range = matches!((&first, &last), (Atom::Character(_), Atom::Character(_)));
                out = out + if is_range { "-" } else { r"\x2d" } + &last.spelled();
            }
        }
        Some(out + "]")
    }

    fn member(&mut self) -> Option<Atom> {
        match self.character()? {
            '\\' if self.eat("b") => Some(Atom::Character('\x08')),
            '\\' => self.escape(),
            c => Some(Atom::Character(c)),
        }
    }

    /// After a `\`.
    fn escape(&mut self) -> Option<Atom> {
        let set = |members: &str, letter: char| {
            Atom::Set(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" }))
        };
        Some(match self.character()? {
            letter @ ('d' | 'D') => set("0-9", letter),
            letter @ ('w' | 'W') => set("0-9A-Za-z_", letter),
            letter @ ('s' | 'S') => set(SPACE, letter),
            letter @ ('p' | 'P') if self.eat("{") => set(&format!(r"\p{{{}}}", self.until('}')?), letter),
            'u' if self.eat("{") => code_point(self.until('}')?)?,
            letter @ ('x' | 'u') => {
                let (digits, rest) = self.0.split_at_checked(if letter == 'x' { 2 } else { 4 })?;
                self.0 = rest;
                code_point(digits)?
            }
            '0' if !self.0.starts_with(|next: char| next.is_ascii_digit()) => Atom::Character('\0'),
            'f' => Atom::Character('\x0c'),
            'n' => Atom::Character('\n'),
            'r' => Atom::Character('\r'),
            't' => Atom::Character('\t'),
            'v' => Atom::Character('\x0b'),
            other if other.is_ascii_alphanumeric() => return None,
            plain => Atom::Character(plain),
        })
    }
}

fn code_point(digits: &str) -> Option<Atom> {
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    char::from_u32(number).map(Atom::Character)
}
