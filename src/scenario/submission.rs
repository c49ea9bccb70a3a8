//! What Flux or Storm would refuse when the topology is submitted. It is simulated all the same,
//! with a warning, but it is not exported.

use super::resolve::MOST_WARNINGS_OF_A_KIND;
use super::secrets::looks_secret;
use super::{Mistake, Node, Pair, Reader, Resolver};
use crate::topology::keys::{TICK_TUPLE_FREQ_SECS, WORKERS};
use crate::topology::{Config, FindingCode, Value};

/// Storm validates no component's settings, but Nimbus or a worker throws as it reads these.
const READ_FROM_COMPONENTS: [&str; 4] =
    [TICK_TUPLE_FREQ_SECS, "topology.debug", "topology.kryo.register", "topology.kryo.decorators"];

impl Resolver {
    /// Warns, and keeps the topology from being exported.
    pub(super) fn reject(&mut self, code: FindingCode, component: &str, mistake: Mistake) {
        self.forbid_export(mistake.clone());
        self.warn(code, component, mistake);
    }

    /// For what has had its warning.
    pub(super) fn forbid_export(&mut self, mistake: Mistake) {
        if self.rejections.len() < MOST_WARNINGS_OF_A_KIND {
            self.rejections.push(mistake.render(&self.reader.sources));
        }
    }

    pub(super) fn validate_settings(&mut self, document: &Node) {
        let owners = document.components().map(|it| (it.name, it.node));
        for (id, owner) in [("", document)].into_iter().chain(owners) {
            let config = owner.entry("config").and_then(|it| Reader::default().settings(it));
            let is_checked =
                |it: &Pair<'_>| id.is_empty() || READ_FROM_COMPONENTS.contains(&it.name);
            for pair in owner.entries_of("config").filter(is_checked) {
                // A scenario's `"2"` is exported as a number, but Storm gets an import's as text.
                let value = match self.imported_settings.contains(&pair.node.span) {
                    true => Reader::default().value(pair),
                    false => config.as_ref().and_then(|config| config.get(pair.name).cloned()),
                };
                if let Some(mistake) = value.and_then(|value| refusal(pair, &value)) {
                    self.reject(FindingCode::InvalidSetting, id, mistake);
                }
            }
        }
    }
}

fn refusal(pair: Pair<'_>, value: &Value) -> Option<Mistake> {
    let key = pair.name;
    if has_infinity(value) {
        let message = format!("Storm refuses `{key}`, since JSON has no infinity");
        return Some(pair.mistake(message).help("put it in quotes"));
    }
    // The validation lets this through, and Nimbus then counts the ackers by it.
    let no_workers = (key == WORKERS && *value == Value::Null).then_some("a number");
    let wanted = Config::unmet_requirement(key, value).or(no_workers)?;
    let found = match value {
        Value::Null => "null".to_owned(),
        Value::List(_) | Value::Map(_) => "what stands here".to_owned(),
        Value::Str(_) => "this text".to_owned(),
        _ if looks_secret(key) => "a number or a boolean".to_owned(),
        _ => format!("`{value}`"),
    };
    let fits = |other: Value| Config::unmet_requirement(key, &other).is_none();
    let unquoted = |text| Reader::default().value(Pair::new(key, &Node::plain(text, pair.key)));
    let help = match (value, pair.node.as_str()) {
        (Value::Str(_), Some(text)) if unquoted(text).is_some_and(fits) => "remove the quotes",
        (_, Some(text)) if fits(text.into()) => "put it in quotes",
        _ => "change it, or remove it to get Storm's default",
    };
    Some(pair.mistake(format!("Storm refuses `{key}`: it takes {wanted}, not {found}")).help(help))
}

fn has_infinity(value: &Value) -> bool {
    match value {
        Value::Double(number) => number.is_infinite(),
        Value::List(items) => items.iter().any(has_infinity),
        Value::Map(entries) => entries.values().any(has_infinity),
        _ => false,
    }
}
