//! Each stated limit. An attempt must succeed at its value, and say what became of anything larger.

use std::error::Error;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{
    Catalog, Claim, Confidence, EvidencePacket, Investigation, Observation, ParseErrorKind, Target,
    Timestamp, Triage, Verdict, Window, WriteAction, catalog,
};
use stanchion_approval::{Approvers, Envelope, Facts, MemoryLedger, ReadBack, StopScope, Validator};
use stanchion_feedback::Artifact;
use stanchion_prompt_guard::{Cap, Defuser, Guard, Markers, Rate, RateLimiter};
use stanchion_redact::{Redactor, Replacement};

use crate::support::*;

type Answer = Result<(), Box<dyn Error>>;

pub(crate) struct Limit {
    pub(crate) name: &'static str,
    pub(crate) value: usize,
    pub(crate) attempt: fn(usize) -> Answer,
}

const fn limit(name: &'static str, value: usize, attempt: fn(usize) -> Answer) -> Limit {
    Limit { name, value, attempt }
}

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The values are the manual's, written out, so that a constant that drifts from it fails here.
pub(crate) const ALL: &[Limit] = &[
    limit("redact: bytes of a JSON document", 64 * MIB, json_document),
    limit("redact: bytes that a stream holds back", 2 * MIB - 1, stream_window),
    limit("redact: bytes of a known value", 32 * KIB, |n| {
        done(Redactor::builder().known_value(prose(n)).build())
    }),
    limit("redact: bytes of a replacement", 64, replacement),
    limit("redact: layers to decode", 4, |n| done(Redactor::builder().decode_depth(n as u8).build())),
    limit("guard: bytes of a text", 256 * MIB, |n| done(guard().fence(&prose(n)))),
    limit("guard: bytes of a tool's JSON", 16 * MIB, tool_json),
    limit("guard: bytes of a prompt", 256 * KIB, total_cap),
    limit("guard: nesting", 128, |n| done(guard().conversation(Cap::NONE)?.tool_json(&nested(n)))),
    limit("guard: bytes of a block to defuse", 8 * MIB, |n| done(Defuser::default().defuse(&"a".repeat(n)))),
    limit("guard: letters of a marker's name", 61, marker),
    limit("guard: keys in a rate limiter", 10_000, rate_keys),
    limit("catalog: bytes of a call", 64 * KIB, |n| done(Builtin::parse(padded(set_config(0), n)))),
    limit("catalog: bytes of a triage", 256 * KIB, |n| {
        done(Triage::<Builtin>::parse(padded(triage(vec![]), n)))
    }),
    limit("catalog: nesting", 32, call_depth),
    limit("catalog: an integer", (1 << 53) - 1, |n| done(Own::from_tool_value("count", &json!({"to": n})))),
    limit("catalog: replicas", 10_000, |n| done(scale_from_zero(n))),
    limit("catalog: records of a read", 100_000, |n| done(read(n))),
    limit("catalog: a year", 9999, |n| done(format!("{n}-12-31T23:59:59Z").parse::<Timestamp>())),
    limit("catalog: seconds of skew in evidence", 5, evidence_skew),
    limit("catalog: default blast radius", 10, |n| decide([scale_from_zero(n)?])),
    limit("catalog: default records", 1_000, |n| decide([read(n)?])),
    limit("catalog: default reads", 20, |n| decide(vec![read(1)?; n])),
    limit("catalog: default seconds of a window", 6 * 3600, |n| done(investigation(seconds(n)))),
    limit("approval: bytes of a payload", 64 * KIB, payload),
    limit("approval: bytes of the approver's text", 40_000, rendered),
    limit("approval: bytes of an envelope", 256 * KIB, |n| {
        done(padded(approved(&gate()), n).parse::<Envelope>())
    }),
    limit("approval: signatures", 64, signatures),
    limit("approval: bytes of a name", 256, |n| {
        done(gate().stop(&StopScope::Everything, &prose(n), "a test"))
    }),
    limit("approval: bytes of a detail", 16 * KIB, detail),
    limit("approval: bytes of a receipt", 64 * KIB, receipt),
    limit("approval: seconds that a clock is ahead", 30, clock_ahead),
    limit("feedback: bytes of an artifact", MIB, |n| done(Artifact::new("rules", prose(n)))),
    limit("feedback: letters of an artifact's name", 253, |n| done(Artifact::new(&"a".repeat(n), ""))),
];

fn done<T>(result: Result<T, impl Into<Box<dyn Error>>>) -> Answer {
    result.map(drop).map_err(Into::into)
}

fn unless(holds: bool, what_happened: impl Into<String>) -> Answer {
    if holds { Ok(()) } else { Err(what_happened.into().into()) }
}

fn seconds(count: usize) -> Duration {
    Duration::from_secs(count as u64)
}

/// Words, so that nothing takes it for a secret.
fn prose(bytes: usize) -> String {
    let mut text = "and so on ".repeat(bytes / 10 + 1);
    text.truncate(bytes - 1);
    text + "."
}

fn padded(json: impl ToString, bytes: usize) -> String {
    let json = json.to_string();
    " ".repeat(bytes - json.len()) + &json
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(Value::Null, |inner, _| Value::Array(vec![inner]))
}

/// The smallest objects make the largest index for their size.
fn tool_json(bytes: usize) -> Answer {
    let json = format!("[{}0]", r#"{"":0},"#.repeat(bytes / 7 - 1));
    done(guard().conversation(Cap::NONE)?.tool_result(&padded(json, bytes)))
}

/// The shortest values take the most memory for their size.
fn json_document(bytes: usize) -> Answer {
    let items = "0,".repeat(bytes / 2 - 2);
    done(Redactor::default().redact_json(&format!("[{items}{}]", "1".repeat(bytes - items.len() - 2))))
}

/// `data:` is secret only if the `kind` that follows it says so.
fn stream_window(bytes: usize) -> Answer {
    let mut block = format!("data:\n{}", "  a: YjFjMmQz\n".repeat(bytes / 14 - 2));
    block += &format!("  c: {}\n", "d".repeat(bytes - block.len() - 6));
    let (mut stream, mut out) = (Redactor::default().stream().with_findings(), Vec::new());
    stream.push(block.as_bytes(), &mut out);
    stream.finish(&mut out);
    stream.take_findings().first().map_or(Ok(()), |found| Err(format!("masked as {}", found.rule()).into()))
}

fn replacement(bytes: usize) -> Answer {
    done(Redactor::builder().replacement(Replacement::fixed("*".repeat(bytes))).build())
}

fn total_cap(bytes: usize) -> Answer {
    let prompt = guard().fence(&prose(bytes - "[evidence]\n\n[/evidence]".len()))?;
    assert!(prompt.as_str().len() <= 256 * KIB);
    let cut = prompt.report().slots()[0].cut_bytes;
    unless(cut == 0, format!("{cut} bytes are cut, with a notice"))
}

fn marker(letters: usize) -> Answer {
    done(
        Guard::builder()
            .dangerous_without_redactor()
            .markers(Markers::brackets(&"e".repeat(letters)))
            .build(),
    )
}

fn rate_keys(keys: usize) -> Answer {
    let limiter = RateLimiter::builder().calls_per_key(Rate::per_hour(1)).build()?;
    done((0..keys).try_for_each(|key| limiter.acquire(&key, 0)))
}

/// No action nests this deep, so within the limit the call fails only on its shape.
fn call_depth(depth: usize) -> Answer {
    let error = Builtin::parse(nested(depth).to_string()).unwrap_err();
    unless(error.kind() != ParseErrorKind::TooDeep, error.to_string())
}

/// Sets a counter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Count {
    to: u64,
}

impl WriteAction for Count {
    const NAME: &'static str = "count";
    type Receipt = u64;
    type Undo = Self;

    fn target(&self) -> Target {
        Target::new(["counter"])
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Count to {}", self.to)
    }

    fn undo(&self, before: &u64) -> Self {
        Self { to: *before }
    }
}

catalog! {
    enum Own {
        writes { Count(Count) }
    }
}

fn scale_from_zero(to: usize) -> Result<Builtin, Box<dyn Error>> {
    let arguments = json!({"namespace": "shop", "kind": "deployment", "name": "web", "from": 0, "to": to});
    Ok(Builtin::from_tool_value("scale_replica", &arguments)?)
}

fn read(records: usize) -> Result<Builtin, Box<dyn Error>> {
    let arguments =
        json!({"instance": "web", "window": Window::ending_at(now(), HOUR), "max_records": records});
    Ok(Builtin::from_tool_value("read_config_history", &arguments)?)
}

fn investigation(length: Duration) -> Result<Investigation<Builtin>, Box<dyn Error>> {
    Ok(Investigation::new(&policy().build()?, Window::ending_at(now(), length))?)
}

fn decide(calls: impl IntoIterator<Item = Builtin>) -> Answer {
    let investigation = investigation(HOUR)?;
    calls.into_iter().try_for_each(|call| match investigation.decide(call, Some(Confidence::CERTAIN)) {
        Verdict::Read(_) | Verdict::NeedsApproval { .. } => Ok(()),
        Verdict::Refuse(reason) | Verdict::Advise { reason, .. } => Err(reason.into()),
    })
}

fn evidence_skew(ahead: usize) -> Answer {
    let seen = Observation::new("p99", Window::ending_at(now(), HOUR), now() + seconds(ahead), "2.4 s");
    let packet = EvidencePacket::new().with_claim(Claim::symptom("Slow", now()).observed(seen));
    packet.check(now(), HOUR).map_err(|flaws| flaws[0].into())
}

fn payload(bytes: usize) -> Answer {
    let gate = gate_builder().max_rendered_bytes(MIB).init(MemoryLedger::new(), "production")?;
    let rest = json!(gate.propose(&draft(0, "."))?.proposal()).to_string().len() - 1;
    done(gate.propose(&draft(0, &prose(bytes - rest))))
}

fn rendered(bytes: usize) -> Answer {
    let rest = gate().propose(&draft(0, "."))?.render().len() - 1;
    done(gate().propose(&draft(0, &prose(bytes - rest))))
}

fn signatures(count: usize) -> Answer {
    let mut envelope = approved(&gate());
    done((1..count).try_for_each(|person| envelope.sign(&key(person))))
}

fn detail(bytes: usize) -> Answer {
    let gate = gate();
    let report = permit(&gate).not_applied(prose(bytes));
    gate.record(&report)?;
    let case = gate.case(report.claim())?;
    let kept = case.claim().unwrap().detail();
    unless(kept == report.detail(), format!("recorded, ending in {}", &kept[bytes - 1..]))
}

fn receipt(bytes: usize) -> Answer {
    let gate = gate();
    let claim = permit(&gate).claim();
    gate.reconcile(claim, &ReadBack::applied("found").with_receipt(&prose(bytes - 2)), "operator")?;
    unless(!gate.case(claim)?.claim().unwrap().receipt().is_null(), "recorded without its receipt")
}

fn clock_ahead(ahead: usize) -> Answer {
    let (gate, validator) = (gate(), Validator::new(Approvers::new(people(1))?, 1)?);
    let (envelope, ledger) = (approved(&gate), gate.status()?.ledger());
    done(validator.validate::<Builtin>(&envelope, ledger, now() - seconds(ahead), &Facts::new()))
}
