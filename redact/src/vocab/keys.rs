//! The words that make a name sensitive, and those that take it back.

use self::Sensitivity::*;
use super::rule::RuleId;
use crate::text::words::WordSet;

/// What a name says about its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sensitivity {
    /// Chosen by a person, so it can be any text.
    Password,
    /// Generated, so it is one word.
    Credential,
    Authorization,
    Cookie,
    SetCookie,
    /// Six plain words or more.
    Phrase,
    /// Four digits or more.
    Pin,
    /// The word has other meanings, so the value has to look like a password.
    Likely,
    /// Holds a secret only sometimes, so the value has to look generated.
    Doubtful,
}

impl Sensitivity {
    pub(crate) fn rule(self) -> RuleId {
        match self {
            Authorization => RuleId::AuthorizationHeader,
            Cookie | SetCookie => RuleId::Cookie,
            _ => RuleId::SensitiveKey,
        }
    }

    /// Whether the name alone makes a value secret, whatever it looks like.
    pub(crate) fn is_sure(self) -> bool {
        !matches!(self, Phrase | Pin | Likely | Doubtful)
    }
}

/// The last word of a name, in lower case, and what it means.
pub(crate) struct Row {
    pub(crate) words: &'static str,
    /// If there are any, the row holds only after one of these, and then comes before the word's own row.
    pub(crate) after: &'static str,
    pub(crate) means: Option<Sensitivity>,
    /// It also ends a longer word, as in `PGPASSWORD`.
    pub(crate) is_glued: bool,
}

const fn row(means: Sensitivity, words: &'static str) -> Row {
    Row { words, after: "", means: Some(means), is_glued: false }
}

const fn plain(words: &'static str) -> Row {
    Row { words, after: "", means: None, is_glued: false }
}

impl Row {
    const fn after(self, after: &'static str) -> Self {
        Self { after, ..self }
    }

    const fn glued(self) -> Self {
        Self { is_glued: true, ..self }
    }
}

/// These are looked for anywhere in a name, so that other words may follow them, as in `API_TOKEN_STAGING`.
/// Every other word has to end its name.
pub(crate) const STEMS: [&str; 13] =
    ["pass", "pwd", "secr", "toke", "key", "auth", "cred", "jwt", "otp", "psk", "cook", "sess", "bear"];

#[rustfmt::skip]
pub(crate) const ROWS: &[Row] = &[
    // Passwords, abbreviated and misspelt.
    row(Password, "password passwords passwd pwd pass passphrase passcode passkey secret pswd psk").glued(),
    row(Password, "psw pswrd passw passwrd passwor pasword paswd pssword psswd psswrd pword pwrd passord passowrd
                   passward passworld passsword passwrod pasworld pasw authtok masterauth secrect secert scret
                   secrete userpwd"),
    row(Password, "word phrase code").after("pass"),
    row(Password, "pw").after("db root bind admin user smtp mail ldap mysql sql ftp proxy redis app api auth key store new old"),
    row(Password, "auth").after("redis rediscli"),
    row(Likely, "pw"),
    plain("nopasswd oldpwd chpasswd htpasswd smbpasswd mkpasswd gpasswd ldappasswd slappasswd vncpasswd"),
    plain("pass").after("by com ask sur over under tres encom fastcgi uwsgi grpc scgi"),
    row(Likely, "pass").after("low high band all multi first second third final last next render forward backward proxy tests
        single one two each this another every per on should will must to not can compile optimization shadow main"),
    row(Likely, "password").after("forgot forgotten reset change has no use need needs ask require requires show invalid
        missing incorrect wrong is"),
    plain("secret").after("is has"),
    plain("credential").after("load"),
    // Before "secret", these mostly make it the name of a Kubernetes Secret.
    row(Doubtful, "secret").after("existing pull tls cert certificate ca from external sealed"),
    row(Doubtful, "secrets tokens").glued(),

    // The same in other languages.
    row(Password, "passwort kennwort wachtwoord contraseña contrasena senha şifre parola hasło haslo lösenord losenord
                   salasana heslo adgangskode jelszó motdepasse matkhau katasandi").glued(),
    row(Password, "sifre mdp mima parol geheimnis secreto segredo segreto sekret"),
    row(Password, "passe").after("de palavra"),
    row(Password, "sandi").after("kata"),
    row(Password, "khẩu khau").after("mật mat"),
    row(Password, "пароль пароля секрет 密码 密碼 口令 暗号 パスワード パスフレーズ 暗証番号 シークレット 비밀번호 비번 암호 패스워드
                   시크릿 पासवर्ड পাসওয়ার্ড รหัสผ่าน סיסמה گذرواژه پسورد").glued(),
    row(Password, "المرور السر مرور سر").after("كلمة"),
    row(Password, "عبور").after("رمز"),
    row(Password, "ورڈ").after("پاس"),
    row(Credential, "токен 令牌 密钥 密鑰 秘钥 私钥 金鑰 凭证 トークン 秘密鍵 토큰 비밀키 टोकन টোকেন jeton").glued(),
    row(Credential, "secreta secrète").after("clave chave clé"),
    row(Credential, "доступа").after("ключ токен"),
    row(Credential, "الوصول").after("رمز مفتاح"),
    row(Likely, "clave"),
    row(Doubtful, "ключ キー 키 कुंजी চাবি مفتاح schlüssel clé").glued(),
    row(Doubtful, "schluessel chave chiave kunci anahtar sleutel klucz"),

    // Tokens and keys.
    row(Credential, "token credential credentials apikey apikeys").glued(),
    row(Credential, "creds jwt bearer toekn tkn"),
    plain("token").after("max min num per first last next prev previous page pagination continuation continue cursor
                          sync resume eos bos pad unk sep cls mask stop start end unexpected cancellation cancel
                          idempotency fencing input output forward backward change delta skip marker lock"),
    row(Credential, "key keys").after("api access secret private priv signing sign encryption encrypt enc decryption
                                       crypto master auth authentication authorization app application client consumer
                                       license licence account shared preshared session subscription service admin hmac
                                       jwt aes rsa ssh gpg pgp tls ssl deploy webhook integration unseal recovery root
                                       functions write ingest sdk security server storage wallet psk activation wpa or
                                       validation"),
    plain("key keys").after("public pub publishable host partition sort foreign unique cache idempotency object
                             s bucket row range hash shard message dedup dedupe group topology lookup index map lock
                             redis trace correlation request event issue resource label tag item record entry
                             job task build site kms websocket verify verifying surrogate"),
    row(Doubtful, "key keys"),
    // A database's is an id, and Azure's is a secret.
    row(Doubtful, "key").after("primary"),
    row(Credential, "material").after("key"),
    row(Credential, "team").after("honeycomb"),
    row(Doubtful, "auth oauth session sid api login license licence salt pepper seed hmac encrypt"),
    row(Credential, "salt").after("nonce auth in"),
    row(Doubtful, "sessionid sessid").glued(),
    row(Doubtful, "id").after("session secret"),
    row(Doubtful, "pat"),
    row(Likely, "priv"),
    row(Credential, "signature").after("amz goog"),
    row(Likely, "code").after("access auth authorization activation recovery backup"),

    // Headers.
    row(Authorization, "authorization authorisation"),
    row(Cookie, "cookie cookies"),
    row(SetCookie, "setcookie"),
    row(SetCookie, "cookie").after("set"),

    // Short codes, phrases and communities.
    row(Pin, "pin pincode cvv cvc puk"),
    row(Pin, "code").after("pin security verification"),
    plain("pin").after("gpio led data clock cs reset output input"),
    row(Credential, "otp totp"),
    row(Phrase, "mnemonic seedphrase"),
    row(Phrase, "phrase words").after("seed recovery mnemonic secret backup wallet"),
    row(Password, "community").after("snmp ro rw read write trap"),
    row(Likely, "community"),
];

/// After a sensitive word, these still name the secret itself: `password_confirmation`.
pub(crate) static QUALIFIERS: WordSet = WordSet::new(
    "value val string str text plain plaintext clear raw data bytes content contents base b hex pem json
     enc encoded encrypted hash hashed digest old new current previous next confirm confirmation again repeat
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
     alias class env var variable stdin command cmd helper selector strength attempts changed java py go rs js
     title description placeholder pattern regex user username email owner region identifier sha encryption hasher scheme",
);

/// In a URL's query, these are credentials too. Elsewhere a signature proves something and opens nothing.
pub(crate) const PARAMETERS: [(&str, Sensitivity, RuleId); 4] = [
    ("sig", Credential, RuleId::SignedUrl),
    ("signature", Credential, RuleId::SignedUrl),
    ("code", Doubtful, RuleId::SensitiveKey),
    ("appid", Doubtful, RuleId::SensitiveKey),
];

/// What an `Authorization` header names before its credentials.
pub(crate) static SCHEMES: WordSet = WordSet::new(
    "basic bearer digest negotiate ntlm token oauth hmac hawk dpop apikey api-key key ssws splunk bot jwt
     signature aws aws4-hmac-sha256 sharedkey sharedkeylite sharedaccesssignature googlelogin klaviyo-api-key",
);

/// These take a user and then a password: `HTTPBasicAuth("ada", "…")`, `auth=ada:…`.
pub(crate) static USER_PAIRS: WordSet =
    WordSet::new("auth credential credentials creds authentication login authenticate");

/// These users have a slash before their password, where others have a colon.
pub(crate) const SLASHED_USERS: &[&str] = &["neo4j/"];

/// These end too many words to be looked for alone, so each is found together with the word before it.
pub(crate) const COMMON_WORDS: [&str; 4] = ["id", "code", "team", "material"];

/// No sentence has one of these, so the word after it is its value, whatever that holds.
pub(crate) static DIRECTIVES: WordSet = WordSet::new("requirepass masterauth");

/// A function with one of these words in its name may be given a secret.
pub(crate) static CREDENTIAL_CALLS: WordSet =
    WordSet::new("auth credential credentials creds authentication login token secret hmac encrypt");
/// So may one whose name ends in one of these, which are no sensitive words themselves.
pub(crate) const OTHER_CALLS: &str =
    "connect connection authenticate signin ftp ldap_bind simple_bind_s create_superuser
    hashpw bcrypt.hash bcrypt.hashsync decrypt hmac.new signwith cookieparser cookiestore pw_set __construct";

/// After one of these, a blank is enough to give a name its value: `ENV NAME value`.
pub(crate) static SETTERS: WordSet = WordSet::new(
    "setx setenv proxy_set_header add_header grpc_set_header fastcgi_param uwsgi_param set-header add-header define",
);

/// A flag that starts so takes no value.
pub(crate) const SWITCHES: &[&str] =
    &["no-", "ask-", "skip-", "without-", "show-", "prompt-", "with-registry-"];

/// Whether a word is one of those in the rows.
pub(crate) fn is_key_word(word: &[u8]) -> bool {
    ROWS.iter()
        .flat_map(|row| row.words.split_ascii_whitespace())
        .any(|own| own.as_bytes().eq_ignore_ascii_case(word))
}

/// Whether a word beside a sensitive one is more likely the heading of another column than a value.
pub(crate) fn is_usual_heading(word: &[u8]) -> bool {
    static HEADINGS: WordSet =
        WordSet::new("login account role note notes comment salt created updated value hash");
    HEADINGS.has(word) || DESCRIPTORS.has(word)
}
