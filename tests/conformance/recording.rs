//! What a real system did with a case, as the Java harness wrote it down.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::here;

#[derive(Deserialize)]
pub struct Recording {
    case_crc32: u32,
    pub status: Status,
    /// Flink's own plan.
    pub nodes: Option<Value>,
    pub task_to_component: Value,
    /// The tasks that shared a worker, Storm's system task -1 among them.
    pub workers: Vec<Vec<i64>>,
    /// The user's tasks that shared a thread.
    pub executors: Vec<Vec<i64>>,
    pub spouts: BTreeMap<String, Spout>,
    /// The first exception that each component met.
    pub errors: BTreeMap<String, String>,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Drained,
    Until,
    Refused,
    /// A component threw on Storm or JStorm. The harness caught it to keep the cluster alive.
    Error,
    /// The Flink job failed.
    Crashed,
}

#[derive(Deserialize)]
pub struct Spout {
    #[serde(flatten)]
    pub messages: Messages,
    /// When the last ack or fail came.
    pub last_answer_ms: f64,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Messages {
    emitted: u64,
    acked: u64,
    failed: u64,
    timed_out: u64,
}

/// The way that a tuple came: from one task, on one stream, to one task.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub component: String,
    pub stream: String,
    pub source_task: i64,
    pub task: i64,
}

#[derive(Deserialize)]
pub struct Channel {
    pub bolt: String,
    #[serde(flatten)]
    pub route: Route,
    /// In the order of arrival.
    pub tuples: Vec<Value>,
}

impl Recording {
    pub fn read(case: &str, system: &str) -> Self {
        let remedy = format!("run tests/conformance/record.sh {system} {case}");
        let text = fs::read(here(&format!("recorded/{system}/{case}.json"))).expect(&remedy);
        let recording: Self = serde_json::from_slice(&text).expect(&remedy);
        let mut source = fs::read(here(&format!("cases/{case}.yaml"))).expect("the case exists");
        source.retain(|&byte| byte != b'\r');
        let unchanged = crc32fast::hash(&source) == recording.case_crc32;
        assert!(unchanged, "the case has changed since it was recorded: {remedy}");
        recording
    }
}
