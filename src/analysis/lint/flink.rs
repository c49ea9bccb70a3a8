//! What a translation to Flink refuses, breaks or changes.

use itertools::Itertools;

use crate::analysis::show;
use crate::plan::{self, Diagram, Mark, Runtime, Shape};
use crate::topology::{
    Component, Config, Finding, FindingCode, Grouping, Guarantee, Severity, Topology, keys,
};

pub(super) fn findings(topology: &Topology, runtime: Runtime) -> Vec<Finding> {
    let target = if runtime.is_flink() { runtime } else { Runtime::Flink };
    let diagram = plan::diagram(topology, target);
    let mut findings = diagram.refusals.iter().map(|it| refused(target, it)).collect_vec();
    findings.extend(lost_groupings(topology, &diagram));
    if target == Runtime::Flink {
        findings.extend(topology.components.iter().filter_map(lost_window));
    }
    if runtime == target {
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    }
    let has_checkpoints = target == Runtime::Flink2
        && Guarantee::on_flink(&topology.config) == Some(Guarantee::AtLeastOnce);
    for component in &topology.components {
        findings.extend(
            lost_settings(component, &topology.config, runtime)
                .filter(|_| target == Runtime::Flink),
        );
        if component.is_spout() {
            findings.extend(no_acks(component, &topology.config).filter(|_| !has_checkpoints));
            continue;
        }
        let emits_concurrently = component.concurrency > 1 && !component.streams.is_empty();
        findings.extend(lost_state(component).filter(|_| !has_checkpoints));
        findings.extend(moved_keys(component, target));
        findings.extend(emits_concurrently.then(|| async_emit(&component.id)));
        if target == Runtime::Flink {
            findings.extend(no_ticks(component, &topology.config));
            findings.extend(lost_sender(component));
        }
    }
    findings.extend(bottlenecks(topology, &diagram));
    findings
}

fn refused(runtime: Runtime, refusal: &plan::Refusal) -> Finding {
    let message = format!("The `{runtime}` runtime refuses this topology: {refusal}.");
    let (first, rest) = refusal.remedy().split_at(1);
    let remedy = format!("{}{rest}.", first.to_uppercase());
    Finding::new(FindingCode::FlinkRefused, &refusal.component, message, remedy)
}

/// The layer accepts the topology, but its job fails as it starts.
fn lost_window(bolt: &Component) -> Option<Finding> {
    bolt.config.has_window_length().then_some(())?;
    let message = format!(
        "Flink's Storm layer never delivers a component's own settings, so `{}` fails at start \
         for lack of a window length.",
        bolt.id
    );
    let remedy = "Use Flink's own windows, or `--runtime flink2`.";
    Some(Finding::new(FindingCode::FlinkRefused, &bolt.id, message, remedy))
}

/// Storm's own keys have findings of their own, where losing them matters.
fn lost_settings(component: &Component, config: &Config, runtime: Runtime) -> Option<Finding> {
    let is_lost =
        |&(key, own): &(&str, _)| !key.starts_with("topology.") && config.get(key) != Some(own);
    let keys = component.config.iter().filter(is_lost).map(|(key, _)| key).collect_vec();
    let (id, names) = (&component.id, show::names(&keys));
    let message = format!(
        "Flink's Storm layer gives every component the topology's settings alone, so `{id}` never \
         sees its own {names}."
    );
    let remedy = "Set that on the whole topology, or pass it through the constructor.";
    let finding = Finding::new(FindingCode::FlinkConfigLost, id, message, remedy);
    let severity = if runtime == Runtime::Flink { Severity::Warning } else { Severity::Note };
    (!keys.is_empty()).then_some(Finding { severity, ..finding })
}

fn lost_groupings(topology: &Topology, diagram: &Diagram) -> Vec<Finding> {
    let finding = |edge: &plan::DrawnEdge| {
        let (merge, bolt) = (&diagram.nodes[edge.from], &diagram.nodes[edge.to]);
        let id = &topology.components[bolt.component].id;
        let groupings = edge.subscriptions.iter().map(|&at| &diagram.subscriptions[at].grouping);
        let effects = show::list(groupings.filter_map(effect_of_losing).unique());
        let node = merge.flink_id.map(|id| format!(" (node {id})")).unwrap_or_default();
        let (label, tasks) = (&merge.label, bolt.tasks);
        let message = format!(
            "Flink's Storm layer merges the inputs of `{id}` in a {label}{node}, and then deals \
             them round robin to its {tasks} subtasks: {effects}."
        );
        let remedy = format!(
            "Give `{id}` parallelism 1, or partition each input and then unite them, as \
             `--runtime flink2` does."
        );
        Finding::new(FindingCode::FlinkGroupingLost, id, message, remedy)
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

fn no_acks(spout: &Component, config: &Config) -> Option<Finding> {
    let (id, key) = (&spout.id, keys::MAX_SPOUT_PENDING);
    let limit = spout.config.count(key).or(config.count(key));
    let limit = limit.map(|limit| format!(", and its limit of {limit} pending does not apply"));
    let message = format!(
        "On Flink, `{id}` never hears an ack or a fail: no message times out or is replayed{}.",
        limit.unwrap_or_default()
    );
    let remedy = "If it commits offsets on ack or relies on replay, use `flink2` with `--guarantee \
                  at-least-once`.";
    let has_ackers = config.count(keys::ACKER_EXECUTORS) != Some(0);
    has_ackers.then(|| Finding::new(FindingCode::FlinkNoAcks, id, message, remedy))
}

fn no_ticks(bolt: &Component, config: &Config) -> Option<Finding> {
    let (id, key) = (&bolt.id, keys::TICK_TUPLE_FREQ_SECS);
    let period = bolt.config.seconds(key).or(config.seconds(key)).filter(|it| !it.is_zero())?;
    let message = format!(
        "`{id}` is due a tick every {}, but Flink's Storm layer sends none: what it does on a \
         tick never happens.",
        show::span(period)
    );
    let remedy = "Use a processing-time timer, as `--runtime flink2` does.";
    Some(Finding::new(FindingCode::FlinkNoTicks, id, message, remedy))
}

/// `diff` replaces this by what it sees in a run, where it can see into the bolt.
fn lost_state(bolt: &Component) -> Option<Finding> {
    let message = format!(
        "`{}` keeps state, and the job takes no checkpoints: an error anywhere fails it, and that \
         state is gone.",
        bolt.id
    );
    let remedy = "Use `flink2` with `--guarantee at-least-once`, or Flink's keyed state.";
    (bolt.recovery.keeps_state || bolt.config.has_window_length())
        .then(|| Finding::new(FindingCode::FlinkStateLost, &bolt.id, message, remedy))
}

fn moved_keys(bolt: &Component, target: Runtime) -> Option<Finding> {
    let (id, inputs) = (&bolt.id, bolt.subscriptions());
    let is_keyed =
        |grouping: &&Grouping| matches!(grouping, Grouping::Fields(key) if !key.is_empty());
    let grouping = inputs.iter().map(|input| &input.grouping).find(is_keyed)?;
    let (tasks, is_merged) = match target {
        Runtime::Flink => (bolt.parallelism, inputs.len() > 1),
        _ => (bolt.tasks.unwrap_or(bolt.parallelism), false),
    };
    let message = format!(
        "Flink spreads {grouping} over the {tasks} subtasks of `{id}` by murmur hash and key \
         group. Equal keys still meet, but not at the same task as on Storm."
    );
    let remedy =
        "Repartition whatever is stored by task index; `stormglass diff` shows each key's move.";
    (tasks > 1 && !is_merged).then(|| Finding::new(FindingCode::FlinkKeysMove, id, message, remedy))
}

pub(in crate::analysis) fn async_emit(bolt: &str) -> Finding {
    let message = format!(
        "`{bolt}` emits from threads of its own. Storm allows that, but a Flink operator may emit \
         only from the task's thread, or records can be corrupted."
    );
    let remedy =
        "Use Flink's async I/O, or hand the results back to the thread that calls the bolt.";
    Finding::new(FindingCode::FlinkAsyncEmit, bolt, message, remedy)
}

fn lost_sender(bolt: &Component) -> Option<Finding> {
    let (id, inputs) = (&bolt.id, Some(bolt.subscriptions().len()).filter(|&it| it > 1)?);
    let message = format!(
        "On Flink's Storm layer the {inputs} inputs of `{id}` pass through a merge, after which \
         every tuple seems to come from task 0."
    );
    let remedy = "If it needs the sender's task id, emit that as a field.";
    Some(Finding::new(FindingCode::FlinkSourceTaskLost, id, message, remedy))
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
        let (id, width) = (&component.id, maps.max(merges));
        let message = format!(
            "For `{id}`, Flink's Storm layer {narrow} in a single subtask, which has to keep up \
             with {width}."
        );
        let remedy = "Use side outputs and unions, as `--runtime flink2` does.";
        Some(Finding::new(FindingCode::FlinkBottleneck, id, message, remedy))
    };
    topology.components.iter().zip(widest).filter_map(finding).collect()
}
