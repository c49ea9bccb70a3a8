//! Spouts that act like a durable queue of rows.

mod bytes;
mod column;
mod files;
mod json;
mod parser;
mod record;
mod row_set;
mod rows;
mod spout;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod topic;

use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use itertools::Itertools;
use strum::IntoEnumIterator;

pub(crate) use bytes::{DataFile, FileError};
use column::ColumnType;
pub(crate) use files::{DataFiles, Folder};
pub(crate) use parser::{FileRequest, parse};
pub(crate) use rows::{Chunk, Columns, OpenFile};
use rows::{RowFile, Rows};
use spout::DataSpout;
pub(crate) use text::{decode, encoding_of};
pub(crate) use topic::record_of;

use super::behaviour::{Data, Row, RowSource, Times};
use super::error::{BehaviourError, unknown};
use super::outlet::{declare_default, main_stream, unless_default};
use super::script::Generator;
use crate::topology::{Component, Factory, Values};

/// So many mistaken rows have one cause.
const MAX_ROW_ERRORS: usize = 10;

/// The factory of a data spout. A file's own field names are declared if there are no others.
pub(super) fn build(
    data: &Data,
    spout: &mut Component,
    files: &dyn DataFiles,
) -> Result<Factory, Vec<BehaviourError>> {
    data.check_rate()?;
    let rows = match &data.source {
        RowSource::Values(rows) => listed(rows, spout)?,
        RowSource::Generate { count, values } => {
            let fields = &main_stream(spout, &["generate"])?.fields;
            let generator = Generator::compile(values, fields, *count)
                .map_err(|error| error.under(&["generate", "values"]))?;
            Rows::Generated { count: *count, generator: Arc::new(generator) }
        }
        RowSource::File(path) => {
            let (file, Columns { fields, .. }) = open(path, data, spout, files)?;
            declare_default(spout, &fields);
            Rows::File { chunk: Arc::clone(&file.first), file: Arc::new(file) }
        }
    };
    let main = main_stream(spout, &[]).ok().map(|stream| stream.id.clone());
    let stream = main.as_deref().and_then(unless_default);
    (spout.rate, spout.first_rows) = (data.rate, first_rows(rows.clone(), main));
    Ok(Factory::spout(DataSpout::new(rows, data.clone(), stream)))
}

fn first_rows(mut rows: Rows, main: Option<String>) -> Vec<(String, Values)> {
    if let Rows::Listed(rows) = &rows {
        let stream = |row: &Row| row.stream.clone().or(main.clone());
        let firsts = rows.iter().unique_by(|row| &row.stream);
        return firsts.filter_map(|row| Some((stream(row)?, row.values.clone()))).collect();
    }
    let first =
        rows.locate(0, Times::Exactly(1)).ok().flatten().and_then(|it| rows.values(it).ok());
    main.zip(first).into_iter().collect()
}

fn listed(rows: &Arc<[Row]>, spout: &Component) -> Result<Rows, Vec<BehaviourError>> {
    if rows.iter().any(|row| row.stream.is_none()) {
        main_stream(spout, &["values"])?;
    }
    let check = |(at, row): (usize, &Row)| {
        let at = at.to_string();
        let stream = match &row.stream {
            None => main_stream(spout, &[]).ok()?,
            Some(id) if let Some(stream) = spout.stream(id) => stream,
            Some(id) => {
                let streams = spout.streams.iter().map(|stream| &stream.id);
                return Some(unknown(&["values", &at, "stream"], "stream", id, streams));
            }
        };
        (row.values.len() != stream.fields.len()).then(|| {
            let (found, wanted) = (row.values.len(), stream.fields.len());
            let (id, fields) = (&stream.id, stream.fields.join(", "));
            let message =
                format!("stream `{id}` takes {wanted} ({fields}), but this row has {found}");
            BehaviourError::at(&["values", &at], message)
                .help("give one value for each field, and quote text that holds a comma")
        })
    };
    let errors: Vec<_> = rows.iter().enumerate().filter_map(check).take(MAX_ROW_ERRORS).collect();
    if errors.is_empty() { Ok(Rows::Listed(Arc::clone(rows))) } else { Err(errors) }
}

impl Data {
    fn check_rate(&self) -> Result<(), BehaviourError> {
        if self.rate.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
            let error = BehaviourError::at(&["rate"], "the rate must be above zero");
            return Err(error.help("give tuples a second, or leave `rate` out for full speed"));
        }
        Ok(())
    }

    /// Replaces a file by its rows, for a cluster, which cannot read them from a trace.
    pub(crate) fn list_file_rows(
        &mut self,
        spout: &Component,
        files: &dyn DataFiles,
    ) -> Result<(), BehaviourError> {
        let RowSource::File(path) = &self.source else { return Ok(()) };
        let ((file, _), mut rows) = (open(path, self, spout, files)?, Vec::new());
        while let Some(chunk) = file.chunk_of(rows.len() as u64).map_err(unreadable(path))? {
            let values = (rows.len() as u64..).map_while(|row| chunk.row(row));
            rows.extend(values.map(|values| Row { values: values.into(), ..Row::default() }));
        }
        self.source = RowSource::Values(rows.into());
        Ok(())
    }
}

/// A spout's file, and its columns.
fn open(
    path: &Path,
    Data { types, encoding, .. }: &Data,
    spout: &Component,
    files: &dyn DataFiles,
) -> Result<(RowFile, Columns), BehaviourError> {
    let parse_type = |(field, name): &(String, String)| {
        let holds = name.parse().map(|holds| (field.clone(), holds));
        holds.map_err(|_| unknown(&["types", field], "type", name, ColumnType::iter()))
    };
    let types: Vec<_> = types.iter().map(parse_type).collect::<Result<_, _>>()?;
    let encoding = encoding.as_deref().map_or(Ok(UTF_8), named_encoding)?;
    let fields = match spout.streams.is_empty() {
        true => None,
        false => Some(&main_stream(spout, &["file"])?.fields[..]),
    };
    let request = FileRequest { spout: &spout.id, path, fields, types: &types, encoding };
    let file = files.rows(&request).map_err(unreadable(path))?;
    let columns = file.columns.clone();
    let Columns { fields, is_table, .. } = &columns;
    if let Some((field, _)) = types.iter().find(|(field, _)| !fields.contains(field)) {
        return Err(unknown(&["types", field], "field", field, fields));
    }
    if !types.is_empty() && !is_table {
        return Err(BehaviourError::at(&["types"], "only .csv and .tsv files take `types`"));
    }
    Ok((RowFile::new(path.display().to_string(), file).map_err(unreadable(path))?, columns))
}

fn unreadable(path: &Path) -> impl Fn(FileError) -> BehaviourError {
    |error| {
        let message = error.describe(&path.display().to_string());
        BehaviourError { help: error.help, ..BehaviourError::at(&["file"], message) }
    }
}

fn named_encoding(label: &str) -> Result<&'static Encoding, BehaviourError> {
    // UTF-16 counts as UTF-8 here, since a file shows by itself which it is.
    let known = Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding);
    known.filter(|&known| known == UTF_8 || known.is_single_byte()).ok_or_else(|| {
        BehaviourError::at(&["encoding"], format!("cannot read the encoding `{label}`")).help(
            "name one with a byte for each character, such as windows-1252, iso-8859-2 or \
             macintosh; UTF-8 and UTF-16 need no `encoding`",
        )
    })
}
