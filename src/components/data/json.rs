//! Files of JSON rows: one on each line, one after another, or all in one list.

use indexmap::IndexSet;
use serde_json::{Deserializer, Value as Json};

use super::bytes::FileError;
use super::text::{Scanner, find_name};
use crate::components::error::{nearest, shortened};
use crate::components::script::rounds_a_number;
use crate::topology::Value;

pub(super) struct JsonRows {
    pub layout: Layout,
    pub fields: Vec<String>,
    pub has_keys: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Lines,
    /// Objects of several lines each, as `jq` prints them.
    Indented,
    List,
}

impl JsonRows {
    /// Without `fields`, they are the keys that the chunk holds, in the order first seen.
    pub fn open(
        mut scanner: Scanner<'_>,
        layout: Layout,
        fields: Option<&[String]>,
    ) -> Result<Self, FileError> {
        if layout != Layout::List && scanner.switches.real_json {
            refuse_packed_rows(scanner, layout, fields)?;
        }
        let (mut keys, mut first_line) = (IndexSet::new(), None);
        while let Some((line, row)) = layout.next_row(&mut scanner)? {
            first_line.get_or_insert(line);
            if let Json::Object(object) = row {
                keys.extend(object.into_iter().map(|(key, _)| key));
            }
        }
        let (keys, line): (Vec<String>, _) = (keys.into_iter().collect(), first_line.unwrap_or(1));
        let Some(fields) = fields else {
            if keys.is_empty() {
                return Err(FileError::on(line, "no object names the fields", "declare `fields`"));
            }
            return Ok(Self { layout, fields: keys, has_keys: true });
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
        Ok(Self { layout, fields: fields.to_vec(), has_keys: !keys.is_empty() })
    }

    /// Appends the values of the next row. False if the chunk holds no further row.
    pub fn read_row(
        &self,
        scanner: &mut Scanner<'_>,
        values: &mut Vec<Value>,
    ) -> Result<bool, FileError> {
        let Some((line, row)) = self.layout.next_row(scanner)? else { return Ok(false) };
        match row {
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
            other => {
                let (row, fields) = (shortened(&other.to_string()), self.fields.join(", "));
                let help = "each row must be an object, or an array with a value for each field";
                return Err(FileError::on(line, format!("{row} is not a row of [{fields}]"), help));
            }
        }
        Ok(true)
    }
}

impl Layout {
    /// `is_document` if the file's name ends in .json, and so does not promise a row on each line.
    pub fn of(mut scanner: Scanner<'_>, fields: Option<&[String]>, is_document: bool) -> Self {
        let first = scanner.next_line().filter(|_| scanner.switches.real_json);
        let first = first.map_or("", |(_, text)| text.trim());
        if !first.starts_with('[') {
            return if first == "{" { Self::Indented } else { Self::Lines };
        }
        let is_list = match serde_json::from_str::<Vec<Json>>(first) {
            Ok(_) if scanner.next_line().is_some() => false,
            Ok(items) => fields.is_none_or(|fields| are_rows(&items, fields, is_document)),
            Err(error) => error.is_eof(),
        };
        if is_list { Self::List } else { Self::Lines }
    }

    /// With the line on which it begins; `None` if the chunk holds no further whole row.
    fn next_row(self, scanner: &mut Scanner<'_>) -> Result<Option<(u64, Json)>, FileError> {
        if self == Self::Lines {
            let Some((line, text)) = scanner.next_line() else { return Ok(None) };
            let row = serde_json::from_str(text).map_err(|error| {
                let message = format!("not JSON at column {}: {}", error.column(), cause(&error));
                let usual = "write each row as JSON on a line of its own, or put all in one list";
                FileError::on(line, message, remedy(text, &error).unwrap_or(usual))
            })?;
            return checked(line, row, text);
        }
        let mut ahead = *scanner;
        ahead.skip_space();
        let has_row =
            if self == Self::List { enter_item(&mut ahead)? } else { !ahead.rest.is_empty() };
        if !has_row {
            // The next chunk must begin where this row did, unless nothing follows.
            *scanner = if ahead.at_end { ahead } else { *scanner };
            return Ok(None);
        }
        let mut rows = Deserializer::from_str(ahead.rest).into_iter();
        match rows.next() {
            // A number at the end of the chunk may go on in the next.
            Some(Ok(row)) if ahead.at_end || rows.byte_offset() < ahead.rest.len() => {
                let (line, text) = (ahead.line, ahead.skip(rows.byte_offset()));
                *scanner = ahead;
                checked(line, row, text)
            }
            Some(Err(error)) if ahead.at_end || !error.is_eof() => {
                let line = ahead.line + error.line().saturating_sub(1) as u64;
                let start: String =
                    ahead.rest.split_whitespace().flat_map(str::chars).take(40).collect();
                let usual = format!("mend the row that begins `{}`", shortened(&start));
                let help = remedy(ahead.rest, &error).unwrap_or(&usual);
                Err(FileError::on(line, format!("not JSON: {}", cause(&error)), help))
            }
            _ => Ok(None),
        }
    }
}

/// Steps over the bracket or comma before an item of the list. False if none follows in the chunk.
fn enter_item(scanner: &mut Scanner<'_>) -> Result<bool, FileError> {
    let is_at_item = scanner.rest.starts_with(['[', ',']);
    if is_at_item {
        scanner.skip(1);
        scanner.skip_space();
    }
    let is_closed = scanner.rest.starts_with(']');
    if is_closed {
        scanner.skip(1);
        scanner.skip_space();
    }
    let (message, help) = match scanner.rest.is_empty() {
        true if is_closed || !scanner.at_end => return Ok(false),
        true => {
            ("the list of rows is not closed", "end it with `]`, unless the file was cut short")
        }
        false if is_closed => ("more follows the list of rows", "put all rows in one list"),
        false if is_at_item => return Ok(true),
        false => ("not JSON: expected `,` or `]`", "put a comma between two rows"),
    };
    Err(FileError::on(scanner.line, message, help))
}

/// Whether the only array of a file holds rows, rather than the values of one.
fn are_rows(items: &[Json], fields: &[String], is_document: bool) -> bool {
    let is_row = |item: &Json| match item {
        Json::Object(object) => {
            let keys: Vec<_> = object.keys().collect();
            is_document || fields.iter().any(|field| find_name(&keys, field).is_some())
        }
        Json::Array(values) => is_document && values.len() == fields.len(),
        _ => false,
    };
    items.len() != fields.len() || items.iter().all(is_row)
}

/// A file's only object may hold all of the rows, which would else be read as one.
fn refuse_packed_rows(
    mut scanner: Scanner<'_>,
    layout: Layout,
    fields: Option<&[String]>,
) -> Result<(), FileError> {
    let Some((line, Json::Object(object))) = layout.next_row(&mut scanner)? else { return Ok(()) };
    if !scanner.at_end || !scanner.rest.trim().is_empty() {
        return Ok(());
    }
    let is_column = |value: &Json| {
        let cells = value.as_object().filter(|cells| cells.contains_key("0"));
        cells.is_some_and(|cells| cells.keys().all(|index| index.parse::<u64>().is_ok()))
    };
    if !object.is_empty() && object.values().all(is_column) {
        let message = "this holds columns by row number, as pandas writes them, and not rows";
        let help = "write it with `to_json(orient=\"records\")`; if it is one row, put it in `[ ]`";
        return Err(FileError::on(line, message, help));
    }
    let keys: Vec<_> = object.keys().collect();
    let is_row = match fields {
        Some(fields) => fields.iter().all(|field| find_name(&keys, field).is_some()),
        None => keys.len() > 1,
    };
    let holds_rows = |value: &Json| value.get(0).is_some_and(Json::is_object);
    let Some((key, _)) = object.iter().find(|it| !is_row && holds_rows(it.1)) else {
        return Ok(());
    };
    let key = shortened(key);
    let help =
        format!("take them out, as with `jq '.[\"{key}\"]'`; if it is one row, put it in `[ ]`");
    Err(FileError::on(line, format!("the rows seem to stand under the key `{key}`"), help))
}

/// For what people and programs often write in place of JSON, if `text` has that at the error.
fn remedy(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    const REMEDIES: [(&[&str], &str); 4] = [
        (&["NaN", "Infinity"], "JSON has no NaN or Infinity: write null, or put it in quotes"),
        (&["//", "/*", "#"], "JSON has no comments: remove this one"),
        (&["```"], "remove the lines that start with ```, which belong to Markdown"),
        (&["'", "True", "False", "None"], "this looks like Python: write it with `json.dump`"),
    ];
    let line = text.split('\n').nth(error.line().checked_sub(1)?)?;
    let found = line.get(error.column().checked_sub(1)?..)?;
    REMEDIES.iter().find(|it| it.0.iter().any(|start| found.starts_with(start))).map(|it| it.1)
}

/// Without serde_json's place, which counts from the start of the row.
fn cause(error: &serde_json::Error) -> String {
    let full = error.to_string();
    full.rsplit_once(" at line ").map_or(&*full, |(cause, _)| cause).to_owned()
}

fn checked(line: u64, row: Json, text: &str) -> Result<Option<(u64, Json)>, FileError> {
    if rounds_a_number(&row, text) {
        let message = "a whole number is too large for a Java Long, and would be rounded";
        return Err(FileError::on(line, message, "put it in quotes"));
    }
    Ok(Some((line, row)))
}
