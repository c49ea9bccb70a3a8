//! Every mistake is reported once, at its place, with a remedy.

use super::{assert_says, refusal};

const SPOUT: &str = "spouts:\n  s: {fields: [word, n], values: [[a, 1]]}\n";
const BOLT: &str = "bolts:\n  b: {inputs: [s], parallelism: 2}\n";

/// Checks that `text` has one mistake, which starts where `marked` last occurs in it.
#[track_caller]
fn assert_mistake(text: &str, marked: &str, says: &str) {
    let before = &text[..text.rfind(marked).expect("the marked text is there")];
    let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
    let place = format!("scenario:{}:{}\n", before.matches('\n').count() + 1, column + 1);
    let said = refusal(text);
    assert_says(&said, &[&place, says]);
    assert_eq!(said.matches("error:").count(), 1, "{said}");
}

#[test]
fn all_mistakes_come_at_once_with_their_source_lines() {
    let said = refusal(
        "name: demo
config:
  topology.max.spout.pendng: 10
spouts:
  source:
    paralelism: 2
    fields: [sentence]
    values:
      - [one, too many]
bolts:
  split:
    inputs: [sorce]
    fields: [word]
    script: |
      for word in input.sentence.split(\" \") {
        emit([wrod]);
      }
  count:
    inputs: [{from: split, grouping: feilds, fields: [word]}]
    latency: 5
expect:
  - {at: cuont, count: 1}
",
    );
    insta::assert_snapshot!(said);
}

#[test]
fn mistakes_in_components() {
    let cases = [
        ("b: {inputs: [s], parallelism: 0}", "0", "at least 1"),
        ("b: {inputs: [s], parallelism: 1.5}", "1.5", "whole number"),
        ("b: {inputs: [s], parallelism: 100001}", "100001", "limit of 100000 tasks"),
        ("b: {inputs: [{from: s, stream: defualt}]}", "defualt", "did you mean `default`?"),
        ("b: {inputs: [{from: s, grouping: fields, fields: [n, wrd]}]}", "wrd", "mean `word`?"),
        ("b: {inputs: [{from: s, grouping: fields}]}", "{from", "needs a key"),
        ("b: {inputs: [{from: s, fields: [n]}]}", "fields", "write `grouping: fields`"),
        ("b: {inputs: [{from: s, grouping: custom}]}", "{from", "`script` or a `class`"),
        ("b: {inputs: [{stream: default}]}", "{stream", "`from` is missing"),
        ("b: {inputs: [s], fields: [x, y, x]}", "x]", "twice"),
        ("b: {inputs: [s], fields: [x], streams: {default: [y]}}", "default", "twice"),
        ("b: {inputs: [s], streams: {__x: [y]}}", "__x", "keeps for itself"),
        ("b: {inputs: [s], script: '1', use: count}", "use", "two behaviours"),
        ("b: {inputs: [s], values: [[1]]}", "values", "is for spouts"),
        ("b: {inputs: [s], with: {by: [n]}}", "with", "goes with `use`"),
        ("b: {inputs: [s], use: cuont}", "cuont", "`count`"),
        ("b: {inputs: [s], latency: [2s, 1s]}", "[2s", "[shortest, longest]"),
        ("b: {inputs: [s], command: python3 b.py}", "python3", "[python3, b.py]"),
        ("b: {inputs: [s], script: [emit]}", "[emit", "in quotes"),
        ("b: {inputs: [s], inputs: []}", "inputs", "already given on line 4"),
        ("b: {inputs: [s], parallelism:2}", "parallelism", "space after the `:`"),
        ("__b: {inputs: [s]}", "__b", "keeps for itself"),
        ("s: {}", "s: {}", "used twice"),
        ("é😀: {inputs: [s], bogus: 1}", "bogus", "the keys are"),
    ];
    for (bolt, marked, says) in cases {
        assert_mistake(&format!("{SPOUT}bolts:\n  {bolt}\n"), marked, says);
    }
}

#[test]
fn a_misspelt_key_does_not_get_its_readers_blamed() {
    assert_mistake(&format!("spouts:\n  s: {{feilds: [v]}}\n{BOLT}"), "feilds", "mean `fields`?");
    assert_mistake(&format!("spouts:\n  s:\n    fields: a, z\n{BOLT}"), "a, z", "write `[a, z]`");
    assert_mistake(&format!("spout:\n  s: {{fields: [v]}}\n{BOLT}"), "spout", "mean `spouts`?");
}

#[test]
fn mistakes_in_faults_expectations_and_settings() {
    let cases = [
        ("faults: [{at: s, do: drop}]", "drop", "is a spout"),
        ("faults: [{at: b, do: deactivate, for: 1s}]", "deactivate", "only a spout"),
        ("faults: [{at: b, do: delay}]", "delay", "add `for: 5s`"),
        ("faults: [{at: b, do: fail, for: 1s}]", "1s", "no effect"),
        ("faults: [{at: b, do: crash, task: 2}]", "2", "from 0 to 1"),
        ("faults: [{at: b, do: fail, chance: 10}]", "10", "from 0 to 1"),
        ("faults: [{at: b, do: fail, nth: 3, every: 2}]", "3", "never fires"),
        ("faults: [{at: b, do: crsh}]", "crsh", "did you mean `crash`?"),
        ("faults: [{at: b, do: fail, when: !input.ok }]", "!input", "in quotes"),
        ("faults: [{at: b, do: fail, when: input.wrod == 1}]", "wrod", "did you mean `word`?"),
        ("faults: [{at: s, do: crash, when: input.x == input.n}]", "x ==", "are `word`, `n`"),
        ("expect: [{at: b, every: 'input.task() > input[\"m\"]'}]", "\"m", "field `m`"),
        ("expect: [{at: b}]", "{at", "checks nothing"),
        ("expect: [{count: 1}]", "{count", "`at` is missing"),
        ("expect: [{at: s, count: 1}]", "count", "`s` is a spout"),
        ("expect: [{at: b, acked: 1}]", "acked", "`b` is a bolt"),
        ("expect: [{at: b, from: b, count: 1}]", "b, count", "reads nothing from"),
        ("expect: [{at: b, contains: [[a]]}]", "[a]", "`word`, `n`"),
        ("expect: [{at: b, count: {min: 2, max: 1}}]", "{min", "nothing lies"),
        ("expect: [{finding: unacked}]", "unacked", "`unacked-tuple`"),
        ("runtimes: [flnk]", "flnk", "did you mean `flink`?"),
        ("until: 60s", "60s", "{time: 60s}"),
        ("name: a.b", "a.b", "Storm forbids"),
        ("config: {topology.message.timeout.secs: 30s}", "30s", "without a unit"),
        ("config: {topology.message.timeout: 30}", "topology", "timeout.secs`?"),
        ("config: {topology.workers: many}", "many", "whole number"),
        ("config: {topology: {workers: 2}}", "topology", "mean `topology.workers`?"),
        ("config: {n: 9223372036854775808}", "9223372036854775808", "Java Long"),
        ("config: {n: 92233720368547758080000}", "92233720368547758080000", "Java Long"),
    ];
    for (line, marked, says) in cases {
        assert_mistake(&format!("{SPOUT}{BOLT}{line}\n"), marked, says);
    }
}

#[test]
fn a_script_error_is_placed_inside_every_style_of_text() {
    let scripts = [
        "|\n      let x = 1;\n\n      let y = \"é\" + oops;\n",
        "|- # why\n\n        let y =\n          oops;\n",
        ">\n      let x = 1;\n      let y = oops;\n",
        "let y = oops;\n",
        "\"let x = \\\"\\u00e9\\\";\\n let y = oops;\"\n",
        "'let x = ''c''; let y = oops;'\n",
    ];
    for script in scripts {
        let text = format!("{SPOUT}bolts:\n  b:\n    inputs: [s]\n    script: {script}");
        assert_mistake(&text, "oops", "oops");
    }
}

#[test]
fn a_newer_version_is_refused_by_name_and_alone() {
    assert_mistake("version: 2\nsources: {}\n", "2", "has version 2");
}

#[test]
fn broken_yaml_is_explained() {
    assert_says(&refusal("spouts:\n\ts: {}\n"), &["scenario:2:", "does not allow tabs"]);
    assert_says(&refusal("spouts:\n  s: {fields: [a\n"), &["scenario:2:", "left open"]);
    assert_says(&refusal(&format!("```yaml\n{SPOUT}```\n")), &["Markdown"]);
    assert_says(&refusal(&format!("name:\u{a0}x\n{SPOUT}")), &["non-breaking"]);
    assert_says(&refusal("spouts:\n\u{a0}\u{a0}s: {}\n"), &["non-breaking"]);
    assert_says(&refusal("# nothing\n"), &["is empty"]);
    assert_says(&refusal("just words"), &["not a scenario"]);
    assert_says(&refusal(&format!("{SPOUT}---\n{BOLT}")), &["second YAML document"]);
    assert_says(&refusal("spouts:\n  - s\n"), &["without a `-`"]);
}

#[test]
fn the_users_text_cannot_steer_the_terminal() {
    let said =
        refusal("spouts: {\"\\e[2J\": {fields: [v]}}\nbolts: {b: {inputs: \"\\e[2K\"}} # \u{9b}\n");
    assert!(!said.chars().any(|it| it.is_control() && it != '\n'), "{said:?}");
}
