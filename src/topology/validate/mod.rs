//! The checks that Storm makes before it accepts a topology.

mod settings;

use std::collections::HashSet;

use itertools::Itertools;

use super::{Component, Input, SYSTEM_COMPONENT, Topology};

/// The most tasks that a topology may have; real ones have hundreds.
pub(crate) const MAX_TASKS: usize = 100_000;

/// The most pairs of a sending and a receiving task, since a sender keeps state for each.
const MAX_CHANNELS: usize = 25_000_000;

/// One reason why Storm would reject a topology. `input` is a position in the bolt's inputs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TopologyError {
    #[error("the name `{name}` is empty or contains one of / . : \\ which Storm forbids")]
    BadName { name: String },
    #[error("the topology has no spout: add one")]
    NoSpout,
    #[error("the id `{component}` is used twice: rename one of them")]
    RepeatedId { component: String },
    #[error("the id `{component}` is empty or starts with `__`, which Storm keeps for itself")]
    ReservedId { component: String },
    #[error("`{component}` needs a parallelism and a task count of at least 1")]
    NoTasks { component: String },
    #[error("`{component}` takes the topology past the limit of {MAX_TASKS} tasks")]
    TooManyTasks { component: String },
    #[error(
        "`{component}` takes the topology past {MAX_CHANNELS} pairs of connected tasks: lower its \
         parallelism, or its sources'"
    )]
    TooManyChannels { component: String },
    #[error("stream `{stream}` of `{component}` starts with `__`, which Storm keeps for itself")]
    ReservedStream { component: String, stream: String },
    #[error("`{component}` declares stream `{stream}` twice: keep one")]
    RepeatedStream { component: String, stream: String },
    #[error("stream `{stream}` of `{component}` has the field `{field}` twice: rename one")]
    RepeatedField { component: String, stream: String, field: String },
    #[error("the spout `{component}` has inputs: only a bolt can subscribe to a stream")]
    SpoutWithInputs { component: String },
    #[error("`{component}` reads from `{from}`, but there is no such component")]
    UnknownSource { component: String, input: usize, from: String },
    #[error("`{component}` reads stream `{stream}`, which `{from}` does not declare")]
    UnknownStream { component: String, input: usize, from: String, stream: String },
    #[error("`{component}` groups by `{field}`, which is not a field of `{from}`")]
    UnknownField { component: String, input: usize, from: String, field: String },
}

/// Every reason why Storm would reject a topology, one per line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", errors.iter().join("\n"))]
pub struct InvalidTopology {
    pub(crate) errors: Vec<TopologyError>,
}

impl Topology {
    /// All mistakes, in declaration order. Cycles and bolts without inputs pass, as on Storm.
    pub(crate) fn validate(&self) -> Vec<TopologyError> {
        let mut errors = Vec::new();
        if self.name.is_empty() || self.name.contains(['/', '.', ':', '\\']) {
            errors.push(TopologyError::BadName { name: self.name.clone() });
        }
        if !self.components.iter().any(Component::is_spout) {
            errors.push(TopologyError::NoSpout);
        }
        let positions = self.positions();
        let (mut ids, mut tasks, mut channels) = (HashSet::new(), 0_usize, 0_usize);
        let size = |component: &Component| component.parallelism.max(component.tasks.unwrap_or(0));
        for component in &self.components {
            if !ids.insert(&component.id) {
                errors.push(TopologyError::RepeatedId { component: component.id.clone() });
            }
            let was_within_limit = tasks <= MAX_TASKS;
            tasks = tasks.saturating_add(size(component));
            if was_within_limit && tasks > MAX_TASKS {
                errors.push(TopologyError::TooManyTasks { component: component.id.clone() });
            }
            check_declaration(component, &mut errors);
            for (position, input) in component.inputs.iter().enumerate() {
                let source = positions.get(&*input.from).map(|&at| &self.components[at]);
                errors.extend(check_input(component, position, source));
                let was_within_limit = channels <= MAX_CHANNELS && tasks <= MAX_TASKS;
                let senders = source.map_or(0, size);
                channels = channels.saturating_add(senders.saturating_mul(size(component)));
                if was_within_limit && channels > MAX_CHANNELS && senders <= MAX_TASKS {
                    errors.push(TopologyError::TooManyChannels { component: component.id.clone() });
                }
            }
        }
        errors
    }
}

fn check_declaration(declared: &Component, errors: &mut Vec<TopologyError>) {
    let component = || declared.id.clone();
    if declared.id.is_empty() || declared.id.starts_with("__") {
        errors.push(TopologyError::ReservedId { component: component() });
    }
    if declared.parallelism == 0 || declared.tasks == Some(0) {
        errors.push(TopologyError::NoTasks { component: component() });
    }
    if declared.is_spout() && !declared.inputs.is_empty() {
        errors.push(TopologyError::SpoutWithInputs { component: component() });
    }
    let mut stream_ids = HashSet::new();
    for output in &declared.streams {
        let stream = || output.id.clone();
        if output.id.starts_with("__") {
            errors.push(TopologyError::ReservedStream { component: component(), stream: stream() });
        }
        if !stream_ids.insert(&output.id) {
            errors.push(TopologyError::RepeatedStream { component: component(), stream: stream() });
        }
        let mut names = HashSet::new();
        for field in output.fields.iter().filter(|field| !names.insert(*field)) {
            let (component, stream, field) = (component(), stream(), field.clone());
            errors.push(TopologyError::RepeatedField { component, stream, field });
        }
    }
}

fn check_input(bolt: &Component, input: usize, source: Option<&Component>) -> Vec<TopologyError> {
    let Input { from, stream, grouping } = bolt.inputs[input].clone();
    let component = bolt.id.clone();
    match source {
        None if from == SYSTEM_COMPONENT => Vec::new(),
        None => vec![TopologyError::UnknownSource { component, input, from }],
        Some(source) if source.stream(&stream).is_none() => {
            vec![TopologyError::UnknownStream { component, input, from, stream }]
        }
        // Storm looks in all of the source's streams; a field of the wrong one fails later, on emit.
        Some(source) => {
            let is_unknown = |field: &_| source.streams.iter().all(|it| !it.fields.contains(field));
            let unknown = grouping.key_fields().iter().filter(|field| is_unknown(*field)).cloned();
            let error = |field| {
                let (component, from) = (component.clone(), from.clone());
                TopologyError::UnknownField { component, input, from, field }
            };
            unknown.map(error).collect()
        }
    }
}
