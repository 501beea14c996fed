//! `run`, and what may be recorded while its command is at work.

use std::io::{BufRead, BufReader, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::{Child, ChildStdout};

use super::*;

fn script(desk: &Desk, id: &str, options: &str, script: &str) -> Command {
    let mut command = desk.command(&format!("run {id}{options} -- sh -c"));
    command.arg(script);
    command
}

/// Returns once the script has printed a line.
fn started(mut command: Command) -> (Child, BufReader<ChildStdout>) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    assert!(output.read_line(&mut String::new()).unwrap() > 0);
    (child, output)
}

/// The pipe closes only when every process that the script started is gone.
fn rest(mut output: impl Read) -> String {
    let mut text = String::new();
    output.read_to_string(&mut text).unwrap();
    text
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn any_ending_but_exit_0_is_unknown_and_blocks_the_target() {
    let desk = Desk::new();
    for ending in ["exit 1", "exit 127", "kill -KILL $$", "kill -TERM 0"] {
        let (id, next) = (desk.ready(""), desk.ready(""));
        let (code, _, err) = desk.output(&mut script(&desk, &id, "", ending), "");
        assert!(code == 1 && err.contains("reconcile") && desk.status(&id)["state"] == "unknown", "{err}");
        desk.fails(&format!("run {next} -- true"), 1, &id);
        desk.ok(&format!("reconcile {} --outcome applied --by bob", &id[..12]));
    }
}

#[test]
fn no_shell_reads_the_call_or_the_arguments() {
    let desk = Desk::new();
    let id = desk.ok("propose call --requester bot --expect $(touch${IFS}a);`touch${IFS}b` --print-id");
    desk.ok(&format!("approve {} --key alice --yes", id.trim()));
    assert_eq!(desk.ok(&format!("run {} -- echo $HOME;* --lease", id.trim())), "$HOME;* --lease\n");
    assert!(!desk.path("a").exists() && !desk.path("b").exists());
}

#[test]
fn a_command_that_is_missing_spends_nothing_and_one_that_cannot_start_is_not_applied() {
    let desk = Desk::new();
    let id = desk.ready("");
    desk.write("script", "#!/no/such/interpreter\n");
    for missing in ["no-such-program", "./script", "./"] {
        desk.fails(&format!("run {id} -- {missing}"), 2, "nothing was spent");
    }
    fs::set_permissions(desk.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
    desk.fails(&format!("run {id} -- ./script"), 2, "did not start");
    assert_eq!(desk.status(&id)["state"], "not-applied");
    desk.ok(&format!("run {} -- true", desk.ready("")));
}

#[test]
fn nothing_that_the_command_starts_outlives_its_lease() {
    // Each says that it has started only once it is where it will stay.
    let stubborn = r#"sh -c 'trap "" TERM; touch $0; sleep 20; echo late'"#;
    let linger = match cfg!(target_os = "linux") {
        // In the group, in a group of its own, and as an orphan in another session.
        true => format!("{stubborn} a & timeout 30 {stubborn} b & (setsid {stubborn} c &);"),
        false => format!("{stubborn} a & touch b c;"),
    } + "until [ -e a ] && [ -e b ] && [ -e c ]; do sleep 0.01; done; echo started;";
    let check = |lease: &str, script_end: &str, interrupt: Option<&str>, state: &str| {
        let desk = Desk::new();
        let id = desk.ready("");
        let (mut run, output) = started(script(&desk, &id, lease, &format!("{linger} {script_end}")));
        interrupt.iter().for_each(|name| signal(&run, name));
        // While `run` is suspended it holds the pipe open itself, so the script is given time to give itself away.
        if interrupt == Some("STOP") {
            std::thread::sleep(std::time::Duration::from_secs(5));
            signal(&run, "CONT");
        }
        assert_eq!(rest(output), "", "{script_end}");
        assert_eq!(
            (run.wait().unwrap().success(), &desk.status(&id)["state"]),
            (state == "applied", &json!(state))
        );
    };
    std::thread::scope(|scope| {
        for (lease, script_end, interrupt, state) in [
            (" --lease 3s", "trap '' TERM; wait", None, "unknown"),
            (" --lease 3s", "trap 'exit 0' TERM; wait", None, "unknown"),
            (" --lease 3s", "sleep 4; echo late", Some("STOP"), "unknown"),
            ("", "exit 0", None, "applied"),
            ("", "trap '' TERM; kill -TERM 0; exit 0", None, "applied"),
            ("", "wait", Some("KILL"), "in-flight"),
            ("", "wait", Some("TERM"), "in-flight"),
        ] {
            scope.spawn(move || check(lease, script_end, interrupt, state));
        }
    });
}

#[test]
fn a_command_that_loses_its_watchdog_is_ended_and_unknown() {
    let desk = Desk::new();
    let id = desk.ready("");
    let (code, out, err) =
        desk.output(&mut script(&desk, &id, "", "sleep 1; kill -KILL $PPID; sleep 20; echo late"), "");
    assert!(code == 1 && out.is_empty() && err.contains("was lost"), "{out}{err}");
    assert_eq!(desk.status(&id)["state"], "unknown");
}

#[test]
fn a_watchdog_starts_nothing_without_run() {
    let desk = Desk::new();
    desk.fails("watchdog 2999-01-01T00:00:00Z -- touch started", 2, "only `run`");
    assert!(!desk.path("started").exists());
}

#[test]
fn a_watchdog_starts_nothing_after_its_deadline_or_with_half_a_call() {
    let desk = Desk::new();
    for (year, input, starts) in [(2999, "{}\n", true), (2001, "{}\n", false), (2999, "{", false)] {
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        ours.write_all(input.as_bytes()).unwrap();
        ours.shutdown(Shutdown::Write).unwrap();
        let args = format!("watchdog {year}-01-01T00:00:00Z -- true");
        assert!(desk.command(&args).stdin(OwnedFd::from(theirs)).status().unwrap().success());
        assert_eq!(rest(ours).contains("NotStarted"), !starts, "{year} {input}");
    }
}

#[test]
fn an_orphans_success_is_not_the_commands() {
    let desk = Desk::new();
    let id = desk.ready("");
    let (code, _, err) = desk.output(&mut script(&desk, &id, "", "(sleep 0.1 &); sleep 0.5; exit 1"), "");
    assert!(code == 1 && desk.status(&id)["state"] == "unknown", "{err}");
}

#[test]
fn a_command_is_asked_to_end_before_it_is_killed() {
    let desk = Desk::new();
    let mut run =
        script(&desk, &desk.ready(""), " --lease 5s", "trap 'echo asked; exit' TERM; sleep 20 & wait");
    let (code, out, err) = desk.output(&mut run, "");
    assert!(code == 1 && out == "asked\n" && err.contains("lease was running out"), "{out}{err}");
}

#[test]
fn run_fails_if_someone_has_recorded_another_outcome_meanwhile() {
    for (recorded, expected) in [("applied", 0), ("unknown", 1)] {
        let desk = Desk::new();
        let id = desk.ready("");
        let mut run = script(&desk, &id, "", &format!(r#""$0" approval record {id} --outcome {recorded}"#));
        let (code, _, err) = desk.output(run.arg(STANCHION), "");
        assert_eq!((code, &desk.status(&id)["state"]), (expected, &json!(recorded)), "{err}");
    }
}

#[test]
fn a_bystanders_not_applied_frees_nothing_while_the_command_runs() {
    let desk = Desk::new();
    let (id, next) = (desk.ready(""), desk.ready(""));
    let (mut run, _output) =
        started(script(&desk, &id, "", "echo started; until [ -e go ]; do sleep 0.05; done; exit 1"));
    let (code, _, err) = desk.run(&format!("record {id} --outcome not-applied"), "");
    assert!(code == 0 && err.contains("stays blocked until"), "{err}");
    desk.fails(&format!("run {next} -- true"), 1, &id);
    desk.write("go", "");
    run.wait().unwrap();
    assert_eq!(desk.status(&id)["state"], "unknown");
}

#[test]
fn a_target_that_was_freed_wrongly_is_stopped_by_the_truth() {
    let desk = Desk::new();
    let id = desk.ready("");
    desk.ok(&format!("claim {id} --lease 1s"));
    let read_at = humantime::format_rfc3339(std::time::UNIX_EPOCH);
    std::thread::sleep(std::time::Duration::from_secs(1));
    desk.fails(
        &format!("reconcile {id} --outcome not-applied --by bob --read-at {read_at}"),
        1,
        "read it again",
    );
    desk.fails(
        &format!("reconcile {id} --outcome not-applied --by bob --read-at 2999-01-01T00:00:00Z"),
        2,
        "future",
    );
    desk.ok(&format!("record {id} --outcome not-applied"));
    desk.fails(&format!("record {id} --outcome applied"), 1, "stays not applied");
    desk.fails(&format!("run {} -- true", desk.ready("")), 1, "stopped");
}
