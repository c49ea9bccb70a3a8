//! Tests of whole debugging sessions, driven by the `:` line.

mod breakpoints;
mod commands;
mod experiments;
mod inspection;
mod java;
mod long_runs;
mod past_state;
mod rewind;
mod stepping;
mod traces;

use std::time::Duration;

use super::*;
use crate::analysis::Stage;
use crate::plan::{EdgeIx, IxRange, Runtime, TaskIx};
use crate::scenario::{Bundled, LoadOptions, Scenario};

/// Keys, state, failures and enough rows for turns of many steps.
fn counting(rows: u64) -> String {
    format!(
        "config: {{topology.max.spout.pending: 40}}
spouts:
  numbers: {{parallelism: 2, fields: [n, key], generate: {{count: {rows}, values: '[n, n % 7]'}}}}
bolts:
  counter:
    parallelism: 2
    inputs: [{{from: numbers, grouping: fields, fields: [key]}}]
    fields: [key, count]
    use: count
    with: {{by: [key]}}
  sink: {{parallelism: 2, inputs: [counter]}}
"
    )
}

fn options(runtime: Runtime, seed: u64) -> Options {
    Options { runtime: Some(runtime), seed, ..Options::default() }
}

/// It never ends, and nothing goes wrong.
const FOREVER: &str =
    "spouts: {a: {fields: [n], values: [[1]], repeat: forever}}\nbolts: {b: {inputs: [a]}}";

fn on_storm(scenario: Scenario) -> Debugger {
    Debugger::open(scenario, options(Runtime::Storm, 0)).unwrap()
}

fn open(text: &str) -> Debugger {
    on_storm(Scenario::parse(text).unwrap())
}

fn load_bundled(name: &str) -> Scenario {
    Scenario::bundled(Bundled::find(name).unwrap(), &LoadOptions::default()).unwrap()
}

fn bundled(name: &str) -> Debugger {
    on_storm(load_bundled(name))
}

#[track_caller]
fn assert_has(text: impl AsRef<str>, words: &str) {
    assert!(text.as_ref().contains(words), "no `{words}` in `{}`", text.as_ref());
}

impl Debugger {
    fn begin(&mut self, line: &str) -> Result<(), Error> {
        let Line::Run(command) = self.parse(line)? else { panic!("`{line}` is not a command") };
        self.execute(command)
    }

    fn finish(&mut self) -> String {
        while self.busy() {
            self.work(Duration::from_millis(5));
        }
        self.take_report().map(|report| report.text).unwrap_or_default()
    }

    /// Carries out lines that `;` separates, and returns the last one's report.
    #[track_caller]
    fn run(&mut self, lines: &str) -> String {
        let mut report = String::new();
        for line in lines.split(';') {
            self.begin(line).unwrap_or_else(|error| panic!("`{line}`: {error}"));
            report = self.finish();
        }
        report
    }

    #[track_caller]
    fn refuse(&mut self, line: &str) -> String {
        self.begin(line).unwrap_err().to_string()
    }

    fn at(&self) -> u64 {
        self.position().step
    }

    fn sentence(&self) -> String {
        self.current().sentence
    }

    fn tasks_of(&self, name: &str) -> IxRange<TaskIx> {
        self.plan().nodes.iter().find(|node| node.name == name).unwrap().tasks.clone()
    }

    fn edges_into(&self, name: &str) -> Vec<EdgeIx> {
        self.plan().nodes.iter().find(|node| node.name == name).unwrap().inputs.clone()
    }

    fn fetch(&mut self, wanted: Wanted) {
        self.recall(Some(wanted));
        while self.is_recalling() {
            self.work(Duration::from_millis(5));
        }
    }

    fn all_marks(&self) -> Vec<(u64, MarkKind)> {
        self.marks(&self.findings())
    }

    /// All that can be seen of the step on view from its events.
    fn observations(&mut self) -> String {
        self.fetch(Wanted::Tuples(self.plan().edges.ixs().collect()));
        self.fetch(Wanted::Tree(None));
        let (plan, Position { step, time, status, pending, .. }) = (self.plan(), self.position());
        let mut text = format!("{step} {time} {status:?} {pending} {:?}\n", self.current());
        for edge in plan.edges.ixs() {
            let rows = self.tuples(&[edge]);
            text += &format!("{:?} {rows:?}\n", self.traffic(edge));
        }
        for task in plan.tasks.ixs() {
            let load = (
                self.timeline.view().summary.meter.task(task),
                self.timeline.view().summary.calls[task],
            );
            text += &format!("{load:?} {:?}\n", self.series(IxRange::new(task, 1)));
        }
        text += &format!("{:?}\n", self.load());
        let tree = self.current().tuple.and_then(|tuple| self.trees().tree_of(tuple));
        format!("{text}{tree:?} {:?}\n", Vec::from_iter(self.logs()))
    }

    /// The same, and all of the engine's state.
    fn everything(&mut self) -> String {
        let (mut text, view) = (self.observations(), self.timeline.view());
        for task in self.plan().tasks.ixs() {
            let (world, executor) = (&view.world, self.plan().tasks[task].executor);
            let queues = (Vec::from_iter(world.queued(executor)), world.pending(executor));
            let own = (world.state(task), self.task(task), self.why(task));
            text += &format!("{own:?} {queues:?}\n");
        }
        format!("{text}{:?}", view.summary.findings.current(&view.world))
    }
}
