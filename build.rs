//! Lists the bundled scenarios, the example project and the Java sources, so that the binary can embed them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const HOST: &str = "assets/jvm/src/main";
const JUNIT: [&str; 2] = ["assets/jvm/junit/pom.xml", "assets/jvm/junit/src"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for input in ["scenarios", HOST].into_iter().chain(JUNIT) {
        println!("cargo::rerun-if-changed={input}");
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let name = |file: &Path, folder: &str| {
        file.strip_prefix(root.join(folder)).unwrap_or(file).to_string_lossy().replace('\\', "/")
    };
    let pair = |name: String, file: &Path| format!("({name:?}, include_str!({file:?}))");

    write_list("bundled.rs", files_under(&root.join("scenarios"), &["yaml"])?, |file| {
        let name = name(&file.with_extension(""), "scenarios");
        format!("Bundled {{ name: {name:?}, text: include_str!({file:?}) }}")
    })?;
    let example = files_under(&root.join("scenarios/billing"), &["xml", "java"])?;
    write_list("example.rs", example, |file| pair(name(file, "scenarios/billing"), file))?;

    let host = files_under(&root.join(HOST), &["java"])?;
    let mut library = files_under(&root.join(JUNIT[1]), &["java"])?;
    library.push(root.join(JUNIT[0]));
    library.extend(files_under(&root.join(HOST).join("java/stormglass/junit"), &["java"])?);
    write_list("junit_library.rs", library, |file| pair(name(file, "assets/jvm"), file))?;
    write_list("host_sources.rs", host, |file| {
        pair(file.file_name().unwrap_or_default().to_string_lossy().into_owned(), file)
    })
}

fn write_list(
    name: &str,
    files: Vec<PathBuf>,
    item: impl Fn(&Path) -> String,
) -> Result<(), Box<dyn std::error::Error>> {
    let items: String = files.iter().map(|file| format!("    {},\n", item(file))).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join(name), format!("&[\n{items}]\n"))?)
}

/// A folder's own files by name, then those of its subfolders. What Maven has built is left out.
fn files_under(folder: &Path, extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort_by_key(|path| (path.is_dir(), path.clone()));
    let mut found = Vec::new();
    for path in paths.into_iter().filter(|path| !path.ends_with("target")) {
        if path.is_dir() {
            found.extend(files_under(&path, extensions)?);
        } else if path.extension().is_some_and(|it| extensions.iter().any(|known| it == *known)) {
            found.push(path);
        }
    }
    Ok(found)
}
