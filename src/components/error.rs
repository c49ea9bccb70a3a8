//! Mistakes in a behaviour, with the place where each was made.

use crate::topology::StreamSchema;

/// A mistake under one key of a component.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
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
        let key = key.iter().map(|&step| step.to_owned()).collect();
        Self { key, message: message.into(), ..Self::default() }
    }

    /// A key that is for the other `kind` of component.
    pub(super) fn misplaced(key: &str, kind: &str) -> Self {
        Self::at(&[key], format!("only a {kind} can have `{key}`"))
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

/// The mistake of naming a `kind` of thing that is not among the `known`.
pub(super) fn unknown(
    key: &[&str],
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
) -> BehaviourError {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let help = nearest(name, &known).unwrap_or_else(|| match known.is_empty() {
        true => format!("there is no {kind} to choose from"),
        false => format!("choose from: {}", known.join(", ")),
    });
    BehaviourError::at(key, format!("unknown {kind} `{name}`")).help(help)
}

/// Checks that each of a bolt's inputs has the fields that `key` names.
pub(super) fn require_fields(
    inputs: &[StreamSchema],
    key: &[&str],
    names: &[String],
) -> Result<(), BehaviourError> {
    for StreamSchema { component, stream, fields } in inputs {
        if let Some(name) = names.iter().find(|name| !fields.contains(name)) {
            let message = format!("stream `{stream}` of `{component}` has no field `{name}`");
            let help =
                nearest(name, fields).unwrap_or_else(|| format!("it has [{}]", fields.join(", ")));
            return Err(BehaviourError::at(key, message).help(help));
        }
    }
    Ok(())
}

/// A "did you mean", if one of the `known` names is close.
pub(super) fn nearest(
    name: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<String> {
    let lowercase = name.to_lowercase();
    let scored = known.into_iter().map(|known| {
        (strsim::damerau_levenshtein(&lowercase, &known.as_ref().to_lowercase()), known)
    });
    let (distance, best) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= name.len().div_ceil(3)).then(|| format!("did you mean `{}`?", best.as_ref()))
}

/// Someone else's text, made fit to quote in a message.
pub(crate) fn shortened(text: &str) -> String {
    const MOST: usize = 200;
    let mut short = String::new();
    for letter in text.chars().take(MOST) {
        if letter.is_control() { short.extend(letter.escape_debug()) } else { short.push(letter) }
    }
    if text.chars().nth(MOST).is_some() {
        short.push('…');
    }
    short
}
