//! Spouts, bolts, conditions and groupings written in Rhai.

mod call;
mod convert;
mod emit_sites;
mod engine;
mod expression;
mod json;
mod limits;
mod lint;
mod program;
mod rewrite;
mod syntax;
mod task;
#[cfg(test)]
mod tests;
mod tuple_names;
mod warnings;

use std::sync::Arc;

pub(crate) use emit_sites::{EmitSite, watch_emits};
pub(super) use expression::Generator;
pub(crate) use expression::{compile_grouping, compile_predicate};
pub(super) use json::rounds_a_number;
use lint::{Role, Setting};
use program::Program;
use task::{Hook, ScriptTask};

use super::{BehaviourError, Script, ScriptText, state, window};
use crate::topology::{Component, Factory, Value};

pub(super) fn build(
    script: &Script,
    component: &mut Component,
) -> Result<Factory, Vec<BehaviourError>> {
    let role = if component.is_spout() { Role::Spout } else { Role::Bolt };
    let mut errors = misplaced_keys(script, role);
    let hooks = compile_hooks(script, role, &mut errors);
    let state = script.state.clone().unwrap_or_else(|| state::map([]));
    if !matches!(state, Value::Map(_)) {
        let error = BehaviourError::at(&["state"], "`state` must be a map");
        errors.push(error.help("name what it holds, as in `state: {count: 0}`"));
    }
    let task = ScriptTask::new(hooks, convert::to_script(&state), script.manual_acking);
    let factory = match (&script.window, role) {
        (_, Role::Spout) => Ok(Factory::spout(task)),
        (None, _) => Ok(Factory::bolt(task)),
        (Some(settings), _) => window::build(settings, component, task),
    };
    match factory {
        Ok(factory) if errors.is_empty() => Ok(factory),
        other => Err(errors.into_iter().chain(other.err()).collect()),
    }
}

fn misplaced_keys(script: &Script, role: Role) -> Vec<BehaviourError> {
    let keys = [
        ("on_tick", script.on_tick.is_some(), Role::Bolt),
        ("acking", script.manual_acking, Role::Bolt),
        ("window", script.window.is_some(), Role::Bolt),
        ("on_ack", script.on_ack.is_some(), Role::Spout),
        ("on_fail", script.on_fail.is_some(), Role::Spout),
        ("on_activate", script.on_activate.is_some(), Role::Spout),
        ("on_deactivate", script.on_deactivate.is_some(), Role::Spout),
    ];
    let other = if role == Role::Spout { "bolt" } else { "spout" };
    let misplaced = keys.into_iter().filter(|&(_, given, owner)| given && owner != role);
    let mut errors: Vec<_> =
        misplaced.map(|(key, ..)| BehaviourError::misplaced(key, other)).collect();
    if script.manual_acking && script.window.is_some() {
        let error = BehaviourError::at(&["acking"], "a window acks each tuple when it evicts it");
        errors.push(error.help("remove `acking: manual`"));
    }
    errors
}

/// Its scripts, the main one first, each with its key.
fn sources(script: &Script) -> impl Iterator<Item = (Hook, &'static str, &ScriptText)> {
    let all = [
        (Hook::Main, "script", Some(&script.script)),
        (Hook::Tick, "on_tick", script.on_tick.as_ref()),
        (Hook::Ack, "on_ack", script.on_ack.as_ref()),
        (Hook::Fail, "on_fail", script.on_fail.as_ref()),
        (Hook::Activate, "on_activate", script.on_activate.as_ref()),
        (Hook::Deactivate, "on_deactivate", script.on_deactivate.as_ref()),
    ];
    all.into_iter().filter_map(|(hook, key, source)| Some((hook, key, source?)))
}

fn compile_hooks(
    script: &Script,
    role: Role,
    errors: &mut Vec<BehaviourError>,
) -> Vec<(Hook, Arc<Program>)> {
    let subject = if script.window.is_some() { "window" } else { "input" };
    let mut hooks: Vec<(Hook, Arc<Program>)> = Vec::new();
    for (hook, key, source) in sources(script) {
        let variable = match hook {
            Hook::Main => (role == Role::Bolt).then_some(subject),
            Hook::Tick => Some("input"),
            Hook::Ack | Hook::Fail => Some("id"),
            Hook::Activate | Hook::Deactivate => None,
        };
        let variables: Vec<_> = variable.into_iter().chain(["state", "config"]).collect();
        let main = hooks.first().filter(|(first, _)| *first == Hook::Main).map(|(_, main)| main);
        let lacks_functions = hook != Hook::Main && main.is_none();
        let setting = Setting { role, variables: &variables, lacks_functions };
        match Program::compile(key, source, setting, main) {
            Ok(program) => hooks.push((hook, Arc::new(program))),
            Err(all) => errors.extend(all.into_iter().map(|e| e.under(&[key]))),
        }
    }
    hooks
}
