//! Inputs that once broke a promise, found by fuzzing or by a long run of the property tests.

use fastrand::Rng;
use serde_json::json;
use stanchion_redact::{Pii, Redactor, RedactorBuilder, Rule, RuleSet};

use crate::promises;
use crate::support::{assert_masks, random, token};

const INPUTS: &[&[u8]] = &[
    b"Authorization:\n  DB_PASSWORD=correct horse battery\n",
    b"pwd:\n  - \n",
    b"\"pwd\";s:\na1\n",
    b"<key>Passw</\n<string>0</s<key>Passw\n",
    b"<pwd><a></\n<b>0</b>\n",
    br#"Cookie:{"s":k"#,
    b"a long line with an escape \\\\data:\n\nb\npassword=EXAMPLE_ONLY in @}\n",
    b"| password | \" a\" |",
    b"password\t\x01a",
    b"[\"--token\",[-2132088835,\"a b\"]]",
    b"{\"name\":\"API_TOKEN\",\"v\n=s",
    b"token: s--- PASS:p",
    b")passwd:9T02:04:51Z 9uG5AOi0Td031i3GtNtgqIfbfV2HBa5whyDQO8wf\n03-09T02:04:52Z 4\nEND PRIVATE KEY--",
    b"htpasswd -b pass: &b a",
    b"/nSBYkKhE74y\nEND PRIVATE KEY--",
    b"{\"Name\":\"pwd:n\",\"Type\":\"SecureString\",\"V\":\"1\"}",
    b"pass=kL4w s",
    b"9T02:04:51Z -PRIVATE KEY--\n1\ndata:\n :D4uMamQJy8R\nkind: Secret\n--END -",
    b"passwd for pass:n is c",
    b"pass=\"a\"aws_secret_access_key PhhCr9prCBhKlUKE84pWkvVYqaVJ9uvDyR3szeFHE5r\"",
    b"-pass tls\nsecret",
    b"PASS:T -> Authorization:\"\x1b",
    b"password -> <<d -> a1",
    b"passtls\nsecret':\n  a1\n",
    br#"{"a secret: fa"k${y":"{\"password\":\"a1\"\",\"n\":1}"}"#,
    br#"' pass:'a"' pass:'a""#,
    br#"{"note":curl -u ", "password": 4711, "api_keys": ["a", [.a"#,
    b"ApiKey:\n cGFzc3dvcmQ9YWJy:\niKey:\n1",
    br#""token":[2,"W""#,
    br#""pwd":[8,"",8"#,
    br#"{"passwords":{"pass:w":6}}"#,
    br#"{"passwords":{"pwd:e":{"":"y"}}}"#,
    br#"{"passwords":{"pwd=name":"y"}}"#,
    br#"{"pwd=a Cookie: ":0,"pwd=b Cookie: ":1}"#,
    br#"["-token","-cGFzc3dvcmQ9YWJ-\n"]"#,
    br#"{"token":{"name":"token:u","v":"{"}}"#,
    b"redis-cli PASS=curl\\\n -ag",
    br"pass:$6$MGFiY2,RlZmdoaWppassword:\",
    b"$6$::::::::::::::::::::::02::0",
    b"1.2.4.4+55550123",
    b"1.2.4.4(555) 555-0123",
    b"0.0.0.1:::3:",
    b"image\n;base64,cGFzc3dvcmQ9YWJi",
    b"(,pass)VALUES\n(,'2'<pass>\n<pass>\n",
    b"pass=\"\"\"\n\\\"\"\"\n\\\"\"\"\\\"\"\"\nd\n\"\"\"\ns",
    b"password:\n -<pass>a 2\n</",
    b"pass='\npass=\"\"\"a\n\nb\"\"\"'",
    b"redis-cli\\\npass=\"\"\"a\nb\"\"\"-ag",
    b"-value:pass=\"\"\"a\nb\"\"\"\nname:Secret",
    b"PRIVATE KEY--\npass=\"\"\"[\ns\"\"\"otdbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb",
    b"token: +5555 0123 ->e",
    b"API key: +1555555 0[",
    b"1\n123 45 6789\n0",
    b"1.2.4.4 123 45 6789\nclean\n123 45 6789 1.2.4.4\n",
    b"123 45 6789 1.2.4.4\nclean\n123 45 6789 10\npwd=a1\n",
];

#[test]
fn each_keeps_every_promise() {
    for redactor in [Redactor::default(), Redactor::builder().pii(Pii::ALL).build().unwrap()] {
        for input in INPUTS {
            promises::hold_for_text(&redactor, input);
            promises::hold_for_stream(&redactor, input, &[1]);
            let text = String::from_utf8_lossy(input);
            let value = text.parse().unwrap_or_else(|_| json!({&*text: [text, "q7Xa4vA91kLm"]}));
            promises::hold_for_json(&redactor, &value, "no secret is planted");
            promises::hold_for_text(&redactor, value.to_string().as_bytes());
        }
    }
}

#[test]
fn a_chain_of_masks_that_uncover_each_other_settles() {
    // Each mask uncovers the next secret, or the one before.
    for link in ["- -password \\n", ". PASS:\\n", "PWD=/h", "pwd:u,auth=%20"] {
        let text = format!("before\n{}\nafter\n", link.repeat(400));
        promises::hold_for_text(&Redactor::default(), text.as_bytes());
        promises::hold_for_stream(&Redactor::default(), text.as_bytes(), &[7]);
        let out = Redactor::default().redact(&text);
        assert!(out.starts_with("before\n") && out.ends_with("\nafter\n"));
    }
}

#[test]
fn a_chain_that_outlasts_the_rounds_has_its_line_masked_whole() {
    let redactor =
        Redactor::builder().rule(Rule::new("link", r"(w\d) (?:pwd=)?\[REDACTED\]")).build().unwrap();
    assert_masks(&redactor, "before\n«w1 w2 w3 w4 w5 w6 w7 w8 w9 pwd=a1»\nafter\n");
}

#[test]
fn a_rule_that_ends_inside_a_character_masks_all_of_it() {
    let rules = RuleSet::from_toml("[[rules]]\nid = 'own'\nregex = 'seat (..)'").unwrap();
    assert_masks(&Redactor::builder().rules(rules).build().unwrap(), "seat «a€» taken");
}

#[test]
fn what_cannot_be_shown_in_every_context_is_masked_alone() {
    for marked in [
        "id,note,password\n1,\"a\nb\",«hunter22»\n",
        "id\tpassword\tnote\n1\t«hunter22»\t\n\n2\t«letmein9»\tx\n",
        "@@ -3,3 +3,3 @@ data:\n-  a: «YTE=»\n+  a: «YjI=»\n kind: Secret\n",
        "{\"password\"\n: \"«hunter22»\"}\n",
        // The second string is searched with the first, which needs only one of its lines.
        r#"["a long first string that ends in password:","b\nc\npwd=«hunter22»"]"#,
        "  +data:\n  +  a: «YTE=»\n  +kind: Secret\n",
        "a.yaml-8-data:\na.yaml:9:  a: «YTE=»\na.yaml-10-kind: Secret\n",
        &format!("curl{} -u ada:«hunter22»", " -H a:b".repeat(100)),
        "masterauth\n«letmein»",
        "password\n  Too short [type=string_too_short, input_value='«a1»', input_type=str]",
        "password\n--------\n«letmein»",
        "id,note,password\n1,\"a\nb\nc\",«hunter22»",
        "INSERT INTO\n  u (id, password)\nVALUE (1, '«a1»');",
        "mysql.exe -u root -p«a1» shop",
        "[\"redis-cli\",\n \"-a\",\n \"«a1»\"]",
        &format!("«b3BlbnNzaC1rZXkt{}/»", &token(1)["ghp_".len()..]),
        // Near misses of exemptions that a quote or a bracket before them is enough to meet.
        "password «/x7Kq9/.z»",
        "password=«passwords», port=1",
        "password = \"«*blue.horse»\"",
        "DB_PASSWORD «letmein»",
        "password «SECRET»",
    ] {
        assert_masks(&Redactor::default(), marked);
    }
}

#[test]
fn a_number_that_is_masked_in_a_logged_record_becomes_a_string() {
    let redactor = Redactor::builder().known_value("48151623").build().unwrap();
    for (text, expected) in [
        (r#"got {"id": 48151623, "n": 1}"#, r#"got {"id": "[REDACTED]", "n": 1}"#),
        (r#"got {"id": -48151623.5}"#, r#"got {"id": "[REDACTED]"}"#),
        (r#"got "id": 48151623"#, r#"got "id": "[REDACTED]""#),
        (r#"got "id": 48151623 times"#, r#"got "id": [REDACTED] times"#),
        (r#"got "id"= 48151623"#, r#"got "id"= [REDACTED]"#),
        (r#"got "id": 48151623-1"#, r#"got "id": [REDACTED]-1"#),
    ] {
        assert_eq!(redactor.redact(text), expected);
    }
}

#[test]
fn a_secret_that_goes_on_below_a_line_of_json_is_masked_to_its_end() {
    let redactor = Redactor::builder().known_value("\"a1\",\nand more").build().unwrap();
    assert_masks(&redactor, "[\"«a1»\",\n«and more»!");
}

#[test]
fn a_colour_code_may_be_all_that_parts_a_secret_from_a_word() {
    assert_masks(&Redactor::default(), "got\x1b[1mjwt=«a1»");
}

#[test]
fn quotes_that_a_statement_or_a_cell_has_doubled_are_read() {
    assert_masks(&Redactor::default(), "ran {''password'': ''«a 1»''} twice");
    assert_masks(&Redactor::default(), r#"ran {""password"": ""«a 1»""} twice"#);
}

#[test]
fn what_one_call_has_searched_is_not_skipped_in_the_next() {
    let redactor = Redactor::default();
    assert_masks(&redactor, r#"["password: |", "  «a1»", "  «b2»"]"#);
    assert_masks(&redactor, r#"["plain text.", "pwd=«c3»"]"#);
    for marked in [
        "password=«a1»",
        "id,password\n1,«hunter22»\n",
        "kind: Secret\ndata:\n  a: «YTE=»\n",
        "INSERT INTO u (password) VALUES ('«a1»');",
    ] {
        (0..2).for_each(|_| assert_masks(&redactor, marked));
    }
}

#[test]
fn a_secret_in_several_parts_is_masked_in_each() {
    let rng = &mut Rng::with_seed(1);
    let mut word = |len: usize| format!("«q7X{}2»", random(rng, len - 4));
    for marked in [
        format!("{}\n{}", word(64), word(12)),
        format!("got {}.Shop-Front.{}.{}", word(32), word(100), word(100)),
        // curl's trace wraps a line after 64 bytes.
        format!("password=«{}»\n«3d4e5»", "a1b2c".repeat(11)),
        r#"x = "password: |\n" + "  «a1»\n""#.to_owned(),
        "mysql -p«a1» shop\nmysql -p«b2» shop".to_owned(),
    ] {
        assert_masks(&Redactor::default(), &marked);
    }
}

#[test]
fn the_rule_in_a_mask_is_no_key() {
    let text = "[REDACTED:github-personal-token]:kept1 [REDACTED:sensitive-key]=q7Xa4Zk9mP2vL8";
    assert_eq!(Redactor::default().redact(text), text);
}

#[test]
fn an_added_key_is_found_in_every_spelling_however_it_ends() {
    for (first, last) in [("door", "x"), ("door", "2"), ("door", "42"), ("door", "id"), ("db2", "a")] {
        let redactor = Redactor::builder().sensitive_key(format!("{first}_{last}")).build().unwrap();
        for joint in ["_", "-", ".", "__"] {
            assert_masks(&redactor, &format!("{first}{joint}{last}=«a1» {first}=b2"));
            assert_masks(
                &redactor,
                &format!("{{\"{}{joint}{last}\": \"«a1»\"}}", first.to_ascii_uppercase()),
            );
        }
        assert_masks(&redactor, &format!("{first}{}: «a1»", last.to_ascii_uppercase()));
    }
}

#[test]
fn each_of_several_added_keys_is_found() {
    let names = ["zip", "door code", "badge", "alias", "код"];
    let redactor =
        names.into_iter().fold(Redactor::builder(), RedactorBuilder::sensitive_key).build().unwrap();
    assert_masks(&redactor, "zip=«a1» door_code=«a1» badge=«a1» alias=«a1» код=«a1» city=a1");
}

#[test]
fn an_exempt_key_keeps_a_token_of_no_listed_format() {
    let text = format!("csrf_token={}", "iK2ZWeqhFWCEPyYngFb5".repeat(2));
    assert_eq!(Redactor::builder().exempt_key("csrf token").build().unwrap().redact(&text), text);
}

#[test]
fn an_allowed_value_stays_whether_or_not_it_is_given_with_its_escapes() {
    for (value, text) in [
        ("a%40b1", "pg://u:a%40b1@h"),
        ("a&amp;1", "<password>a&amp;1</password>"),
        ("a\"b1", r#"{"pwd":"a\"b1"}"#),
    ] {
        assert_ne!(Redactor::default().redact(text), text);
        assert_eq!(Redactor::builder().allow_value(value).build().unwrap().redact(text), text);
    }
}
