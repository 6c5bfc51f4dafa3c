//! Values in TOML and JSON that may be written as a number or as text.

use std::fmt;

use fogcut_solver::throughput::Layer;
use fogcut_solver::{Objective, Resource};
use fogcut_words::{quoted, suggestion};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::number::Decimal;
use crate::units::{self, Dimension};

/// Reads either form inside the parser, so that a refusal carries its position.
struct NumberOrText<T> {
    expected: &'static str,
    number: fn(f64) -> Option<T>,
    text: fn(&str) -> Result<T, String>,
}

impl<T> Visitor<'_> for NumberOrText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        (self.number)(value).ok_or_else(|| E::invalid_type(de::Unexpected::Float(value), &self))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.text)(text).map_err(E::custom)
    }
}

macro_rules! value_type {
    ($name:ident($inner:ty), $number_kind:literal, $expected:literal, $number:expr, $text:expr) => {
        #[doc = $expected]
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        pub(crate) struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(NumberOrText { expected: $expected, number: $number, text: $text }).map(Self)
            }
        }

        #[cfg(test)]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": [$number_kind, "string"], "description": $expected })
            }
        }
    };
}

macro_rules! quantity {
    ($name:ident, $expected:literal) => {
        quantity!($name, $expected, |text| units::read(text, Dimension::$name));
    };
    ($name:ident, $expected:literal, $text:expr) => {
        value_type!($name(f64), "number", $expected, Some, $text);

        impl Copy for $name {}

        impl From<$name> for f64 {
            fn from(quantity: $name) -> f64 {
                quantity.0
            }
        }
    };
}

quantity!(Size, "a number of bytes, or a size such as \"256 MiB\"");
quantity!(Rate, "a number of bytes a second, or a rate such as \"100 Mbit/s\"");
quantity!(Time, "a number of seconds, or a time such as \"20 ms\"");
quantity!(Ratio, "a number, or a percentage such as \"30%\"");
quantity!(Count, "a number");
quantity!(Price, "a price, in any one currency", units::read_price);
value_type!(Name(String), "integer", "a name", |_| None, |text| Ok(text.to_owned()));

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

/// Says that a key or value is none of the known ones, and gives the nearest or else all of them.
pub(crate) fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let mut hint = suggestion(name, known.iter().copied());
    if hint.is_empty() {
        hint = format!("; expected one of `{}`", known.join("`, `"));
    }
    format!("unknown {what} {}{hint}", quoted(name))
}

/// An enum, stored as the `name` that it gives each of its `ALL` variants. A new variant needs nothing here.
macro_rules! named {
    ($name:ident($inner:ty), $schema_name:literal) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name(pub $inner);

        impl $name {
            fn all() -> Vec<&'static str> {
                <$inner>::ALL.iter().map(|value| value.name()).collect()
            }
        }

        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.0.name())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = |text: &str| {
                    let found = <$inner>::ALL.iter().find(|value| value.name() == text);
                    found.map(|&value| Self(value)).ok_or_else(|| unknown("value", text, &Self::all()))
                };
                deserializer.deserialize_any(NumberOrText { expected: "a name in quotes", number: |_| None, text })
            }
        }

        #[cfg(test)]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $schema_name.into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": Self::all() })
            }
        }
    };
}

named!(ObjectiveName(Objective), "ObjectiveName");
named!(ResourceName(Resource), "ResourceName");
named!(LayerName(Layer), "LayerName");
named!(DecimalMark(Decimal), "Decimal");

/// A quantity that may be absent, as a plain number.
pub(crate) fn plain(quantity: Option<impl Into<f64>>) -> Option<f64> {
    quantity.map(Into::into)
}

/// A table's keys and values in their order. Unlike a map, it keeps a key that is given twice, for a reader to refuse.
#[derive(Debug)]
pub(crate) struct Pairs<T>(pub Vec<(String, T)>);

impl<T: Serialize> Serialize for Pairs<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(std::marker::PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Pairs<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table with a value for each name")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
            }
        }
        deserializer.deserialize_map(Entries(std::marker::PhantomData))
    }
}

/// A value with a short form, which is a string, and a long one, which is a table or a list.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
#[cfg_attr(test, schemars(inline))]
pub(crate) enum ShortOr<T> {
    /// The string.
    Short(Name),
    /// The table or list.
    Long(T),
}

// The derived reader would hide the long form's own errors and their positions.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for ShortOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(std::marker::PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = ShortOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a name in quotes, or its long form")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(ShortOr::Short(text.into()))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(map)).map(ShortOr::Long)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                T::deserialize(de::value::SeqAccessDeserializer::new(list)).map(ShortOr::Long)
            }
        }
        deserializer.deserialize_any(Either(std::marker::PhantomData))
    }
}
