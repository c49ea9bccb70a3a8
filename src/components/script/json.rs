//! `parse_json` and `to_json`. Rhai's own evaluate the text as a script, and write Rust's escapes.

use std::sync::{Arc, LazyLock};

use rhai::{Dynamic, Map, Module};
use serde_json::Value as Json;

use super::convert::{Exporter, describe, to_script};
use crate::topology::Value;

/// A program finds these before the engine's.
pub(super) static FUNCTIONS: LazyLock<Arc<Module>> = LazyLock::new(|| {
    let mut module = Module::new();
    module.set_native_fn("parse_json", |text: &str| Ok(parse(text)?));
    module.set_native_fn("to_json", |value: Dynamic| Ok(json_of(&value)?.to_string()));
    // Rhai's own version for this type would be preferred to the general one.
    module.set_native_fn("to_json", |map: Map| Ok(json_of(&map.into())?.to_string()));
    module.into()
});

fn parse(text: &str) -> Result<Dynamic, String> {
    let json = serde_json::from_str(text)
        .map_err(|error| format!("{} is not JSON: {error}", describe(&text.into())))?;
    if rounds_a_number(&json, text) {
        return Err(format!("{} holds a whole number beyond a Java Long", describe(&text.into())));
    }
    Ok(to_script(&Value::from_json(&json)))
}

fn json_of(value: &Dynamic) -> Result<Json, String> {
    if let Ok(entries) = value.as_map_ref() {
        entries.iter().map(|(key, value)| Ok((key.as_str(), json_of(value)?))).collect()
    } else if let Ok(items) = value.as_array_ref() {
        items.iter().map(json_of).collect()
    } else if let Ok(bytes) = value.as_blob_ref() {
        Ok(bytes.as_slice().into())
    } else {
        let value = Exporter::default().value(value);
        Ok(value.map_err(|cause| format!("cannot write JSON, since {cause}"))?.to_json())
    }
}

/// Whether `text`, which was read as `json`, has a whole number that only a Double could hold.
pub(in crate::components) fn rounds_a_number(json: &Json, text: &str) -> bool {
    let mut digit_runs = text.split(|letter: char| !letter.is_ascii_digit());
    is_beyond_long(json) && digit_runs.any(|run| run.len() >= 19)
}

fn is_beyond_long(json: &Json) -> bool {
    match json {
        Json::Number(it) => {
            !it.is_i64() && it.as_f64().is_some_and(|it| it.abs() >= i64::MAX as f64)
        }
        Json::Array(items) => items.iter().any(is_beyond_long),
        Json::Object(entries) => entries.values().any(is_beyond_long),
        _ => false,
    }
}
