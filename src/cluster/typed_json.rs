//! Values as JSON that keeps their Java types. `Values.java` is the other end.
//!
//! What plain JSON would blur is wrapped in an object whose only key names the type.

use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json, json};

use crate::topology::{Opaque, Value};

pub(crate) fn encode(value: &Value) -> Json {
    match value {
        Value::Long(number) => json!({"long": number}),
        Value::Double(number) if !number.is_finite() => {
            json!({"double": number.to_string().replace("inf", "Infinity")})
        }
        Value::List(items) => items.iter().map(encode).collect(),
        Value::Map(map) => json!({"map": encode_entries(map.iter().map(|(k, v)| (&**k, v)))}),
        Value::Opaque(it) => json!({"opaque": [it.class, it.text, it.hash, it.payload]}),
        _ => value.to_json(),
    }
}

pub(super) fn encode_entries<'v>(entries: impl Iterator<Item = (&'v str, &'v Value)>) -> Json {
    entries.map(|(key, value)| (key.to_owned(), encode(value))).collect()
}

/// An object that is none of the wrappers is read as a plain map.
pub(super) fn decode(json: &Json) -> Value {
    match json {
        Json::Array(items) => Value::List(items.iter().map(decode).collect()),
        Json::Object(wrapper) => unwrap(wrapper).unwrap_or_else(|| Value::from_json(json)),
        _ => Value::from_json(json),
    }
}

pub(super) fn deserialize_row<'de, D: Deserializer<'de>>(row: D) -> Result<Vec<Value>, D::Error> {
    Ok(Vec::<Json>::deserialize(row)?.iter().map(decode).collect())
}

fn unwrap(wrapper: &Map<String, Json>) -> Option<Value> {
    let (kind, inner) = wrapper.iter().next()?;
    Some(match (&**kind, inner) {
        ("long", _) => Value::Long(inner.as_i64()?),
        ("double", Json::String(text)) => Value::Double(text.parse().ok()?),
        ("map", Json::Object(entries)) => {
            Value::Map(Arc::new(entries.iter().map(|(key, it)| (key.into(), decode(it))).collect()))
        }
        ("opaque", _) => {
            let (class, text, hash, payload) = Deserialize::deserialize(inner).ok()?;
            Value::Opaque(Arc::new(Opaque { class, text, hash, payload, ..Opaque::default() }))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_comes_back_as_itself() {
        let object = Opaque {
            class: "a.B".into(),
            text: "b".into(),
            hash: -7,
            payload: "AA==".into(),
            ..Opaque::default()
        };
        let looks_wrapped = Value::from_json(&json!({"long": 1}));
        let values = Value::from(vec![
            Value::Null,
            Value::Int(-1),
            Value::Long(-1),
            Value::Double(1.0),
            Value::Double(f64::NEG_INFINITY),
            Value::Double(f64::NAN),
            Value::Opaque(Arc::new(object)),
            looks_wrapped,
        ]);
        let sent = encode(&values).to_string();
        assert_eq!(decode(&serde_json::from_str(&sent).expect("JSON")), values);
    }
}
