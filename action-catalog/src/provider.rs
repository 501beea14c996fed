use std::fmt;
use std::str::FromStr;

use crate::InvalidValue;

/// An API that takes tool definitions, each with its own subset of JSON Schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions in strict mode, and servers that copy it.
    OpenAi,
    /// OpenAI's Responses API in strict mode.
    OpenAiResponses,
    /// Anthropic's Messages API with strict tool use.
    Anthropic,
    /// Gemini's function declarations.
    Gemini,
    /// The Model Context Protocol. Its schemas state every limit as a keyword.
    Mcp,
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::OpenAi => "openai",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Mcp => "mcp",
        })
    }
}

impl FromStr for Provider {
    type Err = InvalidValue;

    fn from_str(name: &str) -> Result<Self, InvalidValue> {
        match name {
            "openai" => Ok(Self::OpenAi),
            "openai-responses" => Ok(Self::OpenAiResponses),
            "anthropic" => Ok(Self::Anthropic),
            "gemini" => Ok(Self::Gemini),
            "mcp" => Ok(Self::Mcp),
            _ => Err(InvalidValue::expected("openai, openai-responses, anthropic, gemini or mcp")),
        }
    }
}
