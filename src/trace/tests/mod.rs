//! What only a look inside a trace can test, and the means to forge one.

mod container;
mod encoding;

use std::path::Path;

use serde_json::Value as Json;

use super::block::{FORMAT_VERSION, kind};
use super::fuzz::{Blocks, unwrap, wrap};

fn blocks_of(trace: Vec<u8>) -> Blocks {
    unwrap(&trace).unwrap()
}

fn trace_of(blocks: &Blocks) -> Vec<u8> {
    wrap(FORMAT_VERSION, blocks.iter().map(|(kind, plain)| (*kind, &plain[..]))).unwrap()
}

fn edit_json(blocks: &mut Blocks, kind: u8, edit: impl FnOnce(&mut Json)) {
    let (_, plain) = blocks.iter_mut().find(|block| block.0 == kind).unwrap();
    let mut json = serde_json::from_slice(plain).unwrap();
    edit(&mut json);
    *plain = serde_json::to_vec(&json).unwrap();
}

/// Makes a trace claim that an engine of another behaviour version recorded it.
pub(crate) fn forge_behaviour(path: &Path) {
    let mut blocks = blocks_of(std::fs::read(path).unwrap());
    edit_json(&mut blocks, kind::HEADER, |header| header["behaviour"] = u32::MAX.into());
    std::fs::write(path, trace_of(&blocks)).unwrap();
}
