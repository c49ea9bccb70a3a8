//! Tuple values as Rhai values, and back.

use std::sync::Arc;

use rhai::{Array, Dynamic, EvalAltResult, Map};

use super::limits::{MAX_BYTES, MAX_NESTING, VALUE_BYTES, too_deep};
use crate::memory::tuple_bytes;
use crate::topology::{Opaque, SavedState, Tuple, Value, Values};

/// Rhai has one integer type, so a `Long` that would fit an `Integer` carries this tag.
const LONG: u8 = 1;

/// In a saved state, an object of this class stands for the tuple whose position is its hash.
const SAVED_TUPLE: &str = "(tuple)";

/// A tuple in a script's hands. It may be kept in `state`, to be acked or anchored to later.
#[derive(Clone)]
pub(super) struct ScriptTuple(pub Arc<Tuple>);

impl ScriptTuple {
    pub fn wrap(tuple: &Tuple) -> Dynamic {
        Dynamic::from(Self(Arc::new(tuple.clone())))
    }

    pub fn field(&mut self, name: &str) -> Result<Dynamic, Box<EvalAltResult>> {
        self.0.value(name).map(to_script).map_err(|error| error.to_string().into())
    }
}

/// Rhai does not look into a tuple, so one that is put into the next could grow without end.
fn count(value: &Value, depth: usize, bytes: &mut usize) -> Result<(), String> {
    *bytes += VALUE_BYTES + value.as_str().map_or(0, str::len);
    match value {
        _ if *bytes > MAX_BYTES => {
            Err(format!("this value holds more than {} MiB of tuples", MAX_BYTES >> 20))
        }
        Value::List(_) | Value::Map(_) if depth >= MAX_NESTING => Err(too_deep()),
        Value::List(items) => items.iter().try_for_each(|item| count(item, depth + 1, bytes)),
        Value::Map(entries) => entries.values().try_for_each(|it| count(it, depth + 1, bytes)),
        _ => Ok(()),
    }
}

/// About what a script's value takes, with the tuples in it.
pub(super) fn held_bytes(value: &Dynamic) -> u64 {
    VALUE_BYTES as u64
        + if let Ok(items) = value.as_array_ref() {
            items.iter().map(held_bytes).sum()
        } else if let Ok(entries) = value.as_map_ref() {
            entries.iter().map(|(key, value)| key.len() as u64 + held_bytes(value)).sum()
        } else if let Some(tuple) = value.read_lock::<ScriptTuple>() {
            tuple_bytes([tuple.0.values()].into_iter())
        } else {
            value.as_immutable_string_ref().map_or(0, |text| text.len() as u64)
        }
}

pub(super) fn long(number: i64) -> Dynamic {
    let mut long = Dynamic::from_int(number);
    long.set_tag(LONG.into());
    long
}

pub(super) fn to_script(value: &Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => Dynamic::from_int((*number).into()),
        Value::Long(number) => long(*number),
        Value::Double(number) => (*number).into(),
        Value::Str(text) => text.as_str().into(),
        Value::List(items) => to_array(items),
        Value::Map(entries) => {
            let entries =
                entries.iter().map(|(key, value)| (key.as_str().into(), to_script(value)));
            Dynamic::from_map(entries.collect())
        }
        Value::Opaque(_) => Dynamic::from(value.clone()),
    }
}

pub(super) fn to_array(values: &[Value]) -> Dynamic {
    Dynamic::from_array(values.iter().map(to_script).collect())
}

/// A script's `state`, for a checkpoint.
pub(super) fn saved(state: &Dynamic) -> Result<SavedState, String> {
    fn save(value: &Dynamic, depth: usize, tuples: &mut Vec<Tuple>) -> Result<Value, String> {
        let mut nested = |item: &Dynamic| save(item, depth + 1, tuples);
        if depth > 2 * MAX_NESTING {
            Err(too_deep())
        } else if let Some(items) = value.read_lock::<Array>() {
            items.iter().map(nested).collect::<Result<_, _>>().map(Value::List)
        } else if let Some(entries) = value.read_lock::<Map>() {
            let entries = entries.iter().map(|(key, it)| Ok((key.to_string(), nested(it)?)));
            entries.collect::<Result<_, _>>().map(|map| Value::Map(Arc::new(map)))
        } else if let Some(tuple) = value.read_lock::<ScriptTuple>() {
            let (class, hash) = (SAVED_TUPLE.to_owned(), tuples.len() as i32);
            tuples.push(Tuple::clone(&tuple.0));
            Ok(Value::Opaque(Arc::new(Opaque { class, hash, ..Opaque::default() })))
        } else {
            Exporter::default().value(value)
        }
    }
    let mut tuples = Vec::new();
    Ok(SavedState { value: save(state, 0, &mut tuples)?, tuples, awaits_acks: true })
}

pub(super) fn restored(state: &SavedState) -> Dynamic {
    fn restore(value: &Value, tuples: &[Tuple]) -> Dynamic {
        match value {
            Value::List(all) => {
                Dynamic::from_array(all.iter().map(|it| restore(it, tuples)).collect())
            }
            Value::Map(all) => {
                let entries =
                    all.iter().map(|(key, it)| (key.as_str().into(), restore(it, tuples)));
                Dynamic::from_map(entries.collect())
            }
            Value::Opaque(it) if it.class == SAVED_TUPLE => {
                tuples.get(it.hash as usize).map_or(Dynamic::UNIT, ScriptTuple::wrap)
            }
            other => to_script(other),
        }
    }
    restore(&state.value, &state.tuples)
}

/// Turns Rhai values into tuple values, and counts the memory that they take.
#[derive(Default)]
pub(super) struct Exporter {
    pub bytes: usize,
    /// Whether what no tuple can hold becomes its text, as the debugger wants it.
    pub lenient: bool,
}

impl Exporter {
    pub fn value(&mut self, value: &Dynamic) -> Result<Value, String> {
        self.nested(value, 0)
    }

    /// The values of a tuple, from a list or from another tuple.
    pub fn values(&mut self, values: &Dynamic) -> Result<Values, String> {
        if let Some(items) = values.read_lock::<Array>() {
            self.items(&items)
        } else if let Some(tuple) = values.read_lock::<ScriptTuple>() {
            Ok(tuple.0.values.clone())
        } else {
            Err(format!("the values must be a list, as in [word, 1], not {}", describe(values)))
        }
    }

    /// Most values are texts and integers, which are made without a `Result` being moved about.
    #[inline]
    pub fn items(&mut self, items: &[Dynamic]) -> Result<Values, String> {
        let mut error = None;
        let values = Values::from_iter(items.iter().map(|item| {
            if let Ok(text) = item.as_immutable_string_ref() {
                self.bytes += VALUE_BYTES + text.len();
                text.as_str().into()
            } else if let (Ok(number), 0) = (item.as_int(), item.tag()) {
                self.bytes += VALUE_BYTES;
                Value::integer(number)
            } else if error.is_none() {
                self.value(item).map_err(|it| error = Some(it)).unwrap_or_default()
            } else {
                Value::Null
            }
        }));
        error.map_or(Ok(values), Err)
    }

    fn nested(&mut self, value: &Dynamic, depth: usize) -> Result<Value, String> {
        self.bytes += VALUE_BYTES;
        Ok(if let Ok(number) = value.as_int() {
            let is_long = u8::try_from(value.tag()) == Ok(LONG);
            if is_long { Value::Long(number) } else { Value::integer(number) }
        } else if let Ok(text) = value.as_immutable_string_ref() {
            self.bytes += text.len();
            text.as_str().into()
        } else if let Ok(number) = value.as_float() {
            number.into()
        } else if let Ok(flag) = value.as_bool() {
            flag.into()
        } else if let Ok(letter) = value.as_char() {
            letter.to_string().into()
        } else if value.is_unit() {
            Value::Null
        } else if depth >= MAX_NESTING {
            return Err(too_deep());
        } else if let Some(items) = value.read_lock::<Array>() {
            Value::List(items.iter().map(|v| self.nested(v, depth + 1)).collect::<Result<_, _>>()?)
        } else if let Some(entries) = value.read_lock::<Map>() {
            let mut map = std::collections::BTreeMap::new();
            for (key, value) in entries.iter() {
                self.bytes += VALUE_BYTES + key.len();
                map.insert(key.as_str().into(), self.nested(value, depth + 1)?);
            }
            Value::Map(Arc::new(map))
        } else if let Some(tuple) = value.read_lock::<ScriptTuple>() {
            // Its values are shared, not copied, so they are checked but not added to `bytes`.
            let (mut checked, mut bytes) = (tuple.0.values().iter().filter(|_| !self.lenient), 0);
            checked.try_for_each(|value| count(value, depth + 1, &mut bytes))?;
            Value::List(tuple.0.values().into())
        } else if let Some(opaque) = value.read_lock::<Value>() {
            opaque.clone()
        } else if self.lenient {
            value.to_string().into()
        } else {
            return Err(format!("a tuple cannot hold {}", describe(value)));
        })
    }
}

/// A value as a message names it.
pub(super) fn describe(value: &Dynamic) -> String {
    if value.is_unit() {
        return "nothing, ()".to_owned();
    }
    let shown = Exporter { bytes: 0, lenient: true }.value(value).unwrap_or_default();
    crate::components::error::shortened(&shown.to_string())
}
