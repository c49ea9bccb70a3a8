//! Recording, replaying and testing, as a user meets them.

mod caveats;
mod docs;
mod exploring;
mod mishaps;
mod outputs;
mod printing;
mod recording;
mod regression;
mod samples;
mod testing;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value as Json;
use tempfile::TempDir;

const DOUBLE: &str = "
spouts:
  numbers: {fields: [n], values: [[1], [2], [3]]}
bolts:
  double: {inputs: [numbers], fields: [n], script: 'emit([input.n * 2]);'}
  sink: {inputs: [double]}
";

const ENDLESS: &str = "
spouts:
  numbers: {fields: [n], values: [[1], [2]], repeat: forever}
bolts:
  sink: {inputs: [numbers]}
";

/// A scratch folder in which the binary runs.
struct Project(TempDir);

struct Said {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().expect("a scratch folder"));
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().expect("a parent")).expect("a folder");
        fs::write(self.path(name), content).expect("a file");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect("the file is there")
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).expect("the file is there");
    }

    /// The binary with the words of `line`. It finds no other program.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
        command.args(line.split(' ')).current_dir(self.0.path()).env("PATH", "");
        command
    }

    #[track_caller]
    fn run(&self, line: &str, code: i32) -> Said {
        Said::of(self.command(line).output().expect("the binary starts")).exits_with(code)
    }

    #[track_caller]
    fn json(&self, line: &str, code: i32) -> Json {
        self.run(&format!("{line} --format json"), code).json()
    }
}

impl Said {
    fn of(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "it said:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).expect("one JSON document")
    }

    fn lines(&self) -> Vec<Json> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect("JSON")).collect()
    }

    /// On stdout or stderr.
    #[track_caller]
    fn mentions(&self, parts: &[&str]) {
        let said = format!("{}{}", self.stdout, self.stderr);
        for part in parts {
            assert!(said.contains(part), "`{part}` is not in:\n{said}");
        }
    }
}
