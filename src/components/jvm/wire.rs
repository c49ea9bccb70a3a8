//! Values as tagged bytes, which keeps their Java types. The other half is `Wire.java`.

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex};

use crate::topology::{Anchor, Anchors, Handle, Lineage, Opaque, RootId, TupleId, Value};

/// The host nests less deeply than this.
const MAX_DEPTH: usize = 100;

/// Where the handles of one connection go when they are dropped, which also tells them from others'.
pub(super) type Released = Arc<Mutex<Vec<u64>>>;

#[derive(Debug, thiserror::Error)]
#[error("the JVM sent a damaged message")]
pub(super) struct Damaged;

/// Bytes for the host. Numbers are big-endian.
pub(super) struct Writer<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub released: &'a Released,
}

impl Writer<'_> {
    pub fn tag(&mut self, tag: u8) -> &mut Self {
        self.bytes.push(tag);
        self
    }

    pub fn int(&mut self, number: i32) -> &mut Self {
        self.bytes.extend(number.to_be_bytes());
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.int(count.try_into().unwrap_or(i32::MAX))
    }

    pub fn wide(&mut self, number: u64) -> &mut Self {
        self.bytes.extend(number.to_be_bytes());
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).bytes.extend(text.as_bytes());
        self
    }

    /// Puts the length of what `write` adds before that.
    pub fn sized(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.int(0).bytes.len();
        write(self);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_be_bytes());
    }

    pub fn lineage(&mut self, lineage: &Lineage) {
        self.wide(lineage.id.0).count(lineage.anchors.as_slice().len());
        for anchor in lineage.anchors.as_slice() {
            self.wide(anchor.root.into()).wide(anchor.edge);
        }
    }

    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self.count(values.len()), Self::value)
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Str(text) => self.tag(b'S').text(text),
            Value::Null => self.tag(b'N'),
            Value::Bool(flag) => self.tag(if *flag { b'T' } else { b'F' }),
            Value::Int(number) => self.tag(b'I').int(*number),
            Value::Long(number) => self.tag(b'J').wide(*number as u64),
            Value::Double(number) => self.tag(b'D').wide(number.to_bits()),
            Value::List(items) => self.tag(b'L').values(items),
            Value::Map(entries) => {
                let out = self.tag(b'M').count(entries.len());
                entries.iter().fold(out, |out, (key, value)| out.text(key).value(value))
            }
            Value::Opaque(object) => {
                let handle =
                    object.handle.as_ref().filter(|it| Arc::ptr_eq(&it.released, self.released));
                let [class, text, payload] = match handle {
                    Some(_) => [""; 3],
                    None => [&*object.class, &object.text, &object.payload],
                };
                self.tag(b'O').text(class).text(text).int(object.hash).text("").text(payload);
                self.wide(handle.map_or(0, |it| it.id))
            }
        }
    }
}

/// Bytes from the host.
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub released: &'a Released,
}

impl<'a> Reader<'a> {
    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damaged> {
        let (first, rest) = self.bytes.split_first_chunk().ok_or(Damaged)?;
        self.bytes = rest;
        Ok(*first)
    }

    pub fn tag(&mut self) -> Result<u8, Damaged> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn flag(&mut self) -> Result<bool, Damaged> {
        Ok(self.tag()? != 0)
    }

    pub fn int(&mut self) -> Result<i32, Damaged> {
        self.array().map(i32::from_be_bytes)
    }

    pub fn count(&mut self) -> Result<usize, Damaged> {
        self.int()?.try_into().map_err(|_| Damaged)
    }

    pub fn wide(&mut self) -> Result<u64, Damaged> {
        self.array().map(u64::from_be_bytes)
    }

    pub fn text(&mut self) -> Result<&'a str, Damaged> {
        let length = self.count()?;
        str::from_utf8(self.bytes.split_off(..length).ok_or(Damaged)?).map_err(|_| Damaged)
    }

    pub fn lineage(&mut self) -> Result<Lineage, Damaged> {
        let (id, count) = (TupleId(self.wide()?), self.count()?);
        let mut anchor = || {
            let root = RootId(NonZeroU64::new(self.wide()?).ok_or(Damaged)?);
            Ok(Anchor { root, edge: self.wide()? })
        };
        let anchors = match count {
            1 => Anchors::One(anchor()?),
            _ => (0..count).map(|_| anchor()).collect::<Result<Vec<_>, _>>()?.into(),
        };
        Ok(Lineage { id, anchors })
    }

    #[inline]
    pub fn value(&mut self) -> Result<Value, Damaged> {
        self.nested(0)
    }

    fn nested(&mut self, depth: usize) -> Result<Value, Damaged> {
        Ok(match self.tag()? {
            b'S' => self.text()?.into(),
            b'N' => Value::Null,
            tag @ (b'T' | b'F') => Value::Bool(tag == b'T'),
            b'I' => Value::Int(self.int()?),
            b'J' => Value::Long(self.wide()? as i64),
            b'D' => Value::Double(f64::from_bits(self.wide()?)),
            b'L' if depth < MAX_DEPTH => Value::List(
                (0..self.count()?).map(|_| self.nested(depth + 1)).collect::<Result<_, _>>()?,
            ),
            b'M' if depth < MAX_DEPTH => {
                let entries =
                    (0..self.count()?).map(|_| Ok((self.text()?.into(), self.nested(depth + 1)?)));
                Value::Map(Arc::new(entries.collect::<Result<_, _>>()?))
            }
            b'O' => Value::Opaque(Arc::new(Opaque {
                class: self.text()?.into(),
                text: self.text()?.into(),
                hash: self.int()?,
                view: self.text()?.into(),
                payload: self.text()?.into(),
                handle: Some(self.wide()?)
                    .filter(|&id| id != 0)
                    .map(|id| Arc::new(Handle { id, released: Arc::clone(self.released) })),
            })),
            _ => return Err(Damaged),
        })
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

    fn written(value: &Value, released: &Released) -> Vec<u8> {
        let mut bytes = Vec::new();
        Writer { bytes: &mut bytes, released }.value(value);
        bytes
    }

    #[test]
    fn every_type_survives_and_no_cut_value_is_taken_for_whole() {
        let json = Value::from_json(&serde_json::json!({"é": [null, true, false, -1, 1.5, "😀"]}));
        let opaque = Opaque { class: "A".into(), text: "a".into(), hash: -3, ..Opaque::default() };
        let message = list([json, Value::Long(-1), Value::Opaque(Arc::new(opaque))]);
        let released = &Released::default();
        let bytes = written(&message, released);
        assert_eq!(Reader { bytes: &bytes, released }.value().unwrap(), message);
        assert!(
            (0..bytes.len()).all(|cut| Reader { bytes: &bytes[..cut], released }.value().is_err())
        );
    }

    #[test]
    fn a_handle_is_released_when_its_last_copy_goes_and_means_nothing_to_another_run() {
        let (own, other) = (&Released::default(), &Released::default());
        let handle = Some(Arc::new(Handle { id: 7, released: Arc::clone(own) }));
        let value = Value::Opaque(Arc::new(Opaque { handle, ..Opaque::default() }));
        assert!(written(&value, own).ends_with(&7_u64.to_be_bytes()));
        assert!(written(&value, other).ends_with(&0_u64.to_be_bytes()));
        let copy = value.clone();
        drop(value);
        assert!(own.lock().unwrap().is_empty());
        drop(copy);
        assert_eq!(*own.lock().unwrap(), [7]);
    }
}
