//! Which machines a build of stormglass runs on.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::{ClusterError, Result, at};

/// The build of stormglass that travels with a topology.
#[derive(Clone, Debug)]
pub(crate) struct Binary {
    pub path: PathBuf,
    pub platform: Platform,
}

/// In the words of `std::env::consts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Platform {
    pub system: &'static str,
    /// `None` for any but the two common ones.
    pub processor: Option<&'static str>,
}

impl Binary {
    /// The one at `path`, or else the one that is running.
    pub fn find(path: Option<&Path>) -> Result<Self> {
        let path = path.map_or_else(std::env::current_exe, |path| Ok(path.to_owned()));
        let path = path.map_err(at("stormglass".as_ref()))?;
        let mut header = Vec::new();
        if path.metadata().map_err(at(&path))?.is_file() {
            let file = File::open(&path).map_err(at(&path))?;
            file.take(20).read_to_end(&mut header).map_err(at(&path))?;
        }
        let platform =
            Platform::of_header(&header).ok_or(ClusterError::NotABinary(path.clone()))?;
        Ok(Self { path, platform })
    }

    pub fn check_runs_on(&self, cluster: Platform) -> Result<()> {
        let ours = self.platform;
        let processors = ours.processor.zip(cluster.processor);
        if ours.system == cluster.system && processors.is_none_or(|(ours, its)| ours == its) {
            return Ok(());
        }
        let (binary, cluster) = (self.platform.to_string(), cluster.to_string());
        Err(ClusterError::WrongPlatform { path: self.path.clone(), binary, cluster })
    }
}

impl Platform {
    /// Reads the start of an ELF, Mach-O or PE file.
    fn of_header(header: &[u8]) -> Option<Self> {
        let (system, machine) = match header {
            [0x7f, b'E', b'L', b'F', ..] => ("linux", header.get(18..20)?),
            [0xcf, 0xfa, 0xed, 0xfe, ..] => ("macos", header.get(4..8)?),
            [0xca, 0xfe, 0xba, 0xbe, ..] => ("macos", &[][..]),
            [b'M', b'Z', ..] => ("windows", &[][..]),
            _ => return None,
        };
        let processor = match machine {
            [0x3e, 0] | [7, 0, 0, 1] => Some("x86_64"),
            [0xb7, 0] | [12, 0, 0, 1] => Some("aarch64"),
            _ => None,
        };
        Some(Self { system, processor })
    }

    /// From what a JVM gives as `os.arch`.
    pub(super) fn of_jvm(system: &'static str, arch: &str) -> Self {
        let processor = match arch {
            "amd64" | "x86_64" => Some("x86_64"),
            "aarch64" | "arm64" => Some("aarch64"),
            _ => None,
        };
        Self { system, processor }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.system)?;
        self.processor.map_or(Ok(()), |processor| write!(out, " {processor}"))
    }
}
