//! Serves one shipped component as the child side of Storm's multilang protocol.
//!
//! The Flink job speaks a dialect, which it asks for with `flink` in the handshake: values keep
//! their Java types, one `next` may poll many times, and each `sync` says whether more may come.
//! Nothing is acked unless it asks for `checkpoints` too, and then it can have the state saved.

mod calls;
mod host;
mod saved;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::resources;
use super::shipment::{self, ShippedTopology};
use crate::components::{self, Behaviour, Folder};
use crate::plan;
use crate::topology::{
    ComponentContext, ComponentError, Config, Factory, TaskId, Topology, TopologyContext,
};
use calls::Task;
use host::ShellHost;
use saved::Saved;

type Result<T = (), E = ServeError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ServeError {
    #[error("cannot read {file}, which `export` and `submit` write: {0}", file = shipment::FILE_NAME)]
    Unreadable(io::Error),
    #[error("{file} has no component `{0}` for stormglass to run", file = shipment::FILE_NAME)]
    Unknown(String),
    #[error("`{0}` starts an outside program, which needs --exec")]
    NeedsExec(String),
    #[error("this is not Storm's multilang protocol: {0}")]
    Protocol(String),
    #[error("{0}")]
    Component(ComponentError),
    #[error(transparent)]
    Output(#[from] io::Error),
}

#[derive(Deserialize)]
struct Handshake {
    #[serde(default)]
    flink: bool,
    #[serde(default)]
    checkpoints: bool,
    /// A file with the state to go on from, which may be too large for a message.
    saved: Option<PathBuf>,
    conf: Map<String, Json>,
    #[serde(rename = "pidDir")]
    pid_dir: Option<PathBuf>,
    context: HandshakeContext,
}

#[derive(Deserialize)]
struct HandshakeContext {
    taskid: TaskId,
    #[serde(rename = "task->component")]
    task_to_component: BTreeMap<TaskId, String>,
}

/// Runs the component `id` of the shipment in the working folder, until its input ends.
pub(crate) fn serve(id: &str, exec: bool) -> Result {
    let bytes = fs::read(shipment::FILE_NAME).map_err(ServeError::Unreadable)?;
    let shipment = ShippedTopology::from_bytes(&bytes).map_err(ServeError::Unreadable)?;
    let (topology, at) = install(&shipment, id, exec)?;
    let component = &topology.components[at];

    let inbox = calls::read_stdin();
    let Ok(frame) = inbox.recv() else { return Ok(()) };
    let handshake: Handshake = calls::parse(frame)?;
    let mut host = ShellHost::new(component, handshake.flink);
    host.tracks_messages |= handshake.checkpoints;
    let read = |file| serde_json::from_slice(&fs::read(file)?).map_err(io::Error::from);
    let saved: Option<Saved> = handshake.saved.as_ref().map(read).transpose()?;
    host.clock_at_start = saved.as_ref().map(|it| it.clock).unwrap_or_default();
    let pid = std::process::id();
    if let Some(folder) = &handshake.pid_dir {
        fs::write(folder.join(pid.to_string()), "")?;
    }
    let settle = (!component.capabilities.is_on_run_clock).then_some(shipment.settle);
    let task = Task { context: context(&topology, id, handshake, &host), inbox, settle };
    host.send(&json!({"pid": pid}));
    host.flush()?;
    let outcome = match &component.factory {
        Factory::Spout(make) => calls::serve_spout(&mut *make(), &task, saved, &mut host),
        Factory::Bolt(make) => calls::serve_bolt(&mut *make(), &task, saved, &mut host),
    };
    if let (Err(error), false) = (&outcome, host.is_flink) {
        host.send(&json!({"command": "error", "msg": error.to_string()}));
        host.flush()?;
    }
    outcome
}

/// The topology with a behaviour in that one component, and the component's position.
fn install(shipment: &ShippedTopology, id: &str, exec: bool) -> Result<(Topology, usize)> {
    let at = shipment.components.iter().position(|component| component.id == id);
    let found = at.and_then(|at| Some((at, shipment.components[at].behaviour.as_ref()?)));
    let (at, behaviour) = found.ok_or_else(|| ServeError::Unknown(id.to_owned()))?;
    if matches!(behaviour, Behaviour::Command(_)) {
        if !exec {
            return Err(ServeError::NeedsExec(id.to_owned()));
        }
        shipment.executables.iter().for_each(|file| resources::make_executable(file));
    }
    let mut topology = shipment.topology();
    let mistakes = components::install(&mut topology, [(id, behaviour)], &Folder(".".into()));
    let first = mistakes.into_iter().next();
    first.map_or(Ok((topology, at)), |mistake| Err(ServeError::Component(mistake.into())))
}

/// Task ids and configuration are the cluster's; the rest is known from the shipment.
fn context(topology: &Topology, id: &str, told: Handshake, host: &ShellHost) -> TopologyContext {
    let HandshakeContext { taskid, task_to_component } = told.context;
    let tables = plan::task_tables(topology, task_to_component);
    let mut config = Config::new();
    for (key, value) in &told.conf {
        config.set(key, host.decode(value));
    }
    let own_tasks = tables.component_to_sorted_tasks.get(id).into_iter().flatten();
    let task_index = own_tasks.take_while(|&&task| task < taskid).count();
    let edges = topology.subscriptions();
    let shared = ComponentContext {
        component: id.to_owned(),
        topology_id: Some(topology.name.clone()),
        config,
        tables: Arc::new(tables),
        sources: edges.iter().filter(|edge| edge.to == id).cloned().collect(),
        targets: edges.iter().filter(|edge| edge.from == id).cloned().collect(),
        ..ComponentContext::default()
    };
    TopologyContext {
        shared: Arc::new(shared),
        task_id: taskid,
        task_index,
        worker_tasks: [taskid].into(),
        ..TopologyContext::default()
    }
}
