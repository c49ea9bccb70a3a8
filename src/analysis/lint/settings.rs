//! Settings that Storm ignores, or that contradict each other.

use std::time::Duration;

use crate::analysis::show;
use crate::topology::keys::{
    ACKER_EXECUTORS, ENABLE_MESSAGE_TIMEOUTS, MAX_SPOUT_PENDING, MESSAGE_TIMEOUT_SECS,
};
use crate::topology::{Component, Config, Finding, FindingCode, Topology};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const WINDOW_COUNTS: [&str; 2] =
    ["topology.bolts.window.length.count", "topology.bolts.window.sliding.interval.count"];
const WINDOW_MILLIS: [&str; 2] = [
    "topology.bolts.window.length.duration.ms",
    "topology.bolts.window.sliding.interval.duration.ms",
];

pub(super) fn findings(topology: &Topology) -> Vec<Finding> {
    let mut findings = Vec::new();
    for component in &topology.components {
        if component.is_spout() {
            findings.extend(pending_without_ackers(component, &topology.config));
            findings.extend(ignored_timeout(component, &topology.config));
        } else {
            findings.extend(oversized_window(component, &topology.config));
            findings.extend(pending_on_bolt(component, topology));
        }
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

/// Storm's windowed bolts make the same two checks in `prepare`.
fn oversized_window(bolt: &Component, config: &Config) -> Option<Finding> {
    let sum = |keys: [&str; 2]| {
        keys.iter().filter_map(|key| bolt.config.count(key)).fold(0, usize::saturating_add)
    };
    let (span, count) = (Duration::from_millis(sum(WINDOW_MILLIS) as u64), sum(WINDOW_COUNTS));
    let (extent, limit, remedy) = if span > timeout(config) {
        let [shown, timeout] = [span, timeout(config)].map(show::span);
        let remedy = format!("Raise {MESSAGE_TIMEOUT_SECS} above {}", span.as_secs_f64());
        (shown, format!("the message timeout is {timeout}"), remedy)
    } else {
        let limit = max_pending(bolt, config).filter(|&limit| count > limit)?;
        let remedy = format!("Raise {MAX_SPOUT_PENDING} above {count}");
        (show::counted(count, "tuple"), format!("only {limit} may be pending"), remedy)
    };
    let (id, remedy) = (&bolt.id, format!("{remedy}, or shorten the window."));
    let message = format!(
        "The window of `{id}` spans {extent}, length and slide together, but {limit}. A tuple is \
         acked only as it leaves the window, so Storm refuses to start this bolt."
    );
    Some(Finding::new(FindingCode::WindowExceedsTimeout, id, message, remedy))
}
