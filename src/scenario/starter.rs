//! Writes a first scenario for an existing topology.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::source::folder_of;
use super::{LoadOptions, Scenario, ScenarioError, Sources, flux, printable, yaml};
use crate::topology::{Component, DEFAULT_STREAM, Stream, Topology};

const SAMPLE_ROWS: usize = 3;

const SPOUTS_ADVICE: &str = "\
# An entry overrides the imported component of that id. A behaviour (values, generate, file, script)
# replaces its class. Put your own rows here, or remove an entry to keep the original.
";
const BOLTS_ADVICE: &str = "\
# Give a bolt a `script` to say what it does, a `latency` to say how long that takes, or a `route`
# such as {default: 0.9, errors: 0.1} to share out the tuples of one whose behaviour is assumed.
";

/// What a scenario is to import.
#[derive(Debug)]
pub(crate) struct Starter {
    /// A Flux file, a streamparse definition, or the jar that holds `main`.
    pub file: PathBuf,
    pub main: Option<String>,
    pub args: Vec<String>,
    pub jars: Vec<PathBuf>,
    pub options: LoadOptions,
}

impl Starter {
    /// The text of a scenario that is to be saved in `folder`.
    pub fn write(&self, folder: &Path) -> Result<String, ScenarioError> {
        let heading = self.heading(folder)?;
        let options = LoadOptions { exec: self.options.exec, ..LoadOptions::default() };
        let imported = Scenario::parse_with(&heading, &folder.join("the new scenario"), &options)?;
        let Topology { components, .. } = imported.topology();
        let mut text = format!("version: 1\n{heading}\n{SPOUTS_ADVICE}spouts:\n");
        let edges = imported.topology.subscriptions();
        for spout in components.iter().filter(|component| component.is_spout()) {
            let is_read = |id: &str| edges.iter().any(|it| it.from == spout.id && it.stream == id);
            let read = spout.streams.iter().find(|stream| is_read(&stream.id));
            text += &entry(spout);
            text += &read.or(spout.streams.first()).map(rows).unwrap_or_default();
        }
        text += &format!("\n{BOLTS_ADVICE}bolts:\n");
        text.extend(components.iter().filter(|component| !component.is_spout()).map(entry));
        Ok(text + "\nexpect:\n  - {status: drained}\n")
    }

    fn heading(&self, folder: &Path) -> Result<String, ScenarioError> {
        let path = |path: &PathBuf| scalar(&relative(path, folder).to_string_lossy());
        let mut jars: Vec<String> = self.jars.iter().map(path).collect();
        let mut text = match &self.main {
            Some(class) => {
                jars.insert(0, path(&self.file));
                let (class, args) = (scalar(class), list(self.args.iter()));
                format!("topology:\n  main: {class}\n  args: {args}\n")
            }
            None => format!("topology:\n  {}: {}\n", self.kind()?, path(&self.file)),
        };
        if let Some(properties) = &self.options.properties {
            let _ = writeln!(text, "  properties: {}", path(properties));
        }
        if self.options.env_filter {
            text += "  env_filter: true\n";
        }
        if !jars.is_empty() {
            let _ = writeln!(text, "  jars: [{}]", jars.join(", "));
        }
        if !self.options.set.is_empty() {
            text += "config:\n";
        }
        for setting in &self.options.set {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let is_yaml =
                value.starts_with(['[', '{', '"', '\'']) || !value.contains([' ', '#', ':']);
            let is_yaml = is_yaml
                && serde_yaml::from_str::<serde_yaml::Value>(&format!("key: {value}")).is_ok()
                && !value.starts_with(['&', '!', '|', '>']);
            let value = if is_yaml { value.to_owned() } else { scalar(value) };
            let _ = writeln!(text, "  {}: {value}", scalar(key));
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

/// A component's id and streams, with a comment on what it is.
fn entry(component: &Component) -> String {
    let what = printable(&component.behaviour).replace('\n', " ");
    let mut text = format!("  {}:  # {what}\n", scalar(&component.id));
    // An assumed bolt's fields follow from the spouts', so stating them would freeze them.
    let prefix = if component.is_spout() { "    " } else { "    # " };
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

fn rows(stream: &Stream) -> String {
    let row = |number| {
        let values = list(stream.fields.iter().map(|field| format!("{field}-{number}")));
        match stream.id.as_str() {
            DEFAULT_STREAM => format!("      - {values}\n"),
            id => format!("      - {{stream: {}, values: {values}}}\n", scalar(id)),
        }
    };
    format!("    values:\n{}", (1..=SAMPLE_ROWS).map(row).collect::<String>())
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

/// `path` as seen from `folder`, so that the scenario can be committed beside it.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let real = |folder: &Path| folder.join(".").canonicalize().ok();
    let Some((parent, folder)) = real(folder_of(path)).zip(real(folder)) else {
        return path.to_owned();
    };
    let shared = parent.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 && path.is_absolute() {
        return path.to_owned();
    }
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    let to_parent: PathBuf = up.chain(parent.components().skip(shared)).collect();
    to_parent.join(path.file_name().unwrap_or_default())
}
