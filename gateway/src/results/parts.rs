//! Takes a server's answer apart, into text and binary content.
//!
//! Whatever is not known is kept as JSON among the text. So it is not lost, and it passes the same checks.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use stanchion_redact::Redactor;

use crate::wire;

pub(super) struct Parts<'r> {
    redactor: &'r Redactor,
    allows_binary: bool,
    pub(super) texts: Vec<String>,
    pub(super) binary: Vec<Value>,
    /// How many pieces of binary content are not passed on.
    pub(super) dropped: usize,
    /// The data of each piece, passed on or not.
    taken: HashSet<String>,
}

impl<'r> Parts<'r> {
    pub(super) fn of(mut answer: Value, redactor: &'r Redactor, allows_binary: bool) -> Self {
        let mut parts = Self {
            redactor,
            allows_binary,
            texts: Vec::new(),
            binary: Vec::new(),
            dropped: 0,
            taken: HashSet::new(),
        };
        match answer["result"].take() {
            Value::Object(result) => parts.add_result(result),
            _ => parts.texts.push(json!({"error": answer["error"]}).to_string()),
        }
        parts
    }

    fn add_result(&mut self, mut result: Map<String, Value>) {
        if let Some(Value::Array(blocks)) = result.get_mut("content") {
            std::mem::take(blocks).into_iter().for_each(|block| self.add_block(block));
        }
        result.values_mut().for_each(|value| self.remove_copies(value));
        if let Some(structured) = result.remove("structuredContent").filter(|it| !it.is_null())
            && !self.repeats_the_text(&structured)
        {
            self.texts.push(structured.to_string());
        }
        result.retain(|key, _| !matches!(key.as_str(), "isError" | "resultType"));
        if let Some(Value::Object(meta)) = result.get_mut("_meta") {
            meta.retain(|key, _| !key.starts_with(wire::RESERVED));
        }
        self.add_rest(result);
    }

    fn add_block(&mut self, block: Value) {
        let Value::Object(mut block) = block else { return self.texts.push(block.to_string()) };
        match block.get("type").and_then(Value::as_str).map(str::to_owned).as_deref() {
            Some("text") if block.get("text").is_some_and(Value::is_string) => {
                self.texts.extend(take_string(&mut block, "text"));
                block.remove("type");
                self.add_rest(block);
            }
            Some(kind @ ("image" | "audio")) => match self.admit(&mut block, "data") {
                Some((data, mime)) => self.binary.push(json!({"type": kind, "data": data, "mimeType": mime})),
                None => self.dropped += 1,
            },
            Some("resource") => {
                let mut text = None;
                if let Some(Value::Object(resource)) = block.get_mut("resource") {
                    text = take_string(resource, "text");
                    self.add_blob(resource);
                }
                self.add_rest(block);
                self.texts.extend(text);
            }
            _ => self.add_rest(block),
        }
    }

    /// Its own address stays among the text, since a client shows the one in the block to the model.
    fn add_blob(&mut self, resource: &mut Map<String, Value>) {
        if !resource.contains_key("blob") {
            return;
        }
        let uri = format!("stanchion:binary/{}", self.binary.len() + 1);
        match self.admit(resource, "blob") {
            Some((blob, mime)) => {
                self.binary.push(
                    json!({"type": "resource", "resource": {"uri": uri, "mimeType": mime, "blob": blob}}),
                );
            }
            None => self.dropped += 1,
        }
    }

    /// Takes the data out. It goes on only if it is allowed, is base64, and shows no secret either way.
    fn admit(&mut self, holder: &mut Map<String, Value>, key: &str) -> Option<(String, String)> {
        let Value::String(data) = holder.remove(key)? else { return None };
        self.taken.insert(data.clone());
        self.allows_binary.then_some(())?;
        let mime = holder.get("mimeType").and_then(Value::as_str).unwrap_or("application/octet-stream");
        let is_plain =
            mime.len() <= 100 && mime.bytes().all(|it| it.is_ascii_alphanumeric() || b"/+-.".contains(&it));
        let decoded = BASE64_STANDARD.decode(&data).ok()?;
        let is_clean = [&decoded, data.as_bytes(), mime.as_bytes()]
            .iter()
            .all(|it| self.redactor.findings(it).is_empty());
        (is_plain && is_clean).then(|| (data, mime.to_owned()))
    }

    /// A server may repeat its blocks in `structuredContent`, from where their data would go on as text.
    fn remove_copies(&self, value: &mut Value) {
        match value {
            Value::String(text) if !text.is_empty() && self.taken.contains(text) => *text = "(binary)".into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.remove_copies(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.remove_copies(member)),
            _ => {}
        }
    }

    fn add_rest(&mut self, mut rest: Map<String, Value>) {
        let is_empty = |value: &Value| {
            value.is_null()
                || value.as_array().is_some_and(Vec::is_empty)
                || value.as_object().is_some_and(Map::is_empty)
        };
        rest.retain(|_, value| !is_empty(value));
        if !rest.is_empty() {
            self.texts.push(Value::Object(rest).to_string());
        }
    }

    /// Most servers send one value both ways, perhaps as the only member of an object.
    fn repeats_the_text(&self, structured: &Value) -> bool {
        let only_member = structured.as_object().filter(|it| it.len() == 1).and_then(|it| it.values().next());
        let says = |text: &String, value: &Value| {
            value == text || serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *value)
        };
        self.texts.iter().any(|text| says(text, structured) || only_member.is_some_and(|it| says(text, it)))
    }
}

fn take_string(holder: &mut Map<String, Value>, key: &str) -> Option<String> {
    holder.get(key).filter(|value| value.is_string())?;
    if let Value::String(text) = holder.remove(key)? { Some(text) } else { None }
}
