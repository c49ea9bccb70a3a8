//! What is known of Storm's own classes without their jars.

use super::placeholders::known_value;
use super::scalars::from_yaml_1_1;
use crate::scenario::reader::whole_number_in;
use crate::scenario::{Kind, Mistake, Node, Pair, Style, yaml};

const PACKAGES: [&str; 2] = ["org.apache.storm.", "backtype.storm."];

const WORD_SPOUT: &str = "{streams: {default: [word]}, reliable: false, rate: 10, repeat: 4, \
                          values: [nathan, mike, jackson, golda, bertels]}";
const WORD_COUNTER: &str = r#"
streams: {default: [word, count]}
script: |
  let word = input[0].to_string();
  state[word] = (state[word] ?? 0) + 1;
  emit([input[0], state[word]]);
"#;
const GLOBAL_COUNT: &str = "{streams: {default: [global-count]}, state: {count: 0}, \
                            script: 'state.count += 1; emit([state.count]);'}";
const WINDOW_SIZE: &str = "{streams: {default: [count]}, script: 'emit([window.tuples.len()]);'}";

/// Classes whose whole behaviour fits a scenario's keys.
const KNOWN_CLASSES: [(&str, &str); 7] = [
    ("testing.TestWordSpout", WORD_SPOUT),
    ("testing.TestWordCounter", WORD_COUNTER),
    ("testing.TestGlobalCount", GLOBAL_COUNT),
    ("flux.examples.StatefulWordCounter", WORD_COUNTER),
    ("flux.examples.TestWindowBolt", WINDOW_SIZE),
    ("flux.examples.TestPrintBolt", "{}"),
    ("flux.wrappers.bolts.LogInfoBolt", "{}"),
];

const SHELL_METHODS: [&str; 5] =
    ["setDefaultStream", "setNamedStream", "addComponentConfig", "setEnv", "changeChildCWD"];

const KAFKA_FIELDS: [&str; 5] = ["topic", "partition", "offset", "key", "value"];

const TIME_UNITS: [(&str, u64); 6] = [
    ("of", 1),
    ("milliseconds", 1),
    ("seconds", 1000),
    ("minutes", 60_000),
    ("hours", 3_600_000),
    ("days", 86_400_000),
];

/// A Java object as Flux describes it, and the definition whose components it may refer to.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub node: &'a Node,
    pub flux: &'a Node,
}

impl<'a> Object<'a> {
    /// The class's name inside Storm's own package, if it is there.
    fn storm_class(self) -> Option<&'a str> {
        let class = self.node.get_str("className")?;
        PACKAGES.iter().find_map(|package| class.strip_prefix(package))
    }

    pub fn methods(self) -> impl Iterator<Item = (&'a str, &'a [Node])> {
        let calls = self.node.list_of("configMethods").iter();
        calls.filter_map(|call| Some((call.get_str("name")?, call.list_of("args"))))
    }

    fn referred(self, argument: &Node) -> Option<Self> {
        Some(Self { node: self.flux.get("components")?.get(argument.get_str("ref")?)?, ..self })
    }

    /// The keys of a scenario that do what this class does.
    pub fn known_behaviour(self) -> Option<Node> {
        let (_, keys) =
            KNOWN_CLASSES.iter().find(|(class, _)| Some(*class) == self.storm_class())?;
        let (mut keys, span) = (yaml::parse(keys, 0).ok()?.root, self.node.get("className")?.span);
        keys.move_to(span);
        if self.storm_class() == Some("flux.examples.TestWindowBolt") {
            keys.set("window", self.window()?);
        }
        Some(keys)
    }

    fn is_shell(self) -> bool {
        let wrappers = ["flux.wrappers.spouts.FluxShellSpout", "flux.wrappers.bolts.FluxShellBolt"];
        self.storm_class().is_some_and(|class| wrappers.contains(&class))
    }

    /// The calls of a shell wrapper for which it has no constructor or method.
    pub fn unfit_shell_calls(self) -> Vec<Mistake> {
        let is_text = |it: &Node| {
            matches!(from_yaml_1_1(it).kind, Kind::Scalar(_, Style::Text | Style::Block))
        };
        let is_texts = |it: &Node| it.is_list() && it.items().iter().all(is_text);
        let unfit = |(name, arguments, call): (&str, &[Node], &Node)| {
            let (fits, usage) = match (name, arguments) {
                ("constructorArgs", all) => (
                    matches!(all.len(), 1 | 2) && all.iter().all(is_texts),
                    "[[program, …], [field, …]]",
                ),
                ("setDefaultStream", all) => (matches!(all, [it] if is_texts(it)), "[[field, …]]"),
                ("setNamedStream", all) => {
                    (matches!(all, [id, it] if is_text(id) && is_texts(it)), "[stream, [field, …]]")
                }
                ("addComponentConfig", all) => {
                    (matches!(all, [key, _] if is_text(key)), "[key, value]")
                }
                ("setEnv" | "changeChildCWD", _) => return None,
                _ => {
                    let mistake =
                        Mistake::new(call.span, format!("its shell wrapper has no `{name}`"));
                    return Some(mistake.suggest(name, "methods", SHELL_METHODS));
                }
            };
            // What a `ref` or a placeholder stands for is not known.
            let is_open = |it: &Node| it.is_map() || known_value(Some(it)).is_none();
            let mistake = Mistake::new(call.span, format!("`{name}` takes `{usage}` here"));
            let help =
                "write that, with quotes around a word that looks like a number or a boolean";
            (!fits && !arguments.iter().any(is_open)).then(|| mistake.help(help))
        };
        let methods = self.node.list_of("configMethods").iter();
        let methods = methods.filter_map(|it| Some((it.get_str("name")?, it.list_of("args"), it)));
        let given = self.node.get("constructorArgs").unwrap_or(self.node);
        let calls = [("constructorArgs", given.items(), given)].into_iter().chain(methods);
        calls.filter(|_| self.is_shell()).filter_map(unfit).collect()
    }

    /// The `command`, `streams`, `config` and `env` of a `FluxShellSpout` or `FluxShellBolt`.
    pub fn shell(self) -> Option<Node> {
        self.is_shell().then_some(())?;
        let (command, fields) = self.node.list_of("constructorArgs").split_first()?;
        let mut keys = Node::map([("command", command.clone())], self.node.span);
        for call in [("setDefaultStream", fields)].into_iter().chain(self.methods()) {
            let (section, key, value) = match call {
                ("setDefaultStream", [fields]) => ("streams", "default", fields.clone()),
                ("setNamedStream", [id, fields]) => ("streams", id.as_str()?, fields.clone()),
                ("addComponentConfig", [key, it]) => ("config", key.as_str()?, from_yaml_1_1(it)),
                ("setEnv", [variables]) if variables.get("ref").is_none() => {
                    keys.set("env", variables.clone());
                    continue;
                }
                _ => continue,
            };
            keys.section(section)?.set(key, value);
        }
        Some(keys)
    }

    /// The fields of a `KafkaSpout`, unless something may have given it a translator of its own.
    pub fn kafka_fields(self) -> Option<Node> {
        self.storm_class().filter(|class| *class == "kafka.spout.KafkaSpout")?;
        let calls = |it: Pair<'a>| ["configMethods", "properties"].map(|key| it.node.list_of(key));
        let calls = self.flux.entries_of("components").flat_map(calls).flatten();
        let mut names = calls.filter_map(|it| it.get_str("name"));
        let fields = Node::texts(KAFKA_FIELDS, self.node.span);
        (!names.any(|name| name.ends_with("ecordTranslator"))).then_some(fields)
    }

    /// The key of a `PartialKeyGrouping`.
    pub fn partial_key(self) -> Option<Node> {
        self.storm_class().filter(|class| *class == "grouping.PartialKeyGrouping")?;
        let fields = self.referred(self.node.list_of("constructorArgs").first()?)?;
        fields.node.list_of("constructorArgs").first().cloned()
    }

    /// The window of a `BaseWindowedBolt`, by arrival: sample values hold no event time.
    pub fn window(self) -> Option<Node> {
        let extents = self.methods().filter_map(|call| match call {
            ("withWindow", given @ ([_] | [_, _])) => Some(Vec::from_iter(given)),
            ("withTumblingWindow", [both]) => Some(vec![both, both]),
            _ => None,
        });
        let extents = extents.last()?.into_iter().map(|it| self.referred(it)?.extent());
        let extents = extents.collect::<Option<Vec<_>>>()?;
        Some(Node::map(["length", "slide"].into_iter().zip(extents), self.node.span))
    }

    fn extent(self) -> Option<Node> {
        let arguments =
            [self.node.list_of("constructorArgs"), self.node.list_of("factoryArgs")].concat();
        let amount = arguments.first()?;
        let count = whole_number_in(&from_yaml_1_1(amount))?;
        if self.storm_class()?.ends_with("Count") {
            return Some(Node::plain(count, amount.span));
        }
        let unit = arguments.get(1).or(self.node.get("factory"))?.as_str()?;
        let (_, scale) = TIME_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
        Some(Node::text(format!("{}ms", count.checked_mul(*scale)?), amount.span))
    }
}
