//! A thread's scratch space: all that a turn produces, until the world takes it.

use std::collections::VecDeque;

use super::Answer;
use super::event_buffer::EventBuffer;
use super::faults::FaultCounts;
use super::message::AckMessage;
use super::outbox::Outbox;
use super::router::Recipient;
use crate::plan::TaskIx;
use crate::services::ServiceEvent;
use crate::topology::{BatchOutput, TaskId, Tuple};

// Aligned so that two threads never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct TurnBuffers {
    /// The running component's fault counts, borrowed from the world.
    pub fault_counts: Option<Box<FaultCounts>>,
    pub tuples: Outbox<Tuple>,
    pub acks: Outbox<AckMessage>,
    /// Ticks for its own queue, which never wait for room.
    pub ticks: Vec<Tuple>,
    /// Faults that fired on an emit, but act on the whole component.
    pub component_faults: Vec<usize>,
    /// Hosted tasks that need a step because of what another has done.
    pub woken_tasks: Vec<TaskIx>,
    /// Whether the main method has killed the topology.
    pub is_killed: bool,
    pub service_events: Vec<ServiceEvent>,
    /// `None` until the first batch, and during each.
    pub batch: Option<Box<BatchOutput>>,
    /// For each call of a batch, the XOR of the edges anchored to its input. Zero between batches.
    pub batch_edges: Vec<u64>,
    pub events: EventBuffer,
    pub recorded: Vec<Answer>,
    pub playback: VecDeque<Answer>,
    /// Set when `playback` does not hold the answer that a call needs.
    pub playback_failed: bool,
    /// Whether answers are compared with `playback`, in place of being recorded.
    pub verifies: bool,
    /// Those of the emits that are being routed.
    pub recipients: Vec<Recipient>,
    /// Where the current call's last emit went.
    pub recipient_ids: Vec<TaskId>,
}

impl TurnBuffers {
    pub fn record(&mut self, answer: Answer) {
        if self.verifies {
            self.playback_failed |=
                !self.playback.pop_front().is_some_and(|it| it.is_like(&answer));
        } else {
            self.recorded.push(answer);
        }
    }
}
