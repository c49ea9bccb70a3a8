//! An output replaces only a file of its own kind.

use crate::{DOUBLE, Project};

const POM: &str = "<?xml version=\"1.0\"?>\n<!-- <testsuites> -->\n<project></project>";

#[test]
fn a_file_of_another_kind_is_refused_and_kept() {
    let flux = "spouts: [{id: s, className: a.S}]";
    let project = Project::with(&[("a.yaml", DOUBLE), ("t.flux", flux)]);
    project.run("run a.yaml --record old.trace", 0);
    project.run("test a.yaml --junit old.xml", 0);
    project.write("out/topology.jar", "old");
    for (line, file) in [
        ("test a.yaml --junit pom.xml", "pom.xml"),
        ("test a.yaml --junit old.xml", "old.xml.partial"),
        ("run a.yaml --record strace.trace", "strace.trace"),
        ("run a.yaml --record old.trace", "old.trace.partial"),
        ("export a.yaml --to flux --output out --force", "out/topology.jar.partial"),
        ("export a.yaml --to flux --output pom.xml --force", "pom.xml"),
        ("init t.flux --output mine.yaml", "mine.yaml"),
    ] {
        project.write(file, POM);
        let said = project.run(line, 2);
        said.mentions(&[file, "it exists, and is not"]);
        assert_eq!((project.read(file), &*said.stdout), (POM.into(), ""), "{line}");
    }
    let logged = project.command("check a.yaml").env("STORMGLASS_LOG", "pom.xml").output();
    assert_eq!(
        (logged.expect("it starts").status.code(), project.read("pom.xml")),
        (Some(2), POM.into())
    );
}

#[test]
fn a_file_of_the_same_kind_is_replaced() {
    let project = Project::with(&[
        ("a.yaml", DOUBLE),
        ("j.xml", "\u{feff}<!-- old -->\n<testsuite name='x'/>"),
    ]);
    for _ in 0..2 {
        project.run("test a.yaml --junit j.xml", 0);
        assert!(String::from_utf8_lossy(&project.read("j.xml")).contains("a.yaml [storm]"));
    }
    project.run("run a.yaml --seed 1 --record a.trace", 0);
    let old = project.read("a.trace");
    project.write("kept.trace", &old);
    std::fs::hard_link(project.path("kept.trace"), project.path("a.trace.partial"))
        .expect("a link");
    project.run("run a.yaml --seed 2 --record a.trace", 0);
    assert!(project.read("a.trace") != old && !project.path("a.trace.partial").exists());
    assert_eq!(project.read("kept.trace"), old);
}

#[test]
fn failures_of_one_name_keep_a_trace_each() {
    let failing = |count| format!("{DOUBLE}expect: [{{at: sink, count: {count}}}]");
    let project = Project::with(&[
        ("a/x.yaml", &failing(4)),
        ("b/x.yaml", &failing(5)),
        ("c/y.yaml", &failing(6)),
    ]);
    project.run("run c/y.yaml --record out/y.storm.seed-0.trace", 0);
    project.write("out/y.storm.2.seed-0.trace", POM);
    let traces = |paths: &str| {
        let report = project.json(&format!("test {paths} --failures out"), 1);
        let tests = report["tests"].as_array().expect("a list").iter();
        tests
            .map(|it| it["trace"].as_str().expect("a trace").replace(".seed-0.trace", ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(traces("b"), ["out/x.storm"]);
    assert_eq!(traces("a"), ["out/x.storm.2"]);
    assert_eq!(traces("a b c"), ["out/x.storm.2", "out/x.storm", "out/y.storm.3"]);
    project.run("replay out/x.storm.seed-0.trace", 0).mentions(&["expected 5"]);
    project.run("replay out/x.storm.2.seed-0.trace", 0).mentions(&["expected 4"]);
}
