//! Notices when the files of the open scenario change.

use std::fs;
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::terminal::Input;

#[derive(Default)]
pub(super) struct FileWatcher {
    files: Vec<PathBuf>,
    watcher: Option<RecommendedWatcher>,
}

impl FileWatcher {
    /// Sends [`Input::FileChanged`] for these files, in place of any earlier ones.
    pub fn watch(&mut self, files: &[PathBuf], inputs: &Sender<Input>) -> notify::Result<()> {
        if self.files == files {
            return Ok(());
        }
        (self.files, self.watcher) = (files.to_vec(), None);
        let files: Vec<PathBuf> = files.iter().flat_map(fs::canonicalize).collect();
        let (watched, inputs) = (files.clone(), inputs.clone());
        let is_edit =
            move |it: Event| !it.kind.is_access() && it.paths.iter().any(|it| watched.contains(it));
        let notice = move |event: notify::Result<_>| {
            if event.is_ok_and(&is_edit) {
                let _ = inputs.send(Input::FileChanged);
            }
        };
        let watcher = self.watcher.insert(notify::recommended_watcher(notice)?);
        // Editors save by renaming a new file over the old one, which would end a watch on the file.
        let mut folders = files.iter().map(PathBuf::as_path).filter_map(Path::parent);
        folders.try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
    }
}
