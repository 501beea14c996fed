//! One decision against the ledger's newest state, made again whenever another writer gets in first.

use std::sync::PoisonError;
use std::thread;
use std::time::{Duration, Instant};

use super::board::Board;
use super::chain::{Chain, Link};
use super::event::{Attempted, Event, Refused};
use super::{Case, Gate, Head};
use crate::header::Origin;
use crate::ledger::Pages;
use crate::time::Timestamp;
use crate::validate::check_ledger_and_time;
use crate::{Append, Envelope, Error, Id, Invalid, Ledger, LedgerError, Refusal};

const MAX_BACKOFF: Duration = Duration::from_millis(50);

pub(super) struct Turn<'a> {
    ledger: &'a dyn Ledger,
    pub(super) board: &'a Board,
    pub(super) head: Head,
    /// The number that this turn's entry will have.
    pub(super) next_seq: u64,
    pub(super) now: Timestamp,
    /// Taken just before `now`.
    pub(super) instant: Instant,
    event: Option<Event>,
}

impl Turn<'_> {
    /// What to append. The turn's result, a refusal too, reaches the caller only once this is stored.
    pub(super) fn append(&mut self, event: Event) {
        self.event = Some(event);
    }

    pub(super) fn origin(&self, id: Id) -> Origin {
        Origin { id, ledger: self.board.ledger, environment: self.board.environment.clone(), now: self.now }
    }

    pub(super) fn find(&self, id: Id, known: Option<&Envelope>) -> Result<Option<Case>, LedgerError> {
        let mut found: Option<Case> = None;
        for entry in Pages::new(self.ledger, Some(id.to_string())) {
            let Link { head, body } = Link::open(&entry?)?;
            if head.seq > self.head.seq {
                break;
            }
            let broken = LedgerError::Broken { seq: head.seq };
            let case = found.map_or_else(|| Case::opened_by(&body.event, known), Ok).ok();
            found = case.filter(|case| case.id() == id && body.event.id() == Some(id));
            found.as_mut().and_then(|case| case.apply(body.at, body.event).ok()).ok_or(broken)?;
        }
        let misfiled = || LedgerError::store(format!("the entries filed under {id} disagree with the chain"));
        match found {
            Some(case) => case.agreed_with(self.board).map(Some).ok_or_else(misfiled),
            None if self.board.open.contains_key(&id) || self.board.unresolved.contains_key(&id) => {
                Err(misfiled())
            }
            None => Ok(None),
        }
    }

    pub(super) fn case(&self, id: Id) -> Result<Case, Error> {
        Ok(self.find(id, None)?.ok_or(Refusal::NotFound)?)
    }

    /// The case whose bytes `envelope` holds.
    pub(super) fn case_of(&self, envelope: &Envelope) -> Result<Case, Error> {
        match self.find(envelope.id(), Some(envelope))? {
            Some(case) if case.envelope.digest() == envelope.digest() => Ok(case),
            _ if envelope.document.header().ledger != self.board.ledger => Err(Refusal::WrongLedger.into()),
            Some(_) => Err(Refusal::WrongDigest.into()),
            None => Err(Refusal::NotFound.into()),
        }
    }

    /// Refuses a case that is closed or out of its time. An expiry, once seen here, is written down.
    pub(super) fn check_usable(&mut self, case: &Case) -> Result<(), Refusal> {
        case.closed().map_or(Ok(()), Err)?;
        let result = check_ledger_and_time(&case.envelope, self.board.ledger, self.now);
        if let Err(Refusal::Expired { .. }) = result {
            self.append(Event::Expired { id: case.id() });
        }
        result
    }
}

impl<C> Gate<C> {
    pub(super) fn turn<T>(
        &self,
        mut decide: impl FnMut(&mut Turn<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let ledger = &*self.0.ledger;
        // A panic in a host's clock or action leaves the chain as it was, so the lock is still good.
        let mut chain = self.0.chain.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut lost_at, mut conflicts) = (None, 0);
        loop {
            let instant = Instant::now();
            chain.catch_up(ledger)?;
            if lost_at == Some(chain.head) {
                return Err(LedgerError::store("it refused an append at its own head").into());
            }
            let now = self.0.clock.now().into();
            let next_seq = chain.head.seq.saturating_add(1 + u64::from(chain.checkpoint_is_due()));
            let mut turn =
                Turn { ledger, board: &chain.board, head: chain.head, next_seq, now, instant, event: None };
            let result = decide(&mut turn);
            let Some(event) = turn.event.filter(|event| !chain.has_just_said(event, now)) else {
                return result;
            };
            if store(&mut chain, ledger, now, event)? == Append::Stored {
                return result;
            }
            (lost_at, conflicts) = (Some(chain.head), conflicts + 1);
            back_off(instant.elapsed(), conflicts)?;
        }
    }

    /// A turn whose refusal is kept in the ledger.
    pub(super) fn attempt<T>(
        &self,
        attempt: Attempted,
        id: Id,
        mut decide: impl FnMut(&mut Turn<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.turn(|turn| {
            let result = decide(turn);
            if let (Err(Error::Refused(refusal)), None) = (&result, &turn.event) {
                turn.append(Event::Refused(Refused {
                    id,
                    attempt,
                    reason: self.0.scrubber.note(&refusal.to_string()),
                }));
            }
            result
        })
    }
}

/// A checkpoint goes before the event and changes nothing, so the decision still holds after it.
fn store(
    chain: &mut Chain,
    ledger: &dyn Ledger,
    now: Timestamp,
    event: Event,
) -> Result<Append, LedgerError> {
    let checkpoint = chain.checkpoint_is_due().then(|| Event::Checkpoint(chain.board.clone()));
    for event in checkpoint.into_iter().chain([event]) {
        let (link, entry) = chain.next(now, event)?;
        match ledger.append(&entry)? {
            Append::Stored => chain.follow(&link)?,
            Append::Conflict => return Ok(Append::Conflict),
        }
    }
    Ok(Append::Stored)
}

/// Only one writer can win each entry. The rest wait a random multiple of what the lost turn cost.
fn back_off(cost: Duration, conflicts: u32) -> Result<(), Invalid> {
    let share = f64::from(getrandom::u32().map_err(|_| Invalid::NoRandomness)?) / f64::from(u32::MAX);
    thread::sleep(cost.saturating_mul(1 << conflicts.min(6)).min(MAX_BACKOFF).mul_f64(share));
    Ok(())
}
