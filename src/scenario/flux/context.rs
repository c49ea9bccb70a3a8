//! The surroundings of a Flux file, and where its includes and multilang scripts are sought.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::properties::Properties;
use crate::scenario::source::{Unreadable, read_text};
use crate::scenario::{Node, Sources};

/// Where Maven and Gradle projects keep what ends up on the class path.
const RESOURCE_FOLDERS: [&str; 1] = ["src/main/resources"];
/// Where they keep what ends up in the jar's `resources` folder, in which Storm runs scripts.
const SCRIPT_FOLDERS: [&str; 5] = [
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
    /// The source that is the Flux file itself, once that is read.
    pub main_file: Option<u32>,
}

impl FluxContext {
    /// The Flux file's folder and its parents.
    fn ancestors(&self) -> Vec<PathBuf> {
        let absolute = std::path::absolute(self.beside.join(".")).unwrap_or_default();
        let absolute = absolute.canonicalize().unwrap_or(absolute);
        let parents = absolute.ancestors().skip(1).map(Path::to_owned);
        [self.beside.clone()].into_iter().chain(parents).collect()
    }

    /// Where to seek what a build packs into the jar from the folders `packed`. A file that is
    /// packed beats one that merely lies near, and the working folder comes last, so that it makes
    /// no difference where the command is run.
    fn folders(&self, packed: &[&str]) -> Vec<PathBuf> {
        let within = |roots: Vec<PathBuf>| {
            let inner = roots.iter().flat_map(|root| packed.iter().map(|folder| root.join(folder)));
            [inner.collect(), roots].concat()
        };
        let near = [self.ancestors(), self.resources.clone()].concat();
        [within(near), within(vec![PathBuf::new()])].concat()
    }

    /// Flux takes a resource from the class path, and any other file from the working folder.
    /// `None` if it is nowhere.
    pub fn include(&self, file: &str, is_resource: bool, sources: &mut Sources) -> Option<Include> {
        let (file, first) = if is_resource {
            // Such as `src/test/resources`, if the Flux file itself is on the class path.
            let own = self.ancestors().into_iter().filter(|it| it.ends_with("resources"));
            (file.trim_start_matches('/'), self.resources.iter().cloned().chain(own).collect())
        } else {
            (file, [vec![PathBuf::new()], self.ancestors(), self.resources.clone()].concat())
        };
        first.into_iter().chain(self.folders(&RESOURCE_FOLDERS)).find_map(|place: PathBuf| {
            if place.is_file() {
                let mut jar =
                    zip::ZipArchive::new(BufReader::new(File::open(&place).ok()?)).ok()?;
                return Some((
                    format!("{}!/{file}", place.display()),
                    read_text(jar.by_name(file).ok()?),
                ));
            }
            let path = Some(place.join(file)).filter(|path| path.is_file())?;
            Some((path.display().to_string(), sources.read(&path)))
        })
    }

    /// The folder in which a command finds `script`.
    pub(super) fn script_folder(&self, script: &str) -> Option<PathBuf> {
        self.folders(&SCRIPT_FOLDERS).into_iter().find(|folder| folder.join(script).is_file())
    }
}
