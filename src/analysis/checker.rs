//! Checks expectations as a run goes, keeping only the tuples that a report would show.

use std::sync::Arc;
use std::time::Duration;

use super::expectation::{Bounds, Check, Expectation, Messages, Received};
use super::show;
use super::tuple_counts::{TupleCounts, listing};
use crate::engine::{Event, EventKinds, Micros, Observer, Outcome, Status, Step};
use crate::plan::{Acking, NodeIx, Plan, StreamIx};
use crate::topology::{Finding, TaskId, Tuple, Value};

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
    /// By node, the expectations on what it receives.
    by_bolt: Vec<Vec<usize>>,
    /// By node.
    messages: Vec<MessageCounts>,
}

#[derive(Clone, Default)]
struct Tally {
    received: u64,
    expected: TupleCounts,
    /// The expected tuples that came, and the first few others; for `every`, those that broke it.
    kept: TupleCounts,
    unexpected_kept: usize,
    not_kept: u64,
    /// The first error of an `every` expression.
    error: Option<String>,
}

#[derive(Clone, Copy, Default)]
struct MessageCounts {
    acked: u64,
    failed: u64,
    timed_out: u64,
    total_latency: u128,
}

/// How an expectation is broken: one line, and the details that go with it.
type Mismatch = (String, Vec<String>);

impl Checker {
    pub fn new(plan: &Arc<Plan>, expectations: &[Expectation]) -> Self {
        let numbered = expectations.iter().cloned().enumerate();
        let expectations: Vec<_> = numbered.filter(|(_, e)| e.applies_to(plan.runtime)).collect();
        let mut by_bolt = vec![Vec::new(); plan.nodes.len()];
        let mut tallies = vec![Tally::default(); expectations.len()];
        for (index, (_, expectation)) in expectations.iter().enumerate() {
            let Check::Received { at, check, .. } = &expectation.check else { continue };
            if let Some(node) = node_named(plan, at) {
                by_bolt[node].push(index);
            }
            if let Received::Tuples(rows) | Received::Contains(rows) = check {
                tallies[index].expected = rows.iter().collect();
            }
        }
        let messages = vec![MessageCounts::default(); plan.nodes.len()];
        Self { plan: Arc::clone(plan), expectations, tallies, by_bolt, messages }
    }

    /// A bolt received a tuple, in a simulated run or on a real cluster.
    pub fn receive(&mut self, node: NodeIx, stream: StreamIx, sender: TaskId, values: &[Value]) {
        let schema = &self.plan.streams[stream];
        for &index in &self.by_bolt[node] {
            let check = match &self.expectations[index].1.check {
                whole @ Check::Received { check, .. } if whole.covers(schema) => check,
                _ => continue,
            };
            let tally = &mut self.tallies[index];
            tally.received += 1;
            match check {
                Received::Count(_) => {}
                Received::Tuples(_) | Received::Contains(_) => tally.keep(values),
                Received::Every(condition) => {
                    let tuple = Tuple::detached(schema, sender, values.into());
                    match condition.test(&tuple) {
                        Ok(true) => continue,
                        Ok(false) => {}
                        Err(error) => drop(tally.error.get_or_insert_with(|| error.to_string())),
                    }
                    tally.keep(values);
                }
            }
        }
    }

    /// What is wrong with the expectation at `index`, if anything.
    pub(super) fn mismatch(
        &self,
        index: usize,
        (status, now): (Status, Micros),
        findings: &[Finding],
    ) -> Option<Mismatch> {
        match &self.expectations[index].1.check {
            Check::Received { at, from, stream, check } => {
                let from = from.iter().map(|from| format!(" from `{from}`"));
                let stream = stream.iter().map(|stream| format!(" on stream `{stream}`"));
                self.tallies[index].mismatch(at, &from.chain(stream).collect::<String>(), check)
            }
            Check::Messages { at, check } => self.message_mismatch(at, check),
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

    fn message_mismatch(&self, at: &str, check: &Messages) -> Option<Mismatch> {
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
            Messages::CompleteLatency(bounds) => {
                let mean = counts.total_latency.checked_div(counts.acked.into());
                let found = match mean.map(|mean| mean as Micros) {
                    Some(mean) if bounds.contains(Duration::from_micros(mean)) => return None,
                    Some(mean) => format!("a mean complete latency of {}", show::duration(mean)),
                    None => "no message acked, and so no complete latency".into(),
                };
                format!("`{at}` had {found}; expected {}", range(bounds, show::span))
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

    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            match event {
                Event::Executed { task, tuple } => {
                    let node = self.plan.tasks[*task].node;
                    self.receive(node, tuple.stream, tuple.source_task, &tuple.values);
                }
                Event::MessageEnded { task, outcome, age, .. } => {
                    let counts = &mut self.messages[self.plan.tasks[*task].node];
                    if *outcome == Outcome::Acked {
                        counts.acked += 1;
                        counts.total_latency += u128::from(*age);
                    } else {
                        counts.failed += 1;
                        counts.timed_out += u64::from(*outcome == Outcome::TimedOut);
                    }
                }
                _ => {}
            }
        }
    }
}

impl Tally {
    fn keep(&mut self, values: &[Value]) {
        let mut is_unexpected = false;
        let kept = self.kept.add_if(values, |row| {
            is_unexpected = self.expected.count(row) == 0;
            !is_unexpected || self.unexpected_kept < MAX_UNEXPECTED_KEPT
        });
        self.unexpected_kept += usize::from(is_unexpected);
        self.not_kept += u64::from(!kept);
    }

    /// `scope` is the narrowing, such as " from `counter`".
    fn mismatch(&self, at: &str, scope: &str, check: &Received) -> Option<Mismatch> {
        let received = format!("`{at}` received {}{scope}", show::counted(self.received, "tuple"));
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

fn node_named(plan: &Plan, id: &str) -> Option<NodeIx> {
    plan.topology.components.iter().position(|component| component.id == id).map(NodeIx::new)
}

fn counts_in(bounds: &Bounds<u64>) -> String {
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
