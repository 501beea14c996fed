//! Who may approve and what may be approved: from flags, or else from the settings file.

use std::path::PathBuf;

use stanchion_action_catalog::{Catalog, Level, Policy, PolicyBuilder, PolicyError};
use stanchion_approval::{Approvers, GateBuilder};

use super::{Builder, Calls, Gate, files, missing, say};
use crate::catalog::read_policy_builder;
use crate::failure::Failure;
use crate::settings::Settings;

#[derive(Default, clap::Args)]
pub(crate) struct Signers {
    /// Who may approve, as an OpenSSH allowed_signers file
    #[arg(long, value_name = "ALLOWED_SIGNERS")]
    approvers: Option<PathBuf>,
    /// How many different people must approve. Never fewer than the ledger's quorum [default: 1]
    #[arg(long, value_name = "N")]
    quorum: Option<usize>,
    /// Give authority to the listed hardware keys (sk-ssh-ed25519), when they are touched
    #[arg(long)]
    hardware_keys: bool,
    /// Let a service vouch only for people whom the approvers' file names
    #[arg(long)]
    vouch_only_for_listed: bool,
    /// Count this person's approval of their own request
    #[arg(long, value_name = "NAME")]
    dangerous_allow_self_approval: Vec<String>,
}

impl Signers {
    pub(super) fn builder(&self, settings: &Settings) -> Result<Builder, Failure> {
        self.apply(settings, Gate::builder())
    }

    pub(crate) fn apply<C: Catalog>(
        &self,
        settings: &Settings,
        builder: GateBuilder<C>,
    ) -> Result<GateBuilder<C>, Failure> {
        let settings = &settings.approval;
        let path =
            self.approvers.as_ref().or(settings.approvers.as_ref()).ok_or_else(|| missing("approvers"))?;
        let mut approvers = Approvers::from_allowed_signers(&files::text(path)?)
            .map_err(|cause| Failure::in_file(path, cause))?;
        if self.hardware_keys || settings.hardware_keys {
            approvers = approvers.allow_hardware_keys();
        }
        if self.vouch_only_for_listed || settings.vouch_only_for_listed {
            approvers = approvers.vouch_only_for_listed();
        }
        for warning in approvers.warnings() {
            say(format!("warning: {}: {warning}", path.display()));
        }
        let builder = builder.approvers(approvers).quorum(self.quorum.or(settings.quorum).unwrap_or(1));
        Ok(self
            .dangerous_allow_self_approval
            .iter()
            .fold(builder, GateBuilder::dangerous_allow_self_approval))
    }
}

#[derive(clap::Args)]
pub(super) struct Limits {
    /// A policy, as TOML or JSON [default: R4 on the approved target]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

impl Limits {
    /// The settings' `level` is a ceiling on the settings' policy. Alone, it only says whether writes run at all.
    pub(super) fn apply(&self, settings: &Settings, builder: Builder) -> Result<Builder, Failure> {
        let (path, ceiling) = match &self.policy {
            Some(flag) => (Some(flag), None),
            None => (settings.approval.policy.as_ref(), settings.level),
        };
        let policy = match (path, ceiling) {
            (Some(path), _) => {
                capped(read_policy_builder(path)?, ceiling).map_err(|cause| Failure::in_file(path, cause))?
            }
            (None, Some(level)) if level < Level::R4 => {
                let anything = Policy::builder().allow_target("**").max_blast_radius(u32::MAX);
                anything.level(level).build().map_err(Failure::error)?
            }
            (None, _) => return Ok(builder.dangerous_without_policy()),
        };
        Ok(builder.policy(policy))
    }
}

fn capped(written: PolicyBuilder<Calls>, ceiling: Option<Level>) -> Result<Policy<Calls>, PolicyError> {
    let policy = written.clone().build()?;
    ceiling
        .filter(|ceiling| *ceiling < policy.level())
        .map_or(Ok(policy), |ceiling| written.level(ceiling).build())
}
