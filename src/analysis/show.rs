//! How numbers, tasks and tuples are worded in every explanation.

use crate::engine::{Micros, micros};
use crate::plan::{ExecutorIx, Plan, TaskIx};
use crate::services::DrpcOutcome;
use crate::topology::Value;

/// Tuples longer than this many characters are cut short.
const ROW_WIDTH: usize = 80;
/// Lists longer than this end in "and N more".
const LIST_LENGTH: usize = 6;

/// A span to three digits or so: `40 us`, `1.25 ms`, `60 s`, `12.5 min`.
pub(crate) fn duration(span: Micros) -> String {
    let (per_unit, unit) = match span {
        0 => return "0 s".into(),
        1..1_000 => (1.0, "us"),
        1_000..999_500 => (1e3, "ms"),
        999_500..600_000_000 => (1e6, "s"),
        600_000_000..7_200_000_000 => (6e7, "min"),
        _ => (3.6e9, "h"),
    };
    let amount = span as f64 / per_unit;
    let scale = if amount < 10.0 { 100.0 } else { 10.0 };
    format!("{} {unit}", (amount * scale).round() / scale)
}

pub(super) fn span(span: std::time::Duration) -> String {
    duration(micros(span))
}

/// With commas between its thousands.
pub(crate) fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// So many a second, without the unit: `2,667`, `12.5`, `0.25`.
pub(crate) fn rate(rate: f64) -> String {
    match rate {
        99.95.. => count(rate.round() as u64),
        1.0.. => ((rate * 10.0).round() / 10.0).to_string(),
        _ => ((rate * 100.0).round() / 100.0 + 0.0).to_string(),
    }
}

/// A share from 0 to 1. Only nothing is `0%`.
pub(crate) fn percent(share: f64) -> String {
    if 0.0 < share && share < 0.005 { "<1%".into() } else { format!("{:.0}%", share * 100.0) }
}

/// A share from 0 to 1 as a bar of so many cells. Only nothing is empty.
pub(crate) fn bar(share: f64, cells: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.min(1.0) * 8.0 * cells as f64)
        .round()
        .max(f64::from(u8::from(share > 0.0))) as usize;
    format!(
        "{}{}{}",
        "█".repeat(eighths / 8),
        PARTS[eighths % 8],
        "░".repeat(cells - eighths.div_ceil(8))
    )
}

/// `` `writer` task 7 ``, or the name alone for Flink's maps and merges.
pub(crate) fn task(plan: &Plan, task: TaskIx) -> String {
    let name = component(plan, task);
    match plan.tasks[task].id {
        Some(id) => format!("`{name}` task {id}"),
        None => format!("`{name}`"),
    }
}

/// An executor, by its first task.
pub(super) fn executor(plan: &Plan, executor: ExecutorIx) -> String {
    task(plan, plan.executors[executor].tasks.start)
}

/// The name of the node that a task belongs to.
pub(super) fn component(plan: &Plan, task: TaskIx) -> &str {
    &plan.nodes[plan.tasks[task].node].name
}

pub(crate) fn row(values: &[Value]) -> String {
    value(&Value::List(values.into()))
}

/// A key of one field is shown without brackets.
pub(crate) fn key(values: &[Value]) -> String {
    match values {
        [only] => value(only),
        several => row(several),
    }
}

pub(crate) fn value(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(ROW_WIDTH) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// A DRPC request, as `f("args")`.
pub(crate) fn call(function: &str, args: &str) -> String {
    format!("{function}({})", value(&args.into()))
}

/// What became of a DRPC request, as a verb.
pub(crate) fn outcome(outcome: &DrpcOutcome) -> String {
    match outcome {
        DrpcOutcome::Waiting => "has no answer yet".into(),
        DrpcOutcome::Returned(result) => format!("returned {}", value(&result.as_str().into())),
        DrpcOutcome::Failed => "failed".into(),
        DrpcOutcome::TimedOut => "timed out".into(),
    }
}

/// `1 tuple`, `2 tuples`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > LIST_LENGTH + 1 {
        let more = items.drain(LIST_LENGTH..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The same, each in backticks.
pub(crate) fn names(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_the_unit_that_reads_best() {
        let shown = [0, 40, 1_250, 999_999, 60_000_010, 165_000_000, 750_000_000].map(duration);
        assert_eq!(shown, ["0 s", "40 us", "1.25 ms", "1 s", "60 s", "165 s", "12.5 min"]);
    }

    #[test]
    fn long_rows_and_lists_are_cut_short() {
        assert_eq!(row(&["字".repeat(100).into()]).chars().count(), ROW_WIDTH + 1);
        assert_eq!(list(1..=3), "1, 2 and 3");
        assert_eq!(list(1..=9), "1, 2, 3, 4, 5, 6 and 3 more");
    }
}
