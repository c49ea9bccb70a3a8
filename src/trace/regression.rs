//! A recording as a regression test: its spout rows go into today's scenario, and what the sinks
//! receive is compared.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::error::{Problem, TraceError};
use super::manifest::{Names, NodeName, Part};
use super::reader::Trace;
use super::rows::SpoutRows;
use super::subject::Subject;
use crate::analysis::{Difference, Sinks, TupleCounts, show};
use crate::components::{Behaviour, Data, RowSource};
use crate::engine::{Answers, Bound, Observer, Setup, Status};
use crate::memory::Usage;
use crate::plan::{Plan, Runtime};
use crate::scenario::Scenario;

/// What a row takes in a scenario's document, besides its values.
const BYTES_PER_FED_ROW: u64 = 768;

type BySink = IndexMap<String, TupleCounts>;

/// Today's scenario with recorded rows in its spouts, and what it is compared with.
pub(crate) struct Regression {
    /// With the recording's runtime, seed and schedule.
    pub subject: Subject,
    /// How the recorded run ended.
    pub status: Status,
    /// More steps than any sound run on these rows takes.
    pub step_allowance: u64,
    notes: Vec<String>,
    baseline: BySink,
    /// Whether the recording has the fields of its Java objects.
    has_fields: bool,
    recorded: Subject,
    /// By spout.
    inputs: IndexMap<String, Data>,
}

#[derive(Serialize)]
pub(crate) struct SinkComparison {
    #[serde(skip)]
    pub sink: String,
    /// How many tuples it received; `None` where there is no such bolt.
    pub recorded: Option<u64>,
    #[serde(rename = "received")]
    pub today: Option<u64>,
    #[serde(flatten)]
    pub difference: Difference,
}

impl SinkComparison {
    pub fn summary(&self) -> String {
        let tuples = |count: u64| show::counted(count, "tuple");
        let what = match (self.recorded, self.today.map(tuples)) {
            (then, None) => format!("is gone; it had received {}", tuples(then.unwrap_or(0))),
            (None, Some(today)) => format!("is not in the recording, and received {today}"),
            (_, Some(today)) if self.difference.is_empty() => format!("received the same {today}"),
            (Some(then), Some(today)) => format!("received {today}; the recording has {then}"),
        };
        format!("`{}` {what}", self.sink)
    }
}

impl Subject {
    /// What to run for a scenario, whose rows may come from the trace that its `replay` key names.
    pub fn of(scenario: Scenario, runtime: Runtime) -> Result<Self, TraceError> {
        Ok(Self::with_regression(scenario, runtime)?.0)
    }

    /// The same, and what that trace's sinks received.
    pub fn with_regression(
        scenario: Scenario,
        runtime: Runtime,
    ) -> Result<(Self, Option<Regression>), TraceError> {
        let setup = scenario.setup();
        let Some(trace) = &scenario.replay else {
            return Ok((Self::new(scenario, runtime, setup), None));
        };
        let regression = Regression::new(&Trace::open(trace)?, &scenario)?;
        Ok((Self { runtime, setup, ..regression.subject.clone() }, Some(regression)))
    }
}

impl Regression {
    pub fn new(trace: &Trace, today: &Scenario) -> Result<Self, TraceError> {
        let (recorded, names) = (trace.rebuild()?, &trace.header.names);
        let status = trace.ending.as_ref().map_or(Status::Interrupted, |ending| ending.status);
        let spouts: Vec<&str> = names.of_parts(&[Part::Spout]).collect();
        let mut notes = match_spouts(&spouts, today).map_err(|it| trace.error(it))?;

        // A data spout that was drained gives the same rows again, at the same pace.
        let drained = |spout: &str| match recorded.scenario.behaviours.get(spout) {
            Some(Behaviour::Data(data)) if status == Status::Drained => Some(data.clone()),
            _ => None,
        };
        let needs_rows = spouts.iter().any(|spout| drained(spout).is_none());
        let rows = needs_rows.then(|| SpoutRows::with_names(names.clone(), usize::MAX));
        let mut observers = (sinks_of(names, |_| false), rows);
        trace.walk(&mut observers)?;
        let (sinks, rows) = observers;
        rows.iter().try_for_each(check_rows_fit).map_err(|it| trace.error(it))?;
        let input = |spout: &str| drained(spout).or_else(|| Some(rows.as_ref()?.as_data(spout)));
        let inputs = spouts.iter().filter_map(|&it| Some((it.to_owned(), input(it)?))).collect();
        let feed = |scenario| feed(scenario, &inputs, &recorded).map_err(|it| trace.error(it));
        let (subject, has_fields) = (feed(today)?, sinks.has_read_fields);
        let mut baseline = sinks.received;

        let count_steps = || trace.entries().map_while(Result::ok).map(|it| it.steps()).sum();
        let step_allowance =
            trace.steps().unwrap_or_else(count_steps).saturating_mul(4).max(100_000);
        if matches!(status, Status::Until | Status::Limit | Status::Interrupted) {
            let rerun = run_to_end(feed(&recorded.scenario)?, subject.setup.until, step_allowance);
            // Today's `until` may end the run long before the recording did, which must not pass.
            let size = |sinks: &BySink| sinks.values().map(TupleCounts::len).sum::<u64>();
            let rerun = rerun.filter(|rerun| 2 * size(rerun) >= size(&baseline));
            let consequence = rerun.as_ref().map_or("which may show as unexpected", |_| {
                "so today's sinks are held against a new run of the recorded code on the same rows"
            });
            notes.push(format!("the recording stops with tuples under way, {consequence}"));
            baseline = rerun.unwrap_or(baseline);
        }
        Ok(Self { subject, status, step_allowance, notes, baseline, has_fields, recorded, inputs })
    }

    /// The observer for a run of today's scenario.
    pub fn watch(&self, plan: &Plan) -> Sinks {
        let mut sinks = sinks_of(&Names::of(plan), |bolt| self.baseline.contains_key(bolt));
        sinks.reads_fields = self.has_fields;
        sinks
    }

    /// What the user should know about the comparison with a run.
    pub fn notes(&self, today: &Sinks) -> Vec<String> {
        let is_empty =
            self.baseline.values().chain(today.received.values()).all(|it| it.len() == 0);
        let empty = is_empty
            .then(|| "no sink received a tuple, then or now, so nothing was compared".into());
        self.notes.iter().cloned().chain(empty).chain(self.blame_schedule(today)).collect()
    }

    /// A note, if a run differs from the recording just as the recorded code does when run again.
    fn blame_schedule(&self, today: &Sinks) -> Option<String> {
        if today.received == self.baseline {
            return None;
        }
        let recorded = feed(&self.recorded.scenario, &self.inputs, &self.recorded).ok()?;
        let rerun = run_to_end(recorded, self.subject.setup.until, self.step_allowance)?;
        let note = "the recorded code gives the same as today's under this schedule, so these tuples \
                    depend on the order of steps; record with --seed for a test that is stable";
        (rerun == today.received).then(|| note.to_owned())
    }

    /// Every sink, of then or of today.
    pub fn compare(&self, today: &Sinks) -> Vec<SinkComparison> {
        let added = today.received.keys().filter(|sink| !self.baseline.contains_key(*sink));
        let nothing = TupleCounts::default();
        let compare = |sink: &String| {
            let (then, now) = (self.baseline.get(sink), today.received.get(sink));
            SinkComparison {
                sink: sink.clone(),
                recorded: then.map(TupleCounts::len),
                today: now.map(TupleCounts::len),
                difference: then.unwrap_or(&nothing).compare(now.unwrap_or(&nothing)),
            }
        };
        self.baseline.keys().chain(added).map(compare).collect()
    }
}

/// Rows are written into the scenario, which is then copied, all before a run watches the budget.
fn check_rows_fit(rows: &SpoutRows) -> Result<(), Problem> {
    let (count, budget) = (rows.count(), Usage::now().budget);
    let held = rows.held_memory().map_or(0, |holder| holder.bytes);
    if 2 * held + count * BYTES_PER_FED_ROW <= budget {
        return Ok(());
    }
    let budget = format!("the memory budget of {} MiB (--max-memory)", budget >> 20);
    let how = format!("is too large: {budget} cannot hold its {count} rows in a scenario");
    Err(Problem::Unfit(how))
}

/// Every recorded spout must still be there. Returns a note on each that is new.
fn match_spouts(recorded: &[&str], today: &Scenario) -> Result<Vec<String>, Problem> {
    let spouts = today.topology.components.iter().filter(|it| it.is_spout());
    let spouts: Vec<&str> = spouts.map(|spout| &*spout.id).collect();
    if let Some(gone) = recorded.iter().find(|spout| !spouts.contains(spout)) {
        let (file, spouts) = (today.path.display(), spouts.join(", "));
        let how =
            format!("has rows for the spout `{gone}`, but the spouts of `{file}` are: {spouts}");
        return Err(Problem::Unfit(how));
    }
    let new = spouts.iter().filter(|spout| !recorded.contains(spout));
    Ok(new.map(|spout| format!("`{spout}` is not in the recording, and emits nothing")).collect())
}

fn feed(
    scenario: &Scenario,
    inputs: &IndexMap<String, Data>,
    recorded: &Subject,
) -> Result<Subject, Problem> {
    let mut behaviours = scenario.behaviours.clone();
    for spout in scenario.topology.components.iter().filter(|it| it.is_spout()) {
        let silent = || Data::new(RowSource::Values(Arc::default()));
        let mut data = inputs.get(&*spout.id).cloned().unwrap_or_else(silent);
        // How a spout retries is today's code, not yesterday's input.
        if let Some(Behaviour::Data(own)) = behaviours.get(&spout.id) {
            (data.reliable, data.retries) = (own.reliable, own.retries);
        }
        behaviours.insert(spout.id.clone(), Behaviour::Data(data));
    }
    let fed = scenario.with_behaviours(behaviours, &*recorded.files);
    let scenario =
        fed.map_err(|error| Problem::Unfit(format!("has rows that do not fit:\n{error}")))?;
    let setup = Setup { seed: recorded.setup.seed, digest: true, ..scenario.setup() };
    Ok(Subject { scenario, setup, ..recorded.clone() })
}

/// What the sinks of the recorded code receive, unless that needs a program or does not end.
fn run_to_end(subject: Subject, until: Bound, most_steps: u64) -> Option<BySink> {
    let limit = Bound { steps: Some(most_steps), time: None };
    let schedule = subject.schedule();
    let setup = Setup { until, limit, answers: Answers::Replayed, ..subject.setup };
    let runner = Subject { setup, ..subject }.runner().ok()?;
    let mut sinks = sinks_of(&Names::of(&runner.plan), |_| false);
    let status = runner.run(schedule, &mut sinks).status;
    (!matches!(status, Status::Limit | Status::Interrupted)).then_some(sinks.received)
}

fn sinks_of(names: &Names, was_sink: impl Fn(&str) -> bool) -> Sinks {
    // Where every bolt is read, as in a crawler's cycle, all of them stand in for sinks.
    let has_sink = names.nodes.iter().any(|node| node.part == Part::Sink);
    let is_compared = |it: &&NodeName| {
        it.part == Part::Sink || it.part == Part::Bolt && (!has_sink || was_sink(&it.name))
    };
    let sinks = names.nodes.iter().filter(is_compared).map(|sink| &*sink.name);
    let streams = names.streams.iter().map(|it| &*it.stream);
    Sinks::new(sinks, names.all_tasks().map(|task| names.name_of(task)), streams)
}
