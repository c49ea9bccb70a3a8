//! Builds the jar of a Flink job: the Java side, the plan, and what the components need.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::resources::{self, BINARY_NAME, Content, Files, FilesUnder};
use super::rest::require_flink_2;
use super::{Binary, ClusterError, jar, job_json};
use crate::components::jvm::toolchain::{self, JavaSource, Jdk};
use crate::plan::{NodeIx, Plan};
use crate::scenario::Scenario;

/// The version that Maven fetches unless a cluster has another.
const FLINK_VERSION: &str = "2.3.0";
const FLINK_HOME: &str = "FLINK_HOME";
const MAIN_CLASS: &str = "stormglass.flink.Job";

macro_rules! java_sources {
    ($($class:literal),+) => {
        &[$((concat!($class, ".java"), include_str!(concat!("../../assets/cluster/flink/", $class, ".java")))),+]
    };
}

const SOURCES: &[JavaSource] = java_sources![
    "BoltOperator",
    "Envelope",
    "Job",
    "Plan",
    "Received",
    "Resources",
    "Routing",
    "Shell",
    "ShellCode",
    "SpoutSource",
    "SpoutStreams",
    "StormOperator",
    "Submit",
    "Subtask",
    "Values"
];

/// A scenario with its `flink2` plan, and the tools to make a job of them.
pub(crate) struct FlinkJob<'s> {
    scenario: &'s Scenario,
    plan: &'s Plan,
    pub(super) jdk: Jdk,
    pub(super) flink_jars: Vec<PathBuf>,
    classes: PathBuf,
}

/// Where a job will find its components' files.
pub(crate) enum Placement<'p> {
    /// Where they are now, with the little else that it needs in this folder.
    InPlace(&'p Path),
    /// In its jar.
    Shipped,
}

impl<'s> FlinkJob<'s> {
    /// Finds a JDK and Flink's jars, of `version` if one is given, and compiles the Java side.
    /// `announce` is told of anything slow.
    pub fn prepare(
        scenario: &'s Scenario,
        plan: &'s Plan,
        version: Option<&str>,
        announce: &dyn Fn(&str),
    ) -> Result<Self, ClusterError> {
        let jdk = Jdk::find()?;
        let flink_jars = flink_jars(version, announce)?;
        let classes = jdk.compile(SOURCES, &flink_jars)?;
        Ok(Self { scenario, plan, jdk, flink_jars, classes })
    }

    /// The bolts in `collected` will report the tuples that they receive.
    pub fn write_jar(
        &self,
        path: &Path,
        binary: &Binary,
        placement: Placement<'_>,
        collected: &BTreeSet<NodeIx>,
    ) -> Result<(), ClusterError> {
        let (shipped, folder, command) = match placement {
            Placement::InPlace(folder) => {
                resources::write_folder(&resources::in_place(self.scenario)?, folder)?;
                (Files::new(), Some(folder.to_string_lossy()), binary.path.to_string_lossy())
            }
            Placement::Shipped => {
                (resources::to_ship(self.scenario, binary, Some(path))?, None, BINARY_NAME.into())
            }
        };
        let listing = json!({
            "folder": folder,
            "binary": command,
            "platform": binary.platform.to_string(),
            "files": shipped.keys().collect::<Vec<_>>(),
        });
        let job = job_json::describe(self.scenario, self.plan, collected, listing).to_string();
        let mut files = resources::under("stormglass/resources", shipped);
        files.insert("stormglass/job.json".to_owned(), Content::Bytes(job.into_bytes()));
        for class in FilesUnder::new(&self.classes, |_| true) {
            let (name, file) = class?;
            files.insert(name, Content::File(file));
        }
        jar::write(&files, Some(MAIN_CLASS), path)
    }
}

fn flink_jars(
    version: Option<&str>,
    announce: &dyn Fn(&str),
) -> Result<Vec<PathBuf>, ClusterError> {
    let Some(home) = toolchain::home(FLINK_HOME) else {
        let version = version.unwrap_or(FLINK_VERSION);
        let coordinates = [format!("org.apache.flink:flink-clients:{version}")];
        let fetching = || announce(&format!("fetching Flink {version} through Maven, this once"));
        return Ok(toolchain::maven_jars(&coordinates, FLINK_HOME, fetching)?);
    };
    let with_version = |jar: PathBuf| {
        let version = jar.file_stem()?.to_str()?.strip_prefix("flink-dist-")?.to_owned();
        Some((std::path::absolute(jar).ok()?, version))
    };
    let found = toolchain::jars_in(&home.join("lib")).into_iter().find_map(with_version);
    let (jar, own) = found.ok_or(ClusterError::NoFlinkJar(home))?;
    require_flink_2("what FLINK_HOME holds", &own)?;
    // A job travels as serialized classes of Flink's, which change between minor versions.
    match version.filter(|cluster| !cluster.split('.').take(2).eq(own.split('.').take(2))) {
        Some(cluster) => Err(ClusterError::OtherFlink { cluster: cluster.to_owned(), home: own }),
        None => Ok(vec![jar]),
    }
}
