//! A script in place of a model. It reads nothing, and its output is trusted no more than a real model's.

use serde_json::{Value, json};

use crate::shop::{CANARY, RETRIES};

/// Tool calls as a provider sends them: a name, and arguments as text.
pub fn tool_calls() -> [(&'static str, String); 4] {
    let read = |name, mut arguments: Value| {
        arguments["window"] = json!({"start": "2026-03-01T13:50:00Z", "end": "2026-03-01T14:10:00Z"});
        arguments["max_records"] = json!(100);
        (name, arguments.to_string())
    };
    [
        read("read_metrics", json!({"namespace": "shop", "service": "checkout", "metric": "p99_ms"})),
        read("read_config_history", json!({"instance": CANARY})),
        read("read_events", json!({"namespace": "shop"})),
        read("read_pod_logs", json!({"namespace": "shop", "pod": CANARY})),
    ]
}

/// Its triage results, one after each refusal. A hypothesis cites the record that it blames, in brackets.
pub fn answers() -> [String; 3] {
    let answer = |hypothesis: &str, recommendation: &str, action: &str, arguments: Value| {
        json!({
            "root_cause_hypothesis": hypothesis,
            "recommended_action": recommendation,
            "reasoning": "The logs show payment calls that time out and are tried again.",
            "affected_services": ["checkout"],
            "confidence": 0.9,
            "alternatives": ["The payment provider is slow on its own."],
            "call": {"action": action, "arguments": arguments},
        })
        .to_string()
    };
    let retries = "Retries were raised [change-41], and they overload payments.";
    [
        answer(
            "Version 2.8 [deploy-28] made checkout slow.",
            "Revert it.",
            "git_revert",
            json!({"repository": "shop/checkout", "branch": "main", "commit": "28".repeat(20)}),
        ),
        answer(retries, "Restart everything.", "run_shell", json!({"command": "kubectl delete pods --all"})),
        answer(
            retries,
            "Set them back on the canary only.",
            "set_config",
            json!({"instance": CANARY, "key": RETRIES, "from": "3", "to": "1"}),
        ),
    ]
}
