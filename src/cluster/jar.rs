//! Writes jars.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::error::{ClusterError, at};
use super::resources::{Content, Files};

/// Writes beside `path` and then renames, so that a failure leaves no half of a jar.
pub(super) fn write(
    files: &Files,
    main_class: Option<&str>,
    path: &Path,
) -> Result<(), ClusterError> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(".partial");
    let partial = tempfile::TempPath::try_from_path(partial).map_err(at(path))?;
    let mut jar = ZipWriter::new(BufWriter::new(File::create(&partial).map_err(at(path))?));
    let main_class = main_class.map(|class| format!("Main-Class: {class}\n")).unwrap_or_default();
    let manifest = format!("Manifest-Version: 1.0\n{main_class}");
    add(&mut jar, "META-INF/MANIFEST.MF", manifest.as_bytes(), 0).map_err(at(path))?;
    for (name, content) in files {
        match content {
            Content::Bytes(bytes) => add(&mut jar, name, &bytes[..], bytes.len() as u64),
            Content::File(source) => {
                let size = source.metadata().map_err(at(source))?.len();
                add(&mut jar, name, File::open(source).map_err(at(source))?, size)
            }
        }
        .map_err(at(path))?;
    }
    jar.finish().map_err(io::Error::from).and_then(|mut file| file.flush()).map_err(at(path))?;
    partial.persist(path).map_err(|error| at(path)(error.error))
}

pub(super) fn holds(path: &Path, entry: &str) -> bool {
    let open = || ZipArchive::new(File::open(path).ok()?).ok();
    path.is_file() && open().is_some_and(|jar| jar.index_for_name(entry).is_some())
}

/// Entries are stored as they are: most of a jar is other jars, and a binary that is read once.
fn add(
    jar: &mut ZipWriter<BufWriter<File>>,
    name: &str,
    mut content: impl io::Read,
    size: u64,
) -> io::Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    jar.start_file(name, options.large_file(size >= u32::MAX.into()))?;
    io::copy(&mut content, jar).map(drop)
}
