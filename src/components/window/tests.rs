//! Where a test says so, its windows are those that Storm 2.8 gave for the same input.

use std::time::Duration;

use serde_json::json;

use crate::components::harness::{self, BoltHarness, fan_in};
use crate::components::{Behaviour, Extent, Script, Window};
use crate::topology::{Config, Topology, keys};

fn seconds(count: u64) -> Extent {
    Extent::Time(Duration::from_secs(count))
}

fn window(length: Extent, slide: Option<Extent>) -> Window {
    Window { length, slide, timestamp: None, lag: None, late_stream: None }
}

fn topology(window: Window, script: &str) -> Topology {
    let script = Script { script: script.into(), window: Some(window), ..Script::default() };
    let behaviour = Behaviour::Script(Box::new(script));
    harness::installed(fan_in(&[("a", &["v"])], &["all"]), &behaviour, &[]).unwrap()
}

fn lister(window: Window) -> BoltHarness {
    BoltHarness::of(topology(window, "emit_unanchored(window.tuples.map(|t| t.v))"), "it").unwrap()
}

fn send(bolt: &mut BoltHarness, values: impl IntoIterator<Item = i64>) -> String {
    let notes: Vec<_> = values.into_iter().flat_map(|v| bolt.send("a", json!([v]))).collect();
    notes.join(" ")
}

#[test]
fn count_windows_fire_and_evict_as_on_storm() {
    let mut tumbling = lister(window(Extent::Count(2), Some(Extent::Count(2))));
    assert_eq!(send(&mut tumbling, 1..=5), "[1, 2] ack 1 ack 2 [3, 4]");
    let mut sliding = lister(window(Extent::Count(5), Some(Extent::Count(2))));
    let windows = "[1, 2] [1, 2, 3, 4] ack 1 [2, 3, 4, 5, 6] ack 2 ack 3 [4, 5, 6, 7, 8]";
    assert_eq!(send(&mut sliding, 1..=9), windows);
    assert_eq!(sliding.notes.timer, None);
}

#[test]
fn a_hundred_arrivals_evict_without_a_trigger() {
    let mut bolt = lister(window(Extent::Count(98), Some(Extent::Count(500))));
    assert_eq!(send(&mut bolt, 1..=99), "");
    assert_eq!(send(&mut bolt, [100]), "ack 1 ack 2");
}

#[test]
fn time_windows_fire_and_evict_as_on_storm_and_then_let_the_run_end() {
    let mut bolt = lister(window(seconds(12), Some(seconds(6))));
    let mut notes = Vec::new();
    for (second, value) in [(3, 1), (9, 2), (15, 3)] {
        notes.extend(bolt.wait_until(second));
        send(&mut bolt, [value]);
    }
    notes.extend(bolt.wait_until(30));
    assert_eq!(notes, ["[1]", "[1, 2]", "ack 1", "[2, 3]", "ack 2", "[3]", "ack 3"]);
    assert_eq!(bolt.notes.timer, None);
}

#[test]
fn event_time_follows_the_watermark_as_on_storm() {
    let mut bolt = lister(Window {
        timestamp: Some("v".into()),
        lag: Some(Duration::from_secs(2)),
        late_stream: Some("late".into()),
        ..window(seconds(10), Some(seconds(10)))
    });
    send(&mut bolt, [1000, 10_000, 4000, 10_001, 21_000]);
    assert_eq!(bolt.wait_until(4), ["[1000, 10000, 4000]"]);
    assert_eq!(send(&mut bolt, [3000, 19_500]), "[[3000]] on late ^6 ack 6");
    assert!(bolt.wait_until(8).is_empty());
    send(&mut bolt, [45_000]);
    let rest = "ack 1 ack 2 ack 3 [10001, 19500] ack 4 ack 7 [21000] ack 5";
    assert_eq!(bolt.wait_until(60).join(" "), rest);
    assert_eq!(bolt.notes.timer, None);
}

#[test]
fn count_windows_on_event_time_wait_for_the_watermark() {
    let by_count = window(Extent::Count(3), Some(Extent::Count(2)));
    let mut bolt = lister(Window { timestamp: Some("v".into()), ..by_count });
    assert_eq!(send(&mut bolt, [10, 20, 30, 40, 50]), "");
    assert_eq!(bolt.wait_until(1), ["[10, 20]", "ack 1", "[20, 30, 40]"]);
}

#[test]
fn a_count_window_that_slides_in_event_time_holds_the_last_tuples_that_it_has_reached() {
    let by_count = window(Extent::Count(2), Some(seconds(1)));
    let mut bolt = lister(Window { timestamp: Some("v".into()), ..by_count });
    send(&mut bolt, [500, 2500, 900, 900, 4000]);
    let windows = "ack 1 [900, 900] [900, 900] ack 2 [900, 900] ack 3 [900, 4000]";
    assert_eq!(bolt.wait_until(1).join(" "), windows);
    send(&mut bolt, [4000, 5000]);
    assert_eq!(bolt.wait_until(2).join(" "), "ack 4 ack 5 [4000, 5000]");
}

#[test]
fn a_leap_in_event_time_is_refused_where_it_would_repeat_a_window_without_end() {
    let run = |length: &str| {
        let text = format!(
            "spouts: {{s: {{fields: [t], values: [1700000000, 1700000000000], reliable: false}}}}
bolts: {{w: {{inputs: [s], window: {{length: {length}, slide: 1s, timestamp: t}}, script: '1'}}}}"
        );
        let report = crate::Scenario::parse(&text).unwrap().simulation().seed(0).run().unwrap();
        report.findings.iter().any(|it| it.message.contains("jumps from 1700000000 to"))
    };
    assert!(run("5"));
    assert!(!run("5s"));
}

#[test]
fn emits_anchor_to_the_whole_window() {
    let script = "emit([window.added.len(), window.expired.len()])";
    let mut bolt = BoltHarness::of(topology(window(Extent::Count(2), None), script), "it").unwrap();
    assert_eq!(send(&mut bolt, 1..=3), "[1, 0] ^1 [1, 0] ^1 ^2 ack 1 [1, 1] ^2 ^3");
}

#[test]
fn a_script_finds_the_lists_of_its_window_however_it_reaches_them() {
    let ways = [
        "window.tuples",
        "window[`tup` + `les`]",
        r#"window["tuples"]"#,
        "{ let all = window; all.tuples }",
        "window.values()[4]",
        "loop { break window.tuples; }",
        "within()",
    ];
    for way in ways {
        let uses = if way == "within()" { "fn within() { window?.tuples }" } else { "" };
        let script = format!("{uses} let all = {way}; emit_unanchored([all.len(), window.end])");
        let mut bolt =
            BoltHarness::of(topology(window(Extent::Count(5), None), &script), "it").unwrap();
        assert_eq!(send(&mut bolt, 1..=2), "[1, 0] [2, 0]", "{way}");
    }
}

/// Runs one tuple into a windowed bolt that gets a tick every second, until a row at 5.5 s.
fn with_ticks(keys: &str) -> crate::Report {
    let text = format!(
        "spouts: {{s: {{fields: [v], values: [[1], {{values: [2], time: 5500ms}}], reliable: false}}}}
bolts:
  w: {{inputs: [s], fields: [n], config: {{topology.tick.tuple.freq.secs: 1}}, {keys}}}
  sink: {{inputs: [w]}}"
    );
    crate::Scenario::parse(&text).unwrap().simulation().seed(0).collect("sink").run().unwrap()
}

fn sizes(report: &crate::Report) -> Vec<i64> {
    report.received["sink"].iter().map(|it| it.values[0].as_i64().unwrap()).collect()
}

#[test]
fn ticks_join_a_time_window_and_still_let_the_run_end() {
    let keys = "window: {length: 1300ms, slide: 1300ms}, script: 'emit([window.tuples.len()])'";
    let report = with_ticks(keys);
    assert_eq!((report.status, &sizes(&report)[..4]), (crate::Status::Drained, &[2, 1, 1, 2][..]));
}

#[test]
fn a_script_with_on_tick_keeps_ticks_out_of_its_window() {
    let keys = "window: {length: 2, slide: 2}, script: 'emit([window.tuples[1].v])'";
    assert_eq!(sizes(&with_ticks(&format!("{keys}, on_tick: '1'"))), [2]);
    let error = &with_ticks(keys).findings[0].message;
    assert!(error.contains("a tick joins the window"), "{error}");
}

#[test]
fn prepare_refuses_what_storm_refuses() {
    let refusal = |topology| BoltHarness::of(topology, "it").err().unwrap_or_default();
    let mut long = topology(window(seconds(20), Some(seconds(11))), "");
    assert!(refusal(long.clone()).contains("31s, more than `topology.message.timeout.secs` (30s)"));
    long.config.set(keys::ENABLE_MESSAGE_TIMEOUTS, false);
    assert_eq!(refusal(long), "");

    let mut wide = topology(window(Extent::Count(5), None), "");
    wide.config.set(keys::MAX_SPOUT_PENDING, 5);
    assert!(refusal(wide.clone()).contains("6 tuples"));
    wide.components[1].config = Config::new();
    assert!(refusal(wide).starts_with("window length is not specified"));
}
