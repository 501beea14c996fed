//! A catalogue of your own, for a service that runs message queues: `cargo run --example own_catalog`.
//!
//! The model's answers are scripted. Every verdict comes from the library.

mod actions;

use std::error::Error;

use actions::{QueueCall, ReadQueueDepth};
use serde_json::{Value, json};
use stanchion_action_catalog::{
    Catalog, Confidence, Investigation, Level, Policy, Provider, ReadAction, ReadPermit, Schemas, Timestamp,
    Verdict, Window,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    println!("{}", story()?.join("\n"));
    Ok(())
}

fn story() -> Outcome<Vec<String>> {
    let policy = Policy::<QueueCall>::builder().level(Level::R4).allow_target("queue/emails").build()?;
    let window = Window::new(
        "2026-03-01T13:30:00Z".parse::<Timestamp>()?,
        "2026-03-01T14:30:00Z".parse::<Timestamp>()?,
    )?;
    let investigation = Investigation::new(&policy, window)?;

    let tools = Schemas::allowed_by(&policy)?.tools(Provider::Anthropic);
    let mut lines =
        vec![format!("Tools offered: {}", Value::from_iter(tools.iter().map(|tool| tool["name"].clone())))];
    let script = [
        ("read_queue_depth", json!({"queue": "emails", "window": window, "samples": 60}), 0.9),
        ("purge_queue", json!({"queue": "emails"}), 0.9),
        ("pause_queue", json!({"queue": "emails", "force": true}), 0.9),
        ("pause_queue", json!({"queue": "payments"}), 0.9),
        ("pause_queue", json!({"queue": "emails"}), 0.4),
        ("pause_queue", json!({"queue": "emails"}), 0.9),
    ];
    for (name, arguments, confidence) in script {
        lines.push(format!("\nScripted model, {confidence} sure: {name} {arguments}"));
        let answer = match QueueCall::from_tool_value(name, &arguments) {
            Ok(call) => act(investigation.decide(call, Some(Confidence::new(confidence)?)))?,
            Err(error) => format!("not a call: {error}"),
        };
        lines.push(format!("  {answer}"));
    }
    Ok(lines)
}

fn act(verdict: Verdict<QueueCall>) -> Outcome<String> {
    let reason = verdict.to_string();
    Ok(match verdict {
        Verdict::Refuse(_) => reason,
        Verdict::Advise { call, .. } => format!("{reason}\n  for a person: {}", call.describe()),
        Verdict::Read(permit) => {
            let permit = permit.narrow().map_err(|_| "no reader for this action")?;
            format!("{reason}\n  {}", read_depth(permit))
        }
        Verdict::NeedsApproval { call, .. } => {
            format!(
                "{reason}\n  to approve: {}\n  to undo: {}",
                call.describe(),
                call.undo(&Value::Null)?.describe()
            )
        }
    })
}

/// Takes a permit and not an action, so no route can read without a decision. Query your broker here.
fn read_depth(permit: ReadPermit<ReadQueueDepth>) -> String {
    format!("permitted: {}", permit.action().describe())
}

#[test]
fn each_scripted_call_gets_its_verdict() {
    let story = story().unwrap();
    let verdicts: Vec<_> =
        story.iter().filter_map(|line| line.strip_prefix("  ")?.split(':').next()).collect();
    assert_eq!(
        verdicts,
        ["may read", "not a call", "not a call", "refused", "advice only", "needs approval"]
    );
}
