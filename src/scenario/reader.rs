//! Reads typed values out of the tree, noting each mistake and going on.

use std::sync::Arc;
use std::time::Duration;

use serde_yaml::Value as Yaml;

use super::mistake::{MOST_SUGGESTIONS, Mistake, closest, squash};
use super::shape::Table;
use super::source::Span;
use super::yaml::{Kind, Node, Style};
use crate::topology::Value;

const UNITS: [(&str, f64); 5] = [("us", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 6e10), ("h", 3.6e12)];
/// A century, in nanoseconds.
const LONGEST_DURATION: f64 = 3.2e18;

/// A value with the key that it stands under, which messages name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot<'a> {
    pub name: &'a str,
    pub key: Span,
    pub node: &'a Node,
}

impl<'a> Slot<'a> {
    pub fn new(name: &'a str, node: &'a Node) -> Self {
        Self { name, key: node.span, node }
    }

    pub fn get(self, name: &'a str) -> Option<Self> {
        self.node.entry(name).map(|(key, node)| Self { name, key: *key, node })
    }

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

/// A map whose keys were checked. A misspelt key counts as the right one, so that one slip is
/// reported once.
#[derive(Clone, Debug)]
pub(super) struct Entry<'a> {
    pub slot: Slot<'a>,
    pub slots: Vec<Slot<'a>>,
}

impl<'a> Entry<'a> {
    pub fn get(&self, name: &str) -> Option<Slot<'a>> {
        self.slots.iter().copied().find(|slot| slot.name == name)
    }
}

#[derive(Debug, Default)]
pub(super) struct Reader {
    pub mistakes: Vec<Mistake>,
}

impl Reader {
    pub fn report(&mut self, mistake: Mistake) {
        self.mistakes.push(mistake);
    }

    /// Reports a name that is not among the `known`. Seeking a similar one takes a pass over them
    /// all, so the mistakes of a hopeless file go without.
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

    /// Reads the key `name` with `read`, if it is there.
    pub fn optional<'a, T>(
        &mut self,
        entry: &Entry<'a>,
        name: &str,
        read: impl FnOnce(&mut Self, Slot<'a>) -> Option<T>,
    ) -> Option<T> {
        read(self, entry.get(name)?)
    }

    pub fn required<'a>(&mut self, entry: &Entry<'a>, name: &str) -> Option<Slot<'a>> {
        let missing = || entry.slot.mistake(format!("`{name}` is missing here"));
        entry.get(name).or_else(|| self.refuse(missing()))
    }

    pub fn table<'a>(&mut self, slot: Slot<'a>, table: &'static Table) -> Option<Entry<'a>> {
        let mut slots = Vec::new();
        for found in self.map(slot)? {
            if table.has(found.name) {
                slots.push(found);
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
            let meant = meant.filter(|name| slot.node.get(name).is_none());
            slots.extend(meant.map(|name| Slot { name, ..found }));
        }
        Some(Entry { slot, slots })
    }

    /// A map with any keys. Nothing at all is an empty map.
    pub fn map<'a>(&mut self, slot: Slot<'a>) -> Option<Vec<Slot<'a>>> {
        if !slot.node.is_map() && !slot.node.is_null() {
            return self.refuse(slot.wants("a map of `key: value` pairs"));
        }
        Some(slot.node.entries().map(|(name, key, node)| Slot { name, key, node }).collect())
    }

    /// The items of a list. A single item needs no brackets, and nothing at all is an empty list.
    pub fn list(slot: Slot<'_>) -> Vec<Slot<'_>> {
        if slot.node.is_list() || slot.node.is_null() {
            slot.node.items().iter().map(|node| Slot::new(slot.name, node)).collect()
        } else {
            vec![slot]
        }
    }

    /// Reads every item, and gives them if all are sound.
    pub fn each<'a, T>(
        &mut self,
        slot: Slot<'a>,
        mut read: impl FnMut(&mut Self, Slot<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items: Vec<_> = Self::list(slot).into_iter().map(|item| read(self, item)).collect();
        items.into_iter().collect()
    }

    pub fn text(&mut self, slot: Slot<'_>) -> Option<String> {
        slot.node.as_str().map(str::to_owned).or_else(|| self.refuse(slot.wants("text")))
    }

    pub fn names(&mut self, slot: Slot<'_>) -> Option<Vec<String>> {
        match slot.node.as_str() {
            Some(text) if text.contains(',') => {
                self.refuse(slot.wants("a list").help(format!("write `[{text}]`")))
            }
            _ => self.each(slot, Self::text),
        }
    }

    pub fn flag(&mut self, slot: Slot<'_>) -> Option<bool> {
        match slot.node.as_str().map(|text| text.trim().to_ascii_lowercase()).as_deref() {
            Some("true" | "yes" | "on") => Some(true),
            Some("false" | "no" | "off") => Some(false),
            _ => self.refuse(slot.wants("`true` or `false`")),
        }
    }

    pub fn number(&mut self, slot: Slot<'_>) -> Option<f64> {
        number_in(slot.node).or_else(|| self.refuse(slot.wants("a number")))
    }

    pub fn count(&mut self, slot: Slot<'_>) -> Option<u64> {
        self.whole(slot, 0)
    }

    pub fn positive(&mut self, slot: Slot<'_>) -> Option<u64> {
        self.whole(slot, 1)
    }

    pub fn size(&mut self, slot: Slot<'_>) -> Option<usize> {
        self.positive(slot).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
    }

    fn whole(&mut self, slot: Slot<'_>, least: u64) -> Option<u64> {
        let wanted = || slot.wants(&format!("a whole number of at least {least}"));
        whole_number_in(slot.node).filter(|&count| count >= least).or_else(|| self.refuse(wanted()))
    }

    pub fn duration(&mut self, slot: Slot<'_>) -> Option<Duration> {
        slot.node.as_str().and_then(parse_duration).or_else(|| {
            let help =
                "write a number and one of the units `us`, `ms`, `s`, `m`, `h`, up to a century";
            self.refuse(slot.wants("a duration such as `5ms`").help(help))
        })
    }

    /// One of `choices`, whatever its case and separators.
    pub fn choice<T: Copy>(
        &mut self,
        slot: Slot<'_>,
        noun: &str,
        choices: &[T],
        name: impl Fn(T) -> &'static str,
    ) -> Option<T> {
        let text = self.text(slot)?;
        let chosen = choices.iter().copied().find(|&choice| squash(name(choice)) == squash(&text));
        chosen.or_else(|| {
            let mistake = slot.mistake(format!("there is no {noun} `{text}`"));
            self.refuse(mistake.suggest(&text, "choices", choices.iter().copied().map(&name)))
        })
    }

    /// Any value, as a tuple or a setting holds it.
    pub fn value(&mut self, node: &Node) -> Option<Value> {
        match &node.kind {
            Kind::Scalar(text, Style::Text | Style::Block) => Some(text.as_str().into()),
            Kind::Scalar(text, Style::Long) => {
                let long = Node::typed(text).and_then(|typed| typed.as_i64()).map(Value::Long);
                long.or_else(|| self.refuse(Slot::new("!long", node).wants("a 64-bit integer")))
            }
            Kind::Scalar(text, Style::Plain) => self.plain_value(text, node.span),
            Kind::List(items) => {
                let values: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                values.into_iter().collect::<Option<_>>().map(Value::List)
            }
            Kind::Map(entries) => {
                let pair = |(key, (_, value)): (&smol_str::SmolStr, &(Span, Node))| {
                    Some((key.to_string(), self.value(value)?))
                };
                let pairs: Vec<_> = entries.iter().map(pair).collect();
                pairs.into_iter().collect::<Option<_>>().map(|map| Value::Map(Arc::new(map)))
            }
        }
    }

    fn plain_value(&mut self, text: &str, span: Span) -> Option<Value> {
        let is_integer =
            text.strip_prefix(['+', '-']).unwrap_or(text).bytes().all(|b| b.is_ascii_digit());
        let too_large = || {
            let mistake = Mistake::new(span, format!("`{text}` does not fit a Java Long"));
            mistake.help("put it in quotes to make it text")
        };
        match Node::typed(text) {
            Some(Yaml::Null) => Some(Value::Null),
            Some(Yaml::Bool(flag)) => Some(Value::Bool(flag)),
            Some(Yaml::Number(number)) => match (number.as_i64(), number.as_f64()) {
                (Some(integer), _) => Some(Value::integer(integer)),
                (None, Some(real)) if number.is_f64() && !is_integer => Some(Value::Double(real)),
                _ => self.refuse(too_large()),
            },
            None if is_integer && text.len() > 19 && !text.starts_with('0') => {
                self.refuse(too_large())
            }
            _ => Some(text.into()),
        }
    }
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
