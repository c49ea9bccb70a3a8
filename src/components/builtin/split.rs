//! `split`: a tuple for each word of a text.

use std::iter;

use super::arguments::Arguments;
use super::projection::Projection;
use crate::components::error::{BehaviourError, require_fields};
use crate::components::outlet::{Outlet, declare_default, main_stream};
use crate::components::state;
use crate::topology::{
    Bolt, Component, ComponentResult, Factory, OutputCollector, TopologyContext, Tuple, Value,
};

#[derive(Clone)]
struct Split {
    field: Projection,
    /// `None` is any run of white space.
    separator: Option<String>,
    with_one: bool,
    outlet: Outlet,
}

pub(super) fn build(with: &Arguments<'_>, bolt: &mut Component) -> Result<Factory, BehaviourError> {
    with.allow(&["field", "separator"])?;
    let field = match (with.text("field")?, &with.common_fields()[..]) {
        (Some(field), _) => field,
        (None, [only]) => only.clone(),
        (None, _) => return Err(with.missing("field", "{field: sentence}")),
    };
    let field = [field];
    require_fields(with.inputs, &["with", "field"], &field)?;
    let separator = with.text("separator")?;
    if separator.as_deref() == Some("") {
        let error = BehaviourError::at(&["with", "separator"], "the separator is empty");
        return Err(error.help("leave it out to split at white space"));
    }
    declare_default(bolt, &["word".to_owned()]);
    let stream = main_stream(bolt, &["use"])?;
    if !matches!(stream.fields.len(), 1 | 2) {
        let error = BehaviourError::at(&["fields"], "`split` emits [word] or [word, 1]");
        return Err(error.help("declare one field or two"));
    }
    let (field, with_one) = (Projection::new(&field), stream.fields.len() == 2);
    Ok(Factory::bolt(Split { field, separator, with_one, outlet: Outlet::new(stream) }))
}

/// What `split_ascii_whitespace` gives. It looks at 16 bytes at once, since the end of a loop over
/// each word's bytes is mispredicted nearly every time.
#[inline]
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    let first_space_or_control = |block: &[u8; 16]| {
        let (block, ones) = (u128::from_le_bytes(*block), u128::from_le_bytes([1; 16]));
        let marks = block.wrapping_sub(ones * u128::from(b' ' + 1)) & !block & ones << 7;
        marks.trailing_zeros() as usize / 8
    };
    let pieces = iter::from_fn(move || {
        let bytes = Some(rest.as_bytes()).filter(|bytes| !bytes.is_empty())?;
        let mut end = bytes.first_chunk().map_or(0, first_space_or_control);
        while bytes.get(end).is_some_and(|byte| !byte.is_ascii_whitespace()) {
            end += 1;
        }
        let (word, after) = rest.split_at(end);
        rest = after.get(1..).unwrap_or_default();
        Some(word)
    });
    pieces.filter(|word| !word.is_empty())
}

#[inline(always)]
fn emit(
    outlet: &mut Outlet,
    input: &Tuple,
    word: &str,
    with_one: bool,
    out: &mut OutputCollector<'_>,
) {
    match with_one {
        true => outlet.emit(&[&input.lineage], [word.into(), Value::Int(1)], out),
        false => outlet.emit(&[&input.lineage], [word.into()], out),
    }
}

impl Bolt for Split {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.outlet.prepare(context);
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if input.is_tick() {
            return Ok(());
        }
        let value = self.field.one(input)?;
        let Some(text) = value.as_str() else {
            return Err(
                format!("`split` needs text, but got {value} ({})", value.type_name()).into()
            );
        };
        match &self.separator {
            None => {
                for word in words(text) {
                    emit(&mut self.outlet, input, word, self.with_one, collector);
                }
            }
            Some(separator) => {
                for word in text.split(separator).filter(|word| !word.is_empty()) {
                    emit(&mut self.outlet, input, word, self.with_one, collector);
                }
            }
        }
        collector.ack(input);
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn state(&self) -> Option<Value> {
        Some(state::map([]))
    }
}

#[test]
fn words_are_those_of_the_standard_library() {
    let whole =
        " a  bc\tdéf\r\n! x\0 \u{b} sixteen-bytes-16 y seventeen-bytes17 流式\u{a0}😀\u{c}z\u{7f} ";
    let bounds = || whole.char_indices().map(|(at, _)| at).chain([whole.len()]);
    for (start, end) in bounds().flat_map(|end| bounds().map(move |start| (start, end))) {
        let text = &whole[start.min(end)..end];
        assert!(words(text).eq(text.split_ascii_whitespace()), "{text:?}");
    }
}
