//! A scenario as one self-contained text, which a trace stores and rebuilds it from.

use std::collections::BTreeMap;

use serde::ser::Error;
use serde::{Deserialize, Serialize};

use super::java::{EdgeId, Hosted};
use super::resolve::{Resolution, check_version};
use super::secrets::Masker;
use super::{Mistake, Node, Reader, Scenario, ScenarioError, Span, secrets, yaml};
use crate::components::{Behaviour, Data, DataFiles, RowSource, ScriptText};
use crate::topology::{Finding, FindingCode, Grouping, Value};

/// The one key that a resolved scenario has beyond the format's own.
const PROVENANCE: &str = "resolved";

/// The file and line of each script, by component and key.
pub(super) type ScriptLines = BTreeMap<String, BTreeMap<String, (String, usize)>>;

/// A scenario with its imports, includes, properties and settings applied.
#[derive(Clone, Debug)]
pub(crate) struct Resolved {
    pub text: String,
    /// The settings whose values were hidden.
    pub masked: Vec<String>,
    /// Those that look secret and were not hidden, because a script may read them.
    pub kept: Vec<String>,
}

/// What a replay's messages and findings need from the original files, beyond the document.
// Traces store this: add only fields that have a default.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Provenance {
    file: String,
    scripts: ScriptLines,
    /// Code, component, message and remedy.
    findings: Vec<(FindingCode, String, String, String)>,
    /// The components whose class really ran, rather than being assumed.
    hosted: Vec<String>,
    hosted_groupings: Vec<EdgeId>,
}

impl Scenario {
    pub(crate) fn resolved(&self) -> Result<Resolved, serde_yaml::Error> {
        let mut document = self.document.clone();
        document.remove("replay");
        let Masker { masked, kept, .. } = secrets::mask(&mut document, &self.secrets);
        let (masked, kept) = (Vec::from_iter(masked), Vec::from_iter(kept));
        let mut scripts = ScriptLines::new();
        for (id, behaviour) in &self.behaviours {
            for (key, script) in scripts_of(&mut behaviour.clone()) {
                let origin = script.origin.take().map(|origin| (key.to_owned(), origin));
                scripts.entry(id.clone()).or_default().extend(origin);
            }
        }
        let parts = |it: Finding| (it.code, it.component, it.message, it.remedy);
        let findings = self.findings.iter().cloned().map(parts).collect();
        let ids = self.topology.components.iter().map(|component| component.id.clone());
        let hosted = ids.filter(|id| !self.behaviours.contains_key(id)).collect();
        let edges = self.topology.subscriptions().into_iter().filter(|edge| match &edge.grouping {
            Grouping::Custom(custom) => !custom.capabilities.is_part_of_trace,
            _ => false,
        });
        let hosted_groupings = edges.map(|edge| (edge.to, edge.from, edge.stream)).collect();
        let file = self.path.display().to_string();
        let provenance = Provenance { file, scripts, findings, hosted, hosted_groupings };
        let provenance = serde_json::to_value(provenance).map_err(serde_yaml::Error::custom)?;
        document.set(PROVENANCE, Node::from_value(&Value::from_json(&provenance), Span::default()));
        Ok(Resolved { text: serde_yaml::to_string(&document.to_yaml())?, masked, kept })
    }

    /// Rebuilds a scenario from [`Resolved::text`]. It reads only `files`, and starts nothing.
    pub(crate) fn from_resolved(text: &str, files: &dyn DataFiles) -> Result<Self, ScenarioError> {
        let mut reader = Reader { switches: files.switches(), ..Reader::default() };
        rebuild(&mut reader, text, files).ok_or_else(|| ScenarioError::new(reader))
    }
}

fn rebuild(reader: &mut Reader, text: &str, files: &dyn DataFiles) -> Option<Scenario> {
    let parsed = yaml::parse_stored(text, reader.sources.add("the recorded scenario", text));
    let mut document = reader.accept(parsed)?.root;
    check_version(&document, reader)?;
    let node = document.remove(PROVENANCE).unwrap_or(Node::empty_map(document.span));
    let damaged = |error| Mistake::new(node.span, format!("`{PROVENANCE}` is damaged: {error}"));
    let provenance = serde_json::from_value(Reader::default().json(&node)).map_err(damaged);
    let Provenance { file, scripts, findings, hosted, hosted_groupings } =
        reader.accept(provenance)?;
    let hosted = Hosted {
        components: hosted.into_iter().map(|id| (id, None)).collect(),
        groupings: hosted_groupings.into_iter().map(|edge| (edge, None)).collect(),
        code: None,
    };
    let finding = |(code, at, message, remedy)| Finding::new(code, at, message, remedy);
    let findings = findings.into_iter().map(finding).collect();
    let resolution = Resolution { document, findings, script_lines: Some(scripts), hosted };
    reader.path = file.into();
    Some(Scenario { programs: Vec::new(), ..reader.build(resolution, files)? })
}

/// Every script of a behaviour, with its key.
pub(super) fn scripts_of(behaviour: &mut Behaviour) -> Vec<(&'static str, &mut ScriptText)> {
    match behaviour {
        Behaviour::Data(Data { source: RowSource::Generate { values, .. }, .. }) => {
            vec![("generate", values)]
        }
        Behaviour::Script(script) => {
            let all = [
                ("script", Some(&mut script.script)),
                ("on_tick", script.on_tick.as_mut()),
                ("on_ack", script.on_ack.as_mut()),
                ("on_fail", script.on_fail.as_mut()),
                ("on_activate", script.on_activate.as_mut()),
                ("on_deactivate", script.on_deactivate.as_mut()),
            ];
            all.into_iter().filter_map(|(key, text)| Some((key, text?))).collect()
        }
        _ => Vec::new(),
    }
}
