//! Large tuples end a run before they fill the memory.

use super::*;

/// 700 tuples of a mebibyte each, for a bolt that takes an hour for one.
fn large_tuples(make: impl Fn() -> Value + Send + Sync + 'static, driver: &mut Driver) -> World {
    let inflate = bolt(move |input, _, out| {
        out.emit_on(DEFAULT_STREAM, [], [make()]);
        out.ack(input);
    });
    let mut rig = Rig::chain(numbers(700), [inflate]).set(keys::ACKER_EXECUTORS, 0);
    rig.bolt("slow", sink(), 1).shuffle_grouping("a").set_latency(secs(3600));
    let topology = Arc::new(rig.builder.create_topology("test", rig.config).unwrap());
    let plan = Arc::new(plan::build(&topology, Runtime::Storm).unwrap());
    let mut world = World::new(plan, Setup::default());
    driver.run(&mut world, &mut (), Slice::default());
    world
}

#[test]
fn queued_values_are_bounded_and_a_shared_one_counts_once() {
    let text = "x".repeat(1 << 20);
    for mut driver in [Driver::seeded(0, Strategy::Uniform), Driver::threads(2)] {
        let (text, shared) = (text.clone(), Value::from(&*text));
        let world = large_tuples(move || vec![Value::from(&*text)].into(), &mut driver);
        assert_eq!(
            world.cause_of_end().unwrap(),
            "more than 640 MiB of values were queued at once"
        );
        drop(world);
        let world = large_tuples(move || vec![shared.clone()].into(), &mut driver);
        assert_eq!(world.status(), Some(Status::Drained));
    }
}

#[test]
fn a_queue_that_never_empties_frees_what_has_been_executed() {
    let list: Arc<[Value]> = values![1].into();
    let sent = list.clone();
    let wrap = bolt(move |input, _, out| {
        (0..100).for_each(|_| out.emit(input, [Value::List(sent.clone())]));
        out.ack(input);
    });
    let (mut world, mut driver) =
        (Rig::chain(numbers(1), [wrap, sink()]).world(), Driver::seeded(0, Strategy::Uniform));
    let sink = world.plan().nodes.iter().find(|node| node.name == "b").unwrap().tasks.start;
    while world.counters(sink).executed < 60 {
        driver.run(&mut world, &mut (), Slice::steps(1));
    }
    // Beside the queued ones: this test's two, and the sink's last input.
    assert_eq!(Arc::strong_count(&list), 40 + 3);
}
