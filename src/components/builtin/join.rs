//! `join`: one tuple from each input with the same key, after storm-starter's `SingleJoinBolt`.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use super::projection::Projection;
use crate::components::error::{require_fields, unknown};
use crate::components::outlet::{Outlet, declare_default, main_stream};
use crate::components::{BehaviourError, state};
use crate::memory::tuple_bytes;
use crate::topology::{
    Bolt, Component, ComponentResult, Factory, LogLevel, OutputCollector, StreamSchema,
    TopologyContext, Tuple, Value, Values, keys,
};

const USUAL_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
struct Join {
    sides: Vec<StreamSchema>,
    key: Projection,
    /// For each output field, the side that has it and its position there.
    output: Vec<(usize, usize)>,
    outlet: Outlet,
    /// The message timeout, unless stated.
    timeout: Option<Duration>,
    arrivals: u64,
    /// By arrival, which is also the order in which they expire.
    held: BTreeMap<u64, Held>,
    /// For each key and side, the arrivals that wait. A replay may well come before its partner.
    waiting: FxHashMap<Values, Vec<VecDeque<u64>>>,
}

#[derive(Clone)]
struct Held {
    tuple: Tuple,
    side: usize,
    expires: Duration,
}

pub(super) fn build(with: &Arguments<'_>, bolt: &mut Component) -> Result<Factory, BehaviourError> {
    with.allow(&["on", "timeout_secs"])?;
    let sides = with.inputs.to_vec();
    if bolt.subscriptions().len() < 2 {
        return Err(BehaviourError::at(&["inputs"], "`join` needs two inputs or more"));
    }
    let on = with.names("on")?.unwrap_or_else(|| with.common_fields());
    if on.is_empty() {
        return Err(with.missing("on", "{on: [id]}"));
    }
    require_fields(with.inputs, &["with", "on"], &on)?;
    let all: Vec<_> = sides.iter().flat_map(|side| &side.fields).unique().cloned().collect();
    declare_default(bolt, &all);
    let stream = main_stream(bolt, &["use"])?;
    let locate = |field: &String| {
        let mut places = sides.iter().enumerate().filter_map(|(side, schema)| {
            Some((side, schema.fields.iter().position(|name| name == field)?))
        });
        places.next().ok_or_else(|| unknown(&["fields"], "input field", field, &all))
    };
    Ok(Factory::bolt(Join {
        key: Projection::new(&on),
        output: stream.fields.iter().map(locate).collect::<Result<_, _>>()?,
        outlet: Outlet::new(stream),
        timeout: with.positive("timeout_secs")?.map(Duration::from_secs),
        arrivals: 0,
        held: BTreeMap::new(),
        waiting: FxHashMap::default(),
        sides,
    }))
}

impl Join {
    fn next_expiry(&self) -> Option<Duration> {
        self.held.first_key_value().map(|(_, held)| held.expires)
    }

    /// Takes the oldest waiting tuple of each of these sides.
    fn take(&mut self, key: &Values, sides: std::ops::Range<usize>) -> Vec<Tuple> {
        let Some(queues) = self.waiting.get_mut(key) else { return Vec::new() };
        let arrivals = queues[sides].iter_mut().filter_map(VecDeque::pop_front);
        let taken =
            arrivals.filter_map(|at| self.held.remove(&at)).map(|held| held.tuple).collect();
        if queues.iter().all(VecDeque::is_empty) {
            self.waiting.remove(key);
        }
        taken
    }
}

impl Bolt for Join {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.timeout = self.timeout.or(context.config().seconds(keys::MESSAGE_TIMEOUT_SECS));
        self.outlet.prepare(context);
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        let from = (input.source_component(), input.source_stream());
        let side = self.sides.iter().position(|side| (&*side.component, &*side.stream) == from);
        let Some(side) = side else { return Ok(()) };
        let (key, armed, sides) = (self.key.all(input)?, self.next_expiry(), self.sides.len());
        let expires = collector.now().saturating_add(self.timeout.unwrap_or(USUAL_TIMEOUT));
        self.arrivals += 1;
        self.held.insert(self.arrivals, Held { tuple: input.clone(), side, expires });
        let queues =
            self.waiting.entry(key.clone()).or_insert_with(|| vec![VecDeque::new(); sides]);
        queues[side].push_back(self.arrivals);
        if !queues.iter().any(VecDeque::is_empty) {
            let parts = self.take(&key, 0..sides);
            let values = self.output.iter().map(|&(side, at)| parts[side].values[at].clone());
            let anchors: Vec<_> = parts.iter().map(|part| &part.lineage).collect();
            self.outlet.emit(&anchors, values, collector);
            parts.iter().for_each(|part| collector.ack(part));
        }
        match (armed, self.next_expiry()) {
            (None, Some(expiry)) => collector.wake_at(expiry),
            (Some(_), None) => collector.cancel_wake(),
            _ => {}
        }
        Ok(())
    }

    fn on_timer(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        while let Some((_, oldest)) = self.held.first_key_value() {
            if oldest.expires > collector.now() {
                collector.wake_at(oldest.expires);
                break;
            }
            let (key, side) = (self.key.all(&oldest.tuple)?, oldest.side);
            let message = format!("{} found no partner in time, and is failed", oldest.tuple);
            collector.log(LogLevel::Warn, message);
            self.take(&key, side..side + 1).iter().for_each(|tuple| collector.fail(tuple));
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn held_bytes(&self) -> u64 {
        tuple_bytes(self.held.values().map(|held| held.tuple.values()))
    }

    fn state(&self) -> Option<Value> {
        Some(state::map([("waiting", state::tuples(self.held.values().map(|held| &held.tuple)))]))
    }
}
