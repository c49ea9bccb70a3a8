//! The load at the step on view, and over the whole known run.

use crate::analysis::load::{Load, Point};
use crate::debugger::Debugger;
use crate::debugger::history::RunState;
use crate::engine::Status;

/// A node this busy after its input has ended is still working off a backlog.
const BUSY: f64 = 0.9;

impl Debugger {
    /// Over the last moments. Once the input has run out, the bottleneck is the one from just before.
    /// At the end of the run all figures are from then, since its last moments say nothing.
    pub fn load(&self) -> Load {
        self.load_of(self.timeline.view())
    }

    pub(in crate::debugger) fn load_of(&self, view: &RunState) -> Load {
        let (meter, has_ended) = (&view.summary.meter, view.summary.status.is_some());
        let of = |window: &_| Load::new(self.plan(), view.world.services(), window);
        let recent = of(&meter.recent());
        match meter.last_fed().map(of) {
            Some(fed) if has_ended => fed,
            Some(fed)
                if fed
                    .bottleneck
                    .as_ref()
                    .is_some_and(|it| recent.nodes[it.node].busy >= Some(BUSY)) =>
            {
                let mut load = Load { bottleneck: fed.bottleneck, ..recent };
                load.nodes.iter_mut().zip(fed.nodes).for_each(|(now, then)| now.need = then.need);
                load
            }
            None if view.summary.status == Some(Status::Drained) => of(&meter.whole()),
            _ => recent,
        }
    }

    /// The whole known run, so that a plot can lead forwards too.
    pub fn history(&self) -> Vec<Point> {
        self.timeline.head.summary.meter.history_so_far().points()
    }
}
