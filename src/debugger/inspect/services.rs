//! Topics and DRPC functions: how they are drawn, and what a step did to them.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::analysis::show;
use crate::debugger::Debugger;
use crate::engine::Event;
use crate::plan::{DrawnService, TaskIx};
use crate::services::{ServiceEvent, ServiceName, Services};
use crate::topology::Signal;

impl Debugger {
    /// At the step on view.
    pub fn services(&self) -> &Services {
        self.timeline.view().world.services()
    }

    /// Only running code tells who uses what, so this is what the whole known run has shown.
    pub fn drawn_services(&self) -> Vec<DrawnService> {
        let (plan, services) = (self.plan(), self.timeline.head.world.services());
        let components = |tasks: &BTreeSet<usize>| {
            let nodes = tasks.iter().filter_map(|&it| Some(plan.tasks.get(TaskIx::new(it))?.node));
            nodes.filter(|&it| plan.component(it).is_some()).map(|it| it.index()).unique().collect()
        };
        let topics = services.topics.iter().map(|(name, topic)| DrawnService {
            name: ServiceName::Topic(name.clone()),
            partitions: topic.partitions.len(),
            readers: components(&topic.consumers),
            writers: components(&topic.producers),
        });
        let functions = services.drpc.functions.iter().map(|(name, tasks)| DrawnService {
            name: ServiceName::Function(name.clone()),
            partitions: 0,
            readers: components(tasks),
            writers: Vec::new(),
        });
        topics.chain(functions).collect()
    }
}

pub(in crate::debugger) fn service_events(events: &[Event]) -> impl Iterator<Item = &ServiceEvent> {
    events.iter().filter_map(|event| match event {
        Event::Signalled { signal: Signal::Service(event), .. } => Some(&**event),
        _ => None,
    })
}

/// As clauses of a step's sentence.
pub(super) fn describe_service_events(events: &[Event]) -> Vec<String> {
    let written = service_events(events).filter_map(|event| match event {
        ServiceEvent::Produced { topic, record, .. } => Some((topic, record)),
        _ => None,
    });
    let by_topic = written.into_group_map().into_iter().sorted_by_key(|it| it.0);
    let writes = by_topic.map(|(topic, records)| match records[..] {
        [only] => format!("wrote {} to `{topic}`", show::row(&only.values())),
        _ => format!("wrote {} records to `{topic}`", records.len()),
    });
    let others = service_events(events).filter_map(|event| {
        Some(match event {
            ServiceEvent::TopicCreated { topic, .. } => format!("created topic `{topic}`"),
            ServiceEvent::Committed { topic, partition, offset, .. } => {
                format!("committed {topic}-{partition} up to {offset}")
            }
            ServiceEvent::Requested { function, args, .. } => {
                format!("called {}", show::call(function, args))
            }
            ServiceEvent::Answered { result: Ok(result), .. } => {
                format!("returned {}", show::value(&result.as_str().into()))
            }
            ServiceEvent::Answered { .. } => "failed the request".to_owned(),
            _ => return None,
        })
    });
    writes.chain(others).collect()
}
