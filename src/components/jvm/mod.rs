//! Users' own Java spouts, bolts and groupings, hosted in one JVM and driven by our engine.

mod connection;
mod description;
mod hosted;
mod launch;
mod task;
#[cfg(test)]
mod tests;
pub(crate) mod toolchain;
mod wire;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use connection::{Channel, Connection};
use indexmap::IndexMap;
use launch::Launcher;
use parking_lot::Mutex;
use serde_json::Value as Json;
use toolchain::ToolchainError;
use wire::{Parts, list};

use super::Command;
use crate::topology::{Grouping, Topology, Value, WakeupFlag};

/// For one call into Java, a main method included.
const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

/// How to start the JVM.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Launch {
    /// Jars and folders of classes.
    pub jars: Vec<PathBuf>,
    pub cwd: PathBuf,
    pub env: Vec<(String, String)>,
    /// The JVM waits on this loopback port for a Java debugger, and no call times out.
    pub debug_port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A class whose main method submits a topology.
    Main { class: String, args: Vec<String> },
    /// Objects in Flux's own shape. Each grouping also names the `from` and `stream` of its edge.
    Flux { definition: Json, groupings: Vec<Json> },
}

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

#[derive(Debug, thiserror::Error)]
pub(crate) enum JvmError {
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
    #[error("cannot read the jar `{}`: {cause}", jar.display())]
    Jar { jar: PathBuf, cause: io::Error },
    #[error(
        "Java code needs Storm 2, which is neither among the `jars` nor in STORM_HOME: list \
         storm-client 2.x and its dependencies, and no older Storm"
    )]
    NotStorm2,
    #[error("{message}")]
    Java { component: Option<String>, message: String },
}

impl JvmError {
    /// The component at fault, if there is one.
    pub fn component(&self) -> Option<&str> {
        if let Self::Java { component, .. } = self { component.as_deref() } else { None }
    }
}

/// A topology's Java code, and the JVM that runs it. That lives as long as any factory does, and
/// is started again if it ends.
pub(crate) struct JavaCode {
    launcher: Launcher,
    connection: Mutex<Option<Arc<Connection>>>,
    serialized: OnceLock<IndexMap<String, Vec<u8>>>,
}

impl fmt::Debug for JavaCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("JavaCode").field(&self.launcher.launch).finish()
    }
}

impl JavaCode {
    /// The user's jars and Storm's.
    pub fn class_path(&self) -> &[PathBuf] {
        &self.launcher.class_path
    }

    /// A component's object as Storm holds it, wrapped and serialized.
    pub fn serialized(&self, component: &str) -> Option<&[u8]> {
        self.serialized.get()?.get(component).map(Vec::as_slice)
    }

    fn channel(&self, wakeup: WakeupFlag, timeout: Option<Duration>) -> Result<Channel, String> {
        let mut slot = self.connection.lock();
        let connection = match slot.take().filter(|connection| !connection.has_ended()) {
            Some(connection) => connection,
            None => Connection::start(self.launcher.command())
                .map_err(|error| format!("cannot start the JVM: {error}"))?,
        };
        Ok(slot.insert(connection).open(wakeup, self.limit(timeout)))
    }

    /// How long a call may take, if the configuration says `timeout`.
    fn limit(&self, timeout: Option<Duration>) -> Duration {
        let unlimited = self.launcher.launch.debug_port.map(|_| Duration::MAX);
        unlimited.or(timeout).unwrap_or(USUAL_TIMEOUT)
    }

    fn describe(&self, origin: &Origin) -> Result<Value, JvmError> {
        let (name, arguments) = match origin {
            Origin::Main { class, args } => ("main", [class.as_str().into(), list(args.clone())]),
            Origin::Flux { definition, groupings } => (
                "flux",
                [Value::from_json(definition), list(groupings.iter().map(Value::from_json))],
            ),
        };
        let mut component = None;
        let described = self.channel(WakeupFlag::default(), None).and_then(|channel| {
            let outcome = channel.call(name, arguments, |message| {
                if let ("building", [id]) = message.parts() {
                    component = id.as_str().map(str::to_owned);
                }
                Ok(())
            });
            // Such a main method has usually printed its usage.
            outcome.map_err(|message| match message.ends_with("`args`?") {
                true => channel.connection.with_stderr(&message),
                false => message,
            })
        });
        described.map_err(|message| JvmError::Java { component, message })
    }
}

/// Starts a JVM, and lets the user's code build its topology or its components there.
pub(crate) fn import(launch: &Launch, origin: &Origin) -> Result<Imported, JvmError> {
    let launcher = Launcher::prepare(launch)?;
    if let Some(port) = launch.debug_port {
        eprintln!("Waiting for a Java debugger to attach to 127.0.0.1:{port}.");
    }
    let code =
        Arc::new(JavaCode { launcher, connection: Mutex::default(), serialized: OnceLock::new() });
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
