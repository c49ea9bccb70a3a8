//! Text of up to 16 bytes, as most keys are.
//!
//! Kept as one padded number, it is found, compared and hashed without a loop, whose end the
//! processor would mispredict for nearly every tuple.

use std::hash::{Hash, Hasher};

use super::java_string_hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShortText {
    /// UTF-8 followed by zeros.
    padded: Aligned,
    length: Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(8))]
struct Aligned([u8; 16]);

/// An enum, so that `Text` and `Value` keep their own tags in its unused values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
#[rustfmt::skip]
enum Length { L0, L1, L2, L3, L4, L5, L6, L7, L8, L9, L10, L11, L12, L13, L14, L15, L16 }

impl Length {
    #[inline(always)]
    #[rustfmt::skip]
    fn new(bytes: usize) -> Option<Self> {
        use Length::*;
        [L0, L1, L2, L3, L4, L5, L6, L7, L8, L9, L10, L11, L12, L13, L14, L15, L16].get(bytes).copied()
    }
}

/// No ASCII byte has one of these.
const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);

/// By length, the mask that keeps so many bytes of a block.
const KEEP_BYTES: [u128; 17] = {
    let (mut masks, mut length) = ([0; 17], 1);
    while length <= 16 {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

/// By length. Each zero of padding multiplies Java's hash by 31, which has an inverse in 32 bits.
const UNDO_PADDING: [u32; 17] = {
    const INVERSE_OF_31: u32 = 0xbdef_7bdf;
    let (mut factors, mut length) = ([1_u32; 17], 16);
    while length > 0 {
        factors[length - 1] = factors[length].wrapping_mul(INVERSE_OF_31);
        length -= 1;
    }
    factors
};

impl ShortText {
    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        Some(Self {
            length: Length::new(text.len())?,
            padded: Aligned(pad(text.as_bytes()).to_le_bytes()),
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    #[inline(always)]
    pub fn block(&self) -> u128 {
        u128::from_le_bytes(self.padded.0)
    }

    #[inline]
    pub fn utf8(&self) -> &[u8] {
        &self.padded.0[..self.len()]
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.utf8()).unwrap_or_default()
    }

    /// Java's `String.hashCode`.
    #[inline(always)]
    pub fn java_hash(&self) -> i32 {
        let block = self.block();
        if block & HIGH_BITS != 0 {
            return self.java_hash_beyond_ascii();
        }
        let first = hash_eight(block as u64).wrapping_mul(31_u32.wrapping_pow(8));
        let with_padding = first.wrapping_add(hash_eight((block >> 64) as u64));
        with_padding.wrapping_mul(UNDO_PADDING[self.len()]) as i32
    }

    #[inline(never)]
    fn java_hash_beyond_ascii(self) -> i32 {
        java_string_hash(self.as_str())
    }

    /// Passes the words that `split_ascii_whitespace` finds in `utf8`. It gives up with `None` at
    /// one that is too long or holds a control character.
    #[inline(always)]
    pub fn split_words(utf8: &[u8], mut take: impl FnMut(Self)) -> Option<()> {
        let mut rest = utf8;
        while !rest.is_empty() {
            let block = match (rest.first_chunk(), utf8.last_chunk()) {
                (Some(block), _) => u128::from_le_bytes(*block),
                (None, Some(tail)) => u128::from_le_bytes(*tail) >> (8 * (16 - rest.len())),
                (None, None) => pad(rest),
            };
            // The lowest bit of this marks the first byte that is a space or below one.
            let ends = block.wrapping_sub(u128::from_le_bytes([b' ' + 1; 16])) & !block & HIGH_BITS;
            let length = Length::new(ends.trailing_zeros() as usize / 8)?;
            rest = match rest.get(length as usize..)? {
                [end, after @ ..] if end.is_ascii_whitespace() => after,
                [] => &[],
                _ => return None,
            };
            if length != Length::L0 {
                take(Self {
                    padded: Aligned((block & KEEP_BYTES[length as usize]).to_le_bytes()),
                    length,
                });
            }
        }
        Some(())
    }
}

impl Hash for ShortText {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(self.block());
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
#[inline(always)]
fn hash_eight(bytes: u64) -> u32 {
    const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    const EVEN_PAIRS: u64 = 0x0000_ffff_0000_ffff;
    let pairs = (bytes & EVEN_BYTES) * 31 + (bytes >> 8 & EVEN_BYTES);
    let fours = (pairs & EVEN_PAIRS) * (31 * 31) + (pairs >> 16 & EVEN_PAIRS);
    (fours as u32).wrapping_mul(31_u32.pow(4)).wrapping_add((fours >> 32) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_those_of_the_standard_library() {
        let whole = " a  bc\tdéf\r\n! x\0 \u{b} sixteen-bytes-16 y seventeen-bytes17 流式\u{a0}😀\u{c}z\u{7f} ";
        let bounds = || whole.char_indices().map(|(at, _)| at).chain([whole.len()]);
        for (start, end) in bounds().flat_map(|end| bounds().map(move |start| (start, end))) {
            let (text, mut words) = (&whole[start.min(end)..end], Vec::new());
            let found = ShortText::split_words(text.as_bytes(), |word| words.push(word));
            let short =
                |word: &str| ShortText::new(word).filter(|_| word.bytes().all(|it| it > b' '));
            assert_eq!(
                found.map(|()| words),
                text.split_ascii_whitespace().map(short).collect(),
                "{text:?}"
            );
        }
    }
}
