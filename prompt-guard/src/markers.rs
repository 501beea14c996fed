//! The pair of markers around a block.

use crate::error::{BuildError, RenderError, ResumeError};
use crate::invisible::is_invisible;
use crate::spelling::Spelling;

/// The pair of markers around a block. The default is `[evidence]` and `[/evidence]`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Markers {
    open: String,
    close: String,
    random_id: bool,
}

impl Default for Markers {
    fn default() -> Self {
        Self::brackets("evidence")
    }
}

impl Markers {
    /// `[name]` and `[/name]`.
    pub fn brackets(name: &str) -> Self {
        Self::pair(&format!("[{name}]"), &format!("[/{name}]"))
    }

    /// `<name>` and `</name>`.
    pub fn xml(name: &str) -> Self {
        Self::pair(&format!("<{name}>"), &format!("</{name}>"))
    }

    /// Any two different lines that each hold a word, such as `--- BEGIN LOG ---` and `--- END LOG ---`.
    pub fn pair(open: &str, close: &str) -> Self {
        Self { open: open.to_owned(), close: close.to_owned(), random_id: false }
    }

    /// Adds 64 random bits to both markers, new for each prompt or conversation: `[evidence id="3f9c…"]`.
    pub fn with_random_id(self) -> Self {
        Self { random_id: true, ..self }
    }

    pub(crate) fn spellings(&self) -> Result<[Spelling; 2], BuildError> {
        let unusable = |reason| BuildError::Markers { reason };
        if self.open == self.close {
            return Err(unusable("the two must differ"));
        }
        let spelling = |marker: &str| {
            if !marker.contains(char::is_alphabetic) {
                Err(unusable("each needs a word"))
            } else if marker.contains(|c: char| c.is_control() || is_invisible(c)) || marker.trim() != marker
            {
                Err(unusable("each must be one visible line, with no space at either end"))
            } else if marker.contains(['&', ';']) {
                Err(unusable("'&' and ';' are kept for escapes"))
            } else {
                Spelling::new(stem(marker)).ok_or(unusable("one is too long; about 60 characters fit"))
            }
        };
        Ok([spelling(&self.open)?, spelling(&self.close)?])
    }

    /// Each marker beside its plain replacement, such as `[ /evidence ]`.
    pub(crate) fn plain_replacements(&self) -> Result<[(String, String); 2], BuildError> {
        let spaced = |marker: &str| {
            let mut inner = marker.chars();
            match (inner.next(), inner.next_back()) {
                (Some(first), Some(last)) if !self.random_id => {
                    Ok((marker.to_owned(), format!("{first} {} {last}", inner.as_str())))
                }
                _ => Err(BuildError::Markers { reason: "plain replacement needs a fixed pair, with no id" }),
            }
        };
        Ok([spaced(&self.open)?, spaced(&self.close)?])
    }

    pub(crate) fn texts(&self) -> [&str; 2] {
        [&self.open, &self.close]
    }

    pub(crate) fn new_fence(&self) -> Result<Fence, RenderError> {
        let id = self.random_id.then(getrandom::u64).transpose().map_err(|_| RenderError::NoRandomness)?;
        Ok(self.fence(id.map(|id| format!("{id:016x}"))))
    }

    /// The id goes into trusted text, so it has to be one that [`Self::new_fence`] could have made.
    pub(crate) fn resume_fence(&self, id: Option<String>) -> Result<Fence, ResumeError> {
        let is_id =
            |id: &String| id.len() == 16 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        match &id {
            _ if id.is_some() != self.random_id => Err(ResumeError::Markers),
            Some(id) if !is_id(id) => Err(ResumeError::Damaged),
            _ => Ok(self.fence(id)),
        }
    }

    fn fence(&self, id: Option<String>) -> Fence {
        let [open, close] =
            self.texts().map(|marker| id.as_ref().map_or(marker.to_owned(), |id| with_id(marker, id)));
        Fence { open, close, id }
    }
}

/// The markers of one prompt or conversation, as they are written.
#[derive(Clone)]
pub(crate) struct Fence {
    pub(crate) open: String,
    pub(crate) close: String,
    pub(crate) id: Option<String>,
}

/// The part that makes a marker recognisable, even if it is never finished or goes on with attributes.
fn stem(marker: &str) -> &str {
    if marker.starts_with(char::is_alphanumeric) {
        // Without its punctuation, `DATA>>>` would be an everyday word.
        return marker;
    }
    let closed = marker.trim_end_matches(|c: char| !c.is_alphanumeric());
    match closed.split_once('=').and_then(|(start, _)| start.rsplit_once(' ')) {
        Some((tag, _attribute)) if tag.contains(char::is_alphabetic) => tag.trim_end(),
        _ => closed,
    }
}

fn with_id(marker: &str, id: &str) -> String {
    let (start, end) = marker.split_at(stem(marker).len());
    format!("{start} id=\"{id}\"{end}")
}
