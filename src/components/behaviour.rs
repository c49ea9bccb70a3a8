//! What a component does, as plain data. Field names are the scenario's keys.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::topology::{Value, Values};

/// What runs inside a spout or a bolt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Behaviour {
    /// `values`, `generate` or `file`.
    Data(Data),
    Script(Box<Script>),
    /// `use` and `with`.
    BuiltIn {
        name: String,
        with: IndexMap<String, Value>,
    },
    Command(Command),
    /// A guess at code that we do not have.
    Assumed(Assumed),
    /// A bolt that receives and acks.
    Sink,
}

/// A spout that acts like a durable queue of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Data {
    pub source: RowSource,
    /// How often the rows are gone through in all.
    pub repeat: Times,
    /// Tuples a second over all tasks.
    pub rate: Option<f64>,
    pub reliable: bool,
    pub retries: Times,
    /// The types of a table's columns, by field, where its cells leave doubt.
    pub types: Vec<(String, String)>,
    /// The code page of a file that is not Unicode.
    pub encoding: Option<String>,
}

impl Data {
    /// Each row once, as fast as it is asked for, with three retries.
    pub fn new(source: RowSource) -> Self {
        let (repeat, retries) = (Times::Exactly(1), Times::Exactly(3));
        Self {
            source,
            repeat,
            rate: None,
            reliable: true,
            retries,
            types: Vec::new(),
            encoding: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum RowSource {
    Values(Arc<[Row]>),
    /// `values` is an expression over `n`, which counts from 0.
    Generate {
        count: u64,
        values: ScriptText,
    },
    /// The path as written, which [`DataFiles`](super::DataFiles) resolves.
    File(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub values: Values,
    /// `None` is the default stream, or else the only one.
    pub stream: Option<String>,
    /// The row is not sent before then.
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Times {
    Exactly(u64),
    Forever,
}

/// Rhai source text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ScriptText {
    pub text: String,
    /// The file's name and the line on which the text begins, for errors during a run.
    pub origin: Option<(String, usize)>,
    /// Set in a trace from before the switch `real_json`.
    #[serde(skip)]
    pub has_rhai_json: bool,
}

impl<T: AsRef<str> + ?Sized> From<&T> for ScriptText {
    fn from(text: &T) -> Self {
        Self { text: text.as_ref().to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Script {
    pub script: ScriptText,
    pub on_tick: Option<ScriptText>,
    pub on_ack: Option<ScriptText>,
    pub on_fail: Option<ScriptText>,
    pub on_activate: Option<ScriptText>,
    pub on_deactivate: Option<ScriptText>,
    /// A map.
    pub state: Option<Value>,
    /// `acking: manual`.
    pub manual_acking: bool,
    pub window: Option<Window>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Window {
    pub length: Extent,
    /// One tuple if not given, as on Storm.
    pub slide: Option<Extent>,
    /// The field that holds event time in milliseconds.
    pub timestamp: Option<String>,
    pub lag: Option<Duration>,
    pub late_stream: Option<String>,
}

/// The length or the slide of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Extent {
    Count(usize),
    Time(Duration),
}

/// A program that speaks Storm's multilang protocol.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Command {
    pub argv: Vec<String>,
    /// Already resolved against the scenario's folder.
    pub cwd: PathBuf,
    pub env: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assumed {
    /// The share of its inputs that a bolt passes to each stream; empty for the usual choice.
    pub route: Vec<(String, f64)>,
    /// A windowed bolt passes on the newest tuple of each window.
    pub window: Option<Window>,
    /// The class or command that this stands in for.
    pub stands_for: Option<String>,
}
