//! Turns one self-contained document into a [`Scenario`]. It starts no program.

mod behaviour;
mod component;
mod expectations;
mod faults;
mod wiring;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::mistake::Mistake;
use super::reader::{Entry, Pair, Reader};
use super::resolve::Resolution;
use super::source::{Sources, Span};
use super::{Program, Scenario, keys};
use crate::components::{self, Behaviour, DataFiles};
use crate::engine::{Bound, Setup};
use crate::plan::{Runtime, Switches};
use crate::topology::{Component, Topology};
use component::Declaration;

/// The scenario, or else the mistakes that `reader` already holds and all further ones.
pub(super) fn build(
    resolution: Resolution,
    path: &Path,
    files: &dyn DataFiles,
    sources: &Sources,
    mut reader: Reader,
) -> Result<Scenario, Vec<Mistake>> {
    let Resolution { document, findings, script_lines, hosted } = resolution;
    let root = Pair { name: "the file", key: Span::default(), node: &document };
    let Some(root) = reader.table(root, &keys::SCENARIO) else { return Err(reader.mistakes) };
    let folder = path.parent().unwrap_or(Path::new(""));

    let mut declarations = reader.components(&root, folder);
    for declaration in &mut declarations {
        declaration.place_scripts(sources, script_lines.as_ref());
        declaration.attach(&hosted);
    }
    let declared = Topology {
        name: reader.optional(&root, "name", Reader::text).unwrap_or_else(|| "unnamed".into()),
        config: reader.optional(&root, "config", Reader::settings).unwrap_or_default(),
        components: declarations.iter().map(|it| it.component.clone()).collect(),
    };
    let behaviours: IndexMap<String, Behaviour> = declarations
        .iter_mut()
        .filter_map(|it| Some((it.component.id.clone(), it.behaviour.take()?)))
        .collect();
    let mut topology = declared.clone();
    let named = behaviours.iter().map(|(id, behaviour)| (id.as_str(), behaviour));
    let errors = components::install(&mut topology, named, files);
    reader.mistakes.extend(wiring::mistakes(&topology, &errors, &declarations, &root, sources));

    let runtimes = reader.optional(&root, "runtimes", Reader::runtimes).unwrap_or_default();
    let scenario = Scenario {
        description: reader.description(&root),
        faults: reader.faults(&root, &topology, sources),
        until: reader.optional(&root, "until", Reader::until).unwrap_or_default(),
        settle: (reader.optional(&root, "settle", Reader::duration))
            .unwrap_or(Setup::default().settle),
        runtimes: if runtimes.is_empty() { vec![Runtime::Storm] } else { runtimes },
        expectations: reader.expectations(&root, &topology, sources),
        allow: reader.allowances(&root, &topology, sources),
        replay: reader.optional(&root, "replay", Reader::text).map(|trace| folder.join(trace)),
        findings,
        programs: topology.components.iter().filter_map(program).collect(),
        files: sources.paths.clone(),
        path: path.to_owned(),
        folder: folder.to_owned(),
        topology: Arc::new(topology),
        declared: Arc::new(declared),
        behaviours,
        java: hosted.code,
        switches: Switches::CURRENT,
        document: document.clone(),
        secrets: sources.secrets.clone(),
    };
    if reader.mistakes.is_empty() { Ok(scenario) } else { Err(reader.mistakes) }
}

fn program(component: &Component) -> Option<Program> {
    let Component { id, behaviour, capabilities, .. } = component;
    (!capabilities.is_part_of_trace)
        .then(|| Program { component: id.clone(), command: behaviour.clone() })
}

impl Reader {
    fn components<'a>(&mut self, root: &Entry<'a>, folder: &Path) -> Vec<Declaration<'a>> {
        let mut declarations = Vec::new();
        for (section, is_spout) in [("spouts", true), ("bolts", false)] {
            let Some(section) = root.get(section) else { continue };
            if section.node.is_list() {
                let help = "write each as `its-id:` with its keys indented below, without a `-`";
                self.report(section.wants("a map from ids to components").help(help));
                continue;
            }
            for pair in self.map(section).unwrap_or_default() {
                declarations.push(self.component(pair, is_spout, folder));
            }
        }
        declarations
    }

    fn description(&mut self, root: &Entry<'_>) -> String {
        let given = root.get("description").filter(|pair| !pair.node.is_null());
        given.and_then(|pair| self.text(pair)).unwrap_or_default().trim().to_owned()
    }

    fn runtimes(&mut self, pair: Pair<'_>) -> Option<Vec<Runtime>> {
        let mut runtimes = self
            .each(pair, |reader, it| reader.choice(it, "runtime", &Runtime::ALL, Runtime::name))?;
        let mut seen = std::collections::HashSet::new();
        runtimes.retain(|runtime| seen.insert(*runtime));
        Some(runtimes)
    }

    fn until(&mut self, pair: Pair<'_>) -> Option<Bound> {
        if pair.node.as_str().is_some() {
            let help = "write `until: {time: 60s}` or `until: {steps: 1000}`";
            return self.refuse(pair.wants("a map").help(help));
        }
        let until = self.table(pair, &keys::UNTIL)?;
        let time = self.optional(&until, "time", Self::duration);
        Some(Bound { time, steps: self.optional(&until, "steps", Self::positive) })
    }
}
