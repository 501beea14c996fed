//! Readers for the settings where serde's own would let a slip of the pen widen a policy in silence.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};

use super::Bound;
use crate::{Level, parse_duration};

pub(super) fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    parse_duration(&String::deserialize(input)?).map_err(Error::custom)
}

/// In YAML, a list whose last item was commented out is null. That must not mean "all".
pub(super) fn list<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<String>>, D::Error> {
    Vec::deserialize(input).map(Some)
}

/// A map keeps only the last value of a key, which would drop a bound.
pub(super) fn bounds<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<BTreeMap<String, BTreeMap<String, Bound>>, D::Error> {
    let Unique(actions) = Unique::<Unique<Bound>>::deserialize(input)?;
    Ok(actions.into_iter().map(|(action, Unique(bounds))| (action, bounds)).collect())
}

pub(super) fn levels<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, Level>, D::Error> {
    Unique::deserialize(input).map(|Unique(levels)| levels)
}

struct Unique<T>(BTreeMap<String, T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Unique<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(UniqueVisitor(PhantomData))
    }
}

struct UniqueVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for UniqueVisitor<T> {
    type Value = Unique<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Unique<T>, A::Error> {
        let mut map = BTreeMap::new();
        while let Some(key) = input.next_key::<String>()? {
            if map.contains_key(&key) {
                return Err(Error::custom(format_args!("duplicate key {key:?} in `bounds` or `levels`")));
            }
            map.insert(key, input.next_value()?);
        }
        Ok(Unique(map))
    }
}
