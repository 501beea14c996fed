//! The layout of the story.

use std::fmt::{self, Display};
use std::time::SystemTime;

use stanchion_action_catalog::Timestamp;

#[derive(Default)]
pub struct Narrator {
    lines: Vec<String>,
    chapters: usize,
}

impl Narrator {
    pub fn preface(&mut self, text: &str) {
        self.lines.push(text.to_owned());
    }

    pub fn chapter(&mut self, title: impl Display) {
        self.chapters += 1;
        self.lines.push(format!("\n{}. {title}", self.chapters));
    }

    pub fn say(&mut self, text: impl Display) {
        self.lines.push(format!("   {text}"));
    }

    /// Text exactly as the model or the owner gets it.
    pub fn quote<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        lines.into_iter().for_each(|line| self.say(format!("  | {line}")));
    }

    /// What one of the crates decided.
    pub fn verdict(&mut self, verdict: impl Display) {
        self.say(format!("  => {verdict}"));
    }
}

impl Display for Narrator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// Hours and minutes, in UTC.
pub fn time_of_day(time: SystemTime) -> String {
    Timestamp::from(time).to_string()["2026-03-01T".len()..][.."14:00".len()].to_owned()
}
