//! The rows of a data spout by their number, repeats included, so that none need be kept for a retry.

use std::sync::Arc;
use std::time::Duration;

use super::row_file::{CachedChunk, RowFile};
use crate::components::behaviour::{Row, Times};
use crate::components::script::Generator;
use crate::topology::{ComponentError, Values};

#[derive(Clone)]
pub(super) enum Rows {
    Listed(Arc<[Row]>),
    Generated { count: u64, generator: Arc<Generator> },
    File { file: Arc<RowFile>, chunk: Arc<CachedChunk> },
}

impl Rows {
    /// Which row of one pass has this number; `None` beyond the last repeat.
    #[inline]
    pub fn locate(&mut self, number: u64, repeat: Times) -> Result<Option<u64>, ComponentError> {
        let length = match self {
            Self::Listed(rows) => rows.len() as u64,
            Self::Generated { count, .. } => *count,
            Self::File { file, chunk } => match file.length() {
                Some(length) => length,
                None if seek(number, file, chunk)? => u64::MAX,
                None => file.length().unwrap_or(0),
            },
        };
        let Some(pass) = number.checked_div(length) else { return Ok(None) };
        let over = matches!(repeat, Times::Exactly(passes) if pass >= passes);
        Ok((!over).then(|| number % length))
    }

    /// The values of a row that [`locate`](Self::locate) gave.
    #[inline]
    pub fn values(&mut self, row: u64) -> Result<Values, ComponentError> {
        match self {
            Self::Listed(rows) => Ok(rows[row as usize].values.clone()),
            Self::Generated { generator, .. } => generator.row(row),
            Self::File { file, chunk } => {
                seek(row, file, chunk)?;
                Ok(chunk.row(row).unwrap_or_default().into())
            }
        }
    }

    #[inline]
    pub fn stream(&self, row: u64) -> Option<&str> {
        self.listed(row)?.stream.as_deref()
    }

    #[inline]
    pub fn time(&self, row: u64) -> Option<Duration> {
        self.listed(row)?.time
    }

    #[inline]
    fn listed(&self, row: u64) -> Option<&Row> {
        match self {
            Self::Listed(rows) => rows.get(row as usize),
            _ => None,
        }
    }
}

/// Makes `chunk` the one that holds `row`, if the file has that row.
#[inline]
fn seek(row: u64, file: &RowFile, chunk: &mut Arc<CachedChunk>) -> Result<bool, ComponentError> {
    if chunk.row(row).is_some() {
        return Ok(true);
    }
    let found = file.chunk_of(row).map_err(|error| match &error.help {
        Some(help) => format!("{}; {help}", error.describe(&file.name)),
        None => error.describe(&file.name),
    })?;
    Ok(found.map(|found| *chunk = found).is_some())
}
