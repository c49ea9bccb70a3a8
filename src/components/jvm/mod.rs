//! Users' own Java spouts, bolts and groupings, hosted in one JVM and driven by our engine.

mod code;
mod connection;
mod description;
mod hosted;
mod launch;
mod task;
#[cfg(test)]
mod tests;
pub(crate) mod toolchain;
mod wire;

use std::sync::Arc;

pub(crate) use code::{JavaCode, Origin};
use indexmap::IndexMap;
use launch::Launcher;
pub(crate) use launch::{JvmError, Launch};
use wire::Parts;

use super::Command;
use crate::topology::{Grouping, Topology};

#[derive(Clone, Debug)]
pub(crate) struct Imported {
    /// Not yet validated. Flux's spouts and bolts come without inputs or parallelism.
    pub topology: Topology,
    /// The components that are multilang programs, and need that behaviour installed.
    pub commands: IndexMap<String, Command>,
    /// Those of [`Origin::Flux`], in order.
    pub groupings: Vec<Grouping>,
    pub code: Arc<JavaCode>,
}

/// Starts a JVM, and lets the user's code build its topology or its components there.
pub(crate) fn import(launch: &Launch, origin: &Origin) -> Result<Imported, JvmError> {
    let launcher = Launcher::prepare(launch)?;
    if let Some(port) = launch.debug_port {
        eprintln!("Waiting for a Java debugger to attach to 127.0.0.1:{port}.");
    }
    let code = Arc::new(JavaCode::new(launcher));
    let described = code.describe(origin)?;

    let (mut components, mut commands, mut serialized) =
        (Vec::new(), IndexMap::new(), IndexMap::new());
    for each in described.part("components").items() {
        let component = description::component(each, &code)?;
        commands.extend(description::command(each, &code)?.map(|it| (component.id.clone(), it)));
        let bytes =
            each.part("serialized").as_str().map(|it| it.chars().map(|it| it as u8).collect());
        serialized.extend(bytes.map(|bytes| (component.id.clone(), bytes)));
        components.push(component);
    }
    code.serialized.get_or_init(|| serialized);

    let edges = if let Origin::Flux { groupings, .. } = origin { &groupings[..] } else { &[] };
    let groupings =
        edges.iter().zip(described.part("groupings").items()).map(|(edge, serialized)| {
            let [from, stream] =
                ["from", "stream"].map(|key| edge[key].as_str().unwrap_or_default());
            description::grouping(serialized, from, stream, &code)
        });
    let (name, config) =
        (described.part("name").text(), description::config(described.part("config")));
    let topology = Topology { name, config, components };
    Ok(Imported { topology, commands, groupings: groupings.collect(), code })
}
