//! Laying out text, and making users' text safe to print.

use std::ops::Range;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::scenario::steers_terminal;

/// One very long name does not push every other line's columns out of view.
pub(crate) const WIDEST_ALIGNED: usize = 44;

/// Users' text with control characters escaped, so that it cannot steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    let escape =
        |it: char| if steers_terminal(it) { it.escape_debug().to_string() } else { it.into() };
    text.chars().map(escape).collect()
}

/// The same for text that is laid out with line ends and tabs.
pub(crate) fn printable_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Each line printable, after `indent`, and with its line end.
pub(crate) fn indented(indent: &str, text: &str) -> String {
    text.lines().map(|line| format!("{indent}{}\n", printable(line))).collect()
}

/// Lines up printable cells by their width on screen; the `numeric` columns to the right.
pub(crate) fn table<const N: usize>(
    indent: &str,
    rows: impl IntoIterator<Item = [String; N]>,
    numeric: Range<usize>,
) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].width());
        widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let gap = " ".repeat(widths[column].saturating_sub(cell.width()));
            if numeric.contains(&column) { gap + cell.as_str() } else { format!("{cell}{gap}") }
        });
        format!("{indent}{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// A path as one would type it.
pub(crate) fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    quoted(&if text.starts_with('-') { format!("./{text}") } else { text.into() })
}

pub(crate) fn quoted(text: &str) -> String {
    let (text, is_plain) =
        (printable(text), |it: char| it.is_alphanumeric() || "/._-+=:,@".contains(it));
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
