//! What queued tuples take.

use super::*;

/// Has queued 79 tuples of a mebibyte each, for a bolt that takes an hour for one.
fn large_tuples(make: impl Fn() -> Value + Send + Sync + 'static) -> World {
    let inflate =
        bolt(move |_, _, out| (0..80).for_each(|_| out.emit_on(DEFAULT_STREAM, [], [make()])));
    let mut run = chain(1, [inflate]);
    run.bolt("slow", sink(), 1).shuffle_grouping("a").set_latency(secs(3600));
    run.setup.until.time = Some(secs(1));
    let topology = Arc::new(run.builder.create_topology("test", run.config).unwrap());
    let mut world = World::new(Arc::new(plan::build(&topology, Storm).unwrap()), run.setup);
    seeded().run(&mut world, &mut (), Slice::default());
    world
}

#[test]
fn a_queue_is_named_as_the_cause_unless_its_values_are_shared() {
    let text = "x".repeat(1 << 20);
    let shared = Value::from(&*text);
    let world = large_tuples(move || vec![Value::from(&*text)].into());
    assert_eq!(world.memory_cause().unwrap(), "the queue of `slow` grew to about 79 MiB");
    assert_eq!(large_tuples(move || vec![shared.clone()].into()).memory_cause(), None);
}

#[test]
fn a_queue_that_never_empties_frees_what_has_been_executed() {
    let list: Arc<[Value]> = values![1].into();
    let sent = list.clone();
    let wrap = acking(move |input, out| {
        (0..100).for_each(|_| out.emit(input, [Value::List(sent.clone())]))
    });
    let (mut world, mut driver) = (chain(1, [wrap, sink()]).world(), seeded());
    let sink = node(&world, "b").tasks.start;
    while world.counters(sink).executed < 60 {
        driver.run(&mut world, &mut (), Slice::steps(1));
    }
    // Beside the queued ones: this test's two.
    assert_eq!(Arc::strong_count(&list), 40 + 2);
}
