//! A running hash of what a task did, the same on every machine.

use crate::topology::{Text, Value};

/// What is being hashed, so that an ack never looks like a fail.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Input = 1,
    Emit,
    Ack,
    Fail,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Digest(pub u64);

impl Digest {
    #[inline]
    pub fn word(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word ^ 0x2d35_8dcc_aa6c_78a5) * 0x8bb8_4b93_962e_acc9;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    pub fn operation(&mut self, operation: Operation, subject: u64) {
        self.word(subject ^ (operation as u64) << 61);
    }

    /// An emit on the stream at this position among its component's.
    pub fn emit(&mut self, output: usize, values: &[Value]) {
        self.operation(Operation::Emit, output as u64);
        for value in values {
            self.value(value);
        }
    }

    #[inline]
    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Str(text) => self.text(text),
            Value::Int(number) => self.word(u64::from(*number as u32) << 8 | 2),
            _ => self.uncommon_value(value),
        }
    }

    fn uncommon_value(&mut self, value: &Value) {
        let mut tagged = |tag: u64, word: u64| {
            self.word(tag);
            self.word(word);
        };
        match value {
            Value::Null => tagged(3, 0),
            Value::Bool(flag) => tagged(4, (*flag).into()),
            Value::Long(number) => tagged(5, *number as u64),
            // The bits of a NaN differ between processors.
            Value::Double(number) if number.is_nan() => tagged(6, u64::MAX),
            Value::Double(number) => tagged(6, number.to_bits()),
            // A hash may ignore fields, or be an identity that no seed decides.
            Value::Opaque(object) if !object.view.is_empty() => {
                self.word(10);
                self.text(&object.view.as_str().into());
            }
            Value::Opaque(object) => tagged(7, u64::from(object.hash as u32)),
            Value::List(items) => {
                tagged(8, items.len() as u64);
                items.iter().for_each(|item| self.value(item));
            }
            Value::Map(entries) => {
                tagged(9, entries.len() as u64);
                for (key, value) in entries.iter() {
                    self.text(&key.into());
                    self.value(value);
                }
            }
            Value::Str(_) | Value::Int(_) => self.value(value),
        }
    }

    #[inline]
    fn text(&mut self, text: &Text) {
        text.for_each_block(|length, block| {
            self.word(block as u64 ^ (length as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 1);
            self.word((block >> 64) as u64);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values;

    #[test]
    fn similar_values_hash_apart() {
        let rows: [&[Value]; 10] = [
            &[],
            &values![""],
            &values!["", ""],
            &values!["ab", "c"],
            &values!["a", "bc"],
            &values!["\0"],
            &values![0],
            &values![0_i64],
            &values![0.0],
            &[Value::Null],
        ];
        let digest = |row: &[Value]| {
            let mut digest = Digest::default();
            row.iter().for_each(|value| digest.value(value));
            digest.0
        };
        assert_eq!(std::collections::HashSet::from(rows.map(digest)).len(), rows.len());
    }
}
