//! Finds the places of a script's own text in the file that holds it.

use super::{Kind, Node, Style};
use crate::components::ScriptPosition;
use crate::scenario::source::{Position, Sources, Span};

/// The file's line on which the script begins, if its lines are the file's lines.
pub(crate) fn first_line(node: &Node) -> Option<usize> {
    let Kind::Scalar(text, style) = &node.kind else { return None };
    let line = node.span.start.line as usize;
    let is_one_line = !text.trim_end().contains('\n');
    if *style == Style::Block { Some(line + 1) } else { is_one_line.then_some(line) }
}

/// Indentation and folding change only white space, so the visible characters are matched up.
pub(crate) fn locate_in_script(node: &Node, at: ScriptPosition, sources: &Sources) -> Span {
    let Kind::Scalar(script, style) = &node.kind else { return node.span };
    let visible = |text: &str, most| text.chars().take(most).filter(|c| !c.is_whitespace()).count();
    let end = |number| if number == at.line { at.column.saturating_sub(1) } else { usize::MAX };
    let lines = (1..=at.line).zip(script.split('\n'));
    let before: usize = lines.map(|(number, line)| visible(line, end(number))).sum();
    let before = before.min(visible(script, usize::MAX).saturating_sub(1));

    let Span { file, mut start, .. } = node.span;
    let line = sources.text(file).split('\n').nth((start.line as usize).saturating_sub(1));
    let first = line.and_then(|line| line.chars().nth(start.column as usize));
    if *style != Style::Plain && matches!(first, Some('|' | '>')) {
        start = Position { line: start.line + 1, column: 0 };
    }
    let lines = (1..).zip(sources.text(file).split('\n'));
    let mut written = lines
        .skip((start.line as usize).saturating_sub(1))
        .flat_map(|(number, line)| line.chars().enumerate().map(move |(at, c)| (number, at, c)))
        .skip(start.column as usize)
        .peekable();
    let opens = |c: char| *style == Style::Text && matches!(c, '"' | '\'');
    let quote = written.next_if(|&(_, _, c)| opens(c)).map(|(_, _, c)| c);
    let mut passed = 0;
    while let Some((line, column, character)) = written.next() {
        let is_visible = match (quote, character) {
            (Some('"'), '\\') => match written.next().map(|(_, _, c)| c) {
                Some('n' | 't' | 'r' | ' ') => false,
                Some('x') => written.nth(1).is_some(),
                Some('u') => written.nth(3).is_some(),
                Some('U') => written.nth(7).is_some(),
                _ => true,
            },
            (Some('\''), '\'') => written.next().is_some(),
            _ => !character.is_whitespace(),
        };
        if is_visible && passed == before {
            let in_word = |c: char| c.is_alphanumeric() || c == '_';
            let rest =
                written.take_while(|&(at, _, c)| at == line && in_word(character) && in_word(c));
            return Span::within_line(file, line, column..column + 1 + rest.count());
        }
        passed += usize::from(is_visible);
    }
    node.span
}
