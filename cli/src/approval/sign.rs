//! Saying yes or no: `approve` and `deny` through the ledger, or `sign` and `decide` through files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use stanchion_approval::{Decision, Envelope, Grant, Proposal};

use super::key::Key;
use super::rules::{Limits, Signers};
use super::{Ledger, Why, explained, files, print, say_where_it_stands};
use crate::failure::{Failure, printable};
use crate::settings::Settings;

const KEY_HELP: &str = "Your Ed25519 SSH key. With a passphrase, in hardware, or as a public key whose agent signs, \
                        it goes to ssh-keygen";

#[derive(clap::Args)]
pub(super) struct Approve {
    /// The id of a proposal or a grant, or its beginning
    id: String,
    #[arg(long, value_name = "SSH_KEY", help = KEY_HELP)]
    key: PathBuf,
    /// Do not ask
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    ledger: Ledger,
    #[command(flatten)]
    signers: Signers,
    #[command(flatten)]
    limits: Limits,
}

impl Approve {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let key = Key::read(&self.key)?;
        let gate =
            self.ledger.open_with(settings, self.limits.apply(settings, self.signers.builder(settings)?)?)?;
        let mut envelope = files::stored(&self.id, &gate)?;
        let id = envelope.id();
        let person = gate.check_signer(id, &key.text, Decision::Approve).map_err(explained(&gate, id))?;
        confirm(&envelope.render(), (!self.yes).then_some(("Approve", &person)))?;
        key.approve(&mut envelope)?;
        let standing = gate.decide(&envelope).map_err(explained(&gate, id))?;
        say_where_it_stands(&gate, id);
        print(standing)
    }
}

#[derive(clap::Args)]
pub(super) struct Deny {
    /// The id of a proposal or a grant, or its beginning
    id: String,
    #[arg(long, value_name = "SSH_KEY", help = KEY_HELP)]
    key: PathBuf,
    #[command(flatten)]
    why: Why,
    /// Accepted as for `approve`. A denial never asks
    #[arg(long = "yes", hide = true)]
    _yes: bool,
    #[command(flatten)]
    ledger: Ledger,
    #[command(flatten)]
    signers: Signers,
}

impl Deny {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let key = Key::read(&self.key)?;
        let gate = self.ledger.open_with(settings, self.signers.builder(settings)?)?;
        let mut envelope = files::stored(&self.id, &gate)?;
        let id = envelope.id();
        let person = gate.check_signer(id, &key.text, Decision::Deny).map_err(explained(&gate, id))?;
        key.deny(&mut envelope, &person)?;
        let standing = gate.decide_with_reason(&envelope, &self.why.reason)?;
        say_where_it_stands(&gate, id);
        print(standing)
    }
}

#[derive(clap::Args)]
pub(super) struct Sign {
    /// The envelope
    file: PathBuf,
    #[arg(long, value_name = "SSH_KEY", help = KEY_HELP)]
    key: PathBuf,
    /// Your name. The signature counts for whoever owns the key in the approvers' file
    #[arg(long = "as", value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    person: String,
    /// Sign a denial, which is final once `decide` has recorded it
    #[arg(long)]
    deny: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

impl Sign {
    pub(super) fn run(self) -> Result<(), Failure> {
        if self.file == Path::new("-") && !self.yes {
            return Err(Failure::error(
                "standard input cannot hold both the envelope and your answer; name a file",
            ));
        }
        let mut envelope = files::envelope(Some(&self.file))?;
        let key = Key::read(&self.key)?;
        let verb = if self.deny { "Deny" } else { "Approve" };
        confirm(&self.shown(&envelope), (!self.yes).then_some((verb, &self.person)))?;
        if self.deny { key.deny(&mut envelope, &self.person) } else { key.approve(&mut envelope) }?;
        print(envelope)
    }

    /// With no ledger and no approvers at hand, this can only warn of what `approve` would refuse.
    fn shown(&self, envelope: &Envelope) -> String {
        let mut text = envelope.render();
        let own =
            envelope.proposal().is_some_and(|it| it.requester().to_lowercase() == self.person.to_lowercase());
        if own && !self.deny {
            text += "You requested this, so your approval will not count toward its quorum.\n";
        }
        let expiry =
            envelope.proposal().map(Proposal::expires_at).or(envelope.grant().map(Grant::expires_at));
        if expiry.is_some_and(|at| at <= SystemTime::now()) {
            text += "By this machine's clock it has expired, and can no longer be claimed.\n";
        }
        text
    }
}

/// Shows `text`, and asks whether to do this as this person. Nothing is signed unless the text was shown.
fn confirm(text: &str, question: Option<(&str, &str)>) -> Result<(), Failure> {
    let ask = || {
        let mut screen = io::stderr().lock();
        screen.write_all(text.as_bytes())?;
        let Some((verb, person)) = question else { return Ok(true) };
        write!(screen, "{verb} as {}? [y/N] ", printable(person))?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        io::Result::Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    };
    if ask().map_err(Failure::error)? { Ok(()) } else { Err(Failure::refused("not signed")) }
}

#[derive(clap::Args)]
pub(super) struct Decide {
    /// The signed envelope [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    ledger: Ledger,
    #[command(flatten)]
    signers: Signers,
}

impl Decide {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let envelope = files::envelope(self.file.as_deref())?;
        let gate = self.ledger.open_with(settings, self.signers.builder(settings)?)?;
        print(gate.decide_with_reason(&envelope, &self.why.reason).map_err(explained(&gate, envelope.id()))?)
    }
}
