//! Phrases that a secret stands in: statements, protocol lines, pipelines and error messages.
//!
//! A pattern is a list of parts, with any blanks between them:
//!
//! | Part | Matches |
//! |---|---|
//! | `by/as` | One of these, in any letter case. With `?` at its end, it may be missing. |
//! | `*value` | The same, and the scanner looks for it. Without a star, it looks for the first part. |
//! | `{any}` | One word or string. |
//! | `{name}` | The same, if it is a sensitive name. |
//! | `{secret}`, `{quoted}` | The secret: any value, or only a string. `{user:secret}` leaves the user. |
//! | `...` | Anything, up to the next part. |
//! | `$` | The end of the line. If more parts follow, they are on the next line. |

use super::Link::{self, Argument, Nearby, Place};
use super::rule::RuleId::{self, CommandLine, PrivateKey, SensitiveKey, SqlPassword};

pub(crate) struct Idiom {
    pub(crate) pattern: &'static str,
    pub(crate) rule: RuleId,
    pub(crate) link: Link,
    /// The phrase has to be in capitals, or one of these has to come earlier on the line.
    pub(crate) leads: Option<&'static [&'static str]>,
    #[cfg(test)]
    pub(crate) example: &'static str,
}

macro_rules! idioms {
    ($($rule:ident, $link:ident, $pattern:literal $(after $leads:expr)?, $example:literal;)*) => {
        &[$(Idiom {
            pattern: $pattern,
            rule: $rule,
            link: $link,
            leads: [$(Some($leads),)? None][0],
            #[cfg(test)]
            example: $example,
        }),*]
    };
}

const STATEMENT: &[&str] = &["create ", "alter ", "grant ", "@"];
const CAPITALS: &[&str] = &[];

#[rustfmt::skip]
pub(crate) const IDIOMS: &[Idiom] = idioms! {
    SqlPassword, Argument, "identified by password/values? (? {secret}" after STATEMENT, "create user ada identified by «a1»";
    SqlPassword, Argument, "identified with/via {any} by/as/using password? (? {secret}" after STATEMENT,
        "IDENTIFIED WITH caching_sha2_password BY '«a1»'";
    SqlPassword, Argument, "identified by {any} replace {quoted}", "IDENTIFIED BY '«a1»' REPLACE '«b2»'";
    SqlPassword, Argument, "set *password for {any} = password? (? {quoted}", "SET PASSWORD FOR 'ada'@'%' = '«a1»';";
    SqlPassword, Argument, "identified by $ {quoted}" after STATEMENT, "IDENTIFIED BY\n  '«a1»';";
    SqlPassword, Argument, "password $ {quoted}" after STATEMENT, "alter role ada with password\n  '«a1»';";
    SqlPassword, Argument, "password $$ {secret}" after STATEMENT, "alter role ada password $$«a1$$»";
    SqlPassword, Argument, "crypt ( {quoted} , gen_salt", "select crypt('«a1»', gen_salt('bf'))";
    SqlPassword, Argument, "pgp_sym_encrypt/pgp_sym_decrypt/aes_encrypt/aes_decrypt ( {any} , {quoted}",
        "select pgp_sym_encrypt('note', '«a1»')";
    SensitiveKey, Place, "password is *generated for {any} {secret}", "password is generated for root@localhost: «a1;b(2,»";
    SensitiveKey, Argument, "rocommunity/rwcommunity/trapcommunity {secret}", "rocommunity «letmein» 10.0.0.0/8";
    SensitiveKey, Argument, "snmp-server/snmp-agent/snmp *community read/write? {secret}", "snmp-server community «letmein» RO";
    SensitiveKey, Argument, "isakmp *key 0/6? {secret} address", "crypto isakmp key «letmein» address 10.0.0.1";
    SensitiveKey, Argument, "tacacs-server/radius-server *key 0/7? {secret}", "tacacs-server key «letmein»";
    SensitiveKey, Argument, "key-string 0/7? {secret}", " key-string «letmein»";
    SensitiveKey, Nearby, "username {any} privilege? 1/15? secret {secret} $", "username ada privilege 15 secret «hunter2»";
    SensitiveKey, Nearby, "enable *secret {secret} $", "enable secret «hunter2»";
    SqlPassword, Argument, "pragma *key/rekey = {quoted}", "PRAGMA key = '«letmein»';";
    SensitiveKey, Argument, "rootpw --plaintext/--iscrypted {secret}", "rootpw --plaintext «letmein»";
    SensitiveKey, Argument, "stats *auth {user:secret}", "stats auth admin:«letmein»";
    SensitiveKey, Argument, "auth-pass {any} {secret} $", "sentinel auth-pass main «letmein»";
    SensitiveKey, Place, "setuser {any} ... > {secret}", "ACL SETUSER ada on >«letmein» ~* +@all";
    SensitiveKey, Nearby, "password {any} = {secret} $" after CAPITALS, "PASSWORD elastic = «hunter2»";
    CommandLine, Nearby, "vault *login {secret}", "vault login «hunter2»";
    SensitiveKey, Nearby, "auth plain/login/xoauth2/oauthbearer {secret}" after CAPITALS, "AUTH PLAIN «AGFkYQB0d28xMg==»";
    SensitiveKey, Nearby, "login {any} {secret} $" after CAPITALS, "a001 LOGIN ada «hunter2»";
    CommandLine, Nearby, "auth {any} {secret} $" after CAPITALS, "127.0.0.1:6379> AUTH ada «hunter2»";
    CommandLine, Argument, "auth \" {any} {quoted} $", r#"[0 10.0.0.1:4711] "AUTH" "ada" "«a1»""#;
    CommandLine, Argument, "auth \" {quoted} $", r#"[0 10.0.0.1:4711] "auth" "«a1»""#;
    CommandLine, Nearby, "auth {secret} $" after CAPITALS, "AUTH «hunter2»";
    CommandLine, Argument, "echo -n/-e? {secret} | ... --password-stdin/--stdin/--with-token/--passphrase-fd/kinit",
        "echo -n «a1» | docker login -u ada --password-stdin";
    CommandLine, Argument, "printf '%s'/\"%s\"/%s? {secret} | ... --password-stdin/--stdin/--with-token",
        "printf '%s' '«a 1»' | helm registry login --password-stdin";
    CommandLine, Argument, "echo {secret} | sudo -S", "echo «a1» | sudo -S reboot";
    CommandLine, Argument, "echo {user:secret} | ... chpasswd", "echo 'root:«a1»' | sudo chpasswd";
    CommandLine, Argument, "convertto-securestring -AsPlainText? -Force? -String? {secret}", "ConvertTo-SecureString \"«a1»\"";
    CommandLine, Place, "add-mask :: {secret}", "::add-mask::«a1»";
    CommandLine, Place, "task.setsecret ] {secret}", "##vso[task.setsecret]«a1»";
    CommandLine, Place, "issecret =true ;? ] {secret}", "##vso[task.setvariable variable=dsn;issecret=true]«a1»";
    PrivateKey, Nearby, "client_random/traffic_secret/exporter_secret {any} {secret}", "CLIENT_RANDOM 5f0c «86b5232d»";
    PrivateKey, Nearby, "traffic_ *secret_0 {any} {secret}", "CLIENT_TRAFFIC_SECRET_0 5f0c «86b5232d»";
    SqlPassword, Argument, "{name} = *crypt/md5/sha1/sha2 ( {quoted}", "SET password = crypt('«a1»', gen_salt('bf'))";
    SensitiveKey, Argument, "getconnection/mysqli_connect/mysql_connect/mysqli/pdo/sequelize/plainauth ( {any} , {any} , {quoted}",
        r#"DriverManager.getConnection(url, "root", "«a1»");"#;
    SensitiveKey, Argument, "usernamepasswordauthenticationtoken/auth.basic/wifi.begin/jwt.sign/jwt.encode/jwt.verify/jwt.decode ( {any} , {quoted}",
        "jwt.sign(payload, '«a1»')";
    SensitiveKey, Argument, "secretkeyspec ( {quoted}", r#"new SecretKeySpec("«a1»".getBytes(), "AES")"#;
    SensitiveKey, Argument, "{name} *--value/-value {secret}", "aws ssm put-parameter --name /db/password --value «a1»";
    SensitiveKey, Argument, "auth.user.info/etcdctl_user =/: {user:secret}", "basic.auth.user.info=ada:«a1»";
    SensitiveKey, Argument, "{name} *converting {quoted}", "assigning PASSWORD to Password: converting '«a1»' to type int";
    SensitiveKey, Argument, "duplicate *entry {quoted} for key {name}", "Duplicate entry '«a1»' for key 'users.api_key'";
    SensitiveKey, Argument, "{name} rejected *value [ {secret} ]", "on field 'password': rejected value [«a 1»]; codes";
    SensitiveKey, Argument, "{name} invalid/with/unsupported *value :? {quoted}", "spec.password: Invalid value: \"«a1»\"";
    SensitiveKey, Argument, "value/argument {quoted} for/at flag/option/field/parameter/property/column? {name}",
        "invalid value \"«a1»\" for flag -password";
};

/// After one of these, a list of columns in brackets names the values of the rows that follow.
pub(crate) const STATEMENTS: [&str; 6] = ["insert", "replace", "upsert", "copy", "key", "create table"];

/// What the lines start with that a dump has between a table's definition and its rows.
pub(crate) const DUMP_LINES: &[&str] = &["--", "/*", "lock ", "set ", "alter ", "begin", "start "];
