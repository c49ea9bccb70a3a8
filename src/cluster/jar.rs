//! Writes jars.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::error::{Result, at};
use super::resources::{Content, Files};

/// Writes beside `path` and then renames, so that a failure leaves no half of a jar.
pub(super) fn write(files: &Files, main_class: Option<&str>, path: &Path) -> Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(".partial");
    let partial = tempfile::TempPath::try_from_path(partial).map_err(at(path))?;
    let mut jar = ZipWriter::new(BufWriter::new(File::create(&partial).map_err(at(path))?));
    let main_class = main_class.map(|class| format!("Main-Class: {class}\n")).unwrap_or_default();
    let manifest = format!("Manifest-Version: 1.0\n{main_class}");
    let manifest = (&"META-INF/MANIFEST.MF".to_owned(), &Content::Bytes(manifest.into()));
    // Entries are stored as they are: most of a jar is other jars, and a binary that is read once.
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, content) in [manifest].into_iter().chain(files) {
        let (size, mut content): (_, Box<dyn Read>) = match content {
            Content::Bytes(bytes) => (bytes.len() as u64, Box::new(&bytes[..])),
            Content::File(source) => {
                let size = source.metadata().map_err(at(source))?.len();
                (size, Box::new(File::open(source).map_err(at(source))?))
            }
        };
        let options = options.large_file(size >= u32::MAX.into());
        jar.start_file(name, options).map_err(|error| at(path)(error.into()))?;
        io::copy(&mut content, &mut jar).map_err(at(path))?;
    }
    jar.finish().map_err(io::Error::from).and_then(|mut file| file.flush()).map_err(at(path))?;
    partial.persist(path).map_err(|error| at(path)(error.error))
}
