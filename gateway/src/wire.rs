//! JSON-RPC, and the names that MCP adds to it.
//!
//! No message is ever passed on. Each one that the gateway sends is built here or in its caller, from checked parts, so
//! a field that nobody thought of cannot carry anything across.

use std::io::{self, BufRead, Read};

use serde_json::{Value, json};

/// The version that has no handshake.
pub(crate) const MODERN: &str = "2026-07-28";
/// The versions that begin with `initialize`, newest first.
pub(crate) const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// What the protocol's own keys in `_meta` begin with.
pub(crate) const RESERVED: &str = "io.modelcontextprotocol/";
pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const NO_SUCH_METHOD: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;

/// An answer repeats its request's id, so a longer one is not answered under it.
const MAX_ID_BYTES: usize = 512;

pub(crate) fn usable_id(message: &Value) -> Option<Value> {
    let is_usable = |id: &&Value| id.is_number() || id.as_str().is_some_and(|id| id.len() <= MAX_ID_BYTES);
    message.get("id").filter(is_usable).cloned()
}

pub(crate) fn identity() -> Value {
    json!({"name": "stanchion", "version": env!("CARGO_PKG_VERSION")})
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    Value::from_iter([("jsonrpc", "2.0".into()), ("method", method.into()), ("params", params)])
}

pub(crate) fn request(id: u64, method: &str, params: Value) -> Value {
    let mut message = notification(method, params);
    message["id"] = id.into();
    message
}

pub(crate) fn result(id: &Value, result: Value) -> Value {
    Value::from_iter([("jsonrpc", "2.0".into()), ("id", id.clone()), ("result", result)])
}

pub(crate) fn error(id: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

pub(crate) fn text_block(text: impl Into<String>) -> Value {
    Value::from_iter([("type", "text".to_owned()), ("text", text.into())])
}

/// One write sends it whole.
pub(crate) fn to_line(message: &Value) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

pub(crate) enum Line {
    Whole(Vec<u8>),
    /// Only its beginning has been read.
    TooLong(Vec<u8>),
    End,
}

pub(crate) fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Line> {
    let mut line = Vec::new();
    input.take((limit as u64).saturating_add(1)).read_until(b'\n', &mut line)?;
    Ok(match line.last() {
        None => Line::End,
        Some(&last) if last != b'\n' && line.len() > limit => Line::TooLong(line),
        Some(_) => Line::Whole(line),
    })
}

/// A value of two bytes can take hundreds once it is parsed, so a limit on bytes alone does not bound memory.
pub(crate) fn max_values(max_message_bytes: usize) -> usize {
    (max_message_bytes / 32).max(1 << 16)
}

/// Counts the marks that come before a value, and builds nothing.
pub(crate) fn has_too_many_values(json: &[u8], max_message_bytes: usize) -> bool {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let mut marks = json.iter().filter(|&&byte| {
        let is_literal = std::mem::take(&mut is_escaped);
        match byte {
            b'\\' if is_quoted => is_escaped = !is_literal,
            b'"' if !is_literal => is_quoted = !is_quoted,
            _ => {}
        }
        !is_quoted && matches!(byte, b'{' | b'[' | b',')
    });
    let limit = max_values(max_message_bytes);
    json.len() > limit && marks.nth(limit).is_some()
}

/// Without a byte order mark, or white space at its ends.
pub(crate) fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// Changes each string and key of valid JSON by itself, and keeps their order.
pub(crate) fn map_strings(json: &str, change: impl Fn(&str) -> String) -> String {
    let (mut out, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(quote) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[quote..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else { return out };
        out.extend([&rest[..quote], &Value::from(change(&text)).to_string()]);
        rest = &rest[quote + strings.byte_offset()..];
    }
    out + rest
}
