//! What a first scenario says of a Java topology's input: topics, DRPC requests, and values of the right classes.

use std::collections::BTreeMap;
use std::fmt::Write;

use indexmap::IndexMap;

use super::{SAMPLE_ROWS, scalar};
use crate::components::jvm::Survey;
use crate::scenario::Scenario;
use crate::topology::{Component, Stream, Value};

const TOPICS_ADVICE: &str = "\
# Every Kafka client talks to a simulated broker. Put records here that your code can read, each as
# [key, value]; a map or a list becomes JSON. A topic that is not listed is made when it is first used.
";

/// Empty for a topology without Java code.
#[derive(Default)]
pub(super) struct Inputs {
    surveys: IndexMap<String, Survey>,
    has_kafka: bool,
}

impl Inputs {
    pub fn of(imported: &Scenario) -> Self {
        let Some(code) = &imported.java else { return Self::default() };
        Self { surveys: code.survey().into_iter().collect(), has_kafka: code.has_kafka_clients() }
    }

    /// Whether it keeps its class, since it reads a simulated service or is Storm's own.
    pub fn keeps(&self, spout: &Component) -> bool {
        spout.is_coordinator() || self.uses_service(&spout.id)
    }

    fn uses_service(&self, id: &str) -> bool {
        self.surveys.get(id).is_some_and(|it| !it.topics.is_empty() || it.function.is_some())
    }

    /// Whether Trident draws batches from a source that a scenario cannot fill, and that may never end.
    pub fn may_be_endless(&self, imported: &Scenario) -> bool {
        let mut sources = imported.topology.components.iter().filter(|it| is_trident_source(it));
        sources.any(|it| !self.uses_service(&it.id))
    }

    /// What some reader of a spout's stream expects in one of its fields.
    pub fn sample(
        &self,
        imported: &Scenario,
        spout: &str,
        stream: &Stream,
        field: usize,
        number: usize,
    ) -> Option<Value> {
        let edges = imported.topology.subscriptions().into_iter();
        let readers = edges.filter(|it| it.from == spout && it.stream == stream.id);
        let mut surveys = readers.filter_map(|edge| self.surveys.get(&edge.to));
        surveys.find_map(|it| it.samples(&stream.fields[field], field).get(number - 1).cloned())
    }

    /// The `kafka` and `drpc` keys.
    pub fn sections(&self, imported: &Scenario) -> String {
        let (mut topics, mut requests) = (BTreeMap::new(), String::new());
        for component in &imported.topology.components {
            let Some(survey) = self.surveys.get(&component.id) else { continue };
            let reads = component.is_spout()
                || is_trident_source(component)
                || component.id.starts_with('$');
            for topic in &survey.topics {
                *topics.entry(topic).or_insert(false) |= reads;
            }
            for function in survey.function.iter().map(|it| scalar(it)) {
                let _ = writeln!(requests, "  - {{function: {function}, args: args-1}}");
            }
        }
        let mut text = String::new();
        if self.has_kafka {
            let _ = write!(text, "\n{TOPICS_ADVICE}kafka:\n  topics:\n");
        }
        for (topic, is_read) in topics {
            let _ = writeln!(
                text,
                "    {}:{}",
                scalar(topic),
                if is_read { "\n      values:" } else { " {}" }
            );
            for number in (1..=SAMPLE_ROWS).filter(|_| is_read) {
                let _ = writeln!(text, "        - [key-{number}, value-{number}]");
            }
        }
        text.extend((!requests.is_empty()).then(|| format!("\ndrpc:\n{requests}")));
        text
    }
}

/// To Storm, a Trident spout is a bolt.
fn is_trident_source(component: &Component) -> bool {
    component.is_of_trident() && component.id.starts_with("spout-")
}
