//! `ssh-keygen` is the oracle for who has authority.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::hardware::Token;
use crate::support::*;

/// Whether OpenSSH, and whether we, take this signer for alice under this file.
fn verdicts(dir: &Path, envelope: &Envelope, signer: &dyn Signer, file: &str) -> (bool, bool) {
    let signature = signer.sign(APPROVAL_NAMESPACE, &envelope.signed_bytes()).unwrap();
    fs::write(dir.join("allowed"), file).unwrap();
    fs::write(dir.join("sig"), signature.to_string()).unwrap();
    fs::write(dir.join("message"), envelope.signed_bytes()).unwrap();
    let mut verify = Command::new("ssh-keygen");
    verify.args(["-Y", "verify", "-n", APPROVAL_NAMESPACE, "-f", "allowed", "-I", "alice", "-s", "sig"]);
    verify.arg("-Overify-time=20260301140000Z").stdin(fs::File::open(dir.join("message")).unwrap());

    let mut signed = envelope.clone();
    signed.add_signature(signature).unwrap();
    let approvers = Approvers::from_allowed_signers(file).map(Approvers::allow_hardware_keys);
    let ours =
        approvers.is_ok_and(|approvers| validate(approvers, 1, &signed).is_ok_and(|it| it == ["alice"]));
    (verify.current_dir(dir).output().unwrap().status.success(), ours)
}

#[test]
#[ignore = "needs ssh-keygen"]
fn no_line_gives_authority_that_openssh_does_not() {
    let (dir, envelope) = (tempfile::tempdir().unwrap(), World::new().proposed("web"));
    let mut random = fastrand::Rng::with_seed(6);
    let mut pick = |choices: &str| random.choice(choices.split('|').collect::<Vec<_>>()).unwrap().to_owned();
    let mut granted = 0;
    for _ in 0..600 {
        let mut name = || {
            pick(
                "stanchion-approval|stanchion-approval|*|git|stanchion-*|!git|!stanchion-approval|target:**|Stanchion-Approval|",
            )
        };
        let (first, second) = (name(), name());
        let list = format!(
            "{}{first}{}{second}{}",
            pick("||||| "),
            pick(",|,|,|, | ,|,\t| |\",\"|\\\","),
            pick("||||| |,|\\")
        );
        let time = pick("20260101Z|20270101Z|20270101utc|20260101|20270230Z|202701012400Z|20260301140000Z");
        let other = pick(&format!(
            r#"||||,valid-after="{time}"|,valid-before="{time}"|,|,,valid-after="{time}"|,cert-authority"#
        ));
        let principals =
            pick("alice|alice|alice|alice,al|\"alice\"|\"alice|\"\"alice\"\"|alice,!alice|\u{a0}alice");
        let (option, gap) = (pick("namespaces|namespaces|NAMESPACES"), pick(" | | |\t|  |\u{a0}|\u{b}"));
        let file = format!("{principals} {option}=\"{list}\"{other}{gap}{}\n", key("alice").public_key());
        let (theirs, ours) = verdicts(dir.path(), &envelope, &key("alice"), &file);
        assert!(theirs || !ours, "{file}");
        granted += usize::from(ours);
    }
    assert!(granted > 20, "{granted}");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn both_pass_over_a_key_of_unknown_type_and_accept_a_hardware_key() {
    let (dir, envelope, token) =
        (tempfile::tempdir().unwrap(), World::new().proposed("web"), Token::touched());
    let file =
        format!("dave webauthn-sk-ecdsa-sha2-nistp256@openssh.com AAAA\nalice {}\n", token.public_key());
    assert_eq!(verdicts(dir.path(), &envelope, &token, &file), (true, true));
}
