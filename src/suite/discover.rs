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

/// The tests, and the YAML files that are none: in the order given, and by name within a folder;
/// each file once. `failures` is searched only if it is named.
pub(super) fn discover(paths: &[PathBuf], failures: Option<&Path>) -> (Vec<Found>, Vec<PathBuf>) {
    let failures = failures.map(real);
    let named: FxHashSet<_> = paths.iter().map(|path| real(path)).collect();
    // Seeing each file once also ends loops of links.
    let (mut found, mut other_yaml, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut unvisited: Vec<_> = paths.iter().rev().cloned().collect();
    while let Some(path) = unvisited.pop() {
        let real = real(&path);
        let is_named = named.contains(&real);
        let is_wanted = is_named || failures.as_ref() != Some(&real) && may_hold_tests(&path);
        if !is_wanted || !seen.insert(real) {
            continue;
        }
        match path.is_dir().then(|| children(&path)).transpose() {
            Ok(Some(all)) => unvisited.extend(all.into_iter().rev()),
            Ok(None) if !is_named && is_yaml(&path) && !is_topology_file(&path) => {
                other_yaml.push(path)
            }
            other => {
                found.push(Found { path, is_named, obstacle: other.err(), ..Found::default() })
            }
        }
    }
    (found, other_yaml)
}

/// The one name of a file that may have several.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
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
        _ if is_yaml(path) => true,
        misspelt if strsim::osa_distance(misspelt, "yaml") == 1 => is_topology_file(path),
        "partial" => false,
        _ => passes_for_trace(path),
    }
}

fn is_yaml(path: &Path) -> bool {
    matches!(&*extension(path), "yaml" | "yml" | "flux")
}

/// By name too, so that a trace whose first bytes are damaged is refused rather than overlooked.
pub(super) fn passes_for_trace(path: &Path) -> bool {
    extension(path) == "trace" || is_trace(path)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
