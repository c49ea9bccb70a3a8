use super::Watched;
use crate::analysis::Deny;

const NUMBERS: &str = "
spouts:
  a: {fields: [n], values: [[1], [2], [2]]}
  b: {streams: {odd: [n]}, values: [{stream: odd, values: [!long 3]}]}
bolts:
  sink: {inputs: [a, {from: b, stream: odd}], latency: 1s}
";

fn failures(text: &str, deny: &[&str]) -> Vec<String> {
    let run = Watched::on_storm(text).finished();
    let deny: Vec<Deny> = deny.iter().map(|text| text.parse().unwrap()).collect();
    let (status, findings) = (run.world.status().unwrap(), run.findings.current(&run.world));
    let verdict = run.checker.verdict(
        (status, run.world.now(), run.world.services()),
        &findings,
        &run.scenario.allow,
        &deny,
    );
    verdict.into_iter().map(|it| [vec![it.summary], it.details].concat().join(" | ")).collect()
}

fn check(expectation: &str) -> String {
    failures(&format!("{NUMBERS}expect: [{expectation}]"), &[]).join("\n")
}

#[test]
fn true_expectations_of_every_form_pass() {
    let all = "{at: sink, count: 4, tuples: [[3], [2.0], [1], [2]], contains: [[2], [2]]},
        {at: sink, from: a, count: {min: 3, max: 3}, every: input.n < 3},
        {at: sink, stream: odd, tuples: [[3]]},
        {at: a, acked: 3, failed: 0, timed_out: 0, complete_latency: {min: 1s, max: 4s}},
        {finding: flink-no-acks, at: a}, {no_finding: double-ack}, {status: drained},
        {time: {min: 4s, max: 5s}}, {at: sink, count: 99, runtime: flink}";
    assert_eq!(check(all), "");
}

#[test]
fn false_expectations_say_what_happened_instead() {
    let cases = "\
        {at: sink, from: a, count: {min: 4}} => `sink` received 3 tuples from `a`; expected at least 4
        {at: sink, from: a, tuples: [[1], [2], [7]]} => `sink` received 3 tuples from `a`: \
            1 missing, 1 unexpected | missing    [7] | unexpected [2]
        {at: sink, contains: [[1], [1]]} => but not 1 of the 2 listed | missing    [1]
        {at: sink, every: input.n != 2} => `input.n != 2` does not hold for 2 | false for  [2] ×2
        {at: sink, every: input.n.len() > 0} => it threw:
        {at: a, failed: 1} => `a` had 0 messages failed; expected 1 | 3 acked
        {at: b, complete_latency: {max: 1ms}} => expected at most 1 ms
        {finding: double-ack, at: sink} => expected double-ack at `sink`, but it was not found
        {no_finding: flink-no-acks} => expected no flink-no-acks, but it was found
        {status: stalled} => the run ended as `drained`; expected `stalled`
        {time: {max: 2s}} => the run ended after 4 s; expected at most 2 s";
    for (expectation, complaint) in cases.lines().map(|line| line.split_once(" => ").unwrap()) {
        assert!(check(expectation).contains(complaint), "{expectation}: {}", check(expectation));
    }
}

#[test]
fn unexpected_tuples_are_counted_without_being_kept() {
    let failures = failures(
        "spouts: {rows: {fields: [n], generate: {count: 500, values: '[n]'}}}
bolts: {sink: {inputs: [rows]}}
expect: [{at: sink, tuples: [[499]]}]",
        &[],
    );
    assert!(failures[0].contains("0 missing, 499 unexpected"), "{failures:?}");
    assert!(failures[0].ends_with("unexpected and 489 more tuples"), "{failures:?}");
}

#[test]
fn errors_and_stalls_fail_unless_expected_or_allowed() {
    let stall = "config: {topology.enable.message.timeouts: false}
spouts: {rows: {fields: [n], values: [[1]]}}
bolts: {sink: {inputs: [rows], acking: manual, script: '1'}, other: {inputs: [rows]}}\n";
    let count = |extra: &str| failures(&format!("{stall}{extra}"), &[]).len();
    assert_eq!(count(""), 2);
    assert_eq!(count("allow: [{finding: unacked-tuple}]"), 1);
    assert_eq!(count("allow: [{finding: unacked-tuple, at: other}]"), 2);
    assert_eq!(count("expect: [{status: stalled}, {finding: unacked-tuple}]"), 0);
}

#[test]
fn warnings_fail_only_when_denied_and_assumptions_only_by_name() {
    let text = "spouts: {rows: {fields: [n]}}\nbolts: {sink: {inputs: [rows]}, idle: {inputs: []}}";
    assert_eq!(failures(text, &[]).len(), 0);
    let [denied] = &failures(text, &["warnings"])[..] else { panic!("one failure") };
    assert!(denied.starts_with("warning bolt-without-input at `idle`"), "{denied}");
    assert_eq!(failures(text, &["assumed-behaviour"]).len(), 1);
    assert!("key-skwe".parse::<Deny>().unwrap_err().contains("`key-skew`"));
}

/// One message of a hundred takes 900 ms, and the others next to nothing.
const ONE_SLOW: &str = "
spouts: {s: {fields: [n], generate: {count: 100, values: '[n]'}, rate: 1}}
bolts: {b: {inputs: [s]}}
faults: [{at: b, do: delay, for: 900ms, nth: 7}]
";

#[test]
fn percentiles_see_the_slow_message_that_the_mean_hides() {
    let check = |text: &str, bounds| {
        failures(&format!("{text}expect: [{{at: s, complete_latency: {bounds}}}]"), &[]).concat()
    };
    assert_eq!(check(ONE_SLOW, "{max: 100ms, p50: 5ms, p99: 5ms, worst: 910ms}"), "");
    let worst = check(ONE_SLOW, "{max: 100ms, worst: 100ms}");
    assert!(
        worst.contains("1 of 100 messages take longer than 100 ms, the slowest 900"),
        "{worst}"
    );
    let p99 = check(&ONE_SLOW.replace("count: 100", "count: 99"), "{p50: 5ms, p99: 5ms}");
    assert!(p99.contains("`p99` allows 0"), "{p99}");
    assert!(check(ONE_SLOW, "{p50: 1us}").contains("100 of 100 messages"));
    assert!(check(&ONE_SLOW.replace("count: 100", "count: 0"), "{p50: 1s}").contains("no message"));
}

#[test]
fn an_unmet_expectation_gives_its_rows_and_their_steps() {
    let text = "spouts: {s: {fields: [n], values: [1, 2, 2, 3], reliable: false}}
bolts: {b: {inputs: [s]}}
expect: [{at: b, tuples: [1, 2, 9], every: input.n != 2, count: 3, contains: [8]}]";
    let mut run = Watched::on_storm(text);
    let mut steps = Vec::new();
    while run.world.status().is_none() {
        run.advance(crate::engine::Slice::steps(1));
        steps.resize(run.world.counters(run.task("b")).executed as usize, run.world.steps());
    }
    let rows = |failure: crate::analysis::Failure| {
        let missing = failure.missing.iter().map(|it| format!("-{}", it.values[0]));
        let others = failure.unexpected.iter().map(|it| {
            let nth = steps.iter().position(|step| *step == it.step).unwrap() + 1;
            format!("{}×{} from tuple {nth}", it.values[0], it.count)
        });
        missing.chain(others).collect::<Vec<_>>().join(", ")
    };
    let unmet = run
        .checker
        .unmet((run.world.status().unwrap(), run.world.now(), run.world.services()), &[]);
    let expected =
        ["-9, 2×1 from tuple 3, 3×1 from tuple 4", "2×2 from tuple 2", "3×1 from tuple 4", "-8"];
    assert_eq!(unmet.into_iter().map(rows).collect::<Vec<_>>(), expected);
}
