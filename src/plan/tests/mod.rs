//! Plans of small topologies, and the means to write those briefly.

mod flink;
mod storm;
mod vectors;

use std::sync::Arc;

use serde_json::Value as Json;

use crate::topology::{
    Bolt, Component, ComponentResult, Config, Factory, Grouping, Input, OutputCollector, Spout,
    SpoutOutputCollector, Stream, Topology, Tuple,
};

struct Inert;

impl Spout for Inert {
    fn next_tuple(&mut self, _: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        Ok(())
    }
}

impl Bolt for Inert {
    fn execute(&mut self, _: &Tuple, _: &mut OutputCollector<'_>) -> ComponentResult {
        Ok(())
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Json) -> String {
    json.as_str().expect("a string").to_owned()
}

fn texts(list: &Json) -> Vec<String> {
    items(list).iter().map(text).collect()
}

fn number(json: &Json) -> usize {
    json.as_u64().expect("a number") as usize
}

fn stream(id: &str, fields: &[&str]) -> Stream {
    Stream { id: id.into(), fields: fields.iter().map(|&it| it.into()).collect(), direct: false }
}

/// A spout with one stream of one field, `v`.
fn spout(id: &str, parallelism: usize) -> Component {
    let component = Component::new(id, Factory::Spout(Arc::new(|| Box::new(Inert))));
    Component { parallelism, streams: vec![stream("default", &["v"])], ..component }
}

/// A bolt with the same output, whose inputs are named `component` or `component:stream`.
fn bolt(id: &str, parallelism: usize, inputs: &[(&str, Grouping)]) -> Component {
    let input = |(name, grouping): &(&str, Grouping)| {
        let (from, stream) = name.split_once(':').unwrap_or((name, "default"));
        Input { from: from.into(), stream: stream.into(), grouping: grouping.clone() }
    };
    let factory = Factory::Bolt(Arc::new(|| Box::new(Inert)));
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
