//! Asks Python what a streamparse topology definition says.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value as Json;

use crate::components::process::{ChildProcess, command_in};

const SCRIPT: &str = include_str!("../../../assets/python/streamparse_definition.py");
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const NAME_PYTHON: &str =
    "activate the project's virtual environment, or name its interpreter with --python";
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct StreamparseDefinition {
    /// In the scenario format, without the next two.
    pub topology: Json,
    /// Where its components run: the project's `src` folder, if there is one.
    pub cwd: PathBuf,
    /// The given variables, and a `PYTHONPATH` on which the components are found.
    pub env: Vec<(String, String)>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StreamparseError {
    #[error("cannot read the streamparse definition {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("cannot start `{python}`: {cause}; {NAME_PYTHON}")]
    NoPython { python: String, cause: io::Error },
    #[error("{0}")]
    Failed(String),
}

/// Imports the definition in `file` (relative to the working folder), with Python started in `cwd`.
pub(crate) fn streamparse_definition(
    file: &Path,
    python: Option<&str>,
    cwd: &Path,
    env: &[(String, String)],
) -> Result<StreamparseDefinition, StreamparseError> {
    let unreadable = |cause| StreamparseError::Unreadable { file: file.to_owned(), cause };
    let absolute = file.canonicalize().map_err(unreadable)?;
    let program = python.unwrap_or(PYTHON);
    let no_python = |cause| StreamparseError::NoPython { python: program.to_owned(), cause };
    let mut command = command_in(program, cwd, env).map_err(no_python)?;
    command.args(["-B", "-c", SCRIPT]).arg(&absolute).args(python);
    let (mut python, _, stdout) = ChildProcess::spawn(command).map_err(no_python)?;
    let reader = std::thread::Builder::new().spawn(move || {
        let answers = serde_json::Deserializer::from_reader(stdout.take(MAX_ANSWER_BYTES));
        answers.into_iter::<Json>().next()?.ok()
    });
    let reader = reader.map_err(no_python)?;
    let status = python.wait_for_exit(TIMEOUT);
    let cause = match status.map(|it| it.success()) {
        Some(true) => "gave no topology",
        Some(false) => &format!("with `{program}` failed. If a module is missing, {NAME_PYTHON}."),
        None => &format!("took more than {TIMEOUT:?}"),
    };
    let failure = python.with_stderr(&format!("importing {} {cause}", file.display()));
    drop(python);
    let answer = reader.join().ok().flatten().filter(|_| status.is_some_and(|it| it.success()));
    let topology = answer.ok_or(StreamparseError::Failed(failure))?;

    let folder = absolute.parent().unwrap_or(&absolute);
    let sources = folder.parent().map(|project| project.join("src")).filter(|src| src.is_dir());
    Ok(StreamparseDefinition {
        topology,
        env: with_python_path(env, sources.as_deref().into_iter().chain([folder, cwd])),
        cwd: sources.unwrap_or_else(|| cwd.to_owned()),
    })
}

fn with_python_path<'a>(
    env: &[(String, String)],
    folders: impl Iterator<Item = &'a Path>,
) -> Vec<(String, String)> {
    const NAME: &str = "PYTHONPATH";
    let given = env.iter().rfind(|(name, _)| name == NAME).map(|(_, path)| path.into());
    let inherited = given.or_else(|| std::env::var_os(NAME));
    let own = folders.filter_map(|folder| std::path::absolute(Path::new(".").join(folder)).ok());
    let path = std::env::join_paths(inherited.iter().flat_map(std::env::split_paths).chain(own));
    let added = path.ok().map(|path| (NAME.to_owned(), path.to_string_lossy().into_owned()));
    env.iter().cloned().chain(added).collect()
}
