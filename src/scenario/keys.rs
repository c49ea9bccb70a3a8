//! Every key of the scenario format. The loader checks keys by these tables, and the schema
//! prints them.

use self::Shape::*;
use crate::engine::{FaultAction, Status};
use crate::plan::Runtime;
use crate::topology::{FindingCode, Grouping};

/// What may stand under a key.
pub(super) enum Shape {
    Any,
    Text,
    Flag,
    Number,
    /// A whole number of at least this.
    Whole(u64),
    Duration,
    Choice(fn() -> Vec<&'static str>),
    /// A list, or one item without brackets.
    List(&'static Shape),
    /// A map whose keys the user chooses.
    Map(&'static Shape),
    Table(&'static Table),
    Either(&'static [Shape]),
    /// One such value, or `{min, max}`.
    Range(&'static Shape),
    /// Storm's settings.
    Settings,
}

/// A key's name, what it takes, and what it means.
pub(super) struct Key(pub &'static str, pub Shape, pub &'static str);

/// A map with fixed keys.
pub(super) struct Table {
    /// How messages speak of it.
    pub noun: &'static str,
    /// In groups, which tables can share.
    pub keys: &'static [&'static [Key]],
    /// Words that people try, each with the key that they want.
    pub synonyms: &'static [(&'static str, &'static str)],
}

impl Table {
    pub const fn new(noun: &'static str, keys: &'static [&'static [Key]]) -> Self {
        Self { noun, keys, synonyms: &[] }
    }

    pub const fn with_synonyms(self, synonyms: &'static [(&'static str, &'static str)]) -> Self {
        Self { synonyms, ..self }
    }

    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.keys.iter().copied().flatten()
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.all_keys().map(|key| key.0)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub fn synonym(&self, word: &str) -> Option<&'static str> {
        let known = self.synonyms.iter().find(|(synonym, _)| synonym.eq_ignore_ascii_case(word));
        known.map(|&(_, name)| name).filter(|name| self.has(name))
    }
}

/// The newest `version` that this release reads.
pub(super) const VERSION: u64 = 1;

/// The groupings that need no code. Those that take a key have this one.
fn built_in_groupings(key: Vec<String>) -> [Grouping; 8] {
    use Grouping::{All, Direct, Fields, Global, LocalOrShuffle, None, PartialKey, Shuffle};
    [Shuffle, Fields(key.clone()), All, Global, None, Direct, LocalOrShuffle, PartialKey(key)]
}

pub(super) fn grouping_names() -> Vec<&'static str> {
    built_in_groupings(Vec::new()).iter().map(Grouping::name).chain(["custom"]).collect()
}

/// Shuffle, unless `name` is a grouping that needs no code.
pub(crate) fn grouping_named(name: impl AsRef<str>, key: Vec<String>) -> Grouping {
    let named = built_in_groupings(key).into_iter().find(|it| it.name() == name.as_ref());
    named.unwrap_or(Grouping::Shuffle)
}

/// A component has at most one of these.
pub(super) const BEHAVIOURS: [&str; 7] =
    ["values", "generate", "file", "script", "use", "command", "class"];

/// The keys of a component that hold Rhai code.
pub(super) const CODE: [&str; 6] =
    ["script", "on_tick", "on_ack", "on_fail", "on_activate", "on_deactivate"];

/// Keys that mean something only beside certain behaviours; `""` stands for no behaviour.
pub(super) const COMPANIONS: &[(&[&str], &[&str])] = &[
    (&["repeat", "rate", "reliable", "retries"], &["values", "generate", "file"]),
    (&["state", "acking", "on_tick", "on_ack", "on_fail"], &["script"]),
    (&["on_activate", "on_deactivate"], &["script"]),
    (&["types", "encoding"], &["file"]),
    (&["with"], &["use"]),
    (&["cwd", "env"], &["command"]),
    (&["args"], &["class"]),
    (&["window"], &["script", "class", ""]),
    (&["route"], &["class", ""]),
];

const NAMES: Shape = List(&Text);
const RUNTIMES: Shape = List(&Choice(|| Runtime::ALL.map(Runtime::name).to_vec()));
const FINDING: Shape = Choice(|| FindingCode::ALL.iter().map(|code| code.name()).collect());
const TIMES: Shape = Either(&[Whole(0), Choice(|| vec!["forever"])]);
const EXTENT: Shape = Either(&[Whole(1), Duration]);
const COUNT: Shape = Range(&Whole(0));

#[rustfmt::skip]
pub(super) static SCENARIO: Table = Table::new("a scenario", &[&[
    Key("version", Whole(1), "The version of this format: 1."),
    Key("name", Text, "The topology's name. By default, the file's."),
    Key("description", Text, "What the scenario shows."),
    Key("topology", Shape::Table(&IMPORT), "An existing topology to start from."),
    Key("config", Settings, "Settings under Storm's own keys."),
    Key("spouts", Map(&Shape::Table(&SPOUT)), "The spouts, by id."),
    Key("bolts", Map(&Shape::Table(&BOLT)), "The bolts, by id."),
    Key("kafka", Shape::Table(&KAFKA), "A simulated broker, which every Kafka client in Java code talks to."),
    Key("drpc", List(&Shape::Table(&REQUEST)), "Requests to the simulated DRPC server."),
    Key("faults", List(&Shape::Table(&FAULT)), "Mishaps to stage."),
    Key("until", Shape::Table(&UNTIL), "Ends a run that would go on."),
    Key("clock", Choice(|| vec!["virtual", "wall"]), "Whether Java's time, threads and randomness follow the run. By default, virtual."),
    Key("epoch", Text, "The date that Java sees at time 0, such as 2024-01-01T00:00:00Z."),
    Key("settle", Duration, "How long outside programs must be silent before the clock jumps."),
    Key("runtimes", RUNTIMES, "Where to test. By default on storm, or for a JStorm jar on jstorm."),
    Key("expect", List(&Shape::Table(&EXPECTATION)), "What a test checks."),
    Key("allow", List(&Either(&[FINDING, Shape::Table(&ALLOW)])), "Findings that do not fail a test."),
    Key("replay", Text, "A trace whose spout rows are fed in, and whose sinks are compared."),
]]).with_synonyms(&[("expectations", "expect"), ("conf", "config"), ("settings", "config"), ("import", "topology")]);

#[rustfmt::skip]
pub(super) static IMPORT: Table = Table::new("`topology`", &[&[
    Key("flux", Text, "A Flux file."),
    Key("properties", Text, "A properties file that fills the Flux file's placeholders."),
    Key("env_filter", Flag, "Whether ${ENV-…} is filled from the environment."),
    Key("resources", NAMES, "More folders and jars in which to seek includes and multilang scripts."),
    Key("main", Text, "A Java class whose main method submits the topology."),
    Key("args", NAMES, "The arguments of that main method."),
    Key("run_main", Flag, "Whether main goes on after it has submitted, on the run's clock."),
    Key("submission", Text, "The name of the topology to take, if that main method submits several. By default, the first."),
    Key("junit", Text, "A @StormglassTest method, as CLASS#METHOD. The JUnit library writes this."),
    Key("maven", Text, "A Maven module's pom.xml, for its classes and dependencies."),
    Key("jars", NAMES, "The jars and folders that hold the Java classes, and Storm's own."),
    Key("statics", Choice(|| vec!["shared"]), "Gives the workers the static fields that main left, as in local mode."),
    Key("streamparse", Text, "A streamparse topology definition."),
    Key("python", Text, "The interpreter of that definition and its components. By default, python3."),
    Key("cwd", Text, "The working folder of outside programs."),
    Key("env", Map(&Text), "More environment variables for outside programs."),
]]);

#[rustfmt::skip]
static COMPONENT: &[Key] = &[
    Key("parallelism", Whole(1), "Storm's hint: the number of executors. By default, 1."),
    Key("tasks", Whole(1), "The number of tasks. By default, the parallelism."),
    Key("fields", NAMES, "The fields of the default stream."),
    Key("streams", Map(&Either(&[NAMES, Shape::Table(&STREAM)])), "Named streams with their fields."),
    Key("config", Settings, "Settings for this component alone."),
    Key("latency", List(&Duration), "The time that one call takes, or [shortest, longest]."),
    Key("concurrency", Whole(1), "The calls that a task has under way at once."),
    Key("script", Text, "Rhai code, run for each tuple or poll."),
    Key("state", Map(&Any), "The first value of the script's `state`."),
    Key("command", NAMES, "A multilang program and its arguments."),
    Key("cwd", Text, "The command's working folder. By default, the scenario's."),
    Key("env", Map(&Text), "More environment variables for the command."),
    Key("class", Text, "A Java class. Without `jars`, its behaviour is assumed."),
    Key("args", List(&Any), "The arguments of the class's constructor."),
];

#[rustfmt::skip]
const COMPONENT_SYNONYMS: &[(&str, &str)] = &[
    ("parallelism_hint", "parallelism"), ("executors", "parallelism"), ("numTasks", "tasks"),
    ("num_tasks", "tasks"), ("className", "class"), ("outputs", "fields"), ("from", "inputs"),
    ("rows", "values"), ("tuples", "values"), ("code", "script"), ("conf", "config"),
];

#[rustfmt::skip]
pub(super) static SPOUT: Table = Table::new("a spout", &[COMPONENT, &[
    Key("values", List(&Any), "Rows: each a list, or {values, stream, time}."),
    Key("generate", Shape::Table(&GENERATE), "Rows from an expression."),
    Key("file", Text, "Rows from a .csv, .tsv or .jsonl file, or lines of text."),
    Key("types", Map(&Text), "The types of a file's columns: text, integer, long, double or boolean."),
    Key("encoding", Text, "The encoding of a file that is not Unicode, such as windows-1252."),
    Key("repeat", TIMES, "How often the rows are gone through. By default, once."),
    Key("rate", Number, "Tuples a second over all tasks."),
    Key("reliable", Flag, "Whether rows are tracked and sent again. By default, true."),
    Key("retries", TIMES, "How often a failed row is sent again. By default, 3."),
    Key("on_ack", Text, "Rhai code, run when a message is acked."),
    Key("on_fail", Text, "Rhai code, run when a message fails or times out."),
    Key("on_activate", Text, "Rhai code, run when the spout is activated."),
    Key("on_deactivate", Text, "Rhai code, run when the spout is deactivated."),
]]).with_synonyms(COMPONENT_SYNONYMS);

#[rustfmt::skip]
pub(super) static BOLT: Table = Table::new("a bolt", &[COMPONENT, &[
    Key("inputs", List(&Either(&[Text, Shape::Table(&INPUT)])), "The streams that it reads."),
    Key("use", Text, "A built-in: split, count, join or batch."),
    Key("with", Map(&Any), "The built-in's options."),
    Key("acking", Choice(|| vec!["auto", "manual"]), "Whether the input is acked when the script ends."),
    Key("on_tick", Text, "Rhai code, run for each tick."),
    Key("window", Shape::Table(&WINDOW), "Runs the script once for each window."),
    Key("route", Map(&Number), "The share of tuples that an assumed bolt passes to each stream."),
]]).with_synonyms(COMPONENT_SYNONYMS);

#[rustfmt::skip]
pub(super) static STREAM: Table = Table::new("a stream", &[&[
    Key("fields", NAMES, "Its fields."),
    Key("direct", Flag, "Whether each tuple names the task that it goes to."),
]]);

#[rustfmt::skip]
pub(super) static INPUT: Table = Table::new("an input", &[&[
    Key("from", Text, "The component to read."),
    Key("stream", Text, "Its stream. By default, `default`."),
    Key("grouping", Choice(grouping_names), "How tuples are shared out. By default, shuffle."),
    Key("fields", NAMES, "The key of a fields or partial_key grouping."),
    Key("script", Text, "A custom grouping: an expression over `values` and `tasks`."),
    Key("class", Text, "A custom grouping: a Java class."),
]]).with_synonyms(&[("source", "from"), ("component", "from"), ("type", "grouping"), ("by", "fields"), ("args", "fields")]);

#[rustfmt::skip]
pub(super) static ROW: Table = Table::new("a row", &[&[
    Key("values", List(&Any), "One value for each field."),
    Key("stream", Text, "The stream to send it on."),
    Key("time", Duration, "It is not sent before then."),
]]);

#[rustfmt::skip]
pub(super) static OBJECT: Table = Table::new("a `!java` value", &[&[
    Key("class", Text, "A class, an enum, or an array such as byte[]."),
    Key("args", List(&Any), "The arguments of its constructor or factory."),
    Key("factory", Text, "A static method to call in place of a constructor."),
    Key("properties", Map(&Any), "Values for its setters or public fields."),
    Key("calls", List(&Map(&Any)), "Methods to call on it, each with its arguments."),
]]).with_synonyms(&[("className", "class"), ("type", "class"), ("constructorArgs", "args"), ("fields", "properties")]);

#[rustfmt::skip]
pub(super) static GENERATE: Table = Table::new("`generate`", &[&[
    Key("count", Whole(0), "The number of rows."),
    Key("values", Text, "An expression over `n`, which counts from 0."),
]]);

#[rustfmt::skip]
pub(super) static KAFKA: Table = Table::new("`kafka`", &[&[
    Key("topics", Map(&Shape::Table(&TOPIC)), "The topics, by name."),
]]);

#[rustfmt::skip]
pub(super) static TOPIC: Table = Table::new("a topic", &[&[
    Key("partitions", Whole(1), "The number of partitions. By default, 1."),
    Key("values", List(&Any), "Records: each [key, value], or {values, time}."),
    Key("generate", Shape::Table(&GENERATE), "Records from an expression."),
    Key("file", Text, "Records from a .csv, .tsv or .jsonl file, or lines of text."),
    Key("types", Map(&Text), "The types of a file's columns: text, integer, long, double or boolean."),
    Key("encoding", Text, "The encoding of a file that is not Unicode, such as windows-1252."),
    Key("repeat", TIMES, "How often the records are gone through. By default, once."),
    Key("rate", Number, "Records a second. By default, all are there at the start."),
]]).with_synonyms(&[("records", "values"), ("rows", "values"), ("messages", "values")]);

#[rustfmt::skip]
pub(super) static REQUEST: Table = Table::new("a DRPC request", &[&[
    Key("function", Text, "The function to call."),
    Key("args", Any, "Its argument: text, or a list or a map as JSON."),
    Key("time", Duration, "When it is made. By default, at the start."),
]]);

#[rustfmt::skip]
pub(super) static WINDOW: Table = Table::new("a window", &[&[
    Key("length", EXTENT, "A number of tuples, or a duration."),
    Key("slide", EXTENT, "How far it moves each time. By default, one tuple."),
    Key("timestamp", Text, "The field that holds event time in milliseconds."),
    Key("lag", Duration, "How far the watermark trails the newest event."),
    Key("late_stream", Text, "The stream for tuples behind the watermark."),
]]);

#[rustfmt::skip]
pub(super) static FAULT: Table = Table::new("a fault", &[&[
    Key("at", Text, "The component."),
    Key("topic", Text, "The topic of an outage."),
    Key("task", Whole(0), "Only this task, by its index from 0."),
    Key("do", Choice(|| FaultAction::ALL.into_iter().chain([FaultAction::Outage]).map(FaultAction::name).collect()), "What happens."),
    Key("for", Duration, "How long it lasts."),
    Key("nth", Whole(1), "Only on this input, counted from 1."),
    Key("every", Whole(1), "On every so many inputs."),
    Key("chance", Number, "With this probability, from 0 to 1."),
    Key("when", Text, "When this expression over `input` holds."),
    Key("time", Duration, "At this time."),
]]).with_synonyms(&[("action", "do"), ("duration", "for"), ("probability", "chance"), ("if", "when"), ("after", "time")]);

#[rustfmt::skip]
pub(super) static UNTIL: Table = Table::new("`until`", &[&[
    Key("time", Duration, "A time on the run's clock."),
    Key("steps", Whole(1), "A number of steps."),
]]);

#[rustfmt::skip]
pub(super) static EXPECTATION: Table = Table::new("an expectation", &[&[
    Key("at", Text, "The component."),
    Key("runtime", RUNTIMES, "Holds only on these runtimes."),
    Key("from", Text, "Only tuples from this component."),
    Key("stream", Text, "Only tuples on this stream."),
    Key("count", COUNT, "How many tuples the bolt received."),
    Key("tuples", List(&Any), "The bolt received exactly these, in any order."),
    Key("contains", List(&Any), "The bolt received at least these."),
    Key("every", Text, "An expression over `input` that holds for all that the bolt received."),
    Key("acked", COUNT, "How many of the spout's messages were acked."),
    Key("failed", COUNT, "How many failed, timeouts included."),
    Key("timed_out", COUNT, "How many timed out."),
    Key("complete_latency", Either(&[Duration, Shape::Table(&LATENCY)]), "The time from emit to ack."),
    Key("finding", FINDING, "This finding is raised."),
    Key("no_finding", FINDING, "This finding is not raised."),
    Key("status", Choice(|| Status::ALL.map(Status::name).to_vec()), "How the run ended."),
    Key("time", Range(&Duration), "When the run ended."),
    Key("topic", Text, "The topic whose records `count`, `tuples`, `contains` or `every` checks."),
    Key("group", Text, "The consumer group whose `lag` is checked."),
    Key("lag", COUNT, "How many of the topic's records lie beyond the group's committed offsets."),
    Key("drpc", Text, "The DRPC function whose calls are checked."),
    Key("args", Any, "Only its calls with this argument."),
    Key("returns", Any, "Each such call returned this."),
    Key("error", Choice(|| vec!["timeout", "failed"]), "Each such call ended so."),
]]);

static ENDS: &[Key] = &[Key("min", Any, "At least this."), Key("max", Any, "At most this.")];
pub(super) static RANGE: Table = Table::new("a range", &[ENDS]);

#[rustfmt::skip]
pub(super) static LATENCY: Table = Table::new("`complete_latency`", &[&[
    Key("min", Duration, "The mean is at least this."),
    Key("max", Duration, "The mean is at most this."),
    Key("p50", Duration, "Half of the acked messages take at most this."),
    Key("p99", Duration, "99 in 100 of them take at most this."),
    Key("worst", Duration, "All of them take at most this."),
]]).with_synonyms(&[("median", "p50"), ("p100", "worst"), ("p95", "p99"), ("mean", "max")]);

#[rustfmt::skip]
pub(super) static ALLOW: Table = Table::new("an entry of `allow`", &[&[
    Key("finding", FINDING, "The finding's code."),
    Key("at", Text, "Only at this component."),
]]);
