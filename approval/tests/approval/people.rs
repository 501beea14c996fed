//! One person under two names.

use crate::support::*;

/// `ALICE`, `BOB`, `LAPTOP` and `CHAT` stand for those keys, and `DB` for a limit to `config/db`.
fn file(text: &str) -> Approvers {
    let text = ["alice", "bob", "laptop", "chat"].iter().fold(text.to_owned(), |text, name| {
        text.replace(&name.to_uppercase(), &key(name).public_key().to_string())
    });
    let text = text.replace(" DB", r#" namespaces="stanchion-approval,target:config/db""#);
    Approvers::from_allowed_signers(&text.replace("VOUCH", r#"namespaces="stanchion-vouch""#)).unwrap()
}

fn in_chat(envelope: &Envelope, person: &str) -> Envelope {
    vouched(envelope, "chat", person, Decision::Approve)
}

/// How the file lists her, and how the chat service names her.
const SPELLINGS: [(&str, &str); 5] = [
    ("alice", "alice@example.com"),
    ("alice@example.com", "alice"),
    ("Alice", "aLiCe@Example.com"),
    ("asmith,alice", "alice@example.com"),
    ("asmith,u0417", "U0417"),
];

#[test]
fn a_key_and_a_vouch_for_its_owner_are_one_person() {
    let world = World::new();
    for (listed, spoken) in SPELLINGS {
        let people = || file(&format!("{listed} ALICE\nbob BOB\n* VOUCH CHAT"));
        let both = in_chat(&world.approved("web"), spoken);
        assert_eq!(
            validate(people(), 2, &both),
            Err(Refusal::NoQuorum { approved: 1, needed: 2 }),
            "{spoken}"
        );
        assert_eq!(validate(people(), 2, &in_chat(&both, "bob@example.com")).unwrap().len(), 2);

        let by = |name| world.gate.propose(&Draft::new(call("web"), name, "1", TTL)).unwrap();
        let first_name = listed.split(',').next().unwrap();
        for own in [in_chat(&by(first_name), spoken), signed(&by(spoken), &["alice"])] {
            assert_eq!(validate(people(), 1, &own), Err(Refusal::OwnApproval), "{spoken}");
        }

        let limited = || file(&format!("{listed} DB ALICE\n* VOUCH CHAT"));
        assert_eq!(
            validate(limited(), 1, &in_chat(&world.proposed("web"), spoken)),
            Err(Refusal::NoAuthority)
        );
        assert!(validate(limited(), 1, &in_chat(&world.proposed("db"), spoken)).is_ok());
    }
}

#[test]
fn two_addresses_are_two_people() {
    let envelope = in_chat(&World::new().approved("web"), "alice@example.org");
    assert!(validate(file("alice@example.com ALICE\n*@example.org VOUCH CHAT"), 2, &envelope).is_ok());
}

#[test]
fn a_line_that_gives_no_authority_lifts_no_limit() {
    let world = World::new();
    let dead = [
        r#"valid-before="20260101Z" LAPTOP"#,
        r#"valid-after="20270101Z" LAPTOP"#,
        r#"namespaces="git" LAPTOP"#,
        r#"namespaces="git, stanchion-approval" LAPTOP"#,
        "cert-authority LAPTOP",
        "ssh-rsa AAAA",
        "future-type AAAA",
        &crate::hardware::Token::touched().public_key(),
    ]
    .map(|line| format!("alice DB ALICE\nalice {line}"));
    let only_line = [
        r#"alice DB,valid-before="20260101Z" ALICE"#,
        "alice DB ssh-rsa AAAA",
        "alice DB,cert-authority ALICE",
        "al* DB,cert-authority ALICE",
        r#"alice namespaces="git, stanchion-approval, target:config/db" ALICE"#,
        "asmith DB ALICE\nasmith,alice ssh-rsa AAAA",
        &format!("alice DB {}", crate::hardware::Token::touched().public_key()),
    ];
    for lines in dead.iter().map(String::as_str).chain(only_line) {
        let on = |instance| {
            validate(file(&format!("{lines}\n* VOUCH CHAT")), 1, &in_chat(&world.proposed(instance), "alice"))
        };
        assert_eq!((on("web"), on("db").is_ok()), (Err(Refusal::NoAuthority), true), "{lines}");
    }
}

#[test]
fn the_people_under_one_certificate_authority_stay_apart() {
    let people = file("alice,bob cert-authority LAPTOP\nalice ALICE\nbob BOB");
    assert!(validate(people, 2, &signed(&World::new().approved("web"), &["bob"])).is_ok());
}

#[test]
fn a_service_can_be_held_to_listed_people() {
    let text = r#"alice,alice@example.com ALICE
        bob@example.com valid-before="20260101Z" BOB
        dave@example.com ssh-rsa AAAA
        bob@example.com cert-authority LAPTOP
        a.*@example.com ssh-rsa AAAB
        *@example.com,carol@example.com VOUCH CHAT"#;
    let envelope = World::new().proposed("web");
    for (name, listed) in
        [("alice", true), ("carol", true), ("dave", true), ("bob", false), ("a.smith", false), ("*", false)]
    {
        let counts =
            |people| validate(people, 1, &in_chat(&envelope, &format!("{name}@example.com"))).is_ok();
        assert_eq!(
            (counts(file(text)), counts(file(text).vouch_only_for_listed())),
            (true, listed),
            "{name}"
        );
    }
}

#[test]
fn an_ambiguous_setup_gets_a_warning_and_a_safe_one_none() {
    for (text, only_listed, warning) in [
        ("alice ALICE\n*@example.com VOUCH CHAT", false, Some("another name")),
        ("alice ALICE\nu0417 VOUCH CHAT", true, Some("another name")),
        ("alice@example.com ALICE\n* VOUCH CHAT", false, Some("another name")),
        ("alice ALICE\nalice@example.com LAPTOP", false, Some("may be one person")),
        ("bob BOB\nalice namespaces=\"git, stanchion-approval\" ALICE", false, Some("line 2")),
        ("alice ALICE\n*@example.com VOUCH CHAT", true, None),
        ("alice,alice@example.com ALICE\n*@example.com VOUCH CHAT", false, None),
        ("alice ALICE\nbob BOB\nalice VOUCH CHAT", false, None),
        ("* VOUCH CHAT", false, None),
    ] {
        let found = if only_listed { file(text).vouch_only_for_listed() } else { file(text) }.warnings();
        assert_eq!(found.len(), usize::from(warning.is_some()), "{text}: {found:?}");
        assert!(found.iter().zip(warning).all(|(found, words)| found.contains(words)), "{found:?}");
    }
}

#[test]
fn a_denial_counts_by_its_key_and_keeps_its_reason() {
    let world = World::new();
    let by_bob = Refusal::Denied { by: "bob".into() };
    for name in ["Bob Jones", "bob@example.com", "alice", "triage-bot"] {
        let deny =
            |mut envelope: Envelope| envelope.deny(&key("bob"), name, start()).map(|()| envelope).unwrap();
        assert_eq!(refusal(world.claim(&deny(world.approved("web")))), by_bob);

        let envelope = world.approved("web");
        world.gate.decide_with_reason(&deny(envelope.clone()), "no: password=EXAMPLE_ONLY").unwrap();
        assert_eq!(refusal(world.claim(&envelope)), by_bob);
        assert_eq!(world.replica().case(envelope.id()).unwrap().reason(), Some("no: password=[REDACTED]"));
    }
    assert!(!format!("{:?}", world.entries()).contains("EXAMPLE_ONLY") && world.newer_kinds().is_empty());
}

#[test]
fn a_signer_is_turned_down_before_signing_for_what_would_be_refused_after() {
    let world = World::new();
    let check =
        |id, name, decision| world.gate.check_signer(id, &key(name).public_key().to_string(), decision);
    let own = world.gate.propose(&Draft::new(call("web"), "alice", "1", TTL).plan(plan())).unwrap().id();
    let unsure = world.gate.propose(&draft("web").plan(Plan::new())).unwrap().id();
    assert_eq!(check(own, "bob", Decision::Approve).unwrap(), "bob");
    assert_eq!(refusal(check(own, "alice", Decision::Approve)), Refusal::OwnApproval);
    assert!(matches!(refusal(check(unsure, "bob", Decision::Approve)), Refusal::Policy(_)));
    assert!(check(own, "alice", Decision::Deny).is_ok() && check(unsure, "bob", Decision::Deny).is_ok());
    for stranger in ["mallory", "chat"] {
        assert_eq!(refusal(check(own, stranger, Decision::Deny)), Refusal::NoAuthority);
    }
    world.clock.advance(TTL);
    assert!(matches!(refusal(check(own, "bob", Decision::Approve)), Refusal::Expired { .. }));
    assert_eq!(world.kinds(), ["created", "proposed", "proposed"]);
}
