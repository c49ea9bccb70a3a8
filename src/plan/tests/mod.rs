//! Plans of small topologies, and the means to write those briefly.

mod flink;
mod storm;
mod vectors;

use std::sync::Arc;

use itertools::Itertools;

use super::{Diagram, Node, Plan, Runtime, build};
use crate::topology::{Component, Config, Factory, Grouping, Input, Stream, Topology};

fn stream(id: &str, fields: &[&str]) -> Stream {
    Stream { id: id.into(), fields: fields.iter().map(|&it| it.into()).collect(), direct: false }
}

/// A spout with one stream of one field, `v`.
fn spout(id: &str, parallelism: usize) -> Component {
    let component = Component::new(id, Factory::Spout(Arc::new(|| unreachable!("never run"))));
    Component { parallelism, streams: vec![stream("default", &["v"])], ..component }
}

/// A bolt with the same output, whose inputs are named `component` or `component:stream`.
fn bolt(id: &str, parallelism: usize, inputs: &[(&str, Grouping)]) -> Component {
    let input = |(name, grouping): &(&str, Grouping)| {
        let (from, stream) = name.split_once(':').unwrap_or((name, "default"));
        Input { from: from.into(), stream: stream.into(), grouping: grouping.clone() }
    };
    let factory = Factory::Bolt(Arc::new(|| unreachable!("never run")));
    Component { factory, inputs: inputs.iter().map(input).collect(), ..spout(id, parallelism) }
}

fn topology(components: impl IntoIterator<Item = Component>) -> Arc<Topology> {
    configured(Config::new(), components)
}

fn configured(config: Config, components: impl IntoIterator<Item = Component>) -> Arc<Topology> {
    Arc::new(Topology { name: "test".into(), config, components: components.into_iter().collect() })
}

fn settings<const N: usize>(entries: [(&str, i32); N]) -> Config {
    let mut config = Config::new();
    for (key, value) in entries {
        config.set(key, value);
    }
    config
}

fn planned(topology: &Arc<Topology>, runtime: Runtime) -> Plan {
    build(topology, runtime).expect("the runtime accepts it")
}

fn node<'p>(plan: &'p Plan, name: &str) -> &'p Node {
    plan.nodes.iter().find(|node| node.name == name).expect("there is such a node")
}

fn causes(drawn: &Diagram) -> Vec<(&str, &str)> {
    drawn.refusals.iter().map(|it| (&*it.component, it.cause.name())).collect()
}
