//! Source code that handles a secret without holding one.

use std::ops::Range;

use super::traits::{BARE, NAMED, NO_DIGIT, PUNCTUATED};
use super::{Candidate, MAX_LEN, exemptions, follows_flag};
use crate::text::class::{ALNUM, Class, DIGIT, DOTTED, LETTER, WORD, closer_of, is_blank, is_quote};
use crate::text::wordiness::{looks_random, reads_as_name, reads_as_words};
use crate::text::words::{WordSet, ends_with_words, is_plain_word, words_backwards};
use crate::text::{Peek, find, lines};
use crate::vocab::keys::Sensitivity::{Likely, Password, Phrase};
use crate::vocab::prose::TYPE_NAMES;
use crate::vocab::{Key, Link};

#[rustfmt::skip]
exemptions! {
    "an expression", BARE | PUNCTUATED, |it| is_expression(it.text, it.key, it.range.start),
        keeps "token = line[start:pos]", masks "DB_PASSWORD=«Summer(2024)»";
    "a keyword", BARE | NO_DIGIT, is_keyword, keeps "token = await fetch()", masks "token=«await»";
    "a type", BARE, is_type, keeps "secret: &[u8], token: String", masks "secret: «Vec8!x»";
    "a variable", BARE, is_variable, keeps "connect(user=user, password=password)", masks "Config(password=«letmein», port=1)";
    "a field's new value", BARE | NO_DIGIT, is_assigned_to_field, keeps "self.password = entered", masks "db.password = «entered»";
    "a type's definition", BARE, |it| it.key.link == Link::SpacedEquals && it.text.has_before(it.key.start(), "type "),
        keeps "type Credentials = i64;", masks "Credentials = «i64x9Kq»;";
    "a macro's definition", BARE, |it| it.key.link == Link::Argument && it.text.has_before(it.text.skip_blanks_back(it.key.start()), "define"),
        keeps "#define ERR_BAD_SECRET 128", masks "#define WIFI_SECRET \"«128»\"";
    "a joint", NAMED | NO_DIGIT, |it| it.value.len() < 3 && it.is_quoted && it.text.has(it.range.end + 1, ".join("),
        keeps "token = ', '.join(parts)", masks "password = '«k,»'";
    "a macro's fragment", BARE | NO_DIGIT, |it| it.text.before(it.key.start()) == b'$' && it.text.before(it.range.start) == b':',
        keeps "($token:ident) => {", masks "token:«ident»";
    "a lexer's token", NAMED | NO_DIGIT, is_lexeme, keeps "token = \"else\"", masks "token = \"«letmein»\"";
    "a minified flag", BARE | PUNCTUATED, |it| matches!(it.word, b"!0" | b"!1"), keeps "{ secret: !0, a: 1 }", masks "secret: «!2»";
    "punctuation", BARE | NO_DIGIT | PUNCTUATED, |it| it.word.len() < 4 && it.word.is_ascii() && !ALNUM.meets(it.word),
        keeps "token = {", masks "password = «!@#$»";
}

/// What source code reads a secret from.
static ROOTS: WordSet = WordSet::new(
    "os process env environ system self this config cfg conf settings options opts args params req request
     var local data module secrets props ctx form user credentials creds import random_password random_string",
);

static KEYWORDS: WordSet = WordSet::new(
    "await new async function lambda not typeof yield match if void unsafe move mut dyn impl try fn public",
);

/// What a variable that holds a secret is called.
pub(super) static VARIABLES: WordSet = WordSet::new(
    "password passwd pwd pw pass passphrase secret secrets token tokens tok key keys credential credentials creds
     value val data result res arg args param input text parts item other default raw auth jwt cookie cookies header",
);

const NAMELESS_STARTS: &[&str] = &[
    "(0, ", "(_", "(await ", "_(\"", "_('", "...", "[...", "[lambda ", "[0u8", "[0; ", "&[", "/^", "<Token!",
];
static KINDS: WordSet = WordSet::new("type types field str string bytes options config provider like");

/// Whether a run of letters and digits changes between them, and between cases, as seldom as a name does.
fn is_name_like(name: &[u8]) -> bool {
    // Without a branch, since a generated value would mispredict each.
    let is_change = |(first, second): (&u8, &u8)| {
        first.is_ascii_lowercase() & second.is_ascii_uppercase()
            | first.is_ascii_digit() & second.is_ascii_alphabetic()
    };
    name.iter().zip(name.rest(1)).map(|pair| usize::from(is_change(pair))).sum::<usize>() * 4
        < name.len().max(1) - usize::from(name.len() == 5 && name[0].is_ascii_uppercase())
        || name.ends_with(b"ById")
}

/// Whether the word at `start`, up to any string in it, is made of names, with operators and brackets that nest.
fn is_spelled(text: &[u8], start: usize) -> bool {
    static CODE: Class = Class::new("0-9a-zA-Z_.:,;()[]{}<>!?&*=$/+|-");
    static RARE: Class = Class::new("!?&*$/+|;=");
    let word = &text[start..find::first(text, start..find::space(text, start..start + MAX_LEN), *b"\"'`\\")];
    if !word.split(|byte| !ALNUM.has(*byte)).all(is_name_like) || !CODE.covers(word) {
        return false;
    }
    let (mut open, mut is_nested, mut rare) = (0u64, true, 0);
    for (at, &byte) in word.iter().enumerate() {
        if let Some(closer) = closer_of(byte).filter(|_| byte != b'<') {
            open = open << 8 | u64::from(closer);
        } else if b")]}".contains(&byte) {
            is_nested &= (open == 0 || open as u8 == byte) && !ALNUM.has(word.at(at + 1));
            open >>= 8;
        }
        rare += usize::from(RARE.has(byte) && ALNUM.has(word.at(at + 1)) && (open == 0 || byte != b'='));
    }
    is_nested && rare < 2
}

/// The shell and files of settings have no expressions, so there a value that looks like one is a password.
fn is_setting(text: &[u8], key: &Key, end: usize) -> bool {
    let name = key.name_in(text);
    let (is_shouted, is_property) = (
        !name.iter().any(u8::is_ascii_lowercase),
        name.contains(&b'.') && !ROOTS.has(&name[..WORD.end(name, 0)]),
    );
    match key.link {
        Link::Equals => is_shouted || is_property || text.has_before(key.start(), "--"),
        Link::Colon => (is_shouted || name.contains(&b'-')) && lines::is_finished(text, end),
        _ => is_property && lines::starts_at(text, key.start()) && lines::is_finished(text, end),
    }
}

/// A path of names, with the operators between them.
struct Path {
    /// Its first name.
    root: Range<usize>,
    end: usize,
}

impl Path {
    fn at(text: &[u8], start: usize) -> Self {
        static NAMES: Class = Class::new("0-9a-zA-Z_.$");
        let first = text.skip_at_most(start, 3, |byte| b"&*!$@(-+_".contains(&byte));
        let root = first..WORD.end_within(text, first, 64);
        let mut end = root.end;
        loop {
            end = NAMES.end_within(text, end, 96);
            match ["::<", "::", "->", "?.", "!.", "!", "?"].iter().find(|step| text.has(end, step)) {
                Some(step) if end - first < 96 => end += step.len(),
                _ => return Self { root, end },
            }
        }
    }

    /// What Java, Go or a macro prints for an object: `a.b.C@1f`, `Token{…`, `vec![…`.
    fn starts_object(&self, text: &[u8]) -> bool {
        let path = &text[self.root.start..self.end];
        match text.at(self.end) {
            b'@' => path.iter().filter(|&&byte| byte == b'.').count() > 1 && reads_as_words(path),
            b'{' => {
                path.len() > 4 && path[0].is_ascii_uppercase() && !DIGIT.meets(path) && reads_as_name(path)
            }
            b'[' => path.ends_with(b"!") && is_plain_word(&text[self.root.clone()]),
            _ => false,
        }
    }

    /// `jwt.PyJWK(`, whatever its arguments are.
    fn calls_method(&self, text: &[u8]) -> bool {
        let (root, rest) = (&text[self.root.clone()], &text[self.root.end..self.end]);
        let is_method = rest.len() > 3 && rest.split(|&byte| byte == b'.').all(|name| LETTER.covers(name));
        text.at(self.end) == b'(' && is_method && root.len() > 2 && root.iter().all(u8::is_ascii_lowercase)
    }

    /// `Blue.Tiger77` and `blue.tiger-77`.
    fn ends_in_number(&self, text: &[u8]) -> bool {
        let digits = DIGIT.start_within(text, self.end, 6);
        let word = &text[WORD.start_within(text, digits, 24)..digits];
        is_plain_word(word)
            && word.len() > 3
            && digits + 2 <= self.end
            && !text.has_before(self.end, "base64")
            || text.at(self.end) == b'-' && DIGIT.end_within(text, self.end + 1, 2) == self.end + 3
    }

    /// `Summer(2024`.
    fn is_word_and_year(&self, text: &[u8]) -> bool {
        let (root, year_end) = (&text[self.root.clone()], DIGIT.end_within(text, self.end + 1, 8));
        let has_year = year_end >= self.end + 3 && !matches!(text.at(year_end), b'a'..=b'f');
        has_year && self.root.end == self.end && is_plain_word(root) && root[0].is_ascii_uppercase()
    }
}

/// A regular expression, a name in brackets, or what compilers and frameworks put first.
fn starts_without_name(text: &[u8], start: usize) -> bool {
    let is_bracketed = || {
        let close = DOTTED.end_within(text, start + 1, 64);
        let is_closed = close > start + 1 && text.has_any(close, &["],", "];", ") =>"]);
        is_closed && is_spelled(text, start + 1) && !DIGIT.meets(&text[start..close])
    };
    match text.at(start) {
        b'/' if text.has(text.skip_at_most(start + 1, 64, |byte| byte != b'/' && byte > b' '), "/.") => true,
        b'[' | b'(' if is_bracketed() => true,
        first => !ALNUM.has(first) && text.has_any(start, NAMELESS_STARTS),
    }
}

/// `blue.horse.tiger` at the end of a line is a value in YAML.
fn is_dotted_phrase(text: &[u8], path: Range<usize>) -> bool {
    let mut words = text[path.clone()].split(|&byte| byte == b'.');
    lines::is_finished(text, path.end)
        && words.clone().count() > 2
        && words.all(|word| word.iter().all(u8::is_ascii_lowercase))
}

/// Whether a call, an index, a generic type or a path of names starts at `start`.
pub(crate) fn is_expression(text: &[u8], key: &Key, start: usize) -> bool {
    let is_spaced = key.link == Link::SpacedEquals || key.link == Link::Colon && is_blank(text.before(start));
    let path = Path::at(text, start);
    // A log of the wire spells the end of each line.
    if text.has(path.end, "[\r]") {
        return false;
    } else if is_spaced && (starts_without_name(text, start) || path.calls_method(text)) {
        return true;
    }
    let (Range { start: first, end: root_end }, end) = (path.root.clone(), path.end);
    let (root, next) = (&text[first..root_end], text.at(end));
    let is_path = end > root_end + 1 && !text.at(root_end + 1).is_ascii_digit();
    let is_opened = b"([<{".contains(&next) || text.has(root_end, "::<");
    if !(is_path || is_opened) || !text.at(first).is_ascii_alphabetic() || !is_spelled(text, first) {
        return path.starts_object(text);
    } else if is_path && ROOTS.has(root) || is_opened && is_quote(text.at(end + 1)) && root.len() > 2 {
        return true;
    } else if is_setting(text, key, end)
        || (is_opened || key.sensitivity == Password) && follows_flag(text, key, start)
        || path.is_word_and_year(text)
        || !is_opened && path.ends_in_number(text)
    {
        return false;
    }
    let is_compound = text[first..end].contains(&b'_')
        || key.sensitivity != Password
            && key.link == Link::Colon
            && is_spaced
            && !is_dotted_phrase(text, first..end)
        || words_backwards(&text[first..end]).any(|word| VARIABLES.has(word));
    if is_opened {
        let rest = &text[end..lines::end_within(text, end, MAX_LEN)];
        let is_closed =
            rest.iter().any(|&byte| Some(byte) == closer_of(next) || byte == b' ' || byte == b'>');
        is_closed
            || is_compound
            || lines::is_finished(text, end + 1)
            || key.link == Link::SpacedEquals && root.len() > 3
    } else {
        // `password=john.doe host=db` is a log's.
        let is_logged = key.link == Link::Equals && text.at(WORD.end_within(text, end + 1, 32)) == b'=';
        let is_ended =
            b",;)}".contains(&next) || is_blank(next) && !lines::is_finished(text, end) && !is_logged;
        // Alone on its line, `john.doe` is as likely a password in a file of settings.
        let is_statement = match key.link {
            _ if key.sensitivity != Password || !lines::is_finished(text, end) => {
                is_compound || key.link == Link::SpacedEquals
            }
            Link::SpacedEquals => is_compound || is_in_statement(text, key) && !DIGIT.has(text.before(end)),
            _ => ends_with_words(&text[first..end], "password".as_bytes()),
        };
        is_statement || is_ended && key.link != Link::Argument
    }
}

fn is_keyword(it: &Candidate<'_>) -> bool {
    let is_struct = it.word[0].is_ascii_uppercase() && it.text.has(it.word_end(), " {");
    it.key.link != Link::Equals && (KEYWORDS.has(it.word) && it.text.at(it.word_end()) == b' ' || is_struct)
}

fn is_lexeme(it: &Candidate<'_>) -> bool {
    it.is_quoted
        && it.name_ends("token")
        && it.key.link == Link::SpacedEquals
        && it.key.sensitivity != Password
        && (it.value.len() < 6 && !it.value.rest(1).contains(&b'@')
            || !ALNUM.meets(it.value)
            || it.value[0] == b'$')
}

fn is_type(it: &Candidate<'_>) -> bool {
    let (text, start) = (it.text, it.range.start);
    if !matches!(it.key.link, Link::Colon | Link::Blank | Link::Cell) {
        return false;
    }
    let first = text.skip_at_most(start, 4, |byte| b"&*[](".contains(&byte));
    let (name, after) = (&text[first..WORD.end_within(text, first, 48)], WORD.end_within(text, first, 48));
    let is_ended =
        (text.at(after) <= b' ' || b",;)]>?[".contains(&text.at(after))) && it.word.len() < name.len() + 12;
    let is_class = || {
        let is_kind =
            words_backwards(name).next().is_some_and(|last| last.len() < name.len() && KINDS.has(last));
        let is_worded = || {
            words_backwards(name).any(|word| VARIABLES.has(word))
                || !DIGIT.meets(name) && reads_as_name(name) && !lines::is_finished(text, after)
        };
        let is_placed = it.key.sensitivity != Password || text.has_any(after, &[" |", " =", " +", ") ->"]);
        is_kind || is_placed && !is_setting(text, it.key, after) && is_name_like(name) && is_worded()
    };
    let is_titled = name.at(0).is_ascii_uppercase()
        && name.iter().any(u8::is_ascii_lowercase)
        && !DIGIT.has(text.before(after));
    text.has_any(start, &["&'", "&mut ", "&dyn ", "&impl "])
        || is_ended && (TYPE_NAMES.has(name) || is_titled && is_class())
}

/// A bare name that stands as a value.
struct Operand<'a> {
    text: &'a [u8],
    key: &'a Key,
    name: &'a [u8],
    end: usize,
    /// It is what the key is called, or the end of that.
    is_own: bool,
    /// Variables that hold a secret are called so.
    is_usual: bool,
    /// It is several words, and no constant that has nothing to do with a secret.
    is_worded: bool,
}

fn is_variable(it: &Candidate<'_>) -> bool {
    let (text, key) = (it.text, it.key);
    let first = text.skip_at_most(it.range.start, 2, |byte| b"&*$@!".contains(&byte));
    let end = WORD.end_within(text, first, 64);
    let name = &text[first..end];
    let is_spelled_name = LETTER.has(name.at(0)) || name.at(0) == b'_';
    if !is_spelled_name || DIGIT.has(text[end - 1]) || key.sensitivity == Phrase || is_setting(text, key, end)
    {
        return false;
    }
    let is_own = it.name.has_before(it.name.len(), str::from_utf8(name).unwrap_or_default());
    let is_usual = is_own || words_backwards(name).next().is_some_and(|last| VARIABLES.has(last));
    // `SuperSecret` is a password, and `TOKEN_BEGIN` and `TokenGenerator` are not.
    let is_about_secret = || {
        words_backwards(name).any(|word| VARIABLES.has(word))
            && (name.contains(&b'_') || key.sensitivity != Password)
    };
    let is_worded = is_worded(name) && (name[0].is_ascii_lowercase() || name[0] == b'_' || is_about_secret());
    let operand = Operand { text, key, name, end, is_own, is_usual, is_worded };
    (!DIGIT.meets(name) || is_worded && is_usual)
        && is_spelled(text, first)
        && match key.link {
            Link::Equals => operand.is_keyword_argument(),
            Link::SpacedEquals => operand.is_assigned(),
            Link::Colon => b" (".contains(&text.before(it.range.start)) && operand.is_member(),
            _ => false,
        }
}

impl Operand<'_> {
    /// A short word is a name as well, unless it may be a password.
    fn is_word(&self) -> bool {
        self.name.len() <= 3 || is_plain_word(self.name) && reads_as_words(self.name)
    }

    /// `connect(password=password)`. What Java prints for an object looks the same, so a password has to be called one.
    fn is_keyword_argument(&self) -> bool {
        let Self { text, key, end, .. } = *self;
        let lead = &text[lines::start_within(text, key.start(), MAX_LEN)..key.start()];
        let is_numbered = DIGIT.has(lead.at(lead.skip_blanks(0)));
        let is_indented = text.has_before(key.start(), "    ")
            || lead.starts_with(b"    ") && !is_numbered && text.has_before(key.start(), ", ");
        let is_closed = is_closed(text, end, false);
        let is_called_password = self.is_own
            || words_backwards(self.name)
                .next()
                .is_some_and(|last| last.has_any(0, &["passw", "passp", "pw"]));
        let is_known = if key.sensitivity == Password && !is_indented {
            is_called_password
        } else {
            self.is_usual || self.is_worded || self.is_word() && is_closed
        };
        is_known
            && (is_indented || lead.contains(&b'(') || self.is_own && is_closed)
            && (is_closed || lines::is_finished(text, end) && (self.is_own || self.is_worded))
    }

    /// `password = entered_password`. A file of settings looks the same, but has no statement around it.
    fn is_assigned(&self) -> bool {
        let Self { text, key, name, end, .. } = *self;
        let is_small = !name[0].is_ascii_uppercase() || name.contains(&b'_');
        let is_name = self.is_usual && is_small || self.is_worded || name.len() <= 3;
        let is_last = lines::is_finished(text, end);
        let is_token = !matches!(key.sensitivity, Password | Likely);
        is_declaration(text, key) && name.len() < 32 && !looks_random(name)
            || is_closed(text, end, true) && (is_name || is_plain_word(name))
            || is_last && is_in_statement(text, key) && (is_name || is_token && is_plain_word(name))
            || is_last
                && is_token
                && self.is_worded
                && words_backwards(name).any(|word| VARIABLES.has(word))
                && key.name_in(text).iter().any(u8::is_ascii_lowercase)
    }

    /// `{ token: accessToken, … }`. YAML looks the same, but has nothing after the value.
    fn is_member(&self) -> bool {
        let Self { text, key, name, end, .. } = *self;
        let is_token = !matches!(key.sensitivity, Password | Likely);
        let is_camel_case = self.is_worded && !name.contains(&b'_');
        if is_closed(text, end, true) {
            self.is_usual
                || self.is_worded
                || name.len() <= 3
                || (is_token || key.quote.is_some()) && is_plain_word(name)
        } else {
            is_token && self.is_usual && (is_camel_case || self.is_own && self.is_worded || name == b"JWT")
        }
    }
}

/// Several words, in snake case or in camel case.
fn is_worded(name: &[u8]) -> bool {
    let has_both_cases =
        || name.iter().any(u8::is_ascii_uppercase) && name.iter().any(u8::is_ascii_lowercase);
    let is_snake = name.contains(&b'_') && !DIGIT.meets(name) && !has_both_cases();
    is_snake
        || reads_as_words(name)
            && words_backwards(name).nth(1).is_some()
            && name.split(|&byte| byte == b'_').all(is_name_like)
}

/// Whether a program's punctuation or an operator follows the name that ends at `end`.
fn is_closed(text: &[u8], end: usize, is_spaced: bool) -> bool {
    const OPERATORS: &[&str] = &[
        "or ", "and ", "if ", "in ", "as ", "|| ", "&& ", "?? ", "? ", "+ ", "| ", "= ", "% ", "== ", "=== ",
        ">= ",
    ];
    let next = text.skip_blanks(end);
    match text.at(next) {
        b',' | b')' | b']' => text.at(next + 1) <= b' ' || b",);:.]}`".contains(&text.at(next + 1)),
        b';' | b'}' => is_spaced && !ALNUM.has(text.at(next + 1)),
        _ => next > end && text.has_any(next, OPERATORS),
    }
}

fn is_declaration(text: &[u8], key: &Key) -> bool {
    let lead = text.skip_blanks_back(key.start());
    matches!(
        &text[WORD.start_within(text, lead, 6)..lead],
        b"let" | b"const" | b"var" | b"mut" | b"val" | b"type"
    )
}

/// A program has to quote a literal, so a bare word that it assigns to a field or an entry is a name.
fn is_assigned_to_field(it: &Candidate<'_>) -> bool {
    let is_entry = it.key.quote.is_some() && it.text.before(it.key.start()) == b'[';
    let is_field = it.name.has_any(0, &["self.", "this.", "cls."])
        || it.name.at(0) == b'.' && it.text.before(it.key.start()) == b')';
    (is_entry || is_field) && it.text.has_before(it.range.start, " = ") && is_plain_word(it.word)
}

/// Whether what stands before a name shows it to be in a program, and not in a file of settings.
fn is_in_statement(text: &[u8], key: &Key) -> bool {
    let (name, lead) = (key.name_in(text), text.skip_blanks_back(key.start()));
    let has_receiver =
        name.has_any(0, &["self.", "this.", "cls."]) || b"$@>[.".contains(&text.before(key.start()));
    has_receiver || b",=".contains(&text.before(lead)) || key.start() - lead >= 4
}
