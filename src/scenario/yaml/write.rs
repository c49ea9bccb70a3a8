//! Hands a tree to serde_yaml in a form that reads back the same.
//!
//! What serde_yaml would write differently, or not at all, goes under a tag: `!plain` keeps the
//! spelling of a number, `!json` holds text as a JSON string, and `!pairs` holds a map as a list.

use serde_yaml::Value as Yaml;
use serde_yaml::value::{Tag, TaggedValue};

use super::{Kind, Node, Style};
use crate::scenario::steers_terminal;

impl Node {
    pub fn to_yaml(&self) -> Yaml {
        match &self.kind {
            Kind::Scalar(spelling, Style::Text | Style::Block) => text(spelling),
            Kind::Scalar(spelling, Style::Long) => {
                tagged("long", Self::typed(spelling).unwrap_or_else(|| spelling.as_str().into()))
            }
            Kind::Scalar(spelling, Style::Plain) => plain(spelling),
            Kind::List(items) => items.iter().map(Self::to_yaml).collect(),
            Kind::Map(entries) if entries.keys().any(|key| needs_json_tag(key)) => {
                let items = self.entries().flat_map(|it| [text(it.name), it.node.to_yaml()]);
                tagged("pairs", items.collect())
            }
            Kind::Map(_) => Yaml::Mapping(
                self.entries().map(|it| (it.name.into(), it.node.to_yaml())).collect(),
            ),
        }
    }
}

fn tagged(tag: &str, value: Yaml) -> Yaml {
    Yaml::Tagged(Box::new(TaggedValue { tag: Tag::new(tag), value }))
}

/// `1.10` is a number in a row and a name in `from`, so its spelling must survive.
fn plain(spelling: &str) -> Yaml {
    match Node::typed(spelling) {
        Some(Yaml::Number(it)) if it.to_string() != spelling => tagged("plain", spelling.into()),
        Some(Yaml::Bool(it)) if it.to_string() != spelling => tagged("plain", spelling.into()),
        typed => typed.unwrap_or_else(|| text(spelling)),
    }
}

fn text(text: &str) -> Yaml {
    if needs_json_tag(text) { tagged("json", quoted(text).into()) } else { text.into() }
}

/// A JSON string that is also valid YAML, and cannot steer a terminal.
pub(in crate::scenario) fn quoted(text: &str) -> String {
    let escape = |it: char| match is_unsafe(it) || steers_terminal(it) {
        true => format!("\\u{:04x}", u32::from(it)),
        false => it.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

/// serde_yaml writes YAML 1.1, whose merges, line breaks and blank blocks differ from 1.2.
fn needs_json_tag(text: &str) -> bool {
    let is_blank_block = text.contains('\n') && text.starts_with(char::is_whitespace);
    text == "<<" || is_blank_block || text.contains(is_unsafe)
}

fn is_unsafe(character: char) -> bool {
    let is_special = matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let is_odd_space = character.is_whitespace() && !character.is_ascii();
    is_special || is_odd_space || (character.is_control() && character != '\n')
}
