//! Checks expectations as a run goes, keeping only the tuples that a report would show.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::expectation::{Bounds, Check, Expectation, Messages, PERCENTILES, Received};
use super::show;
use super::tuple_counts::{CountedRow, TupleCounts, by_value, listing};
use super::verdict::Unexpected;
use crate::engine::{Event, EventKinds, Micros, Observer, Outcome, Status, Step, micros};
use crate::plan::{Acking, NodeIx, Plan, StreamIx};
use crate::services::Services;
use crate::topology::StreamSchema;
use crate::topology::{Finding, TaskId, Tuple, Value, Values};

/// How many different tuples are kept besides the expected ones.
const MAX_UNEXPECTED_KEPT: usize = 20;

/// Watches a run on behalf of a scenario's `expect`; see [`Checker::verdict`].
#[derive(Clone)]
pub(crate) struct Checker {
    pub(super) plan: Arc<Plan>,
    /// Those that apply to this runtime, each with its position in the scenario.
    pub(super) expectations: Vec<(usize, Expectation)>,
    /// One for each expectation.
    tallies: Vec<Tally>,
    /// By node, the expectations on what it receives or on its messages.
    by_node: Vec<Vec<usize>>,
    /// By node.
    messages: Vec<MessageCounts>,
    /// The last that was observed.
    step: u64,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    received: u64,
    expected: TupleCounts,
    /// The expected tuples that came, and the first few others; for `every` and `count`, those
    /// that broke it.
    kept: TupleCounts,
    /// The step in which each kept row first came more often than expected.
    surplus_since: IndexMap<Values, u64>,
    not_kept: u64,
    /// The first error of an `every` expression.
    error: Option<String>,
    /// By percentile, the acked messages that took longer than its bound. That decides it exactly,
    /// with no latency kept.
    slower: [u64; PERCENTILES.len()],
}

#[derive(Clone, Copy, Default)]
struct MessageCounts {
    acked: u64,
    failed: u64,
    timed_out: u64,
    /// Those that ended and that an acker had followed.
    tracked: u64,
    total_latency: u128,
    worst_latency: Micros,
}

/// How an expectation is broken: one line, and the details that go with it.
pub(super) type Mismatch = (String, Vec<String>);

/// How and when a run ended, and what its services then held.
pub(crate) type End<'a> = (Status, Micros, &'a Services);

impl Checker {
    pub fn new(plan: &Arc<Plan>, expectations: &[Expectation]) -> Self {
        let numbered = expectations.iter().cloned().enumerate();
        let expectations: Vec<_> = numbered.filter(|(_, e)| e.applies_to(plan.runtime)).collect();
        let mut by_node = vec![Vec::new(); plan.nodes.len()];
        let mut tallies = vec![Tally::default(); expectations.len()];
        for (index, (_, Expectation { check, .. })) in expectations.iter().enumerate() {
            if let Check::Received { at, .. } | Check::Messages { at, .. } = check
                && let Some(node) = node_named(plan, at)
            {
                by_node[node].push(index);
            }
            if let Check::Received { check, .. } = check {
                tallies[index] = Tally::new(check);
            }
        }
        let messages = vec![MessageCounts::default(); plan.nodes.len()];
        Self { plan: Arc::clone(plan), expectations, tallies, by_node, messages, step: 0 }
    }

    /// A bolt received a tuple, in a simulated run or on a real cluster.
    pub fn receive(&mut self, node: NodeIx, stream: StreamIx, sender: TaskId, values: &[Value]) {
        let schema = &self.plan.streams[stream];
        for &index in &self.by_node[node] {
            let check = match &self.expectations[index].1.check {
                whole @ Check::Received { check, .. } if whole.covers(schema) => check,
                _ => continue,
            };
            self.tallies[index].receive(check, schema, sender, values, self.step);
        }
    }

    fn message_ended(&mut self, spout: NodeIx, outcome: Outcome, is_tracked: bool, age: Micros) {
        let counts = &mut self.messages[spout];
        counts.tracked += u64::from(is_tracked);
        if outcome != Outcome::Acked {
            counts.failed += 1;
            counts.timed_out += u64::from(outcome == Outcome::TimedOut);
            return;
        }
        counts.acked += 1;
        counts.total_latency += u128::from(age);
        counts.worst_latency = counts.worst_latency.max(age);
        for &index in &self.by_node[spout] {
            if let Check::Messages {
                check: Messages::CompleteLatency { percentiles, .. }, ..
            } = &self.expectations[index].1.check
            {
                for (slower, most) in self.tallies[index].slower.iter_mut().zip(percentiles) {
                    *slower += u64::from(most.is_some_and(|most| age > micros(most)));
                }
            }
        }
    }

    /// The rows that the expectation at `index` lacks, and those that break it.
    pub(super) fn rows_at_fault(&self, index: usize) -> (Vec<CountedRow>, Vec<Unexpected>) {
        let Tally { expected, kept, surplus_since, .. } = &self.tallies[index];
        let mut difference = expected.compare(kept);
        if let Check::Received { check: Received::Contains(_), .. } =
            self.expectations[index].1.check
        {
            difference.unexpected.clear();
        }
        let with_step = |CountedRow { values, count }| Unexpected {
            step: surplus_since[&values],
            values,
            count,
        };
        (difference.missing, difference.unexpected.into_iter().map(with_step).collect())
    }

    /// Why expectations that hold prove less than they seem to. A bolt that no tuple reached is a
    /// finding instead.
    pub fn caveats(&self) -> Vec<String> {
        let caveat = |(_, expectation): &(usize, Expectation)| {
            let name = expectation.name();
            let (at, check) = match &expectation.check {
                Check::Received { check: Received::Contains(rows), .. } if rows.is_empty() => {
                    return Some(format!("{name} lists no row, so it always holds"));
                }
                Check::Received { check: Received::Count(bounds), .. }
                | Check::Messages { check: Messages::Count(_, bounds), .. }
                    if bounds.min == Some(0) && bounds.max.is_none() =>
                {
                    return Some(format!("{name} allows any number, so it always holds"));
                }
                Check::Messages { check: Messages::Count(Outcome::Acked, _), .. } => return None,
                Check::Messages { at, check } => (at, check),
                _ => return None,
            };
            match (self.messages[node_named(&self.plan, at)?], check) {
                (MessageCounts { tracked: 0, .. }, _) => Some(format!(
                    "no message of `{at}` was tracked to its end, so {name} proves nothing"
                )),
                (
                    MessageCounts { timed_out: count @ 1.., .. },
                    Messages::CompleteLatency { .. },
                ) => Some(format!(
                    "{name} leaves out {} that timed out",
                    show::counted(count, "message")
                )),
                _ => None,
            }
        };
        self.expectations.iter().filter_map(caveat).collect()
    }

    /// What is wrong with the expectation at `index`, if anything.
    pub(super) fn mismatch(
        &self,
        index: usize,
        (status, now, services): End<'_>,
        findings: &[Finding],
    ) -> Option<Mismatch> {
        match &self.expectations[index].1.check {
            whole @ Check::Received { at, check, .. } => {
                let tuples = show::counted(self.tallies[index].received, "tuple");
                self.tallies[index]
                    .mismatch(format!("`{at}` received {tuples}{}", whole.scope()), check)
            }
            check @ (Check::Records { .. } | Check::Lag { .. } | Check::Drpc { .. }) => {
                super::services::mismatch(check, services, now)
            }
            Check::Messages { at, check } => self.message_mismatch(at, check, &self.tallies[index]),
            Check::Finding(pattern) if !findings.iter().any(|f| pattern.matches(f)) => {
                let others = findings.iter().filter(|finding| finding.code == pattern.code);
                let elsewhere =
                    others.map(|other| format!("it was found at `{}`", other.component));
                Some((format!("expected {pattern}, but it was not found"), elsewhere.collect()))
            }
            Check::NoFinding(pattern) => {
                let found = findings.iter().find(|f| pattern.matches(f))?;
                let details = vec![found.message.clone(), found.remedy.clone()];
                Some((format!("expected no {pattern}, but it was found"), details))
            }
            Check::Status(expected) if *expected != status => {
                Some((format!("the run ended as `{status}`; expected `{expected}`"), Vec::new()))
            }
            Check::Time(bounds) if !bounds.contains(Duration::from_micros(now)) => {
                let (now, expected) = (show::duration(now), range(bounds, show::span));
                Some((format!("the run ended after {now}; expected {expected}"), Vec::new()))
            }
            Check::Finding(_) | Check::Status(_) | Check::Time(_) => None,
        }
    }

    fn message_mismatch(&self, at: &str, check: &Messages, tally: &Tally) -> Option<Mismatch> {
        let counts = node_named(&self.plan, at).map(|n| self.messages[n]).unwrap_or_default();
        let MessageCounts { acked, failed, timed_out, .. } = counts;
        let summary = match check {
            Messages::Count(outcome, bounds) => {
                let count = match outcome {
                    Outcome::Acked => acked,
                    Outcome::Failed => failed,
                    Outcome::TimedOut => timed_out,
                };
                let messages =
                    (!bounds.contains(count)).then(|| show::counted(count, "message"))?;
                format!("`{at}` had {messages} {}; expected {}", outcome.verb(), counts_in(bounds))
            }
            Messages::CompleteLatency { .. } if acked == 0 => {
                format!("`{at}` had no message acked, and so no complete latency")
            }
            Messages::CompleteLatency { mean: bounds, percentiles } => {
                let mean = (counts.total_latency / u128::from(acked)) as Micros;
                let of_mean = (!bounds.contains(Duration::from_micros(mean))).then(|| {
                    let (mean, expected) = (show::duration(mean), range(bounds, show::span));
                    format!("a mean complete latency of {mean}; expected {expected}")
                });
                let of_percentile = |(nth, (key, percent)): (usize, (&str, u64))| {
                    // By nearest rank: of 100 messages, `p99` spares one, and of 99 none.
                    let (slower, spared) = (tally.slower[nth], acked * (100 - percent) / 100);
                    let most = show::span(percentiles[nth].filter(|_| slower > spared)?);
                    let (all, worst) = (show::counted(acked, "message"), counts.worst_latency);
                    Some(format!(
                        "{slower} of {all} take longer than {most}, the slowest {}; `{key}` allows {spared}",
                        show::duration(worst)
                    ))
                };
                let mut of_percentiles = PERCENTILES.into_iter().enumerate();
                format!(
                    "`{at}` had {}",
                    of_mean.or_else(|| of_percentiles.find_map(of_percentile))?
                )
            }
        };
        let detail = if self.plan.policy.acking == Acking::Ignored {
            "Flink never acks or fails a message: limit this check with `runtime: storm`".into()
        } else {
            format!("{acked} acked; {failed} failed, of which {timed_out} timed out")
        };
        Some((summary, vec![detail]))
    }
}

impl Observer for Checker {
    fn wants(&self) -> EventKinds {
        let kinds = self.expectations.iter().map(|(_, expectation)| expectation.check.events());
        kinds.fold(EventKinds::NONE, |all, kinds| all | kinds)
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        self.step = step.number;
        for event in events {
            match event {
                Event::Executed { task, tuple } => {
                    let node = self.plan.tasks[*task].node;
                    self.receive(node, tuple.stream, tuple.source_task, &tuple.values);
                }
                Event::MessageEnded { task, outcome, root, age, .. } => {
                    self.message_ended(self.plan.tasks[*task].node, *outcome, root.is_some(), *age);
                }
                _ => {}
            }
        }
    }
}

impl Tally {
    pub fn new(check: &Received) -> Self {
        let expected = match check {
            Received::Tuples(rows) | Received::Contains(rows) => rows.iter().collect(),
            Received::Count(_) | Received::Every(_) => TupleCounts::default(),
        };
        Self { expected, ..Self::default() }
    }

    pub fn receive(
        &mut self,
        check: &Received,
        schema: &'static StreamSchema,
        sender: TaskId,
        values: &[Value],
        step: u64,
    ) {
        self.received += 1;
        let is_kept = match check {
            Received::Count(bounds) => bounds.max.is_some_and(|max| self.received > max),
            Received::Tuples(_) | Received::Contains(_) => true,
            Received::Every(condition) => {
                let holds = condition.test(&Tuple::detached(schema, sender, values.into()));
                !holds.unwrap_or_else(|error| {
                    self.error.get_or_insert_with(|| error.to_string());
                    false
                })
            }
        };
        if is_kept {
            self.keep(values, step);
        }
    }

    fn keep(&mut self, values: &[Value], step: u64) {
        let viewed = values
            .iter()
            .any(Value::holds_object)
            .then(|| Vec::from_iter(values.iter().map(Value::viewed)));
        let row = by_value(viewed.as_deref().unwrap_or(values));
        let (expected, seen) = (self.expected.count(&row), self.kept.count(&row));
        if expected + seen == 0 && self.surplus_since.len() >= MAX_UNEXPECTED_KEPT {
            self.not_kept += 1;
            return;
        }
        self.kept.add(&row);
        self.surplus_since.extend((seen == expected).then_some((row, step)));
    }

    /// `received` says how much came, and where.
    pub fn mismatch(&self, received: String, check: &Received) -> Option<Mismatch> {
        let difference = self.expected.compare(&self.kept);
        let missing: u64 = difference.missing.iter().map(|row| row.count).sum();
        let others = self.not_kept + difference.unexpected.iter().map(|row| row.count).sum::<u64>();
        let both = |label| {
            let missing = listing("missing", &difference.missing, 0);
            [missing, listing(label, &difference.unexpected, self.not_kept)].concat()
        };
        match check {
            Received::Count(bounds) if !bounds.contains(self.received) => {
                Some((format!("{received}; expected {}", counts_in(bounds)), Vec::new()))
            }
            Received::Tuples(_) if missing + others > 0 => {
                let summary = format!("{received}: {missing} missing, {others} unexpected");
                Some((summary, both("unexpected")))
            }
            Received::Contains(rows) if missing > 0 => {
                let summary = format!("{received}, but not {missing} of the {} listed", rows.len());
                Some((summary, both("received")))
            }
            Received::Every(condition) if others > 0 => {
                let mut details = both("false for");
                details.extend(self.error.iter().map(|error| format!("it threw: {error}")));
                Some((format!("{received}, and `{condition}` does not hold for {others}"), details))
            }
            _ => None,
        }
    }
}

pub(super) fn node_named(plan: &Plan, id: &str) -> Option<NodeIx> {
    plan.topology.components.iter().position(|component| component.id == id).map(NodeIx::new)
}

pub(super) fn counts_in(bounds: &Bounds<u64>) -> String {
    range(bounds, |count| count.to_string())
}

fn range<T: Copy + PartialEq>(bounds: &Bounds<T>, show: fn(T) -> String) -> String {
    match (bounds.min, bounds.max) {
        (Some(min), Some(max)) if min == max => show(min),
        (Some(min), Some(max)) => format!("{} to {}", show(min), show(max)),
        (Some(min), None) => format!("at least {}", show(min)),
        (None, Some(max)) => format!("at most {}", show(max)),
        (None, None) => "anything".into(),
    }
}
