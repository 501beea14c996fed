//! The hash chain: how an event becomes an entry, and how entries are verified as they are read.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::board::Board;
use super::event::{Event, Refused};
use crate::ledger::PAGE;
use crate::time::Timestamp;
use crate::{Digest, Entry, Invalid, Ledger, LedgerError};

const NEWEST_VERSION: u32 = 2;
const MIN_CHECKPOINT_INTERVAL: usize = 128;

/// The last entry of a ledger, written `NUMBER:HASH`. Keep it somewhere else, and truncation shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    pub(super) seq: u64,
    hash: Digest,
}

impl Head {
    /// How many entries there were.
    pub fn entries(&self) -> u64 {
        self.seq
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.seq, self.hash)
    }
}

impl Serialize for Head {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for Head {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let parse =
            |(seq, hash): (&str, &str)| Some(Self { seq: seq.parse().ok()?, hash: hash.parse().ok()? });
        text.split_once(':').and_then(parse).ok_or(Invalid::Malformed("a head as NUMBER:HASH"))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    version: u32,
    pub(super) at: Timestamp,
    previous: Option<Digest>,
    /// The number of the last checkpoint, or of the first entry.
    pub(super) base: u64,
    pub(super) event: Event,
}

/// An entry whose own hash is right.
pub(super) struct Link {
    pub(super) head: Head,
    pub(super) body: Body,
}

impl Link {
    pub(super) fn first(at: Timestamp, event: Event) -> Result<(Self, Entry), LedgerError> {
        Self::seal(1, Body { version: event.version(), at, previous: None, base: 1, event })
    }

    /// Reads the entry back before anyone can append it. One that nobody can read would end the ledger.
    fn seal(seq: u64, body: Body) -> Result<(Self, Entry), LedgerError> {
        let subject = body.event.subject();
        let text = serde_json::to_string(&body).map_err(|_| LedgerError::Broken { seq })?;
        let hash = hash(seq, &subject, &text);
        let unreadable = |_| LedgerError::store("the entry could not be read again, so it was not stored");
        let body = serde_json::from_str(&text).map_err(unreadable)?;
        Ok((Self { head: Head { seq, hash }, body }, Entry::new(seq, subject, text, hash.to_string())))
    }

    pub(super) fn read(ledger: &dyn Ledger, seq: u64) -> Result<Self, LedgerError> {
        let entries = ledger.read(None, seq.saturating_sub(1), 1)?;
        Self::open(entries.first().filter(|entry| entry.seq() == seq).ok_or(LedgerError::Broken { seq })?)
    }

    pub(super) fn open(entry: &Entry) -> Result<Self, LedgerError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let head = verified_head(entry)?;
        match serde_json::from_str::<Body>(entry.body()) {
            Ok(body) if (1..=NEWEST_VERSION).contains(&body.version) => Ok(Self { head, body }),
            _ => Err(match serde_json::from_str(entry.body()) {
                Ok(Versioned { version }) if version > NEWEST_VERSION => {
                    LedgerError::Newer { found: version, supported: NEWEST_VERSION }
                }
                _ => LedgerError::Broken { seq: head.seq },
            }),
        }
    }
}

fn hash(seq: u64, subject: &str, body: &str) -> Digest {
    Digest::of_parts(&[&seq.to_be_bytes(), subject.as_bytes(), body.as_bytes()])
}

fn verified_head(entry: &Entry) -> Result<Head, LedgerError> {
    let head = Head { seq: entry.seq(), hash: hash(entry.seq(), entry.subject(), entry.body()) };
    if head.hash.to_string() == entry.hash() { Ok(head) } else { Err(LedgerError::Broken { seq: head.seq }) }
}

/// A position in a ledger, and what was live there.
pub(super) struct Chain {
    pub(super) head: Head,
    pub(super) base: u64,
    pub(super) board: Board,
    /// The newest entry, if it is a refusal.
    last_refusal: Option<(Timestamp, Refused)>,
}

impl Chain {
    /// Starts at the last checkpoint. The newest entry says where that is.
    pub(super) fn open(ledger: &dyn Ledger) -> Result<Self, LedgerError> {
        let newest = match ledger.head()? {
            0 => return Err(LedgerError::Missing),
            seq => Link::read(ledger, seq)?,
        };
        let mut chain = Self::starting_at(&Link::read(ledger, newest.body.base)?)?;
        chain.catch_up(ledger)?;
        if chain.head.seq < newest.head.seq {
            Err(LedgerError::Broken { seq: chain.head.seq + 1 })
        } else {
            Ok(chain)
        }
    }

    pub(super) fn starting_at(link: &Link) -> Result<Self, LedgerError> {
        let board = match &link.body.event {
            Event::Created { ledger, environment, quorum } if link.head.seq == 1 => {
                Board::new(*ledger, environment.clone(), *quorum)
            }
            Event::Checkpoint(board) => board.clone(),
            _ => return Err(LedgerError::Broken { seq: link.head.seq }),
        };
        Ok(Self { head: link.head, base: link.head.seq, board, last_refusal: None })
    }

    /// Reads its own last entry again first, so that a ledger restored under a running gate is noticed.
    pub(super) fn catch_up(&mut self, ledger: &dyn Ledger) -> Result<(), LedgerError> {
        loop {
            let page = ledger.read(None, self.head.seq.saturating_sub(1), PAGE)?;
            if page.first().map(verified_head).transpose()? != Some(self.head) {
                return Err(LedgerError::Rewound { seq: self.head.seq });
            }
            page.iter().skip(1).try_for_each(|entry| self.follow(&Link::open(entry)?))?;
            if page.len() < PAGE {
                return Ok(());
            }
        }
    }

    pub(super) fn follow(&mut self, link: &Link) -> Result<(), LedgerError> {
        let seq = self.head.seq.saturating_add(1);
        let base = match &link.body.event {
            Event::Checkpoint(board) => (*board == self.board).then_some(seq),
            Event::Created { .. } => None,
            _ => Some(self.base),
        };
        if link.head.seq != seq || link.body.previous != Some(self.head.hash) || base != Some(link.body.base)
        {
            return Err(LedgerError::Broken { seq });
        }
        self.board.apply(seq, link.body.at, &link.body.event);
        self.last_refusal = match &link.body.event {
            Event::Refused(refused) => Some((link.body.at, refused.clone())),
            _ => None,
        };
        (self.head, self.base) = (link.head, link.body.base);
        Ok(())
    }

    pub(super) fn next(&self, at: Timestamp, event: Event) -> Result<(Link, Entry), LedgerError> {
        let seq = self.head.seq.saturating_add(1);
        let base = if matches!(event, Event::Checkpoint(_)) { seq } else { self.base };
        Link::seal(seq, Body { version: event.version(), at, previous: Some(self.head.hash), base, event })
    }

    /// When many replicas lose one race, or a caller spins, one refusal a second says it all.
    pub(super) fn has_just_said(&self, event: &Event, now: Timestamp) -> bool {
        let (Event::Refused(refused), Some((at, last))) = (event, &self.last_refusal) else { return false };
        refused == last && now.since(*at).max(at.since(now)) < Duration::from_secs(1)
    }

    /// A larger board is written less often, which keeps the cost of checkpoints constant per entry.
    pub(super) fn checkpoint_is_due(&self) -> bool {
        self.head.seq - self.base >= self.board.len().max(MIN_CHECKPOINT_INTERVAL) as u64
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{Id, Outcome};

    #[test]
    fn an_entry_that_could_not_be_read_again_is_never_made() {
        let report = |receipt| Event::Reported {
            id: Id::random().unwrap(),
            outcome: Outcome::Applied,
            detail: String::new(),
            receipt,
        };
        let now = std::time::UNIX_EPOCH.into();
        assert!(Link::first(now, report(json!([1]))).is_ok());
        assert!(Link::first(now, report((0..200).fold(Value::Null, |inner, _| json!([inner])))).is_err());
    }
}
