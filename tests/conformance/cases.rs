//! One test for each case: where it runs, and how closely each runtime must match.

use crate::compare::Check;
use crate::compare::Match::{self, Differs, Exact, Keys, Random, Refused, Shares, Timed, Totals};

const fn storm(how: Match) -> Check {
    Check { runtime: "storm", system: "storm", how }
}

const fn jstorm(how: Match) -> Check {
    Check { runtime: "jstorm", system: "jstorm", how }
}

const fn flink(how: Match) -> Check {
    Check { runtime: "flink", system: "flink", how }
}

/// The sound translation has to deliver what real Storm does…
const fn flink2(how: Match) -> Check {
    Check { runtime: "flink2", system: "storm", how }
}

/// …except that keys land where real Flink puts them.
const fn flink2_keys() -> Check {
    Check { runtime: "flink2", system: "flink", how: Keys }
}

macro_rules! cases {
    ($($test:ident: $($check:expr),+;)+) => {
        /// Each case's file stem, with its checks.
        pub fn all() -> Vec<(String, Vec<Check>)> {
            vec![$((file_stem(stringify!($test)), vec![$($check),+])),+]
        }

        $(#[test]
        fn $test() {
            $($check.run(&file_stem(stringify!($test)));)+
        })+
    };
}

fn file_stem(test: &str) -> String {
    test.replace('_', "-")
}

cases! {
    word_count: storm(Totals), jstorm(Totals), flink(Totals), flink2(Totals);
    task_order: storm(Exact), jstorm(Exact), flink(Exact);
    task_context: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    tasks_and_executors: storm(Exact), jstorm(Exact), flink(Exact), flink2(Totals);
    max_task_parallelism: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    component_settings: storm(Exact), jstorm(Exact), flink2(Exact);
    worker_placement: storm(Exact);
    fields_strings: storm(Exact), jstorm(Exact), flink(Exact), flink2_keys();
    fields_types: storm(Exact), jstorm(Exact), flink(Exact), flink2_keys();
    fields_composite: storm(Exact), jstorm(Exact), flink(Exact), flink2_keys();
    fields_null: storm(Exact), jstorm(Exact), flink(Exact), flink2_keys();
    all_and_global: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    shuffle_round_robin: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    shuffle_load_aware: storm(Random);
    shuffle_stays_local: storm(Random);
    local_or_shuffle_load_aware: storm(Random);
    local_or_shuffle_workers: storm(Exact);
    local_or_shuffle: storm(Exact), jstorm(Exact), flink(Exact);
    none_grouping: storm(Random), jstorm(Random), flink(Refused("none")), flink2(Totals);
    partial_key: storm(Exact), jstorm(Exact), flink(Refused("partial_key")), flink2(Exact);
    custom_grouping: storm(Exact), jstorm(Exact), flink(Refused("custom"));
    direct: storm(Exact), jstorm(Exact), flink(Refused("direct")), flink2(Exact);
    direct_to_stranger: storm(Exact), jstorm(Differs);
    direct_to_shuffle_reader: storm(Exact), jstorm(Exact);
    plain_emit_on_direct: storm(Exact), jstorm(Exact);
    undeclared_stream: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    surplus_values: storm(Exact), jstorm(Differs), flink(Exact), flink2(Exact);
    missing_values: storm(Exact), jstorm(Differs), flink(Exact);
    error_fails_job: flink(Exact);
    ack_tree: storm(Exact), jstorm(Exact), flink(Exact);
    fail_and_replay: storm(Exact), jstorm(Exact), flink(Exact);
    fail_cancels_nothing: storm(Exact), jstorm(Exact);
    missing_ack: storm(Timed), jstorm(Timed);
    double_ack: storm(Timed), jstorm(Timed);
    double_ack_after_completion: storm(Exact), jstorm(Exact);
    ack_before_emit: storm(Exact), jstorm(Exact);
    ack_before_emit_timeout: storm(Timed), jstorm(Timed);
    ack_and_fail: storm(Exact), jstorm(Exact);
    unanchored_emit: storm(Exact), jstorm(Exact);
    several_anchors: storm(Exact), jstorm(Exact);
    no_subscriber: storm(Exact), jstorm(Exact);
    no_message_id: storm(Exact), jstorm(Exact);
    zero_ackers: storm(Exact), jstorm(Exact);
    zero_ackers_batched: jstorm(Exact);
    batched_shuffle: jstorm(Shares);
    batched_pending: jstorm(Exact);
    batched_ack_and_fail: jstorm(Exact);
    producer_batch: storm(Exact);
    producer_batch_workers: storm(Exact);
    producer_batch_acks: storm(Exact);
    producer_batch_flush: storm(Timed);
    many_ackers: storm(Shares), jstorm(Shares);
    timeout_window: storm(Exact);
    timeout_reset: storm(Exact);
    timeout_despite_progress: storm(Exact);
    timeout_per_spout: storm(Exact);
    timeouts_disabled: storm(Exact), jstorm(Exact);
    pending_cap: storm(Exact), jstorm(Exact), flink(Exact);
    pending_one: storm(Exact), jstorm(Exact);
    pending_overshoot: storm(Exact), jstorm(Exact);
    pending_shared: storm(Exact), jstorm(Exact);
    backpressure: storm(Exact);
    ticks: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    ticks_in_milliseconds: storm(Exact), jstorm(Exact);
    ticks_period_zero: storm(Exact), flink2(Exact);
    ticks_period_zero_jstorm: jstorm(Exact);
    window_ticks: storm(Exact), jstorm(Exact), flink2(Exact);
    window_ticks_event_time: storm(Exact);
    window_timeouts_disabled: storm(Exact);
    window_own_watermark_interval: storm(Exact);
    window_count_tumbling: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    window_count_sliding: storm(Exact), jstorm(Exact), flink2(Exact);
    window_default_slide: storm(Exact), jstorm(Exact);
    window_time_tumbling: storm(Exact), jstorm(Exact);
    window_time_sliding: storm(Exact), jstorm(Exact), flink2(Exact);
    window_event_time: storm(Exact), flink2(Exact);
    window_anchors: storm(Exact);
    window_exceeds_timeout: storm(Exact);
    window_exceeds_pending: storm(Exact);
    split_streams: storm(Exact), jstorm(Exact), flink(Exact), flink2(Totals);
    merge_loses_sender: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    merge_two_streams: storm(Exact), jstorm(Exact), flink(Exact), flink2(Exact);
    merge_loses_grouping: storm(Exact), jstorm(Exact), flink(Shares), flink2(Shares);
    merge_key_lengths: storm(Exact), flink(Refused("same number of fields")), flink2(Totals);
    unread_spout: storm(Exact), flink(Exact);
    cycle: storm(Exact), jstorm(Exact), flink(Refused("cycle"));
    bolt_without_input: storm(Exact), jstorm(Exact), flink(Refused("no input"));
    twenty_four_fields: flink(Exact);
    twenty_five_fields: storm(Exact), flink(Refused("25 fields")), flink2(Exact);
    unknown_stream: storm(Refused("missing")), flink(Refused("missing"));
    unknown_grouping_field: storm(Refused("missing")), flink(Refused("missing"));
    reserved_id: storm(Refused("__")), jstorm(Refused("__"));
    non_ascii_ids: storm(Exact), jstorm(Refused("écrire")), flink(Exact);
}
