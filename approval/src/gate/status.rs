//! What is going on now, for whoever has to carry on from the ledger alone.
//!
//! Looking writes nothing, so it needs no right to write, and a wrong clock does no harm. What has run out is shown
//! as such, and only [`Gate::sweep`] or an attempt to use it writes that down.

use std::fmt;

use serde::Serialize;
use stanchion_action_catalog::Catalog;

use super::turn::Turn;
use super::{Case, Gate, Head, Standing, Stop, Summary};
use crate::ledger::PAGE;
use crate::render::quoted;
use crate::time::Timestamp;
use crate::{Error, Id, Invalid, Outcome, Refusal};

/// Of an [`Overview`] as JSON. Adding a field does not change it.
const JSON_VERSION: u32 = 1;

/// A [`Summary`] of everything in a ledger that waits for someone. It prints one item a line, and serializes as
/// `stanchion approval status --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    version: u32,
    ledger: Id,
    environment: String,
    head: Head,
    quorum: usize,
    stops: Vec<Stop>,
    proposals: Vec<Summary>,
    grants: Vec<Summary>,
    /// How many have run out, and wait for a sweep.
    lapsed: usize,
}

impl Overview {
    /// Unresolved claims, then writes that wait to be judged, ready proposals and pending ones. Each oldest first.
    pub fn proposals(&self) -> &[Summary] {
        &self.proposals
    }

    /// Grants in force, then pending ones.
    pub fn grants(&self) -> &[Summary] {
        &self.grants
    }

    /// The stops in force.
    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "ledger {} for {}, head {}", self.ledger, quoted(&self.environment, true), self.head)?;
        for stop in &self.stops {
            let (by, at, reason) =
                (quoted(stop.by(), true), Timestamp::from(stop.at()), quoted(stop.reason(), true));
            writeln!(
                f,
                "stopped   {} {}, by {by} at {}: {reason}",
                stop.name(),
                stop.scope(),
                at.whole_seconds()
            )?;
        }
        self.proposals.iter().chain(&self.grants).try_for_each(|summary| writeln!(f, "{summary}"))
    }
}

/// Everything in a ledger that waits for someone, whole. Each list is oldest first.
///
/// It takes several times the memory of an [`Overview`].
#[derive(Clone, Debug)]
pub struct Status {
    /// With no summaries in it.
    heading: Overview,
    pending: Vec<Case>,
    ready: Vec<Case>,
    grants: Vec<Case>,
    unresolved: Vec<Case>,
    observing: Vec<Case>,
}

impl Status {
    /// The identity that new proposals will name.
    pub fn ledger(&self) -> Id {
        self.heading.ledger
    }

    /// The last entry when the listing began.
    pub fn head(&self) -> Head {
        self.heading.head
    }

    /// Proposals and grants that wait for approval.
    pub fn pending(&self) -> &[Case] {
        &self.pending
    }

    /// Proposals whose quorum is in the ledger.
    pub fn ready(&self) -> &[Case] {
        &self.ready
    }

    /// Grants in force.
    pub fn grants(&self) -> &[Case] {
        &self.grants
    }

    /// Claims in flight or unknown. Each blocks its target.
    pub fn unresolved(&self) -> &[Case] {
        &self.unresolved
    }

    /// Applied writes that wait to be judged.
    pub fn observing(&self) -> &[Case] {
        &self.observing
    }

    /// The stops in force.
    pub fn stops(&self) -> &[Stop] {
        &self.heading.stops
    }
}

impl<C: Catalog> Gate<C> {
    /// All that the ledger holds about one id. It writes nothing.
    pub fn case(&self, id: Id) -> Result<Case, Error> {
        self.look(|turn| Ok(self.shown(turn, id)?.0))
    }

    /// The one id in the ledger, open or closed, that begins with these hex digits. A whole id is not looked up.
    pub fn resolve(&self, prefix: &str) -> Result<Id, Error> {
        prefix.parse().or_else(|_| {
            let is_hex =
                (1..32).contains(&prefix.len()) && prefix.bytes().all(|byte| byte.is_ascii_hexdigit());
            Invalid::unless(is_hex, "an id of 32 hex digits, or its beginning")?;
            match &self.0.ledger.subjects(&prefix.to_ascii_lowercase(), 2)?[..] {
                [] => Err(Refusal::NotFound.into()),
                [only] => Ok(only.parse()?),
                [..] => Err(Invalid::AmbiguousId.into()),
            }
        })
    }

    /// Lists what is pending, ready and unresolved, in brief. It writes nothing.
    pub fn overview(&self) -> Result<Overview, Error> {
        let (mut proposals, mut grants) = (Vec::new(), Vec::new());
        let heading = self.survey(|case| {
            if case.proposal().is_some() { &mut proposals } else { &mut grants }.push(case.summary());
        })?;
        proposals.sort_unstable_by_key(Summary::urgency);
        grants.sort_unstable_by_key(Summary::urgency);
        Ok(Overview { proposals, grants, ..heading })
    }

    /// Lists what is pending, ready and unresolved, with every envelope. It writes nothing.
    pub fn status(&self) -> Result<Status, Error> {
        let mut lists = [const { Vec::new() }; 5];
        let [pending, ready, grants, unresolved, observing] = &mut lists;
        let heading =
            self.survey(|case| match (&case.standing, case.claim().map(|claim| claim.outcome())) {
                (Standing::Pending, _) => pending.push(case),
                (Standing::Ready, _) if case.proposal().is_some() => ready.push(case),
                (Standing::Ready, _) => grants.push(case),
                (_, Some(Outcome::Unknown)) => unresolved.push(case),
                _ => observing.push(case),
            })?;
        for list in &mut lists {
            list.sort_unstable_by_key(|case| (case.envelope.document.header().created_at, case.id()));
        }
        let [pending, ready, grants, unresolved, observing] = lists;
        Ok(Status { heading, pending, ready, grants, unresolved, observing })
    }

    /// Writes down what has run out, and returns how many that was. Call it now and then, on a machine whose clock
    /// is right: until then, an expired proposal is carried in every checkpoint and read by every listing.
    pub fn sweep(&self) -> Result<usize, Error> {
        self.look(|turn| Ok(turn.board.live()))?.into_iter().try_fold(0, |swept, id| {
            self.turn(|turn| {
                let events: Vec<_> = turn.case(id)?.overdue().into_iter().collect();
                Ok((swept + events.len(), events))
            })
        })
    }

    /// Hands each case that waits for someone to `visit`, a page to a turn so that claims can get in between.
    /// What it returns has no summaries in it.
    fn survey(&self, mut visit: impl FnMut(Case)) -> Result<Overview, Error> {
        let (mut overview, ids) = self.look(|turn| {
            let overview = Overview {
                version: JSON_VERSION,
                ledger: turn.board.ledger,
                environment: turn.board.environment.clone(),
                head: turn.chain.head,
                quorum: self.quorum(),
                stops: turn.board.stops.clone(),
                proposals: Vec::new(),
                grants: Vec::new(),
                lapsed: 0,
            };
            Ok((overview, turn.board.live()))
        })?;
        for page in ids.chunks(PAGE) {
            self.look(|turn| {
                for &id in page {
                    match self.shown(turn, id)? {
                        (_, true) => overview.lapsed += 1,
                        (case, false) if turn.board.is_live(id) => visit(case),
                        _ => {}
                    }
                }
                Ok(())
            })?;
        }
        Ok(overview)
    }

    /// The case as it stands now, and whether the ledger has yet to catch up with that.
    fn shown(&self, turn: &Turn<'_>, id: Id) -> Result<(Case, bool), Error> {
        let mut case = turn.case(id)?;
        case.needed = case.needed.max(self.quorum());
        let overdue = case.overdue();
        let has_lapsed = overdue.is_some();
        overdue.into_iter().try_for_each(|event| case.apply(turn.now, event))?;
        Ok((case, has_lapsed))
    }
}
