//! Neither the identities of Java objects nor a JVM's earlier runs change a result.

use crate::Case;

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_seed_repeats_what_main_draws_and_what_follows_crashes() {
    let rest = "until: {time: 3s}\nfaults:
  - {at: it, task: 0, do: crash, time: 150ms, for: 10ms}
  - {at: it, task: 1, do: crash, time: 250ms, for: 10ms}
  - {at: feed, do: crash, time: 450ms, for: 10ms}";
    let case = Case::of_folder("seeded-parts", rest);
    let [first, again] = [1, 1].map(|seed| case.run(&format!("--seed {seed}")));
    assert!(first.received().len() >= 20, "{}", first.0);
    assert_eq!((&first.0["digest"], first.received()), (&again.0["digest"], again.received()));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn diff_compares_objects_by_their_fields() {
    for (kind, code) in [("same", 0), ("by-runtime", 1)] {
        let case = Case::of_folder("awkward-values", "");
        let text = std::fs::read_to_string(case.0.path().join("case.yaml")).unwrap();
        let case = case.with("case.yaml", &text.replace("jars:", &format!("args: [{kind}], jars:")));
        let output = case.command("diff case.yaml --exec --seeds 2 --to flink2").output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        assert_eq!(String::from_utf8_lossy(&output.stdout).contains("-999"), code == 1);
    }
}
