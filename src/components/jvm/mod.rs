//! Users' own Java spouts, bolts and groupings, hosted in one JVM and driven by our engine.

mod class_file;
mod class_path;
mod code;
mod connection;
mod generation;
mod host_build;
mod hosted;
mod import;
mod junit;
mod kept;
mod mains;
mod maven;
mod old_storm;
mod pom;
mod run;
mod services;
mod survey;
mod task;
pub(crate) mod toolchain;
mod wire;

pub(crate) use code::{Clock, JavaCode, Launch};
pub(crate) use import::{Imported, Origin, build_objects, import};
pub(crate) use junit::{WaitingTest, install_library};
pub(crate) use kept::KeptJvm;
pub(crate) use mains::topology_mains;
pub(crate) use maven::{MavenModule, shown};
pub(crate) use pom::with_modules;
pub(crate) use survey::Survey;
