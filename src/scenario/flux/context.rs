//! The surroundings of a Flux file, and where its includes and multilang scripts are sought.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::properties::Properties;
use crate::scenario::source::{Unreadable, read_text};
use crate::scenario::{Node, Sources};

/// Where Maven projects keep what ends up on the class path.
const RESOURCE_FOLDERS: [&str; 2] = ["", "src/main/resources"];
/// Where they keep what ends up in the jar's `resources` folder, in which Storm runs scripts.
const SCRIPT_FOLDERS: [&str; 6] = [
    "",
    "resources",
    "multilang/resources",
    "src/multilang/resources",
    "src/main/multilang/resources",
    "src/main/resources/resources",
];

/// The name and the text of an included file.
type Include = (String, Result<String, Unreadable>);

#[derive(Debug, Default)]
pub(crate) struct FluxContext {
    pub properties: Properties,
    /// For `${ENV-…}`. Empty unless the user asked for it.
    pub environment: HashMap<String, String>,
    /// The folder of the Flux file.
    pub beside: PathBuf,
    /// More folders and jars to search.
    pub resources: Vec<PathBuf>,
    /// Where its shell components run, if the user says so.
    pub cwd: Option<PathBuf>,
    pub env: Option<Node>,
}

impl FluxContext {
    /// The working folder, the Flux file's folder and its parents, then the resource folders.
    fn folders(&self, within: &[&str]) -> Vec<PathBuf> {
        let absolute = std::path::absolute(self.beside.join(".")).unwrap_or_default();
        let absolute = absolute.canonicalize().unwrap_or(absolute);
        let parents = absolute.ancestors().skip(1).map(Path::to_owned);
        let roots = [PathBuf::new(), self.beside.clone()].into_iter().chain(parents);
        let roots = roots.chain(self.resources.iter().cloned());
        roots.flat_map(|root| within.iter().map(move |folder| root.join(folder))).collect()
    }

    /// `None` if it is nowhere.
    pub fn include(&self, file: &str, is_resource: bool, sources: &mut Sources) -> Option<Include> {
        let file = if is_resource { file.trim_start_matches('/') } else { file };
        let mut paths = self.folders(&RESOURCE_FOLDERS).into_iter().map(|folder| folder.join(file));
        if let Some(path) = paths.find(|path| path.is_file()) {
            return Some((path.display().to_string(), sources.read(&path)));
        }
        self.resources.iter().filter(|path| path.is_file()).find_map(|jar| {
            let mut archive = zip::ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok()?;
            Some((format!("{}!/{file}", jar.display()), read_text(archive.by_name(file).ok()?)))
        })
    }

    /// The folder in which a command finds `script`.
    pub(super) fn script_folder(&self, script: &str) -> Option<PathBuf> {
        let mut folders = self.folders(&SCRIPT_FOLDERS);
        // Storm never looks in the working folder, so that comes last here.
        folders.rotate_left(SCRIPT_FOLDERS.len());
        folders.into_iter().find(|folder| folder.join(script).is_file())
    }
}
