//! `--key`: an SSH key that signs here, or through OpenSSH.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use stanchion_approval::{Envelope, Invalid, PublicKey, SignError, Signature, Signer, SigningKey};

use super::files;
use crate::failure::Failure;

pub(super) struct Key {
    path: PathBuf,
    /// The file, from which the gate finds the key's owner.
    pub(super) text: String,
    signer: Box<dyn Signer>,
}

impl Key {
    /// Turns down a key that cannot sign before anyone is asked to read and answer.
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let text = files::text(path)?;
        let is_public = text.parse::<PublicKey>().is_ok() || text.trim_start().starts_with("sk-ssh-ed25519@");
        let signer: Box<dyn Signer> = match SigningKey::from_openssh(&text) {
            Ok(key) => Box::new(key),
            Err(cause)
                if is_public || matches!(cause, Invalid::KeyHasPassphrase | Invalid::KeyInHardware) =>
            {
                Box::new(SshKeygen(path.to_owned()))
            }
            Err(cause) => return Err(Failure::in_file(path, format!("{cause}, or its public key"))),
        };
        Ok(Self { path: path.to_owned(), text, signer })
    }

    pub(super) fn approve(&self, envelope: &mut Envelope) -> Result<(), Failure> {
        envelope.sign(&*self.signer).map_err(|cause| Failure::in_file(&self.path, cause))
    }

    pub(super) fn deny(&self, envelope: &mut Envelope, person: &str) -> Result<(), Failure> {
        envelope
            .deny(&*self.signer, person, SystemTime::now())
            .map_err(|cause| Failure::in_file(&self.path, cause))
    }
}

/// OpenSSH asks for the passphrase, or talks to the agent or the device, so none of that passes through this program.
struct SshKeygen(PathBuf);

impl SshKeygen {
    fn run(&self, namespace: &str, message: &[u8]) -> Result<String, Box<dyn Error + Send + Sync>> {
        let mut child = Command::new("ssh-keygen")
            .args(["-q", "-Y", "sign", "-n", namespace, "-f"])
            .arg(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|cause| format!("this key needs ssh-keygen, which did not start: {cause}"))?;
        let sent = child.stdin.take().ok_or("ssh-keygen has no input")?.write_all(message);
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Err(format!("ssh-keygen ended with {}{}", output.status, self.hint()).into());
        }
        sent?;
        Ok(String::from_utf8(output.stdout)?)
    }

    /// OpenSSH reads the file for itself, and does not say what is wrong with one that an editor has saved.
    fn hint(&self) -> &'static str {
        let bytes = std::fs::read(&self.0).unwrap_or_default();
        let as_written = bytes.starts_with(b"s")
            || (bytes.starts_with(b"-") && bytes.ends_with(b"-\n") && !bytes.contains(&b'\r'));
        if as_written { "" } else { "; save the key with LF line ends, a last newline and no BOM" }
    }
}

impl Signer for SshKeygen {
    fn sign(&self, namespace: &str, message: &[u8]) -> Result<Signature, SignError> {
        Ok(self.run(namespace, message).map_err(SignError::Signer)?.parse()?)
    }
}
