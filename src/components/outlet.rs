//! Which stream, and which task, a ready-made component emits to.

use super::BehaviourError;
use crate::topology::{
    Component, DEFAULT_STREAM, Grouping, Lineage, OutputCollector, Stream, TaskId, TopologyContext,
    Value,
};

/// The default stream, or else the only one. `key` is what needs it.
pub(super) fn main_stream<'a>(
    component: &'a Component,
    key: &[&str],
) -> Result<&'a Stream, BehaviourError> {
    let id = &component.id;
    match (component.stream(DEFAULT_STREAM), &component.streams[..]) {
        (Some(stream), _) | (None, [stream]) => Ok(stream),
        (None, []) => Err(BehaviourError::at(key, format!("`{id}` declares no fields"))
            .help("name the values that it emits, as in `fields: [word]`")),
        (None, _) => Err(BehaviourError::at(key, format!("`{id}` has no default stream"))
            .help("declare one with `fields`, or name the stream of each row")),
    }
}

/// Gives a component without streams a default one.
pub(super) fn declare_default(component: &mut Component, fields: &[String]) {
    if component.streams.is_empty() {
        let (id, fields) = (DEFAULT_STREAM.to_owned(), fields.to_vec());
        component.streams.push(Stream { id, fields, direct: false });
    }
}

/// A stream as an emit takes it: the default one needs no lookup by name.
pub(super) fn unless_default(stream: &str) -> Option<String> {
    (stream != DEFAULT_STREAM).then(|| stream.to_owned())
}

/// The tasks that subscribe to each stream with a direct grouping. Ready-made components have no
/// reason to prefer one, so they take turns.
#[derive(Clone, Debug, Default)]
pub(super) struct DirectTargets(Vec<(String, Vec<TaskId>)>);

impl DirectTargets {
    pub fn of(context: &TopologyContext) -> Self {
        let mut streams = indexmap::IndexMap::<_, Vec<_>>::new();
        for edge in &context.shared.targets {
            if matches!(edge.grouping, Grouping::Direct) {
                let tasks = context.component_tasks(&edge.to);
                streams.entry(edge.stream.clone()).or_default().extend(tasks);
            }
        }
        Self(streams.into_iter().collect())
    }

    #[inline]
    pub fn pick(&self, stream: Option<&str>, turn: u64) -> Option<TaskId> {
        let (_, tasks) = self.0.iter().find(|(id, _)| id == stream.unwrap_or(DEFAULT_STREAM))?;
        Some(tasks[turn.checked_rem(tasks.len() as u64)? as usize])
    }
}

/// One stream of a bolt.
#[derive(Clone, Debug)]
pub(super) struct Outlet {
    stream: Option<String>,
    direct: DirectTargets,
    sent: u64,
}

impl Outlet {
    pub fn new(stream: &Stream) -> Self {
        Self { stream: unless_default(&stream.id), direct: DirectTargets::default(), sent: 0 }
    }

    pub fn prepare(&mut self, context: &TopologyContext) {
        self.direct = DirectTargets::of(context);
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    #[inline(always)]
    pub fn emit(
        &mut self,
        anchors: &[&Lineage],
        values: impl IntoIterator<Item = Value>,
        out: &mut OutputCollector<'_>,
    ) {
        let stream = self.stream.as_deref();
        let direct_task = self.direct.pick(stream, self.sent);
        self.sent += 1;
        out.emit_values(
            stream,
            direct_task,
            anchors,
            #[inline(always)]
            |place| place.fill(values),
        );
    }
}
