//! `REPORT.md`: a migration as a design review needs it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::markdown::{code, prose, table};
use crate::analysis::show;
use crate::cli::diff::{conclusion, place};
use crate::cli::output::joined;
use crate::cli::plan::mermaid_of;
use crate::diff::{Comparison, Crash, Damage, KeyMoves, SinkComparison, SinkVerdict};
use crate::migrate::{PORT_MARK, Project, SinkTest, Work};
use crate::plan::{self, Refused, Runtime};
use crate::scenario::Scenario;
use crate::topology::{Finding, FindingCode, Guarantee, Severity, keys};

const LISTED_KEYS: usize = 10;
const LISTED_ROWS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Level {
    Low,
    Medium,
    High,
}

/// Its texts name things in backticks.
struct Risk {
    level: Level,
    what: String,
    evidence: String,
    remedy: String,
}

fn risk(level: Level, what: impl Into<String>, evidence: impl Into<String>, remedy: &str) -> Risk {
    Risk { level, what: what.into(), evidence: evidence.into(), remedy: remedy.into() }
}

fn section(title: &str, parts: impl IntoIterator<Item = String>) -> String {
    let body = joined(parts, "\n");
    if body.is_empty() { body } else { format!("## {title}\n\n{body}") }
}

fn paragraph(text: &str) -> String {
    prose(text) + "\n"
}

pub(super) fn write(
    scenario: &Scenario,
    comparison: &Comparison,
    project: Result<&Project, &Refused>,
) -> String {
    let (topology, Comparison { from, to, .. }) = (&scenario.topology, comparison);
    let flink = project.map_or_else(|_| plan::diagram(topology, Runtime::Flink2), Project::diagram);
    let graphs = mermaid_of(topology, plan::diagram(topology, from.runtime), flink);
    let mut risks = risks(scenario, comparison, project);
    risks.sort_by_key(|it| Reverse(it.level));
    let rows = risks.iter().enumerate().map(|(at, Risk { level, what, evidence, remedy })| {
        [(at + 1).to_string(), level.to_string(), prose(what), prose(evidence), prose(remedy)]
    });
    let guarantees = from.guarantee.zip(to.guarantee).map(|(before, after)| {
        format!(
            " Delivery is {} on {}, and {} on Flink.",
            before.words(),
            from.runtime,
            after.words()
        )
    });
    let basis = format!(
        "The evidence comes from stormglass's simulator, on the scenario's input: {} on {} and {} on \
         `flink2` with checkpoints. It shows nothing of load, or of input that the scenario lacks.",
        show::counted(from.seeds, "schedule"),
        from.runtime,
        to.seeds
    );
    let mut sections = vec![
        format!("# Moving {} to Flink 2\n", code(scenario.name())),
        paragraph(&format!("{}{}", conclusion(comparison), guarantees.unwrap_or_default())),
        paragraph(&basis),
        section("The two graphs", [format!("```mermaid\n{graphs}```\n")]),
        section("Risks", [table(["#", "Level", "Risk", "Evidence", "What to do"], rows)]),
        section("Results", [results(comparison)]),
        section("In a crash", crashes(comparison)),
        section("Keys that move", comparison.keys.iter().map(|it| moved_keys(it, from.runtime))),
    ];
    sections.extend(project.into_iter().flat_map(of_project));
    joined(sections, "\n")
}

fn risks(
    scenario: &Scenario,
    comparison: &Comparison,
    project: Result<&Project, &Refused>,
) -> Vec<Risk> {
    let mut risks = Vec::new();
    for refusal in project.err().iter().flat_map(|it| &it.refusals) {
        risks.push(risk(
            Level::High,
            "The topology has no translation, so no project was written",
            format!("{refusal}."),
            refusal.remedy(),
        ));
    }
    risks.extend(comparison.sinks.iter().filter_map(of_sink));
    if let (Some(before), Some(after)) = (comparison.from.status, comparison.to.status)
        && comparison.differs
        && before != after
    {
        let evidence =
            format!("They end as `{before}` before the move, and as `{after}` after it.");
        risks.push(risk(
            Level::High,
            "The runs end differently",
            evidence,
            "See the findings of `stormglass run` on both.",
        ));
    }
    for Crash { bolt, from, to } in &comparison.crashes.tried {
        let loses = |it: &Damage| it.lost > 0 && !it.is_cut_off();
        if loses(to) {
            let (level, also) =
                if loses(from) { (Level::Medium, ", as it does today") } else { (Level::High, "") };
            let missing = to
                .missing
                .iter()
                .take(LISTED_ROWS)
                .map(|it| format!("`{}`", show::row(&it.values)));
            let examples =
                (!to.missing.is_empty()).then(|| format!(" Among them: {}.", show::list(missing)));
            let evidence =
                format!("Today: {from}. On Flink: {to}.{}", examples.unwrap_or_default());
            let remedy = "Move what bolts keep in their own fields into Flink's state.";
            risks.push(risk(
                level,
                format!("A crash of `{bolt}` loses results{also}"),
                evidence,
                remedy,
            ));
        }
    }
    let findings = comparison.findings.iter().filter(|it| it.code != FindingCode::FlinkRefused);
    risks.extend(findings.map(|it| of_finding(it, comparison)));
    let Ok(project) = project else { return risks };
    for SinkTest { sink, skipped, .. } in &project.tests {
        let remedy = "Mend that, and run `migrate` again.";
        risks.extend(skipped.iter().map(|why| {
            risk(
                Level::Medium,
                format!("Nothing tests `{sink}`"),
                format!("Its test is skipped: {why}."),
                remedy,
            )
        }));
    }
    let failed = scenario.topology.components.iter().zip(project.run.components.values());
    for (spout, totals) in failed.filter(|(it, totals)| it.is_spout() && totals.failed > 0) {
        let evidence = format!(
            "Without any fault, {} of `{}` failed or timed out.",
            show::counted(totals.failed, "message"),
            spout.id
        );
        let remedy = "The adapter gives a failed tuple to the same bolt again. A native function has no fail, and must retry by itself.";
        risks.push(risk(Level::Medium, "The topology relies on replay", evidence, remedy));
    }
    if comparison.to.guarantee == Some(Guarantee::AtLeastOnce) {
        let evidence = "After a failure, every operator goes back to the last checkpoint.";
        let remedy =
            "Keep writes to other systems idempotent, or use a sink with two-phase commit.";
        risks.push(risk(Level::Low, "A restart repeats effects outside the job", evidence, remedy));
    }
    let mut configs =
        scenario.topology.components.iter().map(|it| &it.config).chain([&scenario.topology.config]);
    if let Some(limit) = configs.find_map(|it| it.count(keys::MAX_SPOUT_PENDING)) {
        let evidence = format!(
            "`{}` is {limit}, and acks now come only with checkpoints.",
            keys::MAX_SPOUT_PENDING
        );
        let remedy = "Backpressure takes its place. If it protected another system, limit the source's rate.";
        risks.push(risk(Level::Low, "The pending limit no longer applies", evidence, remedy));
    }
    let evidence = "Each field has the type that it had in the runs.";
    risks.push(risk(
        Level::Low,
        "Real data may have other types",
        evidence,
        "Review the record classes: a value that does not fit fails the job.",
    ));
    risks
}

fn of_sink(
    SinkComparison { sink, verdict, explanation, difference, .. }: &SinkComparison,
) -> Option<Risk> {
    let rows = difference.lines().into_iter().take(LISTED_ROWS);
    let rows: String =
        rows.map(|line| format!(" `{}`", line.split_whitespace().join(" "))).collect();
    let evidence = format!("Compared with today: {explanation}.{rows}");
    match verdict {
        SinkVerdict::Differs => {
            let remedy = "`stormglass diff` names a run that shows it.";
            Some(risk(Level::High, format!("`{sink}` receives other tuples"), evidence, remedy))
        }
        SinkVerdict::Unknown => Some(risk(
            Level::Medium,
            format!("`{sink}` was not compared"),
            evidence,
            "Run `migrate` again on a shorter input.",
        )),
        SinkVerdict::Same | SinkVerdict::Scheduling => None,
    }
}

fn of_finding(finding: &Finding, comparison: &Comparison) -> Risk {
    let level = match (finding.code, finding.severity) {
        (FindingCode::AssumedBehaviour | FindingCode::FlinkStateLost, _) | (_, Severity::Error) => {
            Level::High
        }
        (_, Severity::Warning) => Level::Medium,
        _ => Level::Low,
    };
    let mut evidence = finding.message.clone();
    let moves = comparison
        .keys
        .iter()
        .filter(|it| finding.code == FindingCode::FlinkKeysMove && it.bolt == finding.component);
    evidence
        .extend(moves.map(|it| {
            format!(" From `{}`, {} of {} keys move.", it.source, it.moved, it.distinct)
        }));
    let place = if finding.component.is_empty() {
        String::new()
    } else {
        format!(" at `{}`", finding.component)
    };
    risk(level, format!("`{}`{place}", finding.code), evidence, &finding.remedy)
}

fn results(Comparison { sinks, from, .. }: &Comparison) -> String {
    let size = |range: [u64; 2]| range.iter().dedup().join(" to ");
    let row =
        |it: &SinkComparison| [code(&it.sink), size(it.from), size(it.to), prose(&it.explanation)];
    table(
        ["Sink", &format!("Tuples on {}", from.runtime), "On Flink", "Verdict"],
        sinks.iter().map(row),
    )
}

fn crashes(Comparison { crashes, from, to, .. }: &Comparison) -> Vec<String> {
    if to.status.is_none() {
        return Vec::new();
    }
    let today = match from.guarantee {
        Some(Guarantee::AtLeastOnce) => "their spouts send the unacked messages again",
        _ => "nothing is sent again, since no message is tracked",
    };
    let mechanisms = format!(
        "On {}, the bolt's worker restarts with empty bolts, its tuples are lost, and {today}. On Flink, \
         the whole job goes back to its last checkpoint: sources, state, and the tuples that bolts held. \
         Each bolt was crashed once, halfway through its input, and the sinks compared with the runs \
         without a crash.",
        from.runtime
    );
    let row = |it: &Crash| [code(&it.bolt), prose(&it.from.to_string()), prose(&it.to.to_string())];
    let header = ["Crash of", &format!("Tuples on {}", from.runtime), "On Flink"];
    let untried = crashes.untried().map(|it| paragraph(&it)).unwrap_or_default();
    vec![paragraph(&mechanisms), table(header, crashes.tried.iter().map(row)), untried]
}

fn moved_keys(moves: &KeyMoves, from: Runtime) -> String {
    let KeyMoves { bolt, source, fields, distinct, moved, keys, .. } = moves;
    let by = fields.iter().map(|it| code(it)).join(", ");
    let listed = if *distinct > LISTED_KEYS { " These are the most frequent." } else { "" };
    let rows = keys.iter().take(LISTED_KEYS).map(|it| {
        [
            code(&show::key(&it.key)),
            it.tuples.to_string(),
            place(it.from, from),
            place(it.to, Runtime::Flink2),
        ]
    });
    let table = table(["Key", "Tuples", &format!("On {from}"), "On Flink"], rows);
    format!(
        "From {} to {}, by {by}: {moved} of {distinct} keys move.{listed}\n\n{table}",
        code(source),
        code(bolt)
    )
}

fn of_project(project: &Project) -> [String; 3] {
    let component = |Work { component, on_storm, becomes, left, .. }: &Work| {
        let left = if left.is_empty() { "Nothing.".to_owned() } else { left.join(" ") };
        [code(component), prose(on_storm), prose(becomes), prose(&left)]
    };
    let marks = format!(
        "In `{}`, a comment that begins `{PORT_MARK}` marks each place where native code takes over.",
        project.job_path()
    );
    let test = |it: &SinkTest| {
        let checks = it
            .skipped
            .as_ref()
            .map_or(it.checks.clone(), |why| format!("nothing, and is skipped: {why}"));
        let changed = it
            .on_storm_only
            .as_ref()
            .map(|it| format!(". The move changes more, so a second test is skipped: {it}"));
        [code(&it.sink), prose(&format!("{checks}{}", changed.unwrap_or_default()))]
    };
    let tests = format!(
        "`mvn test` sends {} of a recorded Storm run through the job on a MiniCluster, each once and \
         without faults. The tests stand in for the sources and the sinks.",
        show::counted(project.recorded_rows(), "row")
    );
    let steps = [
        format!("`mvn package`, and then `flink run {}`.", project.jar_path()),
        "Give the cluster an `execution.checkpointing.dir` that all its machines reach.".into(),
        "Deactivate the topology and let it drain before the job starts. Nothing carries the bolts' state across.".into(),
        "The project holds the topology's settings, its serialized components and recorded rows, unmasked. Look for secrets before you commit it.".into(),
    ];
    [
        section(
            "Components",
            [
                paragraph(&marks),
                table(
                    ["Component", "Today", "Becomes", "Left to do"],
                    project.work().iter().map(component),
                ),
            ],
        ),
        section(
            "Tests",
            [paragraph(&tests), table(["Sink", "Its test checks"], project.tests.iter().map(test))],
        ),
        section(
            "Going live",
            [steps
                .iter()
                .zip(1..)
                .map(|(step, number)| format!("{number}. {}", paragraph(step)))
                .collect()],
        ),
    ]
}
