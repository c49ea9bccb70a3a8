//! Recognises a file that a build or a deployment tool was meant to fill in first.

use std::ops::Range;

use super::{Mistake, Sources, Span};

const MAVEN: &str = "Maven's resource filtering";

/// How a marker opens and closes, and whose it is.
const BRACKETS: [(&str, &str, &str); 4] = [
    ("{{", "}}", "Helm, Jinja or Mustache"),
    ("{%", "%}", "Jinja"),
    ("<%", "%>", "ERB or Gradle"),
    ("#{", "}#", "a deployment pipeline"),
];

/// Something in a line that a tool would have replaced.
pub(super) struct Marker<'a> {
    bytes: Range<usize>,
    line: &'a str,
    tool: &'static str,
}

impl<'a> Marker<'a> {
    fn first_in(line: &'a str, from: usize) -> Option<Self> {
        let is_name = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
        let is_variable = |it: char| it.is_ascii_uppercase() || it == '_';
        let at = |start: usize| {
            let (before, rest) = line.split_at(start);
            let after =
                |fits: fn(char) -> bool| rest.get(1..).map(|it| it.trim_start_matches(fits));
            let begins_word = !before.ends_with(char::is_alphanumeric);
            let (left, tool) = match BRACKETS.iter().find(|it| rest.starts_with(it.0)) {
                Some((_, close, tool)) => (rest.split_once(close)?.1, *tool),
                None if rest.starts_with('@') && (begins_word || rest.starts_with("@project.")) => {
                    (after(is_name)?.strip_prefix('@')?, MAVEN)
                }
                None if rest.starts_with('$') && begins_word => (after(is_variable)?, "envsubst"),
                None => return None,
            };
            let bytes = start..line.len() - left.len();
            (bytes.len() > 2).then_some(Self { bytes, line, tool })
        };
        // Each try may read the rest of the line, and a generated file may be one line.
        let starts = line[from..].match_indices(['{', '<', '#', '@', '$']).take(1000);
        starts.into_iter().find_map(|(start, _)| at(from + start))
    }

    fn all_in(line: &'a str) -> impl Iterator<Item = Self> {
        let first = Self::first_in(line, 0).filter(|_| !line.trim_start().starts_with("# "));
        std::iter::successors(first, move |last| Self::first_in(line, last.bytes.end))
    }

    /// The marker in a value that can hardly mean anything else. Further inside a text, one may
    /// be for the topology's own code, and a `$NAME` may be for a shell.
    pub fn in_value(text: &'a str) -> Option<Self> {
        let is_well_known =
            |it: &Self| ["@project.", ".Values."].iter().any(|n| it.text().contains(n));
        Self::all_in(text)
            .find(|it| is_well_known(it) || (it.bytes.start == 0 && !text.starts_with('$')))
    }

    fn text(&self) -> &str {
        &self.line[self.bytes.clone()]
    }

    fn columns(&self) -> Range<usize> {
        let start = self.line[..self.bytes.start].chars().count();
        start..start + self.text().chars().count()
    }

    pub fn mistake(&self, span: Span) -> Mistake {
        let (text, tool) = (self.text(), self.tool);
        let help = match tool {
            MAVEN => "build the project, and open the copy in `target/classes`",
            _ => "render it first, and open the result",
        };
        Mistake::new(span, format!("this file is still a template: `{text}` is for {tool}"))
            .help(help)
    }
}

/// Puts the cause in the place of a syntax error, if that is a marker.
pub(super) fn blame_syntax(error: Mistake, text: &str, parses: impl Fn(&str) -> bool) -> Mistake {
    let Span { file, start, .. } = error.span;
    let lines = (1..=start.line as usize).zip(text.lines());
    let firsts = lines.filter_map(|(number, line)| Some((number, Marker::all_in(line).next()?)));
    let Some((number, marker)) = firsts.last() else { return error };
    let is_bare = !marker.line[..marker.bytes.start].contains(['"', '\'']);
    let is_cause = (number == start.line as usize && is_bare)
        || parses(&text.lines().map(rendered).collect::<String>());
    if is_cause { marker.mistake(Span::within_line(file, number, marker.columns())) } else { error }
}

/// The line with a word for each marker; or none of it, if it starts with one, as an `if` does.
fn rendered(line: &str) -> String {
    let (mut rendered, mut copied) = (String::new(), 0);
    for Marker { bytes, .. } in Marker::all_in(line) {
        if line[..bytes.start].trim().is_empty() {
            return String::new();
        }
        rendered.extend([&line[copied..bytes.start], "x"]);
        copied = bytes.end;
    }
    rendered + &line[copied..] + "\n"
}

/// Names the cause of a mistake about a value that holds a marker.
pub(super) fn blame_value(mistake: &mut Mistake, sources: &Sources) {
    let Span { file, start, end } = mistake.span;
    let line =
        (start.line as usize).checked_sub(1).and_then(|at| sources.text(file).lines().nth(at));
    let Some(line) = line.filter(|_| start.line == end.line) else { return };
    let value: String =
        line.chars().take(end.column as usize).skip(start.column as usize).collect();
    let marker = Marker::all_in(&value).next().filter(|_| !value.starts_with(['[', '{']));
    if let Some(Mistake { message, help: Some(help), .. }) =
        marker.map(|it| it.mistake(mistake.span))
        && message != mistake.message
    {
        mistake.help = Some(format!("{message}; {help}"));
    }
}
