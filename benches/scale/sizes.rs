//! Each boundary's work, at a given size. Every case checks that the work was done.

use std::time::Duration;

use serde_json::Value;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{
    Claim, Confidence, EvidencePacket, Investigation, Level, Observation, Policy, Triage, Verdict, Window,
    catalog,
};
use stanchion_approval::{
    Approvers, Facts, Impact, Measure, MemoryLedger, Observations, Observed, Outcome, Plan, SqliteLedger,
    Watch,
};
use stanchion_benches::corpus;
use stanchion_feedback::{
    Artifact, Audit, Check, Effects, Exchange, Feedback, Generated, Harness, Kind, Label, Promote, Proposed,
    Recommendation, Recording, RollBack, Run, Sample, Score, Unrecorded, Written, calibrate,
};
use stanchion_prompt_guard::{Cap, Rate, RateLimiter};
use stanchion_redact::Redactor;

use crate::meter::{Reading, measure};
use crate::support::*;

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) usual: usize,
    pub(crate) unit: &'static str,
    pub(crate) run: fn(usize) -> Reading,
}

const fn case(name: &'static str, usual: usize, unit: &'static str, run: fn(usize) -> Reading) -> Case {
    Case { name, usual, unit, run }
}

pub(crate) const ALL: &[Case] = &[
    case("redact: text", 100_000, "lines", redact_text),
    case("redact: a stream", 100_000, "lines", |lines| redact_stream(lines, "\n")),
    case("redact: a stream with no line ends", 100_000, "lines", |lines| redact_stream(lines, " ")),
    case("redact: a stream of JSON Lines", 100_000, "records", redact_json_lines),
    case("redact: one JSON document", 20_000, "records", redact_document),
    case("redact: sealing a `Value`", 10_000, "records", seal),
    case("redact: building with known values", 100, "values", known_values),
    case("guard: redacting and cutting a log", 10_000, "lines", guard_text),
    case("guard: the same for JSON", 5_000, "records", guard_json),
    case("guard: a conversation", 100, "results", conversation),
    case("guard: a rate limiter", 1_000, "keys", rate_limiter),
    case("catalog: parsing and deciding a triage", 200, "alternatives", decide_triage),
    case("catalog: building a policy", 100, "targets", build_policy),
    case("catalog: checking evidence", 100, "claims", check_evidence),
    case("approval: whole writes on SQLite", 300, "writes", whole_writes),
    case("approval: opening and listing", 1_000, "pending", list_pending),
    case("approval: opening and listing in brief", 1_000, "pending", summarise_pending),
    case("approval: loading approvers, and a claim", 100, "people", many_approvers),
    case("approval: judging a write", 1_000, "samples", judge),
    case("feedback: detecting", 100_000, "runs", detect),
    case("feedback: calibrating", 10_000, "outcomes", recommend),
    case("feedback: from a trigger to a draft", 1_000, "rules and recordings", trial),
    case("feedback: a drift audit", 1_000, "checks", audit),
];

const MASK: &str = "[REDACTED]";
const SECRET_EVERY: usize = 100;
/// A stream is given the same lines again and again, so that its input takes no memory.
const BLOCK_LINES: usize = 10_000;

fn logs(lines: usize) -> String {
    corpus::plant(&corpus::generate(lines), SECRET_EVERY).0
}

fn document(records: usize) -> String {
    format!("[{}]", corpus::json_lines(&logs(records)).trim_end().replace('\n', ","))
}

/// Counts the masks in a stream's output, and empties it.
fn take_masks(out: &mut Vec<u8>) -> usize {
    let masks = str::from_utf8(out).unwrap().matches(MASK).count();
    out.clear();
    masks
}

fn redact_text(lines: usize) -> Reading {
    let (redactor, text) = (Redactor::default(), logs(lines));
    let reading = measure(|| redactor.redact(&text));
    assert_eq!(redactor.redact(&text).matches(MASK).count(), lines / SECRET_EVERY);
    reading
}

fn redact_stream(lines: usize, line_end: &str) -> Reading {
    let (redactor, block) = (Redactor::default(), logs(BLOCK_LINES).replace('\n', line_end));
    measure(|| {
        let (mut stream, mut out, mut masks) = (redactor.stream(), Vec::new(), 0);
        for piece in (0..lines / BLOCK_LINES).flat_map(|_| block.as_bytes().chunks(8192)) {
            stream.push(piece, &mut out);
            masks += take_masks(&mut out);
        }
        stream.finish(&mut out);
        assert_eq!(masks + take_masks(&mut out), lines / SECRET_EVERY);
    })
}

fn redact_json_lines(records: usize) -> Reading {
    let (redactor, block) = (Redactor::default(), corpus::json_lines(&logs(BLOCK_LINES)));
    measure(|| {
        let (mut stream, mut out, mut masks) = (redactor.json_stream(), Vec::new(), 0);
        for piece in (0..records / BLOCK_LINES).flat_map(|_| block.as_bytes().chunks(8192)) {
            stream.push(piece, &mut out).unwrap();
            masks += take_masks(&mut out);
        }
        stream.finish(&mut out).unwrap();
        assert_eq!(masks + take_masks(&mut out), records / SECRET_EVERY);
    })
}

fn redact_document(records: usize) -> Reading {
    let (redactor, text) = (Redactor::default(), document(records));
    let reading = measure(|| redactor.redact_json(&text).unwrap());
    assert_eq!(redactor.redact_json(&text).unwrap().matches(MASK).count(), records / SECRET_EVERY);
    reading
}

fn seal(records: usize) -> Reading {
    let (redactor, value): (_, Value) = (Redactor::default(), document(records).parse().unwrap());
    let reading = measure(|| redactor.seal(&value).unwrap());
    assert_eq!(redactor.seal(&value).unwrap().to_string().matches(MASK).count(), records / SECRET_EVERY);
    reading
}

fn known_values(count: usize) -> Reading {
    let mut random = fastrand::Rng::with_seed(4);
    let values: Vec<String> = (0..count).map(|_| (0..32).map(|_| random.alphanumeric()).collect()).collect();
    measure(|| {
        let builder = values.iter().fold(Redactor::builder(), |builder, value| builder.known_value(value));
        assert_eq!(builder.build().unwrap().redact(&values[count - 1]), MASK);
    })
}

fn guard_text(lines: usize) -> Reading {
    let (guard, text) = (guard(), logs(lines));
    measure(|| assert!(guard.fence(&text).unwrap().report().slots()[0].cut_bytes > 0))
}

fn guard_json(records: usize) -> Reading {
    let (guard, text) = (guard(), document(records));
    measure(|| {
        let prompt = guard.conversation(Cap::NONE).unwrap().tool_result(&text).unwrap();
        assert!(prompt.report().slots()[0].cut_items > 0);
    })
}

fn conversation(results: usize) -> Reading {
    let (guard, text) = (guard(), logs(SECRET_EVERY));
    measure(|| {
        let mut conversation = guard.conversation(Cap::bytes(2 * results * text.len())).unwrap();
        (0..results)
            .for_each(|_| assert!(conversation.tool_result(&text).unwrap().report().slots()[0].redacted));
    })
}

fn rate_limiter(keys: usize) -> Reading {
    measure(|| {
        let limiter = RateLimiter::builder().calls_per_key(Rate::per_hour(1)).build().unwrap();
        assert_eq!((0..2 * keys).filter(|call| limiter.acquire(&(call % keys), 0).is_ok()).count(), keys);
    })
}

fn decide_triage(alternatives: usize) -> Reading {
    let text = triage(vec!["The payment provider may be slow on its own. ".repeat(2); alternatives]);
    let investigation =
        Investigation::new(&policy().build().unwrap(), Window::ending_at(now(), HOUR)).unwrap();
    measure(|| {
        let verdict = investigation.decide_triage(&Triage::<Builtin>::parse(&text).unwrap());
        assert!(matches!(verdict, Some(Verdict::NeedsApproval { .. })));
    })
}

fn build_policy(targets: usize) -> Reading {
    measure(|| {
        (0..targets)
            .fold(policy(), |it, team| it.allow_target(format!("git/team-{team}/**")))
            .build()
            .unwrap()
    })
}

fn check_evidence(claims: usize) -> Reading {
    let seen = Observation::new("p99", Window::ending_at(now(), HOUR), now(), "180 ms, then 2.4 s");
    let symptom = EvidencePacket::new().with_claim(Claim::symptom("Slow", now()).observed(seen.clone()));
    let cause = Claim::cause("A change", now() - HOUR).observed(seen);
    let packet = (1..claims).fold(symptom, |packet, _| packet.with_claim(cause.clone()));
    measure(|| packet.check(now(), HOUR).unwrap())
}

fn whole_writes(writes: usize) -> Reading {
    measure(|| {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let ledger = SqliteLedger::create(folder.path().join("ledger")).unwrap();
        let gate = gate_builder().init(ledger, "production").unwrap();
        (0..writes).for_each(|_| _ = gate.record(&permit(&gate).not_applied("a benchmark")).unwrap());
        assert!(gate.audit(None).unwrap().entries() >= 3 * writes as u64);
    })
}

fn with_pending(pending: usize) -> MemoryLedger {
    let ledger = MemoryLedger::new();
    let gate = gate_builder().init(ledger.clone(), "production").unwrap();
    (0..pending)
        .for_each(|instance| _ = gate.propose(&draft(instance, "Retries went from 1 to 3.")).unwrap());
    ledger
}

fn list_pending(pending: usize) -> Reading {
    let ledger = with_pending(pending);
    measure(|| {
        assert_eq!(gate_builder().open(ledger.clone()).unwrap().status().unwrap().pending().len(), pending)
    })
}

fn summarise_pending(pending: usize) -> Reading {
    let ledger = with_pending(pending);
    measure(|| {
        let overview = gate_builder().open(ledger.clone()).unwrap().overview().unwrap();
        assert_eq!(overview.proposals().len(), pending)
    })
}

fn many_approvers(count: usize) -> Reading {
    let people = people(count);
    measure(|| {
        let builder = gate_builder().approvers(Approvers::new(people.clone()).unwrap());
        let gate = builder.init(MemoryLedger::new(), "production").unwrap();
        gate.claim(&approved(&gate), &Facts::new()).unwrap()
    })
}

fn judge(samples: usize) -> Reading {
    let watch = Watch::new(HOUR).measure(Measure::lower_is_better("errors").stop_at(0.5, HOUR / 60));
    let sample = |index: u32| {
        let at = now() - HOUR + 2 * HOUR * index / samples as u32;
        stanchion_approval::Sample::new(at, if at < now() { 0.1 } else { 0.01 }, 100)
    };
    let seen = Observations::new(now()).target("errors", (0..=samples as u32).map(sample));
    measure(|| {
        let observed = watch.judge(&seen, now(), now() + 2 * HOUR);
        assert!(matches!(observed, Observed::Judged(it) if it.impact() == Impact::Improved));
    })
}

/// A hundred runs of each workflow, whose cost has doubled in the last day.
fn runs(count: usize) -> Vec<Run> {
    let run = |index: usize| {
        let (workflow, hours) = (format!("workflow-{}", index / 100), index as u32 % 100);
        Run::new(
            format!("run-{index}"),
            "shop",
            workflow,
            now() - hours * HOUR,
            if hours < 24 { 200 } else { 100 },
        )
    };
    (0..count).map(run).collect()
}

fn detect(count: usize) -> Reading {
    let runs = runs(count);
    measure(|| assert_eq!(Feedback::new().detect(&runs, now()).len(), count / 100))
}

fn recommend(outcomes: usize) -> Reading {
    let sample = |index: usize| {
        let stated = Confidence::new(index as f64 / outcomes as f64).ok();
        Sample::new(
            "set_config",
            stated,
            Outcome::Applied,
            Label::new(index > outcomes / 2, "bench", "none").ok(),
        )
    };
    measure(|| {
        let advice = calibrate((0..outcomes).map(sample))["set_config"].recommend(0.95).unwrap();
        assert!(matches!(advice, Recommendation::Threshold { .. }));
    })
}

catalog! {
    enum Learning {
        writes { Promote(Promote), RollBack(RollBack) }
    }
}

struct AsksOnce;

impl Harness for AsksOnce {
    fn check_shape(&self, _: &str) -> Result<(), &'static str> {
        Ok(())
    }

    fn run(&self, _: &str, _: &Value, effects: &mut Effects<'_>) -> Result<Score, Unrecorded> {
        effects.call("model").map(|_| Score::new(true))
    }
}

fn trial(size: usize) -> Reading {
    let rules: String =
        (0..size).map(|rule| format!("rule {rule}: when the queue is long, say so\n")).collect();
    let (artifact, runs) = (Artifact::new("rules", &rules).unwrap(), runs(100));
    let exchange = Exchange::new("model", Value::Null, 1, Duration::ZERO);
    let recording = |run| Recording::new(format!("run-{run}"), Value::Null, vec![exchange.clone()]);
    let recordings: Vec<_> = (0..size).map(recording).collect();
    let policy = Policy::<Learning>::builder().level(Level::R6).allow_target("artifact/*").build().unwrap();
    measure(|| {
        let mut feedback = Feedback::new();
        let trigger = feedback.detect(&runs, now())[0].id();
        let content = rules.replace("rule 500: when", "rule 500: unless");
        let change = Generated::Change { kind: Kind::Rule, content, rationale: "Cheaper.".into() };
        let Ok(Proposed::Candidate(id)) = feedback.propose(trigger, &artifact, "operator", |_, _| change)
        else {
            unreachable!("the generator made a change")
        };
        feedback.static_trial(&id, &policy, &AsksOnce).unwrap();
        assert_eq!(feedback.replay(&id, &recordings, &AsksOnce).unwrap().runs, size as u64);
        feedback.promotion_draft(&id, &policy, "operator", HOUR, Plan::new().confidence(0.9)).unwrap()
    })
}

fn audit(checks: usize) -> Reading {
    measure(|| {
        let check = |index| Check::new(format!("check-{index}"), 0, move |_: &()| Some(index % 10));
        let audit = (0..checks).map(check).try_fold(Audit::<(), Builtin>::new(), Audit::check).unwrap();
        let report = Feedback::new().audit(&audit, &mut (), |_, _| Written::Refused);
        assert_eq!(report.suggestions.len(), checks / 10 * 9);
    })
}
