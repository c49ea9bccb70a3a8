//! Flux files of real projects, which are not part of this repository.

use std::path::PathBuf;

use super::{Project, assert_says};

/// The folder holds one subfolder for each repository, and `index.tsv`, which lists each file with
/// its repository, its path, and its numbers of spouts, bolts and streams.
#[test]
#[ignore = "needs the folder that STORMGLASS_FLUX_CORPUS names"]
fn every_real_flux_file_opens_and_simulates() {
    let corpus = PathBuf::from(std::env::var("STORMGLASS_FLUX_CORPUS").expect("the folder"));
    let index = std::fs::read_to_string(corpus.join("index.tsv")).expect("its index");
    let project = Project::with(&[]);
    let rows: Vec<Vec<&str>> = index.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let [repository, path, _, _, spouts, bolts, streams, properties, features] = row[..] else {
            panic!("a row of the index has nine columns: {row:?}");
        };
        let folder = corpus.join(repository.replace('/', "-"));
        let bare = folder.join(path).display().to_string();
        if features.contains("topologySource") {
            assert_says(&project.refusal(&format!("run {bare}")), &["Java", "jars"]);
            continue;
        }
        let filled = format!("{bare} --properties {}", folder.join(properties).display());
        for file in [Some(bare), (!properties.is_empty()).then_some(filled)].into_iter().flatten() {
            let graph = &project.json(&format!("plan {file}"))["storm"];
            let length = |key: &str| graph[key].as_array().expect("a list").len();
            let number = |text: &str| text.parse::<usize>().expect("a number");
            assert_eq!(length("components"), number(spouts) + number(bolts), "{file}");
            assert_eq!(length("edges"), number(streams), "{file}");
            let report = project.json(&format!("run {file} --seed 0"));
            assert_eq!(report["status"], "drained", "{file}");
            let components = report["components"].as_object().expect("components");
            let busy = |key: &str| components.values().any(|it| it[key].as_u64() > Some(0));
            assert!(busy("emitted") && (busy("executed") || bolts == "0"), "{file}");
        }
    }
}
