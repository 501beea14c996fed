//! The words that make a key sensitive, and those that take it back.

use super::Sensitivity::{self, Authorization, Cookie, Credential, Doubtful, Password, SetCookie};
use crate::scan::Place::{self, Anywhere, WordEnd};
use crate::text::Peek;
use crate::text::words::WordSet;

/// Every sensitive key holds one of these, so the scanner looks for nothing else.
pub(crate) const STEMS: &[(&str, Place)] = &[
    ("pass", Anywhere),
    ("pw", Anywhere),
    ("_pat", WordEnd),
    ("psk", WordEnd),
    ("secret", Anywhere),
    ("token", Anywhere),
    ("key", WordEnd),
    ("keys", WordEnd),
    ("auth", WordEnd),
    ("authoriz", Anywhere),
    ("authoris", Anywhere),
    ("authtok", WordEnd),
    ("credential", Anywhere),
    ("creds", WordEnd),
    ("cookie", Anywhere),
    ("sig", WordEnd),
    ("signature", WordEnd),
    ("session", WordEnd),
    ("sessionid", WordEnd),
    ("sessid", WordEnd),
    ("jwt", WordEnd),
    ("otp", WordEnd),
    ("bearer", WordEnd),
];

/// After a sensitive word, these still name the secret itself: `password_confirmation`.
pub(super) static QUALIFIERS: WordSet = WordSet::new(
    "value val string str text plain plaintext clear raw data bytes content contents base b hex pem json
     enc encoded encrypted hash hashed digest old new current previous confirm confirmation again repeat
     prod production staging dev test live primary secondary backup admin root v",
);

/// After a sensitive word, these name something about the secret: `password_file`.
pub(crate) static DESCRIPTORS: WordSet = WordSet::new(
    "file files filename path paths dir directory location name names ref refs reference arn id ids uid uuid
     url uri endpoint host port address addr sock socket server namespace type types kind format encoding
     count counts total sum len length size bits limit max min num number usage used rate budget index idx
     ttl timeout expiry expires expiration expire expired lifetime age at time timestamp date duration interval
     seconds secs ms minutes hours days enabled disabled required optional valid policy mode method algorithm
     alg version prefix suffix header field param parameter label hint prompt source provider store backend
     issuer audience scope scopes status state error errors message reason fingerprint thumbprint checksum
     alias class env var variable stdin command cmd helper selector strength attempts changed java py go rs js",
);

/// Before "key", these make it a credential: `signing_key`, but not `partition_key`.
static KEY_KINDS: WordSet = WordSet::new(
    "api access secret private priv signing sign encryption encrypt decryption crypto master auth app
     application client consumer license licence account shared preshared session subscription service
     admin hmac jwt aes rsa ssh gpg pgp tls ssl deploy webhook integration routingkey unseal recovery root
     functions write ingest sdk security server storage wallet psk",
);

/// Before "token", these make it a unit of text or a place in a list.
static PLAIN_TOKENS: WordSet = WordSet::new(
    "max min num per first last next prev page pagination continuation continue cursor sync resume eos bos pad
     unk sep cls mask stop start end unexpected cancellation cancel idempotency fencing input output",
);

/// Before "secret", these mostly make it the name of a Kubernetes Secret.
static SECRET_OBJECTS: WordSet = WordSet::new("existing pull tls cert certificate ca from external sealed");

/// Words that end in "pass" and are no passwords.
static OTHER_PASSES: WordSet = WordSet::new(
    "bypass compass askpass surpass overpass underpass trespass encompass lowpass highpass sshpass",
);

/// Before "pass", these make it a round of work.
static PLAIN_PASSES: WordSet =
    WordSet::new("first second final last next render forward backward proxy tests by");

/// What a word says about a key, given the word before it.
pub(super) fn sensitivity(word: &[u8], before: &[u8]) -> Option<Sensitivity> {
    let end = word.len();
    let ends = |ending: &str| word.has_before(end, ending);
    let is = |whole: &str| end == whole.len() && ends(whole);
    let follows = |other: &str| before.eq_ignore_ascii_case(other.as_bytes());
    let names_key = |len: usize| KEY_KINDS.has(if end == len { before } else { &word[..end - len] });
    let ends_in_api = |len: usize| word.has_before(end - len, "api");
    Some(match word.last()? | 0x20 {
        b'd' if is("nopasswd") || is("oldpwd") => return None,
        b'd' if ends("pwd") || ends("password") || ends("passwd") => Password,
        b'd' if is("word") && follows("pass") => Password,
        b'd' if ends("sessionid") || ends("sessid") => Doubtful,
        b'd' if is("id") && (follows("session") || follows("secret")) => Doubtful,
        b'e' if ends("passphrase") || ends("passcode") || (is("phrase") && follows("pass")) => Password,
        b'e' if is("setcookie") || (is("cookie") && follows("set")) => SetCookie,
        b'e' if is("cookie") => Cookie,
        b'e' if is("signature") && (follows("amz") || follows("goog")) => Credential,
        b'h' if is("masterauth") => Password,
        b'h' if is("auth") || is("oauth") => Doubtful,
        b'k' if is("psk") || is("authtok") => Password,
        b'l' if ends("credential") => Credential,
        b'n' if ends("token") && !PLAIN_TOKENS.has(if end == 5 { before } else { &word[..end - 5] }) => {
            Credential
        }
        b'n' if is("authorization") || is("authorisation") => Authorization,
        b'n' if is("session") => Doubtful,
        b'p' if is("otp") || is("totp") => Credential,
        b'r' if is("bearer") => Credential,
        b's' if ends("pass") && !OTHER_PASSES.has(word) && !PLAIN_PASSES.has(before) => Password,
        b's' if ends("passwords") => Password,
        b's' if is("cookies") => Cookie,
        b's' if ends("credentials") || is("creds") => Credential,
        b's' if ends("keys") && (names_key(4) || ends_in_api(4)) => Credential,
        b's' if ends("secrets") || ends("tokens") => Doubtful,
        b't' if is("secret") && SECRET_OBJECTS.has(before) => Doubtful,
        b't' if ends("secret") || ends("passwort") => Password,
        b't' if is("jwt") => Credential,
        b't' if is("pat") && !before.is_empty() => Doubtful,
        b'w' if is("pw") && !before.is_empty() || is("rootpw") || is("bindpw") => Password,
        b'y' if ends("passkey") => Password,
        b'y' if ends("key") && (names_key(3) || ends_in_api(3)) => Credential,
        _ => return None,
    })
}

/// Before "key", these make it public or a place in a table.
pub(super) static PLAIN_KEYS: WordSet = WordSet::new(
    "public pub publishable host partition sort primary foreign unique cache idempotency routing object s
     bucket row range hash shard message dedup dedupe group topology lookup index map lock redis trace
     correlation request event project issue resource label tag item record entry job task build site kms",
);
