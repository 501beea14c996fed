//! JSON to a `Value`, refusing what `serde_json` lets through: duplicate keys, and any size or depth.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Number, Value};

use super::{MAX_DEPTH, ParseError, ParseErrorKind};
use crate::ordered::{NUMBER_KEY, numbers_are_text};

pub(crate) fn from_text(text: &[u8], limit: usize) -> Result<Value, ParseError> {
    if text.len() > limit {
        return Err(too_long(limit));
    }
    let (budget, mut input) = (Budget::new(limit), serde_json::Deserializer::from_slice(text));
    let place = |error: &serde_json::Error| format!(" at line {}, column {}", error.line(), error.column());
    let value = budget.root().deserialize(&mut input).map_err(|error| budget.explain(&place(&error)))?;
    input.end().map_err(|error| {
        let advice = format_args!("trailing data{}; send one JSON object and nothing else", place(&error));
        ParseError::new(ParseErrorKind::TrailingData, advice)
    })?;
    Ok(value)
}

pub(crate) fn from_value(value: &Value, limit: usize) -> Result<Value, ParseError> {
    let budget = Budget::new(limit);
    budget.root().deserialize(value).map_err(|_| budget.explain(""))
}

pub(crate) fn from_deserializer<'de, D: Deserializer<'de>>(
    input: D,
    limit: usize,
) -> Result<Value, D::Error> {
    Budget::new(limit).root().deserialize(input)
}

fn too_long(limit: usize) -> ParseError {
    ParseError::new(
        ParseErrorKind::TooLong,
        format_args!("the input is longer than the limit of {limit} bytes"),
    )
}

/// What is left of the size limit, and why reading stopped: serde's own error cannot carry that.
struct Budget {
    limit: usize,
    left: Cell<usize>,
    fault: Cell<ParseErrorKind>,
}

impl Budget {
    fn new(limit: usize) -> Self {
        Self { limit, left: Cell::new(limit), fault: Cell::new(ParseErrorKind::Syntax) }
    }

    fn root(&self) -> Strict<'_> {
        Strict { budget: self, depth: 0, may_be_number: false }
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        self.left.set(self.left.get().checked_sub(bytes).ok_or_else(|| self.stop(ParseErrorKind::TooLong))?);
        Ok(())
    }

    fn stop<E: de::Error>(&self, fault: ParseErrorKind) -> E {
        self.fault.set(fault);
        E::custom(self.explain(""))
    }

    fn explain(&self, place: &str) -> ParseError {
        let advice = match self.fault.get() {
            ParseErrorKind::TooLong => return too_long(self.limit),
            ParseErrorKind::TooDeep => format!("nesting deeper than the limit of {MAX_DEPTH}{place}"),
            ParseErrorKind::DuplicateKey => format!("duplicate key{place}; give each field once"),
            _ => format!(
                "invalid or incomplete JSON{place}; send one JSON object, with no prose or code fence"
            ),
        };
        ParseError::new(self.fault.get(), advice)
    }
}

#[derive(Clone, Copy)]
struct Strict<'a> {
    budget: &'a Budget,
    depth: usize,
    /// Set for the value of [`NUMBER_KEY`].
    may_be_number: bool,
}

impl Strict<'_> {
    fn nested<E: de::Error>(self) -> Result<Self, E> {
        match self.depth {
            MAX_DEPTH => Err(self.budget.stop(ParseErrorKind::TooDeep)),
            depth => Ok(Self { depth: depth + 1, may_be_number: false, ..self }),
        }
    }

    /// Keeps a number of the input's own under [`NUMBER_KEY`] from passing for one of `serde_json`'s.
    fn number(self, number: Number) -> Value {
        if self.may_be_number { Value::Null } else { number.into() }
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        self.budget.spend(1)?;
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        Ok(self.number(Number::from_f64(value).ok_or_else(|| self.budget.stop(ParseErrorKind::Syntax))?))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.budget.spend(text.len())?;
        Ok(text.into())
    }

    // serde_json lends out the input's strings, and gives away only the digits of such a number.
    fn visit_string<E: de::Error>(self, text: String) -> Result<Value, E> {
        match text.parse() {
            Ok(number) if self.may_be_number => Self { may_be_number: false, ..self }.visit_f64(number),
            _ => self.visit_str(&text),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let (nested, mut items) = (self.nested()?, Vec::new());
        while let Some(item) = input.next_element_seed(nested)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let (nested, mut fields) = (self.nested()?, Map::new());
        while let Some(key) = input.next_key::<String>()? {
            let may_be_number = key == NUMBER_KEY && fields.is_empty() && numbers_are_text();
            self.budget.spend(if may_be_number { 0 } else { key.len() })?;
            let Entry::Vacant(slot) = fields.entry(key) else {
                return Err(self.budget.stop(ParseErrorKind::DuplicateKey));
            };
            match input.next_value_seed(Self { may_be_number, ..nested })? {
                Value::Number(number) if may_be_number => return Ok(self.number(number)),
                value => slot.insert(value),
            };
        }
        Ok(fields.into())
    }
}
