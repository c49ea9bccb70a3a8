//! A task's own state as rows, with its last change marked.

use std::collections::BTreeMap;

use crate::debugger::Debugger;
use crate::engine::Activity;
use crate::plan::TaskIx;
use crate::topology::Value;

/// Maps within maps become rows of their own, down to this depth.
const DEEPEST_ROW: usize = 3;
const NOTHING: &str = "(none)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StateView {
    pub rows: Vec<StateRow>,
    /// The step of the last change, if that is known.
    pub changed_at: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StateRow {
    /// A path such as `counts.dog`.
    pub key: String,
    pub value: String,
    /// What it held before, if the last change touched it.
    pub was: Option<String>,
}

impl Debugger {
    /// A task's state, or why none can be shown.
    pub fn state(&self, task: TaskIx) -> Result<StateView, &'static str> {
        let world = &self.timeline.view().world;
        let state = world.state(task).ok_or_else(|| self.why_no_state(task))?;
        let change =
            if self.motion.is_some() { None } else { self.timeline.last_change(task, &state) };
        let before = change.as_ref().map(|(_, before)| flatten(before));
        let mut now = flatten(&state);
        for key in before.iter().flat_map(BTreeMap::keys) {
            now.entry(key.clone()).or_insert_with(|| NOTHING.into());
        }
        let row = |(key, value): (String, String)| {
            let was = before.as_ref().map(|it| it.get(&key).map_or(NOTHING, String::as_str));
            StateRow { was: was.filter(|&was| was != value).map(str::to_owned), key, value }
        };
        let mut rows: Vec<StateRow> = now.into_iter().map(row).collect();
        for (name, total) in world.metrics(task) {
            let key = format!("metric {name}");
            rows.push(StateRow { key, value: total.to_string(), was: None });
        }
        Ok(StateView { rows, changed_at: change.map(|(step, _)| step) })
    }

    fn why_no_state(&self, task: TaskIx) -> &'static str {
        let (plan, world) = (self.plan(), &self.timeline.view().world);
        match plan.component(plan.tasks[task].node) {
            _ if self.timeline.is_stored() => "only the events of this run were kept",
            _ if matches!(world.activity(task), Activity::Down { .. }) => {
                "its worker is down, and its state is gone"
            }
            Some(it) if it.capabilities.needs_answers() && !world.can_continue() => {
                "its code is not running at this step: only what it emitted and acked was recorded"
            }
            _ => "it shows no state",
        }
    }
}

fn flatten(state: &Value) -> BTreeMap<String, String> {
    fn add(rows: &mut BTreeMap<String, String>, path: String, value: &Value, depth: usize) {
        match value {
            Value::Map(entries) if depth == 0 || (depth < DEEPEST_ROW && !entries.is_empty()) => {
                for (key, value) in entries.iter() {
                    let path = if depth == 0 { key.to_string() } else { format!("{path}.{key}") };
                    add(rows, path, value, depth + 1);
                }
            }
            _ => drop(rows.insert(path, value.to_string())),
        }
    }
    let mut rows = BTreeMap::new();
    add(&mut rows, "state".into(), state, 0);
    rows
}
