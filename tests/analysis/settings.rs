//! Findings that turn on what a runtime makes of a setting.

use serde_json::Value as Json;

use super::{alarms, findings, message, on_text};

const NOTHING: [&str; 0] = [];
const WINDOW: &str = "script: 'emit([window.tuples.len()]);', window";

fn report(command: &str, runtime: &str, config: &str, bolt: &str) -> Json {
    let scenario = format!(
        "spouts: {{rows: {{fields: [n], values: [[1], [2], [3], [4], [5]]}}}}
bolts:
  bolt: {{inputs: [rows], fields: [n], {bolt}}}
config: {config}"
    );
    let seed: &[&str] = if command == "run" { &["--seed", "0"] } else { &[] };
    on_text(command, &scenario, &[&["--runtime", runtime], seed].concat()).1
}

#[test]
fn a_window_may_exceed_a_timeout_that_is_off() {
    let long = format!("{WINDOW}: {{length: 40s, slide: 40s}}");
    for command in ["check", "run"] {
        let off = report(command, "storm", "{topology.enable.message.timeouts: false}", &long);
        assert_eq!(alarms(&off), NOTHING);
    }
    assert_eq!(alarms(&report("check", "storm", "{}", &long)), ["window-exceeds-timeout at bolt"]);
}

#[test]
fn the_default_slide_counts_against_the_pending_limit() {
    let bolt = format!("{WINDOW}: {{length: 5}}");
    let checked = report("check", "storm", "{topology.max.spout.pending: 5}", &bolt);
    assert!(message(&checked, "window-exceeds-timeout").contains("spans 6 tuples"));
}

#[test]
fn a_last_count_window_is_no_late_timeout_on_jstorm() {
    let bolt = format!("{WINDOW}: {{length: 2, slide: 2}}");
    for config in ["{}", "{}\nuntil: {time: 100s}"] {
        assert_eq!(alarms(&report("run", "jstorm", config, &bolt)), NOTHING, "{config}");
    }
}

#[test]
fn a_tick_period_of_zero_is_pointed_out() {
    let checked = report("check", "storm", "{topology.tick.tuple.freq.secs: 0}", "script: '1'");
    assert_eq!(alarms(&checked), ["late-tick at bolt"]);
}

#[test]
fn a_setting_that_storm_drops_from_a_component_gets_a_note() {
    let notes = |own: &str| {
        let checked = report("check", "storm", "{}", &format!("script: '1', config: {own}"));
        findings(&checked).iter().filter(|it| it["code"] == "ignored-setting").count()
    };
    assert_eq!(notes("{topology.subprocess.timeout.secs: 5}"), 1);
    assert_eq!(notes("{topology.tasks: 2, topology.of.my.own: 1}"), 0);
}

#[test]
fn a_timeout_in_a_batch_blames_the_flush() {
    let config = "{topology.producer.batch.size: 50, topology.batch.flush.interval.millis: 0}";
    let run = report("run", "storm", config, "script: '1'");
    assert!(message(&run, "timeout-in-queue").contains("not full is never sent"), "{run}");
}
