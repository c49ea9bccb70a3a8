//! What a translation to Flink refuses, breaks or changes.

use indexmap::IndexSet;

use crate::analysis::show;
use crate::engine::micros;
use crate::plan::{self, Diagram, Mark, Runtime, Shape};
use crate::topology::{Component, Finding, FindingCode, Grouping, Severity, Topology, keys};

pub(super) fn findings(topology: &Topology, runtime: Runtime) -> Vec<Finding> {
    let target = if runtime.is_flink() { runtime } else { Runtime::Flink };
    let diagram = plan::diagram(topology, target);
    let mut findings = refusals(&diagram);
    findings.extend(lost_groupings(topology, &diagram));
    if target == Runtime::Flink {
        findings.extend(topology.components.iter().filter_map(lost_window));
    }
    if runtime == target {
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    }
    for component in &topology.components {
        findings.extend(no_acks(component, topology));
        findings.extend(lost_state(component, target));
        findings.extend(moved_keys(component, target));
        findings.extend(concurrent_emits(component));
        if target == Runtime::Flink {
            findings.extend(no_ticks(component, topology));
            findings.extend(lost_sender(component));
        }
    }
    findings.extend(bottlenecks(topology, &diagram));
    findings
}

fn refusals(diagram: &Diagram) -> Vec<Finding> {
    let finding = |refusal: &plan::Refusal| {
        let message =
            format!("The `{}` runtime refuses this topology: {refusal}.", diagram.runtime);
        let (first, rest) = refusal.remedy().split_at(1);
        let remedy = format!("{}{rest}.", first.to_uppercase());
        Finding::new(FindingCode::FlinkRefused, &refusal.component, message, remedy)
    };
    diagram.refusals.iter().map(finding).collect()
}

/// The layer accepts the topology, but its job fails as it starts.
fn lost_window(bolt: &Component) -> Option<Finding> {
    let is_windowed =
        bolt.config.iter().any(|(key, _)| key.starts_with("topology.bolts.window.length"));
    is_windowed.then(|| {
        Finding::new(
            FindingCode::FlinkRefused,
            &bolt.id,
            format!(
                "Flink's Storm layer never delivers a component's own settings, so `{}` fails at \
                 start for lack of a window length.",
                bolt.id
            ),
            "Use Flink's own windows, or `--runtime flink2`.",
        )
    })
}

fn lost_groupings(topology: &Topology, diagram: &Diagram) -> Vec<Finding> {
    let finding = |edge: &plan::DrawnEdge| {
        let (merge, bolt) = (&diagram.nodes[edge.from], &diagram.nodes[edge.to]);
        let id = &topology.components[bolt.component].id;
        let groupings = edge.subscriptions.iter().map(|&at| &diagram.subscriptions[at].grouping);
        let effects: IndexSet<String> = groupings.filter_map(effect_of_losing).collect();
        let node = merge.flink_id.map(|id| format!(" (node {id})")).unwrap_or_default();
        Finding::new(
            FindingCode::FlinkGroupingLost,
            id,
            format!(
                "Flink's Storm layer merges the inputs of `{id}` in a {}{node}, and then deals \
                 them round robin to its {} subtasks: {}.",
                merge.label,
                bolt.tasks,
                show::list(effects)
            ),
            format!(
                "Give `{id}` parallelism 1, or partition each input and then unite them, as \
                 `--runtime flink2` does."
            ),
        )
    };
    diagram.edges.iter().filter(|edge| edge.mark == Mark::GroupingLost).map(finding).collect()
}

fn effect_of_losing(grouping: &Grouping) -> Option<String> {
    match grouping {
        Grouping::Fields(key) if !key.is_empty() => {
            Some(format!("{grouping} is lost, so equal keys no longer meet"))
        }
        Grouping::Fields(_) | Grouping::Global => Some("`global` reaches any subtask".into()),
        Grouping::All => Some("`all` reaches only one subtask".into()),
        _ => None,
    }
}

fn no_acks(spout: &Component, topology: &Topology) -> Option<Finding> {
    let config = &topology.config;
    if !spout.is_spout() || config.count(keys::ACKER_EXECUTORS) == Some(0) {
        return None;
    }
    let limit =
        spout.config.count(keys::MAX_SPOUT_PENDING).or(config.count(keys::MAX_SPOUT_PENDING));
    let limit = limit.map(|limit| format!(", and its limit of {limit} pending does not apply"));
    Some(Finding::new(
        FindingCode::FlinkNoAcks,
        &spout.id,
        format!(
            "On Flink, `{}` never hears an ack or a fail: no message times out or is replayed{}.",
            spout.id,
            limit.unwrap_or_default()
        ),
        "If it commits offsets on ack or relies on replay, use a checkpointed Flink source.",
    ))
}

fn no_ticks(bolt: &Component, topology: &Topology) -> Option<Finding> {
    let key = keys::TICK_TUPLE_FREQ_SECS;
    let period = bolt.config.seconds(key).or(topology.config.seconds(key))?;
    (!bolt.is_spout() && !period.is_zero()).then(|| {
        Finding::new(
            FindingCode::FlinkNoTicks,
            &bolt.id,
            format!(
                "`{}` is due a tick every {}, but Flink's Storm layer sends none: what it does \
                 on a tick never happens.",
                bolt.id,
                show::duration(micros(period))
            ),
            "Use a processing-time timer, as `--runtime flink2` does.",
        )
    })
}

/// A bolt asks for a grouping that brings related tuples together only if it remembers them.
fn lost_state(bolt: &Component, target: Runtime) -> Option<Finding> {
    let gathers = |grouping: &&Grouping| {
        matches!(grouping, Grouping::Fields(_) | Grouping::PartialKey(_) | Grouping::Global)
    };
    let grouping = bolt.subscriptions().into_iter().map(|input| &input.grouping).find(gathers)?;
    let fate = match target {
        Runtime::Flink => "Flink's Storm layer takes no checkpoints",
        _ => "Flink's checkpoints do not hold a bolt's own fields",
    };
    Some(Finding::new(
        FindingCode::FlinkStateLost,
        &bolt.id,
        format!(
            "`{}` is grouped by {grouping}, so it probably keeps state. {fate}, and an error \
             anywhere fails the whole job and loses that state.",
            bolt.id
        ),
        "Move the state into Flink's keyed state, and enable checkpoints.",
    ))
}

fn moved_keys(bolt: &Component, target: Runtime) -> Option<Finding> {
    let inputs = bolt.subscriptions();
    let is_keyed =
        |grouping: &&Grouping| matches!(grouping, Grouping::Fields(key) if !key.is_empty());
    let grouping = inputs.iter().map(|input| &input.grouping).find(is_keyed)?;
    let (tasks, is_merged) = match target {
        Runtime::Flink => (bolt.parallelism, inputs.len() > 1),
        _ => (bolt.tasks.unwrap_or(bolt.parallelism), false),
    };
    (tasks > 1 && !is_merged).then(|| {
        Finding::new(
            FindingCode::FlinkKeysMove,
            &bolt.id,
            format!(
                "Flink spreads {grouping} over the {tasks} subtasks of `{}` by murmur hash and \
                 key group. Equal keys still meet, but not at the same task as on Storm.",
                bolt.id
            ),
            "Repartition whatever is stored by task index; `stormglass diff` shows each key's move.",
        )
    })
}

fn concurrent_emits(bolt: &Component) -> Option<Finding> {
    let emits_concurrently = bolt.concurrency > 1 && !bolt.streams.is_empty() && !bolt.is_spout();
    emits_concurrently.then(|| async_emit(&bolt.id))
}

pub(in crate::analysis) fn async_emit(bolt: &str) -> Finding {
    Finding::new(
        FindingCode::FlinkAsyncEmit,
        bolt,
        format!(
            "`{bolt}` emits from threads of its own. Storm allows that, but a Flink operator may \
             emit only from the task's thread, or records can be corrupted."
        ),
        "Use Flink's async I/O, or hand the results back to the thread that calls the bolt.",
    )
}

fn lost_sender(bolt: &Component) -> Option<Finding> {
    let inputs = bolt.subscriptions().len();
    (inputs > 1).then(|| {
        Finding::new(
            FindingCode::FlinkSourceTaskLost,
            &bolt.id,
            format!(
                "On Flink's Storm layer the {inputs} inputs of `{}` pass through a merge, after \
                 which every tuple seems to come from task 0.",
                bolt.id
            ),
            "If it needs the sender's task id, emit that as a field.",
        )
    })
}

/// The maps and merges that the layer adds have one subtask, whatever flows through them.
fn bottlenecks(topology: &Topology, diagram: &Diagram) -> Vec<Finding> {
    let mut widest = vec![[0, 0]; topology.components.len()];
    for edge in &diagram.edges {
        let (from, to) = (&diagram.nodes[edge.from], &diagram.nodes[edge.to]);
        for (added, other) in [(from, to), (to, from)] {
            if matches!(added.shape, Shape::Map | Shape::Merge) {
                let width = &mut widest[added.component][usize::from(added.shape == Shape::Merge)];
                *width =
                    other.parallelism.max(diagram.nodes[added.component].parallelism).max(*width);
            }
        }
    }
    let finding = |(component, [maps, merges]): (&Component, [usize; 2])| {
        let narrow = match (maps > 1, merges > 1) {
            (true, true) => "merges its inputs, and maps each of its streams,",
            (true, false) => "maps each of its streams",
            (false, true) => "merges its inputs",
            (false, false) => return None,
        };
        Some(Finding::new(
            FindingCode::FlinkBottleneck,
            &component.id,
            format!(
                "For `{}`, Flink's Storm layer {narrow} in a single subtask, which has to keep \
                 up with {}.",
                component.id,
                maps.max(merges)
            ),
            "Use side outputs and unions, as `--runtime flink2` does.",
        ))
    };
    topology.components.iter().zip(widest).filter_map(finding).collect()
}
