//! The native bolts that `use` names.

mod batch;
mod count;
mod join;
mod projection;
mod split;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;

use super::BehaviourError;
use super::error::{nearest, unknown};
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

/// A built-in's `with`, and the streams that it reads.
struct Arguments<'a> {
    name: &'a str,
    with: &'a IndexMap<String, Value>,
    inputs: &'a [StreamSchema],
}

impl Arguments<'_> {
    fn allow(&self, keys: &[&str]) -> Result<(), BehaviourError> {
        match self.with.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => {
                Err(unknown(&["with", key], &format!("`{}` setting", self.name), key, keys))
            }
            None => Ok(()),
        }
    }

    fn missing(&self, key: &str, example: &str) -> BehaviourError {
        BehaviourError::at(&["use"], format!("`{}` needs `{key}`", self.name))
            .help(format!("add it, as in `with: {example}`"))
    }

    fn read<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, BehaviourError> {
        let Some(value) = self.with.get(key) else { return Ok(None) };
        let message = || format!("`{key}` must be {wanted}, not {value}");
        read(value).map(Some).ok_or_else(|| BehaviourError::at(&["with", key], message()))
    }

    fn text(&self, key: &str) -> Result<Option<String>, BehaviourError> {
        self.read(key, "text", |value| value.as_str().map(str::to_owned))
    }

    fn names(&self, key: &str) -> Result<Option<Vec<String>>, BehaviourError> {
        self.read(key, "a list of fields", |value| match value {
            Value::List(names) => names.iter().map(|name| Some(name.as_str()?.into())).collect(),
            name => Some(vec![name.as_str()?.into()]),
        })
    }

    fn positive(&self, key: &str) -> Result<Option<u64>, BehaviourError> {
        self.read(key, "a whole number above zero", |value| {
            let number = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok())?;
            u64::try_from(number).ok().filter(|&number| number > 0)
        })
    }

    /// The fields that every input has.
    fn common_fields(&self) -> Vec<String> {
        let mut fields = self.inputs.first().map(|first| first.fields.clone()).unwrap_or_default();
        fields.retain(|field| self.inputs.iter().all(|input| input.fields.contains(field)));
        fields
    }

    fn require_in_inputs(&self, key: &[&str], names: &[String]) -> Result<(), BehaviourError> {
        for StreamSchema { component, stream, fields } in self.inputs {
            if let Some(name) = names.iter().find(|name| !fields.contains(name)) {
                let message = format!("stream `{stream}` of `{component}` has no field `{name}`");
                let help = nearest(name, fields);
                let help = help.unwrap_or_else(|| format!("it has [{}]", fields.join(", ")));
                return Err(BehaviourError::at(key, message).help(help));
            }
        }
        Ok(())
    }
}
