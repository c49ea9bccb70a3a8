//! Mistakes in a behaviour, with the place where each was made.

/// A mistake under one key of a component.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct BehaviourError {
    pub component: String,
    /// The path from the component's entry, such as `["with", "by"]` or `["values", "2"]`.
    pub key: Vec<String>,
    /// Where in that key's script, if it holds one.
    pub position: Option<ScriptPosition>,
    pub message: String,
    /// The remedy, or a "did you mean".
    pub help: Option<String>,
}

/// A script or an expression that does not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ScriptError {
    pub position: Option<ScriptPosition>,
    pub message: String,
    pub help: Option<String>,
}

/// A place in a script's own text. Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScriptPosition {
    pub line: usize,
    pub column: usize,
}

impl BehaviourError {
    /// A mistake whose component [`install`](super::install) fills in.
    pub(super) fn at(key: &[&str], message: impl Into<String>) -> Self {
        Self {
            component: String::new(),
            key: key.iter().map(|&step| step.to_owned()).collect(),
            position: None,
            message: message.into(),
            help: None,
        }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl ScriptError {
    pub(super) fn under(self, key: &[&str]) -> BehaviourError {
        let Self { position, message, help } = self;
        BehaviourError { position, help, ..BehaviourError::at(key, message) }
    }
}

impl From<BehaviourError> for Vec<BehaviourError> {
    fn from(error: BehaviourError) -> Self {
        vec![error]
    }
}
