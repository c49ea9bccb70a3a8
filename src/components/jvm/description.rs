//! The host's description of a topology, as components. The other half is `Description.java`.

use std::sync::Arc;

use super::code::JavaCode;
use super::hosted::{JavaBolt, JavaGrouping, JavaSpout, JavaWindowedBolt};
use super::launch::JvmError;
use super::task::{SerializedObject, Task};
use super::wire::Parts;
use crate::components::{Command, WindowedBoltExecutor};
use crate::topology::{
    Capabilities, Component, Config, CustomGrouping, Factory, Grouping, Input, Stream, Value,
};

const TASKS_KEY: &str = "topology.tasks";
/// StormSubmitter adds these, with a random password.
const GENERATED_KEYS: &str = "storm.zookeeper.topology.auth.";

/// From a map or its JSON text, in the order of the keys.
pub(super) fn config(described: &Value) -> Config {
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

pub(super) fn component(described: &Value, code: &Arc<JavaCode>) -> Result<Component, JvmError> {
    let (id, is) = (described.part("id").text(), |key| *described.part(key) == Value::Bool(true));
    let object = SerializedObject {
        code: Arc::clone(code),
        serialized: described.part("serialized").clone(),
    };
    let task = move || Task::new(object.clone());
    let factory = match (is("is_spout"), is("is_windowed")) {
        (true, _) => Factory::Spout(Arc::new(move || Box::new(JavaSpout(task())))),
        (_, false) => Factory::Bolt(Arc::new(move || Box::new(JavaBolt(task())))),
        (_, true) => Factory::Bolt(Arc::new(move || {
            let bolt = JavaWindowedBolt { task: task(), has_event_time: false };
            Box::new(WindowedBoltExecutor::new(bolt))
        })),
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

pub(super) fn grouping(
    serialized: &Value,
    from: &str,
    stream: &str,
    code: &Arc<JavaCode>,
) -> Grouping {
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
pub(super) fn command(described: &Value, code: &JavaCode) -> Result<Option<Command>, JvmError> {
    let argv = described.part("command").texts();
    if argv.is_empty() {
        return Ok(None);
    }
    let own = config(described.part("env"));
    let own = own.iter().map(|(name, value)| (name.to_owned(), value.text()));
    let env = code.launcher.launch.env.iter().cloned().chain(own).collect();
    Ok(Some(Command { argv, cwd: code.launcher.resources()?, env }))
}
