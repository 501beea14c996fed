//! One decision against the ledger's newest state, made again whenever another writer gets in first.
//!
//! A decision cannot write. It reads a [`Turn`] and returns its answer together with the events that the answer
//! rests on, and the caller hears the answer only once those are stored. A claim returns `(permit, [Claimed])`;
//! if that append loses a race, the permit is dropped unseen and the claim is decided afresh.

use std::sync::{MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::board::Board;
use super::chain::{Chain, Link};
use super::event::{Attempted, Event, Refused};
use super::{Case, Gate};
use crate::header::Origin;
use crate::ledger::{MAX_WAIT, Pages};
use crate::time::Timestamp;
use crate::validate::check_ledger_and_time;
use crate::{Append, Envelope, Error, Id, Invalid, Ledger, LedgerError, Refusal};

const MAX_BACKOFF: Duration = Duration::from_millis(50);

/// An answer, and what to append first. Each event must be safe to store without those that follow it.
pub(super) type Decided<T> = Result<(T, Vec<Event>), Halt>;

/// An error, and what to append first, such as the expiry that caused it.
pub(super) struct Halt {
    error: Error,
    event: Option<Box<Event>>,
}

impl Halt {
    pub(super) fn after(event: Option<Event>, refusal: Refusal) -> Self {
        Self { error: refusal.into(), event: event.map(Box::new) }
    }
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self { error: error.into(), event: None }
    }
}

pub(super) struct Turn<'a> {
    pub(super) ledger: &'a dyn Ledger,
    pub(super) chain: &'a Chain,
    pub(super) board: &'a Board,
    pub(super) now: Timestamp,
}

impl Turn<'_> {
    pub(super) fn origin(&self, id: Id) -> Origin {
        Origin { id, ledger: self.board.ledger, environment: self.board.environment.clone(), now: self.now }
    }

    pub(super) fn find(&self, id: Id, known: Option<&Envelope>) -> Result<Option<Case>, LedgerError> {
        let mut found: Option<Case> = None;
        for entry in Pages::new(self.ledger, Some(id.to_string())) {
            let Link { head, body } = Link::open(&entry?)?;
            if head.seq > self.chain.head.seq {
                break;
            }
            let broken = LedgerError::Broken { seq: head.seq };
            let case = found.map_or_else(|| Case::opened_by(&body.event, known, self.now), Ok).ok();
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

    /// Refuses a case that is closed or out of its time. An expiry comes with its event, so that setting a clock
    /// back cannot revive what was once refused.
    pub(super) fn check_usable(&self, case: &Case) -> Result<(), Halt> {
        case.closed().map_or(Ok(()), Err)?;
        check_ledger_and_time(&case.envelope, self.board.ledger, self.now)
            .map_err(|refusal| Halt::after(case.overdue(), refusal))
    }
}

/// How one try at appending ended.
enum Tried {
    Stored,
    /// Only a checkpoint was stored.
    Checkpointed,
    Conflict,
    Locked,
}

impl<C> Gate<C> {
    /// A turn that writes nothing, whatever it finds.
    pub(super) fn look<T>(&self, read: impl FnOnce(&Turn<'_>) -> Result<T, Halt>) -> Result<T, Error> {
        read(&self.begin(&mut self.chain())?).map_err(|halt| halt.error)
    }

    pub(super) fn turn<T>(&self, mut decide: impl FnMut(&Turn<'_>) -> Decided<T>) -> Result<T, Error> {
        let (mut chain, first_try) = (self.chain(), Instant::now());
        let (mut lost_at, mut conflicts) = (None, 0);
        loop {
            let this_try = Instant::now();
            let turn = self.begin(&mut chain)?;
            if lost_at == Some(turn.chain.head) {
                return Err(LedgerError::store("it refused an append at its own head").into());
            }
            let (result, mut events) = match decide(&turn) {
                Ok((value, events)) => (Ok(value), events),
                Err(Halt { error, event }) => (Err(error), event.into_iter().map(|event| *event).collect()),
            };
            let now = turn.now;
            events.retain(|event| !chain.has_just_said(event, now));
            match self.store(&mut chain, now, events)? {
                Tried::Stored => return result,
                Tried::Checkpointed => {}
                Tried::Locked if first_try.elapsed() < MAX_WAIT => {}
                Tried::Locked => return Err(LedgerError::store("another process keeps it locked").into()),
                Tried::Conflict => {
                    (lost_at, conflicts) = (Some(chain.head), conflicts + 1);
                    back_off(this_try.elapsed(), conflicts)?;
                }
            }
        }
    }

    /// A turn whose refusal is kept in the ledger.
    pub(super) fn attempt<T>(
        &self,
        attempt: Attempted,
        id: Id,
        mut decide: impl FnMut(&Turn<'_>) -> Decided<T>,
    ) -> Result<T, Error> {
        self.turn(|turn| {
            decide(turn).map_err(|halt| match halt {
                Halt { error: Error::Refused(refusal), event: None } => self.refuse(attempt, id, refusal),
                other => other,
            })
        })
    }

    pub(super) fn refuse(&self, attempt: Attempted, id: Id, refusal: Refusal) -> Halt {
        let reason = self.0.scrubber.note(&refusal.to_string());
        Halt::after(Some(Event::Refused(Refused { id, attempt, reason })), refusal)
    }

    fn chain(&self) -> MutexGuard<'_, Chain> {
        // A panic in a host's clock or action leaves the chain as it was, so the lock is still good.
        self.0.chain.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin<'a>(&'a self, chain: &'a mut Chain) -> Result<Turn<'a>, LedgerError> {
        let ledger = &*self.0.ledger;
        chain.catch_up(ledger)?;
        Ok(Turn { ledger, chain, board: &chain.board, now: self.0.clock.now().into() })
    }

    fn store(&self, chain: &mut Chain, now: Timestamp, mut events: Vec<Event>) -> Result<Tried, LedgerError> {
        // A large checkpoint takes time, which must not come out of a lease. So the decision is made again.
        let checkpoint_first = !events.is_empty() && chain.checkpoint_is_due();
        if checkpoint_first {
            events = vec![Event::Checkpoint(chain.board.clone())];
        }
        for event in events {
            let starts_a_lease = matches!(event, Event::Claimed(_));
            let (link, entry) = chain.next(now, event)?;
            let appended = match starts_a_lease {
                true => self.0.ledger.append_within(&entry, patience(self.0.lease))?,
                false => Some(self.0.ledger.append(&entry)?),
            };
            match appended {
                Some(Append::Stored) => chain.follow(&link)?,
                Some(Append::Conflict) => return Ok(Tried::Conflict),
                None => return Ok(Tried::Locked),
            }
        }
        Ok(if checkpoint_first { Tried::Checkpointed } else { Tried::Stored })
    }
}

/// How much of a lease may go on waiting for a lock, before the claim starts again with a whole one.
fn patience(lease: Duration) -> Duration {
    (lease / 20).clamp(Duration::from_millis(10), Duration::from_millis(250))
}

/// Only one writer can win each entry. The rest wait a random multiple of what the lost turn cost.
fn back_off(cost: Duration, conflicts: u32) -> Result<(), Invalid> {
    let share = f64::from(getrandom::u32().map_err(|_| Invalid::NoRandomness)?) / f64::from(u32::MAX);
    thread::sleep(cost.saturating_mul(1 << conflicts.min(6)).min(MAX_BACKOFF).mul_f64(share));
    Ok(())
}
