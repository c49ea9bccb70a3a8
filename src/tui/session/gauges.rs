//! The load as a graph shows it. The side that does not run shows that of its counterparts.

use itertools::Itertools;

use super::Session;
use crate::plan::{DrawnEdge, EdgeIx, NodeIx};
use crate::tui::graph::{Flow, Gauge, Weight};
use crate::tui::inspector::busy_tone;
use crate::tui::sides::Side;

/// Without a `latency` or a `rate`, a shorter run than this has figures that tell nothing.
const TELLING_MICROS: u64 = 10_000;

impl Session {
    /// Whether the rates deserve more notice than the groupings.
    pub(super) fn is_load_telling(&self) -> bool {
        self.position.time > 0 && (self.load.is_timed() || self.position.time >= TELLING_MICROS)
    }

    fn shows_load(&self, side: Side) -> bool {
        self.sides[side].diagram.refusals.is_empty()
    }

    /// For a node of the plan, or on the other side for a component.
    pub(super) fn gauge(&self, side: Side, node: NodeIx) -> Option<Gauge> {
        let exists = side == self.running() || self.plan.component(node).is_some();
        let own = self.load.nodes.get(node.index()).filter(|_| exists && self.shows_load(side))?;
        let is_bottleneck = self.load.bottleneck.as_ref().is_some_and(|it| it.node == node);
        Some(Gauge {
            busy: own.busy,
            tone: busy_tone(own.busy.unwrap_or(0.0), own.is_timed || is_bottleneck),
            is_bottleneck,
            is_telling: self.is_load_telling(),
            pending: own
                .spout
                .filter(|it| it.is_tracked && side == self.running())
                .map(|it| it.pending),
        })
    }

    /// `busiest` is the highest rate of any edge.
    pub(super) fn flow(&self, side: Side, drawn: &DrawnEdge, busiest: f64) -> Option<Flow> {
        let edges = match side == self.running() {
            true => drawn.plan_edges.clone(),
            false => self.counterpart_edges(side, drawn),
        };
        let rate = edges.iter().map(|&edge| self.load.edges[edge]).sum::<f64>();
        let is_telling = self.is_load_telling();
        let weight = match rate / busiest {
            _ if !is_telling => Weight::Usual,
            0.5.. => Weight::Heavy,
            0.05.. => Weight::Usual,
            _ => Weight::Slight,
        };
        (self.shows_load(side) && self.position.time > 0).then_some(Flow {
            rate,
            weight,
            is_telling,
        })
    }

    /// For each stream on an edge of the other side, the running edge that serves the fewest others.
    fn counterpart_edges(&self, side: Side, drawn: &DrawnEdge) -> Vec<EdgeIx> {
        let all = &self.sides[side].diagram.subscriptions;
        let streams = drawn.subscriptions.iter().unique_by(|&&at| (&all[at].from, &all[at].stream));
        let serving = |at: &usize| {
            let edges = self.plan.edges.enumerate().filter(|(_, it)| it.origins.contains(at));
            edges
                .min_by_key(|&(edge, it)| (it.origins.len(), std::cmp::Reverse(edge)))
                .map(|it| it.0)
        };
        streams.filter_map(serving).unique().collect()
    }

    /// On the other side, what waits for the bolt that an edge leads to, of the streams that it carries.
    pub(super) fn counterpart_backlog(&self, side: Side, drawn: &DrawnEdge) -> u64 {
        let to = NodeIx::new(drawn.to);
        if self.plan.component(to).is_none() || !self.shows_load(side) {
            return 0;
        }
        let inputs = self.plan.nodes[to].inputs.iter();
        let shared = inputs.filter(|&&edge| {
            self.plan.edges[edge].origins.first().is_some_and(|it| drawn.subscriptions.contains(it))
        });
        shared.map(|&edge| self.debugger.traffic(edge).queued).sum()
    }
}
