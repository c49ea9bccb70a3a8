//! Writes a first scenario for an existing topology.

mod project;
mod services;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::java::Java;
use super::overlay::remove_behaviour;
use super::{
    Kind, LoadOptions, Node, Pair, Resolver, Scenario, ScenarioError, Sources, Span, Style, flux,
    printable, yaml,
};
use crate::components::jvm::toolchain::relative;
use crate::engine::Status;
use crate::topology::{
    Component, DEFAULT_STREAM, Finding, FindingCode, Severity, Stream, Topology, Value,
};
use services::Inputs;

const SAMPLE_ROWS: usize = 3;
/// How often the rows may be repeated, to fill the windows and the branches on their way.
const REPEATS: [usize; 4] = [1, 10, 100, 1000];
/// For a run that only shows which bolts the rows reach.
const TRIAL_STEPS: u64 = 200_000;

const SPOUTS_ADVICE: &str = "\
# An entry overrides the imported component of that id. A behaviour (values, generate, file, script)
# replaces its class. Put your own rows here, or remove an entry to keep the original.
";
const BOLTS_ADVICE: &str = "\
# Give a bolt a `script` to say what it does, a `latency` to say how long that takes, or a `route`
# such as {default: 0.9, errors: 0.1} to share out the tuples of one whose behaviour is assumed.
# With a share of 1 for each stream, every tuple goes to all of them.
";

/// What an assumed bolt does with a tuple if several of its streams are read.
#[derive(Clone, Copy)]
enum Routing {
    ToAll,
    /// For a graph whose branches meet again so often that copies would flood it.
    ByTurns,
}

/// What a scenario is to import.
#[derive(Clone, Debug)]
pub(crate) struct Starter {
    /// A Flux file, a streamparse definition, a pom, or the jar that holds `main`.
    pub file: PathBuf,
    pub main: Option<String>,
    pub args: Vec<String>,
    pub jars: Vec<PathBuf>,
    /// The pom of the module that has the classes.
    pub maven: Option<PathBuf>,
    pub options: LoadOptions,
}

pub(crate) struct Started {
    pub text: String,
    /// What the user should know of it.
    pub findings: Vec<Finding>,
    /// The project's other topologies.
    pub others: Vec<Starter>,
}

impl Starter {
    /// A scenario that is to be saved in `folder`.
    pub fn write(&self, folder: &Path) -> Result<Started, ScenarioError> {
        if self.names_project() {
            self.write_for_project(folder)
        } else {
            self.write_for_topology(folder)
        }
    }

    fn write_for_topology(&self, folder: &Path) -> Result<Started, ScenarioError> {
        let heading = self.heading(folder)?;
        let options = LoadOptions { exec: self.options.exec, ..LoadOptions::default() };
        let load =
            |text: &str| Scenario::parse_with(text, &folder.join("the new scenario"), &options);
        // A main method may use Kafka before it submits, and must not reach a real broker.
        let has_java = self.main.is_some() || self.maven.is_some() || !self.jars.is_empty();
        let imported = load(&format!("{heading}{}", if has_java { "kafka:\n" } else { "" }))?;
        let inputs = &Inputs::of(&imported);
        let draft = |(routing, repeat)| {
            let java = imported.java.is_some().then(Java::default);
            let mut resolver =
                Resolver { options: self.options.clone(), java, ..Resolver::default() };
            let mut document = with_samples(&imported, inputs, routing, repeat);
            resolver.apply_set(&mut document);
            let text = format!("version: 1\n{heading}{}", changes(&imported, inputs, &document));
            let Resolver { reader, findings, .. } = resolver;
            if reader.mistakes.is_empty() {
                Ok((text, findings))
            } else {
                Err(ScenarioError::new(reader))
            }
        };
        let (mut text, mut findings) = draft((Routing::ToAll, 1))?;
        if !imported.programs.is_empty() {
            // Loading starts a program, so it is done again only to check the values of `--set`.
            (!self.options.set.is_empty()).then(|| load(&text)).transpose()?;
            return Ok(Started { text, findings, others: Vec::new() });
        }
        let mut unreached: Option<Vec<Finding>> = None;
        for choice in [Routing::ToAll, Routing::ByTurns].into_iter().cartesian_product(REPEATS) {
            let (candidate, _) = draft(choice)?;
            let Some(left) = unreached_bolts(&load(&candidate)?) else { continue };
            if unreached.as_ref().is_none_or(|fewest| left.len() < fewest.len()) {
                (text, unreached) = (candidate, Some(left));
            }
            if unreached.as_ref().is_some_and(Vec::is_empty) {
                break;
            }
        }
        findings.extend(unreached.into_iter().flatten());
        Ok(Started { text, findings, others: Vec::new() })
    }

    fn heading(&self, folder: &Path) -> Result<String, ScenarioError> {
        let path = |path: &PathBuf| scalar(&relative(path, folder).to_string_lossy());
        let mut jars: Vec<String> = self.jars.iter().map(path).collect();
        let mut text = match &self.main {
            Some(class) => {
                if self.maven.is_none() {
                    jars.insert(0, path(&self.file));
                }
                let (class, args) = (scalar(class), list(self.args.iter()));
                format!("topology:\n  main: {class}\n  args: {args}\n")
            }
            None => format!("topology:\n  {}: {}\n", self.kind()?, path(&self.file)),
        };
        if let Some(properties) = &self.options.properties {
            let _ = writeln!(text, "  properties: {}", path(properties));
        }
        let is_python = self.file.extension().is_some_and(|it| it == "py");
        if let Some(python) = self.options.python.as_ref().filter(|_| is_python) {
            // A bare name is sought on the PATH.
            let is_bare = python.iter().nth(1).is_none();
            let python = if is_bare {
                python.clone()
            } else {
                Path::new(".").join(relative(python, folder))
            };
            let _ = writeln!(text, "  python: {}", scalar(&python.to_string_lossy()));
        }
        if self.options.env_filter {
            text += "  env_filter: true\n";
        }
        if let Some(pom) = &self.maven {
            let _ = writeln!(text, "  maven: {}", path(pom));
        }
        if !jars.is_empty() {
            let _ = writeln!(text, "  jars: [{}]", jars.join(", "));
        }
        Ok(text)
    }

    /// The key that imports the file.
    fn kind(&self) -> Result<&'static str, ScenarioError> {
        let unreadable = |cause| ScenarioError::unreadable(&self.file, &cause);
        let (problem, help) = match self.file.extension().and_then(|it| it.to_str()) {
            Some("py") => return Ok("streamparse"),
            Some("jar") => ("is a jar", "name the class that submits the topology with --main"),
            _ if flux::is_flux(&Sources::default().read(&self.file).map_err(unreadable)?) => {
                return Ok("flux");
            }
            _ => ("is not a Flux topology", "a scenario needs no `init`: open it as it is"),
        };
        Err(ScenarioError::plain(format!("`{}` {problem}", self.file.display()), Some(help.into())))
    }
}

/// The imported document with rows for each spout, and a `route` for each assumed bolt that needs
/// one, so that tuples go down every stream that is read.
fn with_samples(imported: &Scenario, inputs: &Inputs, routing: Routing, repeat: usize) -> Node {
    let (mut document, span) = (imported.document.clone(), Span::default());
    let edges = imported.topology.subscriptions();
    for component @ Component { id, streams, .. } in &imported.topology.components {
        let is_read =
            |it: &&Stream| edges.iter().any(|edge| edge.from == *id && edge.stream == it.id);
        let mut read = streams.iter().filter(is_read).collect_vec();
        let usual = component.stream(DEFAULT_STREAM).or(streams.first());
        let Some(entry) = document.get_mut(section(component)).and_then(|it| it.get_mut(id)) else {
            continue;
        };
        if component.is_spout() && usual.is_some() && !inputs.keeps(component) {
            read.extend(usual.filter(|_| read.is_empty()));
            remove_behaviour(entry);
            let rows = (1..=SAMPLE_ROWS).cartesian_product(read);
            let rows = rows.map(|(number, stream)| {
                row(stream, number, |field| inputs.sample(imported, id, stream, field, number))
            });
            entry.set("values", Node::list(rows, span));
            entry.set("repeat", (repeat > 1).then(|| Node::plain(repeat, span)));
        } else if component.assumed
            && read.iter().any(|it| usual.is_some_and(|usual| usual.id != it.id))
        {
            let share = match routing {
                Routing::ToAll => Node::plain(1, span),
                Routing::ByTurns => Node::plain(format!("{:.3}", 1.0 / read.len() as f64), span),
            };
            entry.set("route", Node::map(read.iter().map(|it| (&it.id, share.clone())), span));
        }
    }
    document
}

fn section(component: &Component) -> &'static str {
    if component.is_spout() { "spouts" } else { "bolts" }
}

/// `sample` gives the value at a position, if text will not do there.
fn row(stream: &Stream, number: usize, sample: impl Fn(usize) -> Option<Value>) -> Node {
    let span = Span::default();
    let value = |(at, field)| sample(at).unwrap_or_else(|| format!("{field}-{number}").into());
    let values = stream.fields.iter().enumerate().map(value);
    let values = Node::list(values.map(|it| Node::from_value(&it, span)), span);
    match stream.id.as_str() {
        DEFAULT_STREAM => values,
        id => Node::map([("stream", Node::text(id, span)), ("values", values)], span),
    }
}

/// `None` if the run fails the starter's own test.
fn unreached_bolts(scenario: &Scenario) -> Option<Vec<Finding>> {
    let mut trial = scenario.simulation().seed(0);
    trial.setup.limit.steps = Some(TRIAL_STEPS);
    let mut findings = trial.run().ok().filter(|report| report.status == Status::Drained)?.findings;
    let passes = findings.iter().all(|finding| finding.severity < Severity::Error);
    findings.retain(|finding| finding.code == FindingCode::NeverExercised);
    passes.then_some(findings)
}

/// The sections of a scenario that turns what was imported into `document`.
fn changes(imported: &Scenario, inputs: &Inputs, document: &Node) -> String {
    let Topology { components, .. } = imported.topology();
    let mut text = lines("  ", &changed(&imported.document, document, &["config"]));
    text.insert_str(0, if text.is_empty() { "" } else { "config:\n" });
    text += &inputs.sections(imported);
    let components = components.iter().filter(|it| !it.is_coordinator() && !it.is_of_trident());
    for (name, advice) in [("spouts", SPOUTS_ADVICE), ("bolts", BOLTS_ADVICE)] {
        let _ = write!(text, "\n{advice}{name}:\n");
        for component in components.clone().filter(|it| section(it) == name) {
            let own = changed(&imported.document, document, &[name, &component.id]);
            let has_streams = own.iter().any(|it| matches!(it.name, "fields" | "streams"));
            text.extend([
                entry(component, !has_streams && !inputs.keeps(component)),
                lines("    ", &own),
            ]);
        }
    }
    text += match inputs.may_be_endless(imported) {
        true => "\nuntil: {time: 10s}\nexpect:\n  - {status: until}\n",
        false => "\nexpect:\n  - {status: drained}\n",
    };
    // As for an assumed bolt, `never-exercised` then tells if the rows do not get there.
    for Component { id, .. } in components.filter(|it| !it.is_spout() && !it.assumed) {
        let _ = writeln!(text, "  - {{at: {}, no_finding: component-error}}", scalar(id));
    }
    text
}

/// The entries of the map at `path` that are new or different.
fn changed<'a>(before: &Node, after: &'a Node, path: &[&str]) -> Vec<Pair<'a>> {
    let before = path.iter().try_fold(before, |node, key| node.get(key));
    let after = path.iter().try_fold(after, |node, key| node.get(key));
    let is_new =
        |it: &Pair<'_>| before.and_then(|map| map.get(it.name)).map(flow) != Some(flow(it.node));
    after.into_iter().flat_map(Node::entries).filter(is_new).collect()
}

fn lines(indent: &str, pairs: &[Pair<'_>]) -> String {
    let line = |Pair { name, node, .. }: &Pair<'_>| match (*name, node.items()) {
        ("values", rows @ [_, ..]) => {
            format!(
                "{indent}values:\n{}",
                rows.iter().map(|it| format!("{indent}  - {}\n", flow(it))).join("")
            )
        }
        _ => format!("{indent}{}: {}\n", scalar(name), flow(node)),
    };
    pairs.iter().map(line).collect()
}

/// A value as YAML on one line.
fn flow(node: &Node) -> String {
    match &node.kind {
        Kind::Scalar(text, Style::Plain) if Node::typed(text).is_some() => text.to_string(),
        Kind::Scalar(text, Style::Long) => format!("!long {text}"),
        Kind::Scalar(text, _) => scalar(text),
        Kind::List(items) => format!("[{}]", items.iter().map(flow).join(", ")),
        Kind::Map(_) if let Some(definition) = node.java_definition() => {
            let keys =
                ["class", "factory", "args"].into_iter().filter_map(|it| definition.entry(it));
            format!(
                "!java {{{}}}",
                keys.map(|it| format!("{}: {}", it.name, flow(it.node))).join(", ")
            )
        }
        Kind::Map(_) => {
            let mut entries =
                node.entries().map(|it| format!("{}: {}", scalar(it.name), flow(it.node)));
            format!("{{{}}}", entries.join(", "))
        }
    }
}

/// A component's id, with a comment on what it is, and perhaps its streams.
fn entry(component: &Component, with_streams: bool) -> String {
    let what = printable(&component.behaviour).replace('\n', " ");
    let mut text = format!("  {}:  # {what}\n", scalar(&component.id));
    // An assumed bolt's fields follow from the spouts', so stating them would freeze them.
    let prefix = if component.is_spout() && with_streams { "    " } else { "    # " };
    let named = || component.streams.iter().filter(|it| it.id != DEFAULT_STREAM || it.direct);
    if let Some(stream) = component.stream(DEFAULT_STREAM).filter(|stream| !stream.direct) {
        let _ = writeln!(text, "{prefix}fields: {}", list(stream.fields.iter()));
    }
    if named().next().is_some() {
        let _ = writeln!(text, "{prefix}streams:");
    }
    for Stream { id, fields, direct } in named() {
        let fields = list(fields.iter());
        let stream = if *direct { format!("{{fields: {fields}, direct: true}}") } else { fields };
        let _ = writeln!(text, "{prefix}  {}: {stream}", scalar(id));
    }
    text
}

fn list(items: impl Iterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", items.map(|item| scalar(item.as_ref())).join(", "))
}

/// Text as YAML that fits on one line and inside a `[…]` list.
fn scalar(text: &str) -> String {
    let is_simple = text.chars().all(|it| it.is_alphanumeric() || "_-./".contains(it));
    match serde_yaml::to_string(text) {
        Ok(written) if is_simple => written.trim_end().to_owned(),
        _ => yaml::quoted(text),
    }
}
