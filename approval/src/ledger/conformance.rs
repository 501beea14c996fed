//! The rules that a store must keep for a gate's promises to hold.

use std::sync::Barrier;
use std::thread;

use super::{Append, Entry, Ledger, LedgerError, MAX_WAIT};

const RACERS: usize = 8;
const RACES: u64 = 40;

/// A rule that a store broke.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Nonconformance {
    /// The store gave a wrong answer. The text is the rule.
    #[error("the store breaks a rule: {0}")]
    Rule(&'static str),
    /// The store gave an error where an answer was due.
    #[error(transparent)]
    Failed(#[from] LedgerError),
}

/// Runs the conformance suite. Each call of `open` gives another handle on one store, which starts empty.
///
/// It fills the store with entries that no gate can read, so give it a scratch one. It cannot cut the
/// power: whether an append is durable is for you to know.
///
/// ```
/// use stanchion_approval::{MemoryLedger, check_ledger};
///
/// let store = MemoryLedger::new();
/// check_ledger(|| Ok(store.clone()))?;
/// # Ok::<(), stanchion_approval::Nonconformance>(())
/// ```
pub fn check_ledger<L: Ledger>(
    mut open: impl FnMut() -> Result<L, LedgerError>,
) -> Result<(), Nonconformance> {
    let mut written = check_appends(&open()?, &open()?)?;
    check_reads(&open()?, &written)?;
    let racers = (0..RACERS).map(|_| open()).collect::<Result<Vec<_>, _>>()?;
    for _ in 0..RACES {
        written.push(race(&racers, written.len() as u64 + 1)?);
    }
    drop(racers);
    require(
        open()?.read(None, 0, 1000)? == written,
        "what was stored outlives its handle, and nothing else does",
    )
}

fn check_appends(writer: &dyn Ledger, reader: &dyn Ledger) -> Result<Vec<Entry>, Nonconformance> {
    require(reader.head()? == 0 && reader.read(None, 0, 10)?.is_empty(), "a new store is empty")?;
    let awkward = r#" {"b": 1.0, "a": "'; -- \u0000 \\ é 語 🙂"} "#;
    let large = "x".repeat(2 << 20);
    let rows = [("a", "{}"), ("", awkward), ("ab", &large), ("a", "{}"), ("A", "{}"), ("a", "{}")];
    let mut written = Vec::new();
    for (seq, (subject, body)) in (1..).zip(rows) {
        for wrong in [0, seq - 1, seq + 1, u64::MAX] {
            let answer = writer.append(&entry(wrong, subject, "wrong"))?;
            require(answer == Append::Conflict, "an append anywhere but at the head plus one is a conflict")?;
        }
        let next = entry(seq, subject, body);
        let answer = match seq % 2 {
            0 => writer.append_within(&next, MAX_WAIT)?,
            _ => Some(writer.append(&next)?),
        };
        require(answer == Some(Append::Stored), "an append at the head plus one is stored")?;
        require(writer.append(&next)? == Append::Conflict, "the same append again is a conflict")?;
        require(reader.head()? == seq, "another handle sees the new head at once")?;
        written.push(next);
        require(reader.read(None, 0, 10)? == written, "another handle reads every entry back exactly")?;
    }
    Ok(written)
}

fn check_reads(reader: &dyn Ledger, written: &[Entry]) -> Result<(), Nonconformance> {
    for subject in [None, Some("a"), Some("A"), Some("%"), Some("absent")] {
        for (after, limit) in [(0, 0), (0, 1), (0, 2), (1, 2), (3, 100), (4, 1), (6, 5), (u64::MAX, 5)] {
            let wanted = |entry: &&Entry| entry.seq > after && subject.is_none_or(|id| id == entry.subject);
            let read = reader.read(subject, after, limit)?;
            let rule = "a read gives the first `limit` entries past `after` with exactly that subject";
            require(read.iter().eq(written.iter().filter(wanted).take(limit)), rule)?;
        }
    }
    for (prefix, limit, found) in
        [("a", 5, &["a", "ab"][..]), ("a", 1, &["a"]), ("ab", 2, &["ab"]), ("%", 2, &[])]
    {
        let rule = "`subjects` gives the first `limit` different subjects with exactly that beginning";
        require(reader.subjects(prefix, limit)? == found, rule)?;
    }
    Ok(())
}

fn race<L: Ledger>(racers: &[L], seq: u64) -> Result<Entry, Nonconformance> {
    let start = Barrier::new(racers.len());
    let run = |index: usize, racer: &L| {
        let mine = entry(seq, "race", &index.to_string());
        start.wait();
        Ok((racer.append(&mine)? == Append::Stored).then_some(mine))
    };
    let results: Result<Vec<Option<Entry>>, Nonconformance> = thread::scope(|scope| {
        let threads: Vec<_> =
            racers.iter().enumerate().map(|(at, racer)| scope.spawn(move || run(at, racer))).collect();
        threads
            .into_iter()
            .map(|it| it.join().unwrap_or(Err(Nonconformance::Rule("no append panics"))))
            .collect()
    });
    let winners: Vec<Entry> = results?.into_iter().flatten().collect();
    let [winner] =
        winners.try_into().map_err(|_| Nonconformance::Rule("exactly one racing append is stored"))?;
    Ok(winner)
}

fn entry(seq: u64, subject: &str, body: &str) -> Entry {
    Entry::new(seq, subject.to_owned(), body.to_owned(), format!("{seq:064x}"))
}

fn require(kept: bool, rule: &'static str) -> Result<(), Nonconformance> {
    if kept { Ok(()) } else { Err(Nonconformance::Rule(rule)) }
}
