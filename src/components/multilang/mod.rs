//! Spouts and bolts that are child processes and speak Storm's multilang protocol.

use super::{BehaviourError, Command};
use crate::topology::{Component, Factory};

pub(super) fn build(_: &Command, _: &Component) -> Result<Factory, BehaviourError> {
    Err(BehaviourError::at(&["command"], "multilang programs cannot run yet"))
}
