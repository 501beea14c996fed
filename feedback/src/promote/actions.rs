use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stanchion_action_catalog::builtin::ConfigKey;
use stanchion_action_catalog::{Target, WriteAction};

use crate::Fingerprint;

/// Replace an artifact with a candidate that has passed its replay.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Promote {
    /// The artifact's name.
    pub artifact: ConfigKey,
    /// The candidate's id.
    pub candidate: Fingerprint,
    /// The fingerprint of what the candidate was built from.
    pub base: Fingerprint,
}

impl WriteAction for Promote {
    const NAME: &'static str = "promote_candidate";
    type Receipt = ();
    type Undo = RollBack;

    fn target(&self) -> Target {
        Target::new(["artifact", self.artifact.as_str()])
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!(
            "Replace {} with candidate {:.12}, if it is still at {:.12}",
            self.artifact, self.candidate, self.base
        )
    }

    fn undo(&self, (): &()) -> RollBack {
        RollBack(self.clone())
    }
}

/// Put back what a promoted candidate replaced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RollBack(pub Promote);

impl WriteAction for RollBack {
    const NAME: &'static str = "roll_back_candidate";
    type Receipt = ();
    type Undo = Promote;

    fn target(&self) -> Target {
        self.0.target()
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        let Promote { artifact, candidate, base } = &self.0;
        format!("Put {artifact} back to {base:.12}, if it still holds candidate {candidate:.12}")
    }

    fn undo(&self, (): &()) -> Promote {
        self.0.clone()
    }
}
