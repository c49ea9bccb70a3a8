//! Flux's `${…}`, which is replaced in the text before that is read as YAML.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::FluxContext;
use crate::scenario::secrets::Secrets;
use crate::scenario::source::MAX_FILE_BYTES;
use crate::scenario::yaml::{self, Document};
use crate::scenario::{Kind, Mistake, Node, Span};

const LONGEST_NAME: usize = 200;

/// The placeholders that are left in a document's values, each with its first place.
pub(super) type Unresolved = IndexMap<String, Span>;

/// The items of each list property that has been indexed.
type SplitLists<'a> = HashMap<&'a str, Vec<&'a str>>;

/// Each `${name}` of `text`: where it stands, and its name.
fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices("${").filter_map(|(start, _)| {
        let rest = &text[start + 2..];
        let length = rest.bytes().take(LONGEST_NAME).position(|byte| b"${}\n".contains(&byte))?;
        let is_closed = length > 0 && rest[length..].starts_with('}');
        is_closed.then(|| (start..start + length + 3, &rest[..length]))
    })
}

/// The value, unless it is null or still holds a placeholder. Callers then use their default.
pub(super) fn known_value(node: Option<&Node>) -> Option<&Node> {
    let is_open = |text: &str| placeholders(text).next().is_some();
    node.filter(|node| !node.is_null() && !node.as_str().is_some_and(is_open))
}

impl FluxContext {
    /// `text` with every placeholder that has a value filled in, unless that makes it too large.
    pub fn fill(&self, text: &str, secrets: &mut Secrets) -> Option<String> {
        let (mut filled, mut copied) = (String::new(), 0);
        let mut lists = HashMap::new();
        for (range, name) in placeholders(text) {
            let Some(value) = self.value(name, &mut lists) else { continue };
            filled.push_str(&text[copied..range.start]);
            filled.push_str(value);
            secrets.note(name, value);
            copied = range.end;
            if filled.len() > MAX_FILE_BYTES {
                return None;
            }
        }
        Some(filled + &text[copied..])
    }

    /// The first placeholder of `text` that has a value.
    pub fn first_fillable<'t>(&'t self, text: &'t str) -> Option<&'t str> {
        let mut lists = HashMap::new();
        placeholders(text).map(|it| it.1).find(|name| self.value(name, &mut lists).is_some())
    }

    /// The text as Flux fills it: all from a line's last `${` to its last `}` is the one name that it
    /// looks up. Also the first placeholder that it thereby misses, although that has a value.
    pub(super) fn fill_as_flux<'t>(
        &'t self,
        text: &'t str,
        file: u32,
    ) -> (String, Option<(Span, &'t str)>) {
        let (mut lists, mut filled, mut missed) = (HashMap::new(), String::new(), None);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let last = line.rsplit_once('}').and_then(|it| Some(it.0.rsplit_once("${")?.1));
            match last.and_then(|name| Some((name, self.value(name, &mut lists)?))) {
                Some((name, value)) => filled += &line.replace(&format!("${{{name}}}"), value),
                None => filled += line,
            }
            let is_missed =
                |it: &(_, &'t str)| Some(it.1) != last && self.value(it.1, &mut lists).is_some();
            let is_first = missed.is_none() && !line.trim_start().starts_with('#');
            if is_first && let Some((bytes, name)) = placeholders(line).find(is_missed) {
                let column = |byte| line[..byte].chars().count();
                missed = Some((
                    Span::within_line(file, number, column(bytes.start)..column(bytes.end)),
                    name,
                ));
            }
        }
        (filled, missed)
    }

    fn value<'a>(&'a self, name: &'a str, lists: &mut SplitLists<'a>) -> Option<&'a str> {
        let variable = name.strip_prefix("ENV-").and_then(|name| self.environment.get(name));
        if let Some(value) = variable.or_else(|| self.properties.get(name)) {
            return Some(value);
        }
        let (key, index) = name.strip_suffix(']')?.rsplit_once('[')?;
        let list = self.properties.get(key)?.trim().strip_prefix('[')?.strip_suffix(']')?;
        let unquoted = |item: &'a str| item.trim().trim_matches(['"', '\'']);
        let items = lists.entry(key).or_insert_with(|| list.split(',').map(unquoted).collect());
        items.get(index.parse::<usize>().ok()?).copied()
    }
}

/// Reads text in which placeholders may be left. Their braces would break a `[…]` list, so they
/// are escaped for the parser, character for character, and restored in the values.
pub(super) fn parse(text: &str, file: u32) -> Result<(Document, Unresolved), Mistake> {
    let (mut escaped, mut copied, mut names) = (String::new(), 0, HashMap::new());
    for (range, name) in placeholders(text) {
        let harmless = |c: char| if c.is_alphanumeric() || "-.".contains(c) { c } else { '_' };
        let alias: String = name.chars().map(harmless).collect();
        escaped.extend([&text[copied..range.start], "$(", &alias, ")"]);
        names.insert(alias, name);
        copied = range.end;
    }
    let mut document = yaml::parse(&(escaped + &text[copied..]), file)?;
    let mut unresolved = Unresolved::new();
    if !names.is_empty() {
        document.root.visit_mut(&mut |node| {
            let Kind::Scalar(text, _) = &mut node.kind else { return };
            let mut parts = text.split("$(");
            let mut restored = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                match part.split_once(')').and_then(|(it, rest)| Some((*names.get(it)?, rest))) {
                    Some((name, rest)) => {
                        unresolved.entry(name.to_owned()).or_insert(node.span);
                        restored.extend(["${", name, "}", rest]);
                    }
                    None => restored.extend(["$(", part]),
                }
            }
            *text = restored.into();
        });
    }
    Ok((document, unresolved))
}

#[cfg(test)]
mod tests {
    use super::{FluxContext, parse};
    use crate::scenario::yaml::Node;

    #[test]
    fn every_placeholder_of_a_line_is_filled_once() {
        let pairs = [("a", "${b}"), ("b", "2"), ("list", r#"["x", "y z"]"#)];
        let substitutions = FluxContext {
            properties: pairs.map(|(key, value)| (key.into(), value.into())).into(),
            environment: [("HOME".into(), "/h".into())].into(),
            ..FluxContext::default()
        };
        let text = "{k: [${a}, ${b}, ${list[1]}, ${list[2]}, ${ENV-HOME}, ${} ${b]}";
        let filled = substitutions.fill(text, &mut Default::default());
        assert_eq!(filled.as_deref(), Some("{k: [${b}, 2, y z, ${list[2]}, /h, ${} ${b]}"));
    }

    #[test]
    fn an_unresolved_placeholder_keeps_its_text_even_in_a_flow_list() {
        let (document, unresolved) = parse("[${a.b[0]}, \"x${c}\", $(d)] # ${e}", 0).expect("YAML");
        let texts: Vec<_> = document.root.items().iter().filter_map(Node::as_str).collect();
        assert_eq!(texts, ["${a.b[0]}", "x${c}", "$(d)"]);
        assert_eq!(Vec::from_iter(unresolved.keys()), ["a.b[0]", "c"]);
    }
}
