//! The type of a table's column: one for all of its cells, and never a guess between two readings.

use crate::topology::Value;

/// What people and their tools write for a value that they do not have.
const MISSING_MARKS: [&str; 12] =
    ["N/A", "#N/A", "NA", "n.a.", "NaN", "null", "\\N", "None", "-", "–", "—", "?"];

/// Named as the `types` key spells it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter, strum::EnumString, strum::AsRefStr,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum ColumnType {
    Text,
    Integer,
    Long,
    Double,
    /// A `Double` written as in `1,5`.
    #[strum(disabled)]
    DecimalComma,
    Boolean,
}

impl ColumnType {
    /// `None` if the cell is not of this type. An empty cell is null, except as text.
    pub fn read(self, cell: &str) -> Option<Value> {
        let plain = cell.trim();
        // Tools that know only one kind of number write 12 as 12.0.
        let whole = || plain.strip_suffix(".0").unwrap_or(plain).parse().ok();
        Some(match self {
            Self::Text => cell.into(),
            _ if plain.is_empty() => Value::Null,
            Self::Integer => Value::integer(whole()?),
            Self::Long => Value::Long(whole()?),
            Self::Double => Value::Double(plain.parse().ok()?),
            Self::DecimalComma if plain.contains('.') => return None,
            Self::DecimalComma => Value::Double(plain.replace(',', ".").parse().ok()?),
            Self::Boolean => match &*plain.to_ascii_lowercase() {
                "true" | "yes" | "on" => Value::Bool(true),
                "false" | "no" | "off" => Value::Bool(false),
                _ => return None,
            },
        })
    }

    /// Whether a cell beyond the sample agrees with the sample, so that `007` never becomes 7.
    pub fn suits(self, cell: &str) -> bool {
        let is_rounded = || cell.trim().parse::<i64>().is_ok_and(|it| it.unsigned_abs() > 1 << 53);
        match self {
            Self::Text => true,
            Self::Double | Self::DecimalComma if is_rounded() => false,
            _ => !matches!(Shape::of(cell), Shape::Code | Shape::Missing | Shape::Word),
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer | Self::Long => "whole numbers",
            Self::Double | Self::DecimalComma => "numbers",
            Self::Boolean => "true or false",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Empty,
    Integer,
    Decimal,
    CommaDecimal,
    /// A number as a spreadsheet shows it, such as `$1,234.50` or `(5)`.
    Formatted,
    /// Digits that are not a quantity, such as `007` or a number too long for a `Long`.
    Code,
    Boolean,
    /// One of the [`MISSING_MARKS`].
    Missing,
    Word,
}

impl Shape {
    fn of(cell: &str) -> Self {
        let cell = cell.trim();
        let digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let unsigned = cell.strip_prefix('-').unwrap_or(cell);
        let padded = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
        match unsigned.split_once(['.', ',']) {
            _ if cell.is_empty() => Self::Empty,
            None if digits(unsigned) && !padded && cell.parse::<i64>().is_ok() => Self::Integer,
            None if digits(cell.trim_start_matches(['+', '-'])) => Self::Code,
            Some((whole, part)) if digits(whole) && digits(part) && cell.contains(',') => {
                Self::CommaDecimal
            }
            _ if !padded && is_decimal(unsigned) => Self::Decimal,
            _ if is_formatted(unsigned) => Self::Formatted,
            _ if ["true", "false"].iter().any(|word| cell.eq_ignore_ascii_case(word)) => {
                Self::Boolean
            }
            _ if MISSING_MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark)) => Self::Missing,
            _ => Self::Word,
        }
    }
}

/// An exponent needs a point or a sign, because `12e3` is as likely a hexadecimal id.
fn is_decimal(text: &str) -> bool {
    text.contains(['.', '-', '+']) && !text.starts_with(['-', '+']) && text.parse::<f64>().is_ok()
}

fn is_formatted(text: &str) -> bool {
    let bare = text.trim_matches(['$', '€', '£', '¥', ' ']);
    let bare = bare.trim_start_matches(['(', '−', '-']).trim_end_matches([')', '-']);
    let groups: Vec<&str> = bare.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let all_digits = |group: &&str| !group.is_empty() && group.chars().all(char::is_numeric);
    let in_thousands = match &groups[..] {
        [_] => true,
        [first, last] => first.len() <= 3 && last.len() == 3 || bare.contains(['.', ',']),
        // Three points are an address, however long its parts.
        [first, middle @ .., _] => {
            first.len() <= 3
                && middle.iter().all(|group| group.len() == 3)
                && bare.matches('.').count() != 3
        }
        [] => false,
    };
    groups.iter().all(all_digits) && in_thousands
}

/// Whether a cell is a number, which a column's name is not.
pub(super) fn is_number(cell: &str) -> bool {
    matches!(Shape::of(cell), Shape::Integer | Shape::Decimal)
}

pub(super) fn is_word(cell: &str) -> bool {
    Shape::of(cell) == Shape::Word
}

/// What the first cells of a column look like.
#[derive(Clone, Default)]
pub(super) struct ColumnSample {
    counts: [usize; 9],
    /// The first cell that has a point or a comma, and its line.
    first_fraction: Option<(u64, String)>,
    /// Whether some point or comma is clearly not there to mark thousands.
    proven_fraction: bool,
}

impl ColumnSample {
    pub fn add(&mut self, line: u64, cell: &str) {
        let shape = Shape::of(cell);
        self.counts[shape as usize] += 1;
        if let (Shape::Decimal | Shape::CommaDecimal, Some((whole, part))) =
            (shape, cell.trim().trim_start_matches('-').split_once(['.', ',']))
        {
            self.proven_fraction |= part.len() != 3 || whole.len() > 3 || whole == "0";
            self.first_fraction.get_or_insert_with(|| (line, cell.to_owned()));
        }
    }

    pub fn is_numbers_but_one_word(&self) -> bool {
        let count = |shape: Shape| self.counts[shape as usize];
        count(Shape::Word) + count(Shape::Missing) == 1
            && count(Shape::Integer) + count(Shape::Decimal) > 0
    }

    pub fn has_decimal_commas(&self) -> bool {
        self.counts[Shape::CommaDecimal as usize] > 0 && self.counts[Shape::Decimal as usize] == 0
    }

    pub fn proves_decimal_commas(&self) -> bool {
        self.has_only_fractions_of(Shape::CommaDecimal)
    }

    pub fn proves_decimal_points(&self) -> bool {
        self.has_only_fractions_of(Shape::Decimal)
    }

    fn has_only_fractions_of(&self, shape: Shape) -> bool {
        let count = |shape: Shape| self.counts[shape as usize];
        let plain = count(Shape::Empty) + count(Shape::Integer);
        self.proven_fraction && count(shape) + plain == self.counts.iter().sum::<usize>()
    }

    /// The type that most cells have; the others are refused as they are read. Fails with a cell
    /// whose point or comma may mark either decimals or thousands.
    pub fn inferred_type(
        &self,
        doubts_points: bool,
        knows_missing_marks: bool,
    ) -> Result<ColumnType, (u64, String)> {
        let count = |shape: Shape| self.counts[shape as usize];
        let fractions = count(Shape::Decimal) + count(Shape::CommaDecimal);
        let numbers = count(Shape::Integer) + fractions + count(Shape::Formatted);
        let says_nothing = knows_missing_marks && count(Shape::Word) == 0;
        let words = count(Shape::Word) + if says_nothing { 0 } else { count(Shape::Missing) };
        if count(Shape::Boolean) > words + numbers {
            return Ok(ColumnType::Boolean);
        }
        if count(Shape::Code) > 0 || numbers <= words + count(Shape::Boolean) {
            return Ok(ColumnType::Text);
        }
        let doubtful = !self.proven_fraction && (doubts_points || self.has_decimal_commas());
        match &self.first_fraction {
            Some(cell) if doubtful => Err(cell.clone()),
            _ if self.has_decimal_commas() => Ok(ColumnType::DecimalComma),
            _ if fractions > 0 => Ok(ColumnType::Double),
            _ => Ok(ColumnType::Integer),
        }
    }
}
