//! Finds the scenarios and traces under some paths.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::case::Case;
use crate::scenario::is_topology_file;
use crate::trace::is_trace;

/// Where the traces of failures go unless the user says otherwise.
pub(crate) const USUAL_FAILURES: &str = "stormglass-failures";
/// Builds and package managers fill the others with copies and with other people's YAML.
const SKIPPED_FOLDERS: [&str; 3] = [USUAL_FAILURES, "target", "node_modules"];

#[derive(Default)]
pub(super) struct Found {
    pub path: PathBuf,
    /// Whether the user named it, rather than its folder.
    pub is_named: bool,
    /// Why this folder cannot be searched.
    pub obstacle: Option<io::Error>,
    /// Its tests, once it is loaded.
    pub cases: Vec<Case>,
    /// The files that it imports, which are no tests of their own.
    pub imports: Vec<PathBuf>,
}

/// In the order given, and by name within a folder; each file once. `failures` is searched only
/// if it is named.
pub(super) fn discover(paths: &[PathBuf], failures: Option<&Path>) -> Vec<Found> {
    let failures = failures.and_then(|folder| folder.canonicalize().ok());
    // Seeing each file once also ends loops of links.
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut unvisited: Vec<_> = paths.iter().rev().map(|path| (path.clone(), true)).collect();
    while let Some((path, is_named)) = unvisited.pop() {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        let is_wanted = is_named || failures.as_ref() != Some(&real) && may_hold_tests(&path);
        if !is_wanted || !seen.insert(real) {
            continue;
        }
        match path.is_dir().then(|| children(&path)).transpose() {
            Ok(Some(all)) => unvisited.extend(all.into_iter().rev().map(|it| (it, false))),
            other => {
                found.push(Found { path, is_named, obstacle: other.err(), ..Found::default() })
            }
        }
    }
    found
}

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let shortened = |path: PathBuf| path.strip_prefix(".").unwrap_or(&path).to_owned();
    folder.read_dir()?.process_results(|all| all.map(|it| shortened(it.path())).sorted().collect())
}

fn may_hold_tests(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') {
        return false;
    }
    if path.is_dir() {
        return !SKIPPED_FOLDERS.contains(&&*name);
    }
    match &*extension(path) {
        "yaml" | "yml" | "flux" => is_topology_file(path),
        "partial" => false,
        _ => passes_for_trace(path),
    }
}

/// By name too, so that a trace whose first bytes are damaged is refused rather than overlooked.
pub(super) fn passes_for_trace(path: &Path) -> bool {
    extension(path) == "trace" || is_trace(path)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
