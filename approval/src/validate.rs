//! Whether an envelope is a good approval. Pure: no ledger, no clock, no redactor.

use std::collections::BTreeSet;
use std::time::SystemTime;

use ssh_key::public::KeyData;
use stanchion_action_catalog::{Catalog, Grade};

use crate::signing::{APPROVAL_NAMESPACE, Statement, VOUCH_NAMESPACE};
use crate::time::{CLOCK_SKEW, Timestamp};
use crate::{Approvers, Decision, Digest, Envelope, Id, Invalid, Proposal, Refusal, Signature};

/// What the executor knows at the moment of a claim.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Facts {
    telemetry_at: Option<Timestamp>,
    state: Option<String>,
    digest: Option<Digest>,
}

impl Facts {
    /// Nothing is known. That is enough unless the proposal asks for fresh telemetry.
    pub fn new() -> Self {
        Self::default()
    }

    /// When the telemetry that the decision rests on was last captured.
    pub fn telemetry_at(mut self, time: SystemTime) -> Self {
        self.telemetry_at = Some(time.into());
        self
    }

    /// The target's state, just read, so that a stale approval is refused without being spent.
    /// The target must still enforce the expected state in the write itself. A write whose grade is only
    /// "checked" cannot be claimed without it.
    pub fn state(mut self, state: impl Into<String>) -> Self {
        self.state = Some(state.into());
        self
    }

    /// The digest that the caller means to act on.
    pub fn digest(mut self, digest: Digest) -> Self {
        self.digest = Some(digest);
        self
    }

    pub(crate) fn check(
        &self,
        envelope: &Envelope,
        proposal: &Proposal,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        if self.digest.is_some_and(|digest| digest != envelope.digest()) {
            return Err(Refusal::WrongDigest);
        }
        if self.state.as_ref().is_some_and(|state| state != proposal.expected_state()) {
            return Err(Refusal::StateChanged);
        }
        if self.state.is_none() && proposal.grade() == Grade::Checked {
            return Err(Refusal::StateNotRead);
        }
        let Some(max_age) = proposal.telemetry_max_age() else { return Ok(()) };
        let fresh = |at: Timestamp| now.since(at) <= max_age && at <= now.plus(CLOCK_SKEW);
        if self.telemetry_at.is_some_and(fresh) { Ok(()) } else { Err(Refusal::StaleTelemetry { max_age }) }
    }
}

/// An approval that passed validation. It is not the right to write: only a claim gives that.
#[derive(Debug)]
pub struct Validated<C> {
    action: C,
    approvers: Vec<String>,
}

impl<C> Validated<C> {
    /// The action, parsed from the signed bytes.
    pub fn action(&self) -> &C {
        &self.action
    }

    /// The people who were counted, in lower case.
    pub fn approvers(&self) -> &[String] {
        &self.approvers
    }
}

/// Whose approval counts, and how many are needed.
#[derive(Clone, Debug)]
pub struct Validator {
    approvers: Approvers,
    pub(crate) quorum: usize,
    self_approvers: BTreeSet<String>,
}

impl Validator {
    /// Needs `quorum` different people, none of them the requester.
    pub fn new(approvers: Approvers, quorum: usize) -> Result<Self, Invalid> {
        Invalid::unless(quorum > 0, "a quorum of at least one")?;
        Ok(Self { approvers, quorum, self_approvers: BTreeSet::new() })
    }

    /// Lets this one person approve what they requested themselves.
    #[must_use]
    pub fn dangerous_allow_self_approval(mut self, person: &str) -> Self {
        self.self_approvers.insert(self.approvers.person(person));
        self
    }

    /// Checks the ledger's identity, the time, signatures, authority, quorum, digest and precondition.
    ///
    /// Whether the approval is spent or revoked, only its ledger knows.
    pub fn validate<C: Catalog>(
        &self,
        envelope: &Envelope,
        ledger: Id,
        now: SystemTime,
        facts: &Facts,
    ) -> Result<Validated<C>, Refusal> {
        let proposal = envelope.proposal().ok_or(Refusal::WrongKind)?;
        let now = now.into();
        check_ledger_and_time(envelope, ledger, now)?;
        let approvers = self.tally(envelope, now).approved()?;
        facts.check(envelope, proposal, now)?;
        Ok(Validated { action: proposal.action()?, approvers })
    }

    pub(crate) fn tally(&self, envelope: &Envelope, now: Timestamp) -> Tally {
        let mut tally = Tally {
            needed: self.quorum,
            people: Vec::new(),
            denied_by: None,
            counted: Envelope::unsigned(envelope.document.clone()),
            faults: Vec::new(),
        };
        let signed = envelope.signed_bytes();
        for signature in &envelope.signatures {
            let verified = self.verify(signature, APPROVAL_NAMESPACE, &signed);
            if self.count(&mut tally, verified.and_then(|()| self.owner(envelope, signature.key(), now))) {
                tally.counted.signatures.push(signature.clone());
            }
        }
        for statement in &envelope.statements {
            let counts = match (self.stated_by(envelope, statement, now), statement.said.verdict) {
                (Ok(person), Decision::Deny) => {
                    tally.denied_by.get_or_insert(person);
                    true
                }
                (person, _) => self.count(&mut tally, person),
            };
            if counts {
                tally.counted.statements.push(statement.clone());
            }
        }
        tally
    }

    /// Whether this approval adds a person to the tally.
    fn count(&self, tally: &mut Tally, person: Result<String, Refusal>) -> bool {
        let counted = tally.people.len();
        match person.and_then(|person| self.unless_requester(&tally.counted, person)) {
            Ok(person) if tally.people.iter().any(|other| self.approvers.may_be_one(other, &person)) => {}
            Ok(person) => tally.people.push(person),
            Err(fault) => tally.faults.push(fault),
        }
        tally.people.len() > counted
    }

    fn stated_by(
        &self,
        envelope: &Envelope,
        statement: &Statement,
        now: Timestamp,
    ) -> Result<String, Refusal> {
        let (Statement { said, signature, .. }, header) = (statement, envelope.document.header());
        let person = if signature.namespace() == VOUCH_NAMESPACE {
            self.verify(signature, VOUCH_NAMESPACE, &statement.signed_bytes())?;
            self.approvers.vouchee(signature.key(), &said.person, header.targets, now)
        } else {
            self.verify(signature, APPROVAL_NAMESPACE, &statement.signed_bytes())?;
            // A denial only takes authority away, so a name that is spelled otherwise must not cancel it.
            let is_named = |owner: &String| *owner == self.approvers.person(&said.person);
            Some(self.owner(envelope, signature.key(), now)?)
                .filter(|owner| said.verdict == Decision::Deny || is_named(owner))
        };
        let person = person.ok_or(Refusal::NoAuthority)?;
        match said.verdict {
            _ if said.digest != envelope.digest() => Err(Refusal::WrongDigest),
            Decision::Approve if said.time > now.plus(CLOCK_SKEW) => {
                Err(Refusal::NotYetValid { at: said.time.into() })
            }
            Decision::Approve if said.time >= header.expires_at => {
                Err(Refusal::Expired { at: header.expires_at.into() })
            }
            Decision::Approve | Decision::Deny => Ok(person),
        }
    }

    fn verify(&self, signature: &Signature, namespace: &str, signed: &[u8]) -> Result<(), Refusal> {
        if !self.approvers.verifier(signature.key())?.verifies(namespace, signed, signature) {
            Err(Refusal::BadSignature)
        } else if signature.lacks_touch() {
            Err(Refusal::NotTouched)
        } else {
            Ok(())
        }
    }

    /// The person for whom a signature by `key` on `envelope` counts.
    pub(crate) fn owner(
        &self,
        envelope: &Envelope,
        key: &KeyData,
        now: Timestamp,
    ) -> Result<String, Refusal> {
        self.approvers.verifier(key)?;
        self.approvers.owner(key, envelope.document.header().targets, now).ok_or(Refusal::NoAuthority)
    }

    pub(crate) fn unless_requester(&self, envelope: &Envelope, person: String) -> Result<String, Refusal> {
        let requester = self.approvers.person(envelope.document.header().requester);
        let own = self.approvers.may_be_one(&person, &requester);
        let excused = self.self_approvers.contains(&person) || self.self_approvers.contains(&requester);
        if own && !excused { Err(Refusal::OwnApproval) } else { Ok(person) }
    }
}

pub(crate) fn check_ledger_and_time(envelope: &Envelope, ledger: Id, now: Timestamp) -> Result<(), Refusal> {
    let header = envelope.document.header();
    if header.ledger != ledger {
        Err(Refusal::WrongLedger)
    } else if now >= header.expires_at {
        Err(Refusal::Expired { at: header.expires_at.into() })
    } else if header.created_at > now.plus(CLOCK_SKEW) {
        // Or a proposal made while a clock ran ahead would live far longer than its approver was told.
        Err(Refusal::NotYetValid { at: header.created_at.into() })
    } else {
        Ok(())
    }
}

/// The count of an envelope's signatures. A bad one is passed over, so that nobody can spoil an approval
/// by adding to it.
pub(crate) struct Tally {
    pub(crate) needed: usize,
    pub(crate) people: Vec<String>,
    pub(crate) denied_by: Option<String>,
    /// The envelope with only what counted.
    pub(crate) counted: Envelope,
    /// Why each of the others did not.
    pub(crate) faults: Vec<Refusal>,
}

impl Tally {
    pub(crate) fn has_quorum(&self) -> bool {
        self.people.len() >= self.needed
    }

    pub(crate) fn approved(&self) -> Result<Vec<String>, Refusal> {
        match &self.denied_by {
            Some(by) => Err(Refusal::Denied { by: by.clone() }),
            None if self.has_quorum() => Ok(self.people.clone()),
            None => {
                let too_few = Refusal::NoQuorum { approved: self.people.len(), needed: self.needed };
                Err(self.faults.first().cloned().unwrap_or(too_few))
            }
        }
    }
}
