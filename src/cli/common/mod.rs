//! What commands share. No command imports another.

mod flags;
mod output;
mod progress;
mod text;

pub(crate) use flags::{Format, ReportArgs, duration};
pub(crate) use output::{Verdict, print, print_json, print_with, remark, unless_unreplayable};
pub(crate) use progress::progress_line;
pub(crate) use text::{
    WIDEST_ALIGNED, indented, printable, printable_lines, quoted, shell_word, table,
};
