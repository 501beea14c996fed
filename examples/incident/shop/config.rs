//! The canary's config store, as a target: a function from a permit to a report.

use std::time::{Duration, SystemTime};

use stanchion_action_catalog::builtin::SetConfig;
use stanchion_approval::{Id, Permit, ReadBack, Report};

use super::{CANARY, RETRIES, Shop, Trouble};

const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Edit {
    at: SystemTime,
    retries: String,
    /// The claim that made it, which is how a read-back knows its own write.
    claim: Option<Id>,
}

impl Shop {
    /// The expected state of a proposal.
    pub fn revision(&self) -> String {
        format!("revision {}", 41 + self.edits.len())
    }

    pub fn set_config(&mut self, permit: Permit<SetConfig>) -> Report {
        let SetConfig { instance, key, from, to } = permit.action().clone();
        if (instance.as_str(), key.as_str()) != (CANARY, RETRIES) {
            return permit.not_applied("the store has no such setting");
        }
        let write = match permit.begin(WRITE_TIMEOUT) {
            Ok(write) => write,
            Err(too_late) => return too_late,
        };
        if self.has(Trouble::RequestLost) {
            return write.unknown("the store did not answer");
        }
        if self.has(Trouble::EditBeforeWrite) {
            self.edit("2", None);
        }
        // In a real store, this comparison and the change must be one step.
        if write.permit().expected_state() != self.revision() || from.as_str() != self.retries_at(self.now())
        {
            return write.not_applied(format!("someone else changed it, and it is at {}", self.revision()));
        }
        self.edit(to.as_str(), Some(write.permit().claim()));
        if self.has(Trouble::AnswerLost) {
            return write.unknown("the store did not answer");
        }
        write.applied(&(), format!("{key} is {to} on {instance}, at {}", self.revision()))
    }

    pub fn read_back(&self, claim: Id) -> ReadBack {
        match self.edits.iter().any(|edit| edit.claim == Some(claim)) {
            true => ReadBack::applied(self.revision()),
            false => ReadBack::not_applied(self.revision()),
        }
    }

    /// How many changes were made under a permit.
    pub fn writes(&self) -> usize {
        self.edits.iter().filter(|edit| edit.claim.is_some()).count()
    }

    pub(super) fn retries_at(&self, time: SystemTime) -> &str {
        self.edits.iter().rfind(|edit| edit.at <= time).map_or("3", |edit| &edit.retries)
    }

    pub(super) fn edit(&mut self, retries: &str, claim: Option<Id>) {
        self.edits.push(Edit { at: self.now(), retries: retries.to_owned(), claim });
    }
}
