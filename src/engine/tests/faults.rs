//! Planned faults, and the debugger's experiments.

use super::*;

fn on_both_drivers(count: i32, fault: Fault) -> [Finished; 2] {
    [seeded(), Driver::threads(4)].map(|driver| three_tasks(count, fault.clone()).run_on(driver))
}

fn three_tasks(count: i32, fault: Fault) -> TestRun {
    let mut run = chain(count, []).fault(fault);
    run.bolt("a", sink(), 3).fields_grouping("source", &["n"]);
    run
}

#[test]
fn tuple_faults_end_a_message_in_their_own_ways() {
    let cases = [
        (Fail, [8, 1, 0], 8),
        (FaultAction::Drop, [8, 1, 1], 8),
        (FaultAction::SkipAck, [8, 1, 1], 9),
    ];
    for (action, verdicts, executed) in cases {
        for ran in on_both_drivers(9, nth(5, "a", action)) {
            assert_eq!((ran.verdicts(), ran.executed("a").iter().sum()), (verdicts, executed));
        }
    }
}

#[test]
fn every_counts_over_all_tasks_or_over_one() {
    let every = Fault { every: Some(7), ..Fault::new("a", Fail) };
    let failed = on_both_drivers(3000, every.clone()).map(|ran| ran.verdicts()[1]);
    assert_eq!(failed, [3000 / 7; 2]);
    let executed = on_both_drivers(30, Fault { task: Some(1), ..every }).map(|it| it.executed("a"));
    assert_eq!(executed, [[10, 9, 10]; 2]);
}

#[test]
fn chance_follows_the_seed() {
    let failed = |seed| {
        let mut run = three_tasks(400, Fault { chance: Some(0.25), ..Fault::new("a", Fail) });
        run.setup.seed = seed;
        run.run().verdicts()[1]
    };
    let counts = [1, 1, 2, 3].map(failed);
    assert!(counts.iter().all(|count| (70..130).contains(count)), "{counts:?}");
    assert!(counts[0] == counts[1] && counts[1..].windows(2).any(|pair| pair[0] != pair[1]));
}

#[test]
fn time_hits_the_next_tuple_or_a_span_of_them() {
    let failed = |duration| {
        let fault = Fault { time: Some(secs(2)), duration, ..Fault::new("a", Fail) };
        let mut run = TestRun::default().fault(fault);
        run.builder.set_spout("source", || numbers(8), 1).set_latency(secs(1));
        run.bolt("a", sink(), 1).shuffle_grouping("source");
        run.run().seconds(|it| matches!(it, Event::Failed { .. }))
    };
    assert_eq!((failed(None), failed(Some(secs(3)))), (vec![2], vec![2, 3, 4]));
}

#[test]
fn a_delay_holds_the_tuple_and_those_behind_it() {
    let delay = Fault { duration: Some(secs(70)), ..nth(2, "a", Delay) };
    let ran = chain(3, [sink()]).fault(delay).run();
    assert_eq!(ran.seconds(|it| matches!(it, Event::Executed { .. })), [0, 70, 70]);
    assert_eq!(ran.verdicts(), [1, 2, 2]);
}

#[test]
fn experiments_are_part_of_the_log() {
    let held = Fault { duration: Some(secs(1)), ..Fault::new("a", Delay) };
    let (mut world, mut recording) = (chain(3, [sink()]).fault(held).world(), Recording::default());
    let (mut copy, mut driver) = (world.checkpoint(), seeded());
    driver.run(&mut world, &mut recording, Slice::steps(7));
    let plan = world.plan().clone();
    let (source, task) = (node(&world, "source"), node(&world, "a").tasks.start);
    let queued: Vec<_> = world.queued(plan.tasks[task].executor).map(|it| it.tuple.id).collect();
    let (from, stream, edge) = (source.tasks.start, source.streams.start, None);
    let inject =
        |row: &[Value]| Experiment::Inject { task: from, stream, edge, values: row.into() };
    let mut apply_experiment = |experiment| world.experiment(experiment, &mut recording);
    apply_experiment(Experiment::Fail { task, tuple: queued[0] }).unwrap();
    apply_experiment(Experiment::Drop { task, tuple: queued[1] }).unwrap();
    apply_experiment(inject(&values![9])).unwrap();
    let refusal = apply_experiment(Experiment::Drop { task, tuple: queued[1] }).unwrap_err();
    assert_eq!(refusal, "that tuple is no longer queued");
    assert!(apply_experiment(inject(&values![1, 2])).unwrap_err().contains("which has 1"));
    driver.run(&mut world, &mut recording, Slice::default());
    recording.log.iter().for_each(|entry| copy.apply(entry, &mut ()).unwrap());
    assert_eq!(copy.digest(), world.digest());
    let ran = Finished { world, recording };
    assert_eq!((ran.verdicts(), ran.executed("a")), ([1, 2, 1], vec![2]));
}
