//! Text of up to 22 bytes, as most keys are, which lies inside its value.
//!
//! Padded with zeros, it is compared and hashed as three numbers. A loop over its bytes would cost
//! a mispredicted branch for nearly every tuple.

use std::hash::{Hash, Hasher};

use super::java_string_hash;

/// A 23rd byte would fit, but seven are copied in two overlapping moves, which stalls the processor.
const CAPACITY: usize = 22;

#[derive(Clone, Copy, Debug, Eq)]
#[repr(C, align(8))]
pub(super) struct ShortText {
    /// UTF-8 followed by zeros.
    padded: [u8; CAPACITY],
    length: Length,
}

/// An enum, so that `Text` and `Value` keep their own tags in its unused values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
#[rustfmt::skip]
enum Length {
    L0, L1, L2, L3, L4, L5, L6, L7, L8, L9, L10, L11, L12, L13, L14, L15, L16, L17, L18, L19, L20,
    L21, L22,
}

#[rustfmt::skip]
const LENGTHS: [Length; CAPACITY + 1] = {
    use Length::*;
    [L0, L1, L2, L3, L4, L5, L6, L7, L8, L9, L10, L11, L12, L13, L14, L15, L16, L17, L18, L19, L20,
     L21, L22]
};

/// No ASCII byte has one of these.
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

/// By number of zeros. Each multiplies Java's hash by 31, which has an inverse in 32 bits.
const UNDO_PADDING: [u32; 32] = {
    const INVERSE_OF_31: u32 = 0xbdef_7bdf;
    let (mut factors, mut zeros) = ([1_u32; 32], 1);
    while zeros < factors.len() {
        factors[zeros] = factors[zeros - 1].wrapping_mul(INVERSE_OF_31);
        zeros += 1;
    }
    factors
};

impl ShortText {
    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        let (length, bytes) = (*LENGTHS.get(text.len())?, text.as_bytes());
        let (head, tail) = match (bytes.first_chunk(), bytes.last_chunk()) {
            (Some(head), Some(tail)) if bytes.len() > 16 => {
                (*head, u64::from_le_bytes(*tail) >> (8 * (24 - bytes.len())))
            }
            _ => (pad(bytes).to_le_bytes(), 0),
        };
        let mut padded = [0; CAPACITY];
        padded[..16].copy_from_slice(&head);
        padded[16..].copy_from_slice(&tail.to_le_bytes()[..6]);
        Some(Self { padded, length })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    /// The padded bytes, little-endian.
    #[inline]
    pub fn words(&self) -> [u64; 3] {
        let word =
            |at: usize| self.padded[at..].first_chunk().map_or(0, |it| u64::from_le_bytes(*it));
        let [.., a, b, c, d, e, f] = self.padded;
        let tail = u64::from(u32::from_le_bytes([a, b, c, d]))
            | u64::from(u16::from_le_bytes([e, f])) << 32;
        [word(0), word(8), tail]
    }

    #[inline]
    pub fn utf8(&self) -> &[u8] {
        &self.padded[..self.len()]
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.utf8()).unwrap_or_default()
    }

    /// Java's `String.hashCode`.
    #[inline(always)]
    pub fn java_hash(&self) -> i32 {
        let [first, second, third] = self.words();
        if (first | second | third) & HIGH_BITS != 0 {
            return java_string_hash(self.as_str());
        }
        let extend = |hash: u32, word| {
            hash.wrapping_mul(31_u32.wrapping_pow(8)).wrapping_add(hash_eight(word))
        };
        let hash = extend(hash_eight(first), second);
        let (hash, hashed) = if self.len() > 16 { (extend(hash, third), 24) } else { (hash, 16) };
        hash.wrapping_mul(UNDO_PADDING[hashed - self.len()]) as i32
    }
}

impl PartialEq for ShortText {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let ([a, b, c], [x, y, z]) = (self.words(), other.words());
        (a ^ x) | (b ^ y) | (c ^ z) == 0 && self.length == other.length
    }
}

impl Hash for ShortText {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.words();
        state.write_u64(first);
        state.write_u64(second ^ third.rotate_left(32));
    }
}

/// Up to 16 bytes as a little-endian number, read in two loads that may overlap.
#[inline]
pub(super) fn pad(bytes: &[u8]) -> u128 {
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
