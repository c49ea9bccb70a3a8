//! The strings inside tuples.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::java_string_hash;
use super::short_text::{ShortText, pad};

/// An immutable string that is cheap to clone. It dereferences to `str`.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct Text(Repr);

#[derive(Clone, PartialEq, Eq)]
enum Repr {
    Short(ShortText),
    /// Always longer than a short one can be.
    Long(Arc<str>),
}

impl Text {
    /// The string.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Short(short) => short.as_str(),
            Repr::Long(text) => text,
        }
    }

    /// Faster than going through `as_str`, which checks the UTF-8 of a short text.
    #[inline]
    pub(crate) fn utf8(&self) -> &[u8] {
        match &self.0 {
            Repr::Short(short) => short.utf8(),
            Repr::Long(text) => text.as_bytes(),
        }
    }

    /// Whether it is short enough to lie inside its value.
    #[inline]
    pub(crate) fn is_inline(&self) -> bool {
        matches!(self.0, Repr::Short(_))
    }

    /// Passes the length, and the bytes as little-endian pairs of words with zeros at the end.
    #[inline]
    pub(crate) fn for_each_block(&self, mut take: impl FnMut(usize, u128)) {
        match &self.0 {
            Repr::Short(short) => {
                let [first, second, third] = short.words().map(u128::from);
                take(short.len(), first | second << 64);
                if short.len() > 16 {
                    take(short.len(), third);
                }
            }
            Repr::Long(text) => text.as_bytes().chunks(16).for_each(|it| take(text.len(), pad(it))),
        }
    }

    /// Java's `String.hashCode`.
    #[inline(always)]
    pub(crate) fn java_hash(&self) -> i32 {
        match &self.0 {
            Repr::Short(short) => short.java_hash(),
            Repr::Long(text) => java_string_hash(text),
        }
    }
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Self {
        Self(ShortText::new(text).map_or_else(|| Repr::Long(text.into()), Repr::Short))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Text {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.utf8().cmp(other.utf8())
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Text {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Short(short) => short.hash(state),
            Repr::Long(text) => hash_long(text, state),
        }
    }
}

#[inline(never)]
fn hash_long(text: &str, state: &mut impl Hasher) {
    text.hash(state);
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_keeps_its_text_and_its_java_hash() {
        for whole in [
            "~polygenelubricants~\0zz and more",
            "\u{7f}\u{7f}\u{7f}\u{7f}\u{7f}\u{7f}\u{7f}\u{7f}\0\0",
            "é流式😀计算 naïve",
        ] {
            for (end, _) in whole.char_indices() {
                let (plain, text) = (&whole[..end], Text::from(&whole[..end]));
                assert_eq!((text.as_str(), text.java_hash()), (plain, java_string_hash(plain)));
                assert!(text < Text::from(whole) && text != Text::from(whole));
            }
        }
    }
}
