//! The two answers of Storm UI's REST API that say what a topology does.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::topology::keys;

const SECONDS_BETWEEN_REPORTS: f64 = 60.0;
const MOST_BYTES: u64 = 64 << 20;
/// The answer holds the whole configuration, passwords too. Nothing but these is read from it.
const SETTINGS: [&str; 7] = [
    keys::MAX_SPOUT_PENDING,
    keys::MESSAGE_TIMEOUT_SECS,
    keys::ENABLE_MESSAGE_TIMEOUTS,
    keys::ACKER_EXECUTORS,
    keys::RECEIVE_BUFFER_SIZE,
    keys::DISABLE_LOAD_AWARE,
    "topology.producer.batch.size",
];

#[derive(Debug, thiserror::Error)]
#[error("`{}` {problem}\nhelp: {help}", path.display())]
pub(crate) struct StormUiError {
    path: PathBuf,
    problem: String,
    help: &'static str,
}

const WHAT_TO_SAVE: &str = "save what Storm UI answers at /api/v1/topology/ID?window=600";

impl StormUiError {
    pub(super) fn new(path: &Path, problem: impl Into<String>) -> Self {
        Self { path: path.to_owned(), problem: problem.into(), help: WHAT_TO_SAVE }
    }

    pub(super) fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

pub(super) enum Answer {
    Page(Page),
    Graph(Vec<Input>),
}

/// `/api/v1/topology/ID`.
pub(super) struct Page {
    pub path: PathBuf,
    pub name: String,
    /// What its counts are over.
    pub seconds: f64,
    pub components: Vec<Figures>,
    /// As `--set` takes them.
    pub settings: Vec<String>,
}

pub(super) struct Figures {
    pub id: String,
    pub is_spout: bool,
    pub executors: u64,
    pub tasks: u64,
    pub emitted: f64,
    /// Executed by a bolt; for a spout, its messages without their replays.
    pub handled: f64,
    pub latency_ms: f64,
    pub capacity: f64,
}

/// An edge, from `/api/v1/topology/ID/visualization`.
pub(super) struct Input {
    pub from: String,
    pub stream: String,
    pub to: String,
    pub grouping: String,
}

pub(super) fn read(path: &Path) -> Result<Answer, StormUiError> {
    let refuse = |problem: String| StormUiError::new(path, problem);
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| refuse(format!("cannot be read: {error}")))?;
    let json: Json = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|error| refuse(format!("is not JSON: {error}")))?;
    if json["spouts"][0].get("spoutId").is_some() {
        return page(path, &json).map(Answer::Page).map_err(refuse);
    }
    match json.as_object().filter(|all| all.values().any(|it| it.get(":inputs").is_some())) {
        Some(components) => {
            let inputs = components
                .iter()
                .flat_map(|(to, it)| items(&it[":inputs"]).iter().map(move |it| (to, it)));
            let input = |(to, it): (&String, &Json)| {
                let [from, stream, grouping] = [":component", ":stream", ":grouping"]
                    .map(|key| it[key].as_str().unwrap_or_default().to_owned());
                Input { from, stream, to: to.clone(), grouping }
            };
            Ok(Answer::Graph(inputs.map(input).collect()))
        }
        None => {
            Err(refuse("is neither Storm UI's page of a topology nor its visualization".into()))
        }
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Storm writes some numbers as text, with the decimal sign of its machine's locale.
fn number(json: &Json) -> Option<f64> {
    let parsed = json.as_f64().or_else(|| json.as_str()?.trim().replace(',', ".").parse().ok());
    parsed.filter(|it| it.is_finite() && *it >= 0.0)
}

fn page(path: &Path, json: &Json) -> Result<Page, String> {
    let uptime = number(&json["uptimeSeconds"]).or_else(|| seconds_of(json["uptime"].as_str()?));
    let seconds = [uptime, number(&json["window"])].into_iter().flatten().reduce(f64::min);
    let seconds =
        seconds.filter(|&it| it > 0.0).ok_or("has no uptime or window to take rates over")?;
    let mut components = Vec::new();
    for (list, key) in [("spouts", "spoutId"), ("bolts", "boltId")] {
        for (at, it) in items(&json[list]).iter().enumerate() {
            let id = it[key].as_str().ok_or_else(|| format!("has no `{key}` in `{list}[{at}]`"))?;
            // A figure is null until the first heartbeat.
            let figure = |key: &str| match &it[key] {
                Json::Null => Ok(0.0),
                Json::String(text) if text == "NaN" => Ok(0.0),
                given => {
                    number(given).ok_or_else(|| format!("has no number for the `{key}` of `{id}`"))
                }
            };
            let (is_spout, executors) = (list == "spouts", figure("executors")?.max(1.0));
            let (emitted, acked) = (figure("emitted")?, figure("acked")?);
            components.push(Figures {
                id: id.to_owned(),
                is_spout,
                executors: executors as u64,
                tasks: figure("tasks")?.max(executors) as u64,
                emitted,
                handled: match is_spout {
                    true => {
                        if acked > 0.0 {
                            acked
                        } else {
                            emitted
                        }
                    }
                    false => figure("executed")?,
                },
                latency_ms: figure("executeLatency")?,
                capacity: figure("capacity")?,
            });
        }
    }
    components.retain(|it| !it.id.starts_with("__"));
    if components.iter().all(|it| !it.is_spout || it.handled == 0.0) {
        return Err("shows no tuple from any spout, so it has no rates".into());
    }
    let config = &json["configuration"];
    let setting = |key: &str| {
        let value =
            config.get(key).filter(|it| it.is_null() || it.is_boolean() || it.is_number())?;
        Some(format!("{key}={value}"))
    };
    let workers = number(&json["workersTotal"]).filter(|&it| it >= 1.0);
    let workers = workers.map(|it| format!("{}={it}", keys::WORKERS));
    Ok(Page {
        path: path.to_owned(),
        name: json["name"].as_str().unwrap_or("topology").to_owned(),
        seconds: if uptime == Some(seconds) {
            counted_uptime(seconds, &components)
        } else {
            seconds
        },
        components,
        settings: SETTINGS.into_iter().filter_map(setting).chain(workers).collect(),
    })
}

/// Executors report once a minute, so the counts may be that much older than the uptime. An evenly
/// loaded bolt's capacity tells over what time they were made.
fn counted_uptime(uptime: f64, components: &[Figures]) -> f64 {
    let busy = components.iter().filter(|it| it.capacity >= 0.05);
    let spans = busy.map(|it| it.handled * it.latency_ms / 1e3 / it.capacity / it.executors as f64);
    let span = spans.reduce(f64::max).filter(|&span| span > 0.0);
    span.map_or(uptime, |span| span.clamp(uptime - SECONDS_BETWEEN_REPORTS, uptime))
}

/// From the likes of `2d 3h 5m 10s`, which is all that Storm 0.9 gives.
fn seconds_of(uptime: &str) -> Option<f64> {
    let part = |part: &str| {
        let units = [('s', 1.0), ('m', 60.0), ('h', 3_600.0), ('d', 86_400.0)];
        units.iter().find_map(|&(unit, seconds)| {
            Some(part.strip_suffix(unit)?.parse::<f64>().ok()? * seconds)
        })
    };
    uptime.split_whitespace().map(part).sum()
}
