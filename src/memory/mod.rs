//! One memory budget for the whole process.
//!
//! Nothing is counted while a run allocates. A [`Monitor`] asks the system every few milliseconds,
//! and only when the process is over its budget does the run estimate what its parts hold.

mod budget;
mod estimate;
mod monitor;
#[cfg(test)]
mod tests;

pub(crate) use budget::{Usage, parse_size, set_budget, threads_that_fit};
pub(crate) use estimate::{Holder, tuple_bytes, value_bytes};
pub(crate) use monitor::Monitor;
