//! Inputs built to be slow: each repeats what makes one detector work hardest.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// Each input's name, and about `len` bytes of it.
pub fn inputs(len: usize) -> Vec<(&'static str, String)> {
    units().map(|(name, unit)| (name, unit.repeat(len / unit.len()))).collect()
}

/// Each input's name, and what it repeats.
pub fn units() -> impl Iterator<Item = (&'static str, String)> {
    let twice_encoded = BASE64_STANDARD.encode(BASE64_STANDARD.encode("pwd=a pwd=b pwd=c")) + " ";
    let units = [
        ("shortest secrets", "pwd=a "),
        ("shortest secrets, a line each", "pwd=a\n"),
        ("quoted secrets", "pwd=\"a\" "),
        ("keys without values", "pwd "),
        ("keys on empty lines", "pwd:\n"),
        ("keys in one word", "sig=key="),
        ("doubtful keys", "auth=a "),
        ("stems in one word", "pw"),
        ("harmless values", "token=${a} "),
        ("open templates", "auth=${ "),
        ("open quotes", "pwd='a\n"),
        ("open lists", "auth=["),
        ("name fields", "name:pwd "),
        ("cookies", "cookie:a=b;"),
        ("token prefixes", "ghp_-"),
        ("short prefixes", "s.00."),
        ("tokens in one word", "ghp_a1B2c3D4e5F6g7H8i9J0-"),
        ("wordy tokens", "sk-ant-tree-"),
        ("jwt headers", "eyJ-"),
        ("hash prefixes", "$6$ "),
        ("url schemes", "://"),
        ("urls without hosts", "://a:b"),
        ("flags", " -p"),
        ("flags of a program", "mysql -pa "),
        ("sql", "identified by "),
        ("inserted rows", "(pwd)values('a'),"),
        ("key armour", "-----BEGIN PRIVATE KEY-----\n"),
        ("key endings", "-END PRIVATE KEY--"),
        ("data fields", "data:\n"),
        ("nested data", "\"data\":{"),
        ("escapes", "\\n"),
        ("colour codes", "\x1b[m"),
        ("percent escapes", "%25 "),
        ("base64 of text", "YWJjZGVmZ2hpamts "),
        // Found by the `slow` benchmark. In the first few, each mask changes the verdict next to it.
        ("masks that uncover secrets", "- -password \\n"),
        ("masks that join words", ". PASS:\\n"),
        ("paths that hold keys", "PWD=/h"),
        ("secrets beside escapes", "pwd:u,auth=%20"),
        ("stray quotes", " 'PASS"),
        ("piped passwords", "pass : e| sudo -S"),
        ("keys in a word that ends its line", "ne:pwd09"),
        ("escaped quotes after keys", "token:a b\\\"}"),
        ("stray closing brackets", "mysql -pa} "),
        ("programs among arguments", "mysql -p2- ('a,o''r = }:"),
        ("headings on one line", "  PASS "),
        ("secrets in base64 in base64", &twice_encoded),
    ];
    units.map(|(name, unit)| (name, unit.to_owned())).into_iter()
}
