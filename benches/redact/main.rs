//! The redactor alone. Set `STANCHION_LOGS` to a folder of `*.log` files to use those in place of generated logs.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use stanchion_benches::{corpus, dense, hostile};
use stanchion_redact::{Pii, Redactor};

fn logs() -> String {
    match std::env::var_os("STANCHION_LOGS") {
        Some(folder) => {
            corpus::read_folder(Path::new(&folder)).expect("STANCHION_LOGS names a folder of logs")
        }
        None => corpus::generate(20_000),
    }
}

fn measure<T>(criterion: &mut Criterion, name: &str, text: &str, run: impl Fn(&str) -> T) {
    let mut group = criterion.benchmark_group("redact");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function(name, |bencher| bencher.iter(|| run(black_box(text))));
}

fn ordinary(criterion: &mut Criterion) {
    let (redactor, logs) = (Redactor::default(), logs());
    let with_pii = Redactor::builder().pii(Pii::ALL).build().expect("a valid configuration");
    let ((text, secrets), (dense, dense_secrets)) = (corpus::plant(&logs, 100), corpus::plant(&logs, 1));
    assert!(redactor.findings(&text).len() >= secrets.len());
    assert!(redactor.findings(&dense).len() >= dense_secrets.len());
    let lines: Vec<&str> = text.lines().collect();

    measure(criterion, "bulk", &text, |text| redactor.redact(text).len());
    measure(criterion, "per line", &text, |_| {
        lines.iter().map(|line| redactor.redact(line).len()).sum::<usize>()
    });
    measure(criterion, "dense secrets", &dense, |text| redactor.redact(text).len());
    measure(criterion, "personal data", &text, |text| with_pii.redact(text).len());
    measure(criterion, "json lines", &corpus::json_lines(&text), |json| redactor.redact_json(json));
    measure(criterion, "stream", &text, |text| {
        let (mut stream, mut out) = (redactor.stream(), Vec::new());
        text.as_bytes().chunks(8192).for_each(|piece| stream.push(piece, &mut out));
        stream.finish(&mut out);
        out
    });
}

fn dense_kinds(criterion: &mut Criterion) {
    let redactor = Redactor::default();
    for dense::Dense { name, is_json, text, secrets } in dense::inputs(1000) {
        let run = |text: &str| {
            if is_json {
                redactor.redact_json(text).expect("a short document")
            } else {
                redactor.redact(text).into_owned()
            }
        };
        let redacted = run(&text);
        assert!(!secrets.iter().any(|secret| redacted.contains(secret)), "a secret is left in {name}");
        measure(criterion, &format!("dense/{name}"), &text, run);
    }
}

fn near_misses(criterion: &mut Criterion) {
    let redactor = Redactor::default();
    let line = "max_tokens=4096 secretName: tls token=${TOKEN} task-sk-runner hf_hub_download_timeout \
                https://db.example.com:5432/app ssh -p 22 password: must be longer\n";
    assert_eq!(redactor.redact(line), line);
    measure(criterion, "near misses", &line.repeat(5000), |text| redactor.redact(text).len());
    for (name, text) in hostile::inputs(256 << 10) {
        measure(criterion, &format!("hostile/{name}"), &text, |text| redactor.redact(text).len());
    }
}

fn start_up(criterion: &mut Criterion) {
    criterion.bench_function("redact/start-up", |bencher| {
        bencher.iter(|| Redactor::default().redact(black_box("password=EXAMPLE_ONLY")).len());
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1)).sample_size(10);
    targets = ordinary, dense_kinds, near_misses, start_up
}
criterion_main!(benches);
