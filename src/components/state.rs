//! The values that components show as their state.

use std::sync::Arc;

use crate::topology::{Tuple, Value};

pub(super) fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Map(Arc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
}

pub(super) fn number(count: impl TryInto<i64>) -> Value {
    Value::integer(count.try_into().unwrap_or(i64::MAX))
}

/// A list with the values of each tuple.
pub(super) fn tuples<'a>(tuples: impl IntoIterator<Item = &'a Tuple>) -> Value {
    Value::List(tuples.into_iter().map(|tuple| Value::List(tuple.values().into())).collect())
}
