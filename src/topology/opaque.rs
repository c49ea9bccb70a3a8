//! Java objects that have no [`Value`] of their own.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::Value;

/// A Java object, as it was when it was emitted. Two are equal if their class, text and hash are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Opaque {
    pub(crate) class: String,
    /// What `toString` gave.
    pub(crate) text: String,
    /// What `hashCode` gave.
    pub(crate) hash: i32,
    /// Whatever another JVM needs to get the object back; may be empty.
    pub(crate) payload: String,
    /// What expressions see, as JSON, which is parsed only if they look. May be empty.
    #[serde(skip)]
    pub(crate) view: String,
    #[serde(skip)]
    pub(crate) handle: Option<Arc<Handle>>,
}

/// Keeps the object itself alive in its JVM.
#[derive(Debug)]
pub(crate) struct Handle {
    pub id: u64,
    /// The ids that the JVM may forget.
    pub released: Arc<Mutex<Vec<u64>>>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Ok(mut released) = self.released.lock() {
            released.push(self.id);
        }
    }
}

impl Opaque {
    fn identity(&self) -> (&str, &str, i32) {
        (&self.class, &self.text, self.hash)
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Opaque {}

impl PartialOrd for Opaque {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Opaque {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl std::hash::Hash for Opaque {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Value {
    /// As an expression sees it: each Java object is a number, a text, a list or a map of its fields.
    pub(crate) fn viewed(&self) -> Self {
        match self {
            Self::Opaque(object) => serde_json::from_str(&object.view)
                .map_or_else(|_| self.clone(), |json| Self::from_json(&json)),
            Self::List(items) => Self::List(items.iter().map(Self::viewed).collect()),
            Self::Map(entries) => Self::Map(Arc::new(
                entries.iter().map(|(key, value)| (key.clone(), value.viewed())).collect(),
            )),
            _ => self.clone(),
        }
    }

    /// Such that Java objects are equal if their classes and fields are. Most classes have no
    /// `toString` or `hashCode` that would tell.
    pub(crate) fn by_fields(&self) -> Self {
        match self {
            Self::Opaque(object) if !object.view.is_empty() => {
                let viewed = self.viewed();
                let text = viewed.as_str().map_or_else(|| viewed.to_string(), str::to_owned);
                let (class, hash) = (object.class.clone(), Self::from(&*text).java_hash());
                Self::Opaque(Arc::new(Opaque { class, text, hash, ..Opaque::default() }))
            }
            Self::List(items) => Self::List(items.iter().map(Self::by_fields).collect()),
            Self::Map(entries) => Self::Map(Arc::new(
                entries.iter().map(|(key, value)| (key.clone(), value.by_fields())).collect(),
            )),
            _ => self.clone(),
        }
    }

    /// Whether two rows are equal, or would be but for Java objects that were made anew.
    pub(crate) fn are_alike(one: &[Self], other: &[Self]) -> bool {
        let is_alike = |(a, b): (&Self, &Self)| a == b || a.by_fields() == b.by_fields();
        one.len() == other.len() && one.iter().zip(other).all(is_alike)
    }

    /// Whether it holds a Java object whose fields are known.
    pub(crate) fn holds_object(&self) -> bool {
        match self {
            Self::Opaque(object) => !object.view.is_empty(),
            Self::List(items) => items.iter().any(Self::holds_object),
            Self::Map(entries) => entries.values().any(Self::holds_object),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_compare_by_class_and_fields_whatever_their_text_and_hash() {
        let object = |class: &str, hash, view: &str| {
            let (class, text, view) = (class.into(), format!("A@{hash}"), view.into());
            let object = Opaque { class, text, hash, view, ..Opaque::default() };
            Value::from(vec![Value::Opaque(object.into())]).by_fields()
        };
        let first = object("A", 1, r#"{"m":2,"n":1}"#);
        assert_eq!(first, object("A", 2, r#"{"n":1,"m":2}"#));
        assert_ne!(first, object("A", 1, r#"{"m":2,"n":-999}"#));
        assert_ne!(first, object("B", 1, r#"{"m":2,"n":1}"#));
        assert_ne!(object("A", 1, ""), object("A", 2, ""));
    }
}
