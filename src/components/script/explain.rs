//! Rhai's run-time errors in a script author's terms.

use rhai::{EvalAltResult, Position};

use super::convert::describe;
use super::limits::{MAX_CALL_DEPTH, MAX_ITEMS, MAX_OPERATIONS, MAX_TEXT_BYTES};
use crate::components::error::shortened;

const MISSING: &str = "A key that was never set reads as (): give it a first value under `state:`, \
    or a default, as in `state.counts[word] = (state.counts[word] ?? 0) + 1`";

pub(super) struct Failure {
    /// The innermost script function that it happened in.
    pub function: Option<String>,
    pub position: Position,
    pub message: String,
}

pub(super) fn explain(mut error: EvalAltResult) -> Failure {
    let (mut function, mut position) = (None, Position::NONE);
    while let EvalAltResult::ErrorInFunctionCall(name, _, inner, at) = error {
        position = at;
        if !inner.position().is_none() {
            function = Some(name);
        }
        error = *inner;
    }
    let position = error.take_position().or_else(position);
    Failure { function, position, message: message(&error) }
}

fn message(error: &EvalAltResult) -> String {
    use EvalAltResult as E;
    match error {
        E::ErrorRuntime(thrown, _) | E::ErrorTerminated(thrown, _) => thrown
            .as_immutable_string_ref()
            .map_or_else(|_| describe(thrown), |text| text.to_string()),
        E::ErrorTooManyOperations(_) => {
            format!(
                "one call took more than {MAX_OPERATIONS} operations: is there an endless loop?"
            )
        }
        E::ErrorStackOverflow(_) => format!("functions call each other over {MAX_CALL_DEPTH} deep"),
        E::ErrorDataTooLarge(..) => format!(
            "a value outgrew the limit of {MAX_ITEMS} items or {} MiB of text",
            MAX_TEXT_BYTES >> 20
        ),
        E::ErrorFunctionNotFound(signature, _) => {
            let (name, types) = signature.split_once(" (").unwrap_or((signature, ")"));
            let types = types.strip_suffix(')').unwrap_or(types);
            let types = types.replace("&str | ImmutableString | String", "string");
            let types = types.replace("i64", "integer").replace("f64", "decimal");
            match types.contains("()") {
                true => format!("`{name}` got a missing value ({types}). {MISSING}"),
                false => format!("`{name}` does not work on ({types})"),
            }
        }
        E::ErrorIndexingType(kind, _) if kind.starts_with("()") => {
            format!("a missing value cannot be indexed. {MISSING}")
        }
        E::ErrorDotExpr(text, _) if text.contains("'()'") => {
            format!("a missing value has no properties. {MISSING}")
        }
        E::ErrorFor(_) => format!("`for` needs a list, a range, or a map's `keys()`. {MISSING}"),
        E::ErrorVariableNotFound(name, _) => format!(
            "`{name}` is not visible here: a closure, or a function called as `x.f()`, sees only \
             its parameters, and a hook sees none of the script's own variables"
        ),
        other => shortened(&other.to_string()),
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { function: None, position: Position::NONE, message }
    }
}
