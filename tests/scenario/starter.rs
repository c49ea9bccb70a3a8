//! The rows that `init` writes reach every bolt, or it says that they do not.

use super::{Project, assert_says};

const BRANCHES: &str = "
spouts: [{id: s, className: a.S}]
bolts:
  - {id: parse, className: a.B}
  - {id: audit, className: a.B}
  - {id: errors, className: a.B}
  - {id: window, className: a.B, configMethods: [{name: withTumblingWindow, args: [ref: many]}]}
  - {id: store, className: a.B}
components:
  - {id: many, className: org.apache.storm.topology.base.BaseWindowedBolt$Count, constructorArgs: [25]}
streams:
  - {from: s, to: parse, grouping: {type: SHUFFLE}}
  - {from: s, to: audit, grouping: {type: SHUFFLE, streamId: audit}}
  - {from: parse, to: errors, grouping: {type: SHUFFLE, streamId: errors}}
  - {from: errors, to: parse, grouping: {type: SHUFFLE, streamId: again}}
  - {from: parse, to: window, grouping: {type: SHUFFLE}}
  - {from: window, to: store, grouping: {type: SHUFFLE}}";

#[test]
fn the_starter_takes_every_stream_and_fills_a_window() {
    let project = Project::with(&[("t.flux", BRANCHES)]);
    assert_says(
        &project.run("test t.flux").stdout,
        &["never-exercised", "audit", "errors", "store"],
    );
    assert_eq!(project.run("init t.flux --output s.yaml").code, 0);
    let report = project.json("run s.yaml --seed 0");
    for bolt in ["parse", "audit", "errors", "window", "store"] {
        assert!(report["components"][bolt]["executed"].as_u64() > Some(0), "{bolt}");
    }
    assert_eq!(project.run("test s.yaml --deny never-exercised").code, 0);
}

#[test]
fn init_names_a_bolt_that_its_rows_cannot_reach() {
    let project = Project::with(&[("t.flux", &BRANCHES.replace("[25]", "[1000000]"))]);
    assert_says(&project.run("init t.flux").stderr, &["warning[never-exercised] at store"]);
}

#[test]
fn branches_that_meet_again_do_not_flood_the_starter() {
    let bolts = (1..=24).map(|n| format!("{{id: b{n}, className: a.B}}"));
    let stream = |n, id| {
        format!("{{from: b{n}, to: b{}, grouping: {{type: SHUFFLE, streamId: {id}}}}}", n + 1)
    };
    let streams = (0..24).flat_map(|n| [stream(n, "left"), stream(n, "right")]);
    let [bolts, streams] = [bolts.collect::<Vec<_>>(), streams.collect()].map(|it| it.join(", "));
    let flux =
        format!("spouts: [{{id: b0, className: a.S}}]\nbolts: [{bolts}]\nstreams: [{streams}]");
    let project = Project::with(&[("t.flux", &flux)]);
    assert_eq!(project.run("init t.flux --output s.yaml").code, 0);
    assert_eq!(project.json("run s.yaml --seed 0")["components"]["b24"]["executed"], 6);
}

#[test]
fn init_names_the_interpreter_that_it_was_given() {
    let project = Project::with(&[("t.py", ""), ("venv/py", "")]);
    assert_says(&project.refusal("init t.py --python venv/py"), &["venv/py t.py", "--exec"]);
}
