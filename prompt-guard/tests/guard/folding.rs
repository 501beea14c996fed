use fastrand::Rng;
use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, Guard};
use stanchion_redact::Redactor;

use crate::folding_holds::{self, folding, notice, show};
use crate::{bare, builder, oracle};

const RARE: &str = "2026-03-09T02:14:07Z replica promoted by the lease holder in the second zone";

fn word(rng: &mut Rng) -> String {
    (0..8).map(|_| rng.lowercase()).collect()
}

fn health(n: usize) -> String {
    format!(
        "2026-03-09T02:{:02}:{:02}Z GET /health 200 id={:08x}1 took={}ms",
        n / 60 % 60,
        n % 60,
        n * 7919,
        n % 90
    )
}

/// `count` lines of `noise`, with `needle` in the middle.
fn haystack(count: usize, needle: &str, mut noise: impl FnMut(usize) -> String) -> String {
    (0..count).map(|n| if n == count / 2 { needle.to_owned() } else { noise(n) } + "\n").collect()
}

#[test]
fn a_small_log_shows_the_whole_notation() {
    let log = haystack(500, "ERROR disk full on /var", |n| format!("probe {n} ok"));
    insta::assert_snapshot!(folding(260).fence(&log).unwrap().as_str());
}

#[test]
fn a_line_that_is_merely_rare_survives_among_90_000() {
    let (mut rng, guard) = (Rng::with_seed(1), folding(4_000));
    let words: Vec<_> = (0..600).map(|_| word(&mut rng)).collect();
    let some = |rng: &mut Rng| words[rng.usize(..600)].as_str();
    type Noise<'a> = &'a dyn Fn(usize, &mut Rng) -> String;
    let noises: [Noise<'_>; 5] = [
        &|n, _| health(n),
        &|n, rng| format!("{n} ERROR session {} {} of user {} expired", word(rng), word(rng), word(rng)),
        &|n, rng| format!("{n} {} read {} from {}", some(rng), some(rng), some(rng)),
        &|n, _| format!("{n} {} {} done", words[n % 600], words[n * 7 % 600]),
        &|n, rng| format!("{n} {} {} {} {}", some(rng), some(rng), some(rng), some(rng)),
    ];
    for (index, noise) in noises.into_iter().enumerate() {
        let folded = bare(&guard, &haystack(90_000, RARE, |n| noise(n, &mut rng)));
        assert!(folded.lines().any(|line| line == RARE), "noise {index} gave\n{folded}");
    }
}

#[test]
fn one_word_or_a_status_code_makes_a_kind() {
    let mut rng = Rng::with_seed(2);
    let states: Vec<_> = (0..40).map(|_| word(&mut rng)).collect();
    let cases: [(&str, &dyn Fn(usize) -> String); 5] = [
        ("5 connection to db dropped", &|n| format!("{n} connection to db opened")),
        ("5 GET /health 503 took=1ms", &|n| format!("{n} GET /health 200 took={n}ms")),
        ("\"GET /5 HTTP/1.1\" 404 5", &|n| format!("\"GET /{n} HTTP/1.1\" 200 {n}")),
        ("5 处理订单5失败", &|n| format!("{n} 处理订单{n}成功")),
        ("5 node is draining now", &|n| format!("{n} node is {} now", states[n % 40])),
    ];
    for (needle, noise) in cases {
        let folded = bare(&folding(500), &haystack(4_000, needle, noise));
        assert!(folded.lines().any(|line| line == needle), "{folded}");
    }
}

#[test]
fn a_word_of_trouble_is_never_taken_for_a_name() {
    let mut rng = Rng::with_seed(7);
    let log = haystack(300, "backup job failed today", |_| format!("backup job {} today", word(&mut rng)));
    let folded = bare(&folding(300), &log);
    assert!(folded.lines().any(|line| line == "backup job failed today"), "{folded}");
}

#[test]
fn counts_ignore_times_ids_and_names_also_past_the_bound_on_shapes() {
    let mut rng = Rng::with_seed(3);
    let log = haystack(40_000, RARE, |n| {
        let (day, id) = (["Mon Jan", "Tue Feb"][n % 2], rng.u32(..));
        format!("{day} {n} user {} logged in, request {id:08x}", word(&mut rng))
    });
    let folded = bare(&folding(2_000), &log);
    let counts: Vec<usize> =
        folded.lines().filter_map(|line| line.split_once(" [x")?.1.strip_suffix(']')?.parse().ok()).collect();
    // A name that looks like hex or has no vowel is dropped by its looks, and that gives the same kind.
    assert!(!counts.is_empty() && counts.iter().all(|&count| count == 39_999), "{folded}");
}

#[test]
fn an_error_and_the_newest_line_come_before_other_kinds() {
    let mut rng = Rng::with_seed(4);
    let error = format!("FATAL {}", "the volume could not be attached ".repeat(6));
    let log = haystack(2_000, &error, |_| [(); 4].map(|()| word(&mut rng)).join(" "));
    let folded = bare(&folding(2_000), &log);
    assert!(folded.contains(&error) && folded.contains(log.lines().last().unwrap()), "{folded}");
    assert!(folded.starts_with("[A-B] = lines cut") && folded.len() > 1_950, "{folded}");
}

#[test]
fn so_do_further_errors_however_they_are_spelled() {
    let mut rng = Rng::with_seed(8);
    let mut words = |count| (0..count).map(|_| word(&mut rng)).collect::<Vec<_>>().join(" ");
    let errors = ["FATAL", "KeyError", "status=503"].map(|sign| format!("{sign} {}", words(20)));
    let log: String = errors.iter().map(|error| haystack(200, error, |_| words(4))).collect();
    let folded = bare(&folding(4_000), &log);
    assert!(errors.iter().all(|error| folded.contains(error)), "{folded}");
}

const TRACES: [&str; 7] = [
    "ERROR request failed\njava.lang.IllegalStateException: no stock\n\tat shop.Cart.add(Cart.java:41)\n\
     \tat shop.Cart.add(Cart.java:41)\nCaused by: java.sql.SQLException: pool closed\n  Detail: none\n\
     \tat db.Pool.get(Pool.java:7)\n\t... 2 more",
    "Traceback (most recent call last):\n  File \"a.py\", line 2, in get\n    row[key]\n    ~~~^^^^^\nKeyError: 'sku'\n\n\
     During handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  \
     File \"a.py\", line 4, in get\n    raise Gone\nshop.Gone: no such item",
    "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.add(...)\n\t/app/main.go:8\nmain.add(...)\n\
     \t/app/main.go:8\ncreated by main.main\n\t/app/main.go:12 +0x1d",
    "thread 'main' panicked at src/main.rs:2:5:\nno stock\nstack backtrace:\n   0: shop::add\n             at ./src/main.rs:2:5\n   \
     1: shop::add\n             at ./src/main.rs:2:5\n   2: main",
    "TypeError: cart is null\n    at add (/app/cart.js:4:9)\n    at add (/app/cart.js:4:9)\n    at node:internal/main:1:2",
    "cart.rb:4:in `add': no stock (RuntimeError)\n\tfrom cart.rb:4:in `add'\n\tfrom cart.rb:4:in `add'",
    "PHP Fatal error: Uncaught Gone\nStack trace:\n#0 /app/cart.php(4): add()\n#1 /app/cart.php(4): add()\n#2 {main}",
];

#[test]
fn a_trace_stays_together_behind_any_margin_and_is_counted_once() {
    for margin in ["", "web-1  | ", "2026-03-09T02:14:07.123456789Z "] {
        for trace in TRACES {
            let trace =
                trace.split('\n').map(|line| format!("{margin}{line}")).collect::<Vec<_>>().join("\n");
            let log = haystack(300, &trace, |n| format!("{margin}{}", health(n))).repeat(3);
            let folded = bare(&folding(2 * trace.len() + 400), &log);
            assert!(folded.contains(&format!("{trace} [x3]\n")), "{trace}\nis not in\n{folded}");
        }
    }
}

#[test]
fn a_trace_that_is_too_long_keeps_its_first_error_and_its_root_cause() {
    let frames =
        |class: &str| (0..400).map(|n| format!("\tat {class}.run({class}.java:{n})\n")).collect::<String>();
    let cause = "Caused by: java.net.ConnectException: no route\n\tat Socket.run(Socket.java:0)\n";
    let trace =
        format!("ServletException: boom\n{}{cause}{}\t... 9 more", frames("Filter"), frames("Socket"));
    let folded = bare(&folding(2_000), &haystack(500, &trace, health));
    assert!(
        folded.contains("ServletException: boom\n\tat Filter.run(Filter.java:0)\n") && folded.contains(cause),
        "{folded}"
    );
}

#[test]
fn progress_collapses_to_its_last_frame_but_an_error_under_it_stays() {
    let frames = |end: &str| {
        (0..=100).map(|n| format!("{} {n}% of layer{end}", "█".repeat(n / 9))).collect::<String>()
    };
    let folded = bare(&folding(400), &format!("pulling\nERROR bad digest\r{}\ndone\n", frames("\r")));
    assert_eq!(folded, "pulling\nERROR bad digest\n███████████ 100% of layer\ndone\n");
    assert_eq!(bare(&folding(400), &frames("\r")), "███████████ 100% of layer");
    let old_line_ends = haystack(300, "lease lost", health).replace('\n', "\r");
    assert!(bare(&folding(400), &old_line_ends).contains(" bytes cut]"));
    assert!(bare(&folding(900), &haystack(300, &frames("\n"), health)).contains(" 100% of layer"));
}

#[test]
fn arrays_and_logs_are_folded_at_any_depth_of_a_document() {
    let log = haystack(2_000, RARE, health);
    let records: Vec<_> = log.lines().map(|line| json!({ "level": 30, "msg": line })).collect();
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let guard = folding(3_000);
    for json in
        [json!(records), json!({ "data": [{ "values": records }], "status": "ok" }), json!({ "log": log })]
    {
        let evidence = guard.evidence(&format!("{json:#}")).unwrap();
        let folded = show(&guard, &evidence).unwrap();
        assert!(folded.as_str().contains(RARE) && folded.as_str().contains("[x1999]"), "{folded}");
        assert!(
            serde_json::from_str::<Value>(folded.as_str()).is_ok()
                && bare(&guard, &json.to_string()) == folded.as_str()
        );
        let left_out = folded.report().slots()[0].cut_lines.iter().map(|cut| evidence.lines(cut.clone()));
        let left_out: usize = left_out.map(|part| part.as_str().matches("GET /health").count()).sum();
        assert_eq!(left_out + folded.as_str().matches("GET /health").count(), 1_999);
    }
    assert!(bare(&guard, &lines).contains(&format!("\n{}\n", records[1_000])));
}

#[test]
fn a_range_is_redacted_as_it_was_in_the_whole_and_keeps_its_numbers() {
    let guard = Guard::builder()
        .redact_with(&Redactor::default())
        .fold(true)
        .total_cap(Cap::bytes(600))
        .build()
        .unwrap();
    let log = haystack(2_000, "data:\n  tls: RVhBTVBMRQ==\nkind: Secret", health);
    let evidence = guard.evidence(&log).unwrap();
    let mut conversation = guard.conversation(Cap::NONE).unwrap();
    let line = conversation.tool_evidence(&evidence.lines(1_002..=1_002)).unwrap();
    assert_eq!(line.as_str(), "[evidence]\n  tls: [REDACTED]\n[/evidence]");

    let middle = evidence.lines(500..1_500);
    let ranges: Vec<_> = show(&guard, &middle).unwrap().as_str().lines().filter_map(notice).collect();
    assert!(
        ranges.len() > 1 && ranges.iter().all(|&(first, last)| 500 <= first && last < 1_500),
        "{ranges:?}"
    );
    assert_eq!(middle.lines(..=500).as_str(), format!("{}\n", health(499)));
    assert_eq!((middle.lines(1_500..).as_str(), middle.lines(1_002..).bytes(2..5).as_str()), ("", "tls"));
}

fn any_lines(rng: &mut Rng) -> String {
    let long = "a long line ".repeat(40);
    let pieces = [
        "\n",
        "\n",
        "\n",
        "\r\n",
        "\r",
        " ",
        "7",
        "ok",
        "ERROR",
        "é",
        "\tat a(b:1)",
        "Caused by: ",
        "50%",
        &long,
    ];
    (0..rng.usize(..400))
        .map(|_| if rng.u8(..9) == 0 { word(rng) } else { pieces[rng.usize(..pieces.len())].into() })
        .collect()
}

#[test]
fn every_line_is_kept_in_its_place_or_named() {
    let mut rng = Rng::with_seed(5);
    folding_holds::json_stays_valid(&vec![serde_json::json!({"message": "\u{9b}"}); 9], 90);
    folding_holds::lines_are_kept_or_named(&"some words here #0 a()\n,\n".repeat(4), 72);
    (0..600).for_each(|_| folding_holds::lines_are_kept_or_named(&any_lines(&mut rng), rng.usize(30..3_000)));
}

#[test]
fn folded_json_is_valid_and_accounts_for_every_item() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..60 {
        let text = any_lines(&mut rng);
        let mut records: Vec<_> =
            text.split("ok").map(|msg| json!({ "msg": msg, "n": [rng.u8(..)] })).collect();
        records.push(json!({ "all": text }));
        folding_holds::json_stays_valid(&records, rng.usize(60..3_000));
    }
}

#[test]
fn token_caps_and_line_caps_hold() {
    let builder = builder().fold(true).count_tokens(oracle::lumpy_tokens).line_cap(Cap::tokens(20));
    let folded = builder
        .total_cap(Cap::tokens(300))
        .build()
        .unwrap()
        .fence(&haystack(900, "lease lost", health))
        .unwrap();
    assert!(folded.as_str().contains("\nlease lost\n") && oracle::lumpy_tokens(folded.as_str()) <= 300);
    assert!(folded.as_str().lines().all(|line| oracle::lumpy_tokens(line) <= 20), "{folded}");
}
