use std::path::Path;

use serde_json::json;

use super::{Launch, Origin, import, toolchain};
use crate::components::harness::{BoltHarness, fan_in};

fn hosted(class: &str, arguments: serde_json::Value) -> BoltHarness {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/jvm");
    let jars = [vec![tools.join("topologies.jar")], toolchain::jars_in(&tools.join("storm/lib"))];
    let bolt = json!({"id": "it", "className": class, "constructorArgs": arguments});
    let origin = Origin::Flux { definition: json!({"bolts": [bolt]}), groupings: Vec::new() };
    let imported = import(&Launch { jars: jars.concat(), ..Launch::default() }, &origin).unwrap();
    assert!(imported.code.serialized("it").unwrap().starts_with(&[0xac, 0xed]));
    let mut topology = fan_in(&[("a", &["word"])], &["word", "count"]);
    topology.components[1].factory = imported.topology.components[0].factory.clone();
    BoltHarness::of(topology, "it").unwrap()
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn simple_fields_are_the_state_and_printed_lines_the_log() {
    let mut count = hosted("acme.Parts$Count", json!([]));
    count.send("a", json!(["dog"]));
    assert_eq!(count.send("a", json!(["dog"])), [r#"["dog", 2] ^2"#, "ack 2"]);
    assert_eq!(count.state(), json!({"counts": {"dog": 2}}));

    let mut holder = hosted("acme.Parts$Act", json!(["tick"]));
    holder.send("a", json!(["é"]));
    assert_eq!(holder.state(), json!({"deed": "tick", "held": [["é"]]}));

    let mut printer = hosted("acme.Parts$Sink", json!([]));
    assert_eq!(printer.send("a", json!(["é"])), [r#"Log(Info, "[é]")"#, "ack 1"]);
}
