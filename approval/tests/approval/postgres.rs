//! Against a scratch server that `.ci/suites/postgres` starts and names in the environment.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, RwLock, RwLockReadGuard};
use std::{env, thread};

use crate::model;
use crate::support::*;

/// The test that restarts the server takes this for itself.
static SERVER: RwLock<()> = RwLock::new(());

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/suites/postgres"))
}

pub(crate) fn share_server() -> RwLockReadGuard<'static, ()> {
    SERVER.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// A schema of its own for one ledger.
#[derive(Clone)]
pub(crate) struct Schema(String);

impl Schema {
    pub(crate) fn new() -> Self {
        let schema = Self(format!("test_{}", fastrand::u64(..)));
        schema.sql(&format!("CREATE SCHEMA {}", schema.0));
        schema
    }

    pub(crate) fn url(&self) -> String {
        self.url_at("127.0.0.1", &setting("STANCHION_TEST_PG_PORT"))
    }

    fn url_at(&self, host: &str, port: &str) -> String {
        format!("postgres://postgres@{host}:{port}/postgres?options=-c%20search_path%3D{}", self.0)
    }

    fn sql(&self, script: &str) {
        ::postgres::Client::connect(&self.url(), ::postgres::NoTls).unwrap().batch_execute(script).unwrap();
    }

    pub(crate) fn store(&self) -> PostgresLedger {
        PostgresLedger::new(&self.url()).unwrap().create().unwrap()
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn conforms_and_agrees_with_the_model() {
    let (_server, schema) = (share_server(), Schema::new());
    check_ledger(|| Ok(schema.store())).unwrap();
    model::check(6, || {
        let schema = Schema::new();
        move || schema.store()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_missing_or_newer_schema_is_refused() {
    let (_server, schema) = (share_server(), Schema::new());
    let open = || Gate::<Builtin>::builder().open(PostgresLedger::new(&schema.url()).unwrap());
    assert!(matches!(open(), Err(Error::Ledger(LedgerError::Missing))));
    World::on(schema.store());
    schema.sql("UPDATE stanchion_schema SET version = 2");
    assert!(matches!(open(), Err(Error::Ledger(LedgerError::Newer { found: 2, .. }))));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_schema_of_version_1_is_read() {
    let (_server, schema) = (share_server(), Schema::new());
    schema.sql(include_str!("../fixtures/schema-v1.sql"));
    crate::formats::carries_on_from(crate::formats::load_v1(PostgresLedger::new(&schema.url()).unwrap()));
}

#[cfg(feature = "postgres-tls")]
#[test]
#[ignore = "needs PostgreSQL"]
fn tls_checks_the_certificate_and_the_name() {
    let (_server, schema) = (share_server(), Schema::new());
    let dir = setting("STANCHION_TEST_PG_DIR");
    let over_tls = |host, root| {
        let url = schema.url_at(host, &setting("STANCHION_TEST_PG_PORT"));
        PostgresLedger::with_tls(&url, &std::fs::read(format!("{dir}/{root}")).unwrap()).unwrap().create()
    };
    let world = World::on(over_tls("localhost", "ca.crt").unwrap());
    world.gate.record(&applied(world.permit("web"))).unwrap();
    for (host, root) in [("127.0.0.1", "ca.crt"), ("localhost", "other-ca.crt")] {
        assert!(over_tls(host, root).unwrap_err().to_string().contains("certificate"));
    }

    let port = setting("STANCHION_TEST_PG_PORT");
    for (host, root, trusted) in
        [("localhost", "ca", true), ("127.0.0.1", "ca", false), ("localhost", "other-ca", false)]
    {
        let url = format!("{}&sslmode=verify-full&sslrootcert={dir}/{root}.crt", schema.url_at(host, &port));
        let words = format!(
            "host={host} port={port} user=postgres options='-c search_path={}' sslrootcert={dir}/{root}.crt sslmode=verify-full",
            schema.0
        );
        for address in [url, words] {
            match PostgresLedger::new(&address).unwrap().head() {
                Ok(head) => assert!(trusted && head == 4),
                Err(error) => assert!(!trusted && error.to_string().contains("certificate"), "{error}"),
            }
        }
    }
}

#[cfg(feature = "tokio")]
#[test]
#[ignore = "needs PostgreSQL"]
fn it_can_be_opened_used_and_dropped_inside_tokio() {
    let (_server, schema) = (share_server(), Schema::new());
    let service =
        async { crate::asynchronous::one_write_from_many_tasks(World::on(schema.store()).gate).await };
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(service);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_that_reports_a_full_disk_refuses_the_claim() {
    let (_server, schema) = (share_server(), Schema::new());
    let world = World::on(schema.store());
    let envelope = world.approved("web");
    schema.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
         CREATE CONSTRAINT TRIGGER no_room AFTER INSERT ON stanchion_entries INITIALLY DEFERRED
             FOR EACH ROW EXECUTE FUNCTION no_room()",
    );
    assert!(matches!(world.claim(&envelope), Err(Error::Ledger(LedgerError::Store(_)))));
    schema.sql("DROP FUNCTION no_room CASCADE");
    assert!(world.claim(&envelope).is_ok());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_connection_that_was_closed_while_idle_costs_no_outcome() {
    let (_server, schema) = (share_server(), Schema::new());
    let url = format!("{}&application_name={}", schema.url(), schema.0);
    let world = World::on(PostgresLedger::new(&url).unwrap().create().unwrap());
    let report = applied(world.permit("web"));
    schema.sql(&format!(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = '{}'",
        schema.0
    ));
    assert_eq!(world.gate.record(&report).unwrap(), Recorded::Accepted);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn waiting_for_a_lock_costs_no_lease() {
    let (_server, schema) = (share_server(), Schema::new());
    crate::leases::check_a_lock_costs_no_lease(schema.store(), || {
        let mut other = ::postgres::Client::connect(&schema.url(), ::postgres::NoTls).unwrap();
        other.batch_execute("BEGIN; LOCK stanchion_entries IN EXCLUSIVE MODE").unwrap();
        other
    });
}

/// Relays to the server, but hangs up instead of passing on its answer to a claim.
fn lose_answers_to_claims(listener: TcpListener) {
    for mut client in listener.incoming().map(Result::unwrap) {
        let mut server =
            TcpStream::connect(format!("127.0.0.1:{}", setting("STANCHION_TEST_PG_PORT"))).unwrap();
        let (mut to_client, mut from_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
        let claimed = Arc::new(AtomicBool::new(false));
        let saw_claim = claimed.clone();
        thread::spawn(move || {
            let mut buffer = [0; 65_536];
            while let Ok(len @ 1..) = client.read(&mut buffer) {
                saw_claim.fetch_or(buffer[..len].windows(10).any(|bytes| bytes == b"lease_ends"), SeqCst);
                _ = server.write_all(&buffer[..len]);
            }
        });
        thread::spawn(move || {
            let mut buffer = [0; 65_536];
            while let (Ok(len @ 1..), false) = (from_server.read(&mut buffer), claimed.load(SeqCst)) {
                _ = to_client.write_all(&buffer[..len]);
            }
            _ = to_client.shutdown(Shutdown::Both);
        });
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_connection_lost_at_the_commit_gives_no_permit_and_is_not_retried() {
    let (_server, schema) = (share_server(), Schema::new());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = schema.url_at("127.0.0.1", &listener.local_addr().unwrap().port().to_string());
    thread::spawn(|| lose_answers_to_claims(listener));
    let world = World::on(PostgresLedger::new(&url).unwrap().create().unwrap());
    let envelope = world.approved("web");
    assert!(matches!(world.claim(&envelope), Err(Error::Ledger(LedgerError::Store(_)))));
    assert_eq!(refusal(world.claim(&envelope)), Refusal::AlreadyClaimed);
    assert_eq!(world.gate.status().unwrap().unresolved()[0].id(), envelope.id());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_crash_and_restart_under_load_loses_and_repeats_nothing() {
    let _server = SERVER.write().unwrap_or_else(|poisoned| poisoned.into_inner());
    let schema = Schema::new();
    let world = World::on(schema.store());
    let (writes, failures, done) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    // Every worker goes for every approval. Each returns the permits it won, and whether its record was acknowledged.
    let work = |gate: Gate<Builtin>| {
        let mut won = Vec::new();
        for name in (0..).map(|index| format!("web-{index}")).take_while(|_| !done.load(SeqCst)) {
            let proposed = gate.propose(&draft(&name).idempotency_key(&name));
            match proposed.and_then(|it| gate.claim(&signed(&it, &["alice"]), &Facts::new())) {
                Ok(permit) => {
                    won.push((permit.claim(), gate.record(&applied(permit)).is_ok()));
                    writes.fetch_add(1, SeqCst);
                }
                Err(Error::Ledger(LedgerError::Store(_))) => {
                    failures.fetch_add(1, SeqCst);
                    thread::sleep(secs(1) / 50);
                }
                Err(other) => assert_eq!(other.refusal(), Some(&Refusal::AlreadyClaimed), "{other}"),
            }
        }
        won
    };
    let gates: Vec<_> = (0..4).map(|_| builder(&world.clock).open(schema.store()).unwrap()).collect();
    let won: Vec<(Id, bool)> = thread::scope(|scope| {
        let workers: Vec<_> = gates.into_iter().map(|gate| scope.spawn(|| work(gate))).collect();
        let more_writes = || {
            let goal = writes.load(SeqCst) + 30;
            (0..6000).any(|_| writes.load(SeqCst) >= goal || (thread::sleep(secs(1) / 100), false).1)
        };
        let restart = || Command::new(format!("{}/restart", setting("STANCHION_TEST_PG_DIR"))).status();
        let survived =
            more_writes() && (0..3).all(|_| restart().is_ok_and(|it| it.success()) && more_writes());
        done.store(true, SeqCst);
        assert!(survived && failures.load(SeqCst) > 0);
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });

    let gate = builder(&world.clock).open(schema.store()).unwrap();
    assert_eq!(won.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len(), won.len());
    for (id, recorded) in won {
        let outcome = gate.case(id).unwrap().claim().unwrap().outcome();
        assert!(!recorded || outcome == Outcome::Applied);
    }
    gate.audit(None).unwrap();
}
