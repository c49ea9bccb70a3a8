//! Names the traces of failures, so that none replaces that of another test, from this suite or
//! from an earlier one.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::real;
use crate::trace::{FileKind, Trace};

const BEFORE_SEED: &str = ".seed-";

/// Names are compared in lower case, as some file systems do.
#[derive(Default)]
pub(super) struct TraceNames {
    /// What the folder of failures holds, by name without the seed.
    existing: FxHashMap<String, Vec<PathBuf>>,
    given: FxHashSet<String>,
}

impl TraceNames {
    pub fn new(folder: Option<&Path>) -> Self {
        let mut names = Self::default();
        for entry in folder.into_iter().flat_map(Path::read_dir).flatten().flatten() {
            let file = entry.file_name().to_string_lossy().to_lowercase();
            if let Some((name, _)) =
                file.strip_suffix(".trace").and_then(|it| it.rsplit_once(BEFORE_SEED))
            {
                names.existing.entry(name.to_owned()).or_default().push(entry.path());
            }
        }
        names
    }

    /// `usual`, or else the first of `usual.2`, `usual.3` and so on that is free for the test in `file`.
    pub fn reserve(&mut self, usual: &str, file: &Path) -> String {
        let is_replaceable = |path: &PathBuf| match Trace::open(path) {
            Ok(trace) if !trace.is_cut_short() => trace.failed_test() == Some(test_id(file)),
            _ => FileKind::TRACE.check(path).is_ok(),
        };
        let mut names =
            std::iter::once(usual.to_owned()).chain((2..).map(|n| format!("{usual}.{n}")));
        let free = names.find(|name| {
            let name = name.to_lowercase();
            !self.given.contains(&name)
                && self.existing.get(&name).into_iter().flatten().all(is_replaceable)
                && self.given.insert(name)
        });
        free.unwrap_or_default()
    }
}

pub(super) fn file_name(name: &str, seed: u64) -> String {
    format!("{name}{BEFORE_SEED}{seed}.trace")
}

/// Tells a test's file from others of its name. Traces are shared, so they do not hold the path.
pub(super) fn test_id(file: &Path) -> u32 {
    crc32fast::hash(real(file).as_os_str().as_encoded_bytes())
}
