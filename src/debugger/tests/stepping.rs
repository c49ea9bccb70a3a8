//! Steps that fit the question, in both directions.

use super::*;

/// The steps that `forward` stops at until it cannot go on, checked against those of `backward`.
fn stops(debugger: &mut Debugger, forward: &str, backward: &str) -> Vec<(u64, String)> {
    let mut stops = Vec::new();
    while debugger.begin(forward).is_ok() && debugger.finish().is_empty() {
        stops.push((debugger.at(), debugger.sentence()));
    }
    debugger.run(&format!("goto {}", stops.last().unwrap().0));
    for (step, _) in stops.iter().rev().skip(1) {
        assert_eq!((debugger.run(backward), debugger.at()), (String::new(), *step));
    }
    stops
}

#[test]
fn an_edge_is_stepped_tuple_by_tuple_on_every_runtime() {
    for runtime in Runtime::ALL {
        let mut debugger = bundled("min-max");
        debugger.run(&format!("runtime {runtime}"));
        let stops = stops(&mut debugger, "step numbers->high", "back numbers:max->high");
        let mut sent = debugger.tuples(&debugger.edges_into("high")).into_iter();
        assert_eq!((stops.len(), sent.next().unwrap().step, sent.next()), (3, stops[0].0, None));
        assert_eq!(debugger.run("back numbers->high"), "there is no earlier such step");
        assert_eq!(debugger.at(), stops[0].0);
    }
}

#[test]
fn an_edge_that_flink_merges_with_another_keeps_its_own_tuples() {
    let mut debugger = bundled("grouping-lost");
    debugger.run("runtime flink");
    let stops = stops(&mut debugger, "step users->join", "back users->join");
    assert_eq!(stops.len(), 6);
    let is_own = |it: &str| it.contains('"') && it.contains("passed it to `join`");
    assert!(stops.iter().all(|(_, it)| is_own(it)), "{stops:?}");
}

#[test]
fn the_steps_of_a_component_are_those_of_its_tasks() {
    let mut debugger = bundled("word-count");
    let mut of = |place: &str| {
        debugger.run("goto start");
        stops(&mut debugger, &format!("step {place}"), &format!("back {place}"))
    };
    let (all, mut each) = (of("counter"), [of("counter[0]"), of("counter[1]")].concat());
    each.sort();
    assert_eq!((all.len(), &all), (20, &each));
    debugger.run("goto start; step counter 7; back counter 4");
    assert_eq!(debugger.at(), all[2].0);
}

#[test]
fn acker_traffic_can_be_skipped() {
    let mut debugger = bundled("word-count");
    let mut all = stops(&mut debugger, "step", "back");
    debugger.run("ackers skip; goto start");
    let steps = all.len();
    all.retain(|(_, sentence)| !sentence.starts_with("`__acker`"));
    assert!(all.len() < steps);
    assert_eq!(stops(&mut debugger, "step", "back"), all);
}

#[test]
fn a_message_is_followed_through_its_failure_and_its_second_attempt() {
    let mut debugger = bundled("reliable");
    debugger.run("catch fail; continue; delete; ackers skip");
    let order =
        debugger.trees().tuple(debugger.current().tuple.unwrap()).unwrap().values[0].clone();
    while debugger.run("follow back").is_empty() {}
    assert_has(debugger.sentence(), &format!("was polled and emitted [{order}, "));
    let story = stops(&mut debugger, "follow", "follow back");
    let told = |words: &str| story.iter().filter(|(_, it)| it.contains(words)).count();
    let counts = ["a fault failed it", "was polled", "`stored` task"].map(told);
    assert_eq!(counts, [1, 1, 2], "{story:#?}");
    assert!(story.last().unwrap().1.contains("was acked after"));
    assert_eq!(told(&format!("[{order}, ")) + told("heard that"), story.len());
}

#[test]
fn an_untracked_tuple_is_followed_through_flinks_operators() {
    let mut debugger = bundled("min-max");
    debugger.run("runtime flink; break numbers if input.v == 97; continue");
    let story = stops(&mut debugger, "follow", "follow back");
    assert_eq!(story.len(), 2, "{story:#?}");
    assert_has(&story[0].1, "took [97] and passed it to `high`");
    assert_has(&story[1].1, "executed [97]");
}

#[test]
fn both_ends_of_a_run_say_so() {
    let mut debugger = bundled("word-count");
    assert_eq!(debugger.run("back"), "this is the start of the run");
    assert_eq!(debugger.run("goto 5000"), "the run has drained");
    let end = debugger.at();
    assert_eq!((debugger.run("step"), debugger.at()), ("the run has drained".into(), end));
    assert_eq!(debugger.run("back 5000"), "this is the start of the run");
    assert_eq!(debugger.at(), 0);
    assert_eq!(debugger.run("step sink 21"), "it took no more steps: the run has drained");
}

#[test]
fn a_move_that_would_never_end_can_be_paused() {
    let mut debugger = open(FOREVER);
    debugger.begin("continue").unwrap();
    while debugger.at() < 100 {
        debugger.work(Duration::ZERO);
    }
    assert!(debugger.busy());
    debugger.execute(Command::Pause).unwrap();
    let paused = debugger.position();
    debugger.work(Duration::from_secs(60));
    assert_eq!((debugger.busy(), debugger.position()), (false, paused));
}
