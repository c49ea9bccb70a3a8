//! A topology that the user's Java code builds. The other half is `Description.java`.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::code::{JavaCode, JvmError, Launch};
use super::hosted::JavaGrouping;
use super::task::{SerializedObject, Task};
use super::wire::{Parts, list};
use crate::components::{Command, WindowedBoltExecutor};
use crate::topology::{
    Capabilities, Component, Config, CustomGrouping, Factory, Grouping, Input, Stream, Topology,
    Value, WakeupFlag,
};

const TASKS_KEY: &str = "topology.tasks";
/// StormSubmitter adds these, with a random password.
const GENERATED_KEYS: &str = "storm.zookeeper.topology.auth.";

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

/// Starts a JVM, and lets the user's code build its topology or its components there.
pub(crate) fn import(launch: &Launch, origin: &Origin) -> Result<Imported, JvmError> {
    let code = Arc::new(JavaCode::prepare(launch)?);
    if let Some(port) = launch.debug_port {
        eprintln!("Waiting for a Java debugger to attach to 127.0.0.1:{port}.");
    }
    let described = describe(origin, &code)?;

    let (mut commands, mut serialized) = (IndexMap::new(), IndexMap::new());
    let mut components = Vec::new();
    for each in described.part("components").items() {
        let component = component(each, &code)?;
        commands.extend(command(each, &code)?.map(|it| (component.id.clone(), it)));
        let bytes =
            each.part("serialized").as_str().map(|it| it.chars().map(|it| it as u8).collect());
        serialized.extend(bytes.map(|bytes| (component.id.clone(), bytes)));
        components.push(component);
    }
    code.serialized.get_or_init(|| serialized);

    let edges = if let Origin::Flux { groupings, .. } = origin { &groupings[..] } else { &[] };
    let of_edge = |(edge, serialized): (&Json, _)| {
        let [from, stream] = ["from", "stream"].map(|key| edge[key].as_str().unwrap_or_default());
        grouping(serialized, from, stream, &code)
    };
    let groupings = edges.iter().zip(described.part("groupings").items()).map(of_edge).collect();
    let (name, config) = (described.part("name").text(), config(described.part("config")));
    let topology = Topology { name, config, components };
    Ok(Imported { topology, commands, groupings, code })
}

fn describe(origin: &Origin, code: &JavaCode) -> Result<Value, JvmError> {
    let (name, arguments) = match origin {
        Origin::Main { class, args } => ("main", [class.as_str().into(), list(args.clone())]),
        Origin::Flux { definition, groupings } => {
            ("flux", [Value::from_json(definition), list(groupings.iter().map(Value::from_json))])
        }
    };
    let mut component = None;
    let described = code.channel(WakeupFlag::default(), None).and_then(|channel| {
        let described = channel.call(name, arguments, |message| {
            if let ("building", [id]) = message.parts() {
                component = id.as_str().map(str::to_owned);
            }
            Ok(())
        })?;
        // A main method that submits nothing has usually printed its usage.
        let complaint = described.part("not_submitted").as_str();
        complaint.map(|it| channel.connection.with_stderr(it)).map_or(Ok(described), Err)
    });
    described.map_err(|message| JvmError::Java { component, message })
}

/// From a map or its JSON text, in the order of the keys.
fn config(described: &Value) -> Config {
    let parsed = described.as_str().and_then(|json| serde_json::from_str(json).ok());
    let mut config = Config::new();
    if let Value::Map(entries) = parsed.as_ref().map_or_else(|| described.clone(), Value::from_json)
    {
        for (key, value) in entries.iter().filter(|(key, _)| !key.starts_with(GENERATED_KEYS)) {
            config.set(key.as_str(), value.clone());
        }
    }
    config
}

fn component(described: &Value, code: &Arc<JavaCode>) -> Result<Component, JvmError> {
    let (id, is) = (described.part("id").text(), |key| *described.part(key) == Value::Bool(true));
    let serialized = described.part("serialized").clone();
    let object = SerializedObject { code: Arc::clone(code), serialized };
    let task = move || Task::new(object.clone());
    let factory = match (is("is_spout"), is("is_windowed")) {
        (true, _) => Factory::Spout(Arc::new(move || Box::new(task()))),
        (_, false) => Factory::Bolt(Arc::new(move || Box::new(task()))),
        (_, true) => Factory::Bolt(Arc::new(move || Box::new(WindowedBoltExecutor::new(task())))),
    };
    let streams = described.part("streams").items().iter().filter_map(|stream| {
        let [id, fields, direct] = stream.items() else { return None };
        Some(Stream { id: id.text(), fields: fields.texts(), direct: *direct == Value::Bool(true) })
    });
    let inputs = described.part("inputs").items().iter().map(|it| input(it, &id, code));
    let config = config(described.part("config"));
    Ok(Component {
        capabilities: Capabilities::NONE,
        parallelism: described.part("parallelism").as_i64().map_or(1, |hint| hint as usize),
        tasks: config.count(TASKS_KEY),
        streams: streams.collect(),
        inputs: inputs.collect::<Result<_, _>>()?,
        config,
        behaviour: described.part("class").text(),
        ..Component::new(&id, factory)
    })
}

fn input(described: &Value, bolt: &str, code: &Arc<JavaCode>) -> Result<Input, JvmError> {
    let (from, stream) = (described.part("from").text(), described.part("stream").text());
    let grouping = match (&*described.part("type").text(), described.part("fields").texts()) {
        ("fields", fields) if fields.is_empty() => Grouping::Global,
        ("fields", fields) => Grouping::Fields(fields),
        ("shuffle", _) => Grouping::Shuffle,
        ("all", _) => Grouping::All,
        ("none", _) => Grouping::None,
        ("direct", _) => Grouping::Direct,
        ("local_or_shuffle", _) => Grouping::LocalOrShuffle,
        ("custom_serialized", _) => grouping(described.part("serialized"), &from, &stream, code),
        (other, _) => {
            let message =
                format!("`{bolt}` has a `{other}` grouping: use a TopologyBuilder's instead");
            return Err(JvmError::Java { component: Some(bolt.to_owned()), message });
        }
    };
    Ok(Input { from, stream, grouping })
}

fn grouping(serialized: &Value, from: &str, stream: &str, code: &Arc<JavaCode>) -> Grouping {
    let object = SerializedObject { code: Arc::clone(code), serialized: serialized.clone() };
    let edge = [from.into(), stream.into()];
    Grouping::Custom(CustomGrouping {
        factory: Arc::new(move || {
            Box::new(JavaGrouping { object: object.clone(), edge: edge.clone(), channel: None })
        }),
        capabilities: Capabilities::NONE,
    })
}

/// The program of a `ShellBolt` or a `ShellSpout`.
fn command(described: &Value, code: &JavaCode) -> Result<Option<Command>, JvmError> {
    let argv = described.part("command").texts();
    if argv.is_empty() {
        return Ok(None);
    }
    let own = config(described.part("env"));
    let own = own.iter().map(|(name, value)| (name.to_owned(), value.text()));
    let env = code.launch.env.iter().cloned().chain(own).collect();
    Ok(Some(Command { argv, cwd: code.resources()?, env }))
}
