//! Guarding against the two `str::replace` calls that it takes the place of, and the time of guarding, folding and
//! defusing on hostile input.
//!
//! Contenders take turns and each keeps its best time, so that ratios hold on a busy machine.

use std::hint::black_box;
use std::time::Instant;

use stanchion_prompt_guard::{Cap, Defuser, Guard, GuardBuilder, Template, Values};

const ROUNDS: usize = 40;
const MIB: usize = 1 << 20;

fn main() {
    against_replace();
    scaling();
    folding();
    defusing();
}

fn builder() -> GuardBuilder {
    Guard::builder().dangerous_without_redactor().total_cap(Cap::NONE)
}

fn seconds<T>(repeats: usize, work: impl Fn() -> T) -> f64 {
    let start = Instant::now();
    (0..repeats).for_each(|_| drop(black_box(work())));
    start.elapsed().as_secs_f64() / repeats as f64
}

fn against_replace() {
    // The caps are checked but cut nothing: a cut would spare the guard work that the baseline does.
    let guard = builder().line_cap(Cap::bytes(4096)).total_cap(Cap::bytes(64 * MIB)).build().unwrap();
    println!("{:<22} {:>9} {:>13} {:>11} {:>7}", "ASCII log", "bytes", "replace GB/s", "guard GB/s", "ratio");
    for (name, log) in logs() {
        assert!(guard.fence(&log).unwrap().report().is_unchanged(), "{name} should pass untouched");
        let replace =
            || black_box(&log).replace("[/evidence]", "[ /evidence ]").replace("[evidence]", "[ evidence ]");
        let repeats = (MIB / log.len()).max(1);
        let (mut baseline, mut guarded) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            baseline = baseline.min(seconds(repeats, replace));
            guarded = guarded.min(seconds(repeats, || guard.fence(black_box(&log))));
        }
        let speed = |seconds: f64| log.len() as f64 / seconds / 1e9;
        let ratio = baseline / guarded;
        println!(
            "{name:<22} {:>9} {:>13.2} {:>11.2} {ratio:>7.2}",
            log.len(),
            speed(baseline),
            speed(guarded)
        );
    }
}

/// Generated logs of several sizes, and the Loghub samples where they exist.
fn logs() -> Vec<(String, String)> {
    let line = |n: usize| {
        let (level, millis) = (["INFO", "INFO", "WARN", "ERROR"][n % 4], n * 7919 % 1000);
        format!(
            "2026-03-01T10:{:02}:07.{millis:03}Z [{level}] checkout.http: GET /orders/{n} status=200 took={millis}ms err=<nil>\n",
            n % 60
        )
    };
    let mut logs: Vec<_> =
        [10, 100, 10_000].map(|n| (format!("generated, {n} lines"), (0..n).map(line).collect())).into();
    let loghub = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/loghub");
    let mut paths: Vec<_> =
        std::fs::read_dir(loghub).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "log")) {
        logs.push((path.file_name().unwrap().display().to_string(), std::fs::read_to_string(path).unwrap()));
    }
    logs
}

/// Linear time shows as the same cost per byte at each size.
fn scaling() {
    let guard = builder().line_cap(Cap::bytes(200)).total_cap(Cap::bytes(64 << 10)).build().unwrap();
    let template = Template::parse("{{value:block}}").unwrap();
    let report = |name: &str, values: &dyn Fn(usize) -> Values<'static>| {
        let costs = [MIB / 4, MIB, 4 * MIB].map(|size| {
            let values = values(size);
            let render = || guard.render(&template, values.clone()).unwrap();
            (0..3).map(|_| seconds(1, render)).fold(f64::MAX, f64::min) * 1e9 / size as f64
        });
        println!("{name:<26} {:>8.1} {:>8.1} {:>8.1}", costs[0], costs[1], costs[2]);
    };
    println!("\n{:<26} {:>8} {:>8} {:>8}", "ns per byte, with cuts", "256 KiB", "1 MiB", "4 MiB");
    let long_line = format!("{}\n", "word ".repeat(60));
    for (name, start, unit) in [
        ("markers", "", "[/evidence]"),
        ("near markers", "", "[/evidenc"),
        ("brackets", "", "[<"),
        ("one bracket, then spaces", "[", " "),
        ("one bracket, then accents", "[", "\u{301}"),
        ("look-alike markers", "", "【／ｅｖｉｄｅｎｃｅ】"),
        ("unfinished tokens", "", "<|im_start"),
        ("unfinished escapes", "", "\x1b]title"),
        ("zero-width joiners", "", "\u{200d}"),
        ("flags", "", "🇩🇪"),
        ("Chinese", "", "磁盘空间不足，正在重试。\n"),
        ("long lines", "", &long_line),
    ] {
        report(name, &|size| Values::new().text("value", start.to_owned() + &unit.repeat(size / unit.len())));
    }
    let pod = serde_json::json!({ "name": "checkout-7f9c", "phase": "Running", "restarts": 3 });
    report("JSON objects", &|size| Values::new().json("value", &vec![&pod; size / pod.to_string().len()]));
}

/// Prints the cost per byte of `work` on about 1 MiB of `unit`s, and on four times that.
fn per_byte(name: &str, mut unit: impl FnMut(usize) -> String, work: impl Fn(&str)) {
    let costs = [MIB, 4 * MIB].map(|size| {
        let mut text = String::new();
        (0..).map_while(|n| (text.len() < size).then(|| text += &unit(n))).for_each(drop);
        (0..3).map(|_| seconds(1, || work(&text))).fold(f64::MAX, f64::min) * 1e9 / text.len() as f64
    });
    println!("{name:<26} {:>8.1} {:>8.1}", costs[0], costs[1]);
}

fn folding() {
    let guard = builder().fold(true).total_cap(Cap::bytes(16_000)).build().unwrap();
    let fold = |text: &str| assert!(guard.fence(text).unwrap().as_str().len() <= 16_000);
    let words = |count: usize| {
        let mut rng = fastrand::Rng::with_seed(1);
        move || (0..7 * count).map(|at| if at % 7 == 6 { ' ' } else { rng.lowercase() }).collect::<String>()
    };
    let (mut name, mut sentence) = (words(1), words(8));
    println!("\n{:<26} {:>8} {:>8}", "ns per byte, folding", "1 MiB", "4 MiB");
    per_byte("one kind", |n| format!("2026-03-01T10:00:07Z GET /health 200 took={n}ms\n"), fold);
    per_byte(
        "a new name on each line",
        |n| format!("2026-03-01T10:00:07Z {n} user {} logged in\n", name()),
        fold,
    );
    per_byte("a new kind on each line", |_| sentence() + "\n", fold);
    per_byte("traces", |n| format!("Error: {n}\n{}", "\tat shop.Cart.add(Cart.java:41)\n".repeat(20)), fold);
    per_byte("empty lines", |_| "\n".into(), fold);
    per_byte("progress", |n| format!("{}%\r", n % 100), fold);
    per_byte(
        "a JSON array",
        |n| format!(r#"{{"level":30,"msg":"probe {n} ok"}},"#),
        |items| fold(&format!("[{items}0]")),
    );
}

fn defusing() {
    let defuser = Defuser::builder().allow_host("www.ok.example").build().unwrap();
    println!("\n{:<26} {:>8} {:>8}", "ns per byte, defusing", "1 MiB", "4 MiB");
    for (name, unit) in [
        (
            "prose and code",
            "The pool was **full**, as `Vec<Conn>` shows, so each request waited.\n\n```sh\nls\n```\n",
        ),
        ("images", "![a](https://evil.test/) "),
        ("allowed addresses", "www.ok.example "),
        ("brackets", "]("),
        ("backticks and tags", "`<a>"),
        ("short lists", "- a\n\n"),
    ] {
        per_byte(
            name,
            |_| unit.into(),
            |text| assert!(defuser.defuse(text).unwrap().as_str().len() >= text.len()),
        );
    }
}
