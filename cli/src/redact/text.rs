//! Redacts one text, piece by piece.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Read, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use stanchion_redact::{Finding, JsonError, JsonStream, Memory, Redactor, Stream};

use super::event::{Event, Events, Fault, Found, Skip};
use super::source::{self, READ_SIZE};

/// Where redacted content goes.
pub(super) enum Target<'a> {
    Nowhere,
    /// As UTF-8, and without its compression.
    Text(&'a mut dyn Write),
    /// In the format and encoding that it came in.
    Mirror(&'a mut dyn Write),
}

/// How every text is redacted, and how much is told about it.
#[derive(Clone)]
pub(super) struct Masking {
    pub(super) redactor: Redactor,
    pub(super) memory: Option<Memory>,
    pub(super) tells_findings: bool,
    pub(super) counts_rules: bool,
}

pub(super) struct Text<'a> {
    pub(super) name: &'a str,
    /// The first bytes of the text, for its BOM.
    pub(super) head: &'a [u8],
    /// Applies if there is no BOM.
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) is_json: bool,
}

impl Masking {
    pub(super) fn redact(
        &self,
        text: &Text<'_>,
        source: &mut dyn Read,
        mut target: Target<'_>,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let bom = Encoding::for_bom(text.head);
        let encoding = bom.map(|(encoding, _)| encoding).or(text.encoding).filter(|&named| named != UTF_8);
        let named = encoding.filter(|_| bom.is_none());
        let mut source = DecodeReaderBytesBuilder::new().utf8_passthru(true).encoding(named).build(source);
        if let (Target::Mirror(out), Some((_, len)), Some(_)) = (&mut target, bom, encoding) {
            out.write_all(&text.head[..len])?;
        }
        let (mut stream, mut rules) = (self.stream(text.is_json), BTreeMap::new());
        let (mut buffer, mut masked) = (vec![0; READ_SIZE], Vec::new());
        let (transcodes, mut is_lossy) = (encoding.is_some() && matches!(target, Target::Mirror(_)), false);
        loop {
            let piece = source::next_piece(&mut source, &mut buffer)?;
            is_lossy |= transcodes && String::from_utf8_lossy(piece).contains(char::REPLACEMENT_CHARACTER);
            stream.feed(piece, &mut masked).map_err(|error| Fault::unread(error.to_string()))?;
            for error in stream.take_skipped() {
                events
                    .tell(text.name, Event::Skipped(Skip::Unread(format!("{error}, so it is left out"))))?;
            }
            match &mut target {
                Target::Nowhere => {}
                Target::Text(out) => out.write_all(&masked).and_then(|()| out.flush())?,
                Target::Mirror(out) => out.write_all(&encoded(&masked, encoding))?,
            }
            masked.clear();
            for finding in stream.take_findings() {
                if self.counts_rules {
                    *rules.entry(finding.rule().to_owned()).or_default() += 1;
                }
                if self.tells_findings {
                    events.tell(text.name, Event::Found(found(&finding)))?;
                }
            }
            events.pause()?;
            if piece.is_empty() {
                break;
            }
        }
        let lossy = encoding
            .filter(|_| is_lossy)
            .map(|it| format!("a copy cannot keep the bytes that are not {}", it.name()));
        for warning in stream.warnings().chain(lossy) {
            events.tell(text.name, Event::Warning(warning))?;
        }
        Ok(events.tell(text.name, Event::Read { masks: stream.masks(), rules, is_lossy })?)
    }

    fn stream(&self, is_json: bool) -> AnyStream {
        let keeps_findings = self.tells_findings || self.counts_rules;
        if is_json {
            let mut stream = self.redactor.json_stream().skipping_long_documents();
            if let Some(memory) = &self.memory {
                stream = stream.remembering(memory);
            }
            AnyStream::Json(Box::new(if keeps_findings { stream.with_findings() } else { stream }))
        } else {
            let mut stream = self.redactor.stream();
            if let Some(memory) = &self.memory {
                stream = stream.remembering(memory);
            }
            AnyStream::Text(Box::new(if keeps_findings { stream.with_findings() } else { stream }))
        }
    }
}

fn found(finding: &Finding) -> Found {
    let (rule, pointer) = (finding.rule().to_owned(), finding.pointer().map(str::to_owned));
    Found { rule, line: finding.line(), column: finding.column(), pointer }
}

/// Decoded text comes out of a stream in whole characters, so each piece can be encoded alone.
fn encoded<'a>(piece: &'a [u8], encoding: Option<&'static Encoding>) -> Cow<'a, [u8]> {
    let Some(encoding) = encoding else { return piece.into() };
    let text = String::from_utf8_lossy(piece);
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(&text).0.into_owned().into(),
    }
}

enum AnyStream {
    Text(Box<Stream>),
    Json(Box<JsonStream>),
}

impl AnyStream {
    /// An empty piece ends the input, as it does for `Read`.
    fn feed(&mut self, piece: &[u8], out: &mut Vec<u8>) -> Result<(), JsonError> {
        match self {
            Self::Text(stream) if piece.is_empty() => stream.finish(out),
            Self::Text(stream) => stream.push(piece, out),
            Self::Json(stream) if piece.is_empty() => stream.finish(out)?,
            Self::Json(stream) => stream.push(piece, out)?,
        }
        Ok(())
    }

    fn masks(&self) -> u64 {
        match self {
            Self::Text(stream) => stream.masks(),
            Self::Json(stream) => stream.masks(),
        }
    }

    fn warnings(&self) -> impl Iterator<Item = String> {
        let (overflows, text_lines) = match self {
            Self::Text(stream) => (stream.overflows(), 0),
            Self::Json(stream) => (stream.overflows(), stream.text_lines()),
        };
        let mib = Stream::WINDOW_BYTES >> 20;
        let undecided = (overflows > 0).then(|| {
            format!(
                "values were masked because {mib} MiB of their block did not show whether they are secret: {overflows}"
            )
        });
        let not_json =
            (text_lines > 0).then(|| format!("lines that are not JSON were redacted as text: {text_lines}"));
        undecided.into_iter().chain(not_json)
    }

    fn take_skipped(&mut self) -> Vec<JsonError> {
        if let Self::Json(stream) = self { stream.take_skipped() } else { Vec::new() }
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        match self {
            Self::Text(stream) => stream.take_findings(),
            Self::Json(stream) => stream.take_findings(),
        }
    }
}
