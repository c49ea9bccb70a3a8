//! The reader's entry point for a fuzzer.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::block::{BlockWriter, Compressed, FORMAT_VERSION, kind};
use super::{ReplayOptions, Selection, Trace};
use crate::engine::{Entry, Observer};

const MOST_STEPS: u64 = 10_000;
const HEADER: &str = r#"{"tool": "", "behaviour": 1, "name": "fuzz", "runtime": "storm", "seed": 0,
    "until": {}, "limit": {}, "settle": {"secs": 0, "nanos": 0},
    "scenario": "spouts: {s: {fields: [v], values: [[1], [2]]}}\nbolts: {b: {inputs: [s]}}",
    "names": {"nodes": [{"name": "s", "part": "spout"}], "tasks": [[0, 1], [0, 2], [9, null]],
        "streams": [{"component": "s", "stream": "default", "fields": ["v"]}],
        "edges": [[0, 0]], "executors": [0, 1, 2], "subscriptions": []}}"#;
const ENDING: &str = r#"{"status": "drained", "steps": 0, "time_us": 0, "digest": "", "crashes": 0,
    "components": {}, "findings": [], "watched": true, "has_events": true}"#;

/// Reads `bytes` as a trace, and then as the blocks of one, where no checksum stands in the way.
/// Whatever they are, it must neither panic nor hang.
pub(crate) fn exercise(bytes: &[u8]) {
    read(bytes.to_vec());
    let blocks = [
        (kind::HEADER, HEADER.as_bytes()),
        (kind::LOG, bytes),
        (kind::EVENTS, bytes),
        (kind::ENDING, ENDING.as_bytes()),
    ];
    wrap(FORMAT_VERSION, blocks).into_iter().for_each(read);
}

pub(super) fn wrap<'a>(
    version: u32,
    blocks: impl IntoIterator<Item = (u8, &'a [u8])>,
) -> io::Result<Vec<u8>> {
    let mut writer = BlockWriter::new(Vec::new(), version)?;
    blocks.into_iter().try_for_each(|(kind, plain)| writer.write(&Compressed::new(kind, plain)))?;
    Ok(writer.out)
}

fn read(bytes: Vec<u8>) {
    let Ok(trace) = Trace::read(Path::new("fuzz"), Arc::new(bytes)) else { return };
    let _may_diverge = trace.replay(&ReplayOptions::default(), &mut Budget(0));
    if trace.stored_steps().is_some() {
        let _may_be_damaged = trace.write_lines(&Selection::default(), &mut io::sink());
    }
}

/// Counts steps, and stops a long replay.
struct Budget(u64);

impl Observer for Budget {
    fn entry(&mut self, entry: &Entry) {
        self.0 += entry.steps();
    }

    fn wants_pause(&self) -> bool {
        self.0 > MOST_STEPS
    }
}
