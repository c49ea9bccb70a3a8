//! Takes executors, latencies, rates and emit ratios from a running topology, by way of Storm UI.

mod read;
mod wiring;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use read::{Answer, Figures, Input, Page, StormUiError};

use crate::analysis::show;
use crate::components::{Assumed, Behaviour};
use crate::scenario::Scenario;
use crate::topology::{Component, DEFAULT_STREAM, Grouping, Stream, Topology};

/// How many rows stand for the mix of a spout's streams.
const ROWS_OF_A_MIX: f64 = 200.0;
/// An executor that is this many times as busy as the mean is worth a word.
const UNEVEN: f64 = 1.3;

pub(crate) struct StormUi {
    page: Page,
    graph: Option<Vec<Input>>,
}

/// What the answers add to a scenario.
pub(crate) struct Import {
    /// As `--set` takes them.
    pub set: Vec<String>,
    /// What a user should know, as sentences.
    pub notes: Vec<String>,
}

/// The tuples on each stream that is read, by sender and stream.
type Flows<'a> = IndexMap<(&'a str, &'a str), f64>;

impl StormUi {
    /// Whether a file is one of Storm UI's answers, or JSON that is too broken to tell.
    pub fn is_answer(path: &Path) -> bool {
        let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        path.is_file() && (read::read(path).is_ok() || (is_json && Scenario::load(path).is_err()))
    }

    /// `files` must hold a topology's page, and may hold its visualization.
    pub fn read(files: &[PathBuf]) -> Result<Option<Self>, StormUiError> {
        let (mut page, mut graph) = (None, None);
        for file in files {
            let is_second = match read::read(file)? {
                Answer::Page(it) => page.replace(it).is_some(),
                Answer::Graph(it) => graph.replace(it).is_some(),
            };
            if is_second {
                let help = "give one topology's page, and at most one visualization";
                return Err(StormUiError::new(file, "is the second file of its kind").help(help));
            }
        }
        match (page, files.first()) {
            (None, Some(file)) => Err(StormUiError::new(file, "has the edges, but not the rates")),
            (page, _) => Ok(page.map(|page| Self { page, graph })),
        }
    }

    /// A scenario for users who have no other, and a note if its edges are a guess.
    pub fn scenario(&self) -> (String, Option<String>) {
        let note = "Storm UI's page has no edges, so they are guessed from the counts, and complete \
                    latency means little. Add its /visualization with --storm-ui, or name a scenario.";
        match &self.graph {
            Some(inputs) => (wiring::scenario(&self.page, inputs), None),
            None => (wiring::scenario(&self.page, &wiring::guess(&self.page)), Some(note.into())),
        }
    }

    /// Code that the scenario has stays. What it only assumes gets the measured rates and ratios.
    pub fn import(&self, scenario: &Scenario) -> Result<Import, StormUiError> {
        let (page, topology) = (&self.page, &*scenario.topology);
        let (shared, unknown): (Vec<_>, Vec<_>) = page.components.iter().partition(|it| {
            topology.component(&it.id).is_some_and(|own| own.is_spout() == it.is_spout)
        });
        if shared.is_empty() {
            let problem = format!("has none of the components of `{}`", scenario.path.display());
            return Err(
                StormUiError::new(&page.path, problem).help("save the page of that topology")
            );
        }
        let flows = self.flows(topology);
        let (mut set, mut unpaced, mut notes) = (page.settings.clone(), Vec::new(), Vec::new());
        for (figures, own) in
            shared.iter().filter_map(|it| Some((*it, topology.component(&it.id)?)))
        {
            let mut put = |key: &str, value: String| set.push(format!("{}.{key}={value}", own.id));
            put("parallelism", figures.executors.to_string());
            if figures.tasks > figures.executors || own.tasks.is_some() {
                put("tasks", figures.tasks.to_string());
            }
            let streams = Vec::from_iter(
                flows.iter().filter(|it| it.0.0 == own.id).map(|(it, &flow)| (it.1, flow)),
            );
            let rate = format!("{:.3}", (figures.handled / page.seconds).max(0.001));
            match (scenario.behaviours.get(&own.id), figures.is_spout) {
                (Some(Behaviour::Data(_)), _) => put("rate", rate),
                (Some(Behaviour::Assumed(_)), true)
                    if let Some((key, rows)) = rows(own, &streams) =>
                {
                    declarations(own).into_iter().for_each(|(key, value)| put(key, value));
                    put(key, rows);
                    put("rate", rate);
                }
                (_, true) => unpaced.push(&own.id),
                (Some(Behaviour::Assumed(Assumed { window: None, .. })), false)
                    if !streams.is_empty() && own.streams.iter().all(|it| !it.direct) =>
                {
                    declarations(own).into_iter().for_each(|(key, value)| put(key, value));
                    put("script", json!(script(own, figures, &streams)).to_string());
                    put("state", json!({"n": 0, "owed": vec![0.5; streams.len()]}).to_string());
                }
                _ => {}
            }
            if figures.latency_ms >= 0.001 {
                put("latency", format!("{:.0}us", figures.latency_ms * 1e3));
            }
            notes.extend(self.unevenness(figures));
        }
        let unmeasured = topology.components.iter().filter(|it| self.figures(&it.id).is_none());
        let lists = [
            (
                "Only Storm UI has {}, so the run is without.",
                show::names(unknown.iter().map(|it| &it.id)),
            ),
            ("Storm UI does not have {}.", show::names(unmeasured.map(|it| &it.id))),
            ("The code of {} sets its own pace, not Storm UI's rate.", show::names(unpaced)),
        ];
        notes.extend(
            lists
                .iter()
                .filter(|it| !it.1.is_empty())
                .map(|(note, names)| note.replace("{}", names)),
        );
        notes.push(format!(
            "Rates are Storm UI's over {}: what got through, which is less than was offered if the topology lags.",
            show::duration((page.seconds * 1e6) as u64)
        ));
        Ok(Import { set, notes })
    }

    fn figures(&self, id: &str) -> Option<&Figures> {
        self.page.components.iter().find(|it| it.id == id)
    }

    /// The page has totals by component. Flows are fitted to those in turns: to what each sender
    /// emitted, and then to what each bolt executed, which counts most.
    fn flows<'a>(&self, topology: &'a Topology) -> Flows<'a> {
        let inputs = topology.components.iter().flat_map(Component::subscriptions);
        let mut flows: Flows = inputs.map(|it| ((&*it.from, &*it.stream), 1.0)).collect();
        let known =
            || topology.components.iter().filter_map(|it| Some((it, self.figures(&it.id)?)));
        let mut fit = |keys: Vec<((&'a str, &'a str), f64)>, total: f64| {
            let sum: f64 = keys.iter().map(|(key, copies)| flows[key] * copies).sum();
            // No flow becomes nothing, from which it could not grow again.
            keys.iter().for_each(|(key, _)| flows[key] = (flows[key] * total / sum).max(1e-9));
        };
        let read = Vec::from_iter(topology.components.iter().flat_map(Component::subscriptions));
        for _ in 0..50 {
            for (sender, figures) in known() {
                let own = read
                    .iter()
                    .filter(|it| it.from == sender.id)
                    .map(|it| (&*it.from, &*it.stream));
                fit(own.unique().map(|key| (key, 1.0)).collect(), figures.emitted);
            }
            for (bolt, figures) in known() {
                let copies = |it: &Grouping| {
                    if matches!(it, Grouping::All) { figures.tasks as f64 } else { 1.0 }
                };
                let own = bolt.subscriptions().into_iter();
                fit(
                    own.map(|it| ((&*it.from, &*it.stream), copies(&it.grouping))).collect(),
                    figures.handled,
                );
            }
        }
        flows
    }

    fn unevenness(&self, it: &Figures) -> Option<String> {
        let mean = it.handled * it.latency_ms / 1e3 / self.page.seconds / it.executors as f64;
        (it.executors > 1 && it.capacity > 0.3 && it.capacity > UNEVEN * mean).then(|| {
            let (id, most, mean) = (&it.id, show::percent(it.capacity), show::percent(mean));
            format!(
                "On the cluster the busiest executor of `{id}` is {most} busy, and the mean is {mean}. \
                 The run has that skew only if the scenario's rows do."
            )
        })
    }
}

/// The keys and values that declare a component's streams. Loading infers them only for an assumed
/// one, which it no longer is once it has rows or a script.
pub(super) fn declarations(component: &Component) -> Vec<(&'static str, String)> {
    let is_plain = |it: &&Stream| it.id == DEFAULT_STREAM && !it.direct;
    let (plain, named): (Vec<_>, Vec<_>) = component.streams.iter().partition(is_plain);
    let declare = |it: &&Stream| (it.id.clone(), json!({"fields": it.fields, "direct": it.direct}));
    let streams = Value::from_iter(named.iter().map(declare));
    let fields = plain.iter().map(|it| ("fields", json!(it.fields).to_string()));
    fields.chain([("streams", streams.to_string())]).collect()
}

/// An expression over `n` for each field of a stream. Any of them, or all, hash evenly.
fn keys(component: &Component, stream: &str, n: &str) -> String {
    let fields = component.stream(stream).map_or(0, |it| it.fields.len());
    format!("[{}]", (0..fields).map(|at| format!("{n} * {n} * {} % 1000003", 7 + at)).join(", "))
}

/// The key and value that give an assumed spout rows on the streams that are read.
pub(super) fn rows(spout: &Component, streams: &[(&str, f64)]) -> Option<(&'static str, String)> {
    if let [only] = &spout.streams[..]
        && only.id == DEFAULT_STREAM
    {
        let values = keys(spout, &only.id, "n");
        return Some(("generate", json!({"count": 1_000_000, "values": values}).to_string()));
    }
    let all: f64 = streams.iter().map(|it| it.1).sum();
    let of_stream = |&(id, flow): &(&str, f64)| {
        let (count, fields) =
            ((ROWS_OF_A_MIX * flow / all).round(), spout.stream(id)?.fields.len());
        let row = move |n: u32| {
            (f64::from(n) / count, json!({"values": vec![n.to_string(); fields], "stream": id}))
        };
        Some((0..count as u32).map(row).collect_vec())
    };
    let rows = streams.iter().filter_map(of_stream).flatten().sorted_by(|a, b| a.0.total_cmp(&b.0));
    Some(("values", json!(rows.map(|it| it.1).collect_vec()).to_string()))
        .filter(|_| !streams.is_empty())
}

/// A script that emits on each stream as often, for each tuple, as the real bolt did.
fn script(bolt: &Component, figures: &Figures, streams: &[(&str, f64)]) -> String {
    let emit = |(at, &(stream, flow)): (usize, &(&str, f64))| {
        let (ratio, values) = (flow / figures.handled.max(1.0), keys(bolt, stream, "state.n"));
        let (owed, stream) = (format!("state.owed[{at}]"), json!(stream));
        format!(
            "{owed} += {ratio:.4};\nwhile {owed} >= 1.0 {{\n  {owed} -= 1.0;\n  \
             state.n = (state.n + 1) % 1000003;\n  emit({stream}, {values});\n}}\n"
        )
    };
    streams.iter().enumerate().map(emit).collect()
}
