//! Multilang messages on the wire: JSON, and then a line that says `end`.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use serde_json::Value as Json;

use crate::components::error::shortened;
use crate::topology::{Opaque, Value};

const MAX_FRAME_BYTES: usize = 16 << 20;
const BIG_INTEGER: &str = "java.math.BigInteger";
/// Stands for a NaN, which `Json` cannot hold. It starts with a character that Unicode reserves
/// for a program's internal use.
const NAN: &str = "\u{fdd0}NaN";
const NAN_IN_JSON: &str = "\"\u{fdd0}NaN\"";

#[derive(Debug, thiserror::Error)]
pub(crate) enum FrameError {
    #[error(
        "wrote `{0}` to stdout, which is for multilang messages only: print to stderr, or use `log`"
    )]
    Stray(String),
    #[error("sent broken JSON ({cause}): `{text}`")]
    Broken { text: String, cause: serde_json::Error },
    #[error("sent more than {} MiB without a line that says `end`", MAX_FRAME_BYTES >> 20)]
    TooLong,
    #[error("closed its output in the middle of a message: `{0}`")]
    CutShort(String),
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

/// The next message and its size in bytes; `None` at the end of the input.
pub(crate) fn read_frame(input: &mut impl BufRead) -> Result<Option<(Json, usize)>, FrameError> {
    let (mut frame, mut input) = (Vec::new(), input.take(MAX_FRAME_BYTES as u64));
    let quote = |bytes: &[u8]| shortened(&String::from_utf8_lossy(bytes.trim_ascii()));
    loop {
        let start = frame.len();
        if input.read_until(b'\n', &mut frame)? == 0 {
            return match input.limit() {
                0 => Err(FrameError::TooLong),
                _ if frame.is_empty() => Ok(None),
                _ => Err(FrameError::CutShort(quote(&frame))),
            };
        }
        let (before, line) = frame.split_at(start);
        match line.trim_ascii() {
            b"end" => {
                let broken = |cause| FrameError::Broken { text: quote(before), cause };
                return Ok(Some((parse(before).map_err(broken)?, start)));
            }
            [] => frame.truncate(start),
            [b'{' | b'[', ..] => {}
            // Known at once, where waiting for `end` might take for ever.
            stray if start == 0 => return Err(FrameError::Stray(quote(stray))),
            _ => {}
        }
    }
}

pub(crate) fn frame(message: &Json) -> Vec<u8> {
    format!("{message}\nend\n").replace(NAN_IN_JSON, "NaN").into_bytes()
}

/// Python writes `NaN` and `Infinity` without quotes. Storm's parser reads the first as a number,
/// and the second as text.
fn parse(bytes: &[u8]) -> serde_json::Result<Json> {
    serde_json::from_slice(bytes).or_else(|error| {
        let (mut strict, mut rest, mut in_text) = (Vec::new(), bytes, false);
        let words =
            [("NaN", NAN_IN_JSON), ("Infinity", "\"Infinity\""), ("-Infinity", "\"-Infinity\"")];
        while let [first, ..] = rest {
            let word = words.iter().find(|it| !in_text && rest.starts_with(it.0.as_bytes()));
            let length =
                word.map_or(if *first == b'\\' { rest.len().min(2) } else { 1 }, |it| it.0.len());
            in_text ^= *first == b'"';
            strict.extend(word.map_or(&rest[..length], |it| it.1.as_bytes()));
            rest = &rest[length..];
        }
        serde_json::from_slice(&strict).map_err(|_| error)
    })
}

/// A value of a message. An unsigned 64-bit id must come back exactly, so it is no `Double`.
pub(crate) fn read_value(json: &Json) -> Value {
    match json {
        Json::String(text) if text == NAN => Value::Double(f64::NAN),
        Json::Number(number) if let Some(number) = number.as_u64().filter(|_| !json.is_i64()) => {
            let hash = ((number >> 32) as i32).wrapping_mul(31).wrapping_add(number as i32);
            let (class, text) = (BIG_INTEGER.to_owned(), number.to_string());
            Value::Opaque(Arc::new(Opaque { class, text, hash, ..Opaque::default() }))
        }
        Json::Array(items) => Value::List(items.iter().map(read_value).collect()),
        Json::Object(entries) => Value::Map(Arc::new(
            entries.iter().map(|(key, it)| (key.into(), read_value(it))).collect(),
        )),
        _ => Value::from_json(json),
    }
}

/// A value for a message. Storm writes a NaN as it is, and null for an infinity.
pub(crate) fn write_value(value: &Value) -> Json {
    match value {
        Value::Double(number) if number.is_nan() => NAN.into(),
        Value::Double(number) if number.is_infinite() => Json::Null,
        Value::Opaque(big)
            if big.class == BIG_INTEGER
                && let Ok(number) = big.text.parse::<u64>() =>
        {
            number.into()
        }
        Value::List(items) => items.iter().map(write_value).collect(),
        Value::Map(entries) => {
            entries.iter().map(|(key, it)| (key.clone(), write_value(it))).collect()
        }
        _ => value.to_json(),
    }
}
