//! The crate's promises, tested through its public API.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod auto_traits;
mod caps;
mod cases;
mod control;
mod conversation;
mod defuse;
mod defuse_holds;
mod evidence;
mod folding;
mod folding_cuts;
mod folding_holds;
mod invisible;
mod liveness;
mod markers;
mod memory;
mod oracle;
mod order;
mod promises;
mod properties;
mod rate;
mod secrets;
mod secrets_hold;
mod structured;
mod templates;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use stanchion_prompt_guard::{Guard, GuardBuilder, Prompt, RenderError, Template, Values};

fn builder() -> GuardBuilder {
    Guard::builder().dangerous_without_redactor()
}

fn guard() -> Guard {
    builder().build().unwrap()
}

/// Fills the slots, in order, with `texts`.
fn render(guard: &Guard, template: &str, texts: &[&str]) -> Result<Prompt, RenderError> {
    let template = Template::parse(template).unwrap();
    let values =
        template.slots().zip(texts).fold(Values::new(), |values, (slot, &text)| values.text(slot, text));
    guard.render(&template, values)
}

fn bare(guard: &Guard, text: &str) -> String {
    render(guard, "{{text:bare}}", &[text]).unwrap().into_string()
}

/// `text` cut at each character into two neighbouring slots.
fn split_everywhere(guard: &Guard, text: &str) -> Vec<String> {
    let cuts = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    cuts.map(|(a, b)| render(guard, "{{a:bare}}{{b:bare}}", &[a, b]).unwrap().into_string()).collect()
}

/// The rows of a file of shared cases, or none where that folder is absent.
fn shared_rows(file: &str) -> Vec<String> {
    let path = format!("{}/../../shared/cases/{file}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap_or_default().lines().map(str::to_owned).collect()
}

#[derive(Clone)]
struct Clock(Arc<Mutex<Instant>>);

impl Clock {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(Instant::now())))
    }

    fn advance(&self, by: Duration) {
        *self.0.lock().unwrap() += by;
    }

    fn reader(&self) -> impl Fn() -> Instant + Send + Sync + 'static {
        let time = self.0.clone();
        move || *time.lock().unwrap()
    }
}
