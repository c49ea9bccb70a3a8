//! Topics and DRPC functions on the screen.

use super::*;
use crate::debugger::Options;

const WIDE: (u16, u16) = (120, 40);

/// The topology of one of `tests/jvm/cases`, which `tests/jvm/run` builds.
fn java(case: &str, scenario: &str) -> Screen {
    let mut options = Options::default();
    options.load.exec = true;
    let file = Path::new("target/jvm/cases").join(case).join(scenario);
    let app = App::new(options, Some(&file), PLAIN).unwrap();
    let terminal = Terminal::new(TestBackend::new(WIDE.0, WIDE.1)).unwrap();
    let mut screen = Screen { app, terminal, request: None };
    screen.settle();
    screen
}

#[test]
fn a_topic_is_drawn_written_to_taken_down_and_rewound() {
    let yaml = "spouts: {s: {fields: [n], values: [1]}}
kafka: {topics: {orders: {partitions: 3, values: [[k1, lamp]]}}}";
    let mut screen = Screen::of_yaml(yaml, (80, 24));
    screen.click("topic orders ×3").shows("1 record in 3 partitions").shows(r#"2 0 "k1" "lamp""#);
    screen.press("i").enter("k2, desk]").shows(r#"0 0 "k2" "desk""#).shows("you wrote");
    screen.press("p enter").shows("outage for another 30");
    screen.press(":").enter("goto 0").lacks("desk").lacks("outage").shows("lamp");
    screen.press(":").enter("produce order [a, b]").shows("did you mean `orders`?");
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_java_spout_behind_a_poison_record_says_why_it_is_idle() {
    let mut screen = java("kafka-spout", "poison.yaml");
    screen.press(":").enter("threads seeded").press("c c c 1 esc").click("topic words");
    screen.shows("lag 18").shows(r#"0 2 "k" "poison" ● fetched"#).shows("topic loud");
    screen.press("enter");
    screen.shows("offset 2 of partition 0 keeps failing, and 5 uncommitted offsets is the limit");
    screen
        .press(":")
        .enter("goto 1")
        .press("home")
        .shows(r#"0 2 "k" "poison""#)
        .lacks("✓ committed")
        .lacks("lag 18");
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_java_topology_answers_a_request_from_the_debugger() {
    let mut screen = java("drpc", "requests.yaml");
    screen.press(":").enter("drpc reverse two words").press("c c c 1 esc").click("drpc reverse");
    screen.shows(r#"returned "sdrow owt""#).shows("timed out");
}
