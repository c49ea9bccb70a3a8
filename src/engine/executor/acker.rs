//! The acker: one XOR ledger for each tuple tree.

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
}

impl Acker {
    #[inline]
    pub fn receive(&mut self, call: &mut Call<'_>) -> bool {
        match call.out.mail.notices.pop(&mut call.out.notices.spares) {
            None => return false,
            Some(Notice::Tree { root, input, value }) => self.update(call, root, input, value),
            Some(Notice::Rotate) => {
                call.out.events.note(|| Event::Rotated);
                if let Some(rotation) = call.ground.plan.policy.timeout {
                    self.ledgers.rotate(rotation.acker_buckets);
                }
            }
        }
        true
    }

    #[inline]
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
            call.out.notices.batch(spout).push(Notice::Tree { root, input, value: 0 });
            call.out.sent += 1;
        }
    }
}
