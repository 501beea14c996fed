use std::fs;
use std::process::Command;

use base64::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn each_check_has_its_own_refusal() {
    let world = World::new();
    let unsigned = world.gate.propose(&draft("web").plan(plan().telemetry_max_age(MINUTE))).unwrap();
    let good = signed(&unsigned, &["alice"]);
    let (ledger, fresh) = (good.proposal().unwrap().ledger(), Facts::new().telemetry_at(start() - MINUTE));
    let validator = Validator::new(approvers(), 1).unwrap();
    let check = |envelope: &Envelope, ledger, now, facts: &Facts| {
        validator.validate::<Builtin>(envelope, ledger, now, facts).map(|valid| valid.action().clone())
    };
    let by_envelope = |envelope: &Envelope| check(envelope, ledger, start(), &fresh).unwrap_err();
    let by_facts = |facts: Facts| check(&good, ledger, start(), &facts).unwrap_err();

    let exact = fresh.clone().state("revision 41").digest(good.digest());
    assert_eq!(check(&good, ledger, start(), &exact), Ok(call("web")));
    let changed = with_payload(&good, payload(&good).replace(r#""to":"1""#, r#""to":"9""#)).unwrap();
    assert_eq!(by_envelope(&changed), Refusal::BadSignature);
    assert_eq!(by_envelope(&signed(&unsigned, &["mallory"])), Refusal::NoAuthority);
    assert_eq!(by_envelope(&unsigned), Refusal::NoQuorum { approved: 0, needed: 1 });
    assert_eq!(check(&good, good.id(), start(), &fresh), Err(Refusal::WrongLedger));
    assert_eq!(check(&good, ledger, start() + TTL, &fresh), Err(Refusal::Expired { at: start() + TTL }));
    assert_eq!(check(&good, ledger, start() - MINUTE, &fresh), Err(Refusal::NotYetValid { at: start() }));
    assert_eq!(by_facts(fresh.clone().digest(changed.digest())), Refusal::WrongDigest);
    assert_eq!(by_facts(fresh.clone().state("revision 42")), Refusal::StateChanged);
    let stale = [start() - secs(61), start() + MINUTE].map(|at| Facts::new().telemetry_at(at));
    for facts in stale.into_iter().chain([Facts::new()]) {
        assert_eq!(by_facts(facts), Refusal::StaleTelemetry { max_age: MINUTE });
    }
}

#[test]
fn no_changed_byte_is_accepted() {
    let good = World::new().approved("web");
    let (validator, ledger) = (Validator::new(approvers(), 1).unwrap(), good.proposal().unwrap().ledger());
    for at in 0..payload(&good).len() {
        let mut bytes = payload(&good).into_bytes();
        bytes[at] ^= 1;
        if let Ok(changed) = with_payload(&good, bytes) {
            assert!(
                validator.validate::<Builtin>(&changed, ledger, start(), &Facts::new()).is_err(),
                "byte {at}"
            );
        }
    }
}

#[test]
fn a_signed_payload_must_name_the_target_of_its_call() {
    let honest = World::new().proposed("prod");
    let lie = with_payload(&honest, payload(&honest).replace("config/prod", "config/staging")).unwrap();
    let staging = Approvers::new([person("alice").only_for(["config/staging"])]).unwrap();
    assert_eq!(validate(staging.clone(), 1, &signed(&lie, &["alice"])), Err(Refusal::WrongCall));
    assert_eq!(validate(staging, 1, &signed(&honest, &["alice"])), Err(Refusal::NoAuthority));
}

#[test]
fn a_payload_with_another_spelling_or_a_field_more_or_less_does_not_parse() {
    let envelope = World::new().proposed("web");
    let text = payload(&envelope);
    for (from, to) in [
        (r#""to":"1""#, r#""to":"1","to":"9""#),
        (r#"{"call""#, r#"{ "call""#),
        (r#"{"call""#, r#"{"a":1,"call""#),
        (r#""recovery":"","#, ""),
    ] {
        assert!(text.contains(from) && with_payload(&envelope, text.replace(from, to)).is_err(), "{to}");
    }
    let newer = envelope.to_string().replace("proposal.v1", "proposal.v2");
    assert_eq!(newer.parse::<Envelope>().unwrap_err(), Invalid::UnknownVersion);
}

#[test]
fn a_quorum_counts_people_not_keys() {
    let people = || {
        let second_key = Approver::person("Alice", key("laptop").public_key());
        let alias = Approver::person("a.smith@example.com", key("laptop").public_key());
        let chat = Approver::service(key("chat").public_key(), ["*"]);
        Approvers::new([alias, person("alice"), second_key, person("bob"), chat]).unwrap()
    };
    let mut envelope = signed(&World::new().proposed("web"), &["alice", "alice", "laptop"]);
    for name in ["ALICE", "a.smith@example.com"] {
        envelope = vouched(&envelope, "chat", name, Decision::Approve);
    }
    assert_eq!(validate(people(), 2, &envelope), Err(Refusal::NoQuorum { approved: 1, needed: 2 }));
    assert_eq!(validate(people(), 2, &signed(&envelope, &["mallory", "bob"])).unwrap().len(), 2);
    assert!(Validator::new(people(), 0).is_err());
}

#[test]
fn a_key_that_two_people_turn_out_to_share_joins_all_their_names() {
    let listed = [
        ("bob", "bob"),
        ("alice", "desktop"),
        ("a.smith", "laptop"),
        ("asmith", "laptop"),
        ("alice", "token"),
        ("asmith", "token"),
    ];
    let people =
        || Approvers::new(listed.map(|(name, of)| Approver::person(name, key(of).public_key()))).unwrap();
    let envelope = signed(&World::new().proposed("web"), &["desktop", "laptop", "token"]);
    assert_eq!(validate(people(), 2, &envelope), Err(Refusal::NoQuorum { approved: 1, needed: 2 }));
    assert_eq!(validate(people(), 2, &signed(&envelope, &["bob"])).unwrap(), ["alice", "bob"]);
}

#[test]
fn the_requester_counts_only_when_opted_out_by_name() {
    let world = World::new();
    let own = world.gate.propose(&Draft::new(call("web"), "Alice", "1", TTL).plan(plan())).unwrap();
    assert_eq!(
        refusal(world.claim(&vouched(&own, "chat", "alice", Decision::Approve))),
        Refusal::OwnApproval
    );
    let allowing = |name: &str| world.replica_with(|gate| gate.dangerous_allow_self_approval(name));
    assert_eq!(
        refusal(allowing("bob").claim(&signed(&own, &["alice"]), &Facts::new())),
        Refusal::OwnApproval
    );
    assert!(allowing("alice").claim(&signed(&own, &["alice"]), &Facts::new()).is_ok());
}

#[test]
fn a_service_vouches_only_for_its_people_and_for_one_digest() {
    let world = World::new();
    let envelope = world.proposed("web");
    let approve = |service, person| vouched(&envelope, service, person, Decision::Approve);
    let carol = approve("chat", "carol@example.com");
    assert_eq!(validate(approvers(), 1, &carol.to_string().parse().unwrap()).unwrap(), ["carol@example.com"]);
    for unfit in [approve("chat", "eve@example.org"), approve("bob", "alice"), signed(&envelope, &["chat"])] {
        assert_eq!(validate(approvers(), 1, &unfit), Err(Refusal::NoAuthority));
    }
    let moved = with_payload(&carol, payload(&world.proposed("db"))).unwrap();
    assert_eq!(validate(approvers(), 1, &moved), Err(Refusal::WrongDigest));

    let limited =
        [person("alice").only_for(["config/db"]), Approver::service(key("chat").public_key(), ["*"])];
    assert_eq!(
        validate(Approvers::new(limited).unwrap(), 1, &approve("chat", "alice")),
        Err(Refusal::NoAuthority)
    );
}

#[test]
fn in_chat_a_person_has_their_own_targets_and_not_a_colleagues() {
    let chat = Approver::service(key("chat").public_key(), ["*"]);
    let people = Approvers::new([person("alice").only_for(["config/db"]), person("bob"), chat]).unwrap();
    let by_alice = |instance| {
        validate(
            people.clone(),
            1,
            &vouched(&World::new().proposed(instance), "chat", "alice", Decision::Approve),
        )
    };
    assert_eq!(by_alice("web"), Err(Refusal::NoAuthority));
    assert_eq!(by_alice("db").unwrap(), ["alice"]);
}

#[test]
fn an_approval_is_dated_neither_ahead_nor_after_expiry_and_a_denial_counts_whenever() {
    let (unsigned, validator) = (World::new().proposed("web"), Validator::new(approvers(), 1).unwrap());
    let check = |decision, said, now| {
        let mut envelope = unsigned.clone();
        envelope.vouch(&key("chat"), "alice", decision, said).unwrap();
        validator
            .validate::<Builtin>(&envelope, unsigned.proposal().unwrap().ledger(), now, &Facts::new())
            .err()
    };
    let (skew, expiry) = (secs(30), start() + TTL);
    assert_eq!(check(Decision::Approve, start(), start() - skew), None);
    for ahead in [start() + skew + secs(1), start() + 5 * MINUTE] {
        assert_eq!(check(Decision::Approve, ahead, start()), Some(Refusal::NotYetValid { at: ahead }));
    }
    assert_eq!(check(Decision::Approve, expiry - secs(1), expiry - secs(1)), None);
    assert_eq!(check(Decision::Approve, expiry, expiry - secs(1)), Some(Refusal::Expired { at: expiry }));
    assert_eq!(check(Decision::Deny, expiry, start()), Some(Refusal::Denied { by: "alice".into() }));
}

#[test]
fn allowed_signers_gives_only_the_authority_that_it_states() {
    let envelope = World::new().proposed("web");
    let read = |line: &str| {
        let (alice, bob) = (key("alice").public_key(), key("bob").public_key());
        let line = line.replace("KEY", &alice.to_string());
        Approvers::from_allowed_signers(&format!(
            "\u{feff}# on call\r\n\r\nbob {bob}\r\n{line}\r\nold ssh-rsa AAAA\r\n"
        ))
    };
    for (line, signs, vouches) in [
        ("alice KEY her \"laptop", true, false),
        ("\"alice,al\"\tnamespaces=\"git,stanchion-*\" KEY", true, false),
        ("alice namespaces=\"git\" KEY", false, false),
        ("alice namespaces=\"*,!stanchion-approval\" KEY", false, false),
        ("alice namespaces=\"stanchion-approval,target:config/w*\" KEY", true, false),
        ("alice namespaces=\"stanchion-approval,target:config/db\" KEY", false, false),
        ("alice valid-after=\"20260101\",valid-before=\"202603011401Z\" KEY", true, false),
        ("alice valid-before=\"202603011400Z\" KEY", false, false),
        ("alice valid-before=\"202603012000\" KEY", false, false),
        ("alice valid-after=\"20260301140001Z\" KEY", false, false),
        ("alice valid-after=\"202603010201\" KEY", false, false),
        ("* cert-authority KEY", false, false),
        ("* cert-authority,namespaces=\"stanchion-vouch\" KEY", false, false),
        ("* namespaces=\"stanchion-vouch,!stanchion-*\" KEY", false, false),
        ("#alice KEY", false, false),
        ("alice namespaces=\"git, stanchion-approval\" KEY", false, false),
        ("alice namespaces=\"stanchion-approval ,git\" KEY", false, false),
        ("alice namespaces=\"*, !stanchion-approval\" KEY", false, false),
        ("alice namespaces=\"stanchion-approval, git, target:config/web\" KEY", true, false),
        ("alice namespaces=\"stanchion-approval, target:config/db\" KEY", false, false),
        ("carol namespaces=\"stanchion-approval, stanchion-vouch\" KEY", false, false),
        ("alice valid-before=\"202603011401UTC\" KEY", true, false),
        ("dave webauthn-sk-ecdsa-sha2-nistp256@openssh.com AAAA his key\nalice KEY", true, false),
        ("dave namespaces=\"*\" future-type Zm9v\n*@x future-type Zm9v\nalice KEY", true, false),
        ("*@x sk-ssh-ed25519@openssh.com AAAA\nalice KEY", true, false),
        ("c*,!chris namespaces=\"stanchion-vouch\" KEY", false, true),
        ("*,!carol namespaces=\"stanchion-vouch\" KEY", false, false),
    ] {
        let counts = |envelope| validate(read(line).unwrap(), 1, &envelope).is_ok();
        let by_vouching = counts(vouched(&envelope, "alice", "carol", Decision::Approve));
        assert_eq!((counts(signed(&envelope, &["alice"])), by_vouching), (signs, vouches), "{line}");
    }
    let bad_options = [
        r#"targets="x""#,
        r#"valid-before="soon""#,
        r#"valid-before="2027010112""#,
        r#"namespaces="*,!target:config/db""#,
        r#"namespaces="git",namespaces="*""#,
        r#"valid-after="20270101",valid-after="20260101""#,
        r#"valid-before="20260101",valid-before="20270101""#,
        r#"namespaces="*" valid-before="20260101""#,
        r#",namespaces="*""#,
        r#"namespaces="*","#,
        r#"namespaces="*,""git""#,
        r#"namespaces="*,git\""#,
        "cert-authority=no",
    ];
    for line in bad_options.map(|it| format!("alice {it} KEY")).iter().map(String::as_str).chain([
        "KEY",
        "KEY comment",
        "alice smith KEY",
        "*@x KEY",
        "al\"ic\"e KEY",
    ]) {
        assert!(matches!(read(line), Err(Invalid::Line { line: 4, .. })), "{line}");
    }
}

#[test]
fn approvers_that_cannot_be_meant_are_an_error() {
    for unusable in [person("*"), person("alice\u{200b}"), person("alice").only_for(["config/**/a"])] {
        assert!(Approvers::new([person("bob"), unusable]).is_err());
    }
    assert!(Approvers::from_allowed_signers("alice ssh-rsa AAAA").is_err());
}

#[test]
fn only_signatures_that_count_reach_the_ledger() {
    let world = World::new();
    let envelope = world.proposed("web");
    assert_eq!(refusal(world.gate.decide(&signed(&envelope, &["mallory", "alice"]))), Refusal::NoAuthority);
    let stored = world.gate.case(envelope.id()).unwrap();
    assert_eq!(json!(stored.envelope()), json!(signed(&envelope, &["alice"])));
}

#[test]
fn a_key_a_signature_and_an_envelope_are_read_however_they_were_saved() {
    let pasted = |text: String| format!("\u{feff}\r\n  {} \r\n\r\n", text.replace('\n', " \r\n\r\n\t"));
    let (envelope, alice) = (World::new().approved("web"), key("alice"));
    let signature = alice.sign(APPROVAL_NAMESPACE, b"text").unwrap();
    assert_eq!(pasted(signature.to_string()).parse(), Ok(signature));
    assert_eq!(pasted(format!("{} her laptop", alice.public_key())).parse(), Ok(alice.public_key()));
    let read: Envelope = pasted(format!("{:#}", json!(envelope))).parse().unwrap();
    assert_eq!(read.to_string(), envelope.to_string());
}

#[test]
fn a_weak_key_is_refused() {
    let identity = std::array::from_fn(|index| u8::from(index == 0));
    assert!(PublicKey::from_bytes(&identity).is_err());
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_and_we_accept_each_other() {
    let dir = tempfile::tempdir().unwrap();
    let path = |name| dir.path().join(name);
    let ssh_keygen = |args: &[&str]| {
        let input = fs::File::open(path("message")).unwrap();
        let output = Command::new("ssh-keygen").args(args).current_dir(&dir).stdin(input).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let envelope = World::new().proposed("web");
    let (kind, body) = ("application/vnd.stanchion.proposal.v1+json", payload(&envelope));
    fs::write(path("message"), format!("DSSEv1 {} {kind} {} {body}", kind.len(), body.len())).unwrap();
    ssh_keygen(&["-q", "-t", "ed25519", "-N", "", "-f", "key"]);
    let public = fs::read_to_string(path("key.pub")).unwrap();
    let allowed = format!("alice namespaces=\"stanchion-approval,target:config/*\" {public}");
    fs::write(path("allowed"), &allowed).unwrap();

    for hash in ["hashalg=sha512", "hashalg=sha256"] {
        let mut theirs = envelope.clone();
        let armored = ssh_keygen(&["-Y", "sign", "-n", APPROVAL_NAMESPACE, "-O", hash, "-f", "key"]);
        theirs.add_signature(armored.parse().unwrap()).unwrap();
        assert_eq!(
            validate(Approvers::from_allowed_signers(&allowed).unwrap(), 1, &theirs).unwrap(),
            ["alice"]
        );
    }
    let mut for_git = envelope.clone();
    for_git.add_signature(ssh_keygen(&["-Y", "sign", "-n", "git", "-f", "key"]).parse().unwrap()).unwrap();
    assert_eq!(
        validate(Approvers::from_allowed_signers(&allowed).unwrap(), 1, &for_git),
        Err(Refusal::BadSignature)
    );

    let mut ours = envelope;
    ours.sign(&SigningKey::from_openssh(&fs::read_to_string(path("key")).unwrap()).unwrap()).unwrap();
    fs::write(
        path("sig"),
        BASE64_STANDARD.decode(json!(ours)["signatures"][0]["sig"].as_str().unwrap()).unwrap(),
    )
    .unwrap();
    ssh_keygen(&["-Y", "verify", "-n", APPROVAL_NAMESPACE, "-f", "allowed", "-I", "alice", "-s", "sig"]);
}

#[test]
fn a_signature_cannot_carry_text_that_it_does_not_cover() {
    let armored = key("alice").sign("n", b"message").unwrap().to_string();
    let blob = BASE64_STANDARD
        .decode(armored.lines().filter(|line| !line.starts_with('-')).collect::<String>())
        .unwrap();
    let after_namespace = blob.windows(5).position(|bytes| bytes == b"\0\0\0\x01n").unwrap() + 5;
    for reserved in ["", "anything"] {
        let (head, len) = (&blob[..after_namespace], (reserved.len() as u32).to_be_bytes());
        let changed = [head, &len, reserved.as_bytes(), &blob[after_namespace + 4..]].concat();
        assert_eq!(crate::support::armored(&changed).parse::<Signature>().is_ok(), reserved.is_empty());
    }
}
