//! The scenarios that ship inside the binary.

/// One file of the `scenarios` folder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bundled {
    /// Its path in that folder without the extension, such as `word-count`.
    pub name: &'static str,
    pub text: &'static str,
}

/// The top folder's scenarios by name, then those of each subfolder.
pub(crate) const BUNDLED: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

impl Bundled {
    /// Finds `bugs/late-tick` by that name, as `late-tick`, or as `scenarios/bugs/late-tick.yaml`.
    pub fn find(name: &str) -> Option<Self> {
        let name = name.strip_prefix("scenarios/").unwrap_or(name);
        let name = name.strip_suffix(".yaml").unwrap_or(name);
        let by_stem = || BUNDLED.iter().find(|it| it.name.rsplit('/').next() == Some(name));
        BUNDLED.iter().find(|it| it.name == name).or_else(by_stem).copied()
    }

    pub fn description(self) -> String {
        let document: serde_yaml::Value = serde_yaml::from_str(self.text).unwrap_or_default();
        document["description"].as_str().unwrap_or_default().trim().to_owned()
    }
}
