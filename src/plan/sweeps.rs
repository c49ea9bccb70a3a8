//! The passes in which a translation visits the bolts, taking each once its inputs exist.

use itertools::Itertools;

use super::NodeIx;
use super::layout::Wiring;

/// Sweep 0 translates the spouts. Each later one visits the bolts that are left, in a fixed order.
/// If some bolts never become ready, the last sweep is the one that makes no progress.
#[derive(Clone, Debug)]
pub(crate) struct Sweeps {
    /// The spouts, then the bolts, in the order of visiting.
    order: Vec<NodeIx>,
    by_component: Vec<Readiness>,
    last: usize,
}

#[derive(Clone, Debug, Default)]
struct Readiness {
    /// Its position in `order`.
    rank: usize,
    /// `None` if it is never ready.
    sweep: Option<usize>,
    /// Each subscription, with the component that it reads if there is one.
    inputs: Vec<(usize, Option<NodeIx>)>,
}

/// What one sweep did with one component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Visit {
    /// A position in the topology's components.
    pub component: usize,
    /// The subscriptions whose streams did not exist yet. If there are none, it was translated.
    pub waits_for: Vec<usize>,
}

impl Sweeps {
    /// Works out each bolt's sweep from those of its producers, since running the sweeps
    /// themselves takes quadratic time on a long chain. `needs` says which subscriptions count.
    pub(super) fn new(wiring: &Wiring, order: Vec<NodeIx>, needs: impl Fn(usize) -> bool) -> Self {
        let mut by_component = vec![Readiness::default(); order.len()];
        for (rank, &component) in order.iter().enumerate() {
            let needed = wiring.inputs[component].clone().filter(|&at| needs(at));
            let inputs = needed.map(|at| (at, wiring.sources[at].map(|source| source.component)));
            by_component[component] = Readiness { rank, sweep: None, inputs: inputs.collect() };
        }
        for component in wiring.topology.upstream_first().into_iter().flatten() {
            let own = &by_component[component];
            let first = usize::from(!wiring.components()[component].is_spout());
            by_component[component].sweep =
                own.inputs.iter().try_fold(first, |sweep, &(_, producer)| {
                    let producer = &by_component[producer?];
                    Some(sweep.max(producer.sweep? + usize::from(producer.rank > own.rank)))
                });
        }
        let last_useful = by_component.iter().filter_map(|own| own.sweep).max().unwrap_or(0);
        let last = last_useful + usize::from(by_component.iter().any(|own| own.sweep.is_none()));
        Self { order, by_component, last }
    }

    /// The number of the last sweep.
    pub fn last(&self) -> usize {
        self.last
    }

    /// The sweep that translates a component, or `None` if none does.
    pub fn of(&self, component: NodeIx) -> Option<usize> {
        self.by_component[component].sweep
    }

    /// What a sweep does, in order.
    pub fn visits(&self, sweep: usize) -> impl Iterator<Item = Visit> {
        let is_visited = move |component: &NodeIx| match self.of(*component) {
            own if sweep == 0 => own == Some(0),
            own => own.is_none_or(|own| own >= sweep),
        };
        self.order.iter().copied().filter(is_visited).map(move |component| {
            let own = &self.by_component[component];
            let exists = |producer: NodeIx| {
                let Readiness { sweep: made_in, rank, .. } = self.by_component[producer];
                made_in.is_some_and(|made_in| (made_in, rank) < (sweep, own.rank))
            };
            let missing = own.inputs.iter().filter(|(_, producer)| !producer.is_some_and(exists));
            Visit { component: component.index(), waits_for: missing.map(|it| it.0).collect() }
        })
    }

    /// The components in the order of their translation, and those that are never ready.
    pub(super) fn reached_and_stuck(&self) -> (Vec<NodeIx>, Vec<NodeIx>) {
        let sorted = self.order.iter().copied().sorted_by_key(|&at| self.of(at));
        sorted.partition(|&at| self.of(at).is_some())
    }
}
