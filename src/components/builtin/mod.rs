//! The native bolts that `use` names.

mod arguments;
mod batch;
mod count;
mod join;
mod projection;
mod split;
#[cfg(test)]
mod tests;

use arguments::Arguments;
use indexmap::IndexMap;

use super::BehaviourError;
use super::error::unknown;
use crate::topology::{Component, Factory, StreamSchema, Value};

/// The factory of a built-in. Its usual fields are declared if there are no others.
pub(super) fn build(
    name: &str,
    with: &IndexMap<String, Value>,
    inputs: Option<&[StreamSchema]>,
    bolt: &mut Component,
) -> Result<Factory, BehaviourError> {
    let build = match name {
        "split" => split::build,
        "count" => count::build,
        "join" => join::build,
        "batch" => batch::build,
        _ => return Err(unknown(&["use"], "built-in", name, ["split", "count", "join", "batch"])),
    };
    let built = build(&Arguments { name, with, inputs: inputs.unwrap_or_default() }, bolt);
    match (built, inputs) {
        // Validation reports the input that does not exist, of which this may be a mere effect.
        (Err(error), None) if error.key[0] != "with" => Ok(bolt.factory.clone()),
        (built, _) => built,
    }
}
