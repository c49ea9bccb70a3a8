//! Going back and forward again gives the same state as a straight run.

use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const FAULTS: [&str; 4] = [
    "",
    "faults: [{at: sink, do: fail, every: 11}]",
    "faults: [{at: counter, do: drop, chance: 0.05}, {at: sink, do: delay, nth: 9, for: 2s}]",
    "faults: [{at: counter, do: crash, nth: 25}]",
];

fn config() -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(5), None);
    ProptestConfig { cases: 24, rng_seed, failure_persistence, ..ProptestConfig::default() }
}

fn start(faults: &str, runtime: Runtime, seed: u64) -> Debugger {
    let scenario = Scenario::parse(&(counting(90) + faults)).unwrap();
    Debugger::open(scenario, options(runtime, seed)).unwrap()
}

proptest! {
    #![proptest_config(config())]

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
