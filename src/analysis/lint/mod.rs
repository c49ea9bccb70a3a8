//! What is known about a topology without running it.

mod flink;
mod ignored;
pub(super) mod join_keys;
mod settings;

use std::cmp::Reverse;
use std::sync::Arc;

pub(super) use flink::async_emit;
use rustc_hash::FxHashSet;

use super::show;
use crate::plan::Runtime;
use crate::topology::{Component, Finding, FindingCode, Topology};

/// Every finding that needs no run, errors first. On Storm and JStorm, the `flink-*` notes are
/// about the `flink` runtime.
pub(crate) fn lint(topology: &Arc<Topology>, runtime: Runtime) -> Vec<Finding> {
    let mut findings = wiring(topology);
    if !runtime.is_flink() {
        findings.extend(settings::findings(topology));
    }
    findings.extend(join_keys::findings(topology));
    findings.extend(ignored::findings(topology, runtime));
    findings.extend(flink::findings(topology, runtime));
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// Cycles, loose ends and guessed behaviour.
fn wiring(topology: &Topology) -> Vec<Finding> {
    let inputs = topology.components.iter().flat_map(|bolt| &bolt.inputs);
    let read: FxHashSet<(&str, &str)> = inputs.map(|it| (&*it.from, &*it.stream)).collect();
    let mut findings: Vec<_> = topology.cycles().iter().map(|it| cycle(topology, it)).collect();
    for component in &topology.components {
        findings.extend(without_input(component));
        findings.extend(unread_streams(component, &read));
        findings.extend(assumption(component));
    }
    findings
}

fn cycle(topology: &Topology, members: &[usize]) -> Finding {
    let ids: Vec<&str> = members.iter().map(|&at| &*topology.components[at].id).collect();
    let shape = match ids[..] {
        [id] => format!("`{id}` reads its own output"),
        _ => format!("{} feed each other", show::names(&ids)),
    };
    let message =
        format!("{shape}. Queues are bounded, so a loop that fills up can block itself for good.");
    let remedy = "Send the feedback through an outside queue that a spout reads, or keep \
                  topology.max.spout.pending so low that the loop's tuples always fit in one queue.";
    Finding::new(FindingCode::Cycle, ids[0], message, remedy)
}

fn without_input(bolt: &Component) -> Option<Finding> {
    let id = (!bolt.is_spout() && bolt.inputs.is_empty()).then_some(&bolt.id)?;
    let message = format!("`{id}` subscribes to no stream, so it receives nothing but ticks.");
    let remedy = "Give it `inputs`, or remove it.";
    Some(Finding::new(FindingCode::BoltWithoutInput, id, message, remedy))
}

fn unread_streams(component: &Component, read: &FxHashSet<(&str, &str)>) -> Option<Finding> {
    let id = &*component.id;
    let streams = component.streams.iter().map(|stream| &*stream.id);
    let streams = streams.filter(|stream| !component.is_storms_stream(stream));
    let unread: Vec<&str> = streams.clone().filter(|it| !read.contains(&(id, it))).collect();
    let is_last_bolt = !component.is_spout() && unread.len() == streams.count();
    if unread.is_empty() || is_last_bolt || component.assumed {
        return None;
    }
    let streams = if unread.len() == 1 { "stream" } else { "streams" };
    let (names, first) = (show::names(&unread), unread[0]);
    let message = format!(
        "No bolt reads {streams} {names} of `{id}`. Whatever is emitted there is dropped, and \
         counts as processed."
    );
    let remedy =
        format!("Add `{{from: {id}, stream: {first}}}` to a bolt's inputs, or remove the stream.");
    Some(Finding::new(FindingCode::NoSubscriber, id, message, remedy))
}

fn assumption(component: &Component) -> Option<Finding> {
    let id = component.assumed.then_some(&component.id)?;
    let (guess, remedy) = if component.is_spout() {
        ("emit a few sample tuples", "Give it `values`, `generate`, `file` or a `script`.")
    } else {
        ("pass each tuple on and ack it", "Give it a `script`, a `use`, or its real code.")
    };
    let message = format!("What `{id}` does is not known, so it is assumed to {guess}.");
    Some(Finding::new(FindingCode::AssumedBehaviour, id, message, remedy))
}
