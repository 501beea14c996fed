//! `stanchion guard`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::Resettable;
use stanchion_prompt_guard::{Cap, Guard, Prompt, RenderError, Report, SlotReport, Template, Values};

use crate::failure::Failure;
use crate::input;
use crate::redact::options::Options;

const TEXT_SLOT: &str = "text";
/// As for `stanchion redact --json`.
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
// JSON is recognised here, so there is no `--json` to require.
#[command(mut_arg("max_document_bytes", |limit| limit.requires(Resettable::Reset)))]
pub(crate) struct Args {
    /// The untrusted text [default: standard input]
    file: Option<PathBuf>,
    /// Untrusted metadata, printed on one line above the fence
    #[arg(long = "field", value_name = "NAME=VALUE", allow_hyphen_values = true)]
    fields: Vec<String>,
    /// Cap on the whole output, with its fields, fence and notices
    #[arg(long, value_name = "N", default_value_t = Guard::DEFAULT_TOTAL_BYTES)]
    max_bytes: usize,
    /// Cap on each line of the output
    #[arg(long, value_name = "N")]
    max_line_bytes: Option<usize>,
    /// Print the guarded text alone, with no fence and no added newline
    #[arg(long, conflicts_with = "fields")]
    bare: bool,
    #[command(flatten)]
    redaction: Options,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let (guard, (template, fields)) = (guard(&args)?, layout(&args)?);
    let bytes = input::read_bytes(args.file.as_deref(), Guard::DEFAULT_MAX_TEXT_BYTES as u64)?;
    let text = String::from_utf8_lossy(&bytes);
    if matches!(text, Cow::Owned(_)) {
        note("the input is not all UTF-8; U+FFFD stands for the bytes that are not");
    }
    let prompt = render(&guard, &template, fields, &text)?;
    let mut output = io::stdout().lock();
    output.write_all(prompt.as_str().as_bytes())?;
    output.flush()?;
    summarise(prompt.report());
    Ok(())
}

fn guard(args: &Args) -> Result<Guard, Failure> {
    Guard::builder()
        .redact_with(&args.redaction.redactor()?)
        .max_json_bytes(args.redaction.max_document_bytes.unwrap_or(MAX_DOCUMENT_BYTES))
        .total_cap(Cap::bytes(args.max_bytes))
        .line_cap(args.max_line_bytes.map_or(Cap::NONE, Cap::bytes))
        .build()
        .map_err(Failure::error)
}

/// The template, and the values of all its slots but the text.
fn layout(args: &Args) -> Result<(Template, Values<'static>), Failure> {
    let (mut source, mut values) = (String::new(), Values::new());
    for (number, field) in (1..).zip(&args.fields) {
        // Checked here because clap's message would quote the value.
        let (name, value) = (field.split_once('=').filter(|(name, _)| !name.is_empty()))
            .ok_or_else(|| Failure::error(format!("--field number {number} is not NAME=VALUE")))?;
        // The name shares the slot: it is no more trusted, and it tells the redactor what the value is.
        let slot = format!("field-{number}");
        values = values.text(&slot, format!("{name}: {value}"));
        source.extend(["{{", &slot, "}}\n"]);
    }
    source.extend(["{{", TEXT_SLOT, if args.bare { ":bare}}" } else { ":block}}\n" }]);
    Ok((Template::parse(&source).map_err(Failure::error)?, values))
}

fn render(guard: &Guard, template: &Template, fields: Values<'_>, text: &str) -> Result<Prompt, Failure> {
    let values = match guard.evidence(text) {
        Ok(evidence) => fields.evidence(TEXT_SLOT, &evidence),
        Err(RenderError::TooLong { limit, .. }) if text.len() <= Guard::DEFAULT_MAX_TEXT_BYTES => {
            note(&format!("JSON of more than {limit} bytes is cut as text; see --max-document-bytes"));
            fields.text(TEXT_SLOT, text)
        }
        Err(error) => return Err(Failure::refused(error)),
    };
    guard.render(template, values).map_err(Failure::refused)
}

fn summarise(report: &Report) {
    for slot in report.slots().iter().filter(|slot| !slot.is_unchanged()) {
        note(&format!("{}: {}", slot.name, changes(slot).join(", ")));
    }
}

fn changes(slot: &SlotReport) -> Vec<String> {
    let counts = [
        (slot.invisible_bytes, "invisible byte", "removed"),
        (slot.line_breaks, "line break", "spelled out"),
        (slot.markers, "marker", "escaped"),
        (slot.control_tokens, "control token", "escaped"),
        (slot.merged_keys, "key", "merged"),
        (slot.cut_bytes, "byte", "cut"),
        (slot.cut_items, "item", "cut"),
    ];
    let counted = counts.into_iter().filter(|&(count, ..)| count > 0);
    let counted = counted
        .map(|(count, thing, fate)| format!("{count} {thing}{} {fate}", if count == 1 { "" } else { "s" }));
    slot.redacted.then(|| "secrets redacted".to_owned()).into_iter().chain(counted).collect()
}

fn note(message: &str) {
    // A closed standard error is no reason to fail a command whose result is whole.
    let _ = writeln!(io::stderr(), "stanchion: {message}");
}
