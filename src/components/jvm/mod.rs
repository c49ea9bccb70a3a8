//! Users' own Java spouts, bolts and groupings, hosted in one JVM and driven by our engine.

mod class_file;
mod class_path;
mod code;
mod connection;
mod generation;
mod host_build;
mod hosted;
mod import;
mod old_storm;
mod run;
mod services;
mod task;
pub(crate) mod toolchain;
mod wire;

pub(crate) use code::{Clock, JavaCode, Launch};
pub(crate) use import::{Imported, Origin, import};
