//! `stanchion redact`.

// The layers. Each imports only those above it.
mod crew;
mod spool;

mod event;
mod output;
mod progress;
mod source;

mod format;
mod text;

mod bundle;

mod args;
mod inputs;
pub(crate) mod options;
mod report;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use same_file::Handle;
use stanchion_redact::Memory;

pub(crate) use self::args::Args;
use self::bundle::Cleaner;
use self::bundle::names::Excluded;
use self::bundle::place::Place;
use self::crew::Crew;
use self::event::{Event, Events};
pub(crate) use self::format::is_packed;
use self::inputs::Input;
use self::report::Report;
use self::text::Masking;
use crate::failure::Failure;

/// Each thread has files open and buffers of its own, and one disk feeds them all.
const MAX_DEFAULT_THREADS: usize = 8;

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let mut paths: Vec<&Path> = args.paths.iter().map(AsRef::as_ref).collect();
    paths.extend(paths.is_empty().then_some(Path::new("-")));
    let inputs: Vec<Input> = paths.iter().map(|path| Input::new(path)).collect();
    let place = place(&args, &inputs)?;
    for path in paths.iter().copied().chain(args.options.rules.iter().map(AsRef::as_ref)) {
        output::refuse_overlap(Some(path).filter(|&path| path != "-"), args.output.as_deref())?;
    }
    let prints = matches!(place, Place::Printed | Place::Piped) || args.findings || args.sarif;
    let progress = progress::bar(paths.iter().copied(), 1 + u64::from(args.remember), prints)?;
    let cleaner = Arc::new(cleaner(&args, &place, progress.clone())?);
    let mut report = Report::start(&args, progress)?;
    let result = clean(&cleaner, inputs, &place, &mut report);
    report.finish(result, prints)
}

fn place(args: &Args, inputs: &[Input]) -> Result<Place, Failure> {
    let lists_findings = args.findings || args.sarif;
    Ok(match &args.output {
        Some(_) if inputs.len() > 1 => {
            return Err(Failure::error("-o takes one input; name a folder that holds them"));
        }
        Some(out) if output::is_stdout(out) && lists_findings => {
            return Err(Failure::error("the copy and the findings cannot both go to standard output"));
        }
        Some(out) if output::is_stdout(out) => Place::Piped,
        Some(out) => Place::Copy(out.clone()),
        None if args.in_place => Place::Replaced,
        None if args.check || lists_findings || args.summary && inputs.iter().any(Input::is_bundle) => {
            Place::Nowhere
        }
        None => Place::Printed,
    })
}

fn cleaner(args: &Args, place: &Place, progress: indicatif::ProgressBar) -> Result<Cleaner, Failure> {
    let cores = || thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_DEFAULT_THREADS));
    Ok(Cleaner {
        masking: Masking {
            redactor: args.options.redactor()?,
            memory: args.remember.then(|| Memory::with_max_bytes(args.max_remembered_bytes)),
            tells_findings: args.findings || args.sarif,
            counts_rules: args.summary,
        },
        is_json: args.json,
        makes_copy: !matches!(place, Place::Nowhere | Place::Printed),
        encoding: args.encoding,
        copies_binary: args.copy_binary,
        excluded: Excluded::new(&args.exclude)?,
        limits: args.limits,
        crew: Crew::start(args.threads.map_or_else(cores, NonZeroUsize::get))?,
        progress,
        own_outputs: [Handle::stdout(), Handle::stderr()].into_iter().filter_map(output::if_file).collect(),
    })
}

fn clean(
    cleaner: &Arc<Cleaner>,
    mut inputs: Vec<Input>,
    place: &Place,
    events: &mut dyn Events,
) -> Result<(), Failure> {
    let Some(memory) = &cleaner.masking.memory else {
        return inputs::clean(cleaner, inputs.iter_mut().collect(), place, events);
    };
    if *place != Place::Printed {
        inputs = inputs.into_iter().map(Input::kept_if_packed).collect::<Result<_, _>>()?;
    }
    inputs::learn(cleaner, &mut inputs)?;
    if memory.forgotten() > 0 {
        return Err(Failure::error("there are too many values to remember; see --max-remembered-bytes"));
    }
    inputs::clean(cleaner, inputs.iter_mut().collect(), place, events)?;
    match memory.forgotten() {
        0 => Ok(()),
        count => {
            let warning =
                format!("old values that were forgotten to make room: {count}; see --max-remembered-bytes");
            events.tell("-", Event::Warning(warning))
        }
    }
}
