//! Every case that was computed with the real Flink and Storm classes.

use serde_json::{Value as Json, json};

use super::*;
use crate::plan::key_hash::KeyGroup;
use crate::plan::layout::Wiring;
use crate::plan::runtimes::java_order::{self, DEFAULT_CAPACITY, through_maps};
use crate::plan::{KeyHash, NodeIx, Shape, diagram};
use crate::topology::{Value, java_string_hash};

fn cases(file: &str, expected: usize) -> Vec<Json> {
    let path = format!("{}/tests/fixtures/vectors/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).expect("the fixture exists");
    let cases: Vec<Json> = serde_json::from_str(&text).expect("the fixture is JSON");
    assert_eq!(cases.len(), expected);
    cases
}

fn read<T: serde::de::DeserializeOwned>(json: &Json) -> T {
    T::deserialize(json).expect("the fixture has this type here")
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn input(json: &Json) -> Input {
    use Grouping::{All, Direct, Fields, Global, LocalOrShuffle, Shuffle};
    let fields = Fields(items(&json["fields"]).iter().map(read).collect());
    let known = [Shuffle, fields, All, Global, Grouping::None, Direct, LocalOrShuffle];
    let grouping = known.into_iter().find(|it| json["grouping"] == it.name()).expect("a grouping");
    Input { from: read(&json["component"]), stream: read(&json["stream"]), grouping }
}

fn component(json: &Json) -> Component {
    let (id, hint) =
        (read::<String>(&json["id"]), json["parallelism"].as_u64().unwrap_or(1) as usize);
    let stream =
        |it: &Json| Stream { id: read(&it["id"]), fields: read(&it["fields"]), direct: false };
    Component {
        streams: items(&json["streams"]).iter().map(stream).collect(),
        inputs: items(&json["inputs"]).iter().map(input).collect(),
        ..if json["kind"] == "spout" { spout(&id, hint) } else { bolt(&id, hint, &[]) }
    }
}

fn chained_edges(drawn: &Diagram) -> Json {
    let chained = drawn.edges.iter().filter(|edge| edge.chained).map(|edge| &drawn.nodes[edge.to]);
    chained.map(|map| json!([drawn.nodes[map.component].flink_id, map.flink_id])).collect()
}

fn map_streams(drawn: &Diagram) -> Json {
    let into_maps = drawn.edges.iter().filter(|edge| drawn.nodes[edge.to].shape == Shape::Map);
    let entries = into_maps.map(|edge| {
        let id = drawn.nodes[edge.to].flink_id.expect("a map has an id");
        (id.to_string(), edge.selection.trim_start_matches("select(").trim_end_matches(')'))
    });
    entries.collect()
}

#[test]
fn plans_and_refusals_are_flinks() {
    for case in cases("plans.json", 24) {
        let name = &case["name"];
        let topology = topology(items(&case["components"]).iter().map(component));
        let drawn = diagram(&topology, Runtime::Flink);
        match build(&topology, Runtime::Flink) {
            Err(refused) => {
                assert_eq!(case["refused"], refused.refusals[0].cause.exception(), "{name}")
            }
            Ok(plan) => {
                assert_eq!(json!({"nodes": drawn.flink_nodes()}), case["plan"], "{name}");
                assert_eq!(chained_edges(&drawn), case["chained_edges"], "{name}");
                assert_eq!(map_streams(&drawn), case["map_streams"], "{name}");
                let subtasks = items(&case["plan"]["nodes"])
                    .iter()
                    .map(|it| read::<usize>(&it["parallelism"]));
                assert_eq!(plan.tasks.len(), subtasks.sum::<usize>(), "{name}");
            }
        }
    }
}

#[test]
fn components_take_ids_and_turns_in_javas_order() {
    for case in cases("hashmap-order.json", 34) {
        let ids: Vec<String> = read(&case["ids"]);
        let plain = through_maps(&ids, &[DEFAULT_CAPACITY], |id| java_string_hash(id));
        assert_eq!(json!(plain), case["plain_hashmap_order"]);

        let drawn = diagram(&topology(ids.iter().map(|id| bolt(id, 1, &[]))), Runtime::Flink);
        let by_task: Vec<String> = drawn.tables.task_to_component.into_values().collect();
        assert_eq!(json!(by_task), case["order"]);
        let sweeps = drawn.sweeps.expect("a translation has sweeps");
        let visited: Vec<&str> = sweeps.visits(1).map(|visit| &*ids[visit.component]).collect();
        assert_eq!(json!(visited), case["translation_order"]);
    }
}

#[test]
fn inputs_merge_in_javas_order() {
    for case in cases("merge-order.json", 24) {
        let inputs = items(&case["inputs"]).iter().map(input).collect();
        let topology = topology([Component { inputs, ..bolt("merger", 1, &[]) }]);
        let wiring = Wiring::of(&topology, Default::default());
        let (_, merged) = java_order::inputs(&wiring, NodeIx::new(0));
        let order: Vec<&str> = merged.iter().map(|&at| &*wiring.subscriptions[at].from).collect();
        assert_eq!(json!(order), case["order"]);
    }
}

fn typed_value(json: &Json) -> Value {
    let value = json.as_object().and_then(|it| it.values().next()).expect("one entry");
    json["long"].as_i64().map_or_else(|| Value::from_json(value), Value::Long)
}

#[test]
fn keys_land_where_flink_and_storm_put_them() {
    for case in cases("placement.json", 119) {
        let values: Vec<Value> = items(&case["key"]).iter().map(typed_value).collect();
        let (key, tasks) = (Vec::from_iter(0..values.len()), read(&case["parallelism"]));
        assert_eq!(KeyHash::Storm.place(&values, &key, tasks), Some(read(&case["storm_index"])));
        let flink = KeyHash::Flink.explain(&values, &key, tasks);
        let key_group = KeyGroup {
            murmur: read(&case["flink_murmur"]),
            group: read(&case["flink_key_group"]),
            groups: read(&case["flink_max_parallelism"]),
        };
        assert_eq!(case["flink_key_hash"], flink.hash, "{case}");
        assert_eq!(flink.key_group, Some(key_group), "{case}");
        assert_eq!(flink.index, Some(read(&case["flink_subtask"])), "{case}");
    }
}
