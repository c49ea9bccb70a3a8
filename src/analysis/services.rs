//! What a run has left in its topics and answered over DRPC: the totals, and the expectations.

use indexmap::IndexMap;
use serde::Serialize;

use super::checker::{Mismatch, Tally, counts_in};
use super::{Check, Received, show};
use crate::engine::Micros;
use crate::services::{DrpcOutcome, Services, Topic};
use crate::topology::{DEFAULT_STREAM, StreamSchema, Value};

const MOST_DETAILS: usize = 10;

/// The services' part of a report.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct ServiceTotals {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kafka: Option<IndexMap<String, TopicTotals>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drpc: Vec<DrpcCall>,
}

/// By partition. A group that has not committed there stands at 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TopicTotals {
    pub end: Vec<u64>,
    pub committed: IndexMap<String, Vec<u64>>,
}

/// It has neither a result nor an error while it waits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct DrpcCall {
    pub function: String,
    pub args: String,
    pub returns: Option<String>,
    pub error: Option<&'static str>,
}

impl ServiceTotals {
    pub fn of(services: &Services, now: Micros) -> Self {
        let topics = services.topics.iter().map(|(name, topic)| {
            let partitions = 0..topic.partitions.len();
            let commits = |group: &String| {
                let offsets = partitions.clone().map(|it| topic.committed(it, group).unwrap_or(0));
                (group.clone(), offsets.collect())
            };
            let committed = topic.groups.iter().map(commits).collect();
            (
                name.clone(),
                TopicTotals { end: partitions.map(|it| topic.end(it, now)).collect(), committed },
            )
        });
        let calls = services.drpc.made(now).into_iter().map(|(request, outcome)| DrpcCall {
            function: request.function.clone(),
            args: request.args.clone(),
            error: outcome.error(),
            returns: if let DrpcOutcome::Returned(result) = outcome { Some(result) } else { None },
        });
        Self { kafka: services.has_kafka.then(|| topics.collect()), drpc: calls.collect() }
    }
}

/// What is wrong with an expectation about a service, if anything.
pub(super) fn mismatch(check: &Check, services: &Services, now: Micros) -> Option<Mismatch> {
    let (summary, mut details) = compare(check, services, now)?;
    details.extend(services.unknown_topic().map(|topic| {
        format!("a consumer read the empty topic `{topic}`, which `kafka.topics` lacks: is a name misspelt?")
    }));
    Some((summary, details))
}

fn compare(check: &Check, services: &Services, now: Micros) -> Option<Mismatch> {
    match check {
        Check::Records { topic, check } => records(topic, services.topics.get(topic)?, check, now),
        Check::Lag { topic: name, group, bounds } => {
            let topic = services.topics.get(name)?;
            let lag = Some(topic.lag(group, now)).filter(|&lag| !bounds.contains(lag))?;
            let (lag, expected) = (show::counted(lag, "record"), counts_in(bounds));
            let summary = format!("group `{group}` lags by {lag} in `{name}`; expected {expected}");
            Some((summary, lag_details(topic, group, now)))
        }
        Check::Drpc { function, args, outcome } => {
            calls(services, function, args.as_deref(), outcome, now)
        }
        _ => None,
    }
}

fn records(name: &str, topic: &Topic, check: &Received, now: Micros) -> Option<Mismatch> {
    let fields = Check::RECORD_FIELDS.map(str::to_owned).into();
    let schema =
        StreamSchema { component: name.into(), stream: DEFAULT_STREAM.into(), fields }.intern();
    let comparable = |row: &[Value]| Vec::from_iter(row.iter().map(by_meaning));
    let check = &match check {
        Received::Tuples(rows) => Received::Tuples(rows.iter().map(|it| comparable(it)).collect()),
        Received::Contains(rows) => {
            Received::Contains(rows.iter().map(|it| comparable(it)).collect())
        }
        other => other.clone(),
    };
    let mut tally = Tally::new(check);
    for (partition, offset, record) in topic.records(now) {
        let place = [Value::integer(partition as i64), Value::Long(offset as i64)];
        let row = match check {
            Received::Every(_) => [record.values(), place].concat(),
            Received::Count(_) => Vec::new(),
            Received::Tuples(_) | Received::Contains(_) => comparable(&record.values()),
        };
        tally.receive(check, schema, 0, &row, 0);
    }
    tally.mismatch(
        format!("topic `{name}` holds {}", show::counted(topic.len(now), "record")),
        check,
    )
}

/// The JSON of a list or a map as that, so that spaces and the order of keys do not count.
fn by_meaning(value: &Value) -> Value {
    let json = value.as_str().filter(|it| it.trim_start().starts_with(['[', '{']));
    json.and_then(|it| serde_json::from_str(it).ok())
        .map_or(value.clone(), |it| Value::from_json(&it))
}

fn lag_details(topic: &Topic, group: &str, now: Micros) -> Vec<String> {
    if !topic.groups.contains(group) {
        return vec![match topic.groups.is_empty() {
            true => "no group has read it".to_owned(),
            false => format!("that group never read it, unlike {}", show::names(&topic.groups)),
        }];
    }
    let behind = (0..topic.partitions.len()).filter(|&it| topic.lag_in(it, group, now) > 0);
    let line = |partition| {
        let committed = topic.committed(partition, group);
        let commit =
            committed.map_or("has no commit".into(), |it| format!("is committed up to {it}"));
        format!("partition {partition} ends at {}, and {commit}", topic.end(partition, now))
    };
    behind.take(MOST_DETAILS).map(line).collect()
}

fn calls(
    services: &Services,
    function: &str,
    args: Option<&str>,
    expected: &DrpcOutcome,
    now: Micros,
) -> Option<Mismatch> {
    let all = services.drpc.made(now);
    let is_meant = |it: &crate::services::DrpcRequest| {
        it.function == function && args.is_none_or(|args| args == it.args)
    };
    if !all.iter().any(|(request, _)| is_meant(request)) {
        let others =
            all.iter().map(|(it, _)| format!("there was {}", show::call(&it.function, &it.args)));
        let call = args.map_or(format!("`{function}`"), |args| show::call(function, args));
        return Some((format!("nobody called {call}"), others.take(MOST_DETAILS).collect()));
    }
    let is_expected = |outcome: &DrpcOutcome| match (outcome, expected) {
        (DrpcOutcome::Returned(one), DrpcOutcome::Returned(other)) => {
            by_meaning(&one.as_str().into()) == by_meaning(&other.as_str().into())
        }
        _ => outcome == expected,
    };
    let (request, outcome) =
        all.iter().find(|(it, outcome)| is_meant(it) && !is_expected(outcome))?;
    let (call, expected) = (show::call(function, &request.args), show::outcome(expected));
    let summary = format!("{call} {}; expected that it {expected}", show::outcome(outcome));
    let detail = match (request.task, &request.answer) {
        (None, _) => Some(format!("no `DRPCSpout` for `{function}` took it")),
        (Some(_), None) => Some("a spout took it, but no bolt returned a result".to_owned()),
        _ => None,
    };
    Some((summary, detail.into_iter().collect()))
}
