//! `batch`: the usual writer, which holds tuples until it has enough or a tick comes.

use super::arguments::Arguments;
use super::projection::Projection;
use crate::components::error::{BehaviourError, require_fields};
use crate::components::outlet::{Outlet, main_stream};
use crate::components::state;
use crate::memory::tuple_bytes;
use crate::topology::{
    Bolt, Component, ComponentResult, Factory, OutputCollector, TopologyContext, Tuple, Value,
};

#[derive(Clone)]
struct Batch {
    size: usize,
    held: Vec<Tuple>,
    output: Option<(Projection, Outlet)>,
}

pub(super) fn build(with: &Arguments<'_>, bolt: &mut Component) -> Result<Factory, BehaviourError> {
    with.allow(&["size"])?;
    let size = with.positive("size")?.ok_or_else(|| with.missing("size", "{size: 100}"))?;
    let mut output = None;
    if !bolt.streams.is_empty() {
        let stream = main_stream(bolt, &["use"])?;
        require_fields(with.inputs, &["fields"], &stream.fields)?;
        output = Some((Projection::new(&stream.fields), Outlet::new(stream)));
    }
    Ok(Factory::bolt(Batch { size: size as usize, held: Vec::new(), output }))
}

impl Bolt for Batch {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.output.iter_mut().for_each(|(_, outlet)| outlet.prepare(context));
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if !input.is_tick() {
            self.held.push(input.clone());
            if self.held.len() < self.size {
                return Ok(());
            }
        }
        for tuple in self.held.drain(..) {
            if let Some((fields, outlet)) = &mut self.output {
                outlet.emit(&[&tuple.lineage], fields.all(&tuple)?.iter().cloned(), collector);
            }
            collector.ack(&tuple);
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn held_bytes(&self) -> u64 {
        tuple_bytes(self.held.iter().map(Tuple::values))
    }

    fn state(&self) -> Option<Value> {
        Some(state::map([("size", state::number(self.size)), ("held", state::tuples(&self.held))]))
    }
}
