//! Spouts that act like a durable queue of rows.

mod files;

pub(crate) use files::{DataFile, DataFiles, Folder};
