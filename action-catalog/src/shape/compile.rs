//! From the schema that `schemars` derives to a [`Shape`]. A keyword that would go unenforced is an error.

use regex::Regex;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::{Field, Kind, Length, Pattern, Shape};

/// The largest integer that every JSON reader holds exactly, which a signature over canonical JSON needs.
const MAX_EXACT: i64 = (1 << 53) - 1;

const ENFORCED: &[&str] = &[
    "type",
    "enum",
    "const",
    "anyOf",
    "oneOf",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "pattern",
    "items",
    "minItems",
    "maxItems",
    "properties",
    "required",
];
const ANNOTATIONS: &[&str] = &[
    "$schema",
    "title",
    "description",
    "default",
    "examples",
    "format",
    "deprecated",
    "readOnly",
    "writeOnly",
];

type Schema = Map<String, Value>;

impl Shape {
    pub(crate) fn of_struct<T: JsonSchema>() -> Result<Self, String> {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let shape = compile(settings.into_generator().into_root_schema_for::<T>().as_value())?;
        match shape.kind {
            Kind::Object(_) => Ok(shape),
            _ => Err("its arguments must be a struct with named fields (`struct Name {}` for none)".into()),
        }
    }
}

fn compile(schema: &Value) -> Result<Shape, String> {
    let schema = schema.as_object().ok_or("a value of any type cannot be checked")?;
    for (keyword, value) in schema {
        match keyword.as_str() {
            "additionalProperties" | "unevaluatedProperties" if *value == false => {}
            "additionalProperties" | "patternProperties" => return Err("a map has no fixed fields".into()),
            "$ref" | "$defs" => return Err("a recursive type has no fixed depth".into()),
            known if ENFORCED.contains(&known) || ANNOTATIONS.contains(&known) || known.starts_with("x-") => {
            }
            other => return Err(format!("the schema keyword `{other}` is not supported")),
        }
    }
    let options = match (schema.get("anyOf").or(schema.get("oneOf")), schema.get("type")) {
        (Some(Value::Array(options)), None)
            if schema.keys().filter(|key| ENFORCED.contains(&key.as_str())).count() == 1 =>
        {
            options.iter().map(compile).collect::<Result<_, _>>()?
        }
        (Some(_), _) => return Err("a flattened or constrained enum is not supported".into()),
        (None, Some(Value::Array(types))) => {
            types.iter().map(|name| typed(name, schema)).collect::<Result<_, _>>()?
        }
        (None, Some(name)) => vec![typed(name, schema)?],
        (None, None) => return Err("a value of any type cannot be checked".into()),
    };
    let mut shape = union(options);
    if let Some(text) = text(schema, "description") {
        shape.description = format!("{} {}", text.replace('\n', " "), shape.description).trim_end().into();
    }
    Ok(shape)
}

/// Folds the documented variants of a plain enum into one list of names, which every provider accepts.
fn union(mut options: Vec<Shape>) -> Shape {
    if let [_] = options.as_slice()
        && let Some(only) = options.pop()
    {
        return only;
    }
    let (mut names, mut notes, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for option in options {
        match option.kind {
            Kind::Choice(more) => {
                if !option.description.is_empty() {
                    notes.push(format!("{}: {}", more.join(", "), option.description));
                }
                names.extend(more);
            }
            _ => others.push(option),
        }
    }
    if !names.is_empty() {
        others.insert(0, Shape { description: notes.join(" "), ..Kind::Choice(names).into() });
    }
    if others.len() == 1 { others.remove(0) } else { Kind::AnyOf(others).into() }
}

fn typed(name: &Value, schema: &Schema) -> Result<Shape, String> {
    let listed = schema.get("enum").and_then(Value::as_array).map(Vec::as_slice);
    let listed = listed.or(schema.get("const").map(std::slice::from_ref));
    let number = |keyword| schema.get(keyword).and_then(Value::as_f64);
    let kind = match (name.as_str().unwrap_or_default(), listed) {
        ("null", _) => return Ok(Kind::Null.into()),
        ("string", Some(names)) => {
            Kind::Choice(names.iter().filter_map(Value::as_str).map(Into::into).collect())
        }
        (_, Some(_)) => return Err("only strings can be listed as choices".into()),
        ("boolean", _) => Kind::Boolean,
        ("integer", _) => {
            let (min, max) = integer_range(text(schema, "format"));
            Kind::Integer {
                min: number("minimum").map_or(min, |stated| min.max(stated.ceil() as i64)),
                max: number("maximum").map_or(max, |stated| max.min(stated.floor() as i64)),
            }
        }
        ("number", _) => {
            let widest = if text(schema, "format") == Some("float") { f32::MAX.into() } else { f64::MAX };
            Kind::Number {
                min: number("minimum").unwrap_or(-widest),
                max: number("maximum").unwrap_or(widest),
            }
        }
        ("string", _) => Kind::Text {
            length: length(schema, "minLength", "maxLength"),
            pattern: text(schema, "pattern").map(pattern).transpose()?,
        },
        ("array", _) => Kind::List {
            length: length(schema, "minItems", "maxItems"),
            item: Box::new(compile(schema.get("items").unwrap_or(&Value::Null))?),
        },
        ("object", _) => Kind::Object(fields(schema)?),
        _ => return Err("a type is not one of JSON's".into()),
    };
    Ok(Shape { rule: text(schema, "x-rule").map(Into::into), ..kind.into() })
}

fn fields(schema: &Schema) -> Result<Vec<Field>, String> {
    let required = schema.get("required").and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
    let position = |name: &str| required.iter().position(|other| other == name);
    let mut properties: Vec<_> =
        schema.get("properties").and_then(Value::as_object).into_iter().flatten().collect();
    // `required` is in the order of declaration, whether or not the host has serde_json keep that of maps.
    properties.sort_by_key(|&(name, _)| (position(name).unwrap_or(usize::MAX), name));
    let field = |(name, schema): (&String, &Value)| {
        let shape = compile(schema).map_err(|problem| format!("`{name}`: {problem}"))?;
        Ok(Field { name: name.clone(), required: position(name).is_some(), shape })
    };
    properties.into_iter().map(field).collect()
}

/// `schemars` states the range of the narrower integers itself.
fn integer_range(format: Option<&str>) -> (i64, i64) {
    match format {
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("uint32") => (0, u32::MAX.into()),
        _ => (-MAX_EXACT, MAX_EXACT),
    }
}

/// In JSON Schema `\d` and `\w` are ASCII, where the `regex` crate would let in every script.
fn pattern(source: &str) -> Result<Pattern, String> {
    let ascii = |part: &str| {
        let classes =
            [(r"\d", "[0-9]"), (r"\D", "[^0-9]"), (r"\w", "[0-9A-Za-z_]"), (r"\W", "[^0-9A-Za-z_]")];
        classes.iter().fold(part.to_owned(), |part, (class, spelled)| part.replace(class, spelled))
    };
    let translated = source.split(r"\\").map(ascii).collect::<Vec<_>>().join(r"\\");
    let regex = Regex::new(&translated).map_err(|error| format!("its pattern does not compile: {error}"))?;
    Ok(Pattern { source: source.into(), regex })
}

fn length(schema: &Schema, min: &str, max: &str) -> Length {
    Length {
        min: schema.get(min).and_then(Value::as_u64).unwrap_or(0),
        max: schema.get(max).and_then(Value::as_u64),
    }
}

fn text<'a>(schema: &'a Schema, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}
