//! The files that travel with a topology: this binary, the shipment, data files and programs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use itertools::Itertools;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::error::{ClusterError, Result, at};
use super::platform::Binary;
use super::shipment::{self, ShippedTopology};
use crate::analysis::show::counted;
use crate::components::{Behaviour, Data, RowSource};
use crate::scenario::Scenario;
use crate::trace::Destination;

pub(super) const BINARY_NAME: &str = "stormglass";
const MAX_FOLDER_BYTES: u64 = 256 << 20;
const MAX_FOLDER_FILES: usize = 20_000;
const FOLDER_LIMIT: &str = "256 MB or 20,000 files";
/// Build output, which no program needs. Hidden files stay behind too: they often hold secrets.
const LEFT_BEHIND: [&str; 2] = ["target", "__pycache__"];

const READABLE_BY_OTHERS: u32 = 0o044;
const EXECUTABLE: u32 = 0o100;

pub(crate) enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

/// Files by their relative paths, written with `/`.
pub(crate) type Files = BTreeMap<String, Content>;

/// For a cluster on this machine: the shipment alone, which points at files where they are.
pub(super) fn in_place(scenario: &Scenario) -> Result<Files> {
    let mut shipment = ShippedTopology::of(scenario);
    for behaviour in shipment.components.iter_mut().filter_map(|it| it.behaviour.as_mut()) {
        let (path, base) = match behaviour {
            Behaviour::Data(Data { source: RowSource::File(path), .. }) => {
                (path, &*scenario.folder)
            }
            Behaviour::Command(command) => (&mut command.cwd, Path::new(".")),
            _ => continue,
        };
        let whole = base.join(&*path);
        *path = std::path::absolute(&whole).map_err(at(&whole))?;
    }
    with_shipment(Files::new(), &shipment)
}

/// For any other cluster: everything, under paths of its own. `output` is never shipped.
/// `announce` is told of each folder that is.
pub(super) fn to_ship(
    scenario: &Scenario,
    binary: &Binary,
    output: &Path,
    announce: &dyn Fn(&str),
) -> Result<Files> {
    let mut shipment = ShippedTopology::of(scenario);
    let mut files = Files::from([(BINARY_NAME.to_owned(), Content::File(binary.path.clone()))]);
    let mut folders: BTreeMap<PathBuf, String> = BTreeMap::new();
    for (nth, component) in shipment.components.iter_mut().enumerate() {
        match &mut component.behaviour {
            Some(Behaviour::Data(Data { source: RowSource::File(path), .. })) => {
                let name = format!("data/{nth}/{}", path.file_name().unwrap_or_default().display());
                files.insert(name.clone(), Content::File(scenario.folder.join(&*path)));
                *path = name.into();
            }
            Some(Behaviour::Command(command)) => {
                let folder = Path::new(".").join(&command.cwd);
                let folder = folder.canonicalize().map_err(at(&folder))?;
                if !folders.contains_key(&folder) {
                    let prefix = format!("programs/{nth}");
                    for (name, file) in program_files(&component.id, &folder, output, announce)? {
                        let name = format!("{prefix}/{name}");
                        if mode(&file).is_some_and(|mode| mode & EXECUTABLE != 0) {
                            shipment.executables.push(name.clone().into());
                        }
                        files.insert(name, Content::File(file));
                    }
                    // Archives hold only files, and even an empty folder must exist to run in.
                    files.insert(format!("{prefix}/.keep"), Content::Bytes(Vec::new()));
                    folders.insert(folder.clone(), prefix);
                }
                let prefix = &folders[&folder];
                let stays_behind = |word: &&String| {
                    let name = format!("{prefix}/{}", word.trim_start_matches("./"));
                    Path::new(word).is_relative()
                        && folder.join(word).is_file()
                        && !files.contains_key(&name)
                };
                if let Some(word) = command.argv.iter().find(stays_behind).cloned() {
                    return Err(ClusterError::NotShipped { component: component.id.clone(), word });
                }
                command.cwd = prefix.into();
            }
            _ => {}
        }
    }
    with_shipment(files, &shipment)
}

fn with_shipment(mut files: Files, shipment: &ShippedTopology) -> Result<Files> {
    let bytes = shipment.to_bytes().map_err(at(shipment::FILE_NAME.as_ref()))?;
    files.insert(shipment::FILE_NAME.to_owned(), Content::Bytes(bytes));
    Ok(files)
}

fn program_files(
    component: &str,
    folder: &Path,
    output: &Path,
    announce: &dyn Fn(&str),
) -> Result<Vec<(String, PathBuf)>> {
    let output = output.canonicalize().ok();
    let is_shipped = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_export = name.ends_with("-flink.jar")
            || path.join("resources").join(shipment::FILE_NAME).exists()
            || path.join("src/main/resources").join(super::adapter::PLAN_ENTRY).exists();
        !(name.starts_with('.')
            || name.ends_with(".trace")
            || LEFT_BEHIND.contains(&&*name)
            || is_export
            || output.as_deref() == Some(path))
    };
    let (mut files, mut bytes, mut private) = (Vec::new(), 0, Vec::new());
    for file in files_under(folder, is_shipped) {
        let (name, path) = file?;
        if mode(&path).is_some_and(|mode| mode & READABLE_BY_OTHERS == 0) {
            private.push(name);
            continue;
        }
        bytes += path.metadata().map_err(at(&path))?.len();
        files.push((name, path));
        if bytes > MAX_FOLDER_BYTES || files.len() > MAX_FOLDER_FILES {
            let (component, folder) = (component.to_owned(), folder.to_owned());
            return Err(ClusterError::FolderTooLarge { component, folder, limit: FOLDER_LIMIT });
        }
    }
    let (count, size) = (counted(files.len(), "file"), HumanBytes(bytes));
    announce(&format!("shipping {count} ({size}) from {} for `{component}`", folder.display()));
    if !private.is_empty() {
        private.sort();
        announce(&format!("leaving behind what only you may read: {}", private.join(", ")));
    }
    Ok(files)
}

/// The regular files under a folder, each with its relative name. Links to folders are not followed.
pub(super) fn files_under(
    root: &Path,
    is_included: impl Fn(&Path) -> bool,
) -> impl Iterator<Item = Result<(String, PathBuf)>> {
    let entries = WalkDir::new(root).min_depth(1).into_iter();
    let entries = entries.filter_entry(move |entry| is_included(entry.path()));
    entries.filter_ok(|entry| entry.path().is_file()).map(move |entry| {
        let path = entry.map_err(|error| at(root)(error.into()))?.into_path();
        let name = path.iter().skip(root.iter().count()).map(|part| part.display()).join("/");
        Ok((name, path))
    })
}

pub(super) fn write_folder(files: &Files, folder: &Path) -> Result<()> {
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(at(folder))?;
        match content {
            Content::Bytes(bytes) => fs::write(&path, bytes).map_err(at(&path))?,
            // Copying a file onto itself would empty it.
            Content::File(source)
                if path.exists() && source.canonicalize().ok() == path.canonicalize().ok() => {}
            Content::File(source) => drop(fs::copy(source, &path).map_err(at(&path))?),
        }
    }
    Ok(())
}

/// A failure leaves no half of a jar.
pub(super) fn write_jar(files: &Files, main_class: Option<&str>, path: &Path) -> Result<()> {
    let write = |file: &mut File| zip(files, main_class, BufWriter::new(file))?.flush();
    Destination::write_whole(path, None, write).map_err(at(path))
}

pub(crate) fn jar_of_folder(folder: &Path) -> Result<Vec<u8>> {
    let files = files_under(folder, |path| !path.ends_with("MANIFEST.MF"));
    let files: Files = files.map_ok(|(name, path)| (name, Content::File(path))).try_collect()?;
    Ok(zip(&files, None, Cursor::new(Vec::new())).map_err(at(folder))?.into_inner())
}

fn zip<W: Write + Seek>(files: &Files, main_class: Option<&str>, out: W) -> io::Result<W> {
    let main_class = main_class.map(|class| format!("Main-Class: {class}\n")).unwrap_or_default();
    let manifest = format!("Manifest-Version: 1.0\n{main_class}");
    let manifest = (&"META-INF/MANIFEST.MF".to_owned(), &Content::Bytes(manifest.into()));
    // Entries are stored as they are: most of a jar is other jars, and a binary that is read once.
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut jar = ZipWriter::new(out);
    for (name, content) in [manifest].into_iter().chain(files) {
        let (size, mut content): (_, Box<dyn Read>) = match content {
            Content::Bytes(bytes) => (bytes.len() as u64, Box::new(&bytes[..])),
            Content::File(source) => {
                let file = File::open(source).map_err(at(source)).map_err(io::Error::other)?;
                (file.metadata()?.len(), Box::new(file))
            }
        };
        jar.start_file(name, options.large_file(size >= u32::MAX.into()))?;
        io::copy(&mut content, &mut jar)?;
    }
    Ok(jar.finish()?)
}

/// The same files inside a folder.
pub(crate) fn under(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(name, content)| (format!("{folder}/{name}"), content)).collect()
}

#[cfg(unix)]
fn mode(file: &Path) -> Option<u32> {
    Some(std::os::unix::fs::PermissionsExt::mode(&file.metadata().ok()?.permissions()))
}

#[cfg(not(unix))]
fn mode(_: &Path) -> Option<u32> {
    None
}

/// If it fails, starting the file will say so.
pub(super) fn make_executable(file: &Path) {
    #[cfg(unix)]
    let _ = fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    #[cfg(not(unix))]
    let _ = file;
}
