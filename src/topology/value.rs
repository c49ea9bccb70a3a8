//! Dynamic tuple values that compare and hash as their Java counterparts do.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::{Opaque, Text};

/// One field of a tuple. Cloning is cheap.
///
/// The Java type decides where a key lands, so `Int(-1)` and `Long(-1)` are different values.
/// It serializes as plain data in formats that people read, such as JSON.
#[derive(Debug, Default)]
#[non_exhaustive]
pub enum Value {
    /// A `String`.
    // First, which makes the test for it a single comparison.
    Str(Text),
    /// Java's `null`.
    #[default]
    Null,
    /// A `Boolean`.
    Bool(bool),
    /// An `Integer`.
    Int(i32),
    /// A `Long`.
    Long(i64),
    /// A `Double`.
    Double(f64),
    /// A `List`.
    List(Arc<[Value]>),
    /// A `Map` with string keys.
    Map(Arc<BTreeMap<String, Value>>),
    /// Any other Java object, passed through untouched.
    Opaque(Arc<Opaque>),
}

/// The form in binary formats, which store the variants by position: append only.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Value")]
enum Tagged {
    Null,
    Bool(bool),
    Int(i32),
    Long(i64),
    Double(f64),
    Str(Text),
    List(Arc<[Value]>),
    Map(Arc<BTreeMap<String, Value>>),
    Opaque(Arc<Opaque>),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            self.to_json().serialize(out)
        } else {
            Tagged::serialize(self, out)
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            Json::deserialize(input).map(|json| Self::from_json(&json))
        } else {
            Tagged::deserialize(input)
        }
    }
}

/// Builds the values of a tuple: `values![word, 1]`.
#[macro_export]
macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::Value::from($value)),*] };
}

impl Value {
    /// An `Integer` if the number fits one, otherwise a `Long`.
    #[inline]
    pub fn integer(number: i64) -> Self {
        match i32::try_from(number) {
            Ok(narrow) => Self::Int(narrow),
            Err(_) => Self::Long(number),
        }
    }

    /// The text, if this is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The number, if this is an `Integer` or a `Long`.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Long(number) => Some(number),
            _ => None,
        }
    }

    /// The number, if this is any kind of number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Double(number) => Some(number),
            _ => self.as_i64().map(|number| number as f64),
        }
    }

    /// The truth value, if this is a `Boolean`.
    pub fn as_bool(&self) -> Option<bool> {
        match *self {
            Self::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// What Java's `hashCode` returns for this value.
    #[inline(always)]
    pub fn java_hash(&self) -> i32 {
        match self {
            Self::Str(text) => text.java_hash(),
            Self::Int(number) => *number,
            _ => self.uncommon_java_hash(),
        }
    }

    fn uncommon_java_hash(&self) -> i32 {
        let fold = |bits: u64| (bits ^ (bits >> 32)) as i32;
        match self {
            Self::Null => 0,
            Self::Bool(true) => 1231,
            Self::Bool(false) => 1237,
            Self::Long(number) => fold(*number as u64),
            Self::Double(number) => fold(double_bits(*number)),
            Self::List(items) => java_list_hash(items.iter().map(Self::java_hash)),
            Self::Map(entries) => entries.iter().fold(0, |sum, (key, value)| {
                sum.wrapping_add(java_string_hash(key) ^ value.java_hash())
            }),
            Self::Opaque(object) => object.hash,
            Self::Str(_) | Self::Int(_) => self.java_hash(),
        }
    }

    #[inline(never)]
    fn uncommon_hash(&self, state: &mut impl Hasher) {
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Int(number) => number.hash(state),
            Self::Long(number) => number.hash(state),
            Self::Double(number) => double_bits(*number).hash(state),
            Self::Str(text) => text.hash(state),
            Self::List(items) => items.hash(state),
            Self::Map(entries) => entries.hash(state),
            Self::Opaque(object) => object.hash.hash(state),
        }
    }

    fn uncommon_clone(&self) -> Self {
        match self {
            Self::Null => Self::Null,
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Long(number) => Self::Long(*number),
            Self::Double(number) => Self::Double(*number),
            Self::List(items) => Self::List(items.clone()),
            Self::Map(entries) => Self::Map(entries.clone()),
            Self::Opaque(object) => Self::Opaque(object.clone()),
            Self::Str(text) => Self::Str(text.clone()),
            Self::Int(number) => Self::Int(*number),
        }
    }

    /// Whether it owns nothing that dropping it would free.
    #[inline]
    pub(crate) fn is_inline(&self) -> bool {
        match self {
            Self::Str(text) => text.is_inline(),
            Self::List(_) | Self::Map(_) | Self::Opaque(_) => false,
            Self::Null | Self::Bool(_) | Self::Int(_) | Self::Long(_) | Self::Double(_) => true,
        }
    }

    /// The Java name of the type, for messages.
    pub(crate) fn type_name(&self) -> &str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "Boolean",
            Self::Int(_) => "Integer",
            Self::Long(_) => "Long",
            Self::Double(_) => "Double",
            Self::Str(_) => "String",
            Self::List(_) => "List",
            Self::Map(_) => "Map",
            Self::Opaque(object) => &object.class,
        }
    }

    /// Plain JSON. What JSON cannot hold (NaN, infinities, opaque objects) becomes its text.
    pub(crate) fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Long(number) => (*number).into(),
            Self::Double(number) if number.is_finite() => (*number).into(),
            Self::Double(_) | Self::Opaque(_) => self.to_string().into(),
            Self::Str(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, value)| (key.to_string(), value.to_json())).collect()
            }
        }
    }

    /// Reads plain JSON, giving each integer the narrowest type that holds it.
    pub(crate) fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Self::integer(integer),
                None => Self::Double(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::List(items.iter().map(Self::from_json).collect()),
            Json::Object(entries) => Self::Map(Arc::new(
                entries.iter().map(|(key, value)| (key.into(), Self::from_json(value))).collect(),
            )),
        }
    }

    fn type_rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::Long(_) => 3,
            Self::Double(_) => 4,
            Self::Str(_) => 5,
            Self::List(_) => 6,
            Self::Map(_) => 7,
            Self::Opaque(_) => 8,
        }
    }
}

/// Java's `String.hashCode`, which runs over UTF-16 units.
pub(crate) fn java_string_hash(text: &str) -> i32 {
    let extend = |hash: i32, unit: u16| hash.wrapping_mul(31).wrapping_add(unit.into());
    match text.is_ascii() {
        true => text.bytes().map(u16::from).fold(0, extend),
        false => text.encode_utf16().fold(0, extend),
    }
}

/// Java's `List.hashCode`, given the hashes of the items.
#[inline]
pub(crate) fn java_list_hash(hashes: impl IntoIterator<Item = i32>) -> i32 {
    hashes.into_iter().fold(1, |hash, item| hash.wrapping_mul(31).wrapping_add(item))
}

/// Java's `doubleToLongBits`: all NaNs are one value.
fn double_bits(number: f64) -> u64 {
    if number.is_nan() { 0x7ff8_0000_0000_0000 } else { number.to_bits() }
}

impl Clone for Value {
    // The usual kinds are tested for first, which is faster than the jump that `derive` makes.
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Str(text) => Self::Str(text.clone()),
            Self::Int(number) => Self::Int(*number),
            _ => self.uncommon_clone(),
        }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Str(left), Self::Str(right)) => left == right,
            (Self::Int(left), Self::Int(right)) => left == right,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        let canonical = |number: f64| f64::from_bits(double_bits(number));
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => left.cmp(right),
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            (Self::Long(left), Self::Long(right)) => left.cmp(right),
            (Self::Double(left), Self::Double(right)) => {
                canonical(*left).total_cmp(&canonical(*right))
            }
            (Self::Str(left), Self::Str(right)) => left.cmp(right),
            (Self::List(left), Self::List(right)) => left.cmp(right),
            (Self::Map(left), Self::Map(right)) => left.cmp(right),
            (Self::Opaque(left), Self::Opaque(right)) => left.cmp(right),
            _ => self.type_rank().cmp(&other.type_rank()),
        }
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Str(text) => text.hash(state),
            _ => self.uncommon_hash(state),
        }
    }
}

/// Shows a value much as a scenario spells it, with control characters escaped.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Long(number) => write!(out, "{number}"),
            Self::Double(number) => write!(out, "{number:?}"),
            Self::Str(text) => write!(out, "{:?}", text.as_str()),
            Self::Opaque(object) => write!(out, "{}", object.text.escape_debug()),
            Self::List(items) => write!(out, "[{}]", items.iter().join(", ")),
            Self::Map(entries) => {
                let entry = |(key, value): (&String, _)| format!("{}: {value}", key.escape_debug());
                write!(out, "{{{}}}", entries.iter().map(entry).join(", "))
            }
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i32 => Int, i64 => Long, f64 => Double);
value_from!(&str => Str, String => Str, Vec<Value> => List);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_match_the_jdk() {
        assert_eq!(Value::from("the").java_hash(), 114_801);
        assert_eq!(Value::from("😀").java_hash(), 1_772_899);
        assert_eq!(Value::Int(-1).java_hash(), -1);
        assert_eq!(Value::Long(-1).java_hash(), 0);
        assert_eq!(Value::Double(1.0).java_hash(), 1_072_693_248);
        assert_eq!(Value::from(values!["a", 1].to_vec()).java_hash(), 3969);
        assert_eq!(Value::from_json(&serde_json::json!({"a": 1})).java_hash(), 96);
    }

    #[test]
    fn equality_is_javas() {
        assert_ne!(Value::Int(1), Value::Long(1));
        assert_ne!(Value::Double(0.0), Value::Double(-0.0));
        assert_eq!(Value::Double(f64::NAN), Value::Double(-f64::NAN));
    }

    #[test]
    fn json_integers_take_the_narrowest_type() {
        let json = serde_json::json!([1, 5_000_000_000_i64, 1.5]);
        let value = Value::from_json(&json);
        assert_eq!(value, Value::from(values![1, 5_000_000_000_i64, 1.5].to_vec()));
        assert_eq!(value.to_json(), json);
    }

    #[test]
    fn control_characters_are_shown_as_text() {
        assert_eq!(Value::from("a\u{1b}[2J\n").to_string(), r#""a\u{1b}[2J\n""#);
    }
}
