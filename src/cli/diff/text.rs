//! A comparison of two runtimes as text.

use crate::analysis::show;
use crate::cli::common::{indented, printable, table};
use crate::cli::report;
use crate::diff::{Comparison, KeyMoves, Load, Place, SinkVerdict, Summary};
use crate::plan::Runtime;
use crate::topology::Severity;

/// How many keys of one grouping, and how many tasks of one bolt, are listed.
const LISTED: usize = 10;

pub(super) fn render(comparison: &Comparison) -> String {
    let Comparison { name, from, to, .. } = comparison;
    let mut heading = printable(&format!("{name}: {} → {}", side(from), side(to))) + "\n";
    for Summary { runtime, cause, .. } in [from, to] {
        heading.extend(cause.iter().map(|it| format!("on {runtime}, {}\n", printable(it))));
    }
    let findings: String = comparison.findings.iter().map(report::finding).collect();
    let mut sections = vec![heading, results(comparison)];
    sections.extend(comparison.keys.iter().map(|moves| keys(moves, from.runtime, to.runtime)));
    sections.push(loads(comparison));
    sections.push(titled(&format!("Findings on {}", to.runtime), indented("  ", &findings)));
    sections.push(printable(&conclusion(comparison)) + "\n");
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn side(summary: &Summary) -> String {
    match summary.status {
        Some(status) => {
            format!("{} ({status}, {})", summary.runtime, show::counted(summary.seeds, "seed"))
        }
        None => format!("{} (refused)", summary.runtime),
    }
}

fn results(comparison: &Comparison) -> String {
    let mut lines = Vec::new();
    let size = |[fewest, most]: [u64; 2]| {
        if fewest == most { most.to_string() } else { format!("{fewest} to {most}") }
    };
    for sink in &comparison.sinks {
        let label = match sink.verdict {
            SinkVerdict::Same | SinkVerdict::Scheduling => "same   ",
            SinkVerdict::Unknown => "unknown",
            SinkVerdict::Differs => "DIFFERS",
        };
        let (from, to) = (size(sink.from), size(sink.to));
        lines.push(format!(
            "  {label}  `{}` ({from} → {to} tuples): {}",
            sink.sink, sink.explanation
        ));
        lines.extend(sink.difference.lines().iter().map(|line| format!("             {line}")));
        lines.extend(sink.command.iter().map(|command| format!("             run: {command}")));
    }
    titled("Results", lines.iter().map(|line| printable(line) + "\n").collect())
}

fn keys(moves: &KeyMoves, from: Runtime, to: Runtime) -> String {
    let place = |place: Option<Place>, runtime: Runtime| match place {
        Some(Place { index, key_group: Some(group), .. }) => {
            format!("subtask {index} (key group {group})")
        }
        Some(Place { index, task, .. }) => format!("index {index} (task {task})"),
        None if runtime.is_flink() => "any subtask".into(),
        None => "throws".into(),
    };
    let mut rows = vec![["key".into(), "tuples".into(), from.to_string(), to.to_string()]];
    // Where the grouping is lost, every row says the same.
    let listed = if moves.keys.iter().all(|key| key.to.is_none()) { 3 } else { LISTED };
    rows.extend(moves.keys.iter().take(listed).map(|key| {
        [show::key(&key.key), key.tuples.to_string(), place(key.from, from), place(key.to, to)]
    }));
    let mut lines = table("  ", rows, 0..0);
    if moves.distinct > listed {
        lines += &format!("  and {} more\n", moves.distinct - listed);
    }
    let KeyMoves { bolt, source, fields, distinct, moved, .. } = moves;
    let fields = fields.join(", ");
    let title =
        format!("Keys from `{source}` to `{bolt}`, by {fields}: {moved} of {distinct} move");
    titled(&title, lines)
}

fn loads(comparison: &Comparison) -> String {
    let spread = |loads: &[u64], is_skewed: bool| {
        let shown = match (loads.iter().min(), loads.iter().max()) {
            (Some(least), Some(most)) if loads.len() > LISTED => {
                format!("{least} to {most} on {} tasks", loads.len())
            }
            _ => loads.iter().map(u64::to_string).collect::<Vec<_>>().join(" "),
        };
        if is_skewed { format!("{shown} (skewed)") } else { shown }
    };
    let row = |Load { bolt, from, to, skewed_before, skewed_after }: &Load| {
        [bolt.clone(), spread(from, *skewed_before), spread(to, *skewed_after)]
    };
    let Comparison { from, to, loads, .. } = comparison;
    let header = ["bolt".into(), from.runtime.to_string(), to.runtime.to_string()];
    let rows = (!loads.is_empty()).then_some(header).into_iter().chain(loads.iter().map(row));
    titled("Tuples per task", table("  ", rows, 0..0))
}

fn conclusion(comparison: &Comparison) -> String {
    let Comparison { from, to, sinks, .. } = comparison;
    let count = |verdict| sinks.iter().filter(|sink| sink.verdict == verdict).count();
    if let Some(refuser) = [from, to].into_iter().find(|side| side.status.is_none()) {
        return format!(
            "{} refuses the topology: {}.",
            refuser.runtime,
            refuser.refused.join("; ")
        );
    }
    let all = show::counted(sinks.len(), "sink");
    match (count(SinkVerdict::Differs), count(SinkVerdict::Unknown)) {
        (0, _) if comparison.differs => "The runs end differently.".into(),
        (0, 0) if sinks.is_empty() => {
            "There is no sink to compare: every bolt is read by another.".into()
        }
        (0, 0) if comparison.findings.iter().any(|it| it.severity == Severity::Error) => {
            "The results are the same for this input, but an error appears after the move.".into()
        }
        (0, 0) => "The results are the same.".into(),
        (0, unknown) => {
            format!("No difference was found, but {unknown} of {all} could not be compared.")
        }
        (differing, _) => format!("The results differ at {differing} of {all}."),
    }
}

fn titled(title: &str, lines: String) -> String {
    if lines.is_empty() { lines } else { format!("{}\n{lines}", printable(title)) }
}
