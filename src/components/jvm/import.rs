//! A topology that the user's Java code builds. The other half is `Description.java`.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::code::{JavaCode, JvmError, Launch};
use super::hosted::JavaGrouping;
use super::run::seconds;
use super::task::{SerializedObject, Task};
use super::wire::{Parts, Reader, Released, Writer, list};
use crate::components::Command;
use crate::components::process::Callee;
use crate::topology::{
    Capabilities, Component, Config, CustomGrouping, Factory, Grouping, Input, Stream, Topology,
    Value,
};

const TASKS_KEY: &str = "topology.tasks";
/// StormSubmitter adds these, with a random password.
const GENERATED_KEYS: &str = "storm.zookeeper.topology.auth.";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A class whose main method submits a topology.
    /// If it submits several, `submission` names the one to take.
    Main { class: String, args: Vec<String>, submission: Option<String> },
    /// A JUnit test, which submits one through its `Simulation`. What it throws is left in `folder`.
    Test { class: String, method: String, folder: String },
    /// Objects in Flux's own shape. Each grouping also names the `stream` of its edge.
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
    /// The topics and faults of an [`Origin::Test`], in the scenario format.
    pub scenario: Value,
    pub code: Arc<JavaCode>,
}

/// Lets the user's code build its topology or its components, in the JVM of an `earlier` import or
/// in a new one.
pub(crate) fn import(
    launch: &Launch,
    origin: &Origin,
    earlier: Option<Arc<JavaCode>>,
) -> Result<Imported, JvmError> {
    let code = earlier.map_or_else(|| first_code(launch), Ok)?;
    let described = describe(origin, &code)?;
    code.builds.lock().push(described.part("build").clone());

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
    code.serialized.lock().extend(serialized);

    let edges = if let Origin::Flux { groupings, .. } = origin { &groupings[..] } else { &[] };
    let of_edge = |((edge, serialized), at): ((&Json, _), i32)| {
        grouping(serialized, edge["stream"].as_str().unwrap_or_default(), at.into(), &code)
    };
    let groupings =
        edges.iter().zip(described.part("groupings").items()).zip(0..).map(of_edge).collect();
    let (name, config) = (described.part("name").text(), config(described.part("config")));
    let topology = Topology { name, config, components };
    let scenario = described.part("build").part("scenario").clone();
    Ok(Imported { topology, commands, groupings, scenario, code })
}

fn first_code(launch: &Launch) -> Result<Arc<JavaCode>, JvmError> {
    let code = JavaCode::prepare(launch)?;
    if let Some(port) = launch.debug_port {
        eprintln!("Waiting for a Java debugger to attach to 127.0.0.1:{port}.");
    }
    Ok(Arc::new(code))
}

/// For each item, the host's answer or what is wrong with it.
type Answers = Vec<Result<Value, String>>;

/// The value of each `!java` definition. `code` is that of an earlier import, or becomes the first.
pub(crate) fn build_objects(
    launch: &Launch,
    definitions: Vec<Value>,
    code: &mut Option<Arc<JavaCode>>,
) -> Result<Answers, JvmError> {
    let known = code.take().map_or_else(|| first_code(launch), Ok)?;
    query(code.insert(known), "objects", definitions)
}

/// The other half is `Query.java`.
pub(super) fn query(code: &JavaCode, kind: &str, items: Vec<Value>) -> Result<Answers, JvmError> {
    let answer = |it: &Value| match it.part("error").as_str() {
        Some(error) => Err(error.to_owned()),
        None => Ok(it.part("answer").clone()),
    };
    let reply = ask(vec![kind.into(), list(items)], code)?;
    Ok(reply.part("answers").items().iter().map(answer).collect())
}

fn describe(origin: &Origin, code: &JavaCode) -> Result<Value, JvmError> {
    let origin = match origin {
        Origin::Main { class, args, submission } => vec![
            "main".into(),
            class.as_str().into(),
            list(args.clone()),
            submission.as_deref().map_or(Value::Null, Value::from),
        ],
        Origin::Test { class, method, folder } => {
            ["junit", class, method, folder].map(Value::from).into()
        }
        Origin::Flux { definition, groupings } => vec![
            "flux".into(),
            Value::from_json(definition),
            list(groupings.iter().map(Value::from_json)),
        ],
    };
    ask(origin, code)
}

fn ask(origin: Vec<Value>, code: &JavaCode) -> Result<Value, JvmError> {
    let failure = |message| JvmError::Java { component: None, message };
    let (released, mut frame, mut reply) = (&Released::default(), Vec::new(), Vec::new());
    let request =
        |out: &mut Writer<'_>| _ = out.tag(b'I').value(&list(origin)).value(&seconds(code, None));
    Writer { bytes: &mut frame, released }.sized(request);
    let mut connection = code.connect(None).map_err(failure)?;
    connection
        .exchange(&frame, &mut reply, &Callee::named("Java to build the topology"))
        .map_err(failure)?;
    let described =
        Reader { bytes: &reply, released }.value().map_err(|it| failure(it.to_string()))?;
    let Some(error) = described.part("error").as_str() else { return Ok(described) };
    // A main method that gives up has usually printed its usage.
    let quotes_output = *described.part("quotes_output") == Value::Bool(true);
    let message = if quotes_output { connection.jvm.with_stderr(error) } else { error.to_owned() };
    Err(JvmError::Java {
        component: described.part("component").as_str().map(str::to_owned),
        message,
    })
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
    let object = object(described.part("serialized"), code);
    let task = move || Task::new(object.clone());
    let factory = match is("is_spout") {
        true => Factory::Spout(Arc::new(move || Box::new(task()))),
        false => Factory::Bolt(Arc::new(move || Box::new(task()))),
    };
    let streams = described.part("streams").items().iter().filter_map(|stream| {
        let [id, fields, direct] = stream.items() else { return None };
        Some(Stream { id: id.text(), fields: fields.texts(), direct: *direct == Value::Bool(true) })
    });
    let inputs = described.part("inputs").items().iter().map(|it| input(it, &id, code));
    let config = config(described.part("config"));
    Ok(Component {
        capabilities: Capabilities::JAVA,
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
        ("partial_key", fields) => Grouping::PartialKey(fields),
        ("shuffle", _) => Grouping::Shuffle,
        ("all", _) => Grouping::All,
        ("none", _) => Grouping::None,
        ("direct", _) => Grouping::Direct,
        ("local_or_shuffle", _) => Grouping::LocalOrShuffle,
        ("custom_serialized", _) => {
            grouping(described.part("serialized"), &stream, list([bolt, &from, &stream]), code)
        }
        (other, _) => {
            let message =
                format!("`{bolt}` has a `{other}` grouping: use a TopologyBuilder's instead");
            return Err(JvmError::Java { component: Some(bolt.to_owned()), message });
        }
    };
    Ok(Input { from, stream, grouping })
}

/// An object of the newest import.
fn object(serialized: &Value, code: &Arc<JavaCode>) -> SerializedObject {
    let build = code.builds.lock().len().saturating_sub(1);
    SerializedObject { code: Arc::clone(code), serialized: serialized.clone(), build }
}

fn grouping(serialized: &Value, stream: &str, place: Value, code: &Arc<JavaCode>) -> Grouping {
    let (object, stream) = (object(serialized, code), Value::from(stream));
    Grouping::Custom(CustomGrouping {
        factory: Arc::new(move || {
            Box::new(JavaGrouping::new(object.clone(), stream.clone(), place.clone()))
        }),
        capabilities: Capabilities::JAVA,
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
