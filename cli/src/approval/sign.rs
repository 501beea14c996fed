//! `stanchion approval sign`.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use stanchion_approval::{
    Envelope, Grant, Invalid, Proposal, PublicKey, SignError, Signature, Signer, SigningKey,
};

use super::{files, print};
use crate::failure::{Failure, printable};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The envelope
    file: PathBuf,
    /// Your Ed25519 SSH key. With a passphrase, or as a public key whose agent signs, it goes to ssh-keygen
    #[arg(long, value_name = "SSH_KEY")]
    key: PathBuf,
    /// Your name in the approvers' file. An approval counts for whoever owns the key there
    #[arg(long = "as", value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    person: String,
    /// Sign a denial, which is final once `decide` has recorded it
    #[arg(long)]
    deny: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<(), Failure> {
        if self.file == Path::new("-") && !self.yes {
            return Err(Failure::error(
                "standard input cannot hold both the envelope and your answer; name a file",
            ));
        }
        let mut envelope = files::envelope(Some(&self.file))?;
        let signer = self.signer()?;
        if !self.confirm(&envelope).map_err(Failure::error)? {
            return Err(Failure::refused("not signed"));
        }
        let signed = match self.deny {
            true => envelope.deny(&*signer, &self.person, SystemTime::now()),
            false => envelope.sign(&*signer),
        };
        signed.map_err(|cause| Failure::in_file(&self.key, cause))?;
        print(envelope)
    }

    /// Turns down a key that cannot sign before anyone is asked to read and answer.
    fn signer(&self) -> Result<Box<dyn Signer>, Failure> {
        let text = files::text(&self.key)?;
        match SigningKey::from_openssh(&text) {
            Ok(key) => Ok(Box::new(key)),
            Err(cause) if cause == Invalid::KeyHasPassphrase || text.parse::<PublicKey>().is_ok() => {
                Ok(Box::new(SshKeygen(self.key.clone())))
            }
            Err(cause) => Err(Failure::in_file(&self.key, format!("{cause}, or its public key"))),
        }
    }

    fn confirm(&self, envelope: &Envelope) -> io::Result<bool> {
        let mut screen = io::stderr().lock();
        screen.write_all(envelope.render().as_bytes())?;
        let own =
            envelope.proposal().is_some_and(|it| it.requester().to_lowercase() == self.person.to_lowercase());
        if own && !self.deny {
            writeln!(screen, "You requested this, so your approval will not count toward its quorum.")?;
        }
        let expiry =
            envelope.proposal().map(Proposal::expires_at).or(envelope.grant().map(Grant::expires_at));
        if expiry.is_some_and(|at| at <= SystemTime::now()) {
            writeln!(screen, "By this machine's clock it has expired, and can no longer be claimed.")?;
        }
        if self.yes {
            return Ok(true);
        }
        write!(
            screen,
            "{} as {}? [y/N] ",
            if self.deny { "Deny" } else { "Approve" },
            printable(&self.person)
        )?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}

/// OpenSSH asks for the passphrase or talks to the agent, so neither passes through this program.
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
        let as_written = bytes.starts_with(b"ssh-")
            || (bytes.starts_with(b"-") && bytes.ends_with(b"-\n") && !bytes.contains(&b'\r'));
        if as_written { "" } else { "; save the key with LF line ends, a last newline and no BOM" }
    }
}

impl Signer for SshKeygen {
    fn sign(&self, namespace: &str, message: &[u8]) -> Result<Signature, SignError> {
        Ok(self.run(namespace, message).map_err(SignError::Signer)?.parse()?)
    }
}
