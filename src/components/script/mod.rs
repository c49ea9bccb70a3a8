//! Spouts, bolts, conditions and groupings written in Rhai.

mod call;
mod convert;
mod engine;
mod expression;
mod limits;
mod lint;
mod program;
mod rewrite;
mod syntax;
mod task;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use expression::Generator;
pub(crate) use expression::{compile_grouping, compile_predicate};
use lint::{Role, Setting};
use program::Program;
use task::{Hook, ScriptTask};

use super::{BehaviourError, Script, state, window};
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

fn compile_hooks(
    script: &Script,
    role: Role,
    errors: &mut Vec<BehaviourError>,
) -> Vec<(Hook, Arc<Program>)> {
    let subject = if script.window.is_some() { "window" } else { "input" };
    let sources = [
        (Hook::Main, "script", Some(&script.script), (role == Role::Bolt).then_some(subject)),
        (Hook::Tick, "on_tick", script.on_tick.as_ref(), Some("input")),
        (Hook::Ack, "on_ack", script.on_ack.as_ref(), Some("id")),
        (Hook::Fail, "on_fail", script.on_fail.as_ref(), Some("id")),
        (Hook::Activate, "on_activate", script.on_activate.as_ref(), None),
        (Hook::Deactivate, "on_deactivate", script.on_deactivate.as_ref(), None),
    ];
    let mut hooks: Vec<(Hook, Arc<Program>)> = Vec::new();
    for (hook, key, source, variable) in sources {
        let Some(source) = source else { continue };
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
