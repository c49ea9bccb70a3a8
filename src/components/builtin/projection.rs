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

    #[inline]
    fn positions(&mut self, input: &Tuple) -> Result<&[usize], TupleError> {
        let known = self.positions.iter().position(|(of, _)| ptr::eq(*of, input.schema));
        let at = match known {
            Some(at) => at,
            None => self.learn(input)?,
        };
        Ok(&self.positions[at].1)
    }

    #[cold]
    fn learn(&mut self, input: &Tuple) -> Result<usize, TupleError> {
        let mut positions = Vec::new();
        for name in &self.names {
            input.value(name)?;
            positions.extend(input.fields().iter().position(|field| field == name));
        }
        self.positions.push((input.schema, positions));
        Ok(self.positions.len() - 1)
    }

    /// The value of the only field.
    #[inline]
    pub fn one<'t>(&mut self, input: &'t Tuple) -> Result<&'t Value, TupleError> {
        Ok(&input.values[self.positions(input)?[0]])
    }

    pub fn all(&mut self, input: &Tuple) -> Result<Values, TupleError> {
        Ok(self.positions(input)?.iter().map(|&at| input.values[at].clone()).collect())
    }
}
