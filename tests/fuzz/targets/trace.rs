#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

/// How much one change may add to a block.
const GROWTH: usize = 256;

fuzz_target!(|bytes: &[u8]| stormglass::fuzzing::trace(bytes));

// A change to the file's own bytes fails a checksum, so most changes are made inside a block.
fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mutate = |plain: &mut Vec<u8>| {
        let (size, most) = (plain.len(), plain.len() + GROWTH);
        plain.resize(most, 0);
        let size = fuzzer_mutate(plain, size, most);
        plain.truncate(size);
    };
    let edited = match seed % 16 {
        0 => None,
        _ => stormglass::fuzzing::edit_trace(&bytes[..size], seed as usize / 16, mutate),
    };
    match edited.filter(|trace| trace.len() <= most) {
        Some(trace) => {
            bytes[..trace.len()].copy_from_slice(&trace);
            trace.len()
        }
        None => fuzzer_mutate(bytes, size, most),
    }
});
