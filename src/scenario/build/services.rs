//! The `kafka` and `drpc` keys of a scenario, and the faults and expectations that are about them.

use indexmap::IndexMap;

use crate::analysis::{Check, Received};
use crate::components::{Behaviour, Data, DataFiles, RowSource, ScriptError};
use crate::engine::{Fault, FaultAction, micros};
use crate::scenario::{Entry, Mistake, Pair, Reader, keys};
use crate::services::{DrpcOutcome, MAX_PARTITIONS, Services};
use crate::topology::{DEFAULT_STREAM, Stream, Topology, Value};

const DRPC_TIMEOUT: &str = "drpc.request.timeout.secs";
const ROW_SOURCES: [&str; 3] = ["values", "generate", "file"];
const OF_TOPICS: [&str; 7] = ["topic", "group", "lag", "count", "tuples", "contains", "every"];
const OF_DRPC: [&str; 4] = ["drpc", "args", "returns", "error"];

impl Reader {
    /// The services before the run, and where each topic's rows came from.
    pub(super) fn services(
        &mut self,
        root: &Entry<'_>,
        topology: &Topology,
        files: &dyn DataFiles,
    ) -> (Services, IndexMap<String, Data>) {
        let (mut services, mut sources) = (Services::default(), IndexMap::new());
        services.has_kafka = root.get("kafka").is_some();
        let kafka = root.get("kafka").and_then(|it| self.table(it, &keys::KAFKA));
        let topics = kafka.and_then(|it| self.map(it.get("topics")?));
        for topic in topics.into_iter().flatten() {
            let (partitions, data) = self.topic(topic);
            let rows = data.topic_rows(topic.name, partitions, files).unwrap_or_else(|error| {
                let script = ScriptError {
                    position: error.position,
                    message: error.message,
                    help: error.help,
                };
                self.report(self.in_script(super::wiring::descend(topic, &error.key), script));
                Default::default()
            });
            services.declare_topic(topic.name, rows);
            sources.insert(topic.name.to_owned(), data);
        }

        if let Some(seconds) = topology.config.count(DRPC_TIMEOUT) {
            services.drpc.timeout = (seconds as u64).saturating_mul(1_000_000);
        }
        for request in root.items("drpc") {
            let Some(entry) = self.table(request, &keys::REQUEST) else { continue };
            let function = self.required(&entry, "function").and_then(|it| self.text(it));
            let args = self.optional(&entry, "args", Self::text_or_json).unwrap_or_default();
            let time = self.optional(&entry, "time", Self::duration).map_or(0, micros);
            let id = services.drpc.next_id();
            services.drpc.request(id, &function.unwrap_or_default(), &args, time);
        }
        (services, sources)
    }

    /// Its number of partitions, and its rows.
    fn topic(&mut self, pair: Pair<'_>) -> (usize, Data) {
        let is_legal = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
        if pair.name.is_empty() || !pair.name.chars().all(is_legal) {
            let mistake = Mistake::new(pair.key, format!("Kafka refuses the name `{}`", pair.name));
            self.report(mistake.help("use ASCII letters, digits, `.`, `_` and `-`"));
        }
        let empty = Data::new(RowSource::Values([].into()));
        let Some(entry) = self.table(pair, &keys::TOPIC) else { return (1, empty) };
        let partitions = self.optional(&entry, "partitions", |reader, pair| {
            let wanted = || pair.wants(&format!("at most {MAX_PARTITIONS}"));
            let count = reader.size(pair)?;
            if count <= MAX_PARTITIONS { Some(count) } else { reader.refuse(wanted()) }
        });
        let mut sources = entry.pairs.iter().filter(|it| ROW_SOURCES.contains(&it.name));
        let source = sources.next().copied();
        if let Some((first, second)) = source.zip(sources.next()) {
            let message =
                format!("`{}` has both `{}` and `{}`", pair.name, first.name, second.name);
            self.report(Mistake::new(second.key, message).help("keep one of them"));
        }
        self.check_companions(&entry, source.map_or("", |it| it.name));
        match source.and_then(|source| self.data(&entry, source)) {
            Some(Behaviour::Data(data)) => (partitions.unwrap_or(1), data),
            _ => (partitions.unwrap_or(1), empty),
        }
    }

    /// Text as it was written, or the JSON of a list or a map.
    fn text_or_json(&mut self, pair: Pair<'_>) -> Option<String> {
        match pair.node.as_str() {
            Some(text) => Some(text.to_owned()),
            None => Some(self.value(pair)?.to_record_text().unwrap_or_default()),
        }
    }

    fn topic_named(&mut self, pair: Pair<'_>, services: &Services) -> Option<String> {
        let name = self.text(pair)?;
        let mistake = pair.mistake(format!("there is no topic `{name}`"));
        if services.topics.is_empty() {
            return self.refuse(
                mistake.help(format!("declare it: `kafka: {{topics: {{{name}: {{}}}}}}`")),
            );
        } else if !services.topics.contains_key(&name) {
            self.report_unknown(
                mistake,
                &name,
                "topics",
                services.topics.keys().map(String::as_str),
            );
            return None;
        }
        Some(name)
    }

    /// Reports the keys of `entry` that do not go with its `subject`.
    fn keep_to(&mut self, entry: &Entry<'_>, subject: &str, fits: impl Fn(&str) -> bool) {
        for pair in entry.pairs.iter().filter(|pair| !fits(pair.name)) {
            let message = format!("`{}` does not go with `{subject}`", pair.name);
            self.report(
                Mistake::new(pair.key, message).help("remove it, or give it an entry of its own"),
            );
        }
    }

    /// A fault with a `topic`.
    pub(super) fn outage(&mut self, entry: &Entry<'_>, services: &Services) -> Option<Fault> {
        self.keep_to(entry, "topic", |key| ["topic", "do", "time", "for"].contains(&key));
        let topic = self.required(entry, "topic").and_then(|it| self.topic_named(it, services));
        let action = self.required(entry, "do").and_then(|it| {
            self.choice(it, "fault of a topic", &[FaultAction::Outage], FaultAction::name)
        });
        let duration = self.required(entry, "for").and_then(|it| self.duration(it));
        let time = self.optional(entry, "time", Self::duration);
        Some(Fault { duration, time, ..Fault::new(topic?, action?) })
    }

    /// The checks of an expectation that is about a service, each with its key. `None` for any other.
    pub(super) fn service_checks<'a>(
        &mut self,
        entry: &Entry<'a>,
        services: &Services,
    ) -> Option<Vec<(Pair<'a>, Check)>> {
        let has = |keys: &[&str]| keys.iter().any(|key| entry.get(key).is_some());
        let (keys, example) = match (has(&OF_TOPICS[..3]), has(&OF_DRPC)) {
            (true, _) => (&OF_TOPICS[..], "`count`, `tuples`, or `lag` with a `group`"),
            (_, true) => (&OF_DRPC[..], "`returns` or `error`"),
            _ => return None,
        };
        let (before, mut checks) = (self.mistakes.len(), Vec::new());
        let Some(subject) = self.required(entry, keys[0]) else { return Some(checks) };
        self.keep_to(entry, keys[0], |key| key == "runtime" || keys.contains(&key));
        if subject.name == "topic" {
            let Some(topic) = self.topic_named(subject, services) else { return Some(checks) };
            if entry.get("group").is_some() {
                self.required(entry, "lag");
            }
            checks.extend(
                entry
                    .pairs
                    .iter()
                    .filter_map(|&it| Some((it, self.topic_check(it, entry, &topic)?))),
            );
        } else {
            checks.extend(self.drpc_check(subject, entry));
        }
        if checks.is_empty() && self.mistakes.len() == before {
            let mistake = entry.pair.mistake("this expectation checks nothing");
            self.report(mistake.help(format!("add {example}")));
        }
        Some(checks)
    }

    fn topic_check(&mut self, pair: Pair<'_>, entry: &Entry<'_>, topic: &str) -> Option<Check> {
        let stream = |fields: &[&str]| {
            let fields = fields.iter().map(|&it| it.to_owned()).collect();
            Stream { id: DEFAULT_STREAM.into(), fields, direct: false }
        };
        let row = |reader: &mut Self, row| {
            let row = reader.expected_row(row, &[&stream(&Check::RECORD_FIELDS[..2])])?;
            Some(
                row.iter().map(|it| it.to_record_text().map_or(Value::Null, Value::from)).collect(),
            )
        };
        let check = match pair.name {
            "count" => Received::Count(self.bounds(pair, Self::count)?),
            "tuples" => Received::Tuples(self.each(pair, row)?),
            "contains" => Received::Contains(self.each(pair, row)?),
            "every" => Received::Every(self.predicate(pair, &[&stream(&Check::RECORD_FIELDS)])?),
            "lag" => {
                let group = self.required(entry, "group").and_then(|it| self.text(it));
                let bounds = self.bounds(pair, Self::count)?;
                return Some(Check::Lag { topic: topic.to_owned(), group: group?, bounds });
            }
            _ => return None,
        };
        Some(Check::Records { topic: topic.to_owned(), check })
    }

    fn drpc_check<'a>(
        &mut self,
        subject: Pair<'_>,
        entry: &Entry<'a>,
    ) -> Option<(Pair<'a>, Check)> {
        let (function, args) =
            (self.text(subject), self.optional(entry, "args", Self::text_or_json));
        let (pair, outcome) = match (entry.get("returns"), entry.get("error")) {
            (Some(_), Some(error)) => {
                let mistake = Mistake::new(error.key, "a call cannot both return and fail");
                return self.refuse(mistake.help("keep `returns` or `error`"));
            }
            (Some(pair), _) => (pair, DrpcOutcome::Returned(self.text_or_json(pair)?)),
            (_, error) => match self.choice(error?, "error", &["timeout", "failed"], |it| it)? {
                "timeout" => (error?, DrpcOutcome::TimedOut),
                _ => (error?, DrpcOutcome::Failed),
            },
        };
        Some((pair, Check::Drpc { function: function?, args, outcome }))
    }
}
