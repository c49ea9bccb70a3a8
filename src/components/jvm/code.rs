//! A topology's Java code, and starting the JVM that runs it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use indexmap::IndexMap;
use parking_lot::Mutex;
use zip::ZipArchive;

use super::connection::{Channel, Connection};
use super::toolchain::{self, JavaSource, Jdk, ToolchainError};
use crate::topology::WakeupFlag;

/// For one call into Java, a main method included.
pub(super) const USUAL_TIMEOUT: Duration = Duration::from_secs(60);
/// For users whose jars leave Storm to the cluster, and who have no distribution at hand.
const USUAL_STORM: &str = "org.apache.storm:storm-client:2.8.3";
const IN_ANY_STORM: &str = "org/apache/storm/topology/TopologyBuilder.class";
const IN_STORM_2: &str = "org/apache/storm/executor/Executor.class";

macro_rules! sources {
    ($($name:literal),*) => {
        [$((concat!($name, ".java"), include_str!(concat!("../../../assets/jvm/", $name, ".java")))),*]
    };
}

const SOURCES: &[JavaSource] = &sources![
    "Calls",
    "Capture",
    "Channel",
    "Contexts",
    "Description",
    "Emitter",
    "Flux",
    "Host",
    "HostedBolt",
    "HostedGrouping",
    "HostedSpout",
    "LocalCluster",
    "Opaque",
    "SimpleFields",
    "Wire"
];

/// How to start the JVM.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Launch {
    /// Jars and folders of classes.
    pub jars: Vec<PathBuf>,
    pub cwd: PathBuf,
    pub env: Vec<(String, String)>,
    /// The JVM waits on this loopback port for a Java debugger, and no call times out.
    pub debug_port: Option<u16>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum JvmError {
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
    #[error("cannot read the jar `{}`: {cause}", jar.display())]
    Jar { jar: PathBuf, cause: io::Error },
    #[error(
        "Java code needs Storm 2, which is neither among the `jars` nor in STORM_HOME: list \
         storm-client 2.x and its dependencies, and no older Storm"
    )]
    NotStorm2,
    #[error("{message}")]
    Java { component: Option<String>, message: String },
}

impl JvmError {
    /// The component at fault, if there is one.
    pub fn component(&self) -> Option<&str> {
        if let Self::Java { component, .. } = self { component.as_deref() } else { None }
    }
}

/// Its JVM lives as long as any factory does, and is started again if it ends.
pub(crate) struct JavaCode {
    jdk: Jdk,
    host_classes: PathBuf,
    class_path: Vec<PathBuf>,
    pub(super) launch: Launch,
    connection: Mutex<Option<Arc<Connection>>>,
    pub(super) serialized: OnceLock<IndexMap<String, Vec<u8>>>,
}

impl fmt::Debug for JavaCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("JavaCode").field(&self.launch).finish()
    }
}

impl JavaCode {
    pub(super) fn prepare(launch: &Launch) -> Result<Self, JvmError> {
        let jdk = Jdk::find()?;
        let mut class_path: Vec<_> =
            launch.jars.iter().map(|it| readable(it)).collect::<Result<_, _>>()?;
        if !class_path.iter().any(|entry| holds(entry, IN_ANY_STORM)) {
            class_path.extend(storm_jars()?);
        }
        if !class_path.iter().any(|entry| holds(entry, IN_STORM_2)) {
            return Err(JvmError::NotStorm2);
        }
        let host_classes = jdk.compile(SOURCES, &class_path)?;
        let (connection, serialized) = Default::default();
        Ok(Self { jdk, host_classes, class_path, launch: launch.clone(), connection, serialized })
    }

    /// The user's jars, and then Storm's if those do not hold it.
    pub fn class_path(&self) -> &[PathBuf] {
        &self.class_path
    }

    /// A component's object as Storm holds it, wrapped and serialized.
    pub fn serialized(&self, component: &str) -> Option<&[u8]> {
        self.serialized.get()?.get(component).map(Vec::as_slice)
    }

    pub(super) fn channel(
        &self,
        wakeup: WakeupFlag,
        timeout: Option<Duration>,
    ) -> Result<Channel, String> {
        let mut slot = self.connection.lock();
        let connection = match slot.take().filter(|connection| !connection.has_ended()) {
            Some(connection) => connection,
            None => Connection::start(self.command())
                .map_err(|error| format!("cannot start the JVM: {error}"))?,
        };
        Ok(slot.insert(connection).open(wakeup, self.limit(timeout)))
    }

    /// How long a call may take, if the configuration says `timeout`.
    pub(super) fn limit(&self, timeout: Option<Duration>) -> Duration {
        let unlimited = self.launch.debug_port.map(|_| Duration::MAX);
        unlimited.or(timeout).unwrap_or(USUAL_TIMEOUT)
    }

    fn command(&self) -> Command {
        let mut java = self.jdk.java();
        // The JVM's own messages must stay off the pipe that the host speaks on.
        java.args(["-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr"]);
        java.args(["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8"]);
        if let Some(port) = self.launch.debug_port {
            let options = "transport=dt_socket,server=y,suspend=y,quiet=y";
            java.arg(format!("-agentlib:jdwp={options},address=127.0.0.1:{port}"));
        }
        // The host comes first, to hide Storm's LocalCluster.
        let entries = [std::slice::from_ref(&self.host_classes), &self.class_path].concat();
        java.arg("-classpath").arg(toolchain::class_path(&entries)).arg("stormglass.host.Host");
        java.current_dir(Path::new(".").join(&self.launch.cwd))
            .envs(self.launch.env.iter().cloned());
        java
    }

    /// The `resources` folders of all jars as one, which is where Storm runs shell components.
    pub(super) fn resources(&self) -> Result<PathBuf, JvmError> {
        let unpacked = self.class_path.iter().map(|it| it.join("resources")).find(|it| it.is_dir());
        if let Some(folder) = unpacked {
            return Ok(folder);
        }
        let modified = |jar: &Path| jar.metadata().and_then(|it| it.modified()).ok();
        let versions: Vec<_> = self.class_path.iter().map(|jar| (jar, modified(jar))).collect();
        let mut jars = self.class_path.iter().rev().filter(|entry| entry.is_file());
        Ok(toolchain::cached("resources", versions, Path::is_dir, |folder| {
            fs::create_dir(folder)?;
            Ok(jars.try_for_each(|jar| unpack_resources(jar, folder))?)
        })?)
    }
}

fn readable(entry: &Path) -> Result<PathBuf, JvmError> {
    let check = || {
        if !entry.is_dir() {
            ZipArchive::new(File::open(entry)?)?;
        }
        // One spelling, because the compiled host is cached by path.
        if cfg!(windows) { std::path::absolute(entry) } else { entry.canonicalize() }
    };
    check().map_err(|cause| JvmError::Jar { jar: entry.to_owned(), cause })
}

fn holds(entry: &Path, class: &str) -> bool {
    let jar = || ZipArchive::new(File::open(entry).ok()?).ok();
    entry.join(class).is_file() || jar().is_some_and(|jar| jar.index_for_name(class).is_some())
}

fn storm_jars() -> Result<Vec<PathBuf>, JvmError> {
    if let Some(home) = toolchain::home("STORM_HOME") {
        let home = std::path::absolute(&home).unwrap_or(home);
        let mut choices =
            ["lib-worker", "lib"].map(|it| toolchain::jars_in(&home.join(it))).into_iter();
        return choices.find(|jars| !jars.is_empty()).ok_or(JvmError::NotStorm2);
    }
    let announce =
        || eprintln!("The jars do not hold Storm: fetching {USUAL_STORM} with Maven, once.");
    Ok(toolchain::maven_jars(&[USUAL_STORM.to_owned()], "STORM_HOME", announce)?)
}

fn unpack_resources(jar: &Path, folder: &Path) -> io::Result<()> {
    let mut archive = ZipArchive::new(File::open(jar)?)?;
    let names = archive.file_names().filter(|name| name.starts_with("resources/"));
    for name in names.map(str::to_owned).collect::<Vec<_>>() {
        let mut entry = archive.by_name(&name)?;
        let within = entry.enclosed_name().filter(|_| entry.is_file());
        let path = within.and_then(|it| Some(folder.join(it.strip_prefix("resources").ok()?)));
        let Some(path) = path else { continue };
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        io::copy(&mut entry, &mut File::create(path)?)?;
    }
    Ok(())
}
