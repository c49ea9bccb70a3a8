//! What must hold for any topology, schedule and runtime.

use std::collections::{HashMap, HashSet};

use proptest::prelude::{ProptestConfig, any, prop_assert, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use super::*;
use crate::topology::Grouping::{All, Global, LocalOrShuffle, Shuffle};

/// A random acyclic topology, and how many tuples each component must execute.
fn random_run(most_rows: usize, shape: u64, runtime: Runtime) -> (TestRun, Vec<(String, u64)>) {
    let mut random = Random::new(shape, 0);
    let mut run = TestRun::default().on(runtime).set(keys::WORKERS, 1 + random.below(3) as i32);
    run = run.set(keys::RECEIVE_BUFFER_SIZE, [2, 16, 32_768][random.below(3)]);
    run = run.set(keys::MAX_SPOUT_PENDING, [1, 5, 1000][random.below(3)]);
    let (rows, spouts) = (1 + random.below(most_rows), 1 + random.below(2));
    run.builder.set_spout("source", move || numbers(rows as i32), spouts);
    let (mut emitted, mut executed) =
        (vec![("source".to_owned(), (rows * spouts) as u64)], Vec::new());
    for position in 0..1 + random.below(5) {
        let (id, copies, tasks) = (format!("bolt{position}"), random.below(3), 1 + random.below(3));
        let mut sources = emitted.clone();
        random.shuffle(&mut sources);
        sources.truncate(1 + random.below(2));
        let (mut bolt, mut inputs) = (run.bolt(&id, pass(copies), tasks), 0);
        for (source, count) in &sources {
            let groupings = [Shuffle, Grouping::fields(["n"]), Global, LocalOrShuffle, All];
            let grouping = groupings[random.below(groupings.len())].clone();
            let is_lost_in_merge = runtime == Flink && sources.len() > 1;
            let reaches_all = matches!(grouping, All) && !is_lost_in_merge;
            inputs += count * if reaches_all { tasks as u64 } else { 1 };
            bolt = bolt.grouping(source, DEFAULT_STREAM, grouping);
        }
        if random.chance(0.2) {
            bolt.set_latency(Duration::from_micros(50));
        }
        emitted.push((id.clone(), inputs * copies as u64));
        executed.push((id, inputs));
    }
    if random.chance(0.3) {
        run = run.set("topology.producer.batch.size", 4).set(keys::RECEIVE_BUFFER_SIZE, 8);
        // Storm never flushes a batch between workers.
        run = if runtime == Storm { run.set(keys::WORKERS, 1) } else { run };
    }
    (run, executed)
}

fn driver(kind: usize, seed: u64) -> Driver {
    match kind {
        0 => Driver::seeded(seed, Strategy::Uniform),
        1 => Driver::seeded(seed, Strategy::Pct { depth: 3, steps: 200 }),
        threads => Driver::threads(threads - 1),
    }
}

/// Each tracked message that ended, and how often.
fn endings(ran: &Finished) -> HashMap<RootId, usize> {
    let mut endings = HashMap::new();
    for (_, event) in &ran.recording.events {
        match event {
            Event::Emitted(Emission { root: Some(root), .. }) => drop(endings.insert(*root, 0)),
            Event::MessageEnded { root: Some(root), .. } => *endings.get_mut(root).unwrap() += 1,
            _ => {}
        }
    }
    endings
}

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 96, rng_seed, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn nothing_is_lost_repeated_or_reordered(shape in any::<u64>(), runtime in 0..4_usize, kind in 0..6_usize) {
        let (run, expected) = random_run(25, shape, Runtime::ALL[runtime]);
        let ran = run.run_on(driver(kind, shape));
        prop_assert_eq!(ran.status(), Drained);
        for (bolt, count) in expected {
            prop_assert_eq!(ran.executed(&bolt).iter().sum::<u64>(), count);
        }
        let (mut in_flight, mut senders) = (HashMap::<_, VecDeque<_>>::new(), HashMap::new());
        for (_, event) in &ran.recording.events {
            match event {
                Event::Sent { from, to, tuple, .. } => {
                    prop_assert!(senders.insert(*tuple, *from).is_none());
                    in_flight.entry((*from, *to)).or_default().push_back(*tuple);
                }
                Event::Executed { task, tuple } => {
                    let oldest = in_flight.get_mut(&(senders[&tuple.id], *task)).unwrap().pop_front();
                    prop_assert_eq!(oldest, Some(tuple.id));
                }
                _ => {}
            }
        }
        prop_assert!(in_flight.values().all(VecDeque::is_empty));
        prop_assert!(endings(&ran).values().all(|&times| times == 1));
        prop_assert_eq!(ran.verdicts()[1], 0);
    }

    #[test]
    fn every_message_ends_once_under_faults(shape in any::<u64>(), action in 0..4_usize, kind in 0..6_usize) {
        let fault = Fault { chance: Some(0.2), ..Fault::new("bolt0", FaultAction::ALL[action]) };
        let ran = random_run(25, shape, Storm).0.fault(fault).run_on(driver(kind, shape));
        prop_assert_eq!(ran.status(), Drained);
        prop_assert!(endings(&ran).values().all(|&times| times == 1));
    }

    #[test]
    fn a_crash_loses_only_what_it_says(shape in any::<u64>(), at in 1..9_u64, kind in 0..6_usize) {
        let fault = nth(at, "bolt0", Crash);
        let ran = random_run(25, shape, Storm).0.fault(fault).run_on(driver(kind, shape));
        prop_assert_eq!(ran.status(), Drained);
        let mut in_flight = HashSet::new();
        for (_, event) in &ran.recording.events {
            match event {
                Event::Sent { tuple, .. } => prop_assert!(in_flight.insert(*tuple)),
                Event::Executed { tuple: Delivery { id: tuple, .. }, .. } | Event::Lost { tuple, .. } => {
                    prop_assert!(in_flight.remove(tuple));
                }
                _ => {}
            }
        }
        prop_assert!(in_flight.is_empty());
    }

    #[test]
    fn neither_slices_nor_observers_change_a_seeded_run(shape in any::<u64>(), slice in 1..40_u64) {
        let world = || random_run(25, shape, Storm).0.world();
        let (whole, mut sliced, mut driver) = (Finished::on(world(), driver(0, shape)), world(), driver(0, shape));
        while sliced.status().is_none() {
            driver.run(&mut sliced, &mut (), Slice::steps(slice));
        }
        prop_assert_eq!((sliced.digest(), sliced.now()), (whole.world.digest(), whole.world.now()));
    }

    #[test]
    fn a_threaded_log_can_be_split_and_branched_anywhere(shape in any::<u64>(), cut in 1..300_u64) {
        let world = || random_run(25, shape, Storm).0.world();
        let (whole, mut stepped, mut branch) = (Finished::on(world(), Driver::threads(3)), world(), None);
        for mut entry in whole.recording.log.clone() {
            while let Some((first, rest)) = entry.split(1) {
                stepped.apply(&first, &mut ()).unwrap();
                branch = branch.or_else(|| (stepped.steps() >= cut).then(|| stepped.checkpoint()));
                entry = rest;
            }
            stepped.apply(&entry, &mut ()).unwrap();
        }
        prop_assert_eq!(stepped.digest(), whole.world.digest());
        if let Some(mut world) = branch {
            driver(0, cut).run(&mut world, &mut (), Slice::default());
            prop_assert_eq!(Finished { world, recording: Recording::default() }.verdicts(), whole.verdicts());
        }
    }
}

#[test]
fn unwatched_batches_equal_their_watched_replay() {
    for shape in 0..16 {
        let (run, expected) = random_run(1500, shape, Runtime::ALL[shape as usize % 4]);
        let run = run.set(keys::RECEIVE_BUFFER_SIZE, 32_768).set(keys::MAX_SPOUT_PENDING, 5000);
        let mut world = run.world();
        let mut copy = world.checkpoint();
        let mut unwatched = Recording { is_log_only: true, ..Recording::default() };
        Driver::threads(3).run(&mut world, &mut unwatched, Slice::default());
        unwatched
            .log
            .iter()
            .for_each(|entry| copy.apply(entry, &mut Recording::default()).unwrap());
        let counters =
            |world: &World| Vec::from_iter(world.plan().tasks.ixs().map(|it| world.counters(it)));
        assert_eq!((copy.digest(), counters(&copy)), (world.digest(), counters(&world)));
        let ran = Finished { world, recording: unwatched };
        assert_eq!((ran.status(), ran.verdicts()[1]), (Drained, 0));
        for (bolt, count) in expected {
            assert_eq!(ran.executed(&bolt).iter().sum::<u64>(), count, "shape {shape}");
        }
    }
}

#[test]
fn code_that_is_repeatable_but_not_copyable_reaches_its_past_by_running_again() {
    let counts = bolt(|input, kept, out| {
        kept.push(input.clone());
        out.emit(input, values![kept.len() as i32]);
        out.ack(input);
    });
    let counts = Closure { offers_snapshot: false, ..counts };
    let world = || chain(9, [counts.clone(), sink()]).world();
    let whole = Finished::on(world(), seeded());
    let mut again = world();
    let mut answered = again.checkpoint();
    for entry in &whole.recording.log[..20] {
        again.apply(entry, &mut ()).unwrap();
        answered.apply(entry, &mut ()).unwrap();
    }
    assert_eq!(again.digest(), answered.digest());
    assert!(again.can_continue() && !answered.can_continue());
    Driver::seeded(1, Strategy::Uniform).run(&mut again, &mut (), Slice::default());
    // Another schedule mixes the spout's emits and acks differently, so only the bolts' digests agree.
    let digests = |world: &World| {
        let states = world.executors.iter().flatten().map(|it| &it.state);
        Vec::from_iter(states.filter(|it| !it.is_spout).map(|it| it.tasks[0].digest.0))
    };
    assert_eq!((again.status(), digests(&again)), (Some(Drained), digests(&whole.world)));
}
