//! Reads fields by name, looking each name up once per input stream.

use std::ptr;

use crate::topology::{StreamSchema, Tuple, TupleError, Value, Values};

#[derive(Clone, Debug)]
pub(super) struct Projection {
    names: Vec<String>,
    positions: Vec<(&'static StreamSchema, Vec<usize>)>,
}

impl Projection {
    pub fn new(names: &[String]) -> Self {
        Self { names: names.to_vec(), positions: Vec::new() }
    }

    #[inline(always)]
    fn positions(&mut self, input: &Tuple) -> Result<&[usize], TupleError> {
        if !self.positions.first().is_some_and(|(of, _)| ptr::eq(*of, input.schema)) {
            self.switch_stream(input)?;
        }
        Ok(&self.positions[0].1)
    }

    /// Brings the positions in the stream of `input` to the front.
    #[inline(never)]
    fn switch_stream(&mut self, input: &Tuple) -> Result<(), TupleError> {
        let known = self.positions.iter().position(|(of, _)| ptr::eq(*of, input.schema));
        if known.is_none() {
            let mut positions = Vec::new();
            for name in &self.names {
                input.value(name)?;
                positions.extend(input.fields().iter().position(|field| field == name));
            }
            self.positions.push((input.schema, positions));
        }
        let at = known.unwrap_or(self.positions.len() - 1);
        self.positions.swap(0, at);
        Ok(())
    }

    /// The value of the only field.
    #[inline(always)]
    pub fn one<'t>(&mut self, input: &'t Tuple) -> Result<&'t Value, TupleError> {
        Ok(&input.values[self.positions(input)?[0]])
    }

    pub fn all(&mut self, input: &Tuple) -> Result<Values, TupleError> {
        Ok(self.positions(input)?.iter().map(|&at| input.values[at].clone()).collect())
    }
}
