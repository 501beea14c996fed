//! `stanchion guard`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde_json::Value;
use stanchion_prompt_guard::{Cap, Guard, Prompt, Report, SlotReport, Template, Values};
use stanchion_redact::Redactor;

use crate::failure::Failure;
use crate::input;

const TEXT_SLOT: &str = "text";

#[derive(clap::Args)]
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
    let for_text = Redactor::default();
    let for_values = for_text.clone();
    Guard::builder()
        .redactor(move |text| for_text.redact(text), move |value| for_values.redact_value(value))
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

/// A JSON document stays as it was written if it fits. If it has to be cut, it is cut to valid JSON.
fn render(guard: &Guard, template: &Template, fields: Values<'_>, text: &str) -> Result<Prompt, Failure> {
    let as_text = guard.render(template, fields.clone().text(TEXT_SLOT, text)).map_err(Failure::refused)?;
    let was_cut = as_text.report().slot(TEXT_SLOT).is_some_and(|slot| slot.cut_bytes > 0);
    let fits_as_tree = text.len() <= Guard::DEFAULT_MAX_JSON_BYTES;
    if was_cut && !fits_as_tree && serde_json::from_str::<IgnoredAny>(text).is_ok() {
        note(&format!("JSON of more than {} bytes is cut as text", Guard::DEFAULT_MAX_JSON_BYTES));
    }
    match (was_cut && fits_as_tree).then(|| serde_json::from_str(text)) {
        Some(Ok(json @ (Value::Object(_) | Value::Array(_)))) => {
            guard.render(template, fields.json(TEXT_SLOT, &json)).map_err(Failure::refused)
        }
        _ => Ok(as_text),
    }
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
