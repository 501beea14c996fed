//! Hardware keys, played by a token in software that is written from OpenSSH's PROTOCOL.u2f and PROTOCOL.sshsig.

use base64::prelude::*;
use ed25519_dalek::Signer as _;
use sha2::{Digest as _, Sha256, Sha512};

use crate::support::*;

const KEY_TYPE: &[u8] = b"sk-ssh-ed25519@openssh.com";

#[derive(Clone, Copy)]
pub(crate) struct Token {
    application: &'static str,
    signed_flags: u8,
    shown_flags: u8,
}

fn strings(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u32).to_be_bytes(), *part].concat()).collect()
}

impl Token {
    pub(crate) fn touched() -> Self {
        Self { application: "ssh:", signed_flags: 1, shown_flags: 1 }
    }

    fn secret() -> ed25519_dalek::SigningKey {
        ed25519_dalek::SigningKey::from_bytes(&[9; 32])
    }

    fn blob(&self) -> Vec<u8> {
        strings(&[KEY_TYPE, Self::secret().verifying_key().as_bytes(), self.application.as_bytes()])
    }

    pub(crate) fn public_key(&self) -> String {
        format!("sk-ssh-ed25519@openssh.com {}", BASE64_STANDARD.encode(self.blob()))
    }
}

impl Signer for Token {
    fn sign(&self, namespace: &str, message: &[u8]) -> Result<Signature, SignError> {
        let (terms, counter) = (strings(&[namespace.as_bytes(), b"", b"sha512"]), [0, 0, 0, 7]);
        let asked = [b"SSHSIG", &terms[..], &strings(&[&Sha512::digest(message)])].concat();
        let signed =
            [&Sha256::digest(self.application)[..], &[self.signed_flags], &counter, &Sha256::digest(asked)];
        let raw = Self::secret().sign(&signed.concat()).to_bytes();
        let signature = [&strings(&[KEY_TYPE, &raw])[..], &[self.shown_flags], &counter].concat();
        let whole =
            [&b"SSHSIG\0\0\0\x01"[..], &strings(&[&self.blob()]), &terms, &strings(&[&signature])].concat();
        Ok(armored(&whole).parse()?)
    }
}

pub(crate) fn approvers_with_a_token() -> Approvers {
    let [alice, bob] = ["alice", "bob"].map(|name| key(name).public_key());
    Approvers::from_allowed_signers(&format!(
        "alice {alice}\nbob {bob}\ncarol {}",
        Token::touched().public_key()
    ))
    .unwrap()
}

fn signed_with(signer: &dyn Signer, mut envelope: Envelope) -> Envelope {
    envelope.sign(signer).unwrap();
    envelope.to_string().parse().unwrap()
}

#[test]
fn a_hardware_key_counts_only_when_turned_on_and_touched() {
    let envelope = World::new().proposed("web");
    let on = || approvers_with_a_token().allow_hardware_keys();
    let by = |token: Token| signed_with(&token, envelope.clone());
    assert_eq!(validate(approvers_with_a_token(), 1, &by(Token::touched())), Err(Refusal::HardwareKeysOff));
    assert_eq!((approvers_with_a_token().warnings().len(), on().warnings().len()), (1, 0));
    for flags in 0..=7 {
        let expected = if flags % 2 == 1 { Ok(vec!["carol".to_owned()]) } else { Err(Refusal::NotTouched) };
        assert_eq!(
            validate(on(), 1, &by(Token { signed_flags: flags, shown_flags: flags, ..Token::touched() })),
            expected
        );
    }
    assert_eq!(
        validate(on(), 1, &by(Token { signed_flags: 0, ..Token::touched() })),
        Err(Refusal::BadSignature)
    );
    assert_eq!(
        validate(on(), 1, &by(Token { application: "ssh:other", ..Token::touched() })),
        Err(Refusal::NoAuthority)
    );
    // The same Ed25519 key, with no device around it.
    let bare = signed_with(&SigningKey::from_seed(&[9; 32]), envelope.clone());
    assert_eq!(validate(on(), 1, &bare), Err(Refusal::NoAuthority));
}

#[test]
fn its_signatures_are_stored_in_entries_that_0_1_0_calls_newer() {
    let world = World::new();
    let gate = world.replica_with(|gate| gate.approvers(approvers_with_a_token().allow_hardware_keys()));
    let by_token = |instance| signed_with(&Token::touched(), world.proposed(instance));
    let (stored, carried, mut denied) = (by_token("a"), by_token("b"), world.proposed("c"));
    denied.deny(&Token::touched(), "carol", start()).unwrap();
    assert_eq!(gate.decide(&stored).unwrap(), Standing::Ready);
    assert!(gate.claim(&carried, &Facts::new()).is_ok());
    assert_eq!(gate.decide(&denied).unwrap(), Standing::Denied { by: "carol".into() });
    assert_eq!(world.newer_kinds(), ["approved", "claimed", "denied"]);
    // Turning them off again takes back what they approved.
    let off = world.replica_with(|gate| gate.approvers(approvers_with_a_token()));
    assert_eq!(refusal(off.claim(&stored, &Facts::new())), Refusal::HardwareKeysOff);
}

#[test]
fn a_hardware_key_under_a_pattern_gives_no_authority() {
    let file = format!("alice {}\n* {}", key("alice").public_key(), Token::touched().public_key());
    let approvers = Approvers::from_allowed_signers(&file).unwrap().allow_hardware_keys();
    let envelope = signed_with(&Token::touched(), World::new().proposed("web"));
    assert_eq!(validate(approvers, 1, &envelope), Err(Refusal::NoAuthority));
}

/// It would have no flags, and so could not say that the device was left untouched.
#[test]
fn a_hardware_keys_signature_cannot_be_of_the_plain_kind() {
    let (key, plain) = (Token::touched().blob(), strings(&[b"ssh-ed25519", &[0; 64]]));
    let parts = strings(&[&key, APPROVAL_NAMESPACE.as_bytes(), b"", b"sha512", &plain]);
    assert!(armored(&[&b"SSHSIG\0\0\0\x01"[..], &parts].concat()).parse::<Signature>().is_err());
}
