//! Why a scenario cannot be submitted or exported.

use std::io;
use std::path::{Path, PathBuf};

use crate::components::jvm::toolchain::ToolchainError;

pub(super) type Result<T, E = ClusterError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ClusterError {
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
    #[error("{}: {reason}", path.display())]
    File { path: PathBuf, reason: io::Error },
    #[error(
        "no Flink cluster answers at {address} ({reason}): give the host and port of its web UI"
    )]
    Unreachable { address: String, reason: String },
    #[error(
        "{url} answered: {answer}\nhelp: give the host and port of the JobManager's own web UI"
    )]
    Http { url: String, answer: String },
    #[error("{what} is Flink {version}, and stormglass needs Flink 2")]
    NotFlink2 { what: String, version: String },
    #[error(
        "the cluster runs Flink {cluster}, but FLINK_HOME holds {home}: point it at the cluster's \
         version, or unset it to have Maven fetch that"
    )]
    OtherFlink { cluster: String, home: String },
    #[error(
        "FLINK_HOME is {}, which has no lib/flink-dist-*.jar: point it at a Flink 2 distribution, \
         or unset it to have Maven fetch Flink", .0.display()
    )]
    NoFlinkJar(PathBuf),
    #[error("{} is not a program: --binary takes a build of stormglass", .0.display())]
    NotABinary(PathBuf),
    #[error(
        "{} is built for {binary}, but the cluster runs on {cluster}: give --binary a build of \
         stormglass for that", path.display()
    )]
    WrongPlatform { path: PathBuf, binary: String, cluster: String },
    #[error(
        "the program of `{component}` runs in {}, which holds more than {limit} and is too much to \
         ship: move the program to a folder of its own, and name that in `cwd`", folder.display()
    )]
    FolderTooLarge { component: String, folder: PathBuf, limit: &'static str },
    #[error(
        "the program of `{component}` names `{word}`, which would stay behind: only files under \
         its `cwd` travel, and not those that are hidden, private or in `target`"
    )]
    NotShipped { component: String, word: String },
    #[error("`{component}` cannot be exported: {reason}")]
    NotExportable { component: String, reason: &'static str },
    #[error("{} exists: choose another --output, or replace it with --force", .0.display())]
    WouldOverwrite(PathBuf),
    #[error("the Flink client ended without a result; its last lines are above")]
    ClientDied,
}

/// For `map_err`: says which file an error is about.
pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> ClusterError {
    move |reason| ClusterError::File { path: path.to_owned(), reason }
}
