//! What the `stormglass` binary does with a case.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::here;
use crate::recording::{Channel, Messages, Route};

#[derive(Deserialize)]
pub struct Run {
    pub status: String,
    pub time_ms: f64,
    pub components: BTreeMap<String, Messages>,
    received: BTreeMap<String, Vec<Received>>,
    pub findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Received {
    #[serde(flatten)]
    route: Route,
    values: Value,
}

#[derive(Deserialize)]
pub struct Finding {
    pub code: String,
    pub component: Option<String>,
}

impl Run {
    pub fn channels(&self) -> Vec<Channel> {
        let mut by_route: BTreeMap<_, Vec<Value>> = BTreeMap::new();
        for (bolt, tuples) in &self.received {
            for tuple in tuples {
                let key = (bolt.clone(), tuple.route.clone());
                by_route.entry(key).or_default().push(tuple.values.clone());
            }
        }
        by_route
            .into_iter()
            .map(|((bolt, route), tuples)| Channel { bolt, route, tuples })
            .collect()
    }
}

/// One case on one runtime.
pub struct Simulation<'a> {
    pub case: &'a str,
    pub runtime: &'a str,
}

impl Simulation<'_> {
    /// This runtime's side of `plan`.
    pub fn plan(&self) -> Value {
        let side = if self.runtime.starts_with("flink") { "flink" } else { "storm" };
        parse::<Value>(&self.invoke("plan", &[]))[side].take()
    }

    /// A seeded run that collects what every bolt receives.
    pub fn run(&self, seed: u64) -> Run {
        let text = fs::read(self.file()).expect("the case exists");
        let scenario: Bolts = serde_yaml::from_slice(&text).expect("the case has bolts");
        let mut flags = vec![format!("--seed={seed}")];
        flags.extend(scenario.bolts.keys().map(|bolt| format!("--collect={bolt}")));
        parse(&self.invoke("run", &flags))
    }

    /// What `run` prints when it turns the case down.
    pub fn refusal(&self) -> String {
        let output = self.invoke("run", &[]);
        assert_eq!(output.status.code(), Some(2), "the real system refuses this topology");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    fn file(&self) -> PathBuf {
        here(&format!("cases/{}.yaml", self.case))
    }

    fn invoke(&self, command: &str, flags: &[String]) -> Output {
        Command::new(env!("CARGO_BIN_EXE_stormglass"))
            .arg(command)
            .arg(self.file())
            .args(["--runtime", self.runtime, "--format", "json"])
            .args(flags)
            .output()
            .expect("stormglass starts")
    }
}

#[derive(Deserialize)]
struct Bolts {
    bolts: BTreeMap<String, serde::de::IgnoredAny>,
}

fn parse<T: DeserializeOwned>(output: &Output) -> T {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
        panic!("unreadable output ({error}): {}", String::from_utf8_lossy(&output.stderr))
    })
}
