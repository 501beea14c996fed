//! One ledger, shared with the command of release 0.1.0, which `.ci/suites/released` builds.

use super::*;
use crate::ledgers::as_root;

fn released() -> String {
    std::env::var("STANCHION_TEST_RELEASED").unwrap()
}

impl Desk {
    fn old(&self, args: &str) -> (i32, String, String) {
        self.output(Command::new(released()).arg("approval").args(args.split(' ')), "")
    }

    #[track_caller]
    fn old_ok(&self, args: &str) -> String {
        let (code, out, err) = self.old(args);
        assert_eq!(code, 0, "{err}");
        out
    }

    fn made_by_old() -> Self {
        let desk = Self::new();
        fs::remove_file(desk.path("db")).unwrap();
        desk.old_ok("init --ledger db --environment production");
        desk
    }
}

#[test]
#[ignore = "needs release 0.1.0"]
fn either_release_can_take_any_step_of_a_write() {
    for desk in [Desk::made_by_old(), Desk::new()] {
        // Each bit says who takes one step. Together they make enough entries for a checkpoint.
        for turns in 0..33 {
            let step =
                |bit: u8, args: &str| if turns >> bit & 1 == 0 { desk.old_ok(args) } else { desk.ok(args) };
            desk.write("proposal", step(0, PROPOSE));
            desk.write("signed", step(1, "sign proposal --key alice --as alice --yes"));
            step(2, "decide signed --approvers approvers --ledger db");
            let claimed: Value = serde_json::from_str(&step(3, CLAIM)).unwrap();
            step(4, &format!("record {} --ledger db --outcome applied", claimed["claim"].as_str().unwrap()));
        }
        let [old, new] = [desk.old_ok("audit --ledger db"), desk.ok("audit")];
        assert!(old.contains("checkpoint") && old.lines().last() == new.lines().last());
    }
}

#[test]
#[ignore = "needs release 0.1.0"]
fn it_keeps_to_denials_held_reports_and_backups() {
    let desk = Desk::made_by_old();
    let old_claim = |id: &str| {
        desk.write("signed", desk.old_ok(&format!("export {id} --ledger db")));
        desk.old(CLAIM)
    };
    let [denied, held, next] = [(); 3].map(|()| desk.ready(""));
    desk.ok(&format!("deny {denied} --key bob --reason later"));
    assert!(old_claim(&denied).2.contains("bob denied"));
    assert_eq!(old_claim(&held).0, 0);
    desk.ok(&format!("record {held} --outcome not-applied"));
    assert!(old_claim(&next).2.contains(&held));
    let head = desk.ok("backup copy");
    assert!(desk.old_ok("audit --ledger copy").ends_with(&head));

    let keyed = format!("{PROPOSE} --idempotency-key alert-7");
    desk.old_ok("void --ledger db --by bob");
    let first = desk.old_ok(&keyed);
    assert_eq!(desk.ok(&keyed), first);
    desk.old_ok("void --ledger db --by bob");
    assert_eq!(desk.ok(&keyed), first);
}

#[test]
#[ignore = "needs release 0.1.0"]
fn it_refuses_a_quorum_or_a_hardware_signature_as_newer() {
    let (with_quorum, with_hardware) = (Desk::init(" --quorum 2"), Desk::new());
    for desk in [&with_quorum, &with_hardware] {
        desk.approve("");
    }
    let approve = format!("approve {} --key carol --yes --hardware-keys", with_hardware.propose(""));
    assert_eq!(crate::hardware::with_device(&with_hardware, &approve, true).0, 0);
    assert!(with_hardware.old("status --ledger db").2.contains("format 2"));
    for args in [CLAIM, PROPOSE, "status --ledger db"] {
        assert!(matches!(with_quorum.old(args), (2, _, err) if err.contains("format 2")), "{args}");
    }
}

#[test]
#[ignore = "needs release 0.1.0, and root"]
fn its_write_ahead_log_can_be_read_with_no_right_to_write() {
    let desk = Desk::made_by_old();
    desk.old_ok(PROPOSE);
    // While this is open, the second proposal is only in the log.
    let in_use = || {
        let held = stanchion_approval::SqliteLedger::open(desk.path("db")).unwrap();
        desk.old_ok(PROPOSE);
        held
    };
    let look = |files: &str, pending: usize| {
        let said = as_root(
            &desk,
            &format!(
                r#"rm -rf copy; mkdir -m 777 copy; cp {files} copy; before=$(ls . copy; cksum copy/*)
                reader status --ledger db; reader status --ledger copy/db
                mount --bind -o ro copy copy; s status --ledger copy/db
                [ "$before" = "$(ls . copy; cksum copy/*)" ]"#
            ),
        );
        assert_eq!(said.matches("pending").count(), 3 * pending, "{said}");
    };
    look("db", 1);
    let _held = in_use();
    look("db db-wal", 2);
    look("db db-wal db-shm", 2);
}
