//! Tasks, workers, routes and rules on Storm and JStorm.

use std::time::Duration;

use super::*;
use crate::plan::{Acking, KeyHash, Partitioner, SpoutThreads, Switches, build_with, diagram};
use crate::topology::{Value, keys};

fn task_table(plan: &Plan) -> Vec<&str> {
    plan.tables.task_to_component.values().map(String::as_str).collect()
}

#[test]
fn ids_follow_utf16_order_with_the_ackers_among_them() {
    let ids = ["b", "😀", "Z", "\u{ff5e}", "1"];
    let plan = planned(&topology(ids.map(|id| spout(id, 1))), Runtime::Storm);
    assert_eq!(task_table(&plan), ["1", "Z", "__acker", "b", "😀", "\u{ff5e}"]);
}

#[test]
fn executors_hold_ranges_of_tasks_and_are_dealt_to_the_workers() {
    let components = [
        Component { tasks: Some(1), ..spout("s", 3) },
        Component { tasks: Some(9), ..bolt("b", 3, &[("s", Grouping::Shuffle)]) },
    ];
    let config = settings([(keys::WORKERS, 2), (keys::MAX_TASK_PARALLELISM, 7)]);
    let plan = planned(&configured(config, components), Runtime::Storm);
    let placed = plan.executors.iter().map(|it| (plan.task_ids(it).collect(), it.worker.index()));
    let ackers = [(vec![1], 0), (vec![2], 1)];
    let others = [(vec![3, 4, 5], 0), (vec![6, 7], 1), (vec![8, 9], 0), (vec![10], 1)];
    assert_eq!(placed.sorted().collect_vec(), [&ackers[..], &others].concat());
}

#[test]
fn zero_switches_off_ackers_and_the_pending_limit_but_not_ticks() {
    let keys = [keys::ACKER_EXECUTORS, keys::TICK_TUPLE_FREQ_SECS, keys::MAX_SPOUT_PENDING];
    let components = [spout("s", 1), bolt("b", 1, &[("s", Grouping::Shuffle)])];
    let topology = configured(settings(keys.map(|key| (key, 0))), components);
    let plan = planned(&topology, Runtime::Storm);
    assert_eq!((plan.policy.acking, plan.ackers().len()), (Acking::Immediate, 0));
    assert_eq!(node(&plan, "s").max_pending, None);
    let period = |runtime, version| {
        node(&build_with(&topology, runtime, Switches::of(version)).unwrap(), "b").tick_period
    };
    assert_eq!(period(Runtime::Storm, 2), Some(Duration::from_millis(1)));
    assert_eq!(period(Runtime::JStorm, 2), Some(Duration::from_secs(1)));
    assert_eq!([Runtime::Storm, Runtime::JStorm].map(|runtime| period(runtime, 1)), [None; 2]);
}

#[test]
fn a_component_sets_its_number_of_tasks_by_a_key_that_never_reaches_it() {
    let with_tasks = Component { config: settings([("topology.tasks", 3)]), ..spout("s", 1) };
    let plan = planned(&topology([with_tasks]), Runtime::Storm);
    let spout = node(&plan, "s");
    assert_eq!((spout.tasks.len(), spout.context.config.get("topology.tasks")), (3, None));
}

#[test]
fn only_storm_refuses_a_batch_of_more_than_half_a_queue() {
    let with_batch = |size| {
        let sizes = [("topology.producer.batch.size", size), (keys::RECEIVE_BUFFER_SIZE, 8)];
        configured(settings(sizes), [spout("s", 1), bolt("b", 1, &[("s", Grouping::Shuffle)])])
    };
    assert_eq!(causes(&diagram(&with_batch(5), Runtime::Storm)), [("", "batch-too-large")]);
    assert!(build(&with_batch(4), Runtime::Storm).is_ok());
    assert_eq!(node(&planned(&with_batch(5), Runtime::Flink2), "s").batching, None);
}

#[test]
fn a_component_overrides_its_own_settings_but_not_the_timeout() {
    let config = settings([(keys::MAX_SPOUT_PENDING, 5), (keys::MESSAGE_TIMEOUT_SECS, 2)]);
    let components = [Component { config, ..spout("s", 1) }, spout("t", 1)];
    let plan =
        planned(&configured(settings([(keys::MAX_SPOUT_PENDING, 9)]), components), Runtime::Storm);
    assert_eq!(["s", "t"].map(|id| node(&plan, id).max_pending), [Some(5), Some(9)]);
    assert_eq!(node(&plan, "s").context.config.count(keys::MESSAGE_TIMEOUT_SECS), Some(30));
}

#[test]
fn system_inputs_make_no_route_and_a_key_of_another_stream_a_broken_one() {
    let source =
        Component { streams: vec![stream("a", &["x"]), stream("b", &["y"])], ..spout("s", 1) };
    let inputs = [("__system:__tick", Grouping::All), ("s:a", Grouping::fields(["y"]))];
    let plan = planned(&topology([source, bolt("b", 2, &inputs)]), Runtime::Storm);
    let [edge] = plan.edges.as_slice() else { panic!("one route expected: {:?}", plan.edges) };
    assert_eq!(edge.origins, [1]);
    assert!(matches!(&edge.partitioner, Partitioner::Broken(why) if why.contains("`y`")));
}

#[test]
fn impossible_settings_are_refused_and_can_still_be_drawn() {
    let config = settings([(keys::WORKERS, i32::MAX), (keys::MESSAGE_TIMEOUT_SECS, 0)]);
    let drawn = diagram(&configured(config, [spout("s", 1)]), Runtime::Storm);
    assert_eq!(causes(&drawn), [("", "zero-timeout"), ("__acker", "too-many-tasks")]);
    assert_eq!(drawn.nodes.len(), 1);
}

#[test]
fn jstorm_numbers_bolts_before_spouts_and_ignores_the_task_count() {
    let with_tasks = Component { tasks: Some(5), ..bolt("b", 2, &[("a", Grouping::Shuffle)]) };
    let components = [spout("a", 2), with_tasks];
    let plan = planned(&configured(settings([(keys::WORKERS, 3)]), components), Runtime::JStorm);
    let mut table = task_table(&plan);
    assert_eq!(table.split_off(4), ["a", "a"]);
    table.sort_unstable();
    assert_eq!(table, ["__acker", "__topology_master", "b", "b"]);
}

#[test]
fn only_jstorm_refuses_an_id_beyond_ascii() {
    let topology = topology([spout("écrire", 1)]);
    assert!(build(&topology, Runtime::Storm).is_ok());
    let refused = build(&topology, Runtime::JStorm).expect_err("refused");
    assert_eq!(refused.refusals[0].to_string(), "JStorm forbids the id `écrire`");
}

#[test]
fn jstorm_has_its_own_rotation_queues_and_spout_threads() {
    let one_pending =
        Component { config: settings([(keys::MAX_SPOUT_PENDING, 1)]), ..spout("t", 1) };
    let plan = planned(&topology([spout("s", 1), one_pending]), Runtime::JStorm);
    let rotation = plan.policy.timeout.expect("JStorm always times out");
    let first_expiry = rotation.first_after + rotation.period * (rotation.spout_buckets - 1);
    assert_eq!(first_expiry, Duration::from_secs(165));
    assert_eq!((plan.policy.queue_capacity, plan.policy.queue_resume), (204, 51));
    let threads = ["s", "t"].map(|id| node(&plan, id).spout_threads);
    assert_eq!(threads, [SpoutThreads::Two, SpoutThreads::OneBlocking]);
}

#[test]
fn keys_land_where_the_jdk_puts_them() {
    let singles = crate::values!["a", "the", "😀", -1, -1_i64, 1.0, Value::Null];
    let place = |rule: KeyHash| Vec::from_iter((0..7).map(|at| rule.place(&singles, &[at], 5)));
    assert_eq!(place(KeyHash::Storm), [3, 2, 0, 0, 1, 4, 1].map(Some));
    assert_eq!(place(KeyHash::JStorm)[..6], [2, 1, 4, 1, 0, 3].map(Some));
    assert_eq!(place(KeyHash::JStorm)[6], None);
    assert_eq!(KeyHash::JStorm.place(&[1.into(), "a".into()], &[1, 0], 5), Some(4));
}
