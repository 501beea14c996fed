//! What was masked and where, without the secret.

use std::ops::Range;
use std::sync::Arc;

use crate::text::class::is_continuation;
use crate::text::lines::BOM;

/// One masked secret. It holds where the secret was, never the secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(crate) rule: String,
    pub(crate) span: Range<usize>,
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) pointer: Option<Arc<str>>,
}

impl Finding {
    /// The id of the rule, such as `github-personal-token` or `sensitive-key`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The secret's bytes in the input. For a [`serde_json::Value`], in the string or key that holds it.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The line on which the span starts, counting from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The character on that line at which it starts, counting from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// In JSON, the JSON Pointer of the value. Its keys are those of the redacted document.
    ///
    /// A pointer has 1,024 bytes at most. Where it would be longer, it is that of the deepest container that fits.
    pub fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }
}

/// A place in an input that is read piece by piece. All three count from 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub(crate) offset: usize,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Position {
    pub(crate) fn advance(&mut self, passed: &[u8]) {
        let visible = if self.offset == 0 { passed.strip_prefix(BOM).unwrap_or(passed) } else { passed };
        let last_line = memchr::memrchr(b'\n', visible).map_or(0, |newline| newline + 1);
        if last_line > 0 {
            self.line += memchr::memchr_iter(b'\n', visible).count();
            self.column = 0;
        }
        self.column += visible[last_line..].iter().filter(|&&byte| !is_continuation(byte)).count();
        self.offset += passed.len();
    }

    /// Moves to the end of `text`, and gives a finding for each of the ordered `secrets` in it.
    pub(crate) fn locate<'a>(
        &mut self,
        text: &[u8],
        secrets: impl Iterator<Item = (Range<usize>, &'a str, Option<Arc<str>>)>,
        findings: &mut Vec<Finding>,
    ) {
        let mut passed = 0;
        for (range, rule, pointer) in secrets {
            self.advance(&text[passed..range.start]);
            passed = range.start;
            let span = self.offset..self.offset + range.len();
            findings.push(Finding {
                rule: rule.to_owned(),
                span,
                line: self.line + 1,
                column: self.column + 1,
                pointer,
            });
        }
        self.advance(&text[passed..]);
    }
}
