//! What the fuzz targets for scenarios, Flux and properties do with their bytes.

use std::path::{Path, PathBuf};

use super::flux::{self, FluxContext};
use super::source::{read_java_text, read_text};
use super::{LoadOptions, Scenario};
use crate::components::Folder;

const NOWHERE: &str = "no-such-folder";

/// Whatever loads must load again from the text that a trace would store.
pub fn scenario(bytes: &[u8]) {
    if let Ok(text) = read_text(bytes) {
        load(&text);
    }
}

/// The bytes are a properties file, a line `%%`, and a Flux file.
pub fn flux(bytes: &[u8]) {
    let Ok(text) = read_text(bytes) else { return };
    let (properties, text) = text.split_once("\n%%\n").unwrap_or(("", &text));
    let properties = flux::properties::parse(properties, 0).unwrap_or_default();
    let context = FluxContext { properties, ..FluxContext::default() };
    if let Some(filled) = context.fill(text, &mut Default::default()) {
        load(&filled);
    }
}

/// The bytes are a properties file.
pub fn properties(bytes: &[u8]) {
    if let Ok(text) = read_java_text(bytes) {
        drop(flux::properties::parse(&text, 0));
    }
}

fn load(text: &str) {
    // Keeps the paths that the fuzzer makes up away from the machine's own files.
    let text = text.replace('/', "_");
    let path = Path::new(NOWHERE).join("fuzz.yaml");
    let Ok(scenario) = Scenario::parse_with(&text, &path, &LoadOptions::default()) else { return };
    let resolved = scenario.resolved().expect("it can be written").text;
    if let Err(error) = Scenario::from_resolved(&resolved, &Folder(PathBuf::from(NOWHERE))) {
        panic!("{error}\n{resolved}");
    }
}
