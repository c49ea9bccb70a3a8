//! The reader's entry points for a fuzzer.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::block::{self, BlockWriter, Compressed, FORMAT_VERSION};
use super::{ReplayOptions, Selection, Trace};
use crate::components::DataFile;
use crate::engine::{Entry, EventKinds, Observer};

const MOST_STEPS: u64 = 10_000;

/// The kind and the plain contents of each.
pub(super) type Blocks = Vec<(u8, Vec<u8>)>;

/// Opens, replays and prints a trace. Whatever the bytes are, it must neither panic nor hang.
pub(crate) fn exercise(bytes: &[u8]) {
    let Ok(trace) = Trace::read(Path::new("fuzz"), Arc::new(bytes.to_vec())) else { return };
    let _may_diverge = trace.replay(&ReplayOptions::default(), &mut StepLimit(0));
    if trace.stored_steps().is_some() {
        let _may_be_damaged = trace.write_lines(&Selection::default(), &mut io::sink());
    }
}

/// Changes the plain contents of one block, and then compresses and checksums all of them again.
/// `None` if the bytes are no trace.
pub(crate) fn edit_block(
    trace: &[u8],
    choice: usize,
    edit: impl FnOnce(&mut Vec<u8>),
) -> Option<Vec<u8>> {
    let mut blocks = unwrap(&trace.to_vec())?;
    let chosen = choice.checked_rem(blocks.len())?;
    edit(&mut blocks[chosen].1);
    wrap(FORMAT_VERSION, &blocks).ok()
}

pub(super) fn unwrap(trace: &dyn DataFile) -> Option<Blocks> {
    let blocks = block::scan(trace).ok()?;
    blocks.iter().map(|block| Some((block.kind, block.contents(trace).ok()?))).collect()
}

pub(super) fn wrap(version: u32, blocks: &Blocks) -> io::Result<Vec<u8>> {
    let mut writer = BlockWriter::new(Vec::new(), version)?;
    blocks.iter().try_for_each(|(kind, plain)| writer.write(&Compressed::new(*kind, plain)))?;
    Ok(writer.out)
}

/// Counts steps, and stops a long replay.
struct StepLimit(u64);

impl Observer for StepLimit {
    fn wants(&self) -> EventKinds {
        EventKinds::NONE
    }

    fn entry(&mut self, entry: &Entry) {
        self.0 += entry.steps();
    }

    fn wants_pause(&self) -> bool {
        self.0 > MOST_STEPS
    }
}
