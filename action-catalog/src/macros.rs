use serde::ser::SerializeStruct;
use serde::{Deserializer, Serialize, Serializer};

use crate::catalog::call;
use crate::{Catalog, parse};

/// Gathers actions into a closed enum that implements [`Catalog`](crate::Catalog).
///
/// ```
/// use stanchion_action_catalog::builtin::{ReadPodLogs, ScaleReplica};
///
/// stanchion_action_catalog::catalog! {
///     /// All that the on-call model can ask for.
///     pub enum OnCall {
///         reads { Logs(ReadPodLogs) }
///         writes { Scale(ScaleReplica) }
///     }
/// }
/// ```
///
/// A third group, `declared { Tool }`, adds the variant `Tool(`[`Declared`](crate::Declared)`<Self>)` for actions that
/// are [declared at start-up](crate::DeclaredCatalog).
///
/// Any group may be left out. The enum gets `Debug`, `Clone`, `PartialEq`, `Serialize`, a strict
/// `Deserialize`, and `From` for each action.
///
/// It does not compile if two actions share a name, if a name is one that a provider refuses, if an action
/// is in the wrong group, or if a write's undo is not in the catalogue.
#[macro_export]
macro_rules! catalog {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $catalog:ident {
            $(reads { $($(#[$read_meta:meta])* $read:ident($read_type:ty)),* $(,)? } $(,)?)?
            $(writes { $($(#[$write_meta:meta])* $write:ident($write_type:ty)),* $(,)? } $(,)?)?
            $(declared { $(#[$declared_meta:meta])* $declared:ident $(,)? } $(,)?)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        $visibility enum $catalog {
            $($($(#[$read_meta])* $read($read_type),)*)?
            $($($(#[$write_meta])* $write($write_type),)*)?
            $($(#[$declared_meta])* $declared($crate::Declared<$catalog>),)?
        }

        const _: () = {
            const NAMES: &[&str] = &[
                $($(<$read_type as $crate::ReadAction>::NAME,)*)?
                $($(<$write_type as $crate::WriteAction>::NAME,)*)?
            ];
            assert!($crate::__private::names_are_distinct(NAMES), "two actions have the same name");
            assert!(
                $crate::__private::names_are_portable(NAMES),
                "an action's name must be 1 to 64 of a-z, 0-9 and _, and begin with a letter"
            );
        };

        const _: () = {
            const DECLARED: &[&str] = &[$(::std::stringify!($declared))?];
            static SLOT: $crate::__private::Slot<$catalog> = $crate::__private::Slot::new(
                || ::std::vec![
                    $($($crate::__private::Entry::read::<$read_type>(),)*)?
                    $($($crate::__private::Entry::write::<$write_type>(),)*)?
                ],
                !DECLARED.is_empty(),
            );

            impl $crate::Catalog for $catalog {
                fn __table() -> &'static $crate::__private::Table<Self> {
                    SLOT.get()
                }

                fn __view(&self) -> $crate::__private::View<'_, Self> {
                    match self {
                        $($(Self::$read(action) => $crate::__private::View::read(action),)*)?
                        $($(Self::$write(action) => $crate::__private::View::write(action),)*)?
                        $(Self::$declared(action) => action.__view(),)?
                    }
                }
            }

            $(impl $crate::DeclaredCatalog for $catalog {
                fn declare(
                    actions: impl ::std::iter::IntoIterator<Item = $crate::Declaration>,
                ) -> ::std::result::Result<(), $crate::CatalogError> {
                    $crate::__private::declare(&SLOT, Self::$declared, actions)
                }

                #[allow(unreachable_patterns, reason = "the catalogue may have no typed action")]
                fn as_declared(&self) -> ::std::option::Option<&$crate::Declared<Self>> {
                    match self {
                        Self::$declared(action) => ::std::option::Option::Some(action),
                        _ => ::std::option::Option::None,
                    }
                }
            })?
        };

        impl $crate::__private::serde::Serialize for $catalog {
            fn serialize<S: $crate::__private::serde::Serializer>(
                &self,
                serializer: S,
            ) -> ::std::result::Result<S::Ok, S::Error> {
                let name = $crate::Catalog::name(self);
                match self {
                    $($(Self::$read(action) => $crate::__private::serialize(name, action, serializer),)*)?
                    $($(Self::$write(action) => $crate::__private::serialize(name, action, serializer),)*)?
                    $(Self::$declared(action) => $crate::__private::serialize(name, action, serializer),)?
                }
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $catalog {
            fn deserialize<D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: D,
            ) -> ::std::result::Result<Self, D::Error> {
                $crate::__private::deserialize(deserializer)
            }
        }

        $($(impl ::std::convert::From<$read_type> for $catalog {
            fn from(action: $read_type) -> Self {
                Self::$read(action)
            }
        })*)?

        $($(impl ::std::convert::From<$write_type> for $catalog {
            fn from(action: $write_type) -> Self {
                Self::$write(action)
            }
        })*)?
    };
}

/// Whether no name occurs twice.
pub const fn names_are_distinct(mut names: &[&str]) -> bool {
    while let [name, later @ ..] = names {
        let mut rest = later;
        while let [other, tail @ ..] = rest {
            if name.eq_ignore_ascii_case(other) {
                return false;
            }
            rest = tail;
        }
        names = later;
    }
    true
}

/// Whether every name matches `^[a-z][a-z0-9_]{0,63}$`.
pub const fn names_are_portable(mut names: &[&str]) -> bool {
    while let [name, later @ ..] = names {
        let mut rest = name.as_bytes();
        if rest.len() > 64 || !matches!(rest, [b'a'..=b'z', ..]) {
            return false;
        }
        while let [b'a'..=b'z' | b'0'..=b'9' | b'_', tail @ ..] = rest {
            rest = tail;
        }
        if !rest.is_empty() {
            return false;
        }
        names = later;
    }
    true
}

/// Writes a call.
pub fn serialize<S: Serializer>(
    name: &str,
    arguments: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut call = serializer.serialize_struct("Call", 2)?;
    call.serialize_field("action", name)?;
    call.serialize_field("arguments", arguments)?;
    call.end()
}

/// Reads a call strictly.
pub fn deserialize<'de, C: Catalog, D: Deserializer<'de>>(deserializer: D) -> Result<C, D::Error> {
    let value = parse::from_deserializer(deserializer, parse::MAX_CALL_BYTES)?;
    call::whole(value).map_err(serde::de::Error::custom)
}
