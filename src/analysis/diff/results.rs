//! Whether a sink's results change with the runtime, or merely with the schedule.
//!
//! Whatever stays the same under every schedule before the move must also hold after it: all the
//! tuples if possible, or else their number, single fields, and the tuples that always arrive.

use serde::{Serialize, Serializer};

use super::side::{Run, Side};
use crate::analysis::{Bag, BagDifference, show};
use crate::topology::{Topology, Value};

/// With fewer schedules than this, a tuple may come under all of them by luck.
const CONVINCING_SEEDS: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SinkComparison {
    pub sink: String,
    pub verdict: SinkVerdict,
    /// What the verdict rests on, as a sentence without its subject.
    pub explanation: String,
    /// The fewest and the most tuples received under any seed.
    pub from: [u64; 2],
    pub to: [u64; 2],
    #[serde(flatten, serialize_with = "as_json")]
    pub difference: BagDifference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SinkVerdict {
    Same,
    /// It varies with the schedule before the move, and no more so after it.
    Scheduling,
    /// The runs were cut off at different points of their input.
    Unknown,
    Differs,
}

type Judgement = (SinkVerdict, String, BagDifference);

pub(super) fn compare(topology: &Topology, from: &Side, to: &Side) -> Vec<SinkComparison> {
    let compare = |sink: &String| {
        let pair = Pair { before: bags(from, sink), after: bags(to, sink) };
        let (verdict, explanation, difference) =
            if from.runs.iter().chain(&to.runs).any(Run::was_cut_off) {
                pair.judge_cut_off(&from.runs[0], &to.runs[0])
            } else {
                pair.judge(&field_names(topology, sink), from)
            };
        let (from, to) = (sizes(&pair.before), sizes(&pair.after));
        SinkComparison { sink: sink.clone(), verdict, explanation, from, to, difference }
    };
    from.runs[0].sinks.keys().map(compare).collect()
}

/// What one sink received in each run. Neither side is empty.
struct Pair<'a> {
    before: Vec<&'a Bag>,
    after: Vec<&'a Bag>,
}

impl Pair<'_> {
    fn judge(&self, fields: &[String], from: &Side) -> Judgement {
        let differs = |why: String, difference| (SinkVerdict::Differs, why, difference);
        if let Some(difference) = self.compare_views(Bag::clone) {
            return match self.after.iter().filter(|bag| **bag != self.before[0]).count() {
                0 => (SinkVerdict::Same, "the same tuples".into(), difference),
                runs => differs(
                    format!("other tuples in {runs} of {} runs", self.after.len()),
                    difference,
                ),
            };
        }
        let [fewest, most] = sizes(&self.before);
        if fewest == most
            && let Some(odd) = self.after.iter().find(|bag| bag.len() != most)
        {
            return differs("another number of tuples".into(), self.before[0].compare(odd));
        }
        if self.sizes_lie_apart() {
            return differs(
                "another number of tuples".into(),
                self.before[0].compare(self.after[0]),
            );
        }
        for (at, name) in fields.iter().enumerate() {
            let field = self.compare_views(|bag| bag.column(at));
            if let Some(difference) = field.filter(|difference| !difference.is_empty()) {
                return differs(format!("other values of `{name}`"), difference);
            }
        }
        // Not the other way round: round robin makes some of a random shuffle's rare results certain.
        let certain =
            BagDifference { missing: only_in(&self.before, &self.after), unexpected: Vec::new() };
        if fewest > 0 && sizes(&self.after) == [0, 0] {
            return differs("no tuples at all".into(), self.before[0].compare(self.after[0]));
        }
        // A random shuffle nearly always has a busiest task, whose last few results round robin lacks.
        let lost: u64 = certain.missing.iter().map(|(_, count)| count).sum();
        if lost > 1 && lost > fewest / 10 {
            return differs("some tuples always came, and now never do".into(), certain);
        }
        let why = format!("no change, beyond what the schedule varies on {} too", from.runtime);
        (SinkVerdict::Scheduling, why, BagDifference::default())
    }

    /// Whether every run on one side received more than every run on the other, and by more than
    /// a few runs could show by chance.
    fn sizes_lie_apart(&self) -> bool {
        let is_convincing = self.before.len().min(self.after.len()) >= CONVINCING_SEEDS;
        let largest = sizes(&self.before)[1].max(sizes(&self.after)[1]);
        self.size_gap() > if is_convincing { 0 } else { 2 + largest / 5 }
    }

    fn size_gap(&self) -> u64 {
        let ([fewest_before, most_before], [fewest_after, most_after]) =
            (sizes(&self.before), sizes(&self.after));
        fewest_before.saturating_sub(most_after).max(fewest_after.saturating_sub(most_before))
    }

    /// If a view of the results is the same in every run before the move: how the first run after
    /// it that disagrees does so.
    fn compare_views(&self, view: impl Fn(&Bag) -> Bag) -> Option<BagDifference> {
        let usual = view(self.before[0]);
        self.before[1..].iter().all(|bag| view(bag) == usual).then(|| {
            let odd = self.after.iter().map(|bag| view(bag)).find(|bag| *bag != usual);
            odd.map(|odd| usual.compare(&odd)).unwrap_or_default()
        })
    }

    /// Tuples are in flight when a run is cut off, so only gross differences count.
    fn judge_cut_off(&self, from: &Run, to: &Run) -> Judgement {
        let difference = self.before[0].compare(self.after[0]);
        if self.before.iter().chain(&self.after).all(|bag| *bag == self.before[0]) {
            return (SinkVerdict::Same, "the same tuples".into(), difference);
        }
        let ([fewest_before, most_before], [_, most_after]) =
            (sizes(&self.before), sizes(&self.after));
        let is_fair = !from.was_cut_by_steps && !to.was_cut_by_steps;
        if !to.was_cut_by_steps && fewest_before > 0 && most_after == 0 {
            return (SinkVerdict::Differs, "no tuples at all".into(), difference);
        }
        let is_steady = |bags: &[&Bag]| bags.len() > 1 && bags.iter().all(|bag| *bag == bags[0]);
        if from.input == to.input
            && most_before == most_after
            && is_fair
            && is_steady(&self.before)
            && is_steady(&self.after)
        {
            return (SinkVerdict::Differs, "other tuples from the same input".into(), difference);
        }
        let had_same_input = from.input.abs_diff(to.input) <= from.input / 20;

        if is_fair
            && had_same_input
            && from.status == to.status
            && self.size_gap() > 2 + most_before.max(most_after) / 5
        {
            return (
                SinkVerdict::Differs,
                "another number of tuples from the same input".into(),
                difference,
            );
        }
        let why = format!(
            "cannot be compared: the runs were cut off, after {} and {}; give the spouts a finite input",
            from.input,
            show::counted(to.input, "spout tuple")
        );
        (SinkVerdict::Unknown, why, BagDifference::default())
    }
}

fn bags<'a>(side: &'a Side, sink: &str) -> Vec<&'a Bag> {
    side.runs.iter().map(|run| &run.sinks[sink]).collect()
}

fn sizes(bags: &[&Bag]) -> [u64; 2] {
    let sizes = || bags.iter().map(|bag| bag.len());
    [sizes().min().unwrap_or(0), sizes().max().unwrap_or(0)]
}

/// The rows that are in every one of `these`, and in none of `those`.
fn only_in(these: &[&Bag], those: &[&Bag]) -> Vec<(Vec<Value>, u64)> {
    if these.len().min(those.len()) < CONVINCING_SEEDS {
        return Vec::new();
    }
    let certain = |(row, _): (&[Value], u64)| {
        let count = these.iter().map(|bag| bag.count(row)).min()?;
        (count > 0 && those.iter().all(|bag| bag.count(row) == 0)).then(|| (row.to_vec(), count))
    };
    these[0].iter().filter_map(certain).collect()
}

/// For each position, what the sink's inputs call the field there.
fn field_names(topology: &Topology, sink: &str) -> Vec<String> {
    let mut names: Vec<indexmap::IndexSet<&str>> = Vec::new();
    let inputs = topology.component(sink).into_iter().flat_map(|bolt| &bolt.inputs);
    for stream in inputs.filter_map(|it| topology.component(&it.from)?.stream(&it.stream)) {
        names.resize(names.len().max(stream.fields.len()), indexmap::IndexSet::new());
        for (names, field) in names.iter_mut().zip(&stream.fields) {
            names.insert(field);
        }
    }
    names.into_iter().map(|names| Vec::from_iter(names).join("` or `")).collect()
}

fn as_json<S: Serializer>(difference: &BagDifference, serializer: S) -> Result<S::Ok, S::Error> {
    let rows = |rows: &[(Vec<Value>, u64)]| -> Vec<_> {
        let row = |(values, count): &(Vec<Value>, u64)| serde_json::json!({"values": Value::from(values.clone()).to_json(), "count": count});
        rows.iter().map(row).collect()
    };
    let (missing, unexpected) = (rows(&difference.missing), rows(&difference.unexpected));
    serde_json::json!({"missing": missing, "unexpected": unexpected}).serialize(serializer)
}
