//! Builds the tree from the parser's events, within limits.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Tag};

use super::node::{Entries, Kind, Node, Style};
use crate::scenario::mistake::Mistake;
use crate::scenario::objects;
use crate::scenario::source::{Position, Span};

const MAX_DEPTH: usize = 64;
/// Both count what an alias stands for each time it is used.
const MAX_VALUES: usize = 1_000_000;
const MAX_TEXT_BYTES: usize = 32 << 20;

pub(crate) struct Document {
    pub root: Node,
    /// Keys written twice in one map, of which the last holds.
    pub repeated_keys: Vec<Mistake>,
}

/// How much a node amounts to with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

struct Builder<'a> {
    parser: Parser<'a, saphyr_parser::StrInput<'a>>,
    text: &'a str,
    file: u32,
    anchors: FxHashMap<usize, (Node, Size)>,
    /// So far; `depth` is the deepest level reached inside the node being built.
    total: Size,
    most: Size,
    repeated_keys: Vec<Mistake>,
}

/// Reads the one document of `text`, which is the source numbered `file`.
pub(crate) fn parse(text: &str, file: u32) -> Result<Document, Mistake> {
    // The parser looks through a whole `[…]` before it reports any of it, so those are counted first.
    let marks = text.bytes().filter(|byte| b",:?[{".contains(byte)).count();
    if marks > MAX_VALUES {
        return Err(too_much(Span::whole(file), MAX_VALUES, "values"));
    }
    parse_within(text, file, Size { values: MAX_VALUES, bytes: MAX_TEXT_BYTES, depth: MAX_DEPTH })
}

/// Reads what [`Node::to_yaml`] wrote. That may hold a whole recording's rows, but has no aliases,
/// and so is never more than its own length.
pub(crate) fn parse_stored(text: &str, file: u32) -> Result<Document, Mistake> {
    let (values, bytes) = (text.len().max(MAX_VALUES), text.len().max(MAX_TEXT_BYTES));
    parse_within(text, file, Size { values, bytes, depth: 2 * MAX_DEPTH })
}

fn parse_within(text: &str, file: u32, most: Size) -> Result<Document, Mistake> {
    let parser = Parser::new_from_str(text);
    let (anchors, total, repeated_keys) = Default::default();
    let mut builder = Builder { parser, text, file, anchors, total, most, repeated_keys };
    let mut root = Node::plain("", Span::whole(file));
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => match builder.node(event, span, 1)? {
                node if node.is_null() => {}
                node if root.is_null() => root = node,
                _ => {
                    let mistake = Mistake::new(span, "a second YAML document starts here");
                    return Err(mistake.help("remove the `---`, or give it a file of its own"));
                }
            },
        }
    }
    Ok(Document { root, repeated_keys: builder.repeated_keys })
}

fn position(marker: Marker) -> Position {
    Position { line: marker.line() as u32, column: marker.col() as u32 }
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Mistake> {
        let file = self.file;
        let Some(next) = self.parser.next_event() else {
            return Ok((Event::StreamEnd, Span::whole(file)));
        };
        let (event, span) = next.map_err(|error| self.explain(&error))?;
        Ok((event, Span { file, start: position(span.start), end: position(span.end) }))
    }

    fn explain(&self, error: &ScanError) -> Mistake {
        let mut start = position(*error.marker());
        let lines: Vec<&str> = self.text.trim_end().split('\n').collect();
        if start.line as usize > lines.len() {
            let column = lines.last().map_or(0, |line| line.chars().count());
            start = Position { line: lines.len() as u32, column: column as u32 };
        }
        let line = lines.get((start.line as usize).saturating_sub(1)).unwrap_or(&"");
        let indentation = &line[..line.len() - line.trim_start().len()];
        let (info, span) = (error.info(), Span { file: self.file, start, end: start });
        let help = if indentation.contains('\t') {
            "indent with spaces: YAML does not allow tabs here"
        } else if lines.iter().take(start.line as usize).any(|line| line.starts_with("```")) {
            "remove the lines that start with ```, which belong to Markdown"
        } else if lines.iter().take(start.line as usize).any(|line| has_odd_space(line)) {
            "use ordinary spaces: here or above, a non-breaking or wide one indents or follows a `:`"
        } else if info.contains("recursion limit") {
            return too_deep(span);
        } else if info.contains("mapping values are not allowed") {
            "check the indentation, and put text that contains `: ` in quotes or in a `|` block"
        } else if info.contains("anchor") {
            "an alias such as `*name` needs `&name` above it; put other text with a `*` in quotes"
        } else {
            "check the indentation, and look for a bracket or a quote left open here or above"
        };
        Mistake::new(span, format!("this is not valid YAML: {info}")).help(help)
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Mistake> {
        let before = self.total;
        self.total.depth = 0;
        self.grow(Size { values: 1, bytes: 0, depth }, span)?;
        let is_pairs = |tag: &Tag| tag.suffix == "pairs" && !tag.is_yaml_core_schema();
        let is_java = |tag: &Tag| tag.suffix == "java" && !tag.is_yaml_core_schema();
        let (node, anchor) = match event {
            Event::Scalar(.., Some(tag)) | Event::SequenceStart(_, Some(tag)) if is_java(&tag) => {
                let help = "write `!java {class: com.acme.Order, args: [7, lamp]}`";
                return Err(Mistake::new(span, "`!java` takes a map").help(help));
            }
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(Size { bytes: text.len(), ..Size::default() }, span)?;
                (scalar(&text, style, tag.as_deref(), span)?, anchor)
            }
            Event::SequenceStart(anchor, Some(tag)) if is_pairs(&tag) => {
                (self.map(span, depth)?, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.list(span, depth)?, anchor),
            Event::MappingStart(anchor, Some(tag)) if is_java(&tag) => {
                let definition = self.map(span, depth + 1)?;
                let span = definition.span;
                (Node::map([(objects::TAG, definition)], span), anchor)
            }
            Event::MappingStart(anchor, _) => (self.map(span, depth)?, anchor),
            Event::Alias(anchor) => {
                let circular = || Mistake::new(span, "this alias stands inside its own anchor");
                let (node, size) = self.anchors.get(&anchor).cloned().ok_or_else(circular)?;
                self.grow(Size { depth: depth + size.depth, ..size }, span)?;
                (node, 0)
            }
            _ => return Err(Mistake::new(span, "this is not valid YAML: a value is missing")),
        };
        if anchor != 0 {
            let size = Size {
                values: self.total.values - before.values,
                bytes: self.total.bytes - before.bytes,
                depth: self.total.depth - depth,
            };
            self.anchors.insert(anchor, (node.clone(), size));
        }
        self.total.depth = self.total.depth.max(before.depth);
        Ok(node)
    }

    fn grow(&mut self, more: Size, span: Span) -> Result<(), Mistake> {
        let Self { total, most, .. } = self;
        total.values += more.values;
        total.bytes += more.bytes;
        total.depth = total.depth.max(more.depth);
        match total {
            _ if total.depth > most.depth => Err(too_deep(span)),
            _ if total.values > most.values => Err(too_much(span, most.values, "values")),
            _ if total.bytes > most.bytes => Err(too_much(span, most.bytes >> 20, "MiB")),
            _ => Ok(()),
        }
    }

    fn list(&mut self, span: Span, depth: usize) -> Result<Node, Mistake> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, Span { end, .. }) => {
                    return Ok(Node::list(items, Span { end, ..span }));
                }
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn map(&mut self, span: Span, depth: usize) -> Result<Node, Mistake> {
        let (mut entries, mut merged) = (Entries::new(), Vec::new());
        let end = loop {
            let key = match self.next()? {
                (Event::MappingEnd | Event::SequenceEnd, span) => break span.end,
                (event, span) => self.node(event, span, depth + 1)?,
            };
            let (event, value_span) = self.next()?;
            let value = self.node(event, value_span, depth + 1)?;
            let Kind::Scalar(name, style) = key.kind else {
                let mistake = Mistake::new(key.span, "a key must be text, not a list or a map");
                return Err(mistake.help("put text that starts with `{` or `[` in quotes"));
            };
            if name == "<<" && style == Style::Plain {
                merged.push(value);
            } else if style == Style::Plain && has_odd_space(&name) {
                let mistake = Mistake::new(key.span, "this key has a non-breaking or wide space");
                return Err(mistake.help("use ordinary spaces to indent, and after a `:`"));
            } else if let Some((first, _)) = entries.insert(name.clone(), (key.span, value)) {
                let message = format!("`{name}` is already given on line {}", first.start.line);
                self.repeated_keys.push(Mistake::new(key.span, message).help("keep one of them"));
            }
        };
        let mut map = Node { kind: Kind::Map(Arc::new(entries)), span: Span { end, ..span } };
        // A map's own keys beat merged ones, and earlier merged ones beat later.
        for other in merged.iter().flat_map(Node::one_or_many) {
            if !other.is_map() {
                return Err(Mistake::new(other.span, "`<<` takes a map, or a list of maps"));
            }
            map.fill_from(other);
        }
        Ok(map)
    }
}

/// YAML takes such a space, which web pages and word processors put in, for part of a word.
fn has_odd_space(line: &str) -> bool {
    let is_odd = |it: char| it.is_whitespace() && !it.is_ascii();
    line.trim_start_matches(' ').starts_with(is_odd)
        || line.split(':').skip(1).any(|it| it.starts_with(is_odd))
}

fn too_much(span: Span, most: usize, unit: &str) -> Mistake {
    let message =
        format!("this file, with any aliases expanded, passes the limit of {most} {unit}");
    Mistake::new(span, message).help("for many rows, use `file`, `generate` or `repeat`")
}

fn too_deep(span: Span) -> Mistake {
    Mistake::new(span, format!("this is nested deeper than the limit of {MAX_DEPTH} levels"))
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Result<Node, Mistake> {
    let untagged = match style {
        ScalarStyle::Plain => Style::Plain,
        ScalarStyle::Literal => Style::Block,
        _ => Style::Text,
    };
    let style = match tag.map(|tag| (tag.is_yaml_core_schema(), tag.suffix.as_str())) {
        None => untagged,
        Some((true, "float")) if text.parse::<i64>().is_ok() => {
            return Ok(Node::plain(format!("{text}.0"), span));
        }
        Some((true, "int" | "float" | "bool" | "null") | (false, "plain")) => Style::Plain,
        Some((true, _)) => Style::Text,
        Some((false, "json")) if let Ok(text) = serde_json::from_str::<String>(text) => {
            return Ok(Node::text(text, span));
        }
        Some((false, "long")) => Style::Long,
        Some((false, other)) => {
            let mistake = Mistake::new(span, format!("YAML reads `!{other}` as a tag"));
            return Err(mistake.help("put text that starts with `!` in quotes; `!long` is a tag"));
        }
    };
    Ok(Node { kind: Kind::Scalar(text.into(), style), span })
}
