//! Ordinary logs, read from a folder or generated, and the secrets that are planted in them.

use std::path::Path;
use std::{fs, io};

use fastrand::Rng;

/// Every `*.log` file of a folder, in order of name.
pub fn read_folder(folder: &Path) -> io::Result<String> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "log"));
    paths.sort();
    paths.iter().map(|path| Ok(fs::read_to_string(path)?.trim_end().to_owned() + "\n")).collect()
}

pub(crate) fn random(rng: &mut Rng, len: usize) -> String {
    (0..len).map(|_| rng.alphanumeric()).collect()
}

/// Words of five to eight small letters, which stand for names that a user adds.
pub fn made_up_words() -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(5);
    std::iter::repeat_with(move || (0..rng.usize(5..=8)).map(|_| rng.lowercase()).collect())
}

/// Logs of a web service, a JVM and a cluster, with no secret in them.
pub fn generate(lines: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let line = |number: usize| {
        let time =
            format!("2026-03-09T02:{:02}:{:02}.{:03}Z", number / 60 % 60, number % 60, rng.u32(..1000));
        let (id, host, ms) = (rng.u128(..), rng.u8(..), rng.u32(..900));
        let message = match rng.u8(..5) {
            0 => format!(
                "10.4.1.{host} \"GET /api/v2/orders/{ms}?expand=items HTTP/1.1\" 200 {ms} trace_id={id:032x}"
            ),
            1 => {
                format!("INFO com.example.checkout.PaymentService: settled order {ms} in {ms} ms, retries=0")
            }
            2 => format!(
                "level=warn msg=\"readiness probe failed\" pod=checkout-7c9d5b6f84-x{host} latency={ms}ms"
            ),
            3 => format!(
                "sshd[{ms}]: Failed password for invalid user guest from 203.0.113.{host} port 22 ssh2"
            ),
            _ => format!(
                "DEBUG pool: acquired connection {host} of 256 to db-primary.shop.svc.cluster.local:5432"
            ),
        };
        format!("{time} {message}\n")
    };
    (0..lines).map(line).collect()
}

/// Adds a secret to the end of every `every`th line, and returns the secrets too.
pub fn plant(logs: &str, every: usize) -> (String, Vec<String>) {
    let (mut rng, mut text, mut secrets) = (Rng::with_seed(2), String::new(), Vec::new());
    for (number, line) in logs.lines().enumerate() {
        text.push_str(line);
        if number % every == every - 1 {
            let (lead, len, trail) = [
                (" ghp_", 36, ""),
                (" password=", 16, ""),
                (" Authorization: Bearer ", 40, ""),
                (" sk_live_", 24, ""),
                (" postgres://app:", 16, "@db.example.com/app"),
                (" {\"api_key\": \"", 32, "\"}"),
            ][secrets.len() % 6];
            let secret = random(&mut rng, len);
            text.extend([lead, &secret, trail]);
            secrets.push(secret);
        }
        text.push('\n');
    }
    (text, secrets)
}

/// Each line as the message of a structured log record.
pub fn json_lines(logs: &str) -> String {
    let mut rng = Rng::with_seed(3);
    let record = |(number, line): (usize, &str)| {
        let (message, trace) =
            (line.replace('\\', "\\\\").replace('"', "\\\"").replace('\t', "\\t"), rng.u64(..));
        format!(
            "{{\"time\":{},\"level\":\"info\",\"message\":\"{message}\",\"trace_id\":\"{trace:016x}\",\
             \"pod\":{{\"name\":\"checkout-{}\",\"labels\":[\"shop\",\"eu\"],\"ready\":true}}}}\n",
            1_773_025_491_000 + number as u64,
            number % 7,
        )
    };
    logs.lines().enumerate().map(record).collect()
}
