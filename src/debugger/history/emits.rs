//! Finds the line of a script that emitted a tuple, by replaying the step that sent it.

use std::time::{Duration, Instant};

use super::Timeline;
use crate::components::{EmitSite, watch_emits};
use crate::engine::{Event, Observer, Step};
use crate::topology::{TupleId, Values};

/// The view does not wait longer for the way from a checkpoint, once that is also this many steps.
const PATIENCE: (Duration, u64) = (Duration::from_millis(200), 50_000);

/// The values of a step's emits, up to the one that became `tuple`.
struct EmitsUpTo {
    tuple: TupleId,
    emitted: Vec<Values>,
    is_found: bool,
}

impl Observer for EmitsUpTo {
    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            match event {
                _ if self.is_found => break,
                Event::Emitted(emit) => self.emitted.push(emit.values.clone()),
                Event::Sent { tuple, .. } => self.is_found = *tuple == self.tuple,
                _ => {}
            }
        }
    }
}

impl Timeline {
    /// `None` if no script emitted the tuple in that step, or the step is too far from a checkpoint.
    pub fn emit_site(&self, step: u64, tuple: TupleId) -> Option<EmitSite> {
        let before = step.checked_sub(1).filter(|&it| it >= self.oldest() && !self.is_stored())?;
        let (mut world, began) =
            (self.checkpoints.before(before).world.checkpoint(), Instant::now());
        let first = world.steps();
        while let at = world.steps()
            && at < before
        {
            self.log.play(at, before - at, &mut world, &mut ()).ok()?;
            if at - first > PATIENCE.1 && began.elapsed() > PATIENCE.0 {
                return None;
            }
        }
        let mut seen = EmitsUpTo { tuple, emitted: Vec::new(), is_found: false };
        let sites = watch_emits(|| _ = self.log.play(before, 1, &mut world, &mut seen));
        // A window makes emits of its own between the script's, so they are told by their values.
        let (own, earlier) = seen.emitted.split_last().filter(|_| seen.is_found)?;
        let equal = earlier.iter().filter(|it| *it == own).count();
        sites.into_iter().filter(|site| site.values == *own).nth(equal)
    }
}
