//! The seed decides all that Java code leaves to chance, and `test --seeds` finds its races.

use serde_json::{Value as Json, json};

use crate::{Case, Report};

const COUNTS: &str = "expect: [{at: sink, tuples: [1, 2, 3, 4, 5, 6]}]";

fn failed_test(case: &Case, flags: &str) -> Json {
    let output = case.command(&format!("test case.yaml --exec --format json {flags}")).output();
    Report::of(output.unwrap()).0["tests"][0].take()
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn every_source_of_chance_repeats_in_another_jvm_and_differs_with_the_seed() {
    let case = Case::of_folder("chance", "");
    let [first, again, other] = [7, 7, 8].map(|seed| case.run(&format!("--seed {seed}")));
    assert_eq!((&first.0["digest"], first.received()), (&again.0["digest"], again.received()));
    assert_eq!(first.received().len(), 14);
    for (one, another) in first.received().iter().zip(other.received()) {
        assert_ne!(*one, another);
    }
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_lost_update_in_a_bolts_pool_is_found_and_its_seed_loses_it_again() {
    let case = Case::of_folder("pool-race", COUNTS);
    let test = failed_test(&case, "--seeds 100");
    assert_eq!(test["result"], "failed", "{test}");
    let run = test["commands"]["run"].as_str().unwrap();
    let flags = &run[run.find("--seed").unwrap()..];
    let counts = case.run(flags).received();
    assert!(counts.len() == 6 && !counts.contains(&json!([6])), "{counts:?}");
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_failing_test_is_shrunk_unless_its_java_is_on_the_wall_clock() {
    let rest = "spouts: {feed: {values: [0, 2, 1, 3], retries: 0}}\n";
    let shrunk = failed_test(&Case::of_folder("replay-with-new-ids", rest), "--failures kept");
    assert_eq!(shrunk["shrunk"]["rows"], json!([{"spout": "feed", "values": [1]}]), "{shrunk}");
    let on_wall = Case::of_folder("replay-with-new-ids", &format!("{rest}clock: wall"));
    assert!(
        failed_test(&on_wall, "--failures kept")["notes"].to_string().contains("on the wall clock")
    );
}
