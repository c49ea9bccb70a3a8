//! What is known about a topology without running it.

mod flink;
mod settings;
mod wiring;

use std::cmp::Reverse;
use std::sync::Arc;

pub(super) use flink::async_emit;

use crate::plan::Runtime;
use crate::topology::{Finding, Topology};

/// Every finding that needs no run, errors first. On Storm and JStorm, the `flink-*` notes are
/// about the `flink` runtime.
pub(crate) fn lint(topology: &Arc<Topology>, runtime: Runtime) -> Vec<Finding> {
    let mut findings = wiring::findings(topology);
    if !runtime.is_flink() {
        findings.extend(settings::findings(topology));
    }
    findings.extend(flink::findings(topology, runtime));
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}
