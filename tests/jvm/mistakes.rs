//! Java code that cannot be loaded, or that goes wrong, is named with its cause.

use crate::Case;

#[test]
fn no_java_starts_without_exec_and_a_missing_jdk_is_explained() {
    let text = "topology: {main: acme.Topologies, jars: [.]}";
    let case = Case::main("", "").with("case.yaml", text);
    for (words, cause) in [("run case.yaml", "--exec"), ("run case.yaml --exec", "needs a JDK")] {
        let output = case.command(words).env("JAVA_HOME", "none").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn what_cannot_be_loaded_is_refused_by_name() {
    let cases = [
        (Case::main("", ""), "usage: Topologies NAME"),
        (Case::new("main: acme.Nothing", ""), "no class `acme.Nothing`"),
        (Case::new("main: acme.Parts", ""), "has no `public static void main"),
    ];
    for (case, cause) in cases {
        let refusal = case.refusal();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn each_way_of_going_wrong_is_blamed_on_its_component() {
    let short = "bolts: {it: {config: {topology.subprocess.timeout.secs: 3}}}";
    let cases = [
        (
            "throw",
            "",
            "IllegalStateException: no such deed\n  at acme.Parts$Act.execute(Parts.java:",
        ),
        ("hang", short, "at acme.Parts$Act.execute("),
        ("exit", "", "it called System.exit(3)"),
        ("flood", "", "is there an endless loop?"),
    ];
    for (deed, rest, cause) in cases {
        let report = Case::main(deed, rest).run("--seed 0 --runtime flink2");
        assert_eq!(report.0["status"], "crashed");
        assert!(report.finding("component-error").contains(cause), "{}", report.0);
    }
}
