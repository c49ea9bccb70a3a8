//! `join-keys-differ`: two inputs of a bolt whose keys are meant to meet, and may not.

use itertools::Itertools;

use crate::analysis::show;
use crate::topology::{Component, Finding, FindingCode, Grouping, Input, Topology, Value};

/// What the wiring and the spouts' own rows show.
pub(super) fn findings(topology: &Topology) -> impl Iterator<Item = Finding> {
    let positions = topology.positions();
    topology.components.iter().filter_map(move |bolt| {
        let first_key = |input: &Input| {
            let sender = &topology.components[*positions.get(&*input.from)?];
            let (_, row) = sender.first_rows.iter().find(|it| it.0 == input.stream)?;
            key_of(sender, input, row)
        };
        let (message, remedy) = keyed_inputs(bolt).tuple_combinations().find_map(|(a, b)| {
            order_differs(bolt, a, b)
                .or_else(|| types_differ(bolt, (a, &first_key(a)?), (b, &first_key(b)?)))
        })?;
        Some(Finding::new(FindingCode::JoinKeysDiffer, &bolt.id, message, remedy))
    })
}

pub(in crate::analysis) fn keyed_inputs(bolt: &Component) -> impl Iterator<Item = &Input> + Clone {
    bolt.subscriptions().into_iter().filter(|it| matches!(it.grouping, Grouping::Fields(_)))
}

pub(in crate::analysis) fn key_of(
    sender: &Component,
    input: &Input,
    row: &[Value],
) -> Option<Vec<Value>> {
    let fields = &sender.stream(&input.stream)?.fields;
    let value = |name| row.get(fields.iter().position(|it| it == name)?).cloned();
    input.grouping.key_fields().iter().map(value).collect()
}

fn order_differs(bolt: &Component, a: &Input, b: &Input) -> Option<(String, &'static str)> {
    let (first, second) = (a.grouping.key_fields(), b.grouping.key_fields());
    let message = || {
        format!(
            "`{}` groups `{}` by {} and `{}` by {}. A key's hash depends on the order of its fields, \
             so tuples that belong together go to different tasks, once it has more than one.",
            bolt.id, a.from, a.grouping, b.from, b.grouping
        )
    };
    let is_permuted = first != second && first.iter().sorted().eq(second.iter().sorted());
    is_permuted.then(|| (message(), "List the fields in the same order in both groupings."))
}

/// Each input comes with one of its keys. Fields of other names count only if both hold numbers,
/// since a bolt may well be keyed by unrelated things.
pub(in crate::analysis) fn types_differ(
    bolt: &Component,
    (a, first): (&Input, &[Value]),
    (b, second): (&Input, &[Value]),
) -> Option<(String, &'static str)> {
    let names = a.grouping.key_fields().iter().zip(b.grouping.key_fields());
    let mut fields = names.zip(first.iter().zip(second)).filter(|_| first.len() == second.len());
    let ((name, other_name), (x, y)) = fields.find(|((name, other_name), (x, y))| {
        let are_related = name == other_name || (x.as_f64().is_some() && y.as_f64().is_some());
        are_related
            && x.type_name() != y.type_name()
            && [x, y].iter().all(|it| !matches!(it, Value::Null))
    })?;
    let described = |it: &Value| format!("the {} {}", it.type_name(), show::value(it));
    let message = format!(
        "In the keys of `{}`, `{name}` of `{}` is {} and `{other_name}` of `{}` is {}. Java never \
         takes those for equal, and may hash them to different tasks.",
        bolt.id,
        a.from,
        described(x),
        b.from,
        described(y)
    );
    Some((message, "Convert one of them before it is emitted, so that both have one type."))
}
