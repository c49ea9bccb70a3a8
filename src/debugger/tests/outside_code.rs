//! Code that cannot be copied, as a Java bolt's cannot, is rewound through what it said.

use std::sync::Arc;

use super::*;
use crate::topology::{
    Bolt, Capabilities, ComponentResult, Factory, OutputCollector, Tuple, Value,
};

/// Offers no snapshot.
#[derive(Default)]
struct Numberer(i64);

impl Bolt for Numberer {
    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.0 += 1;
        collector.emit(input, [input.values()[0].clone(), Value::Long(self.0)]);
        collector.ack(input);
        Ok(())
    }

    fn state(&self) -> Option<Value> {
        Some(Value::Long(self.0))
    }
}

fn with_outside_code() -> Debugger {
    let mut scenario = load_bundled("word-count");
    let components = &mut Arc::make_mut(&mut scenario.topology).components;
    let counter = components.iter_mut().find(|it| it.id == "counter").unwrap();
    counter.factory = Factory::Bolt(Arc::new(|| Box::<Numberer>::default()));
    counter.capabilities = Capabilities::of_rust(false);
    on_storm(scenario)
}

#[test]
fn outside_code_is_replayed_from_its_answers_and_goes_on_from_the_newest_step() {
    let mut debugger = with_outside_code();
    debugger.run("step counter 6");
    let (step, task, seen) =
        (debugger.at(), debugger.current().task.unwrap(), debugger.observations());
    assert!(!debugger.state(task).unwrap().rows.is_empty());

    debugger.run("step 10; back 10");
    assert_eq!((debugger.at(), debugger.observations()), (step, seen));
    assert_has(debugger.state(task).unwrap_err(), "recorded");
    assert!(debugger.refuse("hold sink").contains("go to the newest step"));
    assert_eq!(debugger.position().newest, step + 10);

    debugger.run("step 10");
    assert!(debugger.state(task).is_ok());
    assert_eq!(debugger.run("hold sink 1s; continue"), "the run has drained");
    let traffic = debugger.traffic(debugger.edges_into("sink")[0]);
    assert_eq!(traffic, EdgeCounts { sent: 20, queued: 0 });
}

#[test]
fn its_last_change_is_known_from_having_been_looked_at() {
    let mut debugger = with_outside_code();
    let task = debugger.tasks_of("counter").start;
    debugger.run("break counter[0]; continue");
    debugger.state(task).unwrap();
    debugger.run("continue");
    let state = debugger.state(task).unwrap();
    assert_eq!((&*state.rows[0].value, state.rows[0].was.as_deref()), ("2", Some("1")));
    assert_eq!(state.changed_at, Some(debugger.at()));
}
