//! The JDK, jars from Maven, and embedded Java sources compiled on first use.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// Storm 2.8 needs this version, and Flink 2 is built for it.
const JAVA_RELEASE: &str = "17";
/// How much of a tool's complaint is quoted.
const QUOTED_LINES: usize = 12;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolchainError {
    #[error(
        "this needs a JDK, version {JAVA_RELEASE} or later, and there is no javac {looked}: \
         install one, and put it on PATH or in JAVA_HOME"
    )]
    NoJdk { looked: String },
    #[error(
        "the jars of {artifacts} are needed, and there is no mvn on PATH to fetch them: install \
         Maven, or set {home} to a distribution"
    )]
    NoMaven { artifacts: String, home: &'static str },
    #[error("Maven could not fetch {artifacts}; to do without it, set {home}:\n{output}")]
    Maven { artifacts: String, home: &'static str, output: String },
    #[error(
        "{} could not compile stormglass's Java classes; it must be version {JAVA_RELEASE} or \
         later:\n{output}", javac.display()
    )]
    Javac { javac: PathBuf, output: String },
    #[error("cannot use the cache {}: {reason}; set STORMGLASS_CACHE to another folder", folder.display())]
    Cache { folder: PathBuf, reason: io::Error },
}

/// A Java source file that the binary embeds: its name and its text.
pub(crate) type JavaSource = (&'static str, &'static str);

#[derive(Clone, Debug)]
pub(crate) struct Jdk {
    bin: PathBuf,
}

impl Jdk {
    /// The one in `JAVA_HOME`, or else on `PATH`.
    pub fn find() -> Result<Self, ToolchainError> {
        let javac = format!("javac{}", env::consts::EXE_SUFFIX);
        let (found, looked) = match home("JAVA_HOME") {
            Some(home) => {
                let file = home.join("bin").join(javac);
                (file.is_file().then_some(file), format!("in JAVA_HOME ({})", home.display()))
            }
            None => (on_path(&javac), "on PATH".to_owned()),
        };
        let bin = found.and_then(|javac| Some(javac.canonicalize().ok()?.parent()?.to_owned()));
        bin.map(|bin| Self { bin }).ok_or(ToolchainError::NoJdk { looked })
    }

    pub fn java(&self) -> Command {
        Command::new(self.bin.join("java"))
    }

    /// The folder of the compiled classes. Equal inputs are compiled only once.
    pub fn compile(
        &self,
        sources: &[JavaSource],
        jars: &[PathBuf],
    ) -> Result<PathBuf, ToolchainError> {
        let cache = Cache::open()?;
        let classes = cache.entry("classes", (&self.bin, sources, jars));
        if classes.is_dir() {
            return Ok(classes);
        }
        eprintln!("Compiling stormglass's Java classes for these jars, once.");
        let scratch = cache.scratch()?;
        let (javac, output) = (self.bin.join("javac"), scratch.path().join("classes"));
        let mut command = Command::new(&javac);
        command.args(["--release", JAVA_RELEASE, "-encoding", "UTF-8", "-proc:none", "-nowarn"]);
        command.arg("-classpath").arg(class_path(jars)).arg("-d").arg(&output);
        for (name, text) in sources {
            let file = scratch.path().join(name);
            fs::write(&file, text).map_err(|reason| cache.error(reason))?;
            command.arg(file);
        }
        run(command).map_err(|output| ToolchainError::Javac { javac, output })?;
        cache.keep(&output, &classes)?;
        Ok(classes)
    }
}

/// The folder that an environment variable such as `FLINK_HOME` names.
pub(crate) fn home(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The jars in a folder, by name; none if it cannot be read.
pub(crate) fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<PathBuf> =
        entries.filter(|it| it.extension().is_some_and(|it| it == "jar")).collect();
    jars.sort();
    jars
}

/// The jars of `group:artifact:version` coordinates and of their dependencies. Maven runs only the
/// first time, after `announce`. `home` is the variable by which a user can do without Maven.
pub(crate) fn maven_jars(
    coordinates: &[String],
    home: &'static str,
    announce: impl FnOnce(),
) -> Result<Vec<PathBuf>, ToolchainError> {
    let cache = Cache::open()?;
    let listing = cache.entry("jars", coordinates);
    let read =
        || fs::read_to_string(&listing).map(|it| env::split_paths(it.trim()).collect::<Vec<_>>());
    if let Some(jars) = read().ok().filter(|jars| jars.iter().all(|jar| jar.is_file())) {
        return Ok(jars);
    }
    let artifacts = coordinates.join(" and ");
    let Some(mvn) = on_path(if cfg!(windows) { "mvn.cmd" } else { "mvn" }) else {
        return Err(ToolchainError::NoMaven { artifacts, home });
    };
    announce();
    let scratch = cache.scratch()?;
    fs::write(scratch.path().join("pom.xml"), pom(coordinates)).map_err(|it| cache.error(it))?;
    let mut command = Command::new(mvn);
    command.current_dir(scratch.path()).args(["--batch-mode", "--quiet", "-Dstyle.color=never"]);
    command.args(["dependency:build-classpath", "-Dmdep.outputFile=jars"]);
    run(command).map_err(|output| ToolchainError::Maven { artifacts, home, output })?;
    cache.keep(&scratch.path().join("jars"), &listing)?;
    read().map_err(|reason| cache.error(reason))
}

/// A folder in the cache, which `fill` makes once for equal `inputs`.
pub(super) fn cached_folder(
    kind: &str,
    inputs: impl Hash,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<PathBuf, ToolchainError> {
    let cache = Cache::open()?;
    let folder = cache.entry(kind, inputs);
    if !folder.is_dir() {
        let scratch = cache.scratch()?;
        let made = scratch.path().join(kind);
        fs::create_dir(&made).and_then(|()| fill(&made)).map_err(|reason| cache.error(reason))?;
        cache.keep(&made, &folder)?;
    }
    Ok(folder)
}

pub(crate) fn class_path(entries: &[PathBuf]) -> OsString {
    let entries: Vec<_> = entries.iter().map(|entry| entry.as_os_str()).collect();
    entries.join(if cfg!(windows) { ";" } else { ":" }.as_ref())
}

fn pom(coordinates: &[String]) -> String {
    let element = |coordinate: &String| -> String {
        let parts = ["groupId", "artifactId", "version"].into_iter().zip(coordinate.split(':'));
        parts.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")).collect()
    };
    let dependencies: String =
        coordinates.iter().map(|it| format!("<dependency>{}</dependency>", element(it))).collect();
    format!(
        "<project><modelVersion>4.0.0</modelVersion>{}<dependencies>{dependencies}</dependencies></project>",
        element(&"stormglass:jars:1".to_owned())
    )
}

fn on_path(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let found =
        env::split_paths(&folders).map(|folder| folder.join(program)).find(|it| it.is_file());
    std::path::absolute(found?).ok()
}

/// Runs a tool to its end. If it fails, the error is the start of what it printed.
fn run(mut command: Command) -> Result<(), String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    if output.status.success() {
        return Ok(());
    }
    let text =
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace("\u{1b}[0m", "");
    // Maven follows its one line of substance with advice on its own flags.
    let lines = text.lines().take_while(|line| line.trim() != "[ERROR]").take(QUOTED_LINES);
    Err(lines.collect::<Vec<_>>().join("\n"))
}

/// Entries appear by renaming, so that several runs at once never see half of one.
struct Cache {
    folder: PathBuf,
}

impl Cache {
    fn open() -> Result<Self, ToolchainError> {
        let users = || {
            let base = home("XDG_CACHE_HOME").or_else(|| home("LOCALAPPDATA"));
            base.or_else(|| Some(env::home_dir()?.join(".cache"))).map(|it| it.join("stormglass"))
        };
        let folder =
            home("STORMGLASS_CACHE").or_else(users).unwrap_or_else(|| ".stormglass".into());
        let cache = Self { folder: std::path::absolute(&folder).unwrap_or(folder) };
        fs::create_dir_all(&cache.folder).map_err(|reason| cache.error(reason))?;
        Ok(cache)
    }

    fn entry(&self, kind: &str, inputs: impl Hash) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        inputs.hash(&mut hasher);
        self.folder.join(format!("{kind}-{:016x}", hasher.finish()))
    }

    fn scratch(&self) -> Result<tempfile::TempDir, ToolchainError> {
        tempfile::tempdir_in(&self.folder).map_err(|reason| self.error(reason))
    }

    fn keep(&self, made: &Path, entry: &Path) -> Result<(), ToolchainError> {
        match fs::rename(made, entry) {
            // If the folder is there now, another run made the same one first.
            Err(reason) if !entry.is_dir() => Err(self.error(reason)),
            _ => Ok(()),
        }
    }

    fn error(&self, reason: io::Error) -> ToolchainError {
        ToolchainError::Cache { folder: self.folder.clone(), reason }
    }
}
