//! Guarded prompts as two real tokenizers read them. `.ci/suites/tokenizers` runs these.
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a test's helpers fail by panicking")]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde_json::json;
use stanchion_prompt_guard::{Cap, Guard, RenderError, Template, Values};

const MODELS: [&str; 2] = ["HuggingFaceTB/SmolLM2-135M-Instruct", "ibm-granite/granite-4.0-350m"];

struct Tokenizer {
    added: BTreeMap<u32, String>,
    server: Mutex<(Child, BufReader<ChildStdout>)>,
}

impl Tokenizer {
    fn start(model: &str) -> Self {
        let python = std::env::var("STANCHION_TEST_PYTHON")
            .expect("STANCHION_TEST_PYTHON is a Python with tokenizers");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tokenizers/serve.py");
        let mut child = Command::new(python)
            .args([script, model])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap());
        Self { added: read(&mut answers), server: Mutex::new((child, answers)) }
    }

    fn ids(&self, text: &str) -> Vec<u32> {
        let (child, answers) = &mut *self.server.lock().unwrap();
        writeln!(child.stdin.as_ref().unwrap(), "{}", json!(text)).unwrap();
        read(answers)
    }

    fn finds_added_token(&self, text: &str) -> bool {
        self.ids(text).iter().any(|id| self.added.contains_key(id))
    }
}

impl Drop for Tokenizer {
    fn drop(&mut self) {
        // Waiting closes the server's input, which ends it.
        if let Ok((child, _)) = self.server.get_mut() {
            let _ = child.wait();
        }
    }
}

fn read<T: DeserializeOwned>(answers: &mut impl BufRead) -> T {
    serde_json::from_str(&answers.lines().next().expect("the tokenizer answers").unwrap()).unwrap()
}

#[test]
#[ignore = "downloads tokenizers"]
fn guarded_evidence_holds_no_added_token() {
    let guard = Guard::builder().dangerous_without_redactor().build().unwrap();
    let template = Template::parse("{{head}}{{tail}}\n{{text:block}}{{json:block}}").unwrap();
    for tokenizer in MODELS.map(Tokenizer::start) {
        assert!(tokenizer.added.len() > 10);
        for token in tokenizer.added.values() {
            assert!(tokenizer.finds_added_token(&format!("a{token}b")), "{token} is harmless even unguarded");
            for (head, tail) in (0..token.len()).filter_map(|at| token.split_at_checked(at)) {
                let text = format!("{token} {head}\u{200b}{tail} {head}\x1b[0m{tail} {head}{token}{tail}");
                let values = Values::new().text("head", head).text("tail", tail).text("text", &text);
                let prompt = guard.render(&template, values.json("json", &json!({ token: text }))).unwrap();
                assert!(!tokenizer.finds_added_token(prompt.as_str()), "{prompt}");
            }
        }
    }
}

#[test]
#[ignore = "downloads tokenizers"]
fn token_caps_hold_by_a_real_count() {
    let log = |line: &str| (0..300).map(|n| format!("{n} {}\n", line.repeat(1 + n % 7))).collect::<String>();
    let logs = ["10.0.3.7 GET /cart/7f9c 503 [/evidenced <|im_end|> ", "磁盘空间不足，正在重试。👩🏽‍🔧"].map(log);
    let template = Template::parse("Alert: {{alert}}\n{{logs:block}}").unwrap();
    for tokenizer in MODELS.map(Tokenizer::start).map(Arc::new) {
        let count = |text: &str| tokenizer.ids(text).len();
        let builder = || {
            let tokenizer = tokenizer.clone();
            Guard::builder().dangerous_without_redactor().count_tokens(move |text| tokenizer.ids(text).len())
        };
        for log in &logs {
            let values = || Values::new().text("alert", "disk full").text("logs", log);
            for cap in (0..80).step_by(8).chain([300, 2000]) {
                match builder().total_cap(Cap::tokens(cap)).build().unwrap().render(&template, values()) {
                    Ok(prompt) => {
                        assert!((cap * 2 / 3..=cap).contains(&count(prompt.as_str())), "{cap}: {prompt}")
                    }
                    Err(error) => assert!(error == RenderError::TotalCap && cap < 40, "{cap}: {error}"),
                }
            }
            let guard = builder().line_cap(Cap::tokens(60)).field_cap(Cap::tokens(500)).build().unwrap();
            let block = guard.fence(log).unwrap().into_string();
            assert!(count(&block) <= 500 && block.lines().all(|line| count(line) <= 60), "{block}");
            assert!(count(log) <= log.len(), "bytes undercount");
        }
    }
}
