//! The two tasks between which a partial key grouping chooses.

use smallvec::SmallVec;

use super::KeyHash;
use crate::topology::{Value, java_list_hash};

impl KeyHash {
    /// Two task indices. JStorm keeps the rule of Storm 1, by which they may be equal.
    pub fn partial_key_candidates(
        self,
        values: &[Value],
        key: &[usize],
        tasks: usize,
    ) -> [usize; 2] {
        let bytes: SmallVec<[u8; 16]> = match (key, values) {
            // Without fields, the grouping takes the text of the first value.
            ([], [Value::Str(text), ..]) => text.bytes().collect(),
            ([], [first, ..]) => first.to_string().bytes().collect(),
            _ => key.iter().flat_map(|&at| values[at].java_hash().to_be_bytes()).collect(),
        };
        if self == Self::JStorm {
            let index = |seed| (murmur3_128(&bytes, seed).unsigned_abs() % tasks as u64) as usize;
            return [index(13), index(17)];
        }
        let seed = java_list_hash(bytes.iter().map(|&byte| i32::from(byte as i8)));
        let mut random = java_random(seed.into(), tasks as u64);
        let (first, second) = (random() as usize, random() as usize);
        [first, if first == second { (second + 1) % tasks } else { second }]
    }
}

/// The low half of MurmurHash3's 128 bits, in its variant for 64-bit machines.
fn murmur3_128(bytes: &[u8], seed: u64) -> i64 {
    const C1: u64 = 0x87c3_7b91_1142_53d5;
    const C2: u64 = 0x4cf5_ad43_2745_937f;
    let (mut low, mut high) = (seed, seed);
    for block in bytes.chunks(16) {
        let words = block.iter().rev().fold(0, |words, &byte| words << 8 | u128::from(byte));
        let is_whole = block.len() == 16;
        low ^= (words as u64).wrapping_mul(C1).rotate_left(31).wrapping_mul(C2);
        if is_whole {
            low = low.rotate_left(27).wrapping_add(high).wrapping_mul(5).wrapping_add(0x52dc_e729);
        }
        high ^= ((words >> 64) as u64).wrapping_mul(C2).rotate_left(33).wrapping_mul(C1);
        if is_whole {
            high = high.rotate_left(31).wrapping_add(low).wrapping_mul(5).wrapping_add(0x3849_5ab5);
        }
    }
    let avalanche = |mut bits: u64| {
        bits = (bits ^ (bits >> 33)).wrapping_mul(0xff51_afd7_ed55_8ccd);
        bits = (bits ^ (bits >> 33)).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
        bits ^ (bits >> 33)
    };
    let [low, high] = [low, high].map(|half| half ^ bytes.len() as u64);
    let low = low.wrapping_add(high);
    avalanche(low).wrapping_add(avalanche(high.wrapping_add(low))) as i64
}

/// Each call is a `nextInt(bound)` of the generator that `java.util.Random` specifies.
fn java_random(seed: i64, bound: u64) -> impl FnMut() -> u64 {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;
    const MASK: u64 = (1 << 48) - 1;
    let mut state = (seed as u64 ^ MULTIPLIER) & MASK;
    move || loop {
        state = state.wrapping_mul(MULTIPLIER).wrapping_add(11) & MASK;
        let bits = state >> 17;
        if bound.is_power_of_two() {
            return (bound * bits) >> 31;
        }
        if bits - bits % bound + bound <= 1 << 31 {
            return bits % bound;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storms_candidates_are_the_jdks() {
        assert_eq!(KeyHash::Storm.partial_key_candidates(&["a".into()], &[0], 5), [1, 0]);
    }

    #[test]
    fn five_tasks_get_the_loads_that_a_real_jstorm_gave_them() {
        let keys = crate::values!["a", "a", "a", "the", "dog", "the", 7, -1, "😀", "a", "dog"];
        let mut sent = [0; 5];
        for key in keys.iter().chain(&keys) {
            let [first, second] =
                KeyHash::JStorm.partial_key_candidates(std::slice::from_ref(key), &[0], 5);
            sent[if sent[second] < sent[first] { second } else { first }] += 1;
        }
        assert_eq!(sent, [2, 4, 5, 6, 5]);
    }

    #[test]
    fn murmur_gives_its_published_value_over_several_blocks() {
        let hash = murmur3_128(b"The quick brown fox jumps over the lazy dog", 0);
        assert_eq!(hash as u64, 0xe34b_bc7b_bc07_1b6c);
    }
}
