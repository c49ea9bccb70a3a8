use serde_json::{Value as Json, json};

use crate::components::Behaviour;
use crate::components::harness::{self, BoltHarness, fan_in};
use crate::topology::Value;

fn built_in(name: &str, with: Json) -> Behaviour {
    let with = with.as_object().unwrap().iter().map(|(k, v)| (k.clone(), Value::from_json(v)));
    Behaviour::BuiltIn { name: name.into(), with: with.collect() }
}

#[test]
fn split_emits_words_with_a_one_if_two_fields_are_declared() {
    let split = built_in("split", json!({"field": "text"}));
    let mut plain = BoltHarness::new(fan_in(&[("a", &["id", "text"])], &["word"]), &split);
    let words = plain.send("a", json!([1, " my\tdog "]));
    assert_eq!(words, [r#"["my"] ^1"#, r#"["dog"] ^1"#, "ack 1"]);
    assert!(plain.tick().is_empty());
    let mut paired = BoltHarness::new(fan_in(&[("a", &["text"])], &["word", "n"]), &split);
    assert_eq!(paired.send("a", json!(["é"])), [r#"["é", 1] ^1"#, "ack 1"]);
}

#[test]
fn count_finds_its_key_wherever_each_input_has_it() {
    let topology = fan_in(&[("a", &["word", "n"]), ("b", &["n", "word"])], &[]);
    let mut count = BoltHarness::new(topology, &built_in("count", json!({"by": ["word"]})));
    count.send("a", json!(["dog", 1]));
    let before = count.bolt.snapshot().unwrap();
    assert_eq!(count.send("b", json!([1, "dog"])), [r#"["dog", 2] ^2"#, "ack 2"]);
    assert_eq!(count.state(), json!({"dog": 2}));
    assert_eq!(before.state().unwrap().to_json(), json!({"dog": 1}));
}

#[test]
fn count_takes_its_key_from_the_declared_fields() {
    let topology = fan_in(&[("a", &["x", "y", "z"])], &["z", "x", "total"]);
    let mut count = BoltHarness::new(topology, &built_in("count", json!({})));
    count.send("a", json!([1, 2, 3]));
    assert_eq!(count.send("a", json!([1, 9, 3])), ["[3, 1, 2] ^2", "ack 2"]);
}

#[test]
fn batch_flushes_when_full_and_on_a_tick() {
    let batch = built_in("batch", json!({"size": 2}));
    let mut batch = BoltHarness::new(fan_in(&[("a", &["k", "v"])], &["v"]), &batch);
    assert!(batch.send("a", json!(["x", 1])).is_empty());
    assert_eq!(batch.state(), json!({"held": [["x", 1]], "size": 2}));
    assert_eq!(batch.send("a", json!(["y", 2])), ["[1] ^1", "ack 1", "[2] ^2", "ack 2"]);
    batch.send("a", json!(["z", 3]));
    assert_eq!(batch.tick(), ["[3] ^3", "ack 3"]);
}

#[test]
fn join_pairs_the_oldest_of_each_side_and_fails_what_waits_too_long() {
    let topology = fan_in(&[("a", &["id", "age"]), ("b", &["name", "id"])], &[]);
    let mut join = BoltHarness::new(topology, &built_in("join", json!({})));
    join.send("a", json!([1, 30]));
    join.wait_until(10);
    join.send("a", json!([1, 31]));
    assert_eq!(join.send("b", json!(["ann", 1])), [r#"[1, 30, "ann"] ^1 ^3"#, "ack 1", "ack 3"]);
    assert!(join.wait_until(39).is_empty());
    let warning = r#"Log(Warn, "[1, 31] found no partner in time, and is failed")"#;
    assert_eq!(join.wait_until(40), [warning, "fail 2"]);
    join.send("b", json!(["bo", 1]));
    assert_eq!(join.send("a", json!([1, 32]))[0], r#"[1, 32, "bo"] ^5 ^4"#);
    assert_eq!(join.notes.timer, None);
}

#[test]
fn mistakes_name_their_key_and_suggest_a_remedy() {
    let cases = [
        ("splt", json!({}), "use", "did you mean `split`?"),
        ("split", json!({"feild": "text"}), "with.feild", "did you mean `field`?"),
        ("count", json!({"by": ["txet"]}), "with.by", "did you mean `text`?"),
        ("count", json!({"by": ["text"]}), "fields", "declare `fields: [text, count]`"),
        ("batch", json!({}), "use", "add it, as in `with: {size: 100}`"),
    ];
    for (name, with, key, help) in cases {
        let topology = fan_in(&[("a", &["text"])], &["word"]);
        let error = harness::installed(topology, &built_in(name, with), &[]).unwrap_err().remove(0);
        assert_eq!((error.key.join("."), error.help.unwrap()), (key.into(), help.into()));
    }
}
