//! What a multilang program says, and the handshake that it is sent.

use serde_json::{Map, Value as Json, json};

use super::framing::{read_value, write_value};
use crate::components::error::shortened;
use crate::topology::{Config, Grouping, LogLevel, TaskId, TopologyContext, Value, Values};

#[derive(Debug, PartialEq)]
pub(super) enum Message {
    Pid,
    Emit(ShellEmit),
    Ack(String),
    Fail(String),
    Log(LogLevel, String),
    Error(String),
    Metric(String, i64),
    Sync,
    Unknown(String),
}

#[derive(Debug, PartialEq)]
pub(super) struct ShellEmit {
    pub values: Values,
    pub stream: Option<String>,
    pub anchors: Vec<String>,
    pub id: Option<Value>,
    pub task: Option<TaskId>,
    pub needs_task_ids: bool,
}

impl Message {
    /// Fails with what the program did wrong.
    pub fn decode(json: &Json) -> Result<Self, String> {
        let field = |name: &str| json.get(name).filter(|value| !value.is_null());
        let bad = |what: &str| format!("sent {what}: `{}`", shortened(&json.to_string()));
        let text = |name: &str| field(name).map(plain).ok_or_else(|| bad(&format!("no `{name}`")));
        Ok(match field("command").and_then(Json::as_str) {
            None if field("pid").is_some() => Self::Pid,
            None => return Err(bad("a message without a `command`")),
            Some("emit") => Self::Emit(ShellEmit::decode(field).map_err(bad)?),
            Some("ack") => Self::Ack(text("id")?),
            Some("fail") => Self::Fail(text("id")?),
            Some("sync") => Self::Sync,
            Some("error") => Self::Error(text("msg").unwrap_or_default()),
            Some("log") => {
                use LogLevel::{Debug, Error, Info, Trace, Warn};
                let number = field("level").and_then(Json::as_u64).unwrap_or(2) as usize;
                let level = *[Trace, Debug, Info, Warn, Error].get(number).unwrap_or(&Info);
                Self::Log(level, text("msg").unwrap_or_default())
            }
            Some("metrics") => {
                Self::Metric(text("name")?, field("params").and_then(Json::as_i64).unwrap_or(0))
            }
            Some(other) => Self::Unknown(shortened(other)),
        })
    }
}

impl ShellEmit {
    fn decode<'a>(field: impl Fn(&str) -> Option<&'a Json>) -> Result<Self, &'static str> {
        let tuple = field("tuple").and_then(Json::as_array);
        let task =
            |task: &Json| plain(task).parse().map_err(|_| "an emit whose `task` is no task id");
        // To Storm, task 0 is none.
        let task = field("task").map(task).transpose()?.filter(|&task| task != 0);
        Ok(Self {
            values: tuple
                .ok_or("an emit whose `tuple` is not a list")?
                .iter()
                .map(read_value)
                .collect(),
            stream: field("stream").map(plain),
            anchors: match field("anchors") {
                Some(Json::Array(several)) => several.iter().map(plain).collect(),
                one => one.map(plain).into_iter().collect(),
            },
            id: field("id").map(read_value),
            task,
            needs_task_ids: task.is_none() && field("need_task_ids") != Some(&Json::Bool(false)),
        })
    }
}

fn plain(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), str::to_owned)
}

pub(super) fn handshake(context: &TopologyContext, pid_folder: &str) -> Json {
    let (shared, id) = (&context.shared, context.component_id());
    // Flink's layer for Storm passes on only what the topology set.
    let defaults = Config::storm_defaults().iter().filter(|_| !shared.restricted);
    let settings = defaults.chain(context.config().iter());
    let mut conf: Map<_, _> =
        settings.map(|(key, value)| (key.into(), write_value(value))).collect();
    if let Some(name) = context.topology_id() {
        conf.entry("topology.name").or_insert_with(|| name.into());
        conf.entry("storm.id").or_insert_with(|| name.into());
    }
    let streams = shared.tables.component_to_stream_to_fields.get(id).cloned().unwrap_or_default();
    let (mut targets, mut sources, mut fields) = (json!({}), json!({}), json!({}));
    for edge in &shared.targets {
        targets[&edge.stream][&edge.to] = grouping(&edge.grouping);
    }
    for edge in &shared.sources {
        sources[&edge.from][&edge.stream] = grouping(&edge.grouping);
        if let Some(names) = context.output_fields(&edge.from, &edge.stream) {
            fields[&edge.from][&edge.stream] = json!(names);
        }
    }
    json!({
        "conf": conf,
        "pidDir": pid_folder,
        "context": {
            "taskid": context.task_id(),
            "componentid": id,
            "task->component": shared.tables.task_to_component,
            "streams": Vec::from_iter(streams.keys()),
            "stream->outputfields": streams,
            "stream->target->grouping": targets,
            "source->stream->grouping": sources,
            "source->stream->fields": fields,
        },
    })
}

/// Under the names of Storm's Thrift union, in which a global grouping is one on no fields.
fn grouping(grouping: &Grouping) -> Json {
    match grouping {
        Grouping::Fields(_) | Grouping::Global => {
            json!({"type": "FIELDS", "fields": grouping.key_fields()})
        }
        Grouping::PartialKey(_) | Grouping::Custom(_) => json!({"type": "CUSTOM_SERIALIZED"}),
        plain => json!({"type": plain.name().to_uppercase()}),
    }
}
