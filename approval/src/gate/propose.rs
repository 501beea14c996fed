//! Putting a proposal or a grant into the ledger.

use std::sync::Arc;

use serde_json::Value;
use stanchion_action_catalog::Catalog;

use super::Gate;
use super::event::{Attempted, Event, Refused};
use crate::document::Document;
use crate::header::Origin;
use crate::{Draft, Envelope, Error, GrantDraft, Id, Invalid, Refusal};

impl<C: Catalog> Gate<C> {
    /// Redacts the draft's prose, fixes its bytes and records it as pending. Returns the envelope to sign.
    ///
    /// A call or an expected state that holds a secret or a mask is refused, and so is an oversize proposal.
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

    fn file(
        &self,
        key: Option<&str>,
        write: impl Fn(Origin) -> Result<Document, Invalid>,
    ) -> Result<Envelope, Error> {
        Invalid::unless(key != Some(""), "an idempotency key that is not empty")?;
        let fresh = Id::random()?;
        self.turn(|turn| {
            let id = key.map_or(fresh, |key| turn.board.ledger.derive("idempotency key", key));
            let envelope = Envelope::unsigned(Arc::new(write(turn.origin(id))?));
            Invalid::check_size(
                "the approver's text in bytes",
                envelope.render().len(),
                self.0.max_rendered_bytes,
            )?;
            let document = &*envelope.document;
            match key.map(|_| turn.find(id, None)).transpose()?.flatten() {
                None => {
                    turn.append(Event::Proposed { id, digest: document.digest, document: document.into() })
                }
                Some(first) if request(&first.envelope) == request(&envelope) => return Ok(first.envelope),
                Some(_) => {
                    let refusal = Refusal::KeyReused { id };
                    turn.append(Event::Refused(Refused {
                        id,
                        attempt: Attempted::Propose,
                        reason: refusal.to_string(),
                    }));
                    return Err(refusal.into());
                }
            }
            Ok(envelope)
        })
    }
}

/// What is asked for. When an alert comes twice, the times, the prose and the state just read may differ.
fn request(envelope: &Envelope) -> [Option<&Value>; 7] {
    ["call", "actions", "targets", "bounds", "max_blast_radius", "budget", "undo"]
        .map(|field| envelope.document.value.get(field))
}
