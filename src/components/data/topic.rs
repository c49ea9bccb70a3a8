//! The rows of a Kafka topic, from the same sources as a spout's.

use std::path::Path;

use super::{open, unreadable};
use crate::components::script::Generator;
use crate::components::{BehaviourError, Data, DataFiles, Row, RowSource, Times, blank_spout};
use crate::services::{Bytes, Record, TopicRow, TopicRows};
use crate::topology::Value;

/// A topic is held in memory, here and in the JVM.
const MOST_ROWS: u64 = 20_000_000;

impl Data {
    /// Reads or generates one pass of the rows.
    pub(crate) fn topic_rows(
        &self,
        topic: &str,
        partitions: usize,
        files: &dyn DataFiles,
    ) -> Result<TopicRows, BehaviourError> {
        self.check_rate()?;
        let passes = match self.repeat {
            Times::Exactly(passes) => passes,
            Times::Forever => u64::MAX,
        };
        let rows = match &self.source {
            RowSource::Values(rows) => rows.iter().enumerate().map(listed).collect(),
            RowSource::Generate { count, .. } if *count > MOST_ROWS => Err(too_many("generate")),
            RowSource::Generate { count, values } => {
                let key = &["generate", "values"];
                let generator = Generator::compile(values, &["key".into(), "value".into()], *count);
                let generator = generator.map_err(|error| error.under(key))?;
                let generate = |number| match generator.row(number) {
                    Ok(values) => Ok(row_of(&values[0], &values[1], 0)),
                    Err(error) => Err(BehaviourError::at(key, error.to_string())),
                };
                (0..*count).map(generate).collect()
            }
            RowSource::File(path) => self.file_rows(topic, path, files),
        };
        let rows = TopicRows::new(rows?, partitions, passes, self.rate);
        if self.rate.is_none() && rows.len() > MOST_ROWS {
            return Err(too_many("repeat"));
        }
        Ok(rows)
    }

    fn file_rows(
        &self,
        topic: &str,
        path: &Path,
        files: &dyn DataFiles,
    ) -> Result<Vec<TopicRow>, BehaviourError> {
        // A trace keeps a file's rows under the id of their spout.
        let (file, columns) = open(path, self, &blank_spout(&format!("__topic {topic}")), files)?;
        let column = |name: &str| columns.fields.iter().position(|it| it == name);
        let (key, value) = match (columns.fields.len(), column("value")) {
            (_, Some(value)) => (column("key"), Some(value)),
            (1, _) if columns.is_table || !columns.are_named => (None, Some(0)),
            (2, _) if columns.is_table || !columns.are_named => (Some(0), Some(1)),
            _ => (column("key"), None),
        };
        let row = |values: &[Value]| {
            let named = || columns.fields.iter().cloned().zip(values.iter().cloned()).collect();
            let value = value
                .map_or_else(|| Value::Map(std::sync::Arc::new(named())), |at| values[at].clone());
            row_of(key.map_or(&Value::Null, |at| &values[at]), &value, 0)
        };
        let mut rows = Vec::new();
        while let Some(chunk) = file.chunk_of(rows.len() as u64).map_err(unreadable(path))? {
            rows.extend((rows.len() as u64..).map_while(|number| chunk.row(number)).map(row));
            if rows.len() as u64 > MOST_ROWS {
                return Err(too_many("file"));
            }
        }
        Ok(rows)
    }
}

fn listed((at, row): (usize, &Row)) -> Result<TopicRow, BehaviourError> {
    let (at, time) = (at.to_string(), row.time.map_or(0, |it| it.as_micros() as u64));
    match (&row.values[..], &row.stream) {
        (_, Some(_)) => {
            Err(BehaviourError::at(&["values", &at, "stream"], "a topic has no streams"))
        }
        ([key, value], _) => Ok(row_of(key, value, time)),
        (other, _) => {
            let message =
                format!("a record takes 2 values (key, value), but this row has {}", other.len());
            let help = "write `[null, VALUE]` for a record without a key";
            Err(BehaviourError::at(&["values", &at], message).help(help))
        }
    }
}

fn too_many(key: &str) -> BehaviourError {
    BehaviourError::at(&[key], format!("a topic cannot begin with more than {MOST_ROWS} records"))
        .help("`repeat` fewer rows at a `rate`, and end the run with `until`")
}

fn row_of(key: &Value, value: &Value, time: u64) -> TopicRow {
    let Record { key, value, .. } = record_of(key, value);
    TopicRow { key, value, time }
}

pub(crate) fn record_of(key: &Value, value: &Value) -> Record {
    let bytes = |value: &Value| value.to_record_text().map(|it| Bytes::from(it.as_bytes()));
    Record { key: bytes(key), value: bytes(value), ..Record::default() }
}
