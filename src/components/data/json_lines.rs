//! Files with one JSON object or array on each line.

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::bytes::FileError;
use super::text::{Scanner, find_name};
use crate::components::error::{nearest, shortened};
use crate::topology::Value;

pub(super) struct JsonLines {
    pub fields: Vec<String>,
    pub has_keys: bool,
}

impl JsonLines {
    /// Without `fields`, they are the keys that the chunk holds, in the order first seen.
    pub fn open(mut scanner: Scanner<'_>, fields: Option<&[String]>) -> Result<Self, FileError> {
        let (mut keys, mut first_line) = (IndexSet::new(), None);
        while let Some((line, text)) = scanner.next_line() {
            let is_only_line = *first_line.get_or_insert(line) == line
                && scanner.at_end
                && scanner.rest.trim().is_empty();
            if text.trim() == "[" {
                return Err(whole_list(line));
            }
            match parse(line, text)? {
                Json::Object(object) => keys.extend(object.into_iter().map(|(key, _)| key)),
                Json::Array(items)
                    if scanner.is_strict && is_only_line && are_rows(&items, fields) =>
                {
                    return Err(whole_list(line));
                }
                _ => {}
            }
        }
        let (keys, line): (Vec<String>, _) = (keys.into_iter().collect(), first_line.unwrap_or(1));
        let Some(fields) = fields else {
            if keys.is_empty() {
                return Err(FileError::on(line, "no object names the fields", "declare `fields`"));
            }
            return Ok(Self { fields: keys, has_keys: true });
        };
        let is_missing = |field: &&String| !keys.is_empty() && find_name(&keys, field).is_none();
        if let Some(field) = fields.iter().find(is_missing) {
            let usual = "name keys in `fields`, or end the file's name in .txt to emit whole lines";
            let message =
                format!("no row has the key `{field}`; they have {}", shortened(&keys.join(", ")));
            return Err(FileError::on(
                line,
                message,
                nearest(field, &keys).unwrap_or(usual.into()),
            ));
        }
        Ok(Self { fields: fields.to_vec(), has_keys: !keys.is_empty() })
    }

    /// Appends the values of the next row. False if the chunk holds no further row.
    pub fn read_row(
        &self,
        scanner: &mut Scanner<'_>,
        values: &mut Vec<Value>,
    ) -> Result<bool, FileError> {
        let Some((line, text)) = scanner.next_line() else { return Ok(false) };
        match parse(line, text)? {
            Json::Object(object) => values.extend(self.fields.iter().map(|field| {
                let loosely = || {
                    let spare: Vec<_> =
                        object.keys().filter(|k| !self.fields.contains(k)).collect();
                    object.get(spare[find_name(&spare, field)?])
                };
                object.get(field).or_else(loosely).map_or(Value::Null, Value::from_json)
            })),
            Json::Array(items) if items.len() == self.fields.len() => {
                values.extend(items.iter().map(Value::from_json));
            }
            single if self.fields.len() == 1 && !single.is_array() => {
                values.push(Value::from_json(&single));
            }
            _ => {
                let fields = self.fields.join(", ");
                let help = "each line must be an object, or an array with a value for each field";
                return Err(FileError::on(line, format!("this is not a row of [{fields}]"), help));
            }
        }
        Ok(true)
    }
}

/// Whether these are rows, rather than the values of one.
fn are_rows(items: &[Json], fields: Option<&[String]>) -> bool {
    let is_row = |item: &Json| {
        let Some(object) = item.as_object() else { return false };
        let keys: Vec<_> = object.keys().collect();
        fields.unwrap_or_default().iter().all(|field| find_name(&keys, field).is_some())
    };
    !items.is_empty() && items.iter().all(is_row)
}

fn whole_list(line: u64) -> FileError {
    let help = "write each row on a line of its own, as `jq -c '.[]'` does";
    FileError::on(line, "this is one list of all rows, not JSON lines", help)
}

fn parse(line: u64, text: &str) -> Result<Json, FileError> {
    let json = serde_json::from_str(text).map_err(|error| {
        let full = error.to_string();
        let cause = full.rsplit_once(" at line ").map_or(&*full, |(cause, _)| cause);
        let message = format!("not JSON at column {}: {cause}", error.column());
        FileError::on(line, message, "write each row as one JSON object on a line of its own")
    })?;
    let mut digit_runs = text.split(|letter: char| !letter.is_ascii_digit());
    if is_beyond_long(&json) && digit_runs.any(|run| run.len() >= 19) {
        let message = "a whole number is too large for a Java Long, and would be rounded";
        return Err(FileError::on(line, message, "put it in quotes"));
    }
    Ok(json)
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
