//! Whether an envelope is a good approval. Pure: no ledger, no clock, no redactor.

use std::collections::BTreeSet;
use std::time::SystemTime;

use stanchion_action_catalog::Catalog;

use crate::signing::{APPROVAL_NAMESPACE, Role, Statement, VOUCH_NAMESPACE};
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
    /// The target must still enforce the expected state in the write itself.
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
    quorum: usize,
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
            let person = self.speaker(envelope, signature, &signed, Role::Person, None, now);
            if tally.count(person.and_then(|person| self.unless_requester(envelope, person))) {
                tally.counted.signatures.push(signature.clone());
            }
        }
        for statement in &envelope.statements {
            let counts = match (self.stated_by(envelope, statement, now), statement.said.verdict) {
                (Ok(person), Decision::Deny) => {
                    tally.denied_by.get_or_insert(person);
                    true
                }
                (person, _) => tally.count(person.and_then(|person| self.unless_requester(envelope, person))),
            };
            if counts {
                tally.counted.statements.push(statement.clone());
            }
        }
        tally
    }

    fn stated_by(
        &self,
        envelope: &Envelope,
        statement: &Statement,
        now: Timestamp,
    ) -> Result<String, Refusal> {
        let Statement { said, signature, .. } = statement;
        let role = if signature.namespace() == VOUCH_NAMESPACE { Role::Service } else { Role::Person };
        let person =
            self.speaker(envelope, signature, &statement.signed_bytes(), role, Some(&said.person), now)?;
        let expires_at = envelope.document.header().expires_at;
        match said.verdict {
            _ if said.digest != envelope.digest() => Err(Refusal::WrongDigest),
            Decision::Approve if said.time > now.plus(CLOCK_SKEW) => {
                Err(Refusal::NotYetValid { at: said.time.into() })
            }
            Decision::Approve if said.time >= expires_at => Err(Refusal::Expired { at: expires_at.into() }),
            Decision::Approve | Decision::Deny => Ok(person),
        }
    }

    fn speaker(
        &self,
        envelope: &Envelope,
        signature: &Signature,
        signed: &[u8],
        role: Role,
        named: Option<&str>,
        now: Timestamp,
    ) -> Result<String, Refusal> {
        let namespace = if role == Role::Service { VOUCH_NAMESPACE } else { APPROVAL_NAMESPACE };
        let key = self.approvers.key(signature.key()).ok_or(Refusal::NoAuthority)?;
        if !key.verifies(namespace, signed, signature) {
            return Err(Refusal::BadSignature);
        }
        let targets = envelope.document.header().targets;
        self.approvers.speaker(signature.key(), role, named, targets, now).ok_or(Refusal::NoAuthority)
    }

    fn unless_requester(&self, envelope: &Envelope, person: String) -> Result<String, Refusal> {
        let own = person == self.approvers.person(envelope.document.header().requester);
        if own && !self.self_approvers.contains(&person) { Err(Refusal::OwnApproval) } else { Ok(person) }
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
    needed: usize,
    pub(crate) people: Vec<String>,
    pub(crate) denied_by: Option<String>,
    /// The envelope with only what counted.
    pub(crate) counted: Envelope,
    /// Why each of the others did not.
    pub(crate) faults: Vec<Refusal>,
}

impl Tally {
    fn count(&mut self, person: Result<String, Refusal>) -> bool {
        let counted = self.people.len();
        match person {
            Ok(person) if self.people.contains(&person) => {}
            Ok(person) => self.people.push(person),
            Err(fault) => self.faults.push(fault),
        }
        self.people.len() > counted
    }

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
