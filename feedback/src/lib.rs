#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod calibrate;
mod detect;
mod drift;
mod error;
mod fingerprint;
mod promote;
mod propose;
mod state;
mod trial;
mod version;

pub use calibrate::{Band, Calibration, Label, Rate, Recommendation, Sample, calibrate};
pub use detect::{Cause, Class, Run, Subject, Totals, Trigger, TriggerStatus};
pub use drift::{Audit, AuditReport, Check, Gap, Heal, Suggestion, Written};
pub use error::Error;
pub use fingerprint::Fingerprint;
pub use promote::{ArtifactStore, Promote, Promotion, Replaced, RollBack};
pub use propose::{Artifact, Candidate, Generated, Kind, MAX_ARTIFACT_BYTES, Proposed};
pub use state::Feedback;
pub use trial::{Effects, Exchange, Harness, Recording, Score, Scorecard, Shortfall, Unrecorded};
