//! CSV and TSV files: finding the header and the delimiter, and reading rows by them.

use super::bytes::FileError;
use super::column::{ColumnSample, ColumnType, is_number, is_word};
use super::record::{Record, RecordReader};
use super::text::{Scanner, find_name, loosely};
use crate::components::error::{nearest, shortened};
use crate::topology::Value;

const DELIMITERS: [u8; 4] = *b",\t;|";
/// How far down a header may stand, in rows.
const HEADER_SEARCH: usize = 20;

pub(super) struct Table {
    reader: RecordReader,
    header: Vec<String>,
    columns: Vec<Column>,
}

struct Column {
    field: String,
    position: usize,
    holds: ColumnType,
    /// Whether the scenario gave the type.
    stated: bool,
}

/// A row that may be the header, and the place after it.
struct Candidate<'a> {
    delimiter: u8,
    record: Record<'a>,
    after: Scanner<'a>,
}

impl Table {
    /// Reads the header, and learns the types of the columns from the rest of the chunk.
    pub fn open(
        scanner: &mut Scanner<'_>,
        usual_delimiter: u8,
        fields: Option<&[String]>,
        types: &[(String, ColumnType)],
    ) -> Result<Self, FileError> {
        let Candidate { delimiter, record, after } =
            find_header(*scanner, usual_delimiter, fields)?;
        *scanner = after;
        let header: Vec<_> = record.cells[..record.width()].iter().map(|c| c.to_string()).collect();
        let named: Vec<_> = header.iter().filter(|name| !name.is_empty()).cloned().collect();
        let mut columns = Vec::new();
        for field in fields.unwrap_or(&named) {
            let position = position_of(field, &header, record.line)?;
            let stated = types.iter().find(|(name, _)| name == field).map(|(_, holds)| *holds);
            let (holds, stated) = (stated.unwrap_or(ColumnType::Text), stated.is_some());
            columns.push(Column { field: field.clone(), position, holds, stated });
        }
        let mut table = Self { reader: RecordReader::new(delimiter), header, columns };
        table.learn_types(after, fields.is_none())?;
        Ok(table)
    }

    pub fn fields(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.field.clone()).collect()
    }

    fn learn_types(&mut self, mut scanner: Scanner<'_>, is_guessed: bool) -> Result<(), FileError> {
        let mut samples = vec![ColumnSample::default(); self.columns.len()];
        let mut first = None;
        while let Some(record) = self.read_record(&mut scanner)? {
            first.get_or_insert_with(|| record.clone());
            for (column, sample) in self.columns.iter().zip(&mut samples) {
                sample.add(record.line, &record.cells[column.position]);
            }
        }
        let all_words =
            |row: &Record<'_>| row.cells[..row.width()].iter().all(|cell| is_word(cell));
        let is_headed = |(column, sample): &(&Column, &ColumnSample)| {
            !column.stated && sample.is_numbers_but_one_word()
        };
        if let Some(row) = first.filter(|row| is_guessed && row.width() > 1 && all_words(row))
            && let Some((column, _)) = self.columns.iter().zip(&samples).find(is_headed)
        {
            return Err(column.refuse_first_row(&row));
        }
        let (switches, delimiter) = (scanner.switches, self.reader.delimiter);
        // Semicolons come from the countries that write 1.234,5, and commas from those that do not.
        // Any other delimiter leaves it to the other columns.
        let doubts_points = delimiter == b';'
            || switches.doubts_points
                && (samples.iter().any(ColumnSample::proves_decimal_commas)
                    || delimiter != b','
                        && !samples.iter().any(ColumnSample::proves_decimal_points));
        for (column, sample) in self.columns.iter_mut().zip(&samples) {
            if !column.stated {
                let inferred = sample.inferred_type(doubts_points, switches.knows_missing_marks);
                column.holds = inferred.map_err(|(line, cell)| column.doubt(&cell, line))?;
            } else if column.holds == ColumnType::Double && sample.has_decimal_commas() {
                column.holds = ColumnType::DecimalComma;
            }
        }
        Ok(())
    }

    fn read_record<'a>(
        &mut self,
        scanner: &mut Scanner<'a>,
    ) -> Result<Option<Record<'a>>, FileError> {
        let Some(record) = self.reader.read(scanner)? else { return Ok(None) };
        let wanted = self.header.len();
        let found = if record.width() > wanted { record.width() } else { record.cells.len() };
        if record.width() > wanted || found < wanted {
            let header = shortened(&self.header.join(", "));
            let message = format!("the header ({header}) is {wanted} wide, and this row {found}");
            let help = match found > wanted {
                true => "quote cells that hold the delimiter; under a title, declare `fields`",
                false => "give each row all of its cells, and remove notes and comments",
            };
            return Err(FileError::on(record.line, message, help));
        }
        if wanted > 1 && self.header.iter().zip(&record.cells).all(|(name, cell)| name == cell) {
            return Err(FileError::on(record.line, "the header is repeated", "remove this line"));
        }
        Ok(Some(record))
    }

    /// Appends the values of the next row. False if the chunk holds no further whole row.
    pub fn read_row(
        &mut self,
        scanner: &mut Scanner<'_>,
        values: &mut Vec<Value>,
    ) -> Result<bool, FileError> {
        let Some(record) = self.read_record(scanner)? else { return Ok(false) };
        for column in &self.columns {
            let cell = &record.cells[column.position];
            let value = column.holds.read(cell);
            let value = value.filter(|_| column.stated || column.holds.suits(cell));
            values.push(value.ok_or_else(|| column.refuse(cell, record.line))?);
        }
        Ok(true)
    }
}

impl Column {
    fn doubt(&self, cell: &str, line: u64) -> FileError {
        let field = &self.field;
        let help = format!(
            "write thousands without a separator; for a fraction, give the spout `types: {{{field}: double}}`"
        );
        FileError::on(line, format!("`{cell}` in `{field}` may be thousands or a fraction"), help)
    }

    /// For a row of words above a column of numbers.
    fn refuse_first_row(&self, row: &Record<'_>) -> FileError {
        let (field, cell) = (&self.field, &row.cells[self.position]);
        let is_name = cell.starts_with(char::is_alphabetic) && cell.parse::<f64>().is_err();
        let message = match is_name {
            true => format!(
                "this row looks like a second header, with `{}` above numbers",
                shortened(cell)
            ),
            false => format!("`{field}` holds numbers, but here it is `{}`", shortened(cell)),
        };
        let help = format!(
            "write a number, leave it empty for null, or give the spout `types: {{{field}: text}}`; \
             if this row is the header, under a title, declare `fields`"
        );
        FileError::on(row.line, message, help)
    }

    fn refuse(&self, cell: &str, line: u64) -> FileError {
        let (field, holds, cell) = (&self.field, self.holds.plural(), shortened(cell));
        let wanted =
            if self.holds == ColumnType::Integer && is_number(&cell) { "double" } else { "text" };
        let help = format!(
            "write it plainly, leave it empty for null, or give the spout `types: {{{field}: {wanted}}}`"
        );
        FileError::on(line, format!("`{field}` holds {holds}, but here it is `{cell}`"), help)
    }
}

fn position_of(field: &str, header: &[String], line: u64) -> Result<usize, FileError> {
    let Some(position) = find_name(header, field) else {
        let message =
            format!("no column `{field}` in the header ({})", shortened(&header.join(", ")));
        let help = nearest(field, header)
            .unwrap_or_else(|| "the header must name each of the spout's `fields`".into());
        return Err(FileError::on(line, message, help));
    };
    let exact = header[position] == field;
    let alike = |name: &String| if exact { name == field } else { loosely(name) == loosely(field) };
    if header[position + 1..].iter().any(alike) {
        return Err(FileError::on(line, format!("two columns are called `{field}`"), "rename one"));
    }
    Ok(position)
}

/// The first rows as one delimiter splits them, up to any fault.
fn top_rows(mut scanner: Scanner<'_>, delimiter: u8) -> Vec<Candidate<'_>> {
    let mut reader = RecordReader::new(delimiter);
    let next =
        || Some(Candidate { delimiter, record: reader.read(&mut scanner).ok()??, after: scanner });
    std::iter::from_fn(next).take(2 * HEADER_SEARCH).collect()
}

fn find_header<'a>(
    mut scanner: Scanner<'a>,
    usual_delimiter: u8,
    fields: Option<&[String]>,
) -> Result<Candidate<'a>, FileError> {
    let mut delimiters = vec![usual_delimiter];
    delimiters.extend(DELIMITERS.iter().filter(|&&delimiter| delimiter != usual_delimiter));
    // Excel's own way of naming the delimiter.
    let mut ahead = scanner;
    if let Some(&[b's', b'e', b'p', b'=', named]) = ahead.next_line().map(|(_, l)| l.as_bytes()) {
        (delimiters, scanner) = (vec![named], ahead);
    }
    let mut readings: Vec<_> = delimiters.iter().map(|&each| top_rows(scanner, each)).collect();
    let names_all = |row: &Candidate<'_>| {
        fields.is_some_and(|all| all.iter().all(|f| find_name(&row.record.cells, f).is_some()))
    };
    let by_name = readings.iter().enumerate().filter_map(|(reading, rows)| {
        Some((rows.iter().take(HEADER_SEARCH).position(names_all)?, reading))
    });
    let by_shape = || {
        let splits = |(reading, rows): (usize, &Vec<Candidate<'_>>)| {
            let row = header_by_shape(rows);
            (rows.get(row)?.record.width() > 1).then_some((row, reading))
        };
        readings.iter().enumerate().filter_map(splits).min().unwrap_or((0, 0))
    };
    let (row, reading) = by_name.min().unwrap_or_else(by_shape);
    // Otherwise each line of a table with another delimiter would pass for one cell.
    if scanner.switches.strict_data_files
        && fields.is_none()
        && readings[reading].get(row).is_some_and(|header| header.record.width() == 1)
        && let Some(line) = readings.iter().find_map(|rows| header_under_title(rows))
        && readings[reading].iter().all(|row| row.record.width() == 1)
    {
        let help = "if it is, declare `fields`, or leave a blank line under the title";
        return Err(FileError::on(line, "this row looks like the header, under a title", help));
    }
    let Some(header) = readings.swap_remove(reading).into_iter().nth(row) else {
        RecordReader::new(delimiters[0]).read(&mut scanner)?;
        let help = "begin with a line that names the fields";
        return Err(FileError::on(1, "there is no header", help));
    };
    match header.record.cells.iter().find(|cell| fields.is_none() && is_number(cell)) {
        Some(number) => Err(FileError::on(
            header.record.line,
            format!("the header should name the fields, but holds the number {number}"),
            "add a header; if there is one under a title, declare `fields`",
        )),
        None => Ok(header),
    }
}

/// The first row as wide as most, if what stands above it is clearly no header; otherwise 0.
fn header_by_shape(rows: &[Candidate<'_>]) -> usize {
    let widths = || rows.iter().map(|row| row.record.width());
    let usual = widths().max_by_key(|&width| (widths().filter(|&w| w == width).count(), width));
    let Some(row @ 1..) = widths().position(|width| Some(width) >= usual) else { return 0 };
    let set_apart = rows[row].record.line > rows[row - 1].after.line;
    let is_comment = |above: &Candidate<'_>| above.record.cells[0].starts_with('#');
    if set_apart || rows[..row].iter().all(is_comment) { row } else { 0 }
}

/// The line of a row of words that stands under single cells, and above a column of numbers.
fn header_under_title(rows: &[Candidate<'_>]) -> Option<u64> {
    let first_wide = rows.iter().position(|row| row.record.width() > 1).filter(|&row| row > 0)?;
    let (Candidate { record: header, .. }, body) = rows[first_wide..].split_first()?;
    let holds_numbers = |column: usize| {
        body.iter().all(|row| row.record.cells.get(column).is_some_and(|cell| is_number(cell)))
    };
    let names = &header.cells[..header.width()];
    let is_header = names.iter().all(|name| is_word(name)) && (0..names.len()).any(holds_numbers);
    // A title is not longer than its table.
    (is_header && !body.is_empty() && first_wide <= 1 + body.len()).then_some(header.line)
}
