//! What the translations to Flink refuse, each by its true cause.

use itertools::Itertools;

use super::java_order;
use crate::plan::key_hash::MAX_KEY_GROUPS;
use crate::plan::layout::{NodeLayout, Wiring};
use crate::plan::refusal::quoted;
use crate::plan::{Cause, GIVE_MESSAGE_IDS, NodeIx, Refusal};
use crate::topology::{Component, DEFAULT_STREAM, Grouping, Guarantee, Subscription, keys};

/// A Flink tuple has at most 25 fields, and the layer takes one for the sender's task id.
const MAX_FIELDS: usize = 24;
const SHORTEST_CHECKPOINT_INTERVAL_MS: usize = 10;
const AVOID_DIRECT: &str = "group an ordinary stream by a field, or use the `flink2` runtime";

/// Everything that Flink 1.7's layer would throw on, in the order in which it gets there.
/// It translates the components `reached` in that order, and never gets to those `stuck`.
pub(super) fn of_storm_layer(
    wiring: &Wiring,
    reached: &[NodeIx],
    stuck: &[NodeIx],
) -> Vec<Refusal> {
    if let refusals @ [_, ..] = &trident(wiring)[..] {
        return refusals.to_vec();
    }
    let (components, check) = (wiring.components(), |at: &NodeIx| layer_component(wiring, *at));
    let mut refusals: Vec<Refusal> = reached.iter().flat_map(check).collect();
    // The layer has one message for these, which blames every bolt downstream as well.
    refusals.extend(cycles(wiring));
    for at in wiring.sources.iter().positions(Option::is_none) {
        let input = &wiring.subscriptions[at];
        let message =
            format!("{} reads {}, which does not exist on Flink", quoted(&input.to), name(input));
        let remedy = "remove that input; ticks need no subscription";
        refusals.push(Refusal::new(Cause::SystemInput, &input.to, message, remedy).on([at]));
    }
    refusals.extend(stuck.iter().flat_map(check));
    if components.iter().all(|it| it.is_spout() && it.streams.len() <= 1) {
        let message = "there is no bolt, so the job has no operator".to_owned();
        refusals.push(Refusal::new(Cause::NoOperators, "", message, "add a bolt"));
    }
    refusals.extend(components.iter().filter_map(|it| too_many_subtasks(&it.id, it.parallelism)));
    refusals
}

/// What no translation to Flink 2 can keep.
pub(super) fn of_sound_translation(wiring: &Wiring, nodes: &[NodeLayout]) -> Vec<Refusal> {
    if let refusals @ [_, ..] = &trident(wiring)[..] {
        return refusals.to_vec();
    }
    let mut refusals = cycles(wiring);
    let accepts = |grouping: &Grouping| !matches!(grouping, Grouping::Custom(_));
    for bolt in wiring.spouts_and_bolts().1 {
        if wiring.routes_into(bolt).next().is_none() {
            refusals.push(no_inputs(&wiring.components()[bolt]));
        }
        refusals.extend(wiring.inputs[bolt].clone().filter_map(|at| grouping(wiring, at, accepts)));
    }
    refusals.extend(nodes.iter().filter_map(|it| too_many_subtasks(&it.name, it.tasks)));
    refusals
}

/// Why Flink 2 cannot give the guarantee that the topology asks for.
pub(super) fn of_guarantee(wiring: &Wiring, nodes: &[NodeLayout]) -> Vec<Refusal> {
    let (config, mut refusals) = (&wiring.topology.config, Vec::new());
    let mut refuse = |at: &str, message: String, remedy| {
        refusals.push(Refusal::new(Cause::NoGuarantee, at, message, remedy));
    };
    let configs = nodes.iter().map(|node| &node.config).chain([config]);
    let unknown = configs.filter(|it| Guarantee::on_flink(it).is_none());
    if let Some(value) = unknown.filter_map(|it| it.get(keys::FLINK_GUARANTEE)).next() {
        let message = format!("{} is {value}", keys::FLINK_GUARANTEE);
        refuse("", message, "write at-most-once or at-least-once");
    }
    if Guarantee::on_flink(config) != Some(Guarantee::AtLeastOnce) {
        return refusals;
    }
    let key = keys::FLINK_CHECKPOINT_INTERVAL_MS;
    if let Some(value) = config.get(key)
        && config.count(key).is_none_or(|millis| millis < SHORTEST_CHECKPOINT_INTERVAL_MS)
    {
        refuse("", format!("{key} is {value}"), "give a number of milliseconds, 10 or more");
    }
    for (spout, node) in wiring.components().iter().zip(nodes) {
        let is_covered = Guarantee::on_flink(&node.config) == Some(Guarantee::AtLeastOnce);
        if !spout.is_spout() || spout.is_coordinator() || !is_covered {
            continue;
        }
        let refused = format!("at least once cannot hold for {}", quoted(&spout.id));
        if spout.recovery.omits_message_ids {
            let why = "it emits without message ids, so it has nothing that it could send again";
            refuse(&spout.id, format!("{refused}, since {why}"), GIVE_MESSAGE_IDS);
        } else if config.count(keys::ACKER_EXECUTORS) == Some(0) {
            let why =
                "bolts need not ack, so a checkpoint cannot tell which tuples they still hold";
            let remedy = "have every bolt ack its inputs, and leave topology.acker.executors unset";
            refuse(&spout.id, format!("{refused}, since without ackers {why}"), remedy);
        }
    }
    refusals
}

/// Its direct streams and custom groupings are refused too, but mending those would not help.
fn trident(wiring: &Wiring) -> Vec<Refusal> {
    let spouts = wiring.components().iter().filter(|it| it.is_spout() && it.is_of_trident());
    let refusal = |spout: &Component| {
        let message = format!(
            "{} is Trident's, which finishes each batch by Storm's acks, and Flink has none",
            quoted(&spout.id)
        );
        let remedy = "write the operations anew with Flink's DataStream API, where checkpoints \
                      take the place of batches, and keyed state that of `persistentAggregate`";
        Refusal::new(Cause::Trident, &spout.id, message, remedy)
    };
    spouts.map(refusal).collect()
}

fn too_many_subtasks(component: &str, tasks: usize) -> Option<Refusal> {
    (tasks > MAX_KEY_GROUPS).then(|| Refusal::too_many_tasks(component, tasks, MAX_KEY_GROUPS))
}

fn no_inputs(bolt: &Component) -> Refusal {
    let message = format!("the bolt {} has no input, and an operator needs one", quoted(&bolt.id));
    Refusal::new(Cause::NoInputs, &bolt.id, message, "give it an input, or remove it")
}

fn layer_component(wiring: &Wiring, at: NodeIx) -> Vec<Refusal> {
    let component = &wiring.components()[at];
    let (partitioned, merged) = java_order::inputs(wiring, at);
    let (mut refusals, id) = (Vec::new(), quoted(&component.id));
    if !component.is_spout() && merged.is_empty() {
        refusals.push(no_inputs(component));
    }
    for stream in component.streams.iter().filter(|it| it.direct).map(|it| quoted(&it.id)) {
        let message =
            format!("{id} declares {stream} as a direct stream, which has no translation");
        refusals.push(Refusal::new(Cause::DirectStream, &component.id, message, AVOID_DIRECT));
    }
    let accepts = |grouping: &Grouping| {
        use Grouping::{All, Fields, Global, LocalOrShuffle, Shuffle};
        matches!(grouping, Shuffle | Fields(_) | All | Global | LocalOrShuffle)
    };
    refusals.extend(partitioned.into_iter().filter_map(|input| grouping(wiring, input, accepts)));
    refusals.extend(merged.first_chunk().and_then(|&pair| key_lengths(wiring, pair)));
    for stream in component.streams.iter().filter(|stream| stream.fields.len() > MAX_FIELDS) {
        let (stream, fields) = (quoted(&stream.id), stream.fields.len());
        let message = format!(
            "stream {stream} of {id} has {fields} fields, and only {MAX_FIELDS} fit in a Flink \
             tuple beside the sender's task id"
        );
        let remedy = "pack some fields into one list or map, or use the `flink2` runtime";
        refusals.push(Refusal::new(Cause::TooManyFields, &component.id, message, remedy));
    }
    refusals
}

fn grouping(wiring: &Wiring, at: usize, accepts: fn(&Grouping) -> bool) -> Option<Refusal> {
    let subscription = wiring.sources[at].map(|_| &wiring.subscriptions[at])?;
    let Subscription { to, grouping, .. } = subscription;
    if accepts(grouping) {
        let (field, input) = (quoted(wiring.key(at).err()?), name(subscription));
        let message = format!(
            "{} groups {input} by {field}, which is not a field of that stream",
            quoted(to)
        );
        let remedy = "group by a field of the stream that it reads";
        return Some(Refusal::new(Cause::UnknownField, to, message, remedy).on([at]));
    }
    let (bolt, input, kind) = (quoted(to), name(subscription), grouping.name());
    let message = format!("{bolt} reads {input} with a {kind} grouping, which has no translation");
    let remedy = match grouping {
        Grouping::None => "use shuffle, or the `flink2` runtime",
        Grouping::PartialKey(_) => "use fields or shuffle, or the `flink2` runtime",
        Grouping::Direct => AVOID_DIRECT,
        _ => {
            "a Flink partitioner picks exactly one subtask, so emit one tuple for each destination \
             and group by a field that names it"
        }
    };
    Some(Refusal::new(Cause::UnsupportedGrouping, to, message, remedy).on([at]))
}

/// Flink connects two keyed streams only if their key types agree. A merge's output is not keyed,
/// so only the first two inputs can clash.
fn key_lengths(wiring: &Wiring, pair: [usize; 2]) -> Option<Refusal> {
    let inputs = pair.map(|at| &wiring.subscriptions[at]);
    let [Grouping::Fields(left), Grouping::Fields(right)] = inputs.map(|it| &it.grouping) else {
        return None;
    };
    let (bolt, [first, second]) = (&inputs[0].to, inputs.map(name));
    let (left, right) = (left.len(), right.len());
    let message = format!(
        "{} groups {first} and {second} by keys of {left} and {right} fields, which Flink cannot \
         connect",
        quoted(bolt)
    );
    let remedy = "group both by the same number of fields, or use the `flink2` runtime";
    (left.min(right) > 0 && left != right)
        .then(|| Refusal::new(Cause::KeyLengths, bolt, message, remedy).on(pair))
}

fn cycles(wiring: &Wiring) -> Vec<Refusal> {
    let refuse = |cycle: Vec<usize>| {
        let routes = cycle.iter().flat_map(|&bolt| wiring.routes_into(NodeIx::new(bolt)));
        let inside =
            routes.filter(|(_, from)| cycle.binary_search(&from.component.index()).is_ok());
        let members = cycle.iter().map(|&bolt| quoted(&wiring.components()[bolt].id)).join(", ");
        let message = match cycle.len() {
            1 => format!("{members} reads its own output, and a Flink job has no cycles"),
            _ => format!("{members} form a cycle, and a Flink job has none"),
        };
        let remedy = "send the feedback through an outside queue that a spout reads";
        let first = &wiring.components()[cycle[0]].id;
        Refusal::new(Cause::Cycle, first, message, remedy).on(inside.map(|(at, _)| at))
    };
    wiring.topology.cycles().into_iter().map(refuse).collect()
}

/// An input as messages quote it: the component, and the stream unless it is the default one.
fn name(input: &Subscription) -> String {
    match &*input.stream {
        DEFAULT_STREAM => quoted(&input.from),
        stream => format!("stream {} of {}", quoted(stream), quoted(&input.from)),
    }
}
