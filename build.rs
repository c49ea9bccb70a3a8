//! Lists the bundled scenarios and the sources of the Java host, so that the binary can embed them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=scenarios");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("scenarios");
    let mut table = String::from("&[\n");
    for file in files_under(&root, "yaml")? {
        let name = file.strip_prefix(&root)?.with_extension("");
        let name = name.to_string_lossy().replace('\\', "/");
        writeln!(table, "    Bundled {{ name: {name:?}, text: include_str!({file:?}) }},")?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table + "]\n")?;

    println!("cargo::rerun-if-changed=assets/jvm/src/main");
    let mut table = String::from("&[\n");
    for file in files_under(&root.with_file_name("assets").join("jvm/src/main"), "java")? {
        let name = file.file_name().unwrap_or_default();
        writeln!(table, "    ({name:?}, include_str!({file:?})),")?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("host_sources.rs"), table + "]\n")?;
    Ok(())
}

/// A folder's own files by name, then those of its subfolders.
fn files_under(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort_by_key(|path| (path.is_dir(), path.clone()));
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files_under(&path, extension)?);
        } else if path.extension().is_some_and(|it| it == extension) {
            found.push(path);
        }
    }
    Ok(found)
}
