//! `split`: a tuple for each word of a text.

use super::arguments::Arguments;
use super::projection::Projection;
use crate::components::factory::bolt_factory;
use crate::components::outlet::{Outlet, declare_default, main_stream};
use crate::components::{BehaviourError, state};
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
    with.require_in_inputs(&["with", "field"], &field)?;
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
    Ok(bolt_factory(Split { field, separator, with_one, outlet: Outlet::new(stream) }))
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
                for word in text.split_ascii_whitespace() {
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
