//! The tree of a document. serde_yaml decides what a scalar means and writes the tree out.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_yaml::Value as Yaml;
use smol_str::SmolStr;

use crate::scenario::source::Span;
use crate::topology::Value;

/// Each key with the place where it was written, and its value.
pub(crate) type Entries = IndexMap<SmolStr, (Span, Node)>;

/// Cloning is cheap, so an alias costs no more than its anchor until it is read.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Scalar(SmolStr, Style),
    List(Arc<Vec<Node>>),
    Map(Arc<Entries>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Its spelling decides its type.
    Plain,
    /// Tagged `!long`.
    Long,
    /// Quoted, folded or tagged as a string.
    Text,
    /// A `|` block, whose lines are the file's lines.
    Block,
}

/// A value with the key that it stands under, which messages name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair<'a> {
    pub name: &'a str,
    pub key: Span,
    pub node: &'a Node,
}

impl<'a> Pair<'a> {
    pub fn new(name: &'a str, node: &'a Node) -> Self {
        Self { name, key: node.span, node }
    }

    pub fn get(self, name: &str) -> Option<Self> {
        self.node.entry(name)
    }

    /// The items of a list. A single item needs no brackets, and nothing at all is an empty list.
    pub fn items(self) -> Vec<Self> {
        if self.node.is_list() || self.node.is_null() {
            self.node.items().iter().map(|node| Self::new(self.name, node)).collect()
        } else {
            vec![self]
        }
    }
}

impl Node {
    pub fn text(text: impl Into<SmolStr>, span: Span) -> Self {
        Self { kind: Kind::Scalar(text.into(), Style::Text), span }
    }

    pub fn plain(text: impl ToString, span: Span) -> Self {
        Self { kind: Kind::Scalar(text.to_string().into(), Style::Plain), span }
    }

    pub fn list(items: impl IntoIterator<Item = Self>, span: Span) -> Self {
        Self { kind: Kind::List(Arc::new(items.into_iter().collect())), span }
    }

    pub fn map<K: Into<SmolStr>>(entries: impl IntoIterator<Item = (K, Self)>, span: Span) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), (value.span, value)));
        Self { kind: Kind::Map(Arc::new(entries.collect())), span }
    }

    pub fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>, span: Span) -> Self {
        Self::list(texts.into_iter().map(|text| Self::text(text.as_ref(), span)), span)
    }

    pub fn empty_map(span: Span) -> Self {
        Self { kind: Kind::Map(Arc::default()), span }
    }

    pub fn from_value(value: &Value, span: Span) -> Self {
        let nested = |value| Self::from_value(value, span);
        match value {
            Value::Null => Self::plain("null", span),
            Value::Bool(flag) => Self::plain(flag, span),
            Value::Int(number) => Self::plain(number, span),
            Value::Long(it) => {
                Self { kind: Kind::Scalar(it.to_string().into(), Style::Long), span }
            }
            Value::Double(number) => Self::plain(serde_yaml::Number::from(*number), span),
            Value::Str(text) => Self::text(text.as_str(), span),
            Value::List(items) => Self::list(items.iter().map(nested), span),
            Value::Map(map) => Self::map(map.iter().map(|(k, v)| (k.clone(), nested(v))), span),
            Value::Opaque(object) if !object.view.is_empty() => Self::of_object(object, span),
            Value::Opaque(_) => Self::text(value.to_string(), span),
        }
    }

    pub fn is_null(&self) -> bool {
        let spells_null = |text: &str| matches!(text, "" | "~" | "null" | "Null" | "NULL");
        matches!(&self.kind, Kind::Scalar(text, Style::Plain) if spells_null(text))
    }

    /// A scalar as it was spelt.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(text, _) if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map(_))
    }

    /// Where a map is due, nothing at all is an empty one.
    pub fn may_be_map(&self) -> bool {
        self.is_map() || self.is_null()
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Self] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    /// What [`Pair::items`] makes of the value under `key`; none if there is no such key.
    pub fn items_of(&self, key: &str) -> Vec<Pair<'_>> {
        self.entry(key).map(Pair::items).unwrap_or_default()
    }

    /// The items of the list under `key`; none for anything else.
    pub fn list_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The items of a list, or else this node, since a list of one needs no brackets.
    pub fn one_or_many(&self) -> &[Self] {
        if self.is_list() { self.items() } else { std::slice::from_ref(self) }
    }

    /// The entries of the map under `key`; none if there is no such map.
    pub fn entries_of<'a>(&'a self, key: &str) -> impl Iterator<Item = Pair<'a>> + use<'a> {
        self.get(key).into_iter().flat_map(Self::entries)
    }

    /// The spouts and then the bolts of a scenario.
    pub fn components(&self) -> impl Iterator<Item = Pair<'_>> {
        self.entries_of("spouts").chain(self.entries_of("bolts"))
    }

    /// The entries of a map; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = Pair<'_>> {
        let entries = if let Kind::Map(entries) = &self.kind { Some(entries.iter()) } else { None };
        entries.into_iter().flatten().map(|(name, (key, node))| Pair { name, key: *key, node })
    }

    pub fn entry(&self, name: &str) -> Option<Pair<'_>> {
        let Kind::Map(entries) = &self.kind else { return None };
        entries.get_key_value(name).map(|(name, (key, node))| Pair { name, key: *key, node })
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|pair| pair.node)
    }

    /// How many entries of a map come before `key`.
    pub fn position(&self, key: &str) -> Option<usize> {
        if let Kind::Map(entries) = &self.kind { entries.get_index_of(key) } else { None }
    }

    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The entries of a map to change. A null becomes an empty map.
    pub fn entries_mut(&mut self) -> Option<&mut Entries> {
        if self.is_null() {
            *self = Self::empty_map(self.span);
        }
        if let Kind::Map(entries) = &mut self.kind { Some(Arc::make_mut(entries)) } else { None }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.entries_mut()?.get_mut(key).map(|(_, value)| value)
    }

    pub fn entries_of_mut(&mut self, key: &str) -> impl Iterator<Item = (&str, &mut Self)> {
        let entries = self.get_mut(key).and_then(Self::entries_mut).into_iter().flatten();
        entries.map(|(name, (_, value))| (name.as_str(), value))
    }

    /// The map under `key`, which is added if need be.
    pub fn section(&mut self, key: &str) -> Option<&mut Self> {
        let span = self.span;
        let entry = self.entries_mut()?.entry(key.into());
        Some(&mut entry.or_insert_with(|| (span, Self::empty_map(span))).1)
    }

    /// Sets `key`, unless the value is `None`.
    pub fn set(&mut self, key: &str, value: impl Into<Option<Self>>) {
        self.extend(value.into().iter().map(|node| Pair { name: key, key: node.span, node }));
    }

    /// Adds entries to a map, in the place of any with the same keys.
    pub fn extend<'a>(&mut self, pairs: impl IntoIterator<Item = Pair<'a>>) {
        let Some(entries) = self.entries_mut() else { return };
        entries.extend(pairs.into_iter().map(|it| (it.name.into(), (it.key, it.node.clone()))));
    }

    /// Adds the entries of `other` whose keys this map lacks.
    pub fn fill_from(&mut self, other: &Self) {
        let lacking: Vec<_> = other.entries().filter(|it| self.get(it.name).is_none()).collect();
        self.extend(lacking);
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        self.entries_mut()?.shift_remove(key).map(|(_, value)| value)
    }

    /// Calls `change` on every node of the tree, children first.
    pub fn visit_mut(&mut self, change: &mut impl FnMut(&mut Self)) {
        match &mut self.kind {
            Kind::Scalar(..) => {}
            Kind::List(list) => Arc::make_mut(list).iter_mut().for_each(|it| it.visit_mut(change)),
            Kind::Map(entries) => {
                Arc::make_mut(entries).values_mut().for_each(|(_, it)| it.visit_mut(change));
            }
        }
        change(self);
    }

    /// Makes the whole tree count as written at `span`.
    pub fn move_to(&mut self, span: Span) {
        self.visit_mut(&mut |node| {
            node.span = span;
            if let Kind::Map(entries) = &mut node.kind {
                Arc::make_mut(entries).values_mut().for_each(|(key, _)| *key = span);
            }
        });
    }

    /// What a plain scalar means in YAML 1.2, or `None` if it is just text.
    pub fn typed(text: &str) -> Option<Yaml> {
        let is_word = |word: &str| word.eq_ignore_ascii_case(text);
        let numeric = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
            let candidate = Some(text).filter(|text| text.bytes().all(numeric));
            candidate?.parse().ok().map(Yaml::Number)
        } else if ["", "~", "null", "true", "false"].into_iter().any(is_word) {
            serde_yaml::from_str(text).ok().filter(|value: &Yaml| !value.is_string())
        } else {
            None
        }
    }
}
