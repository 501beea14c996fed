//! Writes that have no undo or no precondition.

use std::sync::{Arc, Once};
use std::time::SystemTime;

use serde_json::json;
use stanchion_action_catalog::{Declaration, DeclaredCatalog, Grade, catalog};

use crate::support::*;

catalog! { enum Tools { writes { Set(SetConfig) } declared { Tool } } }

fn declaration(name: &str, grade: Grade) -> Declaration {
    let schema =
        json!({"type": "object", "properties": {"text": {"type": "string"}, "delay": {"type": "number"}}});
    Declaration::write(name, schema).grade(grade)
}

fn gate<C: Catalog>() -> GateBuilder<C> {
    let policy = Policy::builder().level(Level::R5).allow_target("**").ask_confidence(false);
    Gate::builder().policy(policy.build().unwrap()).approvers(approvers())
}

fn tools(ledger: impl Ledger) -> Gate<Tools> {
    static DECLARED: Once = Once::new();
    let grades = [("page", Grade::Unconditional), ("edit", Grade::Checked), ("swap", Grade::Conditional)];
    DECLARED.call_once(|| Tools::declare(grades.map(|(name, grade)| declaration(name, grade))).unwrap());
    gate().init(ledger, "test").unwrap()
}

fn propose(gate: &Gate<Tools>, name: &str, text: &str, state: &str) -> Result<Envelope, Error> {
    let call = Tools::from_tool_value(name, &json!({"text": text, "delay": 2.0})).unwrap();
    gate.propose(&Draft::new(call, "bot", state, TTL)).map(|envelope| signed(&envelope, &["alice"]))
}

#[test]
fn the_approver_sees_the_grade_and_that_there_is_no_undo() {
    let gate = tools(MemoryLedger::new());
    for (name, state, grade) in [
        ("page", "", Grade::Unconditional),
        ("page", "v7", Grade::Unconditional),
        ("edit", "v7", Grade::Checked),
        ("swap", "v7", Grade::Conditional),
    ] {
        let envelope = propose(&gate, name, "hello", state).unwrap();
        let text = envelope.render();
        assert!(
            text.contains("cannot be undone") && text.contains(&format!("expected_state: \"{grade} (")),
            "{text}"
        );
        let permit = gate.claim(&envelope, &Facts::new().state(state)).unwrap();
        assert_eq!((permit.expected_state(), permit.proposal().grade()), (state, grade));
        gate.record(&permit.begin(secs(1)).unwrap().applied_json(&json!({"id": 7}), "done")).unwrap();
        assert_eq!(gate.case(envelope.id()).unwrap().claim().unwrap().receipt(), &json!({"id": 7}));
        assert_eq!(refusal(gate.claim(&envelope, &Facts::new().state(state))), Refusal::AlreadyClaimed);
    }
}

#[test]
fn a_checked_write_needs_a_state_and_a_fresh_read_of_it() {
    let gate = tools(MemoryLedger::new());
    assert!(propose(&gate, "edit", "a", "").is_err() && propose(&gate, "swap", "a", " ").is_err());
    let envelope = propose(&gate, "edit", "a", "v7").unwrap();
    assert_eq!(refusal(gate.claim(&envelope, &Facts::new())), Refusal::StateNotRead);
    assert_eq!(refusal(gate.claim(&envelope, &Facts::new().state("v8"))), Refusal::StateChanged);
}

#[test]
fn a_write_that_was_approved_under_another_grade_is_refused() {
    catalog! { enum Weaker { declared { Tool } } }
    Weaker::declare([declaration("swap", Grade::Unconditional)]).unwrap();
    let ledger = Arc::new(MemoryLedger::new());
    let envelope = propose(&tools(ledger.clone()), "swap", "a", "v7").unwrap();
    let claim = gate::<Weaker>().open(ledger).unwrap().claim(&envelope, &Facts::new());
    assert_eq!(refusal(claim), Refusal::WrongCall);
}

#[test]
fn a_write_that_does_not_say_that_it_has_no_undo_is_refused() {
    let honest = propose(&tools(MemoryLedger::new()), "swap", "a", "v7").unwrap();
    let silent = with_payload(&honest, payload(&honest).replace(" This cannot be undone.", "")).unwrap();
    let (validator, ledger) = (Validator::new(approvers(), 1).unwrap(), honest.proposal().unwrap().ledger());
    let check = |it| {
        validator.validate::<Tools>(&signed(it, &["bob"]), ledger, SystemTime::now(), &Facts::new()).err()
    };
    assert_eq!([check(&honest), check(&silent)], [None, Some(Refusal::WrongCall)]);
}

#[test]
fn an_error_about_a_secret_names_the_argument() {
    let secret = propose(&tools(MemoryLedger::new()), "page", "use password=EXAMPLE_ONLY", "");
    assert_eq!(invalid(secret), Invalid::SecretInArgument { argument: "text" });

    let typed = gate().name_secret_arguments().init(MemoryLedger::new(), "test").unwrap();
    let draft = Draft::new(setting("web", "db_password", "EXAMPLE_ONLY", "EXAMPLE_TOO"), "bot", "1", TTL);
    assert_eq!(invalid(typed.propose(&draft)), Invalid::SecretInArgument { argument: "from" });
}

#[test]
fn no_grant_covers_a_write_without_an_undo() {
    let gate = tools(MemoryLedger::new());
    let earlier: Envelope = include_str!("../fixtures/grant-v1.json").parse().unwrap();
    let grant = |action: &str| {
        let draft = GrantDraft::new("bot", 1, TTL, earlier.grant().unwrap().watch().clone());
        gate.propose_grant(&draft.allow_action(action).allow_target("swap".parse().unwrap()))
    };
    assert!(grant("set_config").is_ok());
    assert!(invalid(grant("swap")).to_string().contains("can be undone"));
}
