//! The acker: one XOR ledger for each tuple tree.

use super::Quota;
use super::call::Call;
use super::rotating_map::RotatingMap;
use crate::engine::message::{AckMessage, maker};
use crate::engine::queue::Batches;
use crate::engine::{AckerInput, Event, EventKinds};
use crate::topology::RootId;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engine) struct Ledger {
    pub value: u64,
    spout_reported: bool,
    failed: bool,
}

#[derive(Clone, Debug, Default)]
pub(in crate::engine) struct Acker {
    pub ledgers: RotatingMap<Ledger>,
    /// How many messages about trees it has taken.
    pub received: u64,
}

impl Acker {
    /// Takes a whole turn.
    #[inline(never)]
    pub fn receive(&mut self, call: &mut Call<'_>, queue: &mut Batches<AckMessage>, quota: Quota) {
        while call.steps < quota.steps
            && let waiting @ [first, ..] = queue.front()
        {
            let allowed = waiting.len().min((quota.steps - call.steps) as usize);
            let is_watched = call.out.events.wants(EventKinds::ACKER_ACKS);
            let tallied = if is_watched { 0 } else { self.tally(&waiting[..allowed]) };
            call.steps += tallied as u32;
            if tallied == 0 {
                self.take(call, *first);
            }
            queue.discard(tallied.max(1), &mut call.out.acks.spares);
        }
    }

    #[inline(never)]
    fn take(&mut self, call: &mut Call<'_>, message: AckMessage) {
        match message {
            AckMessage::Tree { root, input, value } => self.update(call, root, input, value),
            AckMessage::Rotate => self.rotate(call),
        }
        call.end_step();
    }

    #[cold]
    fn rotate(&mut self, call: &mut Call<'_>) {
        call.out.events.note(|| Event::Rotated);
        if let Some(rotation) = call.env.plan.policy.timeout {
            self.ledgers.rotate(rotation.acker_buckets);
        }
    }

    /// Enters the first acks that leave their trees open, as most do, and returns how many.
    #[inline(always)]
    pub fn tally(&mut self, acks: &[AckMessage]) -> usize {
        let mut tallied = 0;
        while let Some(&AckMessage::Tree { root, input: AckerInput::Ack, value }) =
            acks.get(tallied)
            && let Some(ledger) = self.ledgers.get_mut(root)
            && ledger.value != value
            && !ledger.failed
        {
            ledger.value ^= value;
            tallied += 1;
        }
        self.received += tallied as u64;
        tallied
    }

    #[inline]
    fn update(&mut self, call: &mut Call<'_>, root: RootId, input: AckerInput, value: u64) {
        self.received += 1;
        let ledger = match self.ledgers.get_mut(root) {
            Some(ledger) => ledger,
            None => self.ledgers.insert(root, Ledger::default()),
        };
        ledger.value ^= value;
        ledger.spout_reported |= input == AckerInput::Init;
        if input == AckerInput::Fail {
            ledger.failed |= ledger.spout_reported || !call.env.plan.policy.loses_early_fails;
        }
        let verdict = match input {
            _ if !ledger.spout_reported => None,
            _ if ledger.value == 0 => Some(AckerInput::Ack),
            _ if ledger.failed => Some(AckerInput::Fail),
            AckerInput::ResetTimeout => Some(input),
            _ => None,
        };
        let (task, ledger) = (call.state.first_task, ledger.value);
        let kind =
            if input == AckerInput::Ack { EventKinds::ACKER_ACKS } else { EventKinds::OTHER };
        call.out.events.note_as(kind, || Event::AckerUpdated { task, root, input, ledger });
        if matches!(verdict, Some(AckerInput::Ack | AckerInput::Fail)) {
            self.ledgers.remove(root);
        } else if matches!(input, AckerInput::Fail | AckerInput::ResetTimeout) {
            self.ledgers.renew(root);
        }
        if let Some(input) = verdict {
            let spout = maker(root.0.get());
            call.out.acks.to(spout).put(AckMessage::Tree { root, input, value: 0 });
            call.sent += 1;
        }
    }
}
