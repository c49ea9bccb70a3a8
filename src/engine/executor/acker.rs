//! The acker: one XOR ledger for each tuple tree.

use super::Quota;
use super::call::Call;
use super::rotating_map::RotatingMap;
use crate::engine::message::{AckMessage, maker};
use crate::engine::queue::Batches;
use crate::engine::{AckerInput, Event};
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
    pub heard: u64,
}

impl Acker {
    /// Takes a whole turn.
    #[inline(always)]
    pub fn receive(
        &mut self,
        call: &mut Call<'_>,
        queue: &mut Batches<AckMessage>,
        quota: Quota,
    ) -> u32 {
        let mut steps = 0;
        while steps < quota.steps {
            let acks = queue.unread(&mut call.out.acks.spares);
            let taken = acks.len().min((quota.steps - steps) as usize);
            match &acks[..taken] {
                [] => break,
                [only] => self.take(call, *only),
                several => self.take_all(call, several),
            }
            queue.mark_read(taken);
            steps += taken as u32;
        }
        steps
    }

    #[inline(never)]
    fn take_all(&mut self, call: &mut Call<'_>, acks: &[AckMessage]) {
        let mut rest = acks;
        loop {
            if !call.out.events.is_watched() {
                rest = &rest[self.tally(rest)..];
            }
            let Some(message) = rest.split_off_first() else { return };
            self.take(call, *message);
        }
    }

    #[inline]
    fn take(&mut self, call: &mut Call<'_>, message: AckMessage) {
        match message {
            AckMessage::Tree { root, input, value } => self.update(call, root, input, value),
            AckMessage::Rotate => self.rotate(call),
        }
        call.out.events.end_step();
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
    fn tally(&mut self, acks: &[AckMessage]) -> usize {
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
        self.heard += tallied as u64;
        tallied
    }

    #[inline(always)]
    fn update(&mut self, call: &mut Call<'_>, root: RootId, input: AckerInput, value: u64) {
        self.heard += 1;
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
        call.out.events.note_inline(|| Event::AckerUpdated { task, root, input, ledger });
        if matches!(verdict, Some(AckerInput::Ack | AckerInput::Fail)) {
            self.ledgers.remove(root);
        } else if matches!(input, AckerInput::Fail | AckerInput::ResetTimeout) {
            self.ledgers.renew(root);
        }
        if let Some(input) = verdict {
            let spout = maker(root.0.get());
            call.out.acks.send(spout, || AckMessage::Tree { root, input, value: 0 });
            call.out.sent += 1;
        }
    }
}
