//! A JUnit test's last word on its run, and installing the library that such tests use.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use super::code::JavaCode;
use super::run::Run;
use super::task::request;
use super::toolchain::{self, ToolchainError};
use super::wire::{Parts, list};
use crate::components::process::Callee;
use crate::components::state::map;
use crate::topology::{Finding, FindingCode, RunContext, Value};

/// Each file's path below `assets/jvm`, and its text.
const LIBRARY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/junit_library.rs"));

/// What a test method made of its run.
#[derive(Debug, Default)]
pub(crate) struct TestVerdict {
    /// What it threw.
    pub failure: Option<String>,
    /// The findings that it has allowed, or looked at itself.
    pub allowed: Vec<FindingCode>,
    pub allows_any_status: bool,
}

impl JavaCode {
    /// Whether the topology comes from a JUnit test.
    pub(crate) fn is_test(&self) -> bool {
        self.launch.test.is_some()
    }
}

/// A test whose run has ended. It keeps the run's Java side alive.
pub(crate) struct WaitingTest(Option<Arc<Run>>);

impl WaitingTest {
    pub fn of(context: &RunContext) -> Self {
        Self(Run::begun(context))
    }

    /// Tells the test how its run ended, and lets it go on to its own end. The other half is `TestRun.java`.
    pub fn conclude(self, status: &str, findings: &[Finding]) -> TestVerdict {
        let ending = map([
            ("status", status.into()),
            ("findings", list(findings.iter().map(describe))),
            ("codes", list(FindingCode::ALL.iter().map(|code| code.name()))),
        ]);
        let conclude = |run: &Run| {
            // The engine has dropped the tasks, but the test has yet to look at them.
            run.withdraw_notices();
            let (callee, heading) = (&Callee::default(), |tag, task| (tag, task, Duration::ZERO));
            let verdict =
                run.call(heading(request::CONCLUDE, 0), |out| _ = out.value(&ending), callee)?;
            for task in verdict.part("unclosed").items().iter().filter_map(Value::as_i64) {
                let _no_worker_to_kill =
                    run.call(heading(request::CLOSE, task as usize), |_| {}, callee);
            }
            Ok(verdict)
        };
        match self.0.map_or(Err("it never began".into()), |run| conclude(&run)) {
            Ok(verdict) => TestVerdict {
                failure: verdict.part("failure").as_str().map(str::to_owned),
                allowed: verdict
                    .part("allowed")
                    .texts()
                    .iter()
                    .filter_map(|it| FindingCode::from_name(it))
                    .collect(),
                allows_any_status: *verdict.part("allows_any_status") == Value::Bool(true),
            },
            Err::<_, String>(cause) => TestVerdict {
                failure: Some(format!("the test has no verdict: {cause}")),
                ..TestVerdict::default()
            },
        }
    }
}

fn describe(finding: &Finding) -> Value {
    map([
        ("code", finding.code.name().into()),
        ("severity", finding.severity.to_string().into()),
        ("component", finding.component.as_str().into()),
        ("message", finding.message.as_str().into()),
        ("remedy", finding.remedy.as_str().into()),
        ("count", Value::Long(finding.count as i64)),
    ])
}

/// Builds the JUnit library into the local Maven repository. It remembers where this binary is.
pub(crate) fn install_library() -> Result<(), ToolchainError> {
    toolchain::Jdk::find()?;
    let mut mvn = toolchain::quiet_maven(toolchain::mvn().ok_or(ToolchainError::NoMavenToInstall)?);
    let (folder, binary) = (tempfile::tempdir()?, env::current_exe()?);
    let note = ("junit/src/main/resources/stormglass/junit/binary.txt", &*binary.to_string_lossy());
    for (name, text) in LIBRARY.iter().copied().chain([note]) {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap_or(Path::new("")))?;
        fs::write(file, text)?;
    }
    mvn.current_dir(folder.path().join("junit")).arg("install");
    toolchain::run(mvn).map_err(|output| ToolchainError::Install { output })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_has_the_binarys_version() {
        let version =
            format!("stormglass-junit</artifactId>\n  <version>{}<", env!("CARGO_PKG_VERSION"));
        let pom = LIBRARY.iter().find(|(name, _)| *name == "junit/pom.xml").unwrap().1;
        assert!(pom.replace('\r', "").contains(&version));
    }
}
