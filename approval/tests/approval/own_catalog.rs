//! Arguments that the built-in actions cannot hold: free text, floats and large integers.

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::{Target, WriteAction, catalog};

use crate::support::*;

/// Show a banner to a share of the users.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
struct Banner {
    text: String,
    share: f64,
    serial: u64,
}

impl WriteAction for Banner {
    const NAME: &'static str = "banner";
    type Receipt = ();
    type Undo = Self;

    fn target(&self) -> Target {
        Target::new(["banner"])
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Show {}", self.text)
    }

    fn undo(&self, (): &()) -> Self {
        Self { share: 0.0, ..self.clone() }
    }
}

catalog! {
    enum Site {
        writes { Banner(Banner) }
    }
}

fn run(text: &str, share: f64, serial: u64) -> Result<Banner, Error> {
    let gate = Gate::builder()
        .dangerous_without_policy()
        .approvers(approvers())
        .init(MemoryLedger::new(), "test")?;
    let call = Site::from(Banner { text: text.into(), share, serial });
    let envelope = signed(&gate.propose(&Draft::new(call, "bot", "1", TTL))?, &["alice"]);
    let permit = gate.claim(&envelope.to_string().parse()?, &Facts::new())?;
    Ok(permit.narrow::<Banner>().unwrap().action().clone())
}

#[test]
fn what_runs_is_exactly_what_was_proposed() {
    let mut random = fastrand::Rng::with_seed(6);
    for share in [1.0, 0.1 + 0.2, 1e300, 5e-324].into_iter().chain((0..8).map(|_| random.f64())) {
        let banner = Banner { text: "Ré\u{202e}\n\"🙂\"".into(), share, serial: (1 << 53) - 1 };
        assert_eq!(run(&banner.text, share, banner.serial).unwrap(), banner);
    }
}

#[test]
fn what_cannot_run_exactly_is_refused() {
    for text in ["use password=EXAMPLE_ONLY", "use [REDACTED]"] {
        assert_eq!(invalid(run(text, 1.0, 1)), Invalid::HoldsSecret("the call"));
    }
    assert!(matches!(invalid(run("hello", 1.0, (1 << 53) + 1)), Invalid::InexactNumber | Invalid::BadCall));
    assert_eq!(invalid(run("hello", f64::NAN, 1)), Invalid::BadCall);
}

#[test]
fn a_gate_with_another_catalogue_refuses_the_call() {
    let world = World::new();
    let other =
        Gate::<Site>::builder().dangerous_without_policy().approvers(approvers()).clock(world.clock.clone());
    let claim = other.open(world.ledger.clone()).unwrap().claim(&world.approved("web"), &Facts::new());
    assert_eq!(refusal(claim), Refusal::WrongCall);
}
