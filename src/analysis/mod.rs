//! What a run means: tuple trees, findings, explanations and expectations.

mod checker;
mod expectation;
mod findings;
mod frequent_keys;
mod hop;
mod lint;
pub(crate) mod load;
mod report;
mod services;
pub(crate) mod show;
mod sinks;
#[cfg(test)]
mod tests;
mod tracker;
mod trees;
mod tuple_counts;
mod unfinished;
mod verdict;
mod why;
mod why_services;

pub(crate) use checker::Checker;
pub(crate) use expectation::{
    Allow, Bounds, Check, Expectation, FindingPattern, Messages, PERCENTILES, Received,
};
pub(crate) use findings::{Findings, Unexercised, is_skewed};
pub(crate) use hop::{Moment, Stage};
pub(crate) use lint::lint;
pub use report::*;
pub(crate) use services::ServiceTotals;
pub(crate) use sinks::{Sinks, sink_flags};
pub(crate) use trees::{MessageRecord, Tree, TreeRow, TreeScope, Trees, TupleRecord};
pub(crate) use tuple_counts::{CountedRow, Difference, TupleCounts};
pub(crate) use unfinished::Unfinished;
pub(crate) use verdict::{Deny, Failure, FailureKind};
