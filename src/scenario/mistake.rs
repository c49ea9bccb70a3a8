//! Mistakes in a file, and how they are shown.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::source::{Sources, Span};

/// Beyond these, mistakes are only counted.
pub(super) const MOST_SHOWN: usize = 100;
pub(super) const MOST_SUGGESTIONS: usize = 2 * MOST_SHOWN;
/// Messages quote the user's text, which may be of any length.
const LONGEST_MESSAGE: usize = 8000;
/// A generated file may be one line, and laying that out for each mistake would take minutes.
const LONGEST_LINE: usize = 10_000;
const LONGEST_LIST: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mistake {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Helps with the closest of `known`, or else lists them as "the `plural` are …".
    pub fn suggest<'a>(
        self,
        wrong: &str,
        plural: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(wrong, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None if known.len() > 3 * LONGEST_LIST => {
                let (first, more) = (quoted(&known[..LONGEST_LIST]), known.len() - LONGEST_LIST);
                self.help(format!("the {plural} are {first} and {more} more"))
            }
            None => self.help(format!("the {plural} are {}", quoted(&known))),
        }
    }

    pub fn render(&self, sources: &Sources) -> String {
        let Span { file, start, end } = self.span;
        let name = printable(sources.name(file));
        let shown = |text| printable(&sources.secrets.hide(text));
        let mut group = Group::with_title(Level::ERROR.primary_title(shown(&self.message)));
        let number = start.line as usize;
        let line = number.checked_sub(1).and_then(|at| sources.text(file).split('\n').nth(at));
        let line = line.filter(|_| (start.column as usize) < LONGEST_LINE);
        group = match line.map(|line| without_controls(&sources.secrets.hide(line))) {
            Some(line) => {
                let offset = |column: u32| {
                    line.char_indices().nth(column as usize).map_or(line.len(), |(at, _)| at)
                };
                let from = offset(start.column);
                let to = if end.line == start.line { offset(end.column) } else { line.len() };
                let mark = AnnotationKind::Primary.span(from..to.max(from));
                group.element(Snippet::source(line).line_start(number).path(&name).annotation(mark))
            }
            None if name.is_empty() => group,
            None if number == 0 => group.element(Origin::path(&name)),
            None => group
                .element(Origin::path(&name).line(number).char_column(start.column as usize + 1)),
        };
        let help = self.help.iter().map(|help| Level::HELP.message(shown(help)));
        Renderer::plain().render(&[group.elements(help)])
    }
}

/// The name that `wrong` is most likely a typo of.
pub(crate) fn closest<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let wrong = normalize(wrong);
    let distance = |name: &'a str| {
        let right = normalize(name);
        let allowed = (right.len().max(wrong.len()) + 1) / 3;
        if right.len().abs_diff(wrong.len()) > allowed || wrong.len() > 100 {
            return None;
        }
        let distance = strsim::osa_distance(&wrong, &right);
        (distance <= allowed.min(3)).then_some((distance, name))
    };
    known.into_iter().filter_map(distance).min_by_key(|&(distance, _)| distance).map(|best| best.1)
}

/// A name without its case and separators, so that `localOrShuffle` is `local_or_shuffle`.
pub(super) fn normalize(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' ', '.'], "")
}

pub(super) fn quoted(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).join(", ")
}

/// The start of a source line that cannot steer a terminal, with its columns unchanged.
fn without_controls(line: &str) -> String {
    let shown =
        |it: char| if steers_terminal(it) && it != '\t' { char::REPLACEMENT_CHARACTER } else { it };
    line.chars().take(LONGEST_LINE).map(shown).collect()
}

/// Whether it is a control character, or one that reorders the text after it.
pub(crate) fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == LONGEST_MESSAGE => return shown + "…",
            '\n' => shown.push('\n'),
            _ if steers_terminal(character) => shown.extend(character.escape_debug()),
            _ => shown.push(character),
        }
    }
    shown
}
