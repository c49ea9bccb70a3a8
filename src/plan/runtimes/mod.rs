//! What each runtime makes of a topology. A new [`Runtime`] gets a module here.

mod flink;
mod flink2;
mod flink_checks;
pub(super) mod java_order;
mod jstorm;
mod storm;
pub(super) mod storm_settings;

use super::Runtime;
use super::layout::{Layout, Wiring};

pub(super) fn lay_out(wiring: &Wiring, runtime: Runtime) -> Layout {
    match runtime {
        Runtime::Storm => storm::with_batching(storm::lay_out(wiring), wiring),
        Runtime::JStorm => jstorm::lay_out(wiring),
        Runtime::Flink => flink::lay_out(wiring),
        Runtime::Flink2 => flink2::lay_out(wiring),
    }
}
