//! Spouts that act like a durable queue of rows.

mod column;
mod files;
mod json_lines;
mod record;
mod row_file;
mod row_set;
mod rows;
mod spout;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;
use std::sync::Arc;

use column::ColumnType;
pub(crate) use files::{DataFile, DataFiles, Folder};
use row_file::RowFile;
use rows::Rows;
use spout::{DataSpout, Settings};
use text::Encoding;

use super::error::unknown;
use super::install::spout_factory;
use super::outlet::{declare_default, main_stream, unless_default};
use super::script::Generator;
use super::{BehaviourError, Data, Row, RowSource};
use crate::topology::{Component, Factory};

/// So many mistaken rows have one cause.
const MAX_ROW_ERRORS: usize = 10;

/// The factory of a data spout. A file's own field names are declared if there are no others.
pub(super) fn build(
    data: &Data,
    spout: &mut Component,
    files: &dyn DataFiles,
) -> Result<Factory, Vec<BehaviourError>> {
    if data.rate.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
        let error = BehaviourError::at(&["rate"], "the rate must be above zero");
        return Err(error.help("give tuples a second, or leave `rate` out for full speed").into());
    }
    let rows = match &data.source {
        RowSource::Values(rows) => listed(rows, spout)?,
        RowSource::Generate { count, values } => {
            let fields = &main_stream(spout, &["generate"])?.fields;
            let generator = Generator::compile(values, fields, *count)
                .map_err(|error| error.under(&["generate", "values"]))?;
            Rows::Generated { count: *count, generator: Arc::new(generator) }
        }
        RowSource::File(path) => from_file(path, data, spout, files)?,
    };
    if !data.types.is_empty() && !matches!(&rows, Rows::File { file, .. } if file.is_table()) {
        return Err(BehaviourError::at(&["types"], "only .csv and .tsv files take `types`").into());
    }
    let stream = main_stream(spout, &[]).ok().and_then(|stream| unless_default(&stream.id));
    let Data { repeat, rate, reliable, retries, .. } = *data;
    Ok(spout_factory(DataSpout::new(rows, Settings { stream, repeat, rate, reliable, retries })))
}

fn listed(rows: &Arc<[Row]>, spout: &Component) -> Result<Rows, Vec<BehaviourError>> {
    if rows.iter().any(|row| row.stream.is_none()) {
        main_stream(spout, &["values"])?;
    }
    let check = |(at, row): (usize, &Row)| {
        let stream = match &row.stream {
            None => main_stream(spout, &[]).ok()?,
            Some(id) => match spout.stream(id) {
                Some(stream) => stream,
                None => {
                    let streams = spout.streams.iter().map(|stream| &stream.id);
                    return Some(unknown(
                        &["values", &at.to_string(), "stream"],
                        "stream",
                        id,
                        streams,
                    ));
                }
            },
        };
        (row.values.len() != stream.fields.len()).then(|| {
            let (found, wanted) = (row.values.len(), stream.fields.len());
            let (id, fields) = (&stream.id, stream.fields.join(", "));
            let message =
                format!("stream `{id}` takes {wanted} ({fields}), but this row has {found}");
            BehaviourError::at(&["values", &at.to_string()], message)
                .help("give one value for each field, and quote text that holds a comma")
        })
    };
    let errors: Vec<_> = rows.iter().enumerate().filter_map(check).take(MAX_ROW_ERRORS).collect();
    if errors.is_empty() { Ok(Rows::Listed(Arc::clone(rows))) } else { Err(errors) }
}

fn from_file(
    path: &Path,
    Data { types, encoding, .. }: &Data,
    spout: &mut Component,
    files: &dyn DataFiles,
) -> Result<Rows, BehaviourError> {
    let name = path.display().to_string();
    let parse_type = |(field, name): &(String, String)| {
        let known = ColumnType::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let refusal = || unknown(&["types", field], "type", name, ColumnType::NAMES.map(|n| n.0));
        known.map(|&(_, holds)| (field.clone(), holds)).ok_or_else(refusal)
    };
    let types: Vec<_> = types.iter().map(parse_type).collect::<Result<_, _>>()?;
    let encoding = encoding.as_deref().map_or(Ok(Encoding::Utf8), |label| {
        Encoding::named(label).ok_or_else(|| {
            BehaviourError::at(&["encoding"], format!("cannot read the encoding `{label}`")).help(
                "name one with a byte for each character, such as windows-1252, iso-8859-2 or \
                 macintosh; UTF-8 and UTF-16 need no `encoding`",
            )
        })
    })?;
    let fields = match spout.streams.is_empty() {
        true => None,
        false => Some(&main_stream(spout, &["file"])?.fields[..]),
    };
    let opened = files.open(path).map_err(|error| {
        BehaviourError::at(&["file"], format!("cannot open {name}: {error}"))
            .help("a relative path starts from the scenario's folder")
    })?;
    let file = RowFile::open(opened, path, fields, &types, encoding, files.are_read_warily())
        .map_err(|problem| BehaviourError {
            help: problem.help.clone(),
            ..BehaviourError::at(&["file"], rows::describe(&name, &problem))
        })?;
    if let Some((field, _)) = types.iter().find(|(field, _)| !file.fields().contains(field)) {
        return Err(unknown(&["types", field], "field", field, file.fields()));
    }
    declare_default(spout, file.fields());
    Ok(Rows::File { name: name.into(), chunk: file.first_chunk(), file: Arc::new(file) })
}
