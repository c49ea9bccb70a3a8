//! A scenario for a topology that only Storm UI's answers describe.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::read::{Figures, Input, Page};
use crate::topology::DEFAULT_STREAM;

/// Every component is assumed, and every stream has one field.
pub(super) fn scenario(page: &Page, inputs: &[Input]) -> String {
    let is_known = |id: &str| page.components.iter().any(|it| it.id == id);
    let inputs = inputs
        .iter()
        .filter(|it| is_known(&it.from) && is_known(&it.to) && !it.stream.starts_with("__"));
    let section = |is_spout: bool| -> IndexMap<&str, Json> {
        let component = |id: &str| {
            let read = inputs.clone().filter(|it| it.from == id);
            let mut streams = IndexMap::<_, _>::from_iter(read.map(|it| (&*it.stream, ["key"])));
            if is_spout && streams.is_empty() {
                streams.insert(DEFAULT_STREAM, ["key"]);
            }
            let own = Vec::from_iter(inputs.clone().filter(|it| it.to == id).map(input));
            if is_spout {
                json!({"streams": streams})
            } else {
                json!({"inputs": own, "streams": streams})
            }
        };
        let components = page.components.iter().filter(|it| it.is_spout == is_spout);
        components.map(|it| (&*it.id, component(&it.id))).collect()
    };
    json!({"name": page.name, "spouts": section(true), "bolts": section(false)}).to_string()
}

fn input(Input { from, stream, grouping, .. }: &Input) -> Json {
    match &**grouping {
        "fields" => {
            json!({"from": from, "stream": stream, "grouping": "fields", "fields": ["key"]})
        }
        "all" | "none" | "local_or_shuffle" => {
            json!({"from": from, "stream": stream, "grouping": grouping})
        }
        // What user code would choose is not known.
        _ => json!({"from": from, "stream": stream}),
    }
}

/// The page has no edges. So each bolt in turn is fed by the component whose emits are nearest to
/// what it executed, which gives it the right rate even where that is not its real sender.
pub(super) fn guess(page: &Page) -> Vec<Input> {
    let (mut placed, mut bolts): (Vec<&Figures>, Vec<&Figures>) =
        page.components.iter().partition(|it| it.is_spout);
    let distance = |from: &Figures, to: &Figures| {
        let sent = if from.is_spout { from.handled } else { from.emitted };
        let steps = ((sent + 1.0) / (to.handled + 1.0)).ln().abs() * 10.0;
        // Only a bolt can stand in with another rate than its own, and only if it gets tuples.
        let is_unfit = if from.is_spout { steps >= 1.0 } else { from.handled == 0.0 };
        // A bolt that emits goes first, so that others can follow it.
        (is_unfit, steps as u64, to.emitted == 0.0)
    };
    let mut inputs = Vec::new();
    while let Some((from, at)) = itertools::iproduct!(placed.iter().rev().copied(), 0..bolts.len())
        .min_by_key(|&(from, at)| distance(from, bolts[at]))
    {
        let to = bolts.remove(at);
        let stream = if from.is_spout { DEFAULT_STREAM.into() } else { format!("to-{}", to.id) };
        inputs.push(Input {
            from: from.id.clone(),
            stream,
            to: to.id.clone(),
            grouping: String::new(),
        });
        placed.push(to);
    }
    inputs
}
