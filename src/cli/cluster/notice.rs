//! What a user should know before a topology leaves the simulator.

use crate::cli::output::say;
use crate::cli::report;
use crate::components::Behaviour;
use crate::scenario::Scenario;
use crate::topology::{Component, keys};

pub(super) fn warn(text: &str) {
    say("warning", text);
}

pub(super) fn note(text: &str) {
    say("note", text);
}

pub(super) fn of_what_is_left_out(scenario: &Scenario) {
    report::remark_on_loading(scenario);
    let components = &scenario.topology.components;
    let is_timed = |component: &Component| component.latency.is_some() || component.concurrency > 1;
    let left_out = [
        ("the scenario's faults", !scenario.faults.is_empty()),
        ("`latency` and `concurrency`", components.iter().any(is_timed)),
        ("the topics under `kafka`", scenario.services.has_kafka),
        ("the requests under `drpc`", scenario.services.drpc.all().next().is_some()),
        ("limits in steps", scenario.until.steps.is_some()),
        ("comparisons with the sinks of the `replay` trace", scenario.replay.is_some()),
    ];
    for (what, _) in left_out.into_iter().filter(|&(_, is_used)| is_used) {
        note(&format!("{what} are for simulation only, and are left out"));
    }
    if let Some(assumed) = names(components.iter().filter(|component| component.assumed)) {
        let guess = format!("the behaviour of {assumed} is assumed");
        warn(&format!("{guess}, and the cluster will run that guess"));
    }
}

pub(super) fn of_delivery_on_flink(scenario: &Scenario) {
    let tracks = |spout: &&Component| match scenario.behaviours.get(&spout.id) {
        Some(Behaviour::Data(data)) => data.reliable,
        Some(Behaviour::Script(script)) => script.script.text.contains("emit_with_id"),
        // There is no telling what other code does.
        _ => true,
    };
    let spouts = scenario.topology.components.iter().filter(|component| component.is_spout());
    let has_ackers = scenario.topology.config.count(keys::ACKER_EXECUTORS) != Some(0);
    if let Some(spouts) = names(spouts.filter(tracks)).filter(|_| has_ackers) {
        warn(&format!(
            "on Flink, delivery is at most once: {spouts} will never hear an ack or a fail, so \
             nothing is replayed. There are no checkpoints, so an error or a lost TaskManager \
             fails the job, and the bolts' state is gone."
        ));
    }
}

/// A simulation ends when its spouts have long been idle, but a real job does not.
pub(super) fn of_endless_spouts(scenario: &Scenario) {
    let never_ends = |spout: &&Component| match scenario.behaviours.get(&spout.id) {
        Some(Behaviour::Script(it)) => {
            !["done(", "exhausted("].iter().any(|call| it.script.text.contains(call))
        }
        Some(Behaviour::Command(_)) | None => true,
        Some(_) => false,
    };
    let spouts = scenario.topology.components.iter().filter(|component| component.is_spout());
    if let (Some(spouts), None) = (names(spouts.filter(never_ends)), scenario.until.time) {
        note(&format!(
            "{spouts} will never say done, so the job runs until it is cancelled: to end it and \
             check expectations, set `until.time`"
        ));
    }
}

fn names<'c>(components: impl Iterator<Item = &'c Component>) -> Option<String> {
    let names: Vec<String> = components.map(|it| format!("`{}`", it.id.escape_debug())).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
