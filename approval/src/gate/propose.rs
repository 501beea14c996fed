//! Putting a proposal or a grant into the ledger.

use std::sync::{Arc, PoisonError};

use serde_json::Value;
use stanchion_action_catalog::{Catalog, Level};

use super::builder::PolicyChoice;
use super::event::{Attempted, Event};
use super::turn::Turn;
use super::{Case, Gate, identities};
use crate::document::Document;
use crate::header::Origin;
use crate::{Draft, Envelope, Error, GrantDraft, Id, Invalid, LedgerError, Refusal};

impl<C: Catalog> Gate<C> {
    /// Redacts the draft's prose, fixes its bytes and records it as pending. Returns the envelope to sign.
    ///
    /// A call or an expected state that holds a secret or a mask is refused, and so is an oversize proposal.
    /// The policy is asked only at the claim, unless the gate was built to
    /// [ask it here too](crate::GateBuilder::check_policy_when_proposing).
    pub fn propose(&self, draft: &Draft<C>) -> Result<Envelope, Error> {
        self.file(draft.idempotency_key.as_deref(), |origin| {
            Document::of_proposal(&draft.finish(origin, &self.0.scrubber)?)
        })
    }

    /// As [`propose`](Self::propose), for a standing grant. It is in force once
    /// [`decide`](Self::decide) has recorded a quorum for it.
    pub fn propose_grant(&self, draft: &GrantDraft) -> Result<Envelope, Error> {
        self.file(draft.idempotency_key.as_deref(), |origin| {
            Document::of_grant(&draft.finish::<C>(origin, &self.0.scrubber)?)
        })
    }

    /// The case that was filed with this [idempotency key](Draft::idempotency_key), open or not. It writes nothing.
    pub fn case_with_key(&self, key: &str) -> Result<Option<Case>, Error> {
        let first = self.look(|turn| Ok(self.first_with_key(turn, key)?))?;
        first.map(|envelope| self.case(envelope.id())).transpose()
    }

    fn file(
        &self,
        key: Option<&str>,
        write: impl Fn(Origin) -> Result<Document, Invalid>,
    ) -> Result<Envelope, Error> {
        Invalid::unless(key != Some(""), "an idempotency key that is not empty")?;
        let fresh = Id::random()?;
        self.turn(|turn| {
            let id = key.map_or(fresh, |key| keyed(turn.board.ledger, key));
            let envelope = Envelope::unsigned(Arc::new(write(turn.origin(id))?));
            Invalid::check_size(
                "the approver's text in bytes",
                envelope.render().len(),
                self.0.max_rendered_bytes,
            )?;
            match key.map(|key| self.first_with_key(turn, key)).transpose()?.flatten() {
                Some(first) if request(&first) == request(&envelope) => return Ok((first, Vec::new())),
                Some(first) => {
                    let id = first.id();
                    return Err(self.refuse(Attempted::Propose, id, Refusal::KeyReused { id }));
                }
                None => {}
            }
            if self.0.checks_proposals {
                self.check_allowable(&envelope)
                    .map_err(|refusal| self.refuse(Attempted::Propose, id, refusal))?;
            }
            let proposed =
                Event::Proposed { id, digest: envelope.digest(), document: (&*envelope.document).into() };
            Ok((envelope, vec![proposed]))
        })
    }

    /// A key outlives a voiding, or an alert that came again after a restore could write again.
    fn first_with_key(&self, turn: &Turn<'_>, key: &str) -> Result<Option<Envelope>, LedgerError> {
        let mut known = self.0.identities.lock().unwrap_or_else(PoisonError::into_inner);
        if known.first() != Some(&turn.board.ledger) {
            *known = identities::all(turn.ledger, turn.chain)?;
        }
        let mut found = known.iter().filter_map(|ledger| turn.find(keyed(*ledger, key), None).transpose());
        Ok(found.next().transpose()?.map(|case| case.envelope))
    }

    fn check_allowable(&self, envelope: &Envelope) -> Result<(), Refusal> {
        match (envelope.proposal(), &self.0.policy) {
            (Some(proposal), policy) => {
                let action = proposal.action()?;
                policy.ask(|policy| policy.could_allow_write(&action, proposal.confidence())).map(drop)
            }
            (None, PolicyChoice::Check(policy)) if policy.level() >= Level::R5 => Ok(()),
            (None, _) => Err(Refusal::LevelTooLowForGrant),
        }
    }
}

fn keyed(ledger: Id, key: &str) -> Id {
    ledger.derive("idempotency key", key)
}

/// What is asked for. When an alert comes twice, the times, the prose and the state just read may differ.
fn request(envelope: &Envelope) -> [Option<Value>; 7] {
    let value = envelope.document.value();
    ["call", "actions", "targets", "bounds", "max_blast_radius", "budget", "undo"]
        .map(|field| value.get(field).cloned())
}
