//! What the translations to Flink refuse, each by its true cause.

use super::flink_order;
use crate::plan::key_hash::MAX_KEY_GROUPS;
use crate::plan::layout::Wiring;
use crate::plan::refusal::input_name;
use crate::plan::{Cause, Refusal, Sweeps};
use crate::topology::{Component, Grouping};

/// A Flink tuple has at most 25 fields, and the layer takes one for the sender's task id.
const MAX_FIELDS: usize = 24;

/// Everything that Flink 1.7's layer would throw on, in the order in which it gets there.
pub(super) fn of_storm_layer(wiring: &Wiring<'_>, sweeps: &Sweeps) -> Vec<Refusal> {
    let (reached, stuck): (Vec<usize>, Vec<usize>) =
        sweeps.translation_order().into_iter().partition(|&at| sweeps.of(at).is_some());
    let check = |at| layer_component(wiring, at);
    let mut refusals: Vec<Refusal> = reached.into_iter().flat_map(check).collect();
    // The layer has one message for these, which blames every bolt downstream as well.
    refusals.extend(cycles(wiring));
    refusals.extend(system_inputs(wiring));
    refusals.extend(stuck.into_iter().flat_map(check));
    let makes_operator =
        |component: &Component| !component.is_spout() || component.streams.len() > 1;
    if !wiring.components().iter().any(makes_operator) {
        refusals.push(Refusal::of_topology(Cause::NoOperators));
    }
    let too_parallel =
        |component: &Component| too_many_subtasks(&component.id, component.parallelism);
    refusals.extend(wiring.components().iter().filter_map(too_parallel));
    refusals
}

/// What no translation to Flink 2 can keep.
pub(super) fn of_sound_translation(wiring: &Wiring<'_>) -> Vec<Refusal> {
    let mut refusals = cycles(wiring);
    for (at, bolt) in wiring.components().iter().enumerate().filter(|(_, it)| !it.is_spout()) {
        if wiring.routes_into(at).next().is_none() {
            refusals.push(Refusal::at(&bolt.id, Cause::NoInputs));
        }
        let accepts = |grouping: &Grouping| !matches!(grouping, Grouping::Custom(_));
        refusals
            .extend(wiring.inputs[at].clone().filter_map(|input| grouping(wiring, input, accepts)));
    }
    refusals
}

pub(super) fn too_many_subtasks(component: &str, tasks: usize) -> Option<Refusal> {
    let cause = Cause::TooManyTasks { tasks, limit: MAX_KEY_GROUPS };
    (tasks > MAX_KEY_GROUPS).then(|| Refusal::at(component, cause))
}

fn layer_component(wiring: &Wiring<'_>, at: usize) -> Vec<Refusal> {
    let component = &wiring.components()[at];
    let refuse = |cause| Refusal::at(&component.id, cause);
    let (partitioned, merged) = flink_order::inputs(wiring, at);
    let mut refusals = Vec::new();
    if !component.is_spout() && merged.is_empty() {
        refusals.push(refuse(Cause::NoInputs));
    }
    let direct = component.streams.iter().filter(|stream| stream.direct);
    refusals.extend(direct.map(|stream| refuse(Cause::DirectStream { stream: stream.id.clone() })));
    let accepts = |grouping: &Grouping| {
        use Grouping::{All, Fields, Global, LocalOrShuffle, Shuffle};
        matches!(grouping, Shuffle | Fields(_) | All | Global | LocalOrShuffle)
    };
    refusals.extend(partitioned.into_iter().filter_map(|input| grouping(wiring, input, accepts)));
    if let [first, second, ..] = merged[..] {
        refusals.extend(key_lengths(wiring, [first, second]));
    }
    for stream in component.streams.iter().filter(|stream| stream.fields.len() > MAX_FIELDS) {
        let (stream, fields) = (stream.id.clone(), stream.fields.len());
        refusals.push(refuse(Cause::TooManyFields { stream, fields }));
    }
    refusals
}

fn grouping(
    wiring: &Wiring<'_>,
    at: usize,
    accepts: impl Fn(&Grouping) -> bool,
) -> Option<Refusal> {
    let (subscription, source) = (&wiring.subscriptions[at], wiring.sources[at]?);
    let cause = if accepts(&subscription.grouping) {
        let field = wiring.key(at, source).err()?.to_owned();
        Cause::UnknownField { field, input: input_name(subscription) }
    } else {
        Cause::Grouping { grouping: subscription.grouping.clone(), input: input_name(subscription) }
    };
    Some(Refusal::at(&subscription.to, cause).on([at]))
}

/// Flink connects two keyed streams only if their key types agree. A merge's output is not keyed,
/// so only the first two inputs can clash.
fn key_lengths(wiring: &Wiring<'_>, pair: [usize; 2]) -> Option<Refusal> {
    let subscriptions = pair.map(|at| &wiring.subscriptions[at]);
    let lengths = subscriptions.map(|subscription| match &subscription.grouping {
        Grouping::Fields(key) => key.len(),
        _ => 0,
    });
    (!lengths.contains(&0) && lengths[0] != lengths[1]).then(|| {
        let cause = Cause::KeyLengths { inputs: subscriptions.map(input_name), lengths };
        Refusal::at(&subscriptions[0].to, cause).on(pair)
    })
}

fn cycles(wiring: &Wiring<'_>) -> Vec<Refusal> {
    let refuse = |cycle: Vec<usize>| {
        let routes = cycle.iter().flat_map(|&bolt| wiring.routes_into(bolt));
        let inside = routes.filter(|(_, source)| cycle.binary_search(&source.component).is_ok());
        let members = cycle.iter().map(|&bolt| wiring.components()[bolt].id.clone()).collect();
        let first = &wiring.components()[cycle[0]].id;
        Refusal::at(first, Cause::Cycle { members }).on(inside.map(|(at, _)| at))
    };
    wiring.topology.cycles().into_iter().map(refuse).collect()
}

fn system_inputs(wiring: &Wiring<'_>) -> impl Iterator<Item = Refusal> {
    let subscriptions = wiring.subscriptions.iter().enumerate();
    subscriptions.filter(|&(at, _)| wiring.sources[at].is_none()).map(|(at, subscription)| {
        let cause = Cause::SystemInput { input: input_name(subscription) };
        Refusal::at(&subscription.to, cause).on([at])
    })
}
