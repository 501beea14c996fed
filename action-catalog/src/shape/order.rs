//! The order in which a struct's fields were written.
//!
//! `schemars` sorts them, unless a feature is on that would change how the host's own JSON behaves. But a derived
//! `Deserialize` names them in order to its deserializer. So a probe leads it down to each struct, notes the names, and
//! stops it there. A struct that serde reads in another way keeps its required fields first.

use std::cell::Cell;
use std::iter::once;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::{Kind, Shape};

impl Shape {
    /// `path` holds the keys that lead here from `T`.
    pub(super) fn rank_fields<T: DeserializeOwned>(&mut self, path: &mut Vec<String>) {
        match &mut self.kind {
            Kind::List { item, .. } => item.rank_fields::<T>(path),
            Kind::AnyOf(options) => options.iter_mut().for_each(|option| option.rank_fields::<T>(path)),
            Kind::Object(object) => {
                let found = Cell::default();
                // Without an optional field, `required` has given the order already.
                if object.fields.iter().any(|field| !field.required) {
                    _ = T::deserialize(Probe { path, found: &found });
                }
                for field in &mut object.fields {
                    field.rank =
                        found.get().iter().position(|name| *name == field.name).unwrap_or(usize::MAX);
                }
                let fields = object.fields.iter_mut().map(|field| (field.name.as_str(), &mut field.shape));
                for (key, shape) in fields.chain(object.rest.iter_mut().map(|rest| ("a", &mut rest.value))) {
                    path.push(key.into());
                    shape.rank_fields::<T>(path);
                    path.pop();
                }
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    path: &'a [String],
    found: &'a Cell<&'static [&'static str]>,
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("only the names were wanted"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.path.is_empty() {
            self.found.set(fields);
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let [key, path @ ..] = self.path else { return self.deserialize_any(visitor) };
        visitor.visit_map(MapDeserializer::new(once((key.as_str(), Self { path, ..self }))))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(once(self)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct tuple
        tuple_struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
