//! Settings that Storm ignores, or that contradict each other.

use std::time::Duration;

use crate::analysis::show;
use crate::components::{OversizedWindow, has_window};
use crate::plan::{Switches, component_config, is_topology_wide};
use crate::topology::keys::{
    ACKER_EXECUTORS, ENABLE_MESSAGE_TIMEOUTS, MAX_SPOUT_PENDING, MESSAGE_TIMEOUT_SECS,
    TICK_TUPLE_FREQ_SECS,
};
use crate::topology::{Component, Config, Finding, FindingCode, Topology};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Nimbus and its schedulers read a component's keys that begin so, although no executor does.
const READ_BY_NIMBUS: [&str; 4] =
    ["topology.tasks", "topology.kryo.register", "topology.kryo.decorators", "topology.component."];

pub(super) fn findings(topology: &Topology) -> Vec<Finding> {
    let mut findings = Vec::new();
    for component in &topology.components {
        if component.is_spout() {
            findings.extend(pending_without_ackers(component, &topology.config));
            findings.extend(ignored_timeout(component, &topology.config));
        } else {
            let config = component_config(component, &topology.config, Switches::CURRENT);
            findings.extend(oversized_window(component, &config));
            findings.extend(zero_tick_period(component, &config));
            findings.extend(pending_on_bolt(component, topology));
        }
        findings.extend(dropped_settings(component, &topology.config));
    }
    findings
}

fn max_pending(component: &Component, config: &Config) -> Option<usize> {
    let own = component.config.count(MAX_SPOUT_PENDING);
    own.or(config.count(MAX_SPOUT_PENDING)).filter(|&limit| limit > 0)
}

fn timeout(config: &Config) -> Duration {
    config.seconds(MESSAGE_TIMEOUT_SECS).unwrap_or(DEFAULT_TIMEOUT)
}

fn pending_without_ackers(spout: &Component, config: &Config) -> Option<Finding> {
    let limit = max_pending(spout, config).filter(|_| config.count(ACKER_EXECUTORS) == Some(0))?;
    let id = &spout.id;
    let message = format!(
        "{MAX_SPOUT_PENDING} is {limit}, but there are no ackers: each message of `{id}` is acked \
         as it is emitted, so none is ever pending."
    );
    let remedy = format!("Set {ACKER_EXECUTORS} to 1 or more, or remove the limit.");
    Some(Finding::new(FindingCode::PendingIneffective, id, message, remedy))
}

fn pending_on_bolt(bolt: &Component, topology: &Topology) -> Option<Finding> {
    let (id, limit) = (&bolt.id, bolt.config.count(MAX_SPOUT_PENDING)?);
    let mut spouts = topology.components.iter().filter(|component| component.is_spout());
    let is_only_limit = spouts.all(|spout| max_pending(spout, &topology.config).is_none());
    let message =
        format!("{MAX_SPOUT_PENDING} is {limit} on the bolt `{id}`; only spouts read it.");
    let remedy = "Set it on the spout, or on the whole topology.";
    is_only_limit.then(|| Finding::new(FindingCode::PendingIneffective, id, message, remedy))
}

fn ignored_timeout(spout: &Component, config: &Config) -> Option<Finding> {
    let (id, real) = (&spout.id, timeout(config));
    let times_out = config.flag(ENABLE_MESSAGE_TIMEOUTS) != Some(false);
    let own = spout.config.seconds(MESSAGE_TIMEOUT_SECS).filter(|&own| own < real && times_out)?;
    let [own, real] = [own, real].map(show::span);
    let message = format!(
        "`{id}` asks for a timeout of {own}, but a spout's own timeout is ignored: the topology's \
         {real} applies."
    );
    let remedy = format!("Set {MESSAGE_TIMEOUT_SECS} on the whole topology.");
    Some(Finding::new(FindingCode::LateTimeout, id, message, remedy))
}

fn dropped_settings(component: &Component, config: &Config) -> Option<Finding> {
    let is_reported = |key| {
        key == MESSAGE_TIMEOUT_SECS
            && component.is_spout()
            && ignored_timeout(component, config).is_some()
    };
    let differing = component.config.iter().filter(|&(key, own)| config.get(key) != Some(own));
    let dropped: Vec<&str> = differing
        .map(|(key, _)| key)
        .filter(|key| is_topology_wide(key) && !is_reported(*key))
        .filter(|key| !READ_BY_NIMBUS.iter().any(|start| key.starts_with(start)))
        .collect();
    let (id, names) = (&component.id, show::names(&dropped));
    let message = format!(
        "`{id}` sets {names}, which Storm (unlike JStorm) drops from a component's own settings."
    );
    let remedy = "Set that on the whole topology.";
    (!dropped.is_empty()).then(|| Finding::new(FindingCode::IgnoredSetting, id, message, remedy))
}

fn zero_tick_period(bolt: &Component, config: &Config) -> Option<Finding> {
    let id = config.seconds(TICK_TUPLE_FREQ_SECS)?.is_zero().then_some(&bolt.id)?;
    let message = format!(
        "{TICK_TUPLE_FREQ_SECS} is 0 for `{id}`, which does not turn ticks off: Storm floods the \
         bolt's queue with them, and JStorm sends one a second."
    );
    let remedy = "Give a period of 1 or more, or for no ticks leave the setting out.";
    Some(Finding::new(FindingCode::LateTick, id, message, remedy))
}

fn oversized_window(bolt: &Component, config: &Config) -> Option<Finding> {
    let oversized = OversizedWindow::of(config).filter(|_| has_window(&bolt.config))?;
    let (extent, limit, remedy) = match oversized {
        OversizedWindow::Time { span, timeout } => (
            show::span(span),
            format!("the message timeout is {}", show::span(timeout)),
            format!("Raise {MESSAGE_TIMEOUT_SECS} above {}", span.as_secs_f64()),
        ),
        OversizedWindow::Count { tuples, pending } => (
            show::counted(tuples, "tuple"),
            format!("only {pending} may be pending"),
            format!("Raise {MAX_SPOUT_PENDING} above {tuples}"),
        ),
    };
    let (id, remedy) = (&bolt.id, format!("{remedy}, or shorten the window."));
    let message = format!(
        "The window of `{id}` spans {extent}, length and slide together, but {limit}. A tuple is \
         acked only as it leaves the window, so Storm refuses to start this bolt."
    );
    Some(Finding::new(FindingCode::WindowExceedsTimeout, id, message, remedy))
}
