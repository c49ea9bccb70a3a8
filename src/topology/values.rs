//! The values of one tuple.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;
use std::{fmt, mem, slice};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::Value;

/// An immutable list that is cheap to clone: one or two values lie inline, and more are shared.
pub(crate) struct Values {
    /// More than two values are a list in the first slot. An unused slot is null.
    slots: [Value; 2],
    /// How many slots are values, or `SHARED`.
    used: u8,
    is_inline: bool,
}

const SHARED: u8 = u8::MAX;

impl Values {
    #[inline]
    pub fn len(&self) -> usize {
        if self.used == SHARED { self.deref().len() } else { self.used.into() }
    }

    /// Whether dropping it would free nothing.
    #[inline]
    pub fn is_inline(&self) -> bool {
        self.is_inline
    }

    /// Puts values into an empty list. An array of one or two is written straight to its slots.
    #[inline(always)]
    pub fn fill(&mut self, values: impl IntoIterator<Item = Value>) {
        let mut values = values.into_iter();
        match values.size_hint() {
            (_, Some(..=2)) => {
                let (first, second) = (values.next(), values.next());
                drop(values);
                self.used = u8::from(first.is_some()) + u8::from(second.is_some());
                let (first, second) = (first.unwrap_or_default(), second.unwrap_or_default());
                self.is_inline = first.is_inline() & second.is_inline();
                mem::forget(mem::replace(&mut self.slots[0], first));
                mem::forget(mem::replace(&mut self.slots[1], second));
            }
            (3.., _) => *self = Self::shared(values.collect()),
            _ => *self = Vec::from_iter(values).into(),
        }
    }

    /// Moves the values of `other` into an empty list.
    #[inline(always)]
    pub fn take_from(&mut self, other: &mut Self) {
        mem::forget(mem::replace(self, mem::take(other)));
    }

    /// Copies the values of `other` into an empty list.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        (self.used, self.is_inline) = (other.used, other.is_inline);
        mem::forget(mem::replace(&mut self.slots[0], other.slots[0].clone()));
        mem::forget(mem::replace(&mut self.slots[1], other.slots[1].clone()));
    }

    fn shared(all: Arc<[Value]>) -> Self {
        Self { slots: [Value::List(all), Value::Null], used: SHARED, is_inline: false }
    }
}

impl Clone for Values {
    #[inline]
    fn clone(&self) -> Self {
        Self { slots: [self.slots[0].clone(), self.slots[1].clone()], ..*self }
    }
}

impl Default for Values {
    #[inline]
    fn default() -> Self {
        Self { slots: [Value::Null, Value::Null], used: 0, is_inline: true }
    }
}

impl Deref for Values {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match (self.slots.get(..self.used.into()), &self.slots) {
            (Some(inline), _) => inline,
            (None, [Value::List(all), _]) => all,
            (None, _) => &[],
        }
    }
}

impl FromIterator<Value> for Values {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut all = Self::default();
        all.fill(values);
        all
    }
}

impl IntoIterator for Values {
    type Item = Value;
    type IntoIter = smallvec::IntoIter<[Value; 2]>;

    fn into_iter(self) -> Self::IntoIter {
        match self.used {
            SHARED => SmallVec::from(&*self),
            used => SmallVec::from_buf_and_len(self.slots, used.into()),
        }
        .into_iter()
    }
}

impl<'a> IntoIterator for &'a Values {
    type Item = &'a Value;
    type IntoIter = slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl From<&[Value]> for Values {
    fn from(values: &[Value]) -> Self {
        values.iter().cloned().collect()
    }
}

impl From<Vec<Value>> for Values {
    fn from(values: Vec<Value>) -> Self {
        let length = values.len();
        match length {
            ..=2 => {
                let mut values = values.into_iter();
                let slots = [(); 2].map(|()| values.next().unwrap_or_default());
                Self { is_inline: slots.iter().all(Value::is_inline), slots, used: length as u8 }
            }
            _ => Self::shared(values.into()),
        }
    }
}

impl Borrow<[Value]> for Values {
    #[inline]
    fn borrow(&self) -> &[Value] {
        self
    }
}

impl PartialEq for Values {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Values {}

impl Ord for Values {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl PartialOrd for Values {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Values {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(out)
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(Self::from)
    }
}
