//! `no-subscriber` and `unanchored-emit`.

use std::collections::HashSet;

use super::context::{Context, Text, input_of, text};
use crate::analysis::show;
use crate::analysis::sinks::sink_flags;
use crate::engine::{Emission, Event};
use crate::plan::{Plan, StreamIx};
use crate::topology::{FindingCode, Signal};

#[derive(Clone, Debug)]
pub(super) struct Emits {
    /// By stream.
    streams: Vec<StreamUse>,
    last_step: Option<StepSummary>,
}

/// What all the events of a step say.
#[derive(Clone, Copy, Debug)]
struct StepSummary {
    step: u64,
    threw: bool,
    /// Whether a thread of the component's own made the emits.
    is_asynchronous: bool,
}

#[derive(Clone, Copy, Debug)]
struct StreamUse {
    is_read: bool,
    /// A sink, which nobody reads at all, may emit what it likes. So may Storm itself.
    is_exempt: bool,
    has_carried: bool,
}

impl Emits {
    pub fn new(plan: &Plan) -> Self {
        let mut streams = Vec::new();
        let components = plan.topology.components.iter().zip(sink_flags(&plan.topology));
        for (node, (component, is_sink)) in plan.nodes.iter().zip(components) {
            let read: HashSet<_> = node.context.targets.iter().map(|it| &it.stream).collect();
            for stream in node.streams.clone().map(|at| &plan.streams[at].stream) {
                let is_exempt = is_sink || component.is_storms_stream(stream);
                streams.push(StreamUse {
                    is_read: read.contains(stream),
                    is_exempt,
                    has_carried: false,
                });
            }
        }
        Self { streams, last_step: None }
    }

    /// Notes an emit, and tells whether it is sure to reach a bolt.
    #[inline]
    pub fn is_read(&mut self, emit: &Emission) -> bool {
        let stream = &mut self.streams[emit.stream];
        stream.has_carried = true;
        stream.is_read && emit.direct_task.is_none()
    }

    pub fn emitted(
        &mut self,
        context: &mut Context,
        emit: &Emission,
        was_sent: bool,
        events: &[Event],
    ) {
        self.streams[emit.stream].has_carried = true;
        let (stream, step) = (self.streams[emit.stream], context.at.step);
        if stream.is_exempt {
            return;
        }
        let missed = emit.direct_task.is_some() && !was_sent;
        if !stream.is_read || missed && !self.summary(step, events).threw {
            context.raise(FindingCode::NoSubscriber, emit.task, |plan| self.unread(plan, emit));
        } else if emit.parents.is_empty()
            && was_sent
            && let Some(input) = input_of(events)
            && !input.anchors.is_none()
            && !self.summary(step, events).is_asynchronous
        {
            let text = |plan: &Plan| unanchored(plan, emit, &show::row(&input.values));
            context.raise(FindingCode::UnanchoredEmit, emit.task, text);
        }
    }

    /// The answer is kept, since one step may have a million emits.
    fn summary(&mut self, step: u64, events: &[Event]) -> StepSummary {
        let is_asynchronous =
            |event: &Event| matches!(event, Event::Signalled { signal: Signal::Asynchronous, .. });
        self.last_step.take_if(|it| it.step != step);
        *self.last_step.get_or_insert_with(|| StepSummary {
            step,
            threw: events.iter().any(|event| matches!(event, Event::Error { .. })),
            is_asynchronous: events.iter().any(is_asynchronous),
        })
    }

    fn unread(&self, plan: &Plan, emit: &Emission) -> Text {
        let schema = &plan.streams[emit.stream];
        let (id, stream) = (&schema.component, &schema.stream);
        let emitted = format!("`{id}` emitted {} on stream `{stream}`", show::row(&emit.values));
        if let Some(target) = emit.direct_task.filter(|_| self.streams[emit.stream].is_read) {
            return text(
                format!("{emitted} to task {target}, which does not read it, so it was dropped."),
                "Take the task ids from the topology's context: they differ between runtimes.",
            );
        }
        let own_streams = plan.nodes[plan.tasks[emit.task].node].streams.clone();
        let mut idle = own_streams.filter(|&at| !self.streams[at].has_carried);
        let hint = idle.find_map(|at| {
            let (reader, stream) = (readers(plan, at).next()?, &plan.streams[at].stream);
            Some(format!(" `{reader}` reads stream `{stream}`, which had carried nothing."))
        });
        let message = format!(
            "{emitted}, which no bolt reads, so it was dropped and counts as processed.{}",
            hint.unwrap_or_default()
        );
        let remedy = format!(
            "Add `{{from: {id}, stream: {stream}}}` to a bolt's inputs, or emit on a stream that \
             is read."
        );
        text(message, remedy)
    }
}

fn readers(plan: &Plan, stream: StreamIx) -> impl Iterator<Item = String> {
    let (schema, edges) = (&plan.streams[stream], plan.topology.subscriptions().into_iter());
    edges.filter(|it| it.from == schema.component && it.stream == schema.stream).map(|it| it.to)
}

fn unanchored(plan: &Plan, emit: &Emission, input: &str) -> Text {
    let (id, stream) = (&plan.streams[emit.stream].component, &plan.streams[emit.stream].stream);
    let message = format!(
        "`{id}` emitted {} on stream `{stream}` without anchoring it to its input {input}. \
         Tracking stops on the way to {}: if the tuple is failed or lost from there on, its \
         message is acked all the same and never replayed.",
        show::row(&emit.values),
        show::names(readers(plan, emit.stream))
    );
    let remedy =
        "Anchor the emit to the input. If these tuples may be lost, list the finding in `allow`.";
    text(message, remedy)
}
