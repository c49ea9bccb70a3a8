//! The README and the manual, followed literally.
#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|it| it.unwrap().path());
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    docs.chain([Path::new(ROOT).join("README.md")]).map(read).collect()
}

/// The text of each fenced block in one language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A folder that holds the README's scenario, as its reader's would.
fn readers_folder() -> tempfile::TempDir {
    let (folder, readme) = (tempfile::tempdir().unwrap(), include_str!("../../README.md"));
    fs::write(folder.path().join("orders.yaml"), blocks(readme, "yaml").next().unwrap()).unwrap();
    folder
}

/// Runs a command line up to its comment, pipe or redirection.
fn stormglass(line: &str, folder: &Path) -> (Option<i32>, String) {
    let words = line.split_whitespace().skip(1).take_while(|it| !["#", "|", ">"].contains(it));
    let mut words: Vec<&str> = words.collect();
    // These need outside programs, and have tests of their own; here only their flags are checked.
    if words.iter().any(|word| ["submit", "export", "install-junit", "--exec"].contains(word)) {
        words.push("--help");
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    let output = command.args(words).current_dir(folder).stdin(Stdio::null()).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn transcripts_show_what_the_binary_prints() {
    let (folder, mut checked) = (readers_folder(), 0);
    // The tutorial needs Maven, and `tests/jvm` follows it.
    for (path, page) in pages().into_iter().filter(|(path, _)| !path.ends_with("tutorial.md")) {
        for transcript in blocks(&page, "console").flat_map(|block| block.split("$ ").skip(1)) {
            let (line, shown) = transcript.split_once('\n').unwrap();
            let (_, output) = stormglass(line, folder.path());
            // A page may wrap a long line, and leave text out with an ellipsis.
            let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            let mut rest = &*unwrapped(&output);
            for part in shown.split('…').map(unwrapped) {
                let found = rest.split_once(&part);
                rest =
                    found.unwrap_or_else(|| panic!("{path:?} shows\n{part}\nbut got\n{output}")).1;
            }
            checked += 1;
        }
    }
    assert!(checked >= 3);
}

#[test]
fn every_command_line_is_accepted() {
    let mut checked = 0;
    for (path, page) in pages() {
        let folder = readers_folder();
        let in_readme = page.split('`').filter(|_| path.ends_with("README.md"));
        let lines = blocks(&page, "sh").flat_map(str::lines).chain(in_readme);
        for line in lines.filter(|line| line.starts_with("stormglass ")) {
            let (code, output) = stormglass(line, folder.path());
            // A page may name a file of the reader's own, and a test has no terminal to debug in.
            let is_excused = ["no such file", "terminal"].iter().any(|it| output.contains(it));
            assert!(matches!(code, Some(0 | 1)) || is_excused, "{path:?}: {line}\n{output}");
            checked += 1;
        }
    }
    assert!(checked >= 20);
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in pages() {
        let prose: String = page.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.starts_with("http")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let linked = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(linked.exists(), "{path:?} links to {target}");
            let text = fs::read_to_string(linked).unwrap_or_default();
            let mut anchors = text.lines().filter(|line| line.starts_with('#')).map(anchor_of);
            assert!(
                anchor.is_empty() || anchors.any(|it| it == anchor),
                "{path:?} links to {target}"
            );
        }
    }
}

fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|it| it.is_alphanumeric() || ['-', '_'].contains(it)).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let is_for_tests = |stem: &str| stem == "tests" || stem == "harness";
    let paths = paths.filter(|path| !is_for_tests(path.file_stem().unwrap().to_str().unwrap()));
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn folders_use_only_those_above_them_in_the_architecture() {
    let page = include_str!("../../docs/architecture.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| Folder")).skip(2);
    let order: Vec<&str> = table.map_while(|row| row.split('`').nth(1)).collect();
    let src = fs::read_dir(Path::new(ROOT).join("src")).unwrap().map(|it| it.unwrap().path());
    for folder in src.filter(|path| path.is_dir()) {
        let rank = order.iter().position(|name| folder.ends_with(name));
        let rank = rank.unwrap_or_else(|| panic!("{folder:?} is not in the table"));
        for file in sources(&folder) {
            let text = fs::read_to_string(&file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for below in &order[rank + 1..] {
                assert!(!code.contains(&format!("crate::{below}")), "{file:?} uses {below}");
            }
        }
    }
}
