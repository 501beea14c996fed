//! The gateway is killed at random while it runs approved writes. The server's own record is the oracle.

use std::time::{Duration, Instant};

use serde_json::json;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Approvers, Gate, Id, Outcome, SigningKey, SqliteLedger, Standing};

use crate::desk::{ALICE, Desk, TOOLS, eventually};

const WRITES: usize = 200;

#[test]
fn killed_at_random_no_write_runs_twice_or_goes_unaccounted() {
    let desk = Desk::with("max_pending = 1000", "", TOOLS);
    let approvers = Approvers::from_allowed_signers(&desk.read("approvers")).unwrap();
    let ledger = SqliteLedger::open(desk.path("db")).unwrap();
    let gate = Gate::<Builtin>::builder().approvers(approvers).open(ledger).unwrap();
    let call = |n: usize| json!({"pod": format!("web-{n}"), "how": "slow"});
    let (mut random, mut agent, mut kills) = (fastrand::Rng::with_seed(19), desk.agent(), 0);
    let (mut ids, mut usual) = (Vec::new(), Duration::ZERO);

    for n in 0..WRITES {
        let id: Id = agent.call("restart", &call(n)).pending().parse().unwrap();
        let mut envelope = gate.case(id).unwrap().envelope().clone();
        envelope.sign(&SigningKey::from_seed(&ALICE)).unwrap();
        gate.decide(&envelope).unwrap();
        ids.push(id);
        // The writes that are left alone show how long one takes on this machine.
        if n % 2 == 0 {
            let began = Instant::now();
            agent.call("restart", &call(n)).ok();
            usual = began.elapsed();
            continue;
        }
        agent.begin_call("restart", &call(n));
        std::thread::sleep(usual.mul_f64(random.f64() * 1.2));
        drop(agent);
        (agent, kills) = (desk.agent(), kills + 1);
        // As an agent would. If the write had run, this files a new proposal, which nobody approves.
        if agent.call("restart", &call(n)).text.contains("Pending") {
            let next = gate.overview().unwrap().proposals().iter().find(|it| it.is_open()).unwrap().id();
            gate.revoke(next, "alice", "").unwrap();
        }
    }
    agent.close();
    let is_running = |pid: &str| std::path::Path::new("/proc").join(pid).exists();
    eventually("the servers' end", || !desk.read("pids").lines().any(is_running));

    let (heard, mut unknown) = (desk.calls("restart"), [0, 0]);
    for (n, id) in ids.into_iter().enumerate() {
        let (case, runs) = (gate.case(id).unwrap(), heard.iter().filter(|it| **it == call(n)).count());
        assert_eq!(*case.standing(), Standing::Claimed);
        match (case.claim().unwrap().outcome(), runs) {
            (Outcome::Applied, 1) => {}
            (Outcome::Unknown, 0 | 1) => unknown[runs] += 1,
            (outcome, _) => panic!("write {n} ran {runs} times, and the ledger says {outcome}"),
        }
    }
    println!("{kills} kills; unknown: {} that never ran, {} that ran once", unknown[0], unknown[1]);
    assert_eq!(gate.status().unwrap().unresolved().len(), unknown[0] + unknown[1]);
    assert!(unknown[1] > 0, "no kill came during a write");
    gate.audit(None).unwrap();
}
