//! Lists every scenario under `scenarios/`, so that the binary can embed them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=scenarios");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("scenarios");
    let mut table = String::from("&[\n");
    for file in scenarios_under(&root)? {
        let name = file.strip_prefix(&root)?.with_extension("");
        let name = name.to_string_lossy().replace('\\', "/");
        writeln!(table, "    Bundled {{ name: {name:?}, text: include_str!({file:?}) }},")?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table + "]\n")?;
    Ok(())
}

/// A folder's own scenarios by name, then those of its subfolders.
fn scenarios_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort_by_key(|path| (path.is_dir(), path.clone()));
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(scenarios_under(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            found.push(path);
        }
    }
    Ok(found)
}
