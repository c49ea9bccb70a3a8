//! `count`: each key with how often it has come so far.

use std::slice;

use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use super::projection::Projection;
use crate::components::error::{BehaviourError, require_fields};
use crate::components::outlet::{Outlet, declare_default, main_stream};
use crate::components::state;
use crate::memory::value_bytes;
use crate::topology::{
    Bolt, Component, ComponentError, ComponentResult, Factory, OutputCollector, SavedState,
    TopologyContext, Tuple, Value, Values,
};

#[derive(Clone)]
struct Count {
    key: Projection,
    counts: Counts,
    outlet: Outlet,
}

/// The usual key of one field is looked up without being copied.
#[derive(Clone)]
enum Counts {
    ByOne(FxHashMap<Value, i64>),
    BySeveral(FxHashMap<Values, i64>),
}

pub(super) fn build(with: &Arguments<'_>, bolt: &mut Component) -> Result<Factory, BehaviourError> {
    with.allow(&["by"])?;
    let declared = main_stream(bolt, &[]).ok().and_then(|stream| stream.fields.split_last());
    let by = with.names("by")?.or(declared.map(|(_, key)| key.to_vec()));
    let by = by.ok_or_else(|| with.missing("by", "{by: [word]}"))?;
    require_fields(with.inputs, &["with", "by"], &by)?;
    let usual = [&by[..], &["count".to_owned()]].concat();
    declare_default(bolt, &usual);
    let stream = main_stream(bolt, &["use"])?;
    if stream.fields.len() != usual.len() {
        let error = BehaviourError::at(&["fields"], "`count` emits the key and then its count");
        return Err(error.help(format!("declare `fields: [{}]`", usual.join(", "))));
    }
    let counts = match by.len() {
        1 => Counts::ByOne(FxHashMap::default()),
        _ => Counts::BySeveral(FxHashMap::default()),
    };
    Ok(Factory::bolt(Count { key: Projection::new(&by), counts, outlet: Outlet::new(stream) }))
}

#[inline]
fn increment<K: Clone + Eq + std::hash::Hash>(counts: &mut FxHashMap<K, i64>, key: &K) -> i64 {
    if let Some(count) = counts.get_mut(key) {
        *count += 1;
        return *count;
    }
    counts.insert(key.clone(), 1);
    1
}

impl Bolt for Count {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.outlet.prepare(context);
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if input.is_tick() {
            return Ok(());
        }
        let anchors = [&input.lineage];
        match &mut self.counts {
            Counts::ByOne(counts) => {
                let key = self.key.one(input)?;
                let count = Value::integer(increment(counts, key));
                self.outlet.emit(&anchors, [key.clone(), count], collector);
            }
            Counts::BySeveral(counts) => {
                let key = self.key.all(input)?;
                let count = Value::integer(increment(counts, &key));
                self.outlet.emit(&anchors, key.iter().cloned().chain([count]), collector);
            }
        }
        collector.ack(input);
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    /// A list for each key: its values, and then its count.
    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        let row = |key: &[Value], count: &i64| Value::from([key, &[Value::Long(*count)]].concat());
        let rows = match &self.counts {
            Counts::ByOne(all) => all.iter().map(|(key, n)| row(slice::from_ref(key), n)).collect(),
            Counts::BySeveral(all) => all.iter().map(|(key, count)| row(key, count)).collect(),
        };
        Ok(Some(Value::List(rows).into()))
    }

    fn restore(&mut self, state: &SavedState) {
        let Value::List(rows) = &state.value else { return };
        for row in rows.iter() {
            let Value::List(row) = row else { continue };
            match (&mut self.counts, &row[..]) {
                (Counts::ByOne(all), [key, Value::Long(count)]) => all.insert(key.clone(), *count),
                (Counts::BySeveral(all), [key @ .., Value::Long(n)]) => all.insert(key.into(), *n),
                _ => None,
            };
        }
    }

    fn held_bytes(&self) -> u64 {
        match &self.counts {
            Counts::ByOne(counts) => value_bytes(counts.keys()),
            Counts::BySeveral(counts) => value_bytes(counts.keys().flatten()),
        }
    }

    fn state(&self) -> Option<Value> {
        let counts: Vec<(String, i64)> = match &self.counts {
            Counts::ByOne(counts) => {
                // Text goes without its quotes, unless it could then be taken for another key.
                let all_text = counts.keys().all(|key| key.as_str().is_some());
                let name = |key: &Value| match key.as_str() {
                    Some(text) if all_text => text.to_owned(),
                    _ => key.to_string(),
                };
                counts.iter().map(|(key, &count)| (name(key), count)).collect()
            }
            Counts::BySeveral(counts) => {
                let name = |key: &Values| Value::from(key.to_vec()).to_string();
                counts.iter().map(|(key, &count)| (name(key), count)).collect()
            }
        };
        Some(state::map(counts.iter().map(|(key, count)| (&**key, Value::integer(*count)))))
    }
}
