//! A task's own state as a tree of rows, with its last change marked.

use itertools::{EitherOrBoth, Itertools};

use crate::analysis::show;
use crate::debugger::Debugger;
use crate::engine::Activity;
use crate::plan::TaskIx;
use crate::topology::Value;

/// A list of so many plain values, such as a tuple, is one row.
const LONGEST_ROW: usize = 6;
const NOTHING: &str = "(none)";
const WORKER_IS_DOWN: &str = "its worker is down, and its state is gone";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StateView {
    /// Each is followed by those within it.
    pub rows: Vec<StateRow>,
    /// The step of the last change, if that is known.
    pub changed_at: Option<u64>,
    /// Why the rows only say what was.
    pub absence: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct StateRow {
    /// Keys of maps and positions in lists. Empty for a metric, and for a state that is one value.
    pub path: Vec<String>,
    /// The last part of the path, or else what stands for it.
    pub name: String,
    /// For a row with others within it, how many.
    pub value: String,
    /// The beginning of what is within it.
    pub preview: Option<String>,
    pub children: usize,
    /// What it held before, if the last change touched it.
    pub was: Option<String>,
    /// Whether the last change touched it, or anything within it.
    pub has_changed: bool,
}

impl StateRow {
    /// Such as `counts.dog`.
    pub fn key(&self) -> String {
        if self.path.is_empty() { self.name.clone() } else { self.path.join(".") }
    }

    pub fn is_gone(&self) -> bool {
        self.value == NOTHING
    }

    pub fn is_new(&self) -> bool {
        self.was.as_deref() == Some(NOTHING)
    }
}

impl Debugger {
    /// A task's state, or why none can be shown.
    pub fn state(&self, task: TaskIx) -> Result<StateView, String> {
        let world = &self.timeline.view().world;
        let (past, past_change) = self.timeline.past_state(task).unzip();
        let state = world.state(task).or_else(|| past.flatten().cloned());
        let change = match (past_change, &state) {
            (Some(change), _) => change,
            (None, Some(state)) if self.motion.is_none() => self.timeline.last_change(task, state),
            (None, _) => None,
        };
        if state.is_none() && change.is_none() {
            return Err(self.why_no_state(task));
        }
        let before = change.as_ref().map_or(state.as_ref(), |(_, before)| Some(before));
        let mut rows = Vec::new();
        if [state.as_ref(), before].into_iter().flatten().all(|it| matches!(it, Value::Map(_))) {
            add_children(&mut rows, &[], state.as_ref(), before);
        } else {
            add_row(&mut rows, Vec::new(), "state".into(), state.as_ref(), before);
        }
        for (name, total) in world.metrics(task) {
            let (name, value) = (format!("metric {name}"), total.to_string());
            rows.push(StateRow { name, value, ..StateRow::default() });
        }
        let absence = state.is_none().then_some(WORKER_IS_DOWN);
        Ok(StateView { rows, changed_at: change.map(|(step, _)| step), absence })
    }

    fn why_no_state(&self, task: TaskIx) -> String {
        let (plan, view) = (self.plan(), self.timeline.view());
        let is_absent = !view.world.can_continue();
        let reason = match plan.component(plan.tasks[task].node) {
            _ if self.timeline.is_stored() => "only the events of this run were kept",
            _ if matches!(view.world.activity(task), Activity::Down { .. }) => WORKER_IS_DOWN,
            _ if is_absent && self.timeline.needs_rerun(task) => {
                match self.timeline.check_rerun(view.step()) {
                    Err(reason) => return reason,
                    Ok(()) if self.timeline.past_state(task).is_some() => "it shows no state",
                    Ok(()) => "running its code again, to see its state at this step…",
                }
            }
            Some(it) if is_absent && it.capabilities.needs_answers() => {
                "its code is not running at this step: only what it emitted and acked was recorded"
            }
            _ => "it shows no state",
        };
        reason.into()
    }
}

fn add_row(
    rows: &mut Vec<StateRow>,
    path: Vec<String>,
    name: String,
    now: Option<&Value>,
    before: Option<&Value>,
) {
    let (value, at) = (describe(now), rows.len());
    let was = before.filter(|_| now.is_none()).map_or_else(|| describe(before), show::value);
    let preview = now.filter(|it| has_rows(it)).map(show::value);
    let (was, has_changed) = (Some(was).filter(|was| *was != value), now != before);
    rows.push(StateRow { path: path.clone(), name, value, preview, children: 0, was, has_changed });
    if [now, before].into_iter().flatten().any(has_rows) {
        rows[at].children = add_children(rows, &path, now, before);
    }
}

/// Adds what either value holds, and returns how many that are.
fn add_children(
    rows: &mut Vec<StateRow>,
    path: &[String],
    now: Option<&Value>,
    before: Option<&Value>,
) -> usize {
    let keys = entries(now).merge_join_by(entries(before), |a, b| a.0.cmp(b.0)).map(|pair| {
        let key = pair.clone().reduce(|it, _| it).0.to_owned();
        (key.clone(), key, pair.map_any(|it| it.1, |it| it.1))
    });
    let positions = items(now).iter().zip_longest(items(before)).enumerate();
    let positions = positions.map(|(at, pair)| (at.to_string(), format!("[{at}]"), pair));
    let add = |(key, name, pair): (String, String, EitherOrBoth<&Value>)| {
        let (now, before) = pair.left_and_right();
        add_row(rows, [path, &[key]].concat(), name, now, before);
    };
    keys.chain(positions).map(add).count()
}

fn entries(value: Option<&Value>) -> impl Iterator<Item = (&str, &Value)> {
    let map = if let Some(Value::Map(entries)) = value { Some(entries.iter()) } else { None };
    map.into_iter().flatten().map(|(key, value)| (&**key, value))
}

fn items(value: Option<&Value>) -> &[Value] {
    if let Some(Value::List(items)) = value { items } else { &[] }
}

fn has_rows(value: &Value) -> bool {
    let is_plain = |item: &Value| !matches!(item, Value::Map(_) | Value::List(_));
    match value {
        Value::Map(entries) => !entries.is_empty(),
        Value::List(items) => items.len() > LONGEST_ROW || !items.iter().all(is_plain),
        _ => false,
    }
}

fn describe(value: Option<&Value>) -> String {
    match value {
        Some(it @ Value::Map(entries)) if has_rows(it) => show::counted(entries.len(), "key"),
        Some(it @ Value::List(items)) if has_rows(it) => show::counted(items.len(), "item"),
        _ => value.map_or(NOTHING.into(), Value::to_string),
    }
}
