//! `serve`. Standard output carries the protocol and nothing else.

use std::io;
use std::sync::Arc;

use stanchion_approval::GateBuilder;
use stanchion_gateway::{Approvals, Gateway, Toolbox};

use super::{Tools, config_flag, lock_path, read_lock, servers};
use crate::approval::{Ledger, Signers, say};
use crate::catalog;
use crate::failure::Failure;
use crate::settings::Settings;

pub(super) fn run(settings: Settings) -> Result<(), Failure> {
    let (gateway, flag, path) = (under_policy(&settings)?, config_flag(&settings)?, lock_path(&settings));
    if !path.exists() {
        return Err(Failure::in_file(
            &path,
            format!("there is no lock file; run `stanchion mcp pin {flag}`"),
        ));
    }
    let toolbox = Toolbox::<Tools>::declare(&gateway, &read_lock(&path)?);
    let toolbox = toolbox.map_err(|cause| Failure::in_file(settings.path(), cause))?;
    for name in toolbox.unpinned() {
        say(format!("{name} is not offered, as it has not been pinned; run `stanchion mcp pin {flag}`"));
    }
    let builder = Gateway::builder(toolbox, servers(&settings, &gateway)?);
    let builder = match settings.approval.ledger {
        Some(_) => builder.approvals(approvals(settings).command_flags(&flag)),
        None => builder,
    };
    let gateway = builder.build().map_err(Failure::error)?;
    gateway.serve(io::stdin().lock(), io::stdout()).map_err(Failure::error)
}

/// A policy file is about the command's own actions. Only its level, as a ceiling, means anything for a server's tools.
fn under_policy(settings: &Settings) -> Result<stanchion_gateway::Settings, Failure> {
    let Some(path) = &settings.approval.policy else { return settings.gateway() };
    catalog::declare(settings)?;
    let policy =
        catalog::read_policy_builder(path)?.build().map_err(|cause| Failure::in_file(path, cause))?;
    say(format!(
        "{}: only its level applies to the gateway; give a tool's limits under [servers]",
        path.display()
    ));
    Ok(settings.gateway()?.at_most(policy.level()))
}

fn approvals(settings: Settings) -> Approvals<Tools> {
    let settings = Arc::new(settings);
    let (ttl, for_signers) = (settings.approval.ttl, settings.clone());
    let open = move |builder: GateBuilder<Tools>| {
        let builder = builder.quorum(settings.approval.quorum.unwrap_or(1));
        let builder = settings.approval.lease.into_iter().fold(builder, GateBuilder::lease);
        Ledger::default().open_with(&settings, builder).map_err(Failure::into_message)
    };
    let approvers =
        move |builder| Signers::default().apply(&for_signers, builder).map_err(Failure::into_message);
    ttl.into_iter().fold(Approvals::new(open, approvers), Approvals::ttl)
}
