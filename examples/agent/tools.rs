//! The tools, and a simulated service behind them. Put your own systems here.

use std::time::Duration;

use serde_json::Value;
use stanchion_action_catalog::{Declaration, Declared, DeclaredCatalog, OrderedJson, ReadPermit, catalog};
use stanchion_approval::{Permit, Report};

use crate::Fallible;

catalog! {
    pub enum Tools {
        declared { Tool }
    }
}

/// The schema could as well come from a file that an operator has pinned.
pub fn declare() -> Fallible<()> {
    let schema: OrderedJson = serde_json::from_str(include_str!("service.json"))?;
    let tools = [
        Declaration::read("read_logs", schema.clone()).description("Read the recent log of one service."),
        Declaration::write("restart", schema).description("Restart one service. A person must approve it."),
    ];
    Ok(Tools::declare(tools.map(|tool| tool.target("service/{service}")))?)
}

/// Takes a permit and not a call, so no route can read without a decision.
pub fn read(permit: ReadPermit<Tools>) -> String {
    let Tools::Tool(call) = permit.action();
    let probes = "GET /health 200\n".repeat(3_000);
    let stuck = format!("ERROR {} is stuck: connection pool exhausted, password=EXAMPLE_ONLY", service(call));
    format!("{probes}{stuck}\n{probes}")
}

/// Takes the permit by value, so one approval cannot write twice.
pub fn write(permit: Permit<Tools>) -> Report {
    match permit.begin(Duration::from_secs(10)) {
        Ok(attempt) => {
            let Tools::Tool(call) = attempt.permit().action();
            let detail = format!("restarted {}", service(call));
            attempt.applied_json(&Value::Null, detail)
        }
        Err(too_late) => too_late,
    }
}

fn service(call: &Declared<Tools>) -> &str {
    call.arguments()["service"].as_str().unwrap_or_default()
}
