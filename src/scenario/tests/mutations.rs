//! Sound files with their parts swapped at random: each is refused or loads, and none panics.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;

use super::{rebuilt, seeded, summary};
use crate::scenario::yaml::{self, Node};
use crate::scenario::{BUNDLED, LoadOptions, Scenario};

const FLUX: &str = r#"
name: mutant
config: {topology.workers: 2, topology.message.timeout.secs: 30}
components:
  - {id: span, className: org.apache.storm.topology.base.BaseWindowedBolt$Duration, constructorArgs: [5, SECONDS]}
spouts:
  - {id: words, className: org.apache.storm.testing.TestWordSpout, parallelism: 2}
  - {id: kafka, className: org.apache.storm.kafka.spout.KafkaSpout, numTasks: 4}
bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[splitter], [word]]
    configMethods: [{name: setNamedStream, args: [s, [a]]}, {name: addComponentConfig, args: [k, 1]}]
  - {id: window, className: a.B, configMethods: [{name: withTumblingWindow, args: [ref: span]}]}
streams:
  - {from: words, to: split, grouping: {type: FIELDS, args: [word]}}
  - {from: kafka, to: window, grouping: {type: CUSTOM, customClass: {className: a.C}}}
  - {from: window, to: split, grouping: {type: DIRECT, streamId: back}}
"#;
const ODDITIES: &str = r#"[~, "", [], {}, [[]], [~], 0, -1, 1.10, .nan, 1e30, 18446744073709551615,
    !long 1, 876000h, 0s, forever, __system, "é\n", {min: 1}, {values: []}, {"": ~}]"#;

fn parts(text: &str) -> (Node, Vec<Node>) {
    let mut root = yaml::parse(text, 0).expect("it is YAML").root;
    let mut parts = Vec::new();
    root.visit_mut(&mut |node| parts.push(node.clone()));
    (root, parts)
}

fn mutant(text: &str, swaps: &[(Index, Index, bool)]) -> String {
    let ((mut root, own), (_, odd)) = (parts(text), parts(ODDITIES));
    for (target, source, is_odd) in swaps {
        let mut countdown = Some(target.index(own.len()));
        root.visit_mut(&mut |node| {
            if countdown == Some(0) {
                *node = source.get(if *is_odd { &odd } else { &own }).clone();
            }
            countdown = countdown.and_then(|left| left.checked_sub(1));
        });
    }
    serde_yaml::to_string(&root.to_yaml()).expect("it can be written")
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_mutant_is_refused_with_a_reason_or_survives_the_round_trip(
        bundled in proptest::option::weighted(0.7, any::<Index>()),
        swaps in proptest::collection::vec(any::<(Index, Index, bool)>(), 1..3),
    ) {
        let text = mutant(bundled.map_or(FLUX, |index| index.get(BUNDLED).text), &swaps);
        match Scenario::parse_with(&text, Path::new("mutant.yaml"), &LoadOptions::default()) {
            Ok(scenario) => prop_assert_eq!(summary(&rebuilt(&scenario)), summary(&scenario), "{}", text),
            Err(error) => prop_assert!(error.to_string().contains("--> mutant.yaml"), "{}\n{}", error, text),
        }
    }
}
