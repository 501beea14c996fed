use std::time::Duration;

use serde_json::{Value, json};
use stanchion_action_catalog::{Claim, ClaimKind, EvidencePacket, Flaw, Observation};

use crate::support::*;

const MINUTE: Duration = Duration::from_secs(60);

fn seen(until: &str, captured: &str) -> Observation {
    Observation::new("a query", window("13:50", until), at(captured), "a result")
}

fn symptom(time: &str) -> Claim {
    Claim::symptom("latency rose", at(time)).observed(seen("14:12", "14:12"))
}

fn cause(time: &str, explains: Option<usize>) -> Claim {
    Claim::new("a change", ClaimKind::Cause { at: at(time), explains }).observed(seen("14:10", "14:12"))
}

fn flaws<const N: usize>(claims: [Claim; N]) -> Vec<Flaw> {
    let packet = claims.into_iter().fold(EvidencePacket::new(), EvidencePacket::with_claim);
    packet.check(at("14:12"), MINUTE).err().unwrap_or_default()
}

#[test]
fn a_cause_cannot_come_after_its_symptom() {
    let late =
        Flaw::CauseAfterSymptom { cause: 1, cause_at: at("14:08"), symptom: 0, symptom_at: at("14:02") };
    assert_eq!(flaws([symptom("14:02"), cause("14:08", None)]), [late]);
    assert_eq!(flaws([symptom("14:02"), cause("13:59", None)]), []);
    assert_eq!(flaws([cause("14:02", None), symptom("14:02")]), []);

    // It may still explain a later symptom, if it claims only that one.
    assert_eq!(flaws([symptom("14:02"), cause("14:08", None), symptom("14:09")]), [late]);
    assert_eq!(flaws([symptom("14:02"), cause("14:08", Some(2)), symptom("14:09")]), []);
}

#[test]
fn a_cause_needs_a_symptom() {
    assert_eq!(flaws([cause("13:59", None)]), [Flaw::NoSymptom { cause: 0 }]);
    for explains in [0, 9] {
        assert_eq!(flaws([cause("13:59", Some(explains)), symptom("14:02")]), [Flaw::NoSymptom { cause: 0 }]);
    }
}

#[test]
fn a_claim_needs_an_observation() {
    let (bare, blank) = (
        Claim::new("a guess", ClaimKind::Context),
        Observation::new("q", window("14:00", "14:12"), at("14:12"), " "),
    );
    assert_eq!(flaws([bare.clone(), bare.observed(blank)]), [0, 1].map(|claim| Flaw::Unobserved { claim }));
    assert_eq!(flaws([]), [Flaw::NoClaims]);
}

#[test]
fn old_or_lagging_telemetry_is_stale() {
    let stale = [Flaw::Stale { claim: 0, age: 2 * MINUTE }];
    assert_eq!(flaws([symptom("14:02").observed(seen("14:11", "14:11"))]), []);
    assert_eq!(flaws([symptom("14:02").observed(seen("14:10", "14:10"))]), stale);
    assert_eq!(flaws([symptom("14:02").observed(seen("14:10", "14:12"))]), stale);
    assert_eq!(flaws([cause("13:59", None).observed(seen("14:00", "14:10")), symptom("14:02")]), stale);
}

#[test]
fn impossible_times_are_flaws() {
    let contradictory = [Flaw::ContradictoryTimes { claim: 0 }];
    assert_eq!(flaws([symptom("14:02").observed(seen("14:12", "14:13"))]), contradictory);
    assert_eq!(flaws([symptom("14:02").observed(seen("14:13", "14:12"))]), contradictory);
    assert_eq!(flaws([symptom("13:49")]), [Flaw::OutsideRange { claim: 0 }]);
}

#[test]
fn version_1_opens_and_a_newer_one_does_not() {
    let mut stored: Value = serde_json::from_str(include_str!("fixtures/evidence-v1.json")).unwrap();
    let packet: EvidencePacket = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(packet.missing(), ["traces from the payment provider"]);
    assert_eq!(packet.check(at("14:12"), MINUTE), Err([1, 2].map(|claim| Flaw::Unobserved { claim }).into()));
    assert_eq!(json!(packet), stored);
    stored["version"] = json!(2);
    assert!(serde_json::from_value::<EvidencePacket>(stored).is_err());
}
