//! Writes a topology as a Flux file whose components are shell spouts and bolts.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::Binary;
use super::error::{ClusterError, Result, at};
use super::resources::{self, Content};
use crate::scenario::Scenario;
use crate::topology::{Component, Grouping, Input, Subscription, Topology, Value};

const LAUNCHER: &str = include_str!("../../assets/cluster/component.sh");
const SHELL_SPOUT: &str = "org.apache.storm.flux.wrappers.spouts.FluxShellSpout";
const SHELL_BOLT: &str = "org.apache.storm.flux.wrappers.bolts.FluxShellBolt";

/// Writes `topology.yaml`, `resources/` and, for `storm jar`, the same resources as `topology.jar`.
/// With `force` it replaces files of the same names. It never deletes any.
pub(crate) fn export_flux(
    scenario: &Scenario,
    binary: &Binary,
    folder: &Path,
    force: bool,
    announce: &dyn Fn(&str),
) -> Result<()> {
    check(scenario)?;
    if folder.is_file() {
        let why = "it exists, and is not a folder: choose another --output";
        return Err(at(folder)(std::io::Error::other(why)));
    }
    let outputs = ["topology.yaml", "topology.jar", "resources"].map(|name| folder.join(name));
    if let Some(taken) = outputs.iter().find(|it| it.exists() && !force) {
        return Err(ClusterError::WouldOverwrite(taken.clone()));
    }
    let mut files = resources::to_ship(scenario, binary, folder, announce)?;
    files.insert("component.sh".to_owned(), Content::Bytes(LAUNCHER.into()));
    let (files, [definition, jar, _]) = (resources::under("resources", files), outputs);
    resources::write_folder(&files, folder)?;
    resources::write_jar(&files, None, &jar)?;
    fs::write(&definition, flux(&scenario.topology)).map_err(at(&definition))
}

fn check(scenario: &Scenario) -> Result<()> {
    for component in &scenario.topology.components {
        let is_custom = |input: &&Input| matches!(input.grouping, Grouping::Custom(_));
        let reason = if !scenario.behaviours.contains_key(&component.id) {
            "it is a Java class, which Storm runs from its own jar: give it a behaviour here, or \
             submit that jar"
        } else if component.subscriptions().iter().any(is_custom) {
            "Storm takes a custom grouping only as a Java class: use another grouping"
        } else if !component.is_spout() && component.inputs.is_empty() {
            "Flux drops a bolt that has no input: give it one, or remove it"
        } else {
            continue;
        };
        return Err(ClusterError::NotExportable { component: component.id.clone(), reason });
    }
    Ok(())
}

fn flux(topology: &Topology) -> String {
    let subscriptions = topology.subscriptions();
    let (spouts, bolts): (Vec<_>, Vec<_>) =
        topology.components.iter().partition(|it| it.is_spout());
    let setting = |(key, value)| format!("  {}: {}\n", quoted(key), yaml(value));
    let sections = [
        ("config", topology.config.iter().map(setting).collect()),
        ("components", subscriptions.iter().enumerate().filter_map(partial_key_fields).collect()),
        ("spouts", spouts.into_iter().map(vertex).collect()),
        ("bolts", bolts.into_iter().map(vertex).collect()),
        ("streams", subscriptions.iter().enumerate().map(stream).collect()),
    ];
    let filled = sections.into_iter().filter(|(_, body): &(_, String)| !body.is_empty());
    let sections: String = filled.map(|(key, body)| format!("\n{key}:\n{body}")).collect();
    format!("name: {}\n{sections}", quoted(&topology.name))
}

fn vertex(component: &Component) -> String {
    let (id, class) =
        (quoted(&component.id), if component.is_spout() { SHELL_SPOUT } else { SHELL_BOLT });
    let mut text = format!("  - id: {id}\n    className: {class}\n");
    text += &format!("    constructorArgs:\n      - [\"sh\", \"component.sh\", {id}]\n");
    text += &format!("    parallelism: {}\n", component.parallelism);
    if let Some(tasks) = component.tasks {
        text += &format!("    numTasks: {tasks}\n");
    }
    let call = |name: &str, first: &str, second: String| {
        format!("      - {{name: {name}, args: [{}, {second}]}}\n", quoted(first))
    };
    let streams =
        component.streams.iter().map(|it| call("setNamedStream", &it.id, names(&it.fields)));
    // Flux cannot choose a method for a null argument; such a key is as good as unset.
    let settings = component.config.iter().filter(|(_, value)| **value != Value::Null);
    let settings = settings.map(|(key, value)| call("addComponentConfig", key, yaml(value)));
    let calls: String = streams.chain(settings).collect();
    if calls.is_empty() { text } else { format!("{text}    configMethods:\n{calls}") }
}

/// Flux has no word for a partial key grouping, so it is built from Storm's classes.
fn partial_key_fields((nth, subscription): (usize, &Subscription)) -> Option<String> {
    let Grouping::PartialKey(key) = &subscription.grouping else { return None };
    let class = "org.apache.storm.tuple.Fields";
    Some(format!("  - {{id: __key{nth}, className: {class}, constructorArgs: [{}]}}\n", names(key)))
}

fn stream((nth, subscription): (usize, &Subscription)) -> String {
    let Subscription { from, stream, to, grouping } = subscription;
    let kind = match grouping {
        Grouping::Fields(key) => format!("FIELDS, args: {}", names(key)),
        Grouping::PartialKey(_) => format!(
            "CUSTOM, customClass: {{className: org.apache.storm.grouping.PartialKeyGrouping, \
             constructorArgs: [{{ref: __key{nth}}}]}}"
        ),
        _ => grouping.name().to_uppercase(),
    };
    let (from, stream, to) = (quoted(from), quoted(stream), quoted(to));
    format!("  - from: {from}\n    to: {to}\n    grouping: {{streamId: {stream}, type: {kind}}}\n")
}

fn names(names: &[String]) -> String {
    format!("[{}]", names.iter().map(|name| quoted(name)).join(", "))
}

fn yaml(value: &Value) -> String {
    match value {
        Value::Str(text) => quoted(text),
        Value::Double(number) if number.is_nan() => ".nan".to_owned(),
        Value::Double(number) if number.is_infinite() => number.to_string().replace("inf", ".inf"),
        Value::List(items) => format!("[{}]", items.iter().map(yaml).join(", ")),
        Value::Map(entries) => {
            let entry = |(key, it): (&String, _)| format!("{}: {}", quoted(key), yaml(it));
            format!("{{{}}}", entries.iter().map(entry).join(", "))
        }
        _ => value.to_string(),
    }
}

/// Pure ASCII, whatever charset Flux reads with, and with no `${` for it to substitute.
fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' if character != '$' => character.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
