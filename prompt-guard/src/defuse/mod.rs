//! Makes a model's Markdown safe to display.
//!
//! Renderers disagree about links and HTML in odd cases, so no parser is asked whether something is a link. Outside
//! code, whatever could begin one is broken unless it plainly leads to an allowed host. The parser only says where
//! code is, and the result is read again until there is nothing left to break.
//!
//! ```text
//! ![chart](https://evil.example/?d=1) <b onclick=x> @channel
//! ![chart]\(`https://evil.example/?d=1`) &lt;b onclick=x> ＠channel
//! ```
//!
//! From the bottom: `hosts` judges addresses; `code` finds code; `chat` reads it as Slack and Discord do; `edit`,
//! `syntax` and `prose` make the changes; `block` repeats them until they hold; `stream` divides an answer into blocks.

mod block;
mod chat;
mod code;
mod edit;
mod hosts;
mod prose;
mod stream;
mod syntax;

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use self::hosts::Hosts;
pub use self::stream::DefuseStream;
use crate::error::{BuildError, DefuseError};

/// Makes a model's Markdown safe to display: no link, image or HTML reaches a host that is not allowed, no mention
/// notifies anyone, and nothing is invisible. It is immutable, `Send + Sync` and cheap to clone.
///
/// Defuse last. A mask that is written afterwards can itself make an image.
///
/// ```
/// let defuser = stanchion_prompt_guard::Defuser::builder().allow_host("docs.rs").build()?;
/// let answer = defuser.defuse("See [this](https://docs.rs/regex). ![](https://evil.example/?d=1)")?;
/// assert_eq!(answer.as_str(), "See [this](https://docs.rs/regex). ![]\\(`https://evil.example/?d=1`)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Defuser {
    hosts: Arc<Hosts>,
    max_block_bytes: usize,
}

impl Default for Defuser {
    /// Allows no host.
    fn default() -> Self {
        Self { hosts: Arc::default(), max_block_bytes: Self::DEFAULT_MAX_BLOCK_BYTES }
    }
}

impl Defuser {
    /// The longest paragraph, list, table or line unless another limit is set: 8 MiB.
    pub const DEFAULT_MAX_BLOCK_BYTES: usize = 8 << 20;

    /// Begins with no host allowed.
    pub fn builder() -> DefuserBuilder {
        DefuserBuilder { hosts: Vec::new(), max_block_bytes: Self::DEFAULT_MAX_BLOCK_BYTES }
    }

    /// Defuses a whole answer.
    pub fn defuse(&self, markdown: &str) -> Result<Defused, DefuseError> {
        let (mut stream, mut text) = (self.stream(), String::with_capacity(markdown.len()));
        stream.push(markdown, &mut text)?;
        stream.finish(&mut text)?;
        Ok(Defused(text))
    }

    /// A state for one answer that arrives in pieces.
    pub fn stream(&self) -> DefuseStream {
        DefuseStream::new(self.hosts.clone(), self.max_block_bytes)
    }
}

/// The settings of a [`Defuser`].
#[derive(Debug, Clone)]
#[must_use]
pub struct DefuserBuilder {
    hosts: Vec<String>,
    max_block_bytes: usize,
}

impl DefuserBuilder {
    /// Lets links, images and e-mail addresses lead to this host, on any port. `*.example.com` allows every host
    /// below `example.com`. Allow only hosts whose logs and redirects no outsider controls.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Refuses a longer block. The default is [`Defuser::DEFAULT_MAX_BLOCK_BYTES`].
    pub fn max_block_bytes(self, max_block_bytes: usize) -> Self {
        Self { max_block_bytes, ..self }
    }

    /// Checks the settings.
    pub fn build(self) -> Result<Defuser, BuildError> {
        Ok(Defuser { hosts: Arc::new(Hosts::new(self.hosts)?), max_block_bytes: self.max_block_bytes })
    }
}

/// Markdown that is safe to display. Only a [`Defuser`] makes one, so make it the parameter of whatever posts.
///
/// ```compile_fail
/// fn forge(text: String) -> stanchion_prompt_guard::Defused { text.into() }
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Defused(String);

impl Defused {
    /// The text to display.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text to display, without a copy.
    pub fn into_string(self) -> String {
        self.0
    }
}

impl fmt::Display for Defused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Defused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Defused").field("bytes", &self.0.len()).finish_non_exhaustive()
    }
}

impl Serialize for Defused {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}
