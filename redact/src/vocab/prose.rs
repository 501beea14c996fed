//! The words of messages and of source code, which follow a sensitive name without being its value.

use crate::text::class::is_blank;
use crate::text::words::{WordSet, is_plain_word};
use crate::text::{Peek, lines};

/// Words that start the rest of a message, as in "invalid password: must be longer".
static MESSAGE_WORDS: WordSet = WordSet::new(
    "a an the this that it its is was are were be been has have had not no must should cannot can could does
     did do will would may for from of to in on at by with and or if too please see use using unable failed
     failure error errors invalid incorrect wrong bad missing expired expires required denied rejected refused
     revoked unknown unexpected unauthorized forbidden permission access context connection timeout timed
     open read write get put post dial stat rpc secret secrets password token user value field file key
     authentication authorization signature length minimum maximum contains already only ok success
     successful successfully valid accepted changed updated reset set found provided present mismatch needs
     none empty cached loaded created deleted skipping retrying request response server client operation
     policy prompt login change check expiry verification validation hash manager store less as when which while
     elif else class case except your you we optional either whether instead then but via per random option options return returns
     still creation destruction modifications refreshing converting",
);

/// Message words that are a whole message, as in "token: expired".
pub(crate) static VERDICTS: WordSet = WordSet::new(
    "invalid_grant invalid_token invalid_client invalid_request invalid incorrect wrong missing expired denied rejected refused revoked unknown unauthorized forbidden
     failed error ok valid accepted changed updated mismatch success set present provided eof creating destroying modifying reading",
);

/// Between a name and its value: "the password is …", "API key provided: …".
pub(crate) static FILLERS: WordSet =
    WordSet::new("is are was provided given used supplied ist lautet est es é");

/// Between a name and whose it is: "password for ada: …".
pub(crate) static OWNERS: WordSet =
    WordSet::new("for to of für voor pour para per do da de del du di от для");

/// What source code puts between a name and a literal that may become its value.
pub(crate) const BRIDGES: &[&str] = &[
    "||=",
    "??=",
    "+=",
    "||",
    "??",
    "?:",
    "or ",
    "in (",
    "{ get; set; } =",
    ".unwrap_or(",
    ".unwrap_or_else(|_|",
    ".orElse(",
    ".sendKeys(",
    ".send_keys(",
    ".type(",
    ".fill(",
];

/// These take a name and then its value: `put("password", "…")`.
pub(crate) static PUTTERS: WordSet = WordSet::new(
    "define put putstring set setproperty setenv setitem setheader addheader header setparameter addparameter string
     set_config",
);

/// In a statement about a secret, a literal may be it after one of these, or under a label that ends in one of the next.
pub(crate) const LITERAL_LEADS: &[&str] = &["\" to", " default"];
pub(crate) static LITERAL_LABELS: WordSet = WordSet::new("default value with text");

/// These stand between a literal and the name that comes after it: `"…".equals(password)`.
pub(crate) static REVERSERS: WordSet = WordSet::new("equals equalsignorecase forkey forhttpheaderfield");

/// A log's levels, which differ between lines that have the same margin.
pub(crate) static LEVELS: WordSet = WordSet::new(
    "trace debug info notice warn warning error fatal critical severe dbg inf wrn err stdout stderr",
);

/// What follows `NAME=value` on a shell line.
pub(crate) static COMMANDS: WordSet = WordSet::new(
    "psql pg_dump pg_restore pg_dumpall mysql mysqldump redis-cli make npm npx yarn node python python3 go
     cargo java docker kubectl helm terraform bash sh sudo env exec curl aws rails bundle php ruby sshpass
     ansible-playbook restic borg",
);

/// The short names, and the first words of the longer ones, in connection strings and forms.
pub(crate) static FIELD_STARTS: WordSet = WordSet::new(
    "initial data user integrated persist connect connection command trust trusted application max min
     maximum minimum multiple multi ssl network packet workstation failover current column load extended
     include search default keep allow convert character char jet server host pool no id db uid pwd dsn ttl",
);

/// Types that debug output wraps a value in, as in `Some("…")`.
pub(crate) static WRAPPERS: WordSet = WordSet::new(
    "some ok string str secret secretstr secretbytes secretstring securestring sensitive password token map byte
     apikey optional value zeroizing bytes bytearray headervalue text literal uint char list array slice vec",
);

pub(crate) static TYPE_NAMES: WordSet = WordSet::new(
    "string str &str bytes bool boolean int integer number float secretstr secretstring securestring any object
     dict list buffer unknown never void u8 u16 u32 u64 usize i32 i64 text varchar char",
);

/// No record has one of these where an item would stand, so what has is a program.
pub(crate) static STATEMENT_WORDS: WordSet =
    WordSet::new("const let var return if else async function await throw void lambda");

pub(crate) fn is_message_word(word: &[u8]) -> bool {
    is_plain_word(word) && MESSAGE_WORDS.has(word)
}

/// Whether all that stands before `at` on its line could be a margin, and not a sentence or an expression.
///
/// A line that has no neighbours cannot show its margin, and a margin can be nearly anything. So this rules out only
/// what is plainly something else.
pub(crate) fn starts_text(text: &[u8], at: usize) -> bool {
    let end = text.skip_back(at, 256, |byte| is_blank(byte) || byte == b'-');
    let word_before = |end: usize| text.skip_back(end, 24, |byte| byte > b' ')..end;
    let word = word_before(end);
    if lines::starts_at(text, end) {
        return true;
    } else if word.len() == 1 && text[word.start].is_ascii_uppercase() || !is_plain_word(&text[word.clone()])
    {
        return !b",({[=;&?.".contains(&text.before(end))
            && !text.has_before(end, ") ->")
            && (end < at || text.before(end) != b'/');
    }
    let is_verb = text.has_before(end, "ed") || text.has_before(end, "ing");
    let follows_word = is_plain_word(&text[word_before(text.skip_blanks_back(word.start))]);
    !(is_verb || follows_word || MESSAGE_WORDS.has(&text[word]))
}
