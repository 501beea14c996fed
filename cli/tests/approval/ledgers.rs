//! Where a ledger is kept, and who reads it.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// Runs a shell script in which `s` is `stanchion approval`, and `reader` is the same as a user with no rights.
/// It has mounts of its own, which end with it.
pub(super) fn as_root(desk: &Desk, script: &str) -> String {
    fs::copy(STANCHION, desk.path("stanchion")).unwrap();
    fs::set_permissions(&desk.0, fs::Permissions::from_mode(0o777)).unwrap();
    let script = format!(
        r#"set -e; exec 2>&1
        s() {{ ./stanchion approval "$@"; }}
        reader() {{ setpriv --reuid=65534 --regid=65534 --clear-groups ./stanchion approval "$@"; }}
        fails() {{ if "$@"; then echo "succeeded: $*"; exit 1; fi; }}
        {script}"#
    );
    let (code, out, err) = desk.output(Command::new("unshare").args(["--mount", "sh", "-c", &script]), "");
    assert_eq!(code, 0, "{out}{err}");
    out
}

#[test]
fn a_connection_string_is_never_printed_or_made_into_a_file() {
    let desk = Desk::new();
    let files = || fs::read_dir(&desk.0).unwrap().count();
    let before = files();
    // Each is refused as it is read, so none leads to a connection.
    for address in [
        "host=127.0.0.1 password=EXAMPLE_ONLY port=none",
        " password = 'EXAMPLE_ONLY",
        "password=a EXAMPLE_ONLY=b",
        "Host=127.0.0.1;Password=EXAMPLE_ONLY",
        "Server=127.0.0.1;Password=EXAMPLE_ONLY",
        "postgres://u:EXAMPLE_ONLY@127.0.0.1:none/d",
        "postgres://u:a@127.0.0.1?EXAMPLE_ONLY=b",
        "POSTGRES://u:EXAMPLE_ONLY@127.0.0.1/d",
        "jdbc:postgresql://127.0.0.1/d?password=EXAMPLE_ONLY",
        "u:EXAMPLE_ONLY@127.0.0.1/d",
    ] {
        for args in ["init --environment production --ledger", "status --ledger", "backup"] {
            let (code, _, err) = desk.output(desk.command(args).arg(address), "");
            assert!(code == 2 && !err.contains("EXAMPLE_ONLY") && files() == before, "{address}: {err}");
        }
    }
    desk.ok("init --environment production --ledger env=prod.db");
    fs::rename(desk.path("env=prod.db"), desk.path("password=EXAMPLE_ONLY")).unwrap();
    desk.ok("status --ledger password=EXAMPLE_ONLY");
    desk.fails(
        "init --environment production --ledger password=EXAMPLE_ONLY",
        2,
        "stanchion: the SQLite file: ",
    );
    desk.fails("status --ledger db --ledger-ca ca.crt", 2, "needs a postgres://");
}

#[test]
fn a_copy_that_is_named_like_a_server_spends_nothing_again() {
    let desk = Desk::new();
    let id = desk.ready("");
    desk.ok("backup copy");
    desk.ok(&format!("run {id} -- true"));
    // None of these has a port, so none leads to a connection.
    for address in [
        "postgres://127.0.0.1:none/ops",
        "postgresql://u:EXAMPLE_ONLY@127.0.0.1:none/ops",
        "host=127.0.0.1 port=none password=EXAMPLE_ONLY",
        "port='none'hostaddr = 127.0.0.1",
    ] {
        fs::create_dir_all(desk.path(address).parent().unwrap()).unwrap();
        desk.write(address, desk.read("copy"));
        let mut claim = desk.command(&format!("claim {id} --approvers approvers --ledger"));
        let (code, _, err) = desk.output(claim.arg(address), "");
        assert!(
            code == 2 && err.contains("also a file") && !err.contains("EXAMPLE_ONLY"),
            "{address}: {err}"
        );
        assert_eq!(desk.output(desk.command("audit --ledger").arg(format!("./{address}")), "").0, 0);
    }
}

#[test]
fn a_file_that_is_named_like_an_id_cannot_stand_in_for_it() {
    let desk = Desk::new();
    let meant = desk.ready("");
    assert!(desk.ok(&format!("show {}", &meant[..3])).contains(&meant));
    let other = desk.ready("");
    let envelope = desk.ok(&format!("export {other}"));
    for name in [&meant, &meant[..6]] {
        desk.write(name, &envelope);
        for verb in ["show", "show --ledger db", "claim", "revoke"] {
            desk.fails(&format!("{verb} {name}"), 2, "also a file");
        }
    }
    // A file may still have its own id for a name, or any other that is hex.
    for name in [&other, &meant[..1], "20260301", &format!("./{meant}")] {
        desk.write(name, &envelope);
        assert!(desk.ok(&format!("show {name}")).contains(&other));
    }
    desk.ok(&format!("claim {other}"));
    assert_eq!(desk.status(&meant)["state"], "ready");
}

#[test]
fn a_backup_is_as_private_as_its_ledger_and_its_owner_can_write_it() {
    let desk = Desk::new();
    for mode in [0o600, 0o640, 0o400] {
        fs::set_permissions(desk.path("db"), fs::Permissions::from_mode(mode)).unwrap();
        desk.ok(&format!("backup copy-{mode}"));
        let copy = fs::metadata(desk.path(&format!("copy-{mode}"))).unwrap().permissions().mode() & 0o777;
        assert_eq!(copy & !(mode & 0o077), 0o600, "{mode:o}");
    }
}

#[test]
fn a_restore_goes_as_the_manual_says() {
    let desk = Desk::new();
    let id = desk.ready(" --idempotency-key alert-7");
    let head = desk.ok("backup copy");
    desk.ok(&format!("run {id} -- true"));

    assert_eq!(desk.ok("backup restored --ledger copy"), head);
    desk.ok("void --by bob --ledger restored");
    fs::rename(desk.path("db"), desk.path("damaged")).unwrap();
    fs::rename(desk.path("restored"), desk.path("db")).unwrap();
    desk.fails(&format!("run {id} -- true"), 1, "voided");
    assert_eq!(desk.propose(" --idempotency-key alert-7"), id);
    desk.ok(&format!("run {} -- true", desk.ready("")));
}

#[test]
fn only_a_sweep_records_what_has_expired() {
    let desk = Desk::new();
    let id = desk.propose(" --ttl 1ms");
    let before = desk.read("db");
    for look in
        ["status", "status --json", "audit", &format!("export {id}"), &format!("show {id}"), "backup copy"]
    {
        desk.ok(look);
    }
    assert!(desk.status(&id)["state"] == "expired" && desk.read("db") == before);
    assert_eq!([desk.ok("sweep"), desk.ok("sweep")], ["1\n", "0\n"]);
}

#[test]
#[ignore = "needs root"]
fn a_file_that_is_mounted_by_itself_is_refused_and_its_folder_is_not() {
    let said = as_root(
        &Desk::new(),
        r#"mkdir "a b" whole; touch "a b/db"; mount --bind db "a b/db"; mount --bind . whole
        fails s audit --ledger "a b/db"; s audit --ledger whole/db"#,
    );
    assert!(said.contains("mount its folder") && said.contains("verified 1 entries"), "{said}");
}

#[test]
#[ignore = "needs root"]
fn a_user_who_can_only_read_sees_everything_and_leaves_nothing() {
    let desk = Desk::new();
    let id = desk.ready("");
    let said = as_root(
        &desk,
        r#"before=$(ls; cksum db)
        reader status --ledger db; reader audit --ledger db; fails reader stop --ledger db --by eve
        [ "$before" = "$(ls; cksum db)" ]
        mkdir frozen; mount --bind -o ro . frozen; s status --ledger frozen/db; reader backup copy --ledger frozen/db"#,
    );
    assert!(
        said.matches(&format!("ready     {id}")).count() == 2 && said.contains("read-only for this user"),
        "{said}"
    );
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_is_named_and_spends_nothing() {
    let desk = Desk::new();
    let id = desk.ready("");
    let said = as_root(
        &desk,
        &format!(
            r#"mkdir small; mount -t tmpfs -o size=128k none small; cp db small; fails cp stanchion small/filler 2>&-
            run() {{ s run {id} --ledger small/db --approvers approvers -- echo written; }}
            fails run; fails s backup small/copy --ledger db; [ ! -e small/copy ]; s status --ledger small/db
            rm small/filler; run"#
        ),
    );
    assert_eq!((said.matches("the disk is full").count(), said.matches("written").count()), (2, 1), "{said}");
}
