use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
pub(crate) use stanchion_action_catalog::builtin::{Builtin, SetConfig};
pub(crate) use stanchion_action_catalog::{Bound, Catalog, Level, Policy};
pub(crate) use stanchion_approval::*;

pub(crate) const MINUTE: Duration = Duration::from_secs(60);
pub(crate) const TTL: Duration = Duration::from_secs(600);

pub(crate) fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub(crate) fn start() -> SystemTime {
    UNIX_EPOCH + secs(1_772_373_600)
}

pub(crate) fn key(name: &str) -> SigningKey {
    SigningKey::from_seed(&std::array::from_fn(|index| name.as_bytes()[index % name.len()]))
}

pub(crate) fn person(name: &str) -> Approver {
    Approver::person(name, key(name).public_key())
}

pub(crate) fn approvers() -> Approvers {
    let chat = Approver::service(key("chat").public_key(), ["alice", "*@example.com"]);
    Approvers::new([person("alice"), person("bob"), chat]).unwrap()
}

pub(crate) fn policy(level: Level) -> Policy<Builtin> {
    Policy::builder().level(level).allow_target("config/*").allow_target("git/**").build().unwrap()
}

pub(crate) fn setting(instance: &str, key: &str, from: &str, to: &str) -> Builtin {
    let arguments = json!({"instance": instance, "key": key, "from": from, "to": to});
    Builtin::from_tool_value("set_config", &arguments).unwrap()
}

pub(crate) fn call(instance: &str) -> Builtin {
    setting(instance, "retries", "3", "1")
}

pub(crate) fn plan() -> Plan {
    Plan::new().confidence(0.9)
}

pub(crate) fn draft(instance: &str) -> Draft<Builtin> {
    Draft::new(call(instance), "triage-bot", "revision 41", TTL).plan(plan())
}

pub(crate) fn builder(clock: &ManualClock) -> GateBuilder<Builtin> {
    Gate::builder().policy(policy(Level::R5)).approvers(approvers()).clock(clock.clone())
}

pub(crate) fn signed(envelope: &Envelope, names: &[&str]) -> Envelope {
    let mut envelope = envelope.clone();
    names.iter().for_each(|name| envelope.sign(&key(name)).unwrap());
    envelope
}

#[track_caller]
pub(crate) fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> Refusal {
    match result {
        Err(Error::Refused(refusal)) => refusal,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

#[track_caller]
pub(crate) fn invalid<T: std::fmt::Debug>(result: Result<T, Error>) -> Invalid {
    match result {
        Err(Error::Invalid(invalid)) => invalid,
        other => panic!("expected invalid input, got {other:?}"),
    }
}

pub(crate) fn begin(permit: Permit<Builtin>) -> Attempt<SetConfig> {
    permit.narrow().unwrap().begin(secs(1)).unwrap()
}

pub(crate) fn applied(permit: Permit<Builtin>) -> Report {
    begin(permit).applied(&(), "done")
}

pub(crate) fn payload(envelope: &Envelope) -> String {
    String::from_utf8(BASE64_STANDARD.decode(json!(envelope)["payload"].as_str().unwrap()).unwrap()).unwrap()
}

/// The same signatures around other bytes.
pub(crate) fn with_payload(envelope: &Envelope, payload: impl AsRef<[u8]>) -> Result<Envelope, Invalid> {
    let mut wire = json!(envelope);
    wire["payload"] = Value::from(BASE64_STANDARD.encode(payload));
    wire.to_string().parse()
}

pub(crate) fn validate(
    approvers: Approvers,
    quorum: usize,
    envelope: &Envelope,
) -> Result<Vec<String>, Refusal> {
    let ledger = envelope.proposal().unwrap().ledger();
    let validator = Validator::new(approvers, quorum).unwrap();
    validator.validate::<Builtin>(envelope, ledger, start(), &Facts::new()).map(|it| it.approvers().to_vec())
}

pub(crate) fn vouched(envelope: &Envelope, service: &str, person: &str, decision: Decision) -> Envelope {
    let mut envelope = envelope.clone();
    envelope.vouch(&key(service), person, decision, start()).unwrap();
    envelope
}

pub(crate) fn armored(signature: &[u8]) -> String {
    let digits = BASE64_STANDARD.encode(signature);
    let lines: Vec<_> = digits.as_bytes().chunks(70).map(|line| str::from_utf8(line).unwrap()).collect();
    format!("-----BEGIN SSH SIGNATURE-----\n{}\n-----END SSH SIGNATURE-----", lines.join("\n"))
}

/// Appends an entry that no gate wrote, with its own hash right.
pub(crate) fn forge(ledger: &dyn Ledger, body: &Value) {
    let (seq, body, mut hash) = (ledger.head().unwrap() + 1, body.to_string(), Sha256::new());
    for part in [&seq.to_be_bytes()[..], b"", body.as_bytes()] {
        hash.update([&(part.len() as u64).to_be_bytes()[..], part].concat());
    }
    ledger.append(&Entry::new(seq, String::new(), body, hex::encode(hash.finalize()))).unwrap();
}

pub(crate) struct World {
    pub(crate) gate: Gate<Builtin>,
    pub(crate) clock: ManualClock,
    pub(crate) ledger: Arc<dyn Ledger>,
}

impl World {
    pub(crate) fn new() -> Self {
        Self::on(MemoryLedger::new())
    }

    pub(crate) fn on(ledger: impl Ledger) -> Self {
        let (clock, ledger) = (ManualClock::new(start()), Arc::new(ledger));
        Self { gate: builder(&clock).init(ledger.clone(), "production").unwrap(), clock, ledger }
    }

    /// Another gate on the same ledger, as after a restart.
    pub(crate) fn replica(&self) -> Gate<Builtin> {
        self.replica_with(|builder| builder)
    }

    pub(crate) fn replica_with(
        &self,
        adjust: impl FnOnce(GateBuilder<Builtin>) -> GateBuilder<Builtin>,
    ) -> Gate<Builtin> {
        adjust(builder(&self.clock)).open(self.ledger.clone()).unwrap()
    }

    pub(crate) fn proposed(&self, instance: &str) -> Envelope {
        self.gate.propose(&draft(instance)).unwrap()
    }

    pub(crate) fn approved(&self, instance: &str) -> Envelope {
        signed(&self.proposed(instance), &["alice"])
    }

    pub(crate) fn claim(&self, envelope: &Envelope) -> Result<Permit<Builtin>, Error> {
        self.gate.claim(envelope, &Facts::new())
    }

    pub(crate) fn permit(&self, instance: &str) -> Permit<Builtin> {
        self.claim(&self.approved(instance)).unwrap()
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.ledger.read(None, 0, usize::MAX).unwrap()
    }

    /// The kinds of the entries that release 0.1.0 refuses.
    pub(crate) fn newer_kinds(&self) -> Vec<&'static str> {
        let records = self.gate.records().map(Result::unwrap);
        records.filter(|it| !it.entry().body().starts_with(r#"{"version":1,"#)).map(|it| it.kind()).collect()
    }

    /// Enough entries that a checkpoint follows.
    pub(crate) fn pass_a_checkpoint(&self) {
        for _ in 0..65 {
            self.gate.lift(self.gate.stop(&StopScope::Everything, "bob", "").unwrap().name(), "bob").unwrap();
        }
    }

    pub(crate) fn kinds(&self) -> Vec<&'static str> {
        self.gate.records().map(|record| record.unwrap().kind()).collect()
    }
}
