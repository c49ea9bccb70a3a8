//! Reads scenarios and Flux files, with positioned errors.
//!
//! Loading has two halves. *Resolving* turns files and flags into one document in the scenario
//! format, whose every value remembers where it was written. *Building* turns that document into
//! a [`Scenario`]. A trace stores the document, and so needs only the second half.

mod build;
mod bundled;
mod describe;
mod error;
mod flux;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod import;
mod infer;
mod java;
mod keys;
mod mentions;
mod mistake;
mod model;
mod objects;
mod overlay;
mod reader;
mod resolve;
mod resolved;
mod schema;
mod secrets;
mod settings;
mod source;
mod starter;
mod submission;
mod template;
#[cfg(test)]
mod tests;
mod yaml;

pub(crate) use bundled::{BUNDLED, Bundled};
pub use error::ScenarioError;
pub(crate) use keys::grouping_named;
use mistake::{MOST_SUGGESTIONS, Mistake, normalize, quoted};
pub(crate) use mistake::{closest, printable, steers_terminal};
pub use model::Scenario;
pub(crate) use model::{LoadOptions, Program, is_topology_file};
pub(crate) use reader::parse_duration;
use reader::{Entry, Reader};
use resolve::Resolver;
pub(crate) use resolved::Resolved;
pub(crate) use schema::json_schema;
use source::{Sources, Span};
pub(crate) use starter::{Started, Starter};
use yaml::{Kind, Node, Pair, Style};
