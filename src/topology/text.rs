//! The strings inside tuples.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::java_string_hash;

/// An immutable string that is cheap to clone. It dereferences to `str`.
// Most keys are short. Kept as one padded number, they are compared and hashed without a loop,
// whose end the processor would mispredict for nearly every tuple.
#[derive(Clone, PartialEq, Eq)]
pub struct Text(Repr);

#[derive(Clone, PartialEq, Eq)]
enum Repr {
    Short(u8, Padded),
    /// Always longer than a short one can be.
    Long(Arc<str>),
}

/// UTF-8 followed by zeros.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(8))]
struct Padded([u8; 16]);

/// No ASCII byte has one of these.
const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);

impl Text {
    /// The string.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Short(length, padded) => {
                str::from_utf8(&padded.0[..usize::from(*length)]).unwrap_or_default()
            }
            Repr::Long(text) => text,
        }
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Short(length, padded) => &padded.0[..usize::from(*length)],
            Repr::Long(text) => text.as_bytes(),
        }
    }

    #[inline]
    pub(super) fn is_inline(&self) -> bool {
        matches!(self.0, Repr::Short(..))
    }

    /// Passes the length, and the bytes as little-endian pairs of words with zeros at the end.
    #[inline]
    pub(crate) fn for_each_block(&self, mut take: impl FnMut(usize, u128)) {
        match &self.0 {
            Repr::Short(length, padded) => take((*length).into(), u128::from_le_bytes(padded.0)),
            Repr::Long(text) => text.as_bytes().chunks(16).for_each(|it| take(text.len(), pad(it))),
        }
    }

    /// Java's `String.hashCode`.
    #[inline]
    pub(crate) fn java_hash(&self) -> i32 {
        match &self.0 {
            Repr::Short(length @ 1.., padded) if u128::from_le_bytes(padded.0) & HIGH_BITS == 0 => {
                // Leading zeros add nothing to the hash, so the padding moves to the front.
                let bytes = u128::from_le_bytes(padded.0) << (8 * (16 - length));
                let first = hash_eight(bytes as u64).wrapping_mul(31_u32.wrapping_pow(8));
                first.wrapping_add(hash_eight((bytes >> 64) as u64)) as i32
            }
            _ => java_string_hash(self.as_str()),
        }
    }
}

/// Up to 16 bytes as a little-endian number, read in two loads that may overlap.
#[inline]
fn pad(bytes: &[u8]) -> u128 {
    let length = bytes.len();
    if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let (head, tail) = (u64::from_le_bytes(*head), u64::from_le_bytes(*tail));
        u128::from(head) | u128::from(tail) << (8 * (length - 8))
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let (head, tail) = (u32::from_le_bytes(*head), u32::from_le_bytes(*tail));
        (u64::from(head) | u64::from(tail) << (8 * (length - 4))).into()
    } else {
        let placed = |at: usize| bytes.get(at).map_or(0, |&byte| u32::from(byte) << (8 * at));
        (placed(0) | placed(length / 2) | placed(length.saturating_sub(1))).into()
    }
}

/// Java's hash of eight ASCII bytes: neighbours combine into pairs, then fours, within one word.
#[inline]
fn hash_eight(bytes: u64) -> u32 {
    const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    const EVEN_PAIRS: u64 = 0x0000_ffff_0000_ffff;
    let pairs = (bytes & EVEN_BYTES) * 31 + (bytes >> 8 & EVEN_BYTES);
    let fours = (pairs & EVEN_PAIRS) * (31 * 31) + (pairs >> 16 & EVEN_PAIRS);
    (fours as u32).wrapping_mul(31_u32.pow(4)).wrapping_add((fours >> 32) as u32)
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Self {
        Self(match text.len() {
            length @ 0..=16 => {
                Repr::Short(length as u8, Padded(pad(text.as_bytes()).to_le_bytes()))
            }
            _ => Repr::Long(text.into()),
        })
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
        self.bytes().cmp(other.bytes())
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
            Repr::Short(_, padded) => state.write_u128(u128::from_le_bytes(padded.0)),
            Repr::Long(text) => text.hash(state),
        }
    }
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

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_keeps_its_text_and_its_java_hash() {
        for whole in [
            "~polygenelubricants~\0zz",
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
