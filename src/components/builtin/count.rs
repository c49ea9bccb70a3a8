//! `count`: each key with how often it has come so far.

use rustc_hash::FxHashMap;

use super::Arguments;
use super::projection::Projection;
use crate::components::install::bolt_factory;
use crate::components::outlet::{Outlet, declare_default, main_stream};
use crate::components::{BehaviourError, state};
use crate::topology::{
    Bolt, Bulk, Component, ComponentResult, Factory, OutputCollector, ShortText, TopologyContext,
    Tuple, Value, Values, WordCount,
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
    ByOne(ByOne),
    BySeveral(FxHashMap<Values, i64>),
}

/// Short texts have a map of their own, whose lookups need not ask what kind of value each key is.
#[derive(Clone, Default)]
struct ByOne {
    words: FxHashMap<ShortText, i64>,
    others: FxHashMap<Value, i64>,
}

impl ByOne {
    #[inline(always)]
    fn increment(&mut self, key: &Value) -> i64 {
        match key {
            Value::Str(text) if let Some(word) = text.short() => increment(&mut self.words, &word),
            _ => increment(&mut self.others, key),
        }
    }
}

pub(super) fn build(with: &Arguments<'_>, bolt: &mut Component) -> Result<Factory, BehaviourError> {
    with.allow(&["by"])?;
    let declared = main_stream(bolt, &[]).ok().and_then(|stream| stream.fields.split_last());
    let by = with.names("by")?.or(declared.map(|(_, key)| key.to_vec()));
    let by = by.ok_or_else(|| with.missing("by", "{by: [word]}"))?;
    with.require_in_inputs(&["with", "by"], &by)?;
    let usual = [&by[..], &["count".to_owned()]].concat();
    declare_default(bolt, &usual);
    let stream = main_stream(bolt, &["use"])?;
    if stream.fields.len() != usual.len() {
        let error = BehaviourError::at(&["fields"], "`count` emits the key and then its count");
        return Err(error.help(format!("declare `fields: [{}]`", usual.join(", "))));
    }
    let counts = match by.len() {
        1 => Counts::ByOne(ByOne::default()),
        _ => Counts::BySeveral(FxHashMap::default()),
    };
    Ok(bolt_factory(Count { key: Projection::new(&by), counts, outlet: Outlet::new(stream) }))
}

#[inline(always)]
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
        let values = match &mut self.counts {
            Counts::ByOne(counts) => {
                let key = self.key.one(input)?;
                Values::from_buf([key.clone(), Value::integer(counts.increment(key))])
            }
            Counts::BySeveral(counts) => {
                let mut values = self.key.all(input)?;
                values.push(Value::integer(increment(counts, &values)));
                values
            }
        };
        self.outlet.emit(&[&input.lineage], values, collector);
        collector.ack(input);
        Ok(())
    }

    fn execute_in_bulk(&mut self, bulk: &mut Bulk<'_>) {
        let position = self.key.known_position(bulk.schema).filter(|_| self.outlet.takes_bulk());
        let (Counts::ByOne(counts), Some(position)) = (&mut self.counts, position) else { return };
        bulk.execute(|input, emits| {
            let Value::Str(text) = input.get(position)? else { return None };
            let word = text.short()?;
            let total = counts.words.entry(word).or_default();
            emits.push(WordCount { word, count: i32::try_from(*total + 1).ok()? });
            *total += 1;
            Some(())
        });
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn state(&self) -> Option<Value> {
        let counts: Vec<(String, i64)> = match &self.counts {
            Counts::ByOne(ByOne { words, others }) => {
                // Text goes without its quotes, unless it could then be taken for another key.
                let all_text = others.keys().all(|key| key.as_str().is_some());
                let name = |key: &Value| match key.as_str() {
                    Some(text) if all_text => text.to_owned(),
                    _ => key.to_string(),
                };
                let words = words.iter().map(|(&word, &count)| (name(&word.into()), count));
                words.chain(others.iter().map(|(key, &count)| (name(key), count))).collect()
            }
            Counts::BySeveral(counts) => {
                let name = |key: &Values| Value::from(key.to_vec()).to_string();
                counts.iter().map(|(key, &count)| (name(key), count)).collect()
            }
        };
        Some(state::map(counts.iter().map(|(key, count)| (&**key, Value::integer(*count)))))
    }
}
