//! From files and flags to one self-contained document in the scenario format.

use std::path::Path;

use super::java::{Hosted, Java};
use super::mistake::{Mistake, printable};
use super::reader::{Pair, Reader, whole_number_in};
use super::resolved::ScriptLines;
use super::source::{Sources, Span};
use super::yaml::{self, Document, Node};
use super::{LoadOptions, Program, flux, keys, settings};
use crate::topology::keys::TICK_TUPLE_FREQ_SECS;
use crate::topology::{Finding, FindingCode};

/// Further ones are counted.
const MOST_WARNINGS_OF_A_KIND: usize = 20;

/// A document that needs no other file, data files aside.
pub(super) struct Resolution {
    pub document: Node,
    pub findings: Vec<Finding>,
    /// Where the scripts were first written, if that is not this document.
    pub script_lines: Option<ScriptLines>,
    pub hosted: Hosted,
}

#[derive(Default)]
pub(super) struct Resolver {
    pub options: LoadOptions,
    pub sources: Sources,
    pub reader: Reader,
    pub findings: Vec<Finding>,
    /// The program that must supply the topology, if it may not be started.
    pub needs_exec: Option<Program>,
    /// Present if the scenario has `jars`.
    pub java: Option<Java>,
    pub hosted: Hosted,
}

impl Resolver {
    /// `None` if a mistake leaves nothing more to check.
    pub fn resolve(&mut self, text: &str, path: &Path) -> Option<Resolution> {
        let mut document = if flux::is_flux(text) {
            // Source 0 is the scenario, here an empty one.
            self.sources.add(path.display().to_string(), "");
            let imported = self.flux_alone(text, path)?;
            self.overlay(imported, &Node::empty_map(Span::default()))?
        } else {
            let file = self.sources.add(path.display().to_string(), text);
            let own = self.scenario(yaml::parse(text, file))?;
            self.with_import(own, path.parent().unwrap_or(Path::new("")))?
        };
        if document.get("name").is_none() {
            document.set("name", Node::text(name_after(path), Span::default()));
        }
        self.apply_settings(&mut document);
        self.check_assumptions(&mut document);
        self.warn_of_missing_ticks(&document);
        let (findings, hosted) = (self.findings.clone(), std::mem::take(&mut self.hosted));
        Some(Resolution { document, findings, script_lines: None, hosted })
    }

    pub fn warn(&mut self, code: FindingCode, component: &str, mistake: Mistake) {
        let Mistake { span, message, help } = mistake;
        let message = self.sources.secrets.hide(&message);
        let message = sentence(&format!("{message} ({})", self.sources.locate(span)));
        let remedy = sentence(help.as_deref().unwrap_or("remove it"));
        let mut earlier = self.findings.iter_mut().filter(|finding| finding.code == code);
        match earlier.nth(MOST_WARNINGS_OF_A_KIND - 1) {
            Some(last) => last.count += 1,
            None => self.findings.push(Finding::new(code, component, message, remedy)),
        }
    }

    fn with_import(&mut self, own: Node, folder: &Path) -> Option<Node> {
        let mut lenient = Reader::default();
        let keys = lenient.table(Pair::new("", &own), &keys::SCENARIO)?;
        let Some(import) = keys.get("topology") else { return Some(own) };
        // A misspelt section must still override, or its entries would all be blamed.
        let mut corrected = Node::empty_map(own.span);
        keys.pairs.iter().for_each(|it| corrected.set_at(it.name, it.key, it.node.clone()));
        self.reader.mistakes.extend(lenient.mistakes);
        let imported = self.import(import, folder)?;
        self.overlay(imported, &corrected)
    }

    fn scenario(&mut self, parsed: Result<Document, Mistake>) -> Option<Node> {
        let Document { root, repeated_keys } = parsed.map_err(|it| self.reader.report(it)).ok()?;
        if !root.is_map() {
            let what = if root.is_null() { "is empty" } else { "is not a scenario or a Flux file" };
            let mistake = Mistake::new(root.span, format!("this file {what}"));
            return self.reader.refuse(mistake.help("a scenario has `spouts:` and `bolts:`"));
        }
        check_version(&root, &mut self.reader)?;
        self.reader.mistakes.extend(repeated_keys);
        let components = root.components().map(|(_, _, component)| component);
        for config in components.chain([&root]).filter_map(|owner| owner.get("config")) {
            self.reader.mistakes.extend(settings::misspellings(config));
        }
        Some(root)
    }

    fn warn_of_missing_ticks(&mut self, document: &Node) {
        let has_period = |owner: &Node| {
            let periods = [TICK_TUPLE_FREQ_SECS, "topology.tick.tuple.freq.ms"];
            periods
                .iter()
                .any(|key| owner.get("config").and_then(|config| config.get_str(key)).is_some())
        };
        for (id, _, bolt) in document.entries_of("bolts") {
            let Some(&(span, _)) = bolt.entry("on_tick") else { continue };
            if !has_period(bolt) && !has_period(document) {
                let message =
                    format!("no tick period is set, so the `on_tick` of `{id}` never runs");
                let help = format!("give the bolt `config: {{{TICK_TUPLE_FREQ_SECS}: 1}}`");
                self.warn(FindingCode::LateTick, id, Mistake::new(span, message).help(help));
            }
        }
    }

    fn apply_settings(&mut self, document: &mut Node) {
        for setting in &self.options.set.clone() {
            let file = self.sources.add("--set", setting.replace('\n', " "));
            let span = |columns| Span::within_line(file, 1, columns);
            let end = setting.chars().count();
            let Some((key, value)) = setting.split_once('=').filter(|pair| !pair.0.is_empty())
            else {
                let mistake = Mistake::new(span(0..end), "`--set` takes `KEY=VALUE`");
                self.reader.report(mistake.help("as in `--set topology.max.spout.pending=10`"));
                continue;
            };
            let key_end = key.chars().count();
            let (key_span, value_span) = (span(0..key_end), span(key_end + 1..end));
            let mut alone = Node::empty_map(key_span);
            alone.set_at(key.trim(), key_span, self.setting_value(value.trim(), value_span));
            self.reader.mistakes.extend(settings::misspellings(&alone));
            for (key, key_span, value) in alone.entries() {
                if let Some(config) = document.section("config") {
                    config.set_at(key, key_span, value.clone());
                }
            }
        }
    }

    /// Lists, maps and quotes are YAML's; anything else is taken whole, `#` and `:` included.
    fn setting_value(&mut self, value: &str, span: Span) -> Node {
        if !value.starts_with(['[', '{', '"', '\'']) {
            return Node::plain(value, span);
        }
        match yaml::parse(value, self.sources.add("--set", value)) {
            Ok(document) => document.root,
            Err(mistake) => {
                self.reader.report(mistake);
                Node::plain("", span)
            }
        }
    }
}

/// A newer file may use keys that mean nothing yet, so its version is the only mistake reported.
pub(super) fn check_version(root: &Node, reader: &mut Reader) -> Option<()> {
    let Some(pair) = Pair::new("", root).get("version") else { return Some(()) };
    match whole_number_in(pair.node) {
        Some(version) if version > keys::VERSION => {
            let (release, newest) = (env!("CARGO_PKG_VERSION"), keys::VERSION);
            let message = format!(
                "this scenario has version {version}, and stormglass {release} reads version {newest}"
            );
            reader.refuse(pair.mistake(message).help("upgrade stormglass"))
        }
        Some(1..) => Some(()),
        _ => {
            reader.report(pair.wants("the number of the scenario format, 1"));
            Some(())
        }
    }
}

/// The file's stem, without the characters that Storm forbids in a name.
fn name_after(path: &Path) -> String {
    let stem = path.file_stem().map(|stem| stem.to_string_lossy());
    stem.unwrap_or("unnamed".into()).replace(['.', ':', '\\'], "-")
}

/// Findings are written in whole sentences.
fn sentence(clause: &str) -> String {
    let mut text = printable(clause);
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if text.ends_with('?') { text } else { text + "." }
}
