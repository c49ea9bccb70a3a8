//! Values as tagged bytes, which keeps their Java types. The other half is `Wire.java`.

use std::io::{self, Read};
use std::sync::Arc;

use crate::components::error::shortened;
use crate::topology::{Opaque, Value};

const MARK: u8 = 0xf7;
const MAX_FRAME_BYTES: u32 = 64 << 20;
/// The host nests less deeply than this.
const MAX_DEPTH: usize = 100;

/// What a frame asks of the host.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Kind {
    Call = b'C',
    /// The stack of a call that does not return.
    Where = b'W',
    Abandon = b'A',
}

pub(super) fn frame(kind: Kind, channel: i32, message: &Value) -> Vec<u8> {
    let mut body = Vec::new();
    encode(message, &mut body);
    [&[kind as u8][..], &channel.to_be_bytes(), &(body.len() as u32).to_be_bytes(), &body].concat()
}

fn encode(value: &Value, out: &mut Vec<u8>) {
    let mut tagged = |tag: u8, bytes: &[u8]| out.extend([tag].iter().chain(bytes));
    match value {
        Value::Null => tagged(b'N', &[]),
        Value::Bool(flag) => tagged(if *flag { b'T' } else { b'F' }, &[]),
        Value::Int(number) => tagged(b'I', &number.to_be_bytes()),
        Value::Long(number) => tagged(b'J', &number.to_be_bytes()),
        Value::Double(number) => tagged(b'D', &number.to_be_bytes()),
        Value::Str(text) => {
            tagged(b'S', &[]);
            encode_text(text, out);
        }
        Value::List(items) => {
            tagged(b'L', &(items.len() as u32).to_be_bytes());
            items.iter().for_each(|item| encode(item, out));
        }
        Value::Map(entries) => {
            tagged(b'M', &(entries.len() as u32).to_be_bytes());
            for (key, value) in entries.iter() {
                encode_text(key, out);
                encode(value, out);
            }
        }
        Value::Opaque(object) => {
            tagged(b'O', &[]);
            encode_text(&object.class, out);
            encode_text(&object.text, out);
            out.extend(object.hash.to_be_bytes());
            encode_text(&object.payload, out);
        }
    }
}

fn encode_text(text: &str, out: &mut Vec<u8>) {
    out.extend((text.len() as u32).to_be_bytes());
    out.extend(text.as_bytes());
}

pub(super) struct Frame {
    pub channel: i32,
    pub message: Value,
    pub bytes: usize,
}

/// Fails with `UnexpectedEof` when the JVM has ended.
pub(super) fn read_frame(input: &mut impl io::BufRead) -> io::Result<Frame> {
    if let stray @ [first, ..] = input.fill_buf()?
        && *first != MARK
    {
        let text = shortened(String::from_utf8_lossy(stray).trim_end());
        return Err(io::Error::other(format!("wrote `{text}` past System.out to its real output")));
    }
    let [_mark] = array(input)?;
    let (channel, length) = (i32::from_be_bytes(array(input)?), u32::from_be_bytes(array(input)?));
    if length > MAX_FRAME_BYTES {
        let problem =
            format!("sent a tuple or an object of more than {} MiB", MAX_FRAME_BYTES >> 20);
        return Err(io::Error::other(problem));
    }
    let message = decode(&mut input.take(length.into()), 0)?;
    Ok(Frame { channel, message, bytes: length as usize })
}

fn array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn decode(input: &mut impl Read, depth: usize) -> io::Result<Value> {
    Ok(match array(input)? {
        [b'N'] => Value::Null,
        [tag @ (b'T' | b'F')] => Value::Bool(tag == b'T'),
        [b'I'] => Value::Int(i32::from_be_bytes(array(input)?)),
        [b'J'] => Value::Long(i64::from_be_bytes(array(input)?)),
        [b'D'] => Value::Double(f64::from_be_bytes(array(input)?)),
        [b'S'] => decode_text(input)?.into(),
        [b'L'] if depth < MAX_DEPTH => {
            let items = (0..u32::from_be_bytes(array(input)?)).map(|_| decode(input, depth + 1));
            Value::List(items.collect::<io::Result<_>>()?)
        }
        [b'M'] if depth < MAX_DEPTH => {
            let count = u32::from_be_bytes(array(input)?);
            let entries = (0..count).map(|_| Ok((decode_text(input)?, decode(input, depth + 1)?)));
            Value::Map(Arc::new(entries.collect::<io::Result<_>>()?))
        }
        [b'O'] => Value::Opaque(Arc::new(Opaque {
            class: decode_text(input)?,
            text: decode_text(input)?,
            hash: i32::from_be_bytes(array(input)?),
            payload: decode_text(input)?,
        })),
        _ => return Err(io::Error::other("sent a damaged message")),
    })
}

fn decode_text(input: &mut impl Read) -> io::Result<String> {
    let (length, mut text) = (u32::from_be_bytes(array(input)?), String::new());
    match input.take(length.into()).read_to_string(&mut text)? == length as usize {
        true => Ok(text),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// Reads the host's messages, in which whatever is absent counts as empty.
pub(super) trait Parts {
    fn items(&self) -> &[Value];
    fn part(&self, key: &str) -> &Value;
    fn text(&self) -> String;

    fn texts(&self) -> Vec<String> {
        self.items().iter().map(Value::text).collect()
    }
}

impl Parts for Value {
    fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    fn part(&self, key: &str) -> &Value {
        static ABSENT: Value = Value::Null;
        if let Self::Map(entries) = self { entries.get(key).unwrap_or(&ABSENT) } else { &ABSENT }
    }

    fn text(&self) -> String {
        self.as_str().unwrap_or_default().to_owned()
    }
}

pub(super) fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::List(items.into_iter().map(Into::into).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_host(message: &Value) -> Vec<u8> {
        [&[MARK], &frame(Kind::Call, 7, message)[1..]].concat()
    }

    #[test]
    fn every_type_survives_and_no_cut_frame_is_taken_for_whole() {
        let json = Value::from_json(&serde_json::json!({"é": [null, true, false, -1, 1.5, "😀"]}));
        let opaque = Opaque { class: "A".into(), text: "a".into(), hash: -3, payload: "#1".into() };
        let message = list([json, Value::Long(-1), Value::Opaque(Arc::new(opaque))]);
        let bytes = from_host(&message);
        let frame = read_frame(&mut &bytes[..]).unwrap();
        assert_eq!((frame.channel, frame.message), (7, message));
        assert!((0..bytes.len()).all(|cut| read_frame(&mut &bytes[..cut]).is_err()));
    }

    #[test]
    fn stray_output_is_quoted() {
        let error = read_frame(&mut &b"Agent started\n"[..]).err().unwrap();
        assert!(error.to_string().starts_with("wrote `Agent started`"));
    }
}
