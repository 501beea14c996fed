//! What `init` suggests for a tool. It rests on the server's own word, so it is only ever written as a comment.

use serde_json::Value;
use stanchion_action_catalog::Declaration;
use stanchion_gateway::Definition;

/// Arguments that often name what a write changes, from the widest to the narrowest.
const RESOURCE_NAMES: &[&str] =
    &["owner", "repo", "repo_path", "namespace", "kind", "table", "service", "pod", "name", "id", "path"];

/// One line of the settings.
pub(super) fn line(name: &str, definition: &Definition) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let key = if is_bare { name.to_owned() } else { quoted(name) };
    let comment = match suggestion(name, &definition.json().clone().into()) {
        Ok(value) => format!("suggested: {value}"),
        Err(problem) => format!("needs a `schema` of your own: {problem}"),
    };
    format!("{key} = \"off\"  # {}\n", comment.replace(char::is_control, " "))
}

fn suggestion(name: &str, definition: &Value) -> Result<String, String> {
    let schema = &definition["inputSchema"];
    let check = |free: &[&str]| {
        free.iter()
            .copied()
            .fold(Declaration::read(name, schema.clone()), Declaration::allow_free_json)
            .check()
    };
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let mut free: Vec<_> =
        properties().filter(|(_, it)| is_open(it)).map(|(name, _)| name.as_str()).collect();
    if check(&free).is_err() {
        free = vec!["*"];
        check(&free).map_err(|cause| cause.to_string())?;
    }
    let is_a_read = definition["annotations"]["readOnlyHint"] == true;
    let names_it = |name: &&str| {
        let is_required = schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
        !is_a_read && is_required && schema["properties"][name]["type"] == "string"
    };
    let resource: Vec<_> = RESOURCE_NAMES.iter().copied().filter(names_it).collect();
    let effect = if is_a_read { "\"read\"" } else { "\"write\"" };
    let lists =
        [("resource", resource), ("free_json", free)].into_iter().filter(|(_, names)| !names.is_empty());
    let more: String = lists.map(|(key, names)| format!(", {key} = {}", list(&names))).collect();
    Ok(if more.is_empty() { effect.into() } else { format!("{{ effect = {effect}{more} }}") })
}

/// Without `free_json`, an object that describes no field could only be empty.
fn is_open(schema: &Value) -> bool {
    let describes = |key| schema[key].as_object().is_some_and(|members| !members.is_empty());
    let is_bare_object =
        schema["type"] == "object" && !describes("properties") && !describes("additionalProperties");
    is_bare_object || schema["anyOf"].as_array().is_some_and(|options| options.iter().any(is_open))
}

/// A TOML string on one line. JSON's escapes are TOML's too, but JSON leaves some control characters as they are.
pub(super) fn quoted(text: &str) -> String {
    let spell = |c: char| if c.is_control() { format!("\\u{:04X}", c as u32) } else { c.to_string() };
    Value::from(text).to_string().chars().map(spell).collect()
}

pub(super) fn list(words: &[impl AsRef<str>]) -> String {
    format!("[{}]", words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(", "))
}
