//! Jars that were built for an older Storm or for JStorm. The other half is `Translate.java`.

use std::path::{Path, PathBuf};

use super::class_path;
use super::code::JvmError;
use super::generation::Generation;
use super::host_build::BuiltHost;
use super::toolchain::{self, Jdk, ToolchainError};
use crate::topology::keys;

/// JStorm's own helpers run as they are, so its jar is needed even where a cluster would supply it.
const USUAL_JSTORM: &str = "com.alibaba.jstorm:jstorm-core:2.2.1";
const FALL_BACK: &str = "topology.fall.back.on.java.serialization";
const REGISTRATION_REQUIRED: &str = "topology.kryo.register.required";

#[derive(Debug)]
pub(crate) struct OldStorm {
    generation: Generation,
    /// The user's jars, and the old Storm's if those can be had.
    jars: Vec<PathBuf>,
    /// The settings whose defaults differ from Storm 2's, and change results.
    pub defaults: Vec<(&'static str, bool)>,
}

impl OldStorm {
    /// `installed` are the jars in `STORM_HOME`.
    pub(super) fn find(jars: &[PathBuf], installed: &[PathBuf]) -> Result<Option<Self>, JvmError> {
        let storm_in = |jars: &[PathBuf]| jars.iter().find_map(|it| Generation::held_by(it));
        let (mut jars, mut generation) = (jars.to_vec(), Generation::of(jars)?);
        let on_cluster = storm_in(installed).filter(|it| *it != Generation::Storm2);
        if let Some(on_cluster) = on_cluster.filter(|_| storm_in(&jars).is_none()) {
            let is_backtype = |it| matches!(it, Generation::Storm0 | Generation::JStorm);
            if is_backtype(generation) == is_backtype(on_cluster)
                && generation != Generation::JStorm
            {
                generation = on_cluster;
                jars.extend_from_slice(installed);
            }
        }
        if generation == Generation::Storm2 {
            return Ok(None);
        }
        let storm = jars.iter().find(|it| Generation::held_by(it) == Some(generation)).cloned();
        let defaults = match generation {
            Generation::JStorm => vec![(REGISTRATION_REQUIRED, false)],
            // No older shuffle prefers its own worker, as a load-aware one now does.
            _ => {
                vec![(FALL_BACK, falls_back(storm.as_deref())), (keys::DISABLE_LOAD_AWARE, true)]
            }
        };
        if generation == Generation::JStorm && storm.is_none() {
            jars.extend(jstorm_jars()?);
        }
        Ok(Some(Self { generation, jars, defaults }))
    }

    pub fn is_jstorm(&self) -> bool {
        self.generation == Generation::JStorm
    }

    /// For the JVM. The other half is `OldSettings.java`.
    pub(super) fn option(&self) -> String {
        let defaults = self.defaults.iter().map(|(key, flag)| format!("{key}={flag}"));
        format!("-Dstormglass.oldDefaults={}", Vec::from_iter(defaults).join(","))
    }

    /// A class path of `storm`, which is Storm 2, and then of jars that link against it.
    pub(super) fn translate(
        &self,
        jdk: &Jdk,
        host: &BuiltHost,
        storm: &[PathBuf],
    ) -> Result<Vec<PathBuf>, ToolchainError> {
        let own = [&host.class_path, storm].concat();
        let stamps: Vec<_> = self.jars.iter().map(|it| class_path::stamp(it)).collect();
        let inputs = (&own, self.generation, stamps);
        let folder = toolchain::cached("translated", inputs, Path::is_dir, |folder| {
            let name = self.generation.name();
            eprintln!("The jars were built for {name}: translating them for Storm 2, once.");
            let mut java = jdk.java();
            java.args(&host.options).arg("-classpath").arg(toolchain::class_path(&own));
            java.args(["-XX:TieredStopAtLevel=1", "stormglass.translate.Translate"]).arg(folder);
            java.arg(self.is_jstorm().to_string()).args(&self.jars);
            toolchain::run(java).map_err(|output| ToolchainError::Translate { name, output })
        })?;
        let translated = self.jars.iter().enumerate().map(|(position, jar)| {
            let copy = folder.join(format!("{position}.jar"));
            if copy.is_file() { copy } else { jar.clone() }
        });
        Ok(storm.iter().cloned().chain([folder.join("bridge.jar")]).chain(translated).collect())
    }
}

/// Every release up to 1.2.3 does, and 1.2.4 does not.
fn falls_back(storm: Option<&Path>) -> bool {
    let mut is_off = false;
    let note = |_: &str, text: &[u8]| {
        is_off |= String::from_utf8_lossy(text).contains(&format!("\n{FALL_BACK}: false"));
    };
    // A jar that cannot be read is reported when it is translated.
    _ = storm.map(|jar| class_path::read_each(jar, &["defaults.yaml"], note));
    !is_off
}

fn jstorm_jars() -> Result<Vec<PathBuf>, JvmError> {
    if let Some(home) = toolchain::home("JSTORM_HOME") {
        let home = std::path::absolute(&home).unwrap_or(home);
        let jars = [toolchain::jars_in(&home), toolchain::jars_in(&home.join("lib"))].concat();
        let has_jstorm = jars.iter().any(|it| Generation::held_by(it) == Some(Generation::JStorm));
        return if has_jstorm { Ok(jars) } else { Err(JvmError::NotJStorm(home)) };
    }
    let announce =
        || eprintln!("The jars do not hold JStorm: fetching {USUAL_JSTORM} with Maven, once.");
    Ok(toolchain::maven_jars(&[USUAL_JSTORM.to_owned()], "JSTORM_HOME", announce)?)
}
