//! Spouts, bolts, conditions and groupings written in Rhai.

use std::sync::Arc;

use super::ScriptError;
use crate::topology::{Grouping, Predicate};

/// Compiles a condition over `input`.
pub(crate) fn compile_predicate(source: &str) -> Result<Arc<dyn Predicate>, ScriptError> {
    todo!("{source}")
}

/// Compiles a grouping: an expression over `values` and `tasks` that gives a task id or a list.
pub(crate) fn compile_grouping(source: &str) -> Result<Grouping, ScriptError> {
    todo!("{source}")
}
