//! The topologies of `tests/jvm/cases` behave as on real Storm.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use crate::{TOOLS, stormglass};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/jvm/cases");

/// The names of the folder's entries for which `keep` holds, in order.
fn names(folder: &Path, keep: impl Fn(&Path) -> bool) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let kept = paths.filter(|path| keep(path));
    let mut names: Vec<_> =
        kept.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

fn built(name: &str) -> PathBuf {
    Path::new(TOOLS).join("cases").join(name)
}

/// What `stormglass test` printed, if the case failed.
fn failure(name: &str) -> Option<String> {
    let source = Path::new(SOURCES).join(name);
    let scenarios = names(&source, |path| path.extension().is_some_and(|it| it == "yaml"));
    // Its scenarios are made by `tests/jvm/real/random`.
    if name == "random-topologies" {
        return None;
    }
    let flags = fs::read_to_string(source.join("flags")).unwrap_or_default();
    let mut command = stormglass(&built(name), &format!("test --exec {flags}"));
    // Such short runs end before the optimizing compiler pays off.
    command.env("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
    let output = command.args(scenarios).output().expect("tests/jvm/cases/build has built it");
    let text = [output.stdout, output.stderr].concat();
    (!output.status.success()).then(|| format!("== {name}\n{}", String::from_utf8_lossy(&text)))
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn every_case_meets_its_expectations() {
    let waiting = Mutex::new(names(Path::new(SOURCES), Path::is_dir).into_iter());
    let next = || waiting.lock().unwrap().next();
    let work = || std::iter::from_fn(next).filter_map(|name| failure(&name)).collect::<String>();
    let failures = thread::scope(|scope| {
        let other = scope.spawn(work);
        work() + &other.join().unwrap()
    });
    assert!(failures.is_empty(), "{failures}");
}
