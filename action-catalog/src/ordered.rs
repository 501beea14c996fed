use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

/// If the host turns on `arbitrary_precision`, a fraction arrives as a map with this one key.
pub(crate) const NUMBER_KEY: &str = "$serde_json::private::Number";

/// Whether the host has turned that on. If not, the key is one like any other.
pub(crate) fn numbers_are_text() -> bool {
    "1.00".parse::<Number>().is_ok_and(|number| number.to_string() == "1.00")
}

/// JSON whose objects keep their keys in order, which a [`Value`] does not. A model writes an object's fields in the
/// order of its schema.
///
/// Print it, or put it in a struct that derives `Serialize`. `json!` and `to_value` would sort it again.
/// Deserializing refuses a duplicate key.
#[derive(Debug, Clone, PartialEq)]
pub struct OrderedJson(pub(crate) Node);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Node {
    /// Never a list or an object.
    Scalar(Value),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    pub(crate) fn object<K: Into<String>>(members: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(key, member)| (key.into(), member)).collect())
    }

    pub(crate) fn of(value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Array(items) => Self::List(items.into_iter().map(Self::of).collect()),
            Value::Object(members) => Self::object(members.into_iter().map(|(key, it)| (key, Self::of(it)))),
            scalar => Self::Scalar(scalar),
        }
    }

    pub(crate) fn members(&self) -> &[(String, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(name, _)| name == key).map(|(_, member)| member)
    }

    pub(crate) fn scalar(&self) -> Option<&Value> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub(crate) fn as_f64(&self) -> Option<f64> {
        self.scalar()?.as_f64()
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.scalar()?.as_bool()
    }

    fn into_value(self) -> Value {
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => items.into_iter().map(Self::into_value).collect(),
            Self::Object(members) => members.into_iter().map(|(key, it)| (key, it.into_value())).collect(),
        }
    }
}

impl From<Value> for OrderedJson {
    fn from(value: Value) -> Self {
        Self(Node::of(value))
    }
}

impl From<OrderedJson> for Value {
    fn from(json: OrderedJson) -> Self {
        json.0.into_value()
    }
}

/// On one line, or indented with `{:#}`.
impl fmt::Display for OrderedJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            if f.alternate() { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

impl Serialize for OrderedJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(value) => value.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, member)| (key, member)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for OrderedJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader).map(Self)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::of(()))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        Ok(Node::of(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        Ok(Node::of(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        Ok(Node::of(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        Number::from_f64(value).map(Node::of).ok_or_else(|| E::custom("a number that JSON cannot hold"))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        Ok(Node::of(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(OrderedJson(item)) = input.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let (mut members, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some((key, OrderedJson(member))) = input.next_entry::<String, _>()? {
            if key == NUMBER_KEY
                && numbers_are_text()
                && let Some(Ok(number)) = member.as_str().map(str::parse::<Number>)
            {
                return Ok(Node::of(number));
            }
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom("duplicate key"));
            }
            members.push((key, member));
        }
        Ok(Node::Object(members))
    }
}
