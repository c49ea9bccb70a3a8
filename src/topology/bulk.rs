//! Many calls of a built-in bolt at once, with nothing of the engine between them.

use std::sync::Arc;

use super::{AddressedTuple, ShortText, StreamSchema, Value, Values};

/// Tuples of one stream, for a bolt that acts as Storm's `BasicBolt` does: it anchors its emits to
/// the input, and then acks that.
///
/// The emits are only gathered here, and routed when the bolt is done.
// Public because `Bolt` names it. It is not exported, so only built-ins can take one.
pub struct Bulk<'a> {
    pub(crate) schema: &'a Arc<StreamSchema>,
    /// The bulk ends before a tuple of another stream, for another task, or in several trees.
    pub(crate) stream: u32,
    pub(crate) task: u32,
    pub(crate) inputs: &'a [AddressedTuple],
    /// No further input is taken once there are this many emits.
    pub(crate) most_emits: usize,
    pub(crate) output: &'a mut BulkOutput,
}

/// What a bolt made of the first inputs of a [`Bulk`].
#[derive(Debug, Default)]
pub(crate) struct BulkOutput {
    /// All on the default stream.
    pub emits: Vec<WordCount>,
    /// For each input that was executed, how many of the emits are its own.
    pub shares: Vec<usize>,
}

/// The emit that `split` and `count` nearly always make. It owns no memory, so it moves in registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordCount {
    pub word: ShortText,
    pub count: i32,
}

impl WordCount {
    /// `[word]` or `[word, count]`.
    #[inline(always)]
    pub fn values(self, arity: usize) -> Values {
        Values::from_buf_and_len([self.word.into(), Value::Int(self.count)], arity)
    }
}

impl Bulk<'_> {
    /// Executes inputs in order. Where `execute` gives `None` it must have changed no state:
    /// its emits are withdrawn, and that tuple is left to an ordinary call.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        mut execute: impl FnMut(&[Value], &mut Vec<WordCount>) -> Option<()>,
    ) {
        let BulkOutput { emits, shares } = self.output;
        for input in self.inputs {
            let earlier = emits.len();
            let is_alike = (input.stream, input.task) == (self.stream, self.task);
            if !is_alike
                || input.lineage.anchors.are_several()
                || execute(&input.values, emits).is_none()
            {
                return emits.truncate(earlier);
            }
            shares.push(emits.len() - earlier);
            if emits.len() >= self.most_emits {
                return;
            }
        }
    }
}
