//! `join-keys-differ`.

use super::{alarms, message, on_text};

/// `left` comes straight from its rows, and `right` through a script.
fn join(left_id: &str, right_id: &str, right_key: &str) -> String {
    format!(
        "spouts:
  left: {{fields: [id, day], values: [[{left_id}, mon]], reliable: false}}
  rows: {{fields: [id, day], values: [[1, mon]], reliable: false}}
bolts:
  right: {{inputs: [rows], fields: [id, day], script: 'emit([{right_id}, input.day])'}}
  join:
    parallelism: 2
    inputs:
      - {{from: left, grouping: fields, fields: [id, day]}}
      - {{from: right, grouping: fields, fields: {right_key}}}"
    )
}

#[test]
fn another_order_and_the_types_of_rows_need_no_run() {
    let report = on_text("check", &join("1", "input.id", "[day, id]"), &[]).1;
    assert!(message(&report, "join-keys-differ").contains("`right` by fields(day, id)"));
    let of_rows = join("!long 1", "input.id", "[id, day]").replace("from: right", "from: rows");
    let report = on_text("check", &of_rows, &[]).1;
    let wanted = "`id` of `left` is the Long 1 and `id` of `rows` is the Integer 1";
    assert!(message(&report, "join-keys-differ").contains(wanted), "{report:#}");
}

#[test]
fn a_run_shows_the_types_that_code_emits() {
    let alarms_of = |left_id, right_id| {
        alarms(&on_text("run", &join(left_id, right_id, "[id, day]"), &["--seed", "0"]).1)
    };
    assert_eq!(alarms_of("!long 1", "input.id"), ["join-keys-differ at join"]);
    assert_eq!(alarms_of("1", "input.id.to_string()"), ["join-keys-differ at join"]);
    assert_eq!(alarms_of("null, mon], [!long 1", "input.id"), ["join-keys-differ at join"]);
    assert!(alarms_of("1", "input.id").is_empty());
    assert!(alarms_of("null", "input.id").is_empty());
}
