//! Spouts and bolts that are child processes and speak Storm's multilang protocol.

mod bolt;
pub(crate) mod framing;
mod message;
mod shell;
mod spout;
mod streamparse;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bolt::ShellBolt;
use spout::ShellSpout;
pub(crate) use streamparse::streamparse_definition;

use super::{BehaviourError, Command};
use crate::topology::{Component, Factory};

pub(super) fn build(command: &Command, component: &Component) -> Result<Factory, BehaviourError> {
    if command.argv.first().is_none_or(String::is_empty) {
        let error = BehaviourError::at(&["command"], "the command names no program");
        return Err(error.help("list it with its arguments, as in `command: [python3, bolt.py]`"));
    }
    let command = command.clone();
    Ok(match component.is_spout() {
        true => Factory::Spout(Arc::new(move || Box::new(ShellSpout::new(command.clone())))),
        false => Factory::Bolt(Arc::new(move || {
            Box::new(ShellBolt { command: command.clone(), child: None })
        })),
    })
}

/// Reads bytes as if a child had written them, up to the end or the first fault.
#[cfg(any(test, fuzzing))]
pub(crate) fn exercise_framing(mut bytes: &[u8]) {
    while let Ok(Some(_)) = shell::read_message(&mut bytes) {}
}
