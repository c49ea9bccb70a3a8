//! Going back and forward again gives the same state as a straight run.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::topology::{
    Bolt, Capabilities, ComponentResult, Factory, OutputCollector, Tuple, Value,
};

const FAULTS: [&str; 4] = [
    "",
    "faults: [{at: sink, do: fail, every: 11}]",
    "faults: [{at: counter, do: drop, chance: 0.05}, {at: sink, do: delay, nth: 9, for: 2s}]",
    "faults: [{at: counter, do: crash, nth: 25}]",
];

fn start(faults: &str, runtime: Runtime, seed: u64) -> Debugger {
    let scenario = Scenario::parse(&(counting(90) + faults)).unwrap();
    Debugger::open(scenario, options(runtime, seed)).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_way_to_a_step_gives_the_state_of_a_straight_seeded_run(
        faults in select(&FAULTS[..]),
        runtime in select(&Runtime::ALL[..]),
        seed in 0..1000_u64,
        detours in vec(0..900_u64, 1..5),
        target in 0..900_u64,
    ) {
        let (mut straight, mut wandering) = (start(faults, runtime, seed), start(faults, runtime, seed));
        for step in detours {
            wandering.run(&format!("goto {step}; back 3; step 2"));
        }
        for debugger in [&mut straight, &mut wandering] {
            // One step further and back, so that both know whether the run ends at the target.
            debugger.run(&format!("goto {target}"));
            if debugger.at() == debugger.position().newest {
                debugger.run(&format!("step; goto {target}"));
            }
        }
        prop_assert_eq!(wandering.everything(), straight.everything());
    }

    #[test]
    fn going_back_gives_the_states_that_a_live_run_had(
        faults in select(&FAULTS[..]),
        runtime in select(&Runtime::ALL[..]),
        threads in select(&["seeded", "1", "2", "4"][..]),
        strides in vec(1..200_u64, 2..7),
    ) {
        let mut debugger = start(faults, runtime, 0);
        debugger.run(&format!("threads {threads}"));
        let mut seen = Vec::new();
        for filter in strides {
            debugger.run(&format!("goto {}", debugger.at() + filter));
            seen.push((debugger.at(), debugger.everything()));
        }
        debugger.run("goto 1000000");
        seen.retain(|(step, _)| *step < debugger.at());
        for (step, state) in seen.iter().rev().chain(&seen) {
            debugger.run(&format!("goto {step}"));
            prop_assert_eq!(&debugger.everything(), state);
        }
    }
}

#[test]
fn a_long_turn_can_be_entered_one_step_at_a_time() {
    let mut debugger = open(&counting(300));
    debugger.run("threads 2; goto 1000");
    let live = debugger.everything();
    debugger.run("step; goto 800");
    for step in 801..=1000 {
        debugger.run("step");
        assert_eq!(debugger.at(), step);
    }
    assert_eq!(debugger.everything(), live);
}

/// Code that cannot be copied, as a Java bolt's cannot, is rewound through what it said.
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
    counter.capabilities = Capabilities { is_repeatable: false, ..Capabilities::of_rust(false) };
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
    let end = debugger.run("hold sink 1s; continue");
    assert_eq!(end, "the run has drained with 1 expectation unmet", "this bolt does not count");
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
