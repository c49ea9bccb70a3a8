//! Holds a Flux file against the types of Flux's model, as SnakeYAML does when it fills that in.

use super::placeholders::known_value;
use super::scalars::{from_yaml_1_1, integer, is_timestamp};
use crate::scenario::keys::{Key, Shape, Table};
use crate::scenario::{Kind, Mistake, Node, Pair, Reader, Resolver, Style};
use crate::topology::FindingCode::{InvalidSetting, UnknownKey};

impl Resolver {
    pub(super) fn flux_refuses(&mut self, mistake: Mistake) {
        let message = format!("Flux refuses this file: {}", mistake.message);
        self.reject(InvalidSetting, "", Mistake { message, ..mistake });
    }

    /// The map with only its known keys, each with a value of its shape where the meaning is clear.
    /// Those without a value are left out.
    pub(super) fn typed_map(&mut self, pair: Pair<'_>, table: &'static Table) -> Option<Node> {
        self.reader.map(pair)?;
        let mut lenient = Reader::default();
        let entry = lenient.table(pair, table)?;
        for Mistake { span, message, help } in lenient.mistakes {
            let treatment = match entry.pairs.iter().find(|pair| pair.key == span) {
                Some(meant) => format!("it is read as `{}`", meant.name),
                None => "it is ignored".to_owned(),
            };
            let message = format!("{message}; {treatment} here, but Flux refuses the file");
            self.reject(UnknownKey, "", Mistake { span, message, help });
        }
        let mut map = Node::empty_map(pair.node.span);
        for &pair in &entry.pairs {
            let Key(_, shape, _) = table.all_keys().find(|key| key.0 == pair.name)?;
            if let Some(node) = &self.typed(pair, shape) {
                map.extend([Pair { node, ..pair }]);
            }
        }
        Some(map)
    }

    fn typed(&mut self, pair: Pair<'_>, shape: &Shape) -> Option<Node> {
        let (node, text) = (pair.node, pair.node.as_str());
        let is_int = |text| integer(text).is_some_and(|number| i32::try_from(number).is_ok());
        let (wanted, help) = match shape {
            _ if node.is_null() && self.may_be_null(pair, shape) => return None,
            _ if node.is_null() => {
                let mistake = Mistake::new(pair.key, format!("`{}` has no value", pair.name));
                self.flux_refuses(mistake.help("give it one, or remove it"));
                return None;
            }
            Shape::Any => return Some(node.clone()),
            Shape::Text if text.is_some() => return Some(node.clone()),
            // SnakeYAML takes the list for the arguments of `new String`.
            Shape::Text
                if let [only] = node.items()
                    && only.as_str().is_some() =>
            {
                return Some(only.clone());
            }
            _ if known_value(Some(node)).is_none() => {
                let mistake = pair.mistake("Flux refuses this placeholder, which has no value");
                self.forbid_export(mistake.help("give it one with --properties FILE"));
                let is_scalar = matches!(shape, Shape::Choice(_) | Shape::List(Shape::Text));
                return is_scalar.then(|| node.clone());
            }
            Shape::Table(table) => return self.typed_map(pair, table),
            Shape::List(item) => return Some(self.typed_list(pair, item)),
            Shape::Map(_) => {
                self.reader.map(pair)?;
                node.entries().for_each(|setting| self.check_json(setting.node));
                return Some(node.clone());
            }
            Shape::Whole(_) if !text.is_some_and(is_int) => {
                ("a whole number", "write it without a fraction or a unit")
            }
            Shape::Choice(names) if !text.is_some_and(|text| names().contains(&text)) => {
                ("a name in capitals", "write it as in `LOCAL_OR_SHUFFLE`")
            }
            Shape::Text => ("text", "remove the brackets"),
            _ => return Some(node.clone()),
        };
        self.flux_refuses(pair.wants(wanted).help(help));
        Some(node.clone())
    }

    /// Flux's other setters, or its builder, throw on a null.
    fn may_be_null(&self, pair: Pair<'_>, shape: &Shape) -> bool {
        match (pair.name, shape) {
            ("config" | "streams", Shape::Map(_) | Shape::List(_)) => {
                self.flux.main_file != Some(pair.key.file)
            }
            ("includes" | "properties" | "configMethods", _) | (_, Shape::List(Shape::Text)) => {
                true
            }
            _ => matches!(shape, Shape::Any | Shape::Text | Shape::Table(_) | Shape::Choice(_)),
        }
    }

    fn typed_list(&mut self, pair: Pair<'_>, shape: &Shape) -> Node {
        if !pair.node.is_list() {
            self.flux_refuses(
                pair.wants("a list").help("put it in `[…]`, or start each entry with `- `"),
            );
        }
        let mut items = Vec::new();
        for item in pair.items() {
            if item.node.is_null() {
                let message = format!("an entry of `{}` is empty", pair.name);
                self.flux_refuses(Mistake::new(item.key, message).help("fill it in, or remove it"));
            }
            let is_argument = matches!(shape, Shape::Any);
            items.extend(if is_argument {
                Some(item.node.clone())
            } else {
                self.typed(item, shape)
            });
        }
        Node::list(items, pair.node.span)
    }

    /// Storm takes only settings that come back the same from JSON.
    fn check_json(&mut self, node: &Node) {
        let refusal = |span, what: &str| {
            let message = format!("Storm refuses this setting, since Flux reads {what}");
            Mistake::new(span, message).help("put it in quotes")
        };
        if matches!(&node.kind, Kind::Scalar(text, Style::Plain) if is_timestamp(text)) {
            self.reject(InvalidSetting, "", refusal(node.span, "it as a date"));
        }
        node.items().iter().for_each(|item| self.check_json(item));
        for Pair { name, key, node } in node.entries() {
            let has_quotes = key.end.column != key.start.column + name.chars().count() as u32;
            let meaning = from_yaml_1_1(&Node::plain(name, key));
            if !has_quotes && matches!(meaning.kind, Kind::Scalar(_, Style::Plain)) {
                let what = format!("the key `{name}` as a number or a boolean");
                self.reject(InvalidSetting, "", refusal(key, &what));
            }
            self.check_json(node);
        }
    }
}
