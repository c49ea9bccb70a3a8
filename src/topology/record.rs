//! The keys and values of Kafka records, which are bytes, as values.

use super::Value;
use crate::services::{Bytes, Record};

impl Value {
    /// Text is itself, null is none, and anything else is its JSON: for a Java object, of its fields.
    pub(crate) fn to_record_text(&self) -> Option<String> {
        match self.viewed() {
            Self::Null => None,
            Self::Str(text) => Some(text.as_str().to_owned()),
            other => Some(other.to_json().to_string()),
        }
    }
}

impl Record {
    /// Its key and its value as text. Bytes that are no text are written in hexadecimal.
    pub(crate) fn values(&self) -> [Value; 2] {
        let text = |bytes: &Bytes| match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => text.into(),
            _ => bytes
                .iter()
                .fold("0x".to_owned(), |hex, byte| hex + format!("{byte:02x}").as_str())
                .into(),
        };
        [&self.key, &self.value].map(|bytes| bytes.as_ref().map_or(Value::Null, text))
    }
}
