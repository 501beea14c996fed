//! `status` and `audit`. Neither writes to the ledger.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use stanchion_approval::Head;

use super::Gate;
use crate::failure::Failure;

pub(super) fn status(gate: &Gate, id: Option<&str>, json: bool) -> Result<(), Failure> {
    match id {
        Some(id) => write(&gate.case(gate.resolve(id)?)?.summary(), json, "\n"),
        None => write(&gate.overview()?, json, ""),
    }
}

fn write(listing: &(impl Display + Serialize), json: bool, line_end: &str) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    if json {
        serde_json::to_writer(&mut out, listing).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{listing}{line_end}")?;
    }
    Ok(out.flush()?)
}

pub(super) fn audit(gate: &Gate, kept: Option<Head>) -> Result<(), Failure> {
    // Verify before printing, so that `audit | head` cannot end in success over a broken chain.
    let head = gate.audit(kept)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for record in gate.records() {
        let record = record?;
        writeln!(out, "{record}")?;
        if record.head() == head {
            break;
        }
    }
    writeln!(out, "verified {} entries, head {head}", head.entries())?;
    Ok(out.flush()?)
}
