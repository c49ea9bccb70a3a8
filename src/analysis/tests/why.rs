use super::Watched;

fn why(run: &Watched, component: &str) -> String {
    run.findings.why(&run.world, run.task(component))
}

#[test]
fn a_capped_spout_names_the_task_that_it_waits_on() {
    let run = Watched::bundled("idle-spout").finished();
    let (spout, bolt) = (why(&run, "events"), why(&run, "writer"));
    let oldest = "the oldest waits on `writer` task 3 (executing), and times out in";
    assert!(spout.starts_with(&format!("3 of 3 pending; {oldest}")), "{spout}");
    assert!(bolt.ends_with("; 2 queued"), "{bolt}");
}

#[test]
fn a_stall_is_explained_from_both_ends() {
    let run = Watched::bundled("permanent-stall").finished();
    let (spout, bolt) = (why(&run, "events"), why(&run, "clicks"));
    let oldest = "the oldest waits on `clicks` task 2, which has not acked it, and never times out";
    assert_eq!(spout, format!("2 of 2 pending; {oldest}"));
    assert!(bolt.starts_with("waits for input from `events`; holds 2 tuples unacked"), "{bolt}");
}

#[test]
fn a_deadlock_is_named_by_its_members_and_by_those_behind_it() {
    let run = Watched::bundled("queue-deadlock").finished();
    let members = "`fetch` task 2 → `parse` task 3 → `fetch` task 2";
    assert_eq!(why(&run, "fetch"), format!("deadlocked on full queues: {members}"));
    let spout = why(&run, "seeds");
    assert!(spout.contains("`fetch` task 2"), "{spout}");
}

#[test]
fn backpressure_is_traced_to_the_slow_bolt() {
    let run = Watched::on_storm(
        "config: {topology.executor.receive.buffer.size: 2}
spouts: {rows: {fields: [n], generate: {count: 100, values: '[n]'}}}
bolts:
  pass: {inputs: [rows], fields: [n], script: 'emit([input.n]);'}
  slow: {inputs: [pass], latency: 1s}
until: {time: 1500ms}",
    );
    let queue = "blocked: the queue of `pass` task 2 is full (3 waiting, room for 2)";
    assert_eq!(why(&run.finished(), "rows"), format!("{queue}; the jam begins at `slow` task 4"));
}
