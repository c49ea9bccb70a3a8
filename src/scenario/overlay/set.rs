//! Lays `--set` over a document: a setting, or a component's key.

use crate::scenario::keys::{self, Shape, Table};
use crate::scenario::mentions::Mentions;
use crate::scenario::{Mistake, Node, Pair, Resolver, Span, closest, settings, yaml};
use crate::topology::{Config, FindingCode};

static SECTIONS: [(&str, &Table); 2] = [("spouts", &keys::SPOUT), ("bolts", &keys::BOLT)];
/// A name that ends in one of these was likely meant for a component, whatever it begins with.
const SIZES: [&str; 5] = ["parallelism", "tasks", "concurrency", "latency", "rate"];

/// `ID.KEY`, or `ID.KEY.ENTRY` for one entry of a map such as `config` or `window`.
struct ComponentKey<'a> {
    section: &'static str,
    id: &'a str,
    key: &'a str,
    entry: Option<&'a str>,
}

/// What is odd about a name that would be taken as a setting.
enum Doubt {
    NearMiss(Mistake),
    /// It may as well be the user's own, or meant for another file of a suite.
    Unclear(Mistake),
}

impl Resolver {
    /// Applies each `--set` once, so a second call does nothing.
    pub(in crate::scenario) fn apply_set(&mut self, document: &mut Node) {
        for setting in std::mem::take(&mut self.options.set) {
            let file = self.reader.sources.add("--set", setting.replace('\n', " "));
            let span = |columns| Span::within_line(file, 1, columns);
            let end = setting.chars().count();
            let Some((name, value)) = setting.split_once('=').filter(|pair| !pair.0.is_empty())
            else {
                let mistake = Mistake::new(span(0..end), "`--set` takes `KEY=VALUE`");
                self.reader.report(mistake.help("as in `--set topology.max.spout.pending=10`"));
                continue;
            };
            let name_end = name.chars().count();
            let node = self.value_of_set(value.trim(), span(name_end + 1..end));
            self.set(document, Pair { name: name.trim(), key: span(0..name_end), node: &node });
        }
    }

    /// Lists, maps and quotes are YAML's; anything else is taken whole, `#` and `:` included.
    fn value_of_set(&mut self, value: &str, span: Span) -> Node {
        if !value.starts_with(['[', '{', '"', '\'']) {
            return Node::plain(value, span);
        }
        let parsed = yaml::parse(value, self.reader.sources.add("--set", value));
        self.reader.accept(parsed).map_or(Node::plain("", span), |document| document.root)
    }

    fn set(&mut self, document: &mut Node, pair: Pair<'_>) {
        let mut read = Mentions::default();
        let scripts =
            document.components().flat_map(|it| keys::CODE.map(|key| it.node.get_str(key)));
        scripts.flatten().for_each(|code| read.add(code, "config"));
        let has_it =
            |owner: &Node| owner.get("config").is_some_and(|it| it.get(pair.name).is_some());
        let is_setting = settings::well_known(pair.name).is_some()
            || read.named.iter().any(|(name, _)| name == pair.name)
            || has_it(document)
            || document.components().any(|it| has_it(it.node));
        if let Some(target) = component_key(document, pair.name).filter(|_| !is_setting) {
            return self.set_component_key(document, &target, pair);
        }
        let misspellings = settings::misspellings(&alone(pair));
        // Unless code that we cannot see into may read it, a near miss is certain to be ignored.
        let may_be_read = read.as_a_whole
            || self.java.is_some()
            || document.components().any(|it| it.get("command").is_some());
        // With a short id, `ID.SETTING` is also a near miss of the setting alone.
        let names_component = splits(pair.name).any(|(id, rest)| {
            section_of(document, id).is_some() && settings::well_known(rest).is_some()
        });
        let is_doubted = !is_setting && (misspellings.is_empty() || names_component);
        match doubt(document, pair, may_be_read).filter(|_| is_doubted) {
            Some(Doubt::NearMiss(mistake)) if !may_be_read => self.reader.report(mistake),
            Some(Doubt::NearMiss(mistake) | Doubt::Unclear(mistake)) => {
                let message =
                    format!("{}, so `{}` is taken as a setting", mistake.message, pair.name);
                self.warn(FindingCode::UnknownKey, "", Mistake { message, ..mistake });
            }
            None => self.reader.mistakes.extend(misspellings),
        }
        document.section("config").into_iter().for_each(|config| config.extend([pair]));
    }

    fn set_component_key(&mut self, document: &mut Node, target: &ComponentKey<'_>, set: Pair<'_>) {
        let &ComponentKey { section, id, key, entry } = target;
        let Some(stated) = document.get(section).and_then(|it| it.get(id)).cloned() else { return };
        let mut value = entry.map_or_else(|| set.node.clone(), |name| alone(Pair { name, ..set }));
        if key == "config" {
            self.reader.mistakes.extend(settings::misspellings(&value));
        }
        stated.get(key).filter(|_| entry.is_some()).into_iter().for_each(|it| value.fill_from(it));
        let mut own = alone(Pair { name: key, node: &value, ..set });
        // A behaviour replaces the old one, but a `rate` or a `state` that suits it stays.
        let companions = keys::COMPANIONS.iter().filter(|(_, with)| with.contains(&key));
        own.extend(companions.flat_map(|it| it.0).filter_map(|name| stated.entry(name)));
        self.override_component(document, section, Pair { name: id, node: &own, ..set });
    }
}

fn alone(pair: Pair<'_>) -> Node {
    let mut map = Node::empty_map(pair.key);
    map.extend([pair]);
    map
}

/// Each way to read a name as an id and the rest, since ids may have dots; the longest id first.
fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    name.rmatch_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]))
}

fn key_and_entry(rest: &str) -> (&str, Option<&str>) {
    rest.split_once('.').map_or((rest, None), |(key, entry)| (key, Some(entry)))
}

fn takes(table: &Table, key: &str, entry: Option<&str>) -> bool {
    let is_map = |shape: &Shape| matches!(shape, Shape::Map(_) | Shape::Table(_) | Shape::Settings);
    table.all_keys().any(|known| known.0 == key && (entry.is_none() || is_map(&known.1)))
}

fn section_of(document: &Node, id: &str) -> Option<(&'static str, &'static Table)> {
    SECTIONS
        .into_iter()
        .find(|(section, _)| document.get(section).is_some_and(|it| it.get(id).is_some()))
}

fn component_key<'a>(document: &Node, name: &'a str) -> Option<ComponentKey<'a>> {
    splits(name).find_map(|(id, rest)| {
        let ((section, table), (key, entry)) = (section_of(document, id)?, key_and_entry(rest));
        takes(table, key, entry).then_some(ComponentKey { section, id, key, entry })
    })
}

fn doubt(
    document: &Node,
    Pair { name, key: span, .. }: Pair<'_>,
    may_be_read: bool,
) -> Option<Doubt> {
    let ids = || document.components().map(|it| it.name);
    let no_component = |id: &str| Mistake::new(span, format!("there is no component `{id}`"));
    let near_component = |(written, rest): (&str, &str)| {
        let short = SECTIONS.iter().find_map(|it| written.strip_prefix(it.0)?.strip_prefix('.'));
        let id =
            ids().find(|id| *id == written).or_else(|| closest(short.unwrap_or(written), ids()))?;
        let ((section, table), (key, entry)) = (section_of(document, id)?, key_and_entry(rest));
        let no_key = |key| Mistake::new(span, format!("`{id}` has no key `{key}`"));
        let meant = |rest: String, key| {
            let mistake = if id == written { no_key(key) } else { no_component(written) };
            Some(Doubt::NearMiss(mistake.help(format!("did you mean `{id}.{rest}`?"))))
        };
        let near_key = table.synonym(key).or_else(|| closest(key, table.names()));
        let is_misplaced = !table.has(key) && SECTIONS.iter().any(|it| takes(it.1, key, entry));
        if settings::well_known(rest).is_some() || key == "topology" && entry.is_some() {
            meant(format!("config.{rest}"), rest)
        } else if is_misplaced && id == written {
            Some(Doubt::NearMiss(no_key(key).help(format!("that key is not for {section}"))))
        } else if let Some(near) = near_key.filter(|near| takes(table, near, entry)) {
            meant(format!("{near}{}", &rest[key.len()..]), key)
        } else {
            let unknown = || Doubt::Unclear(no_key(key).suggest(key, "keys", table.names()));
            (id == written && entry.is_none() && !may_be_read).then(unknown)
        }
    };
    let unclear =
        |message: String, help: &str| Some(Doubt::Unclear(Mistake::new(span, message).help(help)));
    let other_prefix = || {
        let unprefixed = name.strip_prefix("config.").map(str::to_owned);
        let is_own = may_be_read || !name.contains('.') || Config::is_storm_key(name);
        let prefixed = (!is_own).then(|| format!("topology.{name}"));
        let meant = unprefixed.into_iter().chain(prefixed).find(|it| Config::is_storm_key(it))?;
        unclear("Storm has no such key".into(), &format!("did you mean `{meant}`?"))
    };
    splits(name).find_map(near_component).or_else(other_prefix).or_else(|| {
        match name.rsplit_once('.') {
            Some(("until", key)) if keys::UNTIL.has(key) => {
                unclear("`--set` does not reach `until`".into(), "change it in the scenario")
            }
            Some((id, key)) if SIZES.contains(&key) && !id.starts_with("topology.") => {
                Some(Doubt::Unclear(no_component(id).suggest(id, "components", ids())))
            }
            None if SIZES.contains(&name) => {
                unclear("no component is named".into(), &format!("write `COMPONENT.{name}`"))
            }
            _ => None,
        }
    })
}
