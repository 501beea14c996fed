//! What tells an id, a digest, a cursor or a public key from a token that nobody listed. They look alike.

use crate::text::Peek;
use crate::text::class::ALNUM;
use crate::text::words::{WordSet, words_backwards};

/// One of the last two words of the name that such a value stands under, or the word before it.
static LABELS: WordSet = WordSet::new(
    "id ids uid uuid guid cid kid oid eid rid etag tag digest digests hash hashes sha md checksum sum crc integrity
     fingerprint thumbprint signature sig nonce challenge cursor marker after before continue continuation page next
     prev previous offset position checkpoint iterator revision rev version commit request trace span correlation
     idempotency public pub pubkey publickey publishable site sitekey cert certificate crt ca modulus n e x y t ski aki
     address addr account wallet tx txid image icon font logo name subject sub jti state ray via boundary accept
     websocket pin ssh rsa dss ed nistp ecdsa dkim verification match amz receipt handle upload job task run file
     folder document doc sheet spreadsheet blob etags class module symbol function mangled sourcemap mappings peer fbclid gclid msclkid",
);

/// The prefixes of providers' ids.
static ID_PREFIXES: WordSet = WordSet::new(
    "ch cus pi pm py re in ii il si sub seti evt req txn tr po ba src card acct price prod plan cs cn dp fr pk pub
     msg toolu srvtoolu call chatcmpl cmpl resp run thread asst step file batch ft ftjob vs org proj user usr team
     ws wf exec job task trace span dpl prj env id ord inv sess conv sha sha1 sha256 sha384 sha512 md5 age1 nonce",
);

/// A prefix with one of these words says that a token follows, so a shorter or a one-case body is enough.
pub(crate) const ANNOUNCERS: &str = "sk ak key keys tok token secret sec api apikey pat live auth access";
static TOKEN_PREFIXES: WordSet = WordSet::new(ANNOUNCERS);

/// How the base64 of public data begins: certificates and public keys, images, fonts and archives, ids that are
/// derived from content, and names that compilers mangle.
const PUBLIC_STARTS: &[&str] = &[
    "MII",
    "MIG",
    "MFkw",
    "MFww",
    "MHYw",
    "MCowBQ",
    "MEUC",
    "MEQC",
    "MEYC",
    "AAAAB3Nza",
    "AAAAC3Nza",
    "AAAAE2Vj",
    "AAAAGnNr",
    "AAAAInNr",
    "iVBORw0",
    "R0lGOD",
    "/9j/",
    "UklGR",
    "AAABAA",
    "d09GR",
    "d09GM",
    "H4sI",
    "UEsDB",
    "JVBER",
    "AGFzbQ",
    "12D3Koo",
    "did:",
    "z6Mk",
    "_Z",
    "__Z",
    "_RN",
];

/// What stands right before a digest or a document's id.
const LEADS: &[&str] = &[
    "h1:",
    "/d/",
    "/d/e/",
    "/folders/",
    "/ipfs/",
    "/operations/",
    "public key: ",
    "/tx/",
    "base64,",
    "/nix/store/",
    "!",
    "$",
];

/// The name that the token at `start` stands under, if any.
pub(crate) fn label_of(text: &[u8], start: usize) -> &[u8] {
    let end = text.skip_back(start, 24, |byte| b" \t\"'`:=>(|".contains(&byte));
    let limit = if end < start { 48 } else { 0 };
    &text[text.skip_back(end, limit, |byte| ALNUM.has(byte) || b"_.-".contains(&byte))..end]
}

/// Whether the token at `start` is named as evidence by the text before it.
pub(crate) fn is_labelled(text: &[u8], start: usize) -> bool {
    // In `X-Request-Token` and `file_key`, the last word decides.
    let mut words = words_backwards(label_of(text, start)).take(2).enumerate();
    let is_named = words.any(|(index, word)| LABELS.has(word) && (index == 0 || word.len() > 2));
    is_named || LEADS.iter().any(|lead| text.has_before(start, lead))
}

pub(crate) fn is_public(word: &[u8]) -> bool {
    let is_content_id = word.len() == 46 && word.starts_with(b"Qm");
    is_content_id || PUBLIC_STARTS.iter().any(|start| word.starts_with(start.as_bytes()))
}

/// What a token's prefix says: `Some(true)` for a secret, and `Some(false)` for an id.
pub(crate) fn says_secret(prefix: &[u8]) -> Option<bool> {
    let mut words = prefix.split(|byte| !ALNUM.has(*byte));
    let is_named_secret =
        words.clone().any(|word| matches!(word, b"secret" | b"key" | b"tok" | b"token" | b"sk"));
    if ID_PREFIXES.has(words.clone().next()?) && !is_named_secret {
        return Some(false);
    }
    words.any(|word| TOKEN_PREFIXES.has(word)).then_some(true)
}
