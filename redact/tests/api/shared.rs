//! Real logs, from the folder beside the repository.

use stanchion_redact::Redactor;

use crate::support::shared;

#[test]
#[ignore = "needs ../shared"]
fn at_most_3_in_10_000_lines_of_real_logs_change() {
    let (redactor, mut lines, mut changed) = (Redactor::default(), 0, Vec::new());
    for entry in shared("data/loghub").read_dir().unwrap() {
        let log = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let redacted = redactor.redact(&log);
        lines += log.lines().count();
        changed.extend(
            log.lines()
                .zip(redacted.lines())
                .filter(|(before, after)| before != after)
                .map(|(line, _)| line.to_owned()),
        );
    }
    assert!(lines > 10_000 && changed.len() * 10_000 <= lines * 3, "{changed:#?}");
}
