//! Real processes that race and are killed. A test starts this binary again, and the copy acts as a worker.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use crate::postgres::{Schema, share_server};
use crate::support::*;

const JOB: &str = "STANCHION_TEST_WORKER_JOB";
const LEDGER: &str = "STANCHION_TEST_WORKER_LEDGER";

struct Worker {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Worker {
    fn spawn(ledger: &str, job: &str) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([thread::current().name().unwrap(), "--exact", "--ignored", "--nocapture"]);
        command.env(LEDGER, ledger).env(JOB, job).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn hear(&mut self) -> Option<String> {
        self.lines.find_map(|line| Some(line.unwrap().split_once("worker: ")?.1.to_owned()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// One write to the pipe, so that a kill cannot leave half a line.
fn say(words: &str) {
    io::stdout().write_all(format!("worker: {words}\n").as_bytes()).unwrap();
}

/// Does a worker's job and exits, if this process is a worker.
fn work_if_asked() {
    let (Ok(job), Ok(ledger)) = (env::var(JOB), env::var(LEDGER)) else { return };
    let builder = builder(&ManualClock::new(start()));
    let gate = match ledger.starts_with("postgres://") {
        true => builder.open(PostgresLedger::new(&ledger).unwrap()).unwrap(),
        false => builder.open(SqliteLedger::open(&ledger).unwrap()).unwrap(),
    };
    let claim = |envelope: &Envelope| match gate.claim(envelope, &Facts::new()) {
        Err(Error::Refused(Refusal::AlreadyClaimed)) => None,
        other => Some(other.unwrap()),
    };
    if let Ok(first) = job.parse::<usize>() {
        for index in first.. {
            let name = format!("web-{index}");
            let envelope = gate.propose(&draft(&name).idempotency_key(name)).unwrap();
            say(&format!("proposed {index} {}", envelope.id()));
            let Some(permit) = claim(&signed(&envelope, &["alice"])) else { continue };
            say(&format!("wrote {index} {}", envelope.id()));
            gate.record(&applied(permit)).unwrap();
            say(&format!("recorded {index} {}", envelope.id()));
        }
    }
    for line in io::stdin().lines() {
        say(if claim(&line.unwrap().parse().unwrap()).is_some() { "won" } else { "lost" });
    }
    std::process::exit(0);
}

/// All 16 wait on their pipes, and are handed each approval together.
fn race(world: &World, ledger: &str) {
    let mut workers: Vec<_> = (0..16).map(|_| Worker::spawn(ledger, "race")).collect();
    let mut winners = BTreeSet::new();
    for index in 0..1000 {
        let line = format!("{}\n", world.approved(&format!("web-{index}")));
        for worker in &mut workers {
            worker.child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
        }
        let won: Vec<_> = (0..16).filter(|&at| workers[at].hear().unwrap() == "won").collect();
        assert_eq!(won.len(), 1, "approval {index}");
        winners.extend(won);
    }
    assert!(winners.len() > 1, "there was no race");
    assert_eq!(world.kinds().iter().filter(|kind| **kind == "claimed").count(), 1000);
}

/// Each round starts a little before where the last one died, and so goes for spent approvals again.
fn kill_at_random(world: &World, ledger: &str) {
    let mut random = fastrand::Rng::with_seed(6);
    let mut heard = BTreeMap::<(usize, Id), Vec<String>>::new();
    for _ in 0..200 {
        let first = heard.keys().last().map_or(0, |(index, _)| index.saturating_sub(1));
        let mut workers = [(); 2].map(|()| Worker::spawn(ledger, &first.to_string()));
        let mut lines: Vec<_> = workers.iter_mut().map(|worker| worker.hear().unwrap()).collect();
        for worker in &mut workers {
            thread::sleep(Duration::from_micros(random.u64(..30_000)));
            assert!(worker.child.try_wait().unwrap().is_none(), "a worker failed by itself");
            worker.child.kill().unwrap();
            lines.extend(std::iter::from_fn(|| worker.hear()));
        }
        for line in lines {
            let [what, index, id] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            heard.entry((index.parse().unwrap(), id.parse().unwrap())).or_default().push(what.to_owned());
        }
    }

    let mut cut_short = 0;
    for ((_, id), acknowledged) in &heard {
        let count = |what| acknowledged.iter().filter(|it| *it == what).count();
        let outcome = world.gate.case(*id).unwrap().claim().map(Claim::outcome);
        match (count("wrote"), count("recorded"), outcome) {
            (0, 0, None) | (1, 0 | 1, Some(Outcome::Applied)) => {}
            (0 | 1, 0, Some(Outcome::Unknown)) => cut_short += 1,
            other => panic!("{id}: {other:?}"),
        }
    }
    println!("{} approvals, {cut_short} killed between claim and record", heard.len());
    assert!(cut_short > 0, "no kill fell inside a write");
    world.gate.audit(None).unwrap();
}

fn on_sqlite(test: fn(&World, &str)) {
    work_if_asked();
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("ledger");
    test(&World::on(SqliteLedger::create(&path).unwrap()), path.to_str().unwrap());
}

fn on_postgres(test: fn(&World, &str)) {
    work_if_asked();
    let (_server, schema) = (share_server(), Schema::new());
    test(&World::on(schema.store()), &schema.url());
}

#[test]
#[ignore = "slow"]
fn sixteen_race_for_a_thousand_approvals_on_sqlite() {
    on_sqlite(race);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn sixteen_race_for_a_thousand_approvals_on_postgres() {
    on_postgres(race);
}

#[test]
#[ignore = "slow"]
fn two_hundred_rounds_of_kill_9_on_sqlite() {
    on_sqlite(kill_at_random);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_hundred_rounds_of_kill_9_on_postgres() {
    on_postgres(kill_at_random);
}
