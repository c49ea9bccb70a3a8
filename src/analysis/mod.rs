//! What a run means: tuple trees, findings, explanations, expectations and comparisons.

mod bag;
mod checker;
pub(crate) mod diff;
mod expectation;
mod findings;
mod hop;
mod lint;
mod report;
pub(crate) mod show;
mod simulation;
mod sinks;
#[cfg(test)]
mod tests;
mod tracker;
mod trees;
mod verdict;
mod waits;
mod why;

pub(crate) use bag::{Bag, BagDifference};
pub(crate) use checker::Checker;
pub(crate) use expectation::{
    Allow, Bounds, Check, Expectation, FindingPattern, Messages, Received,
};
pub(crate) use findings::Findings;
pub(crate) use hop::{Moment, Stage};
pub(crate) use lint::lint;
pub use report::*;
pub use simulation::*;
pub(crate) use sinks::Sinks;
pub(crate) use trees::{MessageRecord, Tree, TreeRow, Trees};
pub(crate) use verdict::{Deny, Failure, FailureKind};
