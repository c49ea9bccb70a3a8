//! The acker: one XOR ledger for each tuple tree.

use super::Quota;
use super::call::Call;
use super::rotating_map::RotatingMap;
use crate::engine::message::{Notice, maker};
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
    pub fn receive(&mut self, call: &mut Call<'_>, quota: Quota) -> u32 {
        let mut steps = 0;
        while steps < quota.steps
            && let Some(batch) = call.out.mail.notices.take_batch(&mut call.out.notices.spares)
        {
            let taken = batch.len().min((quota.steps - steps) as usize);
            for notice in batch.range(..taken) {
                self.heard += u64::from(!matches!(notice, Notice::Rotate));
                match *notice {
                    Notice::Tree { root, input: AckerInput::Ack, value }
                        if !call.out.events.wanted && self.tally(root, value) => {}
                    Notice::Tree { root, input, value } => self.update(call, root, input, value),
                    Notice::Rotate => self.rotate(call),
                }
                call.out.events.end_step();
            }
            call.out.mail.notices.put_back(batch, taken);
            steps += taken as u32;
        }
        steps
    }

    fn rotate(&mut self, call: &mut Call<'_>) {
        call.out.events.note(|| Event::Rotated);
        if let Some(rotation) = call.ground.plan.policy.timeout {
            self.ledgers.rotate(rotation.acker_buckets);
        }
    }

    /// Enters an ack that leaves its tree open, as most do. Any other is left to `update`.
    #[inline(always)]
    fn tally(&mut self, root: RootId, value: u64) -> bool {
        let open = self.ledgers.get_mut(root).filter(|it| it.value != value && !it.failed);
        open.map(|ledger| ledger.value ^= value).is_some()
    }

    #[inline(never)]
    fn update(&mut self, call: &mut Call<'_>, root: RootId, input: AckerInput, value: u64) {
        let loses_early_fails = call.ground.plan.policy.loses_early_fails;
        let (mut ledger_value, mut verdict) = (0, None);
        self.ledgers.update(root, |ledger| {
            ledger.value ^= value;
            ledger.spout_reported |= input == AckerInput::Init;
            ledger.failed |=
                input == AckerInput::Fail && (ledger.spout_reported || !loses_early_fails);
            ledger_value = ledger.value;
            verdict = match input {
                _ if !ledger.spout_reported => None,
                _ if ledger.value == 0 => Some(AckerInput::Ack),
                _ if ledger.failed => Some(AckerInput::Fail),
                AckerInput::ResetTimeout => Some(input),
                _ => None,
            };
            !matches!(verdict, Some(AckerInput::Ack | AckerInput::Fail))
        });
        if matches!(input, AckerInput::Fail | AckerInput::ResetTimeout) {
            self.ledgers.renew(root);
        }
        let task = call.state.first_task;
        call.out.events.note(|| Event::AckerUpdated { task, root, input, ledger: ledger_value });
        if let Some(input) = verdict {
            let spout = maker(root.0.get());
            call.out.notices.send(spout, || Notice::Tree { root, input, value: 0 });
            call.out.sent += 1;
        }
    }
}
