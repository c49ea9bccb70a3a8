mod files;

use std::time::Duration;

use crate::components::harness::{self, SpoutHarness};
use crate::components::{Behaviour, BehaviourError, Data, Row, RowSource, Times, blank_spout};
use crate::topology::{Component, Topology, Value};

fn numbers(count: i32) -> Data {
    let row = |n| Row { values: [Value::Int(n * 10)].into_iter().collect(), ..Row::default() };
    Data::new(RowSource::Values((1..=count).map(row).collect()))
}

fn spout(
    data: Data,
    fields: &[&str],
    tasks: usize,
    file: &[u8],
) -> Result<Topology, BehaviourError> {
    let component =
        Component { parallelism: tasks, ..harness::with_fields(blank_spout("it"), fields) };
    let installed =
        harness::installed(harness::topology([component]), &Behaviour::Data(data), file);
    installed.map_err(|mut errors| errors.remove(0))
}

fn task(data: Data) -> SpoutHarness {
    SpoutHarness::new(&spout(data, &["v"], 1, &[]).unwrap(), 0)
}

#[test]
fn rows_are_dealt_round_robin_across_repeats() {
    let topology = spout(Data { repeat: Times::Exactly(2), ..numbers(3) }, &["v"], 2, &[]).unwrap();
    assert_eq!(
        SpoutHarness::new(&topology, 0).poll(3),
        ["[10] #1", "[30] #3", "[20] #5", "Exhausted"]
    );
    assert_eq!(
        SpoutHarness::new(&topology, 1).poll(3),
        ["[20] #2", "[10] #4", "[30] #6", "Exhausted"]
    );
}

#[test]
fn no_rows_end_even_an_endless_repeat() {
    assert_eq!(task(Data { repeat: Times::Forever, ..numbers(0) }).poll(1), ["Exhausted"]);
}

#[test]
fn a_failed_row_keeps_its_id_until_retries_run_out() {
    let mut task = task(Data { retries: Times::Exactly(1), ..numbers(2) });
    assert_eq!(task.poll(1), ["[10] #1"]);
    assert!(task.fail(1).is_empty());
    assert_eq!(task.poll(2), ["[10] #1", "[20] #2", "Exhausted"]);
    assert_eq!(task.fail(1), ["GaveUp(Int(1))", "Exhausted"]);
    let state = serde_json::json!({"given_up": 1, "sent": 2, "to_resend": 0, "unacked": 1});
    assert_eq!(task.spout.state().unwrap().to_json(), state);
}

#[test]
fn a_crash_resends_exactly_the_unacked_rows() {
    let mut task = task(numbers(4));
    task.poll(3);
    task.ack(2);
    task.fail(3);
    assert!(task.spout.survive_crash());
    assert_eq!(task.poll(3), ["[10] #1", "[30] #3", "[40] #4", "Exhausted"]);
}

#[test]
fn unreliable_rows_have_no_id_and_are_never_resent() {
    let mut task = task(Data { reliable: false, ..numbers(2) });
    assert_eq!(task.poll(1), ["[10]"]);
    task.spout.survive_crash();
    assert_eq!(task.poll(1), ["[20]", "Exhausted"]);
}

#[test]
fn the_rate_holds_over_all_tasks() {
    let topology = spout(Data { rate: Some(3.0), ..numbers(9) }, &["v"], 2, &[]).unwrap();
    let mut task = SpoutHarness::new(&topology, 1);
    assert!(task.poll(1).is_empty());
    assert_eq!(task.notes.timer, Some(Duration::from_micros(333_333)));
    task.notes.now = Duration::from_micros(333_333);
    assert_eq!(task.poll(1), ["[20] #2"]);
    assert_eq!(task.notes.timer, Some(Duration::from_secs(1)));
}

#[test]
fn generated_rows_count_from_zero() {
    let generate = |text: &str| Data::new(RowSource::Generate { count: 2, values: text.into() });
    assert_eq!(task(generate("[n * 7]")).poll(2), ["[0] #1", "[7] #2", "Exhausted"]);
    let error = spout(generate("[n, n]"), &["v"], 1, &[]).unwrap_err();
    assert_eq!(error.message, "for n = 0: [0, 0] is not a row of [v]");
}

#[test]
fn a_row_of_the_wrong_width_is_named() {
    let error = spout(numbers(2), &["a", "b"], 1, &[]).unwrap_err();
    assert_eq!((error.component.as_str(), error.key.join(".").as_str()), ("it", "values.0"));
}
