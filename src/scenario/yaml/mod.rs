//! YAML that remembers where everything was written.

mod node;
mod parse;
mod script;
mod write;

pub(super) use node::{Kind, Node, Pair, Style};
pub(super) use parse::{Document, parse, parse_stored};
pub(super) use script::{first_line, locate_in_script};
pub(super) use write::quoted;
