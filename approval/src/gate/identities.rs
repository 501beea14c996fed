//! The identities that a ledger had before it was voided.
//!
//! An idempotency key names its proposal under the identity of the time, so an old key is found only under an old
//! identity. Voidings are not indexed, but every checkpoint holds the identity, and none ever comes back. So two
//! checkpoints that agree have no voiding between them, and a bisection finds the few stretches that need reading.

use super::chain::{Chain, Link};
use super::event::Event;
use crate::ledger::Pages;
use crate::{Id, Ledger, LedgerError};

/// Every identity up to `chain`, the newest first.
pub(super) fn all(ledger: &dyn Ledger, chain: &Chain) -> Result<Vec<Id>, LedgerError> {
    // The checkpoint that entry `seq` builds on, and its identity.
    let base_of = |seq| {
        let base = Chain::starting_at(&Link::read(ledger, Link::read(ledger, seq)?.body.base)?)?;
        Ok::<_, LedgerError>((base.base, base.board.ledger))
    };
    let first = Chain::starting_at(&Link::read(ledger, 1)?)?.board.ledger;
    let mut identities = vec![first];
    // Each stretch runs from one entry up to another, with the identity that each builds on.
    let mut stretches = vec![((1, first), (chain.head.seq + 1, chain.board.ledger))];
    while let Some((from, to)) = stretches.pop() {
        if from.1 == to.1 {
            continue;
        }
        if to.0 - from.0 > 1 {
            let seq = from.0.midpoint(to.0);
            let middle = (seq, base_of(seq)?.1);
            stretches.extend([(middle, to), (from, middle)]);
            continue;
        }
        let base = base_of(from.0)?.0;
        for (_, entry) in (base..from.0).zip(Pages::new(ledger, None).after(base)) {
            if let Event::Voided { ledger, .. } = Link::open(&entry?)?.body.event {
                identities.push(ledger);
            }
        }
    }
    identities.reverse();
    Ok(identities)
}
