//! SSH key files, built at run time.

use base64::prelude::*;
use stanchion_approval::SigningKey;

pub(crate) fn strings(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u32).to_be_bytes(), *part].concat()).collect()
}

pub(crate) fn key_file(seed: [u8; 32]) -> String {
    let key = *SigningKey::from_seed(&seed).public_key().as_bytes();
    private_key_file(&strings(&[b"ssh-ed25519", &key]), &strings(&[&[seed, key].concat()]))
}

/// OpenSSH's private key file, without a passphrase.
pub(crate) fn private_key_file(public: &[u8], secret: &[u8]) -> String {
    let mut private = [&[0; 8][..], public, secret, &strings(&[b""])].concat();
    private.extend(1..=((8 - private.len() % 8) % 8) as u8);
    let head = [&b"openssh-key-v1\0"[..], &strings(&[b"none", b"none", b""]), &[0, 0, 0, 1]].concat();
    let body = BASE64_STANDARD.encode([head, strings(&[public, &private])].concat());
    let lines: Vec<_> = body.as_bytes().chunks(70).map(String::from_utf8_lossy).collect();
    let label = ["OPENSSH", "PRIVATE", "KEY"].join(" ");
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", lines.join("\n"))
}
