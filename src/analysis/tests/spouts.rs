//! Whom `missing-message-id` blames.

use crate::Scenario;

#[test]
fn a_spout_is_blamed_only_if_its_missing_id_is_why_a_failure_is_lost() {
    let is_blamed = |spout: &str, bolt: &str| {
        let text = format!(
            "spouts: {{s: {{fields: [n], streams: {{beat: [n]}}, script: '{spout} done();'}}}}
bolts:
  a: {{inputs: [s], fields: [n], script: '{bolt}([input.n]);'}}
  b: {{inputs: [a], acking: manual, script: 'fail(input);'}}"
        );
        let report = Scenario::parse(&text).unwrap().simulation().seed(0).run().unwrap();
        report.findings.iter().any(|it| it.code() == "missing-message-id")
    };
    assert!(is_blamed("emit([1]);", "emit"));
    assert!(!is_blamed("emit([1]);", "emit_unanchored"));
    assert!(!is_blamed(r#"emit("beat", [0]); emit_with_id(1, [1]);"#, "emit_unanchored"));
}
