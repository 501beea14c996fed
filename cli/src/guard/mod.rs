//! `stanchion guard`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use stanchion_prompt_guard::{Cap, Guard, RenderError, Report, SlotReport, Template, Values};

use crate::failure::Failure;
use crate::redact::options::Options;
use crate::{input, size};

const TEXT_SLOT: &str = "text";
/// As for `stanchion redact --json`.
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The untrusted text [default: standard input]
    file: Option<PathBuf>,
    /// Untrusted metadata, printed on one line above the fence
    #[arg(long = "field", value_name = "NAME=VALUE", allow_hyphen_values = true)]
    fields: Vec<String>,
    /// Cap on the whole output, with its fields, fence and notices
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<usize>, default_value_t = Guard::DEFAULT_TOTAL_BYTES)]
    max_bytes: usize,
    /// Cap on each line of the output
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<usize>)]
    max_line_bytes: Option<usize>,
    /// Cut by keeping a line of each kind, in place of head and tail
    #[arg(long)]
    fold: bool,
    /// Print only these lines, by the numbers in the notices of --fold, as in 120-450
    #[arg(long, value_name = "FIRST-LAST", value_parser = line_range)]
    lines: Option<RangeInclusive<usize>>,
    /// Print the guarded text alone, with no fence and no added newline
    #[arg(long, conflicts_with = "fields")]
    bare: bool,
    #[command(flatten)]
    redaction: Options,
}

fn line_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write one line number or two in rising order, counting from 1, as in 120-450"),
    }
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let (guard, (template, fields)) = (guard(&args)?, layout(&args)?);
    let bytes = input::read_bytes(args.file.as_deref(), Guard::DEFAULT_MAX_TEXT_BYTES as u64)?;
    let text = String::from_utf8_lossy(&bytes);
    if matches!(text, Cow::Owned(_)) {
        if crate::redact::is_packed(&bytes) {
            return Err(Failure::in_file(
                input::name(args.file.as_deref()),
                "not text; unpack or convert it first",
            ));
        }
        note("the input is not all UTF-8; U+FFFD stands for the bytes that are not");
    }
    let prompt =
        guard.render(&template, with_text(fields, &guard, &text, args.lines)?).map_err(Failure::refused)?;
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
        .fold(args.fold)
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

fn with_text<'a>(
    fields: Values<'a>,
    guard: &Guard,
    text: &'a str,
    lines: Option<RangeInclusive<usize>>,
) -> Result<Values<'a>, Failure> {
    match (guard.evidence(text), lines) {
        (Ok(evidence), None) => Ok(fields.evidence(TEXT_SLOT, &evidence)),
        (Ok(evidence), Some(lines)) => match evidence.lines(lines.clone()) {
            part if part.as_str().is_empty() => {
                Err(Failure::error(format!("there is no line {}", lines.start())))
            }
            part => Ok(fields.evidence(TEXT_SLOT, &part)),
        },
        (Err(RenderError::TooLong { limit, .. }), None) if text.len() <= Guard::DEFAULT_MAX_TEXT_BYTES => {
            note(&format!("JSON of more than {limit} bytes is cut as text; see --max-document-bytes"));
            Ok(fields.text(TEXT_SLOT, text))
        }
        (Err(error), _) => Err(Failure::refused(error)),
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
    let spans: Vec<_> =
        slot.cut_lines.iter().map(|lines| format!("{}-{}", lines.start(), lines.end())).collect();
    let left_out = (!spans.is_empty()).then(|| format!("lines {} left out", spans.join(" ")));
    slot.redacted.then(|| "secrets redacted".to_owned()).into_iter().chain(counted).chain(left_out).collect()
}

fn note(message: &str) {
    // A closed standard error is no reason to fail a command whose result is whole.
    let _ = writeln!(io::stderr(), "stanchion: {message}");
}
