//! `checkpoint-exceeds-timeout`.

use std::time::Duration;

use super::context::{Text, text};
use crate::analysis::hop::Blame;
use crate::analysis::show;
use crate::plan::Plan;
use crate::topology::keys::MESSAGE_TIMEOUT_SECS;

const INTERVAL_MS: &str = "topology.state.checkpoint.interval.ms";
const USUAL_INTERVAL_MS: usize = 1000;

/// `fate` tells of a message that timed out while its ack awaited a checkpoint.
pub(super) fn too_late(plan: &Plan, fate: &str, blame: Blame, timeout: Duration) -> Text {
    let interval = plan.topology.config.count(INTERVAL_MS).unwrap_or(USUAL_INTERVAL_MS);
    let interval = Duration::from_millis(interval as u64);
    let (cause, remedy) = if interval * 2 > timeout {
        ("", format!("Set {INTERVAL_MS} well below {MESSAGE_TIMEOUT_SECS}."))
    } else {
        (
            ", but this one was held up or failed",
            format!(
                "A checkpoint queues behind the tuples at every bolt, and waits for each bolt's \
                 store. Shorten those waits, or raise {MESSAGE_TIMEOUT_SECS}."
            ),
        )
    };
    let message = format!(
        "{fate}: {} is stateful, so Storm holds its acks back until a checkpoint commits. One \
         starts every {}{cause}, and messages time out after {}.",
        show::task(plan, blame.task),
        show::span(interval),
        show::span(timeout)
    );
    text(message, remedy)
}
