//! Users' own Java spouts, bolts and groupings, hosted in one JVM and driven by our engine.

mod code;
mod connection;
mod hosted;
mod import;
mod task;
#[cfg(test)]
mod tests;
pub(crate) mod toolchain;
mod wire;

pub(crate) use code::{JavaCode, Launch};
pub(crate) use import::{Imported, Origin, import};
