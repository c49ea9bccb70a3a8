//! The result of `capacity` for people.

use itertools::Itertools;

use super::Outcome;
use crate::analysis::load::{Cause, Load, Percentiles};
use crate::analysis::show::{self, bar, count, duration, percent, rate};
use crate::capacity::Trial;
use crate::cli::output::{printable, quoted, table};
use crate::engine::{Micros, Status};
use crate::plan::{Plan, Role};

const GAUGE_CELLS: usize = 10;
const PLOT_CELLS: usize = 24;

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".into())
}

fn percentile(latency: Option<Percentiles>, pick: fn(Percentiles) -> Micros) -> String {
    or_dash(latency.map(pick).map(duration))
}

fn line(label: &str, text: &str) -> String {
    format!("{label}{}\n", printable(text))
}

/// What `run` adds to its report.
pub(in crate::cli) fn of_run(plan: &Plan, load: &Load, command: &str) -> String {
    let mut text = format!("\nsimulated rates, over {} on the run's clock:\n", duration(load.to));
    text += &tables(plan, load, false);
    if let Some(bottleneck) = &load.bottleneck {
        text += &line("\nbottleneck: ", &bottleneck.problem(plan, load));
        text += &line("help: ", &format!("`{command}` finds what would keep up"));
    }
    text
}

/// A column that would hold only dashes is left out.
fn tables(plan: &Plan, load: &Load, is_measured: bool) -> String {
    let mut spouts = vec![
        ["spout", "offered/s", "achieved/s", "failed/s", "complete p50", "p90", "p99", "max"]
            .map(String::from),
    ];
    let mut bolts = vec![
        ["bolt", "executors", "needs", "executed/s", "latency", "wait p50", "p99", "busy", ""]
            .map(String::from),
    ];
    for ((at, node), own) in plan.nodes.enumerate().zip(&load.nodes) {
        let [p50, p90, p99, max] = match own.latency {
            Some(Percentiles { p50, p90, p99, max }) => [p50, p90, p99, max].map(duration),
            None => ["-"; 4].map(String::from),
        };
        if let Some(spout) = own.spout {
            let failed = or_dash((spout.failed > 0.0).then(|| rate(spout.failed)));
            let (offered, achieved) = (or_dash(spout.offered.map(rate)), rate(spout.achieved));
            spouts.push([node.name.clone(), offered, achieved, failed, p50, p90, p99, max]);
        } else if node.role == Role::Bolt
            || load.bottleneck.as_ref().is_some_and(|it| it.node == at)
        {
            let busy = own.busy.filter(|_| is_measured || own.is_timed);
            bolts.push([
                node.name.clone(),
                node.executors.len().to_string(),
                or_dash(load.executors_needed(at).filter(|_| is_measured).map(count)),
                rate(own.rate),
                if own.is_timed {
                    duration((own.call * 1e6).round() as u64)
                } else {
                    "none".into()
                },
                p50,
                p99,
                or_dash(busy.map(percent)),
                busy.map(|it| bar(it, GAUGE_CELLS)).unwrap_or_default(),
            ]);
        }
    }
    format!("{}\n{}", without_dashes(&spouts, 0), without_dashes(&bolts, 1))
}

/// All columns but the first and so many last ones hold numbers.
fn without_dashes(rows: &[impl AsRef<[String]>], trailing: usize) -> String {
    let columns = 0..rows[0].as_ref().len();
    let kept =
        columns.filter(|&at| rows[1..].iter().any(|row| row.as_ref()[at] != "-")).collect_vec();
    let rows = rows.iter().map(|row| kept.iter().map(|&at| row.as_ref()[at].clone()).collect_vec());
    table("", rows, 1..kept.len().saturating_sub(trailing))
}

fn ending(trial: &Trial) -> Option<String> {
    let cause = trial.cause.as_ref().map(|it| format!(", because {it}")).unwrap_or_default();
    let ending =
        format!("The run ended as `{}` after {}{cause}.", trial.status, duration(trial.load.to));
    (!matches!(trial.status, Status::Until | Status::Drained)).then_some(ending)
}

fn notes(outcome: &Outcome) -> String {
    outcome.notes.iter().map(|note| line("note: ", note)).collect()
}

pub(super) fn of_one(outcome: &Outcome) -> String {
    let Some(trial @ Trial { plan, load, .. }) = outcome.trials.first() else {
        return String::new();
    };
    let (name, from, to) = (plan.topology.name(), duration(load.from), duration(load.to));
    let mut text = line("", &format!("{name} on {}, measured from {from} to {to}", plan.runtime));
    text += &format!("\n{}\n", tables(plan, load, true));
    text.extend(ending(trial).map(|it| line("", &it)));
    match &load.bottleneck {
        None if trial.keeps_up() && load.is_timed() => {
            text += &line("It keeps up. ", &load.headroom(plan).unwrap_or_default())
                .replace(" \n", "\n")
        }
        None => {}
        Some(bottleneck) => {
            text += &line("bottleneck: ", &bottleneck.problem(plan, load));
            text += &match &outcome.cure {
                Some(cured) => cure(trial, cured),
                None => line("help: ", &bottleneck.remedy(plan, load)),
            };
        }
    }
    format!("{}\n\n{}", text.trim_end(), notes(outcome))
}

fn cure(first: &Trial, cured @ Trial { plan, load, .. }: &Trial) -> String {
    let flags = cured.set.iter().map(|it| format!("--set {}", quoted(it))).join(" ");
    if !cured.keeps_up() {
        let rest = load.bottleneck.as_ref().map(|it| match it.cause {
            Cause::Executors { .. } => it.problem(plan, load),
            _ => format!("{} {}", it.problem(plan, load), it.remedy(plan, load)),
        });
        let mut text = line(
            "no cure found: ",
            &format!("a run with {flags} got {}/s through", rate(load.achieved())),
        );
        text.extend(ending(cured).or(rest).map(|it| line("  ", &it)));
        return text;
    }
    let slowest = load
        .complete_latency()
        .map(|it| format!(", p50 {}, p99 {}", duration(it.p50), duration(it.p99)));
    let mut text = line("cure: ", &flags);
    text += &line(
        "  confirmed by a run: ",
        &format!("{}/s{}", rate(load.achieved()), slowest.unwrap_or_default()),
    );
    for (at, node) in plan.nodes.enumerate().take(plan.topology.components.len()) {
        let (roomy, share) = load.comfortable_executors(at);
        let (now, before) = (node.executors.len(), first.plan.nodes[at].executors.len());
        if let Some(busy) = load.nodes[at].busy.filter(|_| now > before && roomy > now as u64) {
            let (name, busy) = (&node.name, percent(busy));
            text += &line(
                "  ",
                &format!(
                    "`{name}` is then {busy} busy; {roomy} executors would keep it under {share}"
                ),
            );
        }
    }
    text
}

pub(super) fn of_several(outcome @ Outcome { trials, .. }: &Outcome) -> String {
    let Some(first) = trials.first() else { return String::new() };
    let parts = |trial: &Trial, side: usize| {
        let settings = trial.set.iter().filter_map(|it| it.split_once('='));
        settings.map(|(key, value)| [key, value][side].to_owned()).collect_vec()
    };
    let (keys, titles) =
        (parts(first, 0), ["offered/s", "achieved/s", "p50", "p99", "busy", "bottleneck"]);
    let row = |trial @ Trial { plan, load, .. }: &Trial| {
        let bolts = load.nodes.iter().filter(|it| it.spout.is_none());
        let verdict = match &load.bottleneck {
            _ if ending(trial).is_some() => format!("(ended as {})", trial.status),
            Some(it) if matches!(it.cause, Cause::Executors { .. }) => {
                plan.nodes[it.node].name.clone()
            }
            Some(it) => format!(
                "{} ({})",
                plan.nodes[it.node].name,
                <&str>::from(&it.cause).replace('-', " ")
            ),
            None => "none: keeps up".into(),
        };
        let figures = [
            or_dash(load.offered().map(rate)),
            rate(load.achieved()),
            percentile(load.complete_latency(), |it| it.p50),
            percentile(load.complete_latency(), |it| it.p99),
            or_dash(bolts.filter_map(|it| it.busy).reduce(f64::max).map(percent)),
            verdict,
        ];
        [parts(trial, 1), figures.to_vec()].concat()
    };
    let header = [keys.clone(), titles.map(String::from).to_vec()].concat();
    let rows = table("", [header].into_iter().chain(trials.iter().map(row)), 0..keys.len() + 5);
    let (name, runs) = (printable(first.plan.topology.name()), show::counted(trials.len(), "run"));
    let plot = plot(trials, |trial| parts(trial, 1).join(" "));
    format!("{name} on {}, {runs}\n\n{rows}\n{plot}\n{}", first.plan.runtime, notes(outcome))
}

/// Two bars for each run, on scales that all runs share.
fn plot(trials: &[Trial], label: impl Fn(&Trial) -> String) -> String {
    let wanted = |load: &Load| load.offered().unwrap_or(0.0).max(load.achieved());
    let p99 = |load: &Load| load.complete_latency().map_or(0, |it| it.p99);
    let most = trials.iter().map(|it| wanted(&it.load)).fold(f64::MIN_POSITIVE, f64::max);
    let longest = trials.iter().map(|it| p99(&it.load)).max().unwrap_or(0);
    let row = |trial @ Trial { load, .. }: &Trial| {
        let cells = |rate: f64| (rate / most * PLOT_CELLS as f64).round() as usize;
        let (done, all) = (cells(load.achieved()), cells(wanted(load)));
        let through = format!("│{}{}", "█".repeat(done), "░".repeat(all - done));
        let waited = bar(p99(load) as f64 / longest.max(1) as f64, PLOT_CELLS);
        [
            label(trial),
            through,
            if longest > 0 {
                format!("│{}", waited.trim_end_matches('░'))
            } else {
                String::new()
            },
        ]
    };
    let latency =
        if longest > 0 { format!("p99, up to {}", duration(longest)) } else { String::new() };
    let header =
        [String::new(), format!("█ achieved ░ not, of {}/s", count(most.round() as u64)), latency];
    table("", [header].into_iter().chain(trials.iter().map(row)), 0..1)
}
