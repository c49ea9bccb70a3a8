//! Calling a bolt for many tuples in a row.
//!
//! Most calls only emit, anchored to their input, and then ack it. The collector just gathers
//! that, and the engine routes it afterwards in short loops. A call that does anything else has the
//! gathered output routed first, and ends the batch. So the result is always that of single calls.

use std::mem;

use super::{
    Anchors, ComponentResult, Host, Lineage, OutputCollector, RootId, Tuple, Value, Values,
};

/// Tuples to execute, and where their output goes.
// Public because `Bolt` names it. It is not exported, so users cannot override that method.
pub struct Batch<'a> {
    inputs: &'a [Tuple],
    collector: OutputCollector<'a>,
    /// No further call begins once there are this many emits.
    most_emits: usize,
}

impl<'a> Batch<'a> {
    #[inline]
    pub(crate) fn new(gatherer: Gatherer<'a>, host: &'a mut dyn Host, most_emits: usize) -> Self {
        let inputs = gatherer.inputs;
        Self { inputs, collector: OutputCollector::gathering(host, Some(gatherer)), most_emits }
    }

    /// Executes the first input, and those after it that are data for the same task.
    #[inline]
    pub(crate) fn execute(
        &mut self,
        mut execute: impl FnMut(&Tuple, &mut OutputCollector<'_>) -> ComponentResult,
    ) -> ComponentResult {
        let (task, most_emits) = (self.inputs.first().map(|it| it.address.task), self.most_emits);
        for input in self.inputs {
            let Some(gatherer) = self.collector.gatherer() else { break };
            let is_data = input.lineage.id != Lineage::NONE.id && Some(input.address.task) == task;
            if !is_data || gatherer.emits >= most_emits {
                break;
            }
            (gatherer.calls, gatherer.unacked_input) = (gatherer.calls + 1, Some(&input.lineage));
            execute(input, &mut self.collector)?;
        }
        Ok(())
    }
}

impl Drop for Batch<'_> {
    /// What was gathered is routed even if a call has panicked.
    #[inline]
    fn drop(&mut self) {
        self.collector.end_gathering(false);
    }
}

/// A stream whose emits can be gathered, since routing them cannot fail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GatheredStream {
    pub id: &'static str,
    pub arity: usize,
    /// Among the streams of its component.
    pub position: u32,
    pub is_default: bool,
    /// JStorm throws on a key that is null.
    pub refuses_null: bool,
}

impl GatheredStream {
    /// Whether the runtime takes these values as they are.
    #[inline(always)]
    pub fn takes(&self, values: &Values) -> bool {
        values.len() == self.arity && !(self.refuses_null && values.contains(&Value::Null))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct GatheredEmit {
    pub values: Values,
    /// The tree that it joins.
    pub root: Option<RootId>,
    /// The stream's position among those of its component.
    pub stream: u32,
    /// The position of the call's input in the batch.
    pub call: u8,
    /// To the call's input; otherwise to nothing.
    pub is_anchored: bool,
}

/// Room for what the calls of a batch emit and ack. It is small enough to stay in the nearest cache.
#[derive(Debug)]
pub(crate) struct BatchOutput {
    /// Those that are not in use have no values.
    pub emits: [GatheredEmit; Self::EMITS],
    /// For each call, whether it acked its input, after its emits.
    pub acks: [bool; Self::CALLS],
}

impl BatchOutput {
    pub const CALLS: usize = 128;
    pub const EMITS: usize = 256;
}

impl Default for BatchOutput {
    fn default() -> Self {
        Self { emits: std::array::from_fn(|_| GatheredEmit::default()), acks: [false; Self::CALLS] }
    }
}

/// The part of a collector that fills a [`BatchOutput`].
pub(crate) struct Gatherer<'a> {
    pub inputs: &'a [Tuple],
    streams: &'a [GatheredStream],
    pub output: &'a mut BatchOutput,
    /// How many calls have begun, and how many emits they have made.
    pub calls: usize,
    pub emits: usize,
    /// The input of the current call, until it is acked.
    unacked_input: Option<&'a Lineage>,
}

impl<'a> Gatherer<'a> {
    /// Takes at most [`BatchOutput::CALLS`] inputs. The default stream must be the first.
    #[inline]
    pub fn new(
        inputs: &'a [Tuple],
        streams: &'a [GatheredStream],
        output: &'a mut BatchOutput,
    ) -> Self {
        output.acks = [false; BatchOutput::CALLS];
        Self { inputs, streams, output, calls: 0, emits: 0, unacked_input: None }
    }

    /// The place of the next emit and of its stream, if it can be gathered whatever its values.
    /// It counts only once `emits` is raised, since making the values may panic.
    #[inline(always)]
    pub fn begin_emit(
        &mut self,
        stream: Option<&str>,
        anchors: &[&Lineage],
    ) -> Option<(&mut GatheredEmit, &'a GatheredStream)> {
        let stream = match stream {
            None => self.streams.first().filter(|it| it.is_default)?,
            Some(id) => self.streams.iter().find(|it| it.id == id)?,
        };
        let (input, emit) = (self.unacked_input?, self.output.emits.get_mut(self.emits)?);
        emit.root = match (anchors, &input.anchors) {
            ([], _) => None,
            ([anchor], _) if anchor.id != input.id => return None,
            ([_], Anchors::One(anchor)) => Some(anchor.root),
            ([_], Anchors::Other(None)) => None,
            _ => return None,
        };
        (emit.stream, emit.is_anchored) = (stream.position, !anchors.is_empty());
        emit.call = (self.calls - 1) as u8;
        Some((emit, stream))
    }

    /// Takes the values out of an emit that was begun, but cannot be gathered with them.
    pub fn withdraw(&mut self) -> Values {
        mem::take(&mut self.output.emits[self.emits].values)
    }

    /// Gathers an ack, if it can.
    #[inline]
    pub fn ack(&mut self, tuple: &Lineage) -> Option<()> {
        self.unacked_input.take_if(|input| input.id == tuple.id)?;
        self.output.acks[(self.calls - 1) % BatchOutput::CALLS] = true;
        Some(())
    }
}
