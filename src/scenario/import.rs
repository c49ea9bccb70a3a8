//! The `topology` key, and the values of a Flux file's placeholders.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::flux::{self, properties};
use super::java::Java;
use super::source::{Unreadable, folder_of, read_java_text};
use super::{
    Entry, Mistake, Node, Pair, Program, Reader, Resolver, Span, describe, keys, settings, yaml,
};
use crate::components::jvm::{Launch, MavenModule, Origin, toolchain};
use crate::components::streamparse_definition;
use crate::topology::FindingCode;

/// The keys that name where a topology comes from, each with the keys that go with it.
const ORIGINS: [(&str, &[&str]); 4] = [
    ("flux", &["properties", "env_filter", "resources", "maven", "jars", "statics", "cwd", "env"]),
    ("main", &["args", "submission", "run_main", "maven", "jars", "statics", "cwd", "env"]),
    ("junit", &["jars", "statics", "cwd", "env"]),
    ("streamparse", &["python", "cwd", "env"]),
];
/// What `topology` may hold when it only supplies the classes of the scenario's own components.
const WITHOUT_ORIGIN: &[&str] = &["maven", "jars", "statics", "cwd", "env"];

impl Resolver {
    /// The topology that `pair` names, in the scenario format.
    pub(super) fn import(&mut self, pair: Pair<'_>) -> Option<Node> {
        if let Some(file) = pair.node.as_str() {
            let help = format!("for a Flux file, write `topology: {{flux: {file}}}`");
            return self.reader.refuse(pair.wants("a map").help(help));
        }
        let entry = self.reader.table(pair, &keys::IMPORT)?;
        let origin = self.reader.origin(&entry)?;
        if let Some(classes) = entry.get("maven").or(entry.get("jars")) {
            let found =
                entry.get("jars").map_or(Some(Vec::new()), |it| self.reader.each(it, Reader::jar));
            let of_maven = entry.get("maven").map_or(Some(Vec::new()), |it| self.maven(it));
            let test = origin.filter(|it| it.name == "junit").and_then(|it| it.node.as_str());
            let (cwd, env) = self.reader.process_settings(&entry)?;
            let shared =
                |reader: &mut Reader, pair| reader.choice(pair, "choice", &[()], |()| "shared");
            let shares_statics = self.reader.optional(&entry, "statics", shared).is_some();
            let launch = Launch {
                jars: [found?.concat(), of_maven?].concat(),
                cwd,
                env,
                debug_port: self.options.java_debug,
                shares_statics,
                runs_main: self
                    .reader
                    .optional(&entry, "run_main", Reader::flag)
                    .unwrap_or(test.is_some()),
                simulates_kafka: self.simulates_kafka || test.is_some(),
                test: test.map(str::to_owned),
            };
            self.reader.sources.paths.extend(launch.jars.iter().filter(|it| it.is_file()).cloned());
            self.java = Some(Java { launch, span: classes.span(), ..Java::default() });
        }
        match origin {
            Some(pair) if pair.name == "flux" => self.import_flux(pair, &entry),
            Some(pair) if pair.name == "main" => self.import_main(pair, &entry),
            Some(pair) if pair.name == "junit" => self.import_test(pair, &entry),
            Some(pair) => self.import_streamparse(pair, &entry),
            None => Some(Node::empty_map(Span::default())),
        }
    }

    fn import_main(&mut self, pair: Pair<'_>, entry: &Entry<'_>) -> Option<Node> {
        let args = entry.get("args").and_then(|args| self.reader.each(args, Reader::text));
        let class = self.reader.text(pair)?;
        let submission = self.reader.optional(entry, "submission", Reader::text);
        if self.java.is_none() {
            let mistake = entry.pair.mistake("`jars` is missing here");
            return self
                .reader
                .refuse(mistake.help("in a Maven project, add `maven: pom.xml` instead"));
        }
        let origin =
            Origin::Main { class: class.clone(), args: args.unwrap_or_default(), submission };
        self.java_topology(&origin, &class, pair.span())
    }

    fn import_test(&mut self, pair: Pair<'_>, entry: &Entry<'_>) -> Option<Node> {
        let name = self.reader.text(pair)?;
        let Some((class, method)) = name.split_once('#') else {
            return self.reader.refuse(pair.wants("CLASS#METHOD"));
        };
        self.reader.required(entry, "jars")?;
        let folder = std::path::absolute(self.reader.folder().join(".")).unwrap_or_default();
        let folder = folder.to_string_lossy().into_owned();
        let origin = Origin::Test { class: class.to_owned(), method: method.to_owned(), folder };
        self.java_topology(&origin, &name, pair.span())
    }

    /// The class path of a module. Maven runs the pom's plugins, which are programs like any other.
    fn maven(&mut self, pair: Pair<'_>) -> Option<Vec<PathBuf>> {
        let pom = self.reader.existing(pair)?;
        self.may_start(format!("mvn and java, to run the classes of {}", pom.display()))?;
        let module = MavenModule::resolve(&pom).map_err(|it| pair.mistake(it.to_string()));
        let module = self.reader.accept(module)?;
        self.reader.sources.paths.extend(module.poms);
        Some(module.class_path)
    }

    fn import_flux(&mut self, pair: Pair<'_>, entry: &Entry<'_>) -> Option<Node> {
        let path = self.reader.path(pair)?;
        let text = self.reader.sources.read(&path).map_err(unreadable(pair.span(), &path));
        let text = self.reader.accept(text);
        let properties =
            entry.get("properties").and_then(|it| Some((it.span(), self.reader.path(it)?)));
        let env_filter = self.reader.optional(entry, "env_filter", Reader::flag).unwrap_or(false);
        let resources = entry.items("resources").into_iter();
        self.flux.beside = folder_of(&path).to_owned();
        self.flux.resources.extend(resources.filter_map(|it| self.reader.existing(it)));
        self.flux.resources.extend(self.java.iter().flat_map(|java| java.launch.jars.clone()));
        self.flux.cwd = self.reader.optional(entry, "cwd", Reader::existing);
        self.flux.env = entry.get("env").map(|env| env.node.clone());
        self.read_properties(properties, env_filter)?;
        if !flux::is_flux(text.as_ref()?) {
            let mistake = pair.mistake(format!("`{}` is not a Flux topology", path.display()));
            let help = "one lists its spouts, each with a `className`";
            return self.reader.refuse(mistake.help(help));
        }
        self.flux(&path.display().to_string(), &text?)
    }

    fn import_streamparse(&mut self, pair: Pair<'_>, entry: &Entry<'_>) -> Option<Node> {
        let path = self.reader.existing(pair)?;
        let (cwd, env) = self.reader.process_settings(entry)?;
        self.reader.sources.paths.push(path.clone());
        let python = self.reader.optional(entry, "python", Reader::text);
        self.streamparse(&path, pair.span(), python, &cwd, &env)
    }

    /// The topology of the definition at `path`. The command line's interpreter beats `python`.
    pub(super) fn streamparse(
        &mut self,
        path: &Path,
        span: Span,
        python: Option<String>,
        cwd: &Path,
        env: &[(String, String)],
    ) -> Option<Node> {
        let python = python.map(|it| program_from(self.reader.folder(), it.as_ref()));
        let python =
            self.options.python.as_ref().map(|it| program_from("".as_ref(), it)).or(python);
        self.may_start(format!("{} {}", python.as_deref().unwrap_or("python3"), path.display()))?;
        let definition = streamparse_definition(path, python.as_deref(), cwd, env);
        let definition =
            self.reader.accept(definition.map_err(|it| Mistake::new(span, it.to_string())))?;
        let text = format!("{:#}", definition.topology);
        let file = self.reader.sources.add(format!("{} as a scenario", path.display()), &text);
        let mut document = self.reader.accept(yaml::parse(&text, file))?.root;
        for misspelling in settings::misspellings(document.get("config")?) {
            self.warn(FindingCode::UnknownKey, "", misspelling);
        }
        let cwd = std::path::absolute(definition.cwd.join(".")).unwrap_or(definition.cwd);
        for section in ["spouts", "bolts"] {
            for (_, entry) in
                document.entries_of_mut(section).filter(|it| it.1.get("command").is_some())
            {
                entry.set("cwd", Node::text(cwd.to_string_lossy(), span));
                entry.set("env", describe::text_map(&definition.env, span));
            }
        }
        Some(document)
    }

    /// Lets an import start `command` if the user allows it and the file is otherwise sound.
    pub(super) fn may_start(&mut self, command: String) -> Option<()> {
        if !self.options.exec {
            self.needs_exec = Some(Program { component: String::new(), command });
        }
        (self.options.exec && self.reader.mistakes.is_empty()).then_some(())
    }

    /// Properties fill only Flux files, so a scenario's own `${key}` would silently stay as text.
    pub(super) fn warn_of_own_placeholders(&mut self, own: &Node) -> Option<()> {
        if own.get("topology").and_then(|it| it.get("flux")).is_none() {
            self.read_properties(None, false)?;
        }
        let owners = own.components().map(|it| it.node).chain([own]).chain(own.get("topology"));
        let keys = ["config", "env", "args", "command"];
        for mut part in owners.flat_map(|it| keys.map(|key| it.get(key).cloned())).flatten() {
            part.visit_mut(&mut |node| {
                let name = node.as_str().and_then(|text| self.flux.first_fillable(text));
                let Some(name) = name else { return };
                let message = format!("`${{{name}}}` stays as it is: only Flux files are filled");
                let mistake =
                    Mistake::new(node.span, message).help("write the value, or use --set");
                self.warn(FindingCode::UnresolvedPlaceholder, "", mistake);
            });
        }
        Some(())
    }

    /// The command line's properties beat the scenario's, key by key.
    pub fn read_properties(
        &mut self,
        own: Option<(Span, PathBuf)>,
        env_filter: bool,
    ) -> Option<()> {
        let given = self.options.properties.clone();
        let given = given.map(|path| (Span::whole(self.reader.sources.add("", "")), path));
        for (span, path) in own.into_iter().chain(given) {
            self.reader.sources.paths.push(path.clone());
            let text = File::open(&path).map_err(Unreadable::from).and_then(read_java_text);
            let text = self.reader.accept(text.map_err(unreadable(span, &path)))?;
            let file = self.reader.sources.add(path.display().to_string(), text.as_str());
            self.flux.properties.extend(self.reader.accept(properties::parse(&text, file))?);
        }
        if env_filter || self.options.env_filter {
            let text = |os: std::ffi::OsString| os.to_string_lossy().into_owned();
            let variables = std::env::vars_os().map(|(name, it)| (text(name), text(it)));
            self.flux.environment.extend(variables);
        }
        Some(())
    }
}

impl Reader {
    /// The one key that names the topology's origin, if the others fit it.
    fn origin<'a>(&mut self, entry: &Entry<'a>) -> Option<Option<Pair<'a>>> {
        let named = ORIGINS.iter().find_map(|(key, others)| Some((entry.get(key)?, *others)));
        let (origin, others) = named.map_or((None, WITHOUT_ORIGIN), |(key, it)| (Some(key), it));
        let origin_name = origin.map(|origin| origin.name);
        let fits = |pair: &&Pair<'_>| Some(pair.name) == origin_name || others.contains(&pair.name);
        for misplaced in entry.pairs.iter().filter(|pair| !fits(pair)) {
            let message = match origin_name {
                Some(origin) => format!("`{}` does not go with `{origin}`", misplaced.name),
                None => format!("`{}` has no effect without `flux` or `main`", misplaced.name),
            };
            self.report(Mistake::new(misplaced.key, message).help("remove it"));
        }
        if origin.is_none() && entry.get("jars").or(entry.get("maven")).is_none() {
            let mistake = entry.pair.mistake("`topology` names nothing to import");
            return self.refuse(mistake.help("add `flux`, `main` or `streamparse`"));
        }
        Some(origin)
    }

    /// One jar or folder of classes; or, as in Java's class path, all jars of `folder/*`.
    fn jar(&mut self, pair: Pair<'_>) -> Option<Vec<PathBuf>> {
        let path = self.path(pair)?;
        if !path.file_name().is_some_and(|name| name == "*" || name == "*.jar") {
            return Some(vec![self.existing(pair)?]);
        }
        let jars = toolchain::jars_in(&path.with_file_name("."));
        let none = || pair.mistake(format!("no jar matches `{}`", path.display()));
        if jars.is_empty() { self.refuse(none()) } else { Some(jars) }
    }

    /// The `cwd` and `env` of the program that supplies the topology.
    fn process_settings(&mut self, entry: &Entry<'_>) -> Option<(PathBuf, Vec<(String, String)>)> {
        let env = self.optional(entry, "env", Reader::texts).unwrap_or_default();
        let cwd = entry.get("cwd").map_or(Some(self.folder().join(".")), |cwd| self.existing(cwd));
        Some((cwd?, env))
    }

    pub fn path(&mut self, pair: Pair<'_>) -> Option<PathBuf> {
        self.text(pair).map(|path| self.folder().join(path))
    }

    fn existing(&mut self, pair: Pair<'_>) -> Option<PathBuf> {
        let path = self.path(pair)?;
        let missing = || pair.mistake(format!("`{}` does not exist", path.display()));
        if path.exists() { Some(path) } else { self.refuse(missing()) }
    }
}

/// A bare name is sought on the `PATH`; a path must hold wherever the program is started.
fn program_from(folder: &Path, program: &Path) -> String {
    let path =
        std::path::absolute(folder.join(program)).ok().filter(|_| program.iter().nth(1).is_some());
    path.as_deref().unwrap_or(program).to_string_lossy().into_owned()
}

fn unreadable(span: Span, path: &Path) -> impl FnOnce(Unreadable) -> Mistake {
    move |cause| Mistake::new(span, format!("cannot read `{}`: {cause}", path.display()))
}
