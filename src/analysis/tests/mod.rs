//! Tests of what only the debugger and the test command can reach.

mod expectations;
mod soundness;
mod spouts;
mod tracker;
mod trees;
mod why;

use std::sync::Arc;

use super::{Checker, Findings, TreeScope, Trees};
use crate::engine::{Driver, Setup, Slice, Strategy, World};
use crate::plan::{self, Runtime, TaskIx};
use crate::scenario::{Bundled, Scenario};

/// A seeded run with every observer attached.
struct Watched {
    scenario: Scenario,
    world: World,
    driver: Driver,
    findings: Findings,
    checker: Checker,
    trees: Trees,
}

impl Watched {
    fn new(text: &str, runtime: Runtime, seed: u64) -> Self {
        let scenario = Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let plan = Arc::new(plan::build(&scenario.topology, runtime).unwrap());
        Self {
            world: World::new(Arc::clone(&plan), Setup { seed, ..scenario.setup() }),
            driver: Driver::seeded(seed, Strategy::Uniform),
            findings: Findings::new(&plan),
            checker: Checker::new(&plan, &scenario.expectations),
            trees: Trees::with_scope(TreeScope::Everything, 400),
            scenario,
        }
    }

    fn on_storm(text: &str) -> Self {
        Self::new(text, Runtime::Storm, 0)
    }

    fn bundled(name: &str) -> Self {
        Self::on_storm(Bundled::find(name).unwrap().text)
    }

    fn advance(&mut self, slice: Slice) {
        let mut observer = (&mut self.findings, (&mut self.checker, &mut self.trees));
        self.driver.run(&mut self.world, &mut observer, slice);
    }

    fn finished(mut self) -> Self {
        self.advance(Slice::default());
        self
    }

    /// The first task of a component.
    fn task(&self, component: &str) -> TaskIx {
        let mut nodes = self.world.plan().nodes.iter();
        nodes.find(|node| node.name == component).unwrap().tasks.start
    }
}
