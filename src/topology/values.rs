//! The values of one tuple.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::mem::{self, ManuallyDrop};
use std::ops::Deref;
use std::sync::Arc;
use std::{fmt, slice};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;

/// An immutable list that is cheap to clone: one or two values lie inline, and more are shared.
#[derive(Default)]
pub(crate) struct Values {
    /// More than two values are a list in the first slot. An unused slot is null.
    slots: ManuallyDrop<[Value; 2]>,
    /// How many slots are values, or `SHARED`.
    used: u8,
    /// Most lists own none, and this is much cheaper to ask than each slot.
    owns_memory: bool,
}

const SHARED: u8 = u8::MAX;

impl Values {
    #[inline]
    pub fn len(&self) -> usize {
        if self.used == SHARED { self.deref().len() } else { self.used.into() }
    }

    #[inline]
    pub fn owns_memory(&self) -> bool {
        self.owns_memory
    }

    /// Puts values into an empty list. An array of one or two is written straight to its slots.
    #[inline(always)]
    pub fn fill(&mut self, values: impl IntoIterator<Item = Value>) {
        let mut values = values.into_iter();
        match values.size_hint() {
            (least @ ..=2, Some(most)) if least == most => {
                let (first, second) = (values.next(), values.next());
                drop(values);
                self.used = u8::from(first.is_some()) + u8::from(second.is_some());
                let (first, second) = (first.unwrap_or_default(), second.unwrap_or_default());
                self.owns_memory = !(first.is_inline() & second.is_inline());
                self.slots = ManuallyDrop::new([first, second]);
            }
            (3.., _) => *self = Self::shared(values.collect()),
            _ => *self = Vec::from_iter(values).into(),
        }
    }

    /// Moves the values of `other` into an empty list, without the detour that `=` takes.
    #[inline(always)]
    pub fn take_from(&mut self, other: &mut Self) {
        (self.used, self.owns_memory) = (other.used, other.owns_memory);
        self.slots = mem::take(&mut other.slots);
        (other.used, other.owns_memory) = (0, false);
    }

    /// Copies the values of `other` into an empty list.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        (self.used, self.owns_memory) = (other.used, other.owns_memory);
        mem::forget(mem::replace(&mut self.slots[0], other.slots[0].clone()));
        mem::forget(mem::replace(&mut self.slots[1], other.slots[1].clone()));
    }

    fn shared(all: Arc<[Value]>) -> Self {
        let slots = ManuallyDrop::new([Value::List(all), Value::Null]);
        Self { slots, used: SHARED, owns_memory: true }
    }

    #[inline(never)]
    fn free(&mut self) {
        *self.slots = Default::default();
    }
}

impl Drop for Values {
    #[inline]
    fn drop(&mut self) {
        if self.owns_memory {
            self.free();
        }
    }
}

impl Clone for Values {
    #[inline(always)]
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.copy_from(self);
        copy
    }
}

impl Deref for Values {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match (self.slots.get(..self.used.into()), &*self.slots) {
            (Some(inline), _) => inline,
            (None, [Value::List(all), _]) => all,
            (None, _) => &[],
        }
    }
}

impl FromIterator<Value> for Values {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut all = Self::default();
        all.fill(values);
        all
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
    #[inline]
    fn from(values: &[Value]) -> Self {
        values.iter().cloned().collect()
    }
}

impl From<Vec<Value>> for Values {
    fn from(mut values: Vec<Value>) -> Self {
        if values.len() > 2 {
            return Self::shared(values.into());
        }
        let (used, owns_memory) = (values.len() as u8, !values.iter().all(Value::is_inline));
        values.resize(2, Value::Null);
        Self { slots: ManuallyDrop::new(values.try_into().unwrap_or_default()), used, owns_memory }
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

#[test]
fn any_iterator_gives_its_values_and_none_after_its_end() {
    for length in 0..5 {
        let all = Vec::from_iter((0..length).map(|it| Value::from("x".repeat(it * 9))));
        assert_eq!(*Values::from_iter(all.clone()), *all);
        assert_eq!(*Values::from_iter(all.iter().filter(|_| true).cloned()), *all);
    }
    let resumes = [None, Some(Value::Int(1))].into_iter().map_while(|it| it);
    assert_eq!(Values::from_iter(resumes).len(), 0);
}
