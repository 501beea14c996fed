//! Ed25519 SSH keys, in a file or in hardware, and signatures in the format of `ssh-keygen -Y sign`.
//!
//! A hardware key (`sk-ssh-ed25519`) signs a digest of the message together with a byte of flags and a counter.
//! One flag says that the device was touched, and only a signature with that flag is accepted.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{Signer as _, VerifyingKey};
use sha2::{Digest as _, Sha256};
use ssh_key::public::{Ed25519PublicKey, KeyData};
use ssh_key::{Algorithm, HashAlg, LineEnding, SshSig};

use crate::Invalid;

const NOT_A_SIGNATURE: Invalid = Invalid::Malformed("an Ed25519 signature from `ssh-keygen -Y sign`");
/// FIDO's "user present" flag.
const TOUCHED: u8 = 0x01;

/// Makes SSH signatures: a key in memory, an agent, or a key service.
pub trait Signer {
    /// Signs as `ssh-keygen -Y sign -n NAMESPACE` would.
    fn sign(&self, namespace: &str, message: &[u8]) -> Result<Signature, SignError>;
}

/// Why nothing was signed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SignError {
    /// What was to be signed, or what the signer returned, cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The signer's own error.
    #[error("the signer failed: {0}")]
    Signer(Box<dyn std::error::Error + Send + Sync>),
}

/// An Ed25519 public key, written `ssh-ed25519 AAAA…`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    /// A key from the 32 bytes of RFC 8032, as key services give it.
    pub fn from_bytes(bytes: &[u8; 32]) -> Result<Self, Invalid> {
        // Anyone can make a signature that a weak key accepts.
        let key = VerifyingKey::from_bytes(bytes).ok().filter(|key| !key.is_weak());
        key.map(Self).ok_or(Invalid::Malformed("a sound Ed25519 public key"))
    }

    /// The 32 bytes of RFC 8032.
    pub fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    pub(crate) fn verifies(&self, namespace: &str, message: &[u8], signature: &Signature) -> bool {
        let ssh = &signature.ssh;
        let signed = SshSig::signed_data(namespace, ssh.hash_alg(), message);
        let (Ok(mut signed), Some((raw, from_device))) = (signed, signature.parts()) else { return false };
        if let Some(key) = signature.key().sk_ed25519() {
            signed = [&Sha256::digest(key.application()), from_device, &Sha256::digest(signed)].concat();
        }
        ed25519_of(signature.key()) == Some(self.as_bytes())
            && ssh.namespace() == namespace
            && self.0.verify_strict(&signed, &raw.into()).is_ok()
    }

    pub(super) fn key_data(&self) -> KeyData {
        KeyData::Ed25519(Ed25519PublicKey(*self.as_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = Invalid;

    fn from_str(line: &str) -> Result<Self, Invalid> {
        let key = ssh_key::PublicKey::from_openssh(line.trim_start_matches('\u{feff}').trim()).ok();
        let key = key.as_ref().and_then(|key| key.key_data().ed25519());
        Self::from_bytes(&key.ok_or(Invalid::Malformed("a public key that begins `ssh-ed25519`"))?.0)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ssh_key::PublicKey::from(self.key_data()).to_openssh().map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An Ed25519 private key in memory. It belongs with an approver, never with the executor.
pub struct SigningKey(ed25519_dalek::SigningKey);

impl SigningKey {
    /// A new random key.
    pub fn generate() -> Result<Self, Invalid> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|_| Invalid::NoRandomness)?;
        Ok(Self::from_seed(&seed))
    }

    /// The key that 32 secret bytes stand for.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(seed))
    }

    /// Reads an OpenSSH private key that has no passphrase.
    pub fn from_openssh(text: &str) -> Result<Self, Invalid> {
        let key = ssh_key::PrivateKey::from_openssh(tidy_armor(text)).ok();
        if key.as_ref().is_some_and(|key| key.algorithm() == Algorithm::SkEd25519) {
            return Err(Invalid::KeyInHardware);
        }
        let key = key.filter(|key| key.algorithm() == Algorithm::Ed25519);
        let key = key.ok_or(Invalid::Malformed("an OpenSSH private key from `ssh-keygen -t ed25519`"))?;
        let pair = key.key_data().ed25519().ok_or(Invalid::KeyHasPassphrase)?;
        Ok(Self::from_seed(pair.private.as_ref()))
    }

    /// The half that the executor holds.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }
}

impl Signer for SigningKey {
    fn sign(&self, namespace: &str, message: &[u8]) -> Result<Signature, SignError> {
        Signature::with_ed25519(&self.public_key(), namespace, message, |data| {
            Ok(self.0.sign(data).to_bytes())
        })
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SigningKey").field(&self.public_key()).finish_non_exhaustive()
    }
}

/// An SSH signature, not yet verified. It prints and parses as `-----BEGIN SSH SIGNATURE-----…`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    ssh: SshSig,
}

impl Signature {
    /// Makes an SSH signature from a plain Ed25519 operation, which is what a key service offers.
    pub fn with_ed25519(
        key: &PublicKey,
        namespace: &str,
        message: &[u8],
        sign: impl FnOnce(&[u8]) -> Result<[u8; 64], SignError>,
    ) -> Result<Self, SignError> {
        let data = SshSig::signed_data(namespace, HashAlg::Sha512, message).map_err(|_| NOT_A_SIGNATURE)?;
        let ssh = ssh_key::Signature::new(Algorithm::Ed25519, sign(&data)?)
            .and_then(|raw| SshSig::new(key.key_data(), namespace, HashAlg::Sha512, raw))
            .map_err(|_| NOT_A_SIGNATURE)?;
        Ok(Self { ssh })
    }

    /// The key that the signature says it was made with.
    pub(crate) fn key(&self) -> &KeyData {
        self.ssh.public_key()
    }

    pub(crate) fn is_by_hardware(&self) -> bool {
        self.key().is_sk_ed25519()
    }

    pub(crate) fn lacks_touch(&self) -> bool {
        self.parts()
            .is_some_and(|(_, from_device)| from_device.first().is_some_and(|flags| flags & TOUCHED == 0))
    }

    /// The Ed25519 signature, and the flags and counter that a device puts after it.
    fn parts(&self) -> Option<(&[u8; 64], &[u8])> {
        self.ssh.signature_bytes().split_first_chunk()
    }

    pub(crate) fn fingerprint(&self) -> String {
        self.ssh.public_key().fingerprint(HashAlg::Sha256).to_string()
    }

    pub(crate) fn namespace(&self) -> &str {
        self.ssh.namespace()
    }
}

impl FromStr for Signature {
    type Err = Invalid;

    fn from_str(armored: &str) -> Result<Self, Invalid> {
        let ssh = SshSig::from_pem(tidy_armor(armored)).map_err(|_| NOT_A_SIGNATURE)?;
        let is_ed25519 =
            ed25519_of(ssh.public_key()).is_some() && ssh.algorithm() == ssh.public_key().algorithm();
        // No signature covers the reserved field, so it could carry anything into the ledger.
        if !is_ed25519 || !ssh.reserved().is_empty() {
            return Err(NOT_A_SIGNATURE);
        }
        Ok(Self { ssh })
    }
}

pub(super) fn ed25519_of(key: &KeyData) -> Option<&[u8; 32]> {
    Some(&key.ed25519().or_else(|| Some(key.sk_ed25519()?.public_key()))?.0)
}

/// The public key in the text of a public or a private key file. No passphrase is needed for that.
pub(crate) fn public_half(text: &str) -> Option<KeyData> {
    let text = tidy_armor(text);
    let public = ssh_key::PublicKey::from_openssh(&text);
    Some(public.or_else(|_| ssh_key::PrivateKey::from_openssh(&text).map(Into::into)).ok()?.into())
}

/// Keys and signatures get pasted, and pick up indents, blank lines and byte order marks on the way.
fn tidy_armor(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.ssh.to_pem(LineEnding::LF).map_err(|_| fmt::Error)?)
    }
}
