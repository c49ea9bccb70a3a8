//! A scenario as one self-contained text, which a trace stores and rebuilds it from.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::java::{EdgeId, Hosted};
use super::mistake::Mistake;
use super::reader::Reader;
use super::resolve::{Resolution, check_version};
use super::secrets::Masking;
use super::source::{Sources, Span};
use super::yaml::{self, Node};
use super::{Scenario, ScenarioError, build, describe, secrets};
use crate::components::{Behaviour, Data, DataFiles, Row, RowSource, ScriptText, Times};
use crate::topology::{Finding, FindingCode, Grouping, Stream, Value};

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
        let Masking { masked, kept } = secrets::mask(&mut document, &self.secrets);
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
        let edges = self.topology.subscriptions().into_iter();
        let edges = edges.filter(|edge| is_hosted(&edge.grouping));
        let hosted_groupings = edges.map(|edge| (edge.to, edge.from, edge.stream)).collect();
        let file = self.path.display().to_string();
        let provenance = Provenance { file, scripts, findings, hosted, hosted_groupings };
        let provenance = serde_json::to_value(provenance)
            .map_err(<serde_yaml::Error as serde::ser::Error>::custom)?;
        document.set(PROVENANCE, Node::from_value(&Value::from_json(&provenance), Span::default()));
        Ok(Resolved { text: serde_yaml::to_string(&document.to_yaml())?, masked, kept })
    }

    /// Rebuilds a scenario from [`Resolved::text`]. It reads only `files`, and starts nothing.
    pub(crate) fn from_resolved(text: &str, files: &dyn DataFiles) -> Result<Self, ScenarioError> {
        let mut sources = Sources::default();
        let file = sources.add("the recorded scenario", text);
        let rebuild = || {
            let mut document =
                yaml::parse_stored(text, file).map_err(|mistake| vec![mistake])?.root;
            let mut reader = Reader::default();
            if check_version(&document, &mut reader).is_none() {
                return Err(reader.mistakes);
            }
            let Provenance { file, scripts, findings, hosted, hosted_groupings } =
                take_provenance(&mut document)?;
            let hosted = Hosted {
                components: hosted.into_iter().map(|id| (id, None)).collect(),
                groupings: hosted_groupings.into_iter().map(|edge| (edge, None)).collect(),
                code: None,
            };
            let finding = |(code, at, message, remedy)| Finding::new(code, at, message, remedy);
            let findings = findings.into_iter().map(finding).collect();
            let resolution = Resolution { document, findings, script_lines: Some(scripts), hosted };
            build::build(resolution, Path::new(&file), files, &sources, reader)
        };
        let scenario = rebuild().map_err(|mistakes| ScenarioError::new(mistakes, &sources))?;
        Ok(Self { programs: Vec::new(), ..scenario })
    }
}

fn is_hosted(grouping: &Grouping) -> bool {
    matches!(grouping, Grouping::Custom(custom) if !custom.capabilities.is_part_of_trace)
}

fn take_provenance(document: &mut Node) -> Result<Provenance, Vec<Mistake>> {
    let Some(node) = document.remove(PROVENANCE) else { return Ok(Provenance::default()) };
    let damaged =
        |error| vec![Mistake::new(node.span, format!("`{PROVENANCE}` is damaged: {error}"))];
    serde_json::from_value(Reader::default().value(&node).unwrap_or_default().to_json())
        .map_err(damaged)
}

/// Every script of a behaviour, with its key.
pub(super) fn scripts_of(behaviour: &mut Behaviour) -> Vec<(&'static str, &mut ScriptText)> {
    match behaviour {
        Behaviour::Data(data) => match &mut data.source {
            RowSource::Generate { values, .. } => vec![("generate", values)],
            _ => Vec::new(),
        },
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

/// Makes a spout's entry say what a replaced behaviour says.
pub(super) fn write_spout(spout: &mut Node, data: &Data, streams: &[Stream]) {
    let span = Span::default();
    let times = |times| match times {
        Times::Exactly(count) => Node::plain(count, span),
        Times::Forever => Node::plain("forever", span),
    };
    super::overlay::remove_behaviour(spout);
    spout.remove("fields");
    spout.set("streams", describe::streams(streams.iter(), span));
    match &data.source {
        RowSource::Values(rows) => spout.set("values", Node::list(rows.iter().map(row_node), span)),
        RowSource::Generate { count, values } => {
            let (count, values) = (Node::plain(count, span), Node::text(&values.text, span));
            spout.set("generate", Node::map([("count", count), ("values", values)], span));
        }
        RowSource::File(path) => spout.set("file", Node::text(path.to_string_lossy(), span)),
    }
    spout.set("repeat", times(data.repeat));
    spout.set("retries", times(data.retries));
    spout.set("reliable", Node::plain(data.reliable, span));
    if !data.types.is_empty() {
        let types = data.types.iter().map(|(column, name)| (column, Node::text(name, span)));
        spout.set("types", Node::map(types, span));
    }
    if let Some(encoding) = &data.encoding {
        spout.set("encoding", Node::text(encoding, span));
    }
    if let Some(rate) = data.rate {
        spout.set("rate", Node::plain(rate, span));
    }
}

fn row_node(row: &Row) -> Node {
    let span = Span::default();
    let values = Node::list(row.values.iter().map(|value| Node::from_value(value, span)), span);
    if row.stream.is_none() && row.time.is_none() {
        return values;
    }
    let stream = row.stream.as_ref().map(|stream| ("stream", Node::text(stream, span)));
    let time = row.time.map(|time| ("time", Node::text(format!("{}us", time.as_micros()), span)));
    Node::map([("values", values)].into_iter().chain(stream).chain(time), span)
}
