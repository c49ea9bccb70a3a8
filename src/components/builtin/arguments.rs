//! Reading a built-in's `with`.

use indexmap::IndexMap;

use crate::components::error::{BehaviourError, unknown};
use crate::topology::{StreamSchema, Value};

/// A built-in's `with`, and the streams that it reads.
pub(super) struct Arguments<'a> {
    pub name: &'a str,
    pub with: &'a IndexMap<String, Value>,
    pub inputs: &'a [StreamSchema],
}

impl Arguments<'_> {
    pub fn allow(&self, keys: &[&str]) -> Result<(), BehaviourError> {
        let Some(key) = self.with.keys().find(|it| !keys.contains(&it.as_str())) else {
            return Ok(());
        };
        Err(unknown(&["with", key], &format!("`{}` setting", self.name), key, keys))
    }

    pub fn missing(&self, key: &str, example: &str) -> BehaviourError {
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

    pub fn text(&self, key: &str) -> Result<Option<String>, BehaviourError> {
        self.read(key, "text", |value| value.as_str().map(str::to_owned))
    }

    pub fn names(&self, key: &str) -> Result<Option<Vec<String>>, BehaviourError> {
        self.read(key, "a list of fields", |value| match value {
            Value::List(names) => names.iter().map(|name| Some(name.as_str()?.into())).collect(),
            name => Some(vec![name.as_str()?.into()]),
        })
    }

    pub fn positive(&self, key: &str) -> Result<Option<u64>, BehaviourError> {
        self.read(key, "a whole number above zero", |value| {
            let number = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok())?;
            u64::try_from(number).ok().filter(|&number| number > 0)
        })
    }

    /// The fields that every input has.
    pub fn common_fields(&self) -> Vec<String> {
        let mut fields = self.inputs.first().map(|first| first.fields.clone()).unwrap_or_default();
        fields.retain(|field| self.inputs.iter().all(|input| input.fields.contains(field)));
        fields
    }
}
