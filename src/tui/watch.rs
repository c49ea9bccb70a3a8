//! Notices when the files of the open scenario change.

use std::fs;
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::terminal::Input;

/// Sends [`Input::FileChanged`] for as long as the result is kept.
pub(super) fn watch(
    files: &[PathBuf],
    inputs: Sender<Input>,
) -> notify::Result<RecommendedWatcher> {
    let files: Vec<PathBuf> = files.iter().filter_map(|file| fs::canonicalize(file).ok()).collect();
    let watched = files.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| {
            !event.kind.is_access() && event.paths.iter().any(|path| watched.contains(path))
        }) {
            let _ = inputs.send(Input::FileChanged);
        }
    })?;
    // Editors save by renaming a new file over the old one, which would end a watch on the file itself.
    for folder in files.iter().map(PathBuf::as_path).filter_map(Path::parent) {
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
