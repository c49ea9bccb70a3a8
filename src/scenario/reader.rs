//! Reads typed values out of the tree, noting each mistake and going on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_yaml::Value as Yaml;

use super::keys::Table;
use super::source::folder_of;
use super::{
    Kind, MOST_SUGGESTIONS, Mistake, Node, Pair, Sources, Span, Style, closest, normalize,
};
use crate::topology::{Switches, Value};

const UNITS: [(&str, f64); 5] = [("us", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 6e10), ("h", 3.6e12)];
/// A century, in nanoseconds.
const LONGEST_DURATION: f64 = 3.2e18;

impl Pair<'_> {
    /// The value if it can be underlined, and otherwise its key.
    pub fn span(self) -> Span {
        let Span { start, end, .. } = self.node.span;
        let fits = start.line == end.line && start != end && !self.node.is_null();
        if fits { self.node.span } else { self.key }
    }

    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.span(), message)
    }

    pub fn wants(self, wanted: &str) -> Mistake {
        let found = match self.node.as_str() {
            Some(text) => format!("not `{}`", text.lines().next().unwrap_or_default()),
            None if self.node.is_null() => "but it is empty".to_owned(),
            None if self.node.is_list() => "not a list".to_owned(),
            None => "not a map".to_owned(),
        };
        self.mistake(format!("`{}` takes {wanted}, {found}", self.name))
    }
}

/// A map whose keys were checked. A misspelt key counts as the right one, so that one typo is
/// reported once.
#[derive(Clone, Debug)]
pub(super) struct Entry<'a> {
    pub pair: Pair<'a>,
    pub pairs: Vec<Pair<'a>>,
}

impl<'a> Entry<'a> {
    /// The map with only its known keys, rightly spelt.
    pub fn corrected(&self) -> Node {
        let mut map = Node::empty_map(self.pair.node.span);
        map.extend(self.pairs.iter().copied());
        map
    }

    pub fn get(&self, name: &str) -> Option<Pair<'a>> {
        self.pairs.iter().copied().find(|pair| pair.name == name)
    }

    /// The items of the list under `name`; none if there is no such key.
    pub fn items(&self, name: &str) -> Vec<Pair<'a>> {
        self.get(name).map(Pair::items).unwrap_or_default()
    }
}

/// A method of [`Reader`] that reads one kind of value.
pub(super) type Read<T> = fn(&mut Reader, Pair<'_>) -> Option<T>;

#[derive(Debug, Default)]
pub(super) struct Reader {
    pub mistakes: Vec<Mistake>,
    pub sources: Sources,
    /// The scenario's own file, as the user named it.
    pub path: PathBuf,
    /// Not the current ones only for the scenario of an older trace.
    pub switches: Switches,
}

impl Reader {
    /// What the scenario's paths are relative to.
    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    pub fn report(&mut self, mistake: Mistake) {
        self.mistakes.push(mistake);
    }

    /// Reports a name that is not among the `known`. Seeking a similar one takes a pass over them
    /// all, so after many mistakes none is sought.
    pub fn report_unknown<'k>(
        &mut self,
        mistake: Mistake,
        wrong: &str,
        plural: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) {
        let is_worthwhile = self.mistakes.len() < MOST_SUGGESTIONS;
        self.report(if is_worthwhile { mistake.suggest(wrong, plural, known) } else { mistake });
    }

    pub fn refuse<T>(&mut self, mistake: Mistake) -> Option<T> {
        self.report(mistake);
        None
    }

    pub fn accept<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.report(mistake)).ok()
    }

    /// Reads the key `name` with `read`, if it is there.
    pub fn optional<'a, T>(
        &mut self,
        entry: &Entry<'a>,
        name: &str,
        read: impl FnOnce(&mut Self, Pair<'a>) -> Option<T>,
    ) -> Option<T> {
        read(self, entry.get(name)?)
    }

    pub fn required<'a>(&mut self, entry: &Entry<'a>, name: &str) -> Option<Pair<'a>> {
        let missing = || entry.pair.mistake(format!("`{name}` is missing here"));
        entry.get(name).or_else(|| self.refuse(missing()))
    }

    pub fn table<'a>(&mut self, pair: Pair<'a>, table: &'static Table) -> Option<Entry<'a>> {
        let mut pairs = Vec::new();
        for found in self.map(pair)? {
            if table.has(found.name) {
                pairs.push(found);
                continue;
            }
            let message = format!("{} has no key `{}`", table.noun, found.name);
            let mistake = Mistake::new(found.key, message);
            if found.node.is_null() && found.name.contains(':') {
                self.report(mistake.help("YAML needs a space after the `:`"));
                continue;
            }
            let meant = table.synonym(found.name).or_else(|| closest(found.name, table.names()));
            self.report(match meant {
                Some(name) => mistake.help(format!("did you mean `{name}`?")),
                None => mistake.suggest(found.name, "keys", table.names()),
            });
            let meant = meant.filter(|name| pair.node.get(name).is_none());
            pairs.extend(meant.map(|name| Pair { name, ..found }));
        }
        Some(Entry { pair, pairs })
    }

    /// Like [`table`](Self::table), but anything other than a map is the value of the first key.
    pub fn shorthand<'a>(&mut self, pair: Pair<'a>, table: &'static Table) -> Option<Entry<'a>> {
        let short = Entry { pair, pairs: vec![Pair { name: table.names().next()?, ..pair }] };
        if pair.node.is_map() { self.table(pair, table) } else { Some(short) }
    }

    /// A map with any keys. Nothing at all is an empty map.
    pub fn map<'a>(&mut self, pair: Pair<'a>) -> Option<Vec<Pair<'a>>> {
        if !pair.node.may_be_map() {
            return self.refuse(pair.wants("a map of `key: value` pairs"));
        }
        Some(pair.node.entries().collect())
    }

    /// Reads every item, and gives them if all are sound.
    pub fn each<'a, T>(
        &mut self,
        pair: Pair<'a>,
        mut read: impl FnMut(&mut Self, Pair<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        all(pair.items().into_iter().map(|item| read(self, item)))
    }

    /// The same for the values of a map.
    pub fn pairs<T>(&mut self, pair: Pair<'_>, read: Read<T>) -> Option<Vec<(String, T)>> {
        all(self.map(pair)?.into_iter().map(|it| Some((it.name.to_owned(), read(self, it)?))))
    }

    pub fn texts(&mut self, pair: Pair<'_>) -> Option<Vec<(String, String)>> {
        self.pairs(pair, Self::text)
    }

    pub fn text(&mut self, pair: Pair<'_>) -> Option<String> {
        pair.node.as_str().map(str::to_owned).or_else(|| self.refuse(pair.wants("text")))
    }

    pub fn names(&mut self, pair: Pair<'_>) -> Option<Vec<String>> {
        if let Some(text) = pair.node.as_str().filter(|text| text.contains(',')) {
            return self.refuse(pair.wants("a list").help(format!("write `[{text}]`")));
        }
        self.each(pair, Self::text)
    }

    pub fn flag(&mut self, pair: Pair<'_>) -> Option<bool> {
        match pair.node.as_str().map(|text| text.trim().to_ascii_lowercase()).as_deref() {
            Some("true" | "yes" | "on") => Some(true),
            Some("false" | "no" | "off") => Some(false),
            _ => self.refuse(pair.wants("`true` or `false`")),
        }
    }

    pub fn number(&mut self, pair: Pair<'_>) -> Option<f64> {
        number_in(pair.node).or_else(|| self.refuse(pair.wants("a number")))
    }

    pub fn count(&mut self, pair: Pair<'_>) -> Option<u64> {
        self.whole(pair, 0)
    }

    pub fn positive(&mut self, pair: Pair<'_>) -> Option<u64> {
        self.whole(pair, 1)
    }

    pub fn size(&mut self, pair: Pair<'_>) -> Option<usize> {
        self.positive(pair).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
    }

    fn whole(&mut self, pair: Pair<'_>, least: u64) -> Option<u64> {
        let wanted = || pair.wants(&format!("a whole number of at least {least}"));
        whole_number_in(pair.node).filter(|&count| count >= least).or_else(|| self.refuse(wanted()))
    }

    pub fn duration(&mut self, pair: Pair<'_>) -> Option<Duration> {
        let help = "write a number and one of the units `us`, `ms`, `s`, `m`, `h`, up to a century";
        let wanted = || pair.wants("a duration such as `5ms`").help(help);
        pair.node.as_str().and_then(parse_duration).or_else(|| self.refuse(wanted()))
    }

    /// One of `choices`, whatever its case and separators.
    pub fn choice<T: Copy>(
        &mut self,
        pair: Pair<'_>,
        noun: &str,
        choices: &[T],
        name: impl Fn(T) -> &'static str,
    ) -> Option<T> {
        let text = self.text(pair)?;
        let names = || choices.iter().copied().map(&name);
        let chosen = names().position(|name| normalize(name) == normalize(&text));
        let unknown = || pair.mistake(format!("there is no {noun} `{text}`"));
        let at = chosen.or_else(|| self.refuse(unknown().suggest(&text, "choices", names())))?;
        Some(choices[at])
    }

    /// Any value, as a tuple or a setting holds it.
    pub fn value(&mut self, pair: Pair<'_>) -> Option<Value> {
        let node = pair.node;
        match &node.kind {
            Kind::Scalar(text, Style::Text | Style::Block) => Some(text.as_str().into()),
            Kind::Scalar(text, Style::Long) => {
                let long = Node::typed(text).and_then(|typed| typed.as_i64()).map(Value::Long);
                long.or_else(|| self.refuse(Pair::new("!long", node).wants("a 64-bit integer")))
            }
            Kind::Scalar(text, Style::Plain) => self.plain_value(text, node.span),
            Kind::List(_) => self.each(pair, Self::value).map(Value::from),
            Kind::Map(_) if let Some(object) = self.built_object(node) => Some(object),
            Kind::Map(_) => {
                Some(Value::Map(Arc::new(self.pairs(pair, Self::value)?.into_iter().collect())))
            }
        }
    }

    pub fn json(&mut self, node: &Node) -> serde_json::Value {
        self.value(Pair::new("", node)).unwrap_or_default().to_json()
    }

    fn plain_value(&mut self, text: &str, span: Span) -> Option<Value> {
        let is_integer =
            text.strip_prefix(['+', '-']).unwrap_or(text).bytes().all(|b| b.is_ascii_digit());
        let value = match Node::typed(text) {
            Some(Yaml::Null) => Some(Value::Null),
            Some(Yaml::Bool(flag)) => Some(Value::Bool(flag)),
            Some(Yaml::Number(it)) if it.is_f64() && !is_integer => it.as_f64().map(Value::Double),
            Some(Yaml::Number(number)) => number.as_i64().map(Value::integer),
            None if is_integer && text.len() > 19 && !text.starts_with('0') => None,
            _ => Some(text.into()),
        };
        let too_large = || Mistake::new(span, format!("`{text}` does not fit a Java Long"));
        value.or_else(|| self.refuse(too_large().help("put it in quotes to make it text")))
    }
}

/// Unlike `collect`, it goes on after a `None`, so that every mistake is reported.
pub(super) fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

/// Where a number is due, it may stand in quotes and have its digits grouped by `_`.
pub(super) fn number_in(node: &Node) -> Option<f64> {
    node.as_str()?.trim().replace('_', "").parse().ok().filter(|number: &f64| number.is_finite())
}

pub(super) fn whole_number_in(node: &Node) -> Option<u64> {
    let exact = node.as_str()?.trim().replace('_', "").parse().ok();
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..9e15).contains(number);
    exact.or_else(|| number_in(node).filter(is_whole).map(|number| number as u64))
}

/// Reads a number with a unit, such as `5ms` or `1.5 s`. Zero needs no unit.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    let text = text.trim().replace(['µ', 'μ'], "u");
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let number: f64 = number.trim().parse().ok()?;
    if number == 0.0 && unit.is_empty() {
        return Some(Duration::ZERO);
    }
    let (_, scale) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    let nanos = Some(number * scale).filter(|nanos| (0.0..=LONGEST_DURATION).contains(nanos))?;
    Some(Duration::from_nanos(nanos.round() as u64))
}
