//! Stand-ins for code that we do not have: sample rows, and bolts that pass tuples on.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::error::unknown;
use super::outlet::Outlet;
use super::window::{self, TupleWindow, WindowedBolt};
use super::{Assumed, BehaviourError, Data, Row, RowSource, state};
use crate::topology::{
    Bolt, Component, ComponentResult, DEFAULT_STREAM, Factory, Lineage, OutputCollector, Stream,
    Topology, TopologyContext, Tuple, Value,
};

const SAMPLE_ROWS: u64 = 5;

fn sample(field: &str, number: u64) -> Value {
    format!("{field}-{}", number % SAMPLE_ROWS + 1).into()
}

fn usual_stream(component: &Component) -> Option<&Stream> {
    component.stream(DEFAULT_STREAM).or(component.streams.first())
}

/// A few rows on the spout's usual stream, or if nobody reads that, on each that is read.
pub(super) fn sample_rows(spout: &Component, is_read: impl Fn(&str) -> bool) -> Data {
    let mut streams: Vec<_> = spout.streams.iter().filter(|stream| is_read(&stream.id)).collect();
    if let Some(usual) = usual_stream(spout).filter(|it| streams.is_empty() || is_read(&it.id)) {
        streams = vec![usual];
    }
    let rows = (0..SAMPLE_ROWS).flat_map(|number| {
        streams.iter().map(move |stream| Row {
            values: stream.fields.iter().map(|field| sample(field, number)).collect(),
            stream: Some(stream.id.clone()),
            time: None,
        })
    });
    Data::new(RowSource::Values(rows.collect()))
}

/// For each assumed bolt, the senders whose tuples it does not pass on, so that no tuple goes twice
/// around a cycle that has such a bolt.
pub(super) fn cycle_ends(
    topology: &Topology,
    is_assumed: impl Fn(usize) -> bool,
) -> Vec<Vec<String>> {
    let (components, positions) = (&topology.components, topology.positions());
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = components.iter().map(|_| graph.add_node(())).collect();
    let root = graph.add_node(());
    for (component, &node) in components.iter().zip(&nodes) {
        let senders = component.inputs.iter().filter_map(|input| positions.get(&*input.from));
        for from in senders.map(|&at| nodes[at]).chain(component.is_spout().then_some(root)) {
            graph.add_edge(from, node, ());
        }
    }
    let mut finished = vec![0; graph.node_count()];
    let mut walk = DfsPostOrder::new(&graph, root);
    for (order, node) in std::iter::from_fn(|| walk.next(&graph)).enumerate() {
        finished[node.index()] = order;
    }
    let mut ends = vec![Vec::new(); components.len()];
    let mut cut = |graph: &mut DiGraph<(), ()>, closes: &dyn Fn(usize, usize) -> bool| {
        graph.retain_edges(|graph, edge| {
            let ends_of = graph.edge_endpoints(edge).map(|(from, to)| (from.index(), to.index()));
            let end = ends_of.filter(|&(from, to)| is_assumed(to) && closes(from, to));
            end.inspect(|&(from, to)| ends[to].push(components[from].id.clone())).is_none()
        });
    };
    cut(&mut graph, &|from, to| finished[to] >= finished[from]);
    // What is left are cycles that are entered through real code.
    let mut group = vec![0; graph.node_count()];
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|node| group[node.index()] = number);
    }
    cut(&mut graph, &|from, to| group[from] == group[to]);
    ends
}

#[derive(Clone)]
struct PassOn {
    routes: Vec<Route>,
    /// The emits that are due and not yet made, which spreads fractions evenly without chance.
    owed: f64,
    /// The components whose tuples have been around a cycle.
    ends: Vec<String>,
}

#[derive(Clone)]
struct Route {
    stream: Stream,
    outlet: Outlet,
    share: f64,
    credit: f64,
}

pub(super) fn bolt(
    assumed: &Assumed,
    bolt: &mut Component,
    ends: &[String],
) -> Result<Factory, BehaviourError> {
    let route = |stream: &Stream, share| {
        let (stream, outlet) = (stream.clone(), Outlet::new(stream));
        Route { stream, outlet, share, credit: 0.0 }
    };
    let stated = |(id, share): &(String, f64)| match bolt.stream(id) {
        None => Err(unknown(&["route", id], "stream", id, bolt.streams.iter().map(|s| &s.id))),
        Some(stream) if (0.0..=1.0).contains(share) => Ok(route(stream, *share)),
        Some(_) => Err(BehaviourError::at(&["route", id], "a share must be from 0 to 1")),
    };
    let mut routes: Vec<_> = assumed.route.iter().map(stated).collect::<Result<_, _>>()?;
    if routes.is_empty() {
        routes.extend(usual_stream(bolt).map(|stream| route(stream, 1.0)));
    }
    let pass_on = PassOn { routes, owed: 0.5, ends: ends.to_vec() };
    match &assumed.window {
        Some(settings) => window::build(settings, bolt, pass_on),
        None => Ok(Factory::bolt(pass_on)),
    }
}

impl PassOn {
    fn pass(&mut self, input: &Tuple, anchors: &[&Lineage], collector: &mut OutputCollector<'_>) {
        if self.ends.iter().any(|end| end == input.source_component()) {
            return;
        }
        for route in &mut self.routes {
            route.credit += route.share;
            self.owed += route.share;
        }
        while self.owed >= 1.0 {
            let neediest = self.routes.iter_mut().min_by(|a, b| b.credit.total_cmp(&a.credit));
            let Some(route) = neediest else { return };
            let copy = |field: &String| match input.value(field) {
                Ok(value) => value.clone(),
                Err(_) => sample(field, route.outlet.sent()),
            };
            let values: Vec<_> = route.stream.fields.iter().map(copy).collect();
            route.outlet.emit(anchors, values, collector);
            route.credit -= 1.0;
            self.owed -= 1.0;
        }
    }
}

impl Bolt for PassOn {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.routes.iter_mut().for_each(|route| route.outlet.prepare(context));
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if !input.is_tick() {
            self.pass(input, &[&input.lineage], collector);
            collector.ack(input);
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn state(&self) -> Option<Value> {
        let sent = self.routes.iter().map(|r| (&*r.stream.id, state::number(r.outlet.sent())));
        Some(state::map([("passed_on", state::map(sent))]))
    }
}

impl WindowedBolt for PassOn {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        Bolt::prepare(self, context)
    }

    fn execute(
        &mut self,
        window: &TupleWindow<'_>,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        if let Some(newest) = window.new_tuples().iter().rfind(|tuple| !tuple.is_tick()) {
            self.pass(newest, &window.anchors(collector), collector);
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn state(&self) -> Option<Value> {
        Bolt::state(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::components::harness::{
        self, BoltHarness, SpoutHarness, fan_in, reading, stream, with_fields,
    };
    use crate::components::{Assumed, Behaviour, blank_bolt, blank_spout, install};

    #[test]
    fn a_spout_makes_samples_on_the_stream_that_is_read() {
        let (mut spout, mut bolt) =
            (with_fields(blank_spout("it"), &["a"]), reading(blank_bolt("b"), &["it"]));
        spout.streams.push(stream("urls", &["url"]));
        bolt.inputs[0].stream = "urls".into();
        let guess = Behaviour::Assumed(Assumed::default());
        let topology = harness::installed(harness::topology([spout, bolt]), &guess, &[]).unwrap();
        assert!(topology.components[0].assumed);
        assert_eq!(SpoutHarness::new(&topology, 0).poll(1), [r#"["url-1"] on urls #1"#]);
    }

    #[test]
    fn a_bolt_copies_fields_by_name_and_routes_by_shares() {
        let mut topology = fan_in(&[("a", &["x", "y"])], &["y", "z"]);
        topology.components[1].streams.push(stream("status", &["x"]));
        let route = vec![("default".into(), 0.9), ("status".into(), 0.1)];
        let guess = Behaviour::Assumed(Assumed { route, ..Assumed::default() });
        let mut bolt = BoltHarness::new(topology, &guess);
        assert_eq!(bolt.send("a", json!([1, 2])), [r#"[2, "z-1"] ^1"#, "ack 1"]);
        (1..100).for_each(|_| assert_eq!(bolt.send("a", json!([1, 2])).len(), 2));
        assert_eq!(bolt.state(), json!({"passed_on": {"default": 90, "status": 10}}));
    }

    #[test]
    fn a_cycle_is_cut_at_an_assumed_bolt() {
        let passes = |assumed: &[&str], at: &str, from: &str| {
            let bolt = |id, senders: &[&str]| reading(with_fields(blank_bolt(id), &["v"]), senders);
            let spout = with_fields(blank_spout("s"), &["v"]);
            let mut topology =
                harness::topology([spout, bolt("a", &["s", "b"]), bolt("b", &["a"])]);
            let guess = Behaviour::Assumed(Assumed::default());
            install(&mut topology, assumed.iter().map(|&id| (id, &guess)), &Vec::new());
            BoltHarness::of(topology, at).unwrap().send(from, json!([1])) != ["ack 1"]
        };
        assert!(passes(&["a", "b"], "a", "s") && passes(&["a", "b"], "b", "a"));
        assert!(!passes(&["a", "b"], "a", "b"));
        assert!(!passes(&["b"], "b", "a"));
    }
}
