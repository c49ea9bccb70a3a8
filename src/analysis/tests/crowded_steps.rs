//! One call may do a great deal. An observer that scanned its step for each event would hang here.

use super::Watched;
use crate::engine::Slice;
use crate::topology::FindingCode;

const REPEATS: u64 = 60_000;

/// The counts of a finding after a bolt's one call has done `action` over and over.
fn counts_after(action: &str, code: FindingCode) -> Vec<u64> {
    let mut run = Watched::on_storm(&format!(
        "name: crowded
spouts:
  source: {{fields: [n], values: [[1]]}}
bolts:
  busy: {{inputs: [source], fields: [n], acking: manual, script: 'for n in 0..{REPEATS} {{ {action}; }}'}}
  sink: {{inputs: [busy]}}"
    ));
    while run.world.counters(run.task("busy")).executed == 0 {
        run.advance(Slice::steps(1));
    }
    let findings = run.findings.current(&run.world).into_iter();
    findings.filter(|it| it.code == code).map(|it| it.count).collect()
}

#[test]
fn every_unanchored_emit_and_repeated_ack_of_one_call_is_counted() {
    assert_eq!(counts_after("emit_unanchored([n])", FindingCode::UnanchoredEmit), [REPEATS]);
    assert_eq!(counts_after("ack(input)", FindingCode::DoubleAck), [REPEATS - 1]);
}
