//! Text measured in terminal cells.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub(super) fn width(text: &str) -> usize {
    text.width()
}

/// Spells out characters that would move the cursor or reorder the line.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let is_hazard = |c: char| {
        c.is_control()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.chars().any(is_hazard) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| if is_hazard(c) { c.escape_debug().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// The words of `text`, each a space from the next.
pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// Cuts `text` to at most `cells`, between graphemes, ending in an ellipsis if anything was cut.
pub(super) fn truncate(text: &str, cells: usize) -> Cow<'_, str> {
    if width(text) <= cells {
        return Cow::Borrowed(text);
    }
    match cells.checked_sub(1) {
        Some(room) => Cow::Owned(format!("{}…", prefix(text, room))),
        None => Cow::Borrowed(""),
    }
}

/// The longest start of `text` that fits in `cells`.
pub(super) fn prefix(text: &str, cells: usize) -> &str {
    let mut used = 0;
    for (offset, grapheme) in text.grapheme_indices(true) {
        used += width(grapheme);
        if used > cells {
            return &text[..offset];
        }
    }
    text
}

/// Breaks `text` into lines of at most `cells`, at spaces where there are any.
pub(super) fn wrap(text: &str, cells: usize) -> Vec<&str> {
    let cells = cells.max(2);
    let mut lines = Vec::new();
    let mut rest = text;
    loop {
        let fitting = prefix(rest, cells);
        if fitting.len() == rest.len() || fitting.is_empty() {
            lines.push(rest);
            return lines;
        }
        let cut = match fitting.rfind(' ') {
            Some(space) if space > 0 && !rest[fitting.len()..].starts_with(' ') => space,
            _ => fitting.len(),
        };
        lines.push(rest[..cut].trim_end());
        rest = rest[cut..].trim_start();
        if rest.is_empty() {
            return lines;
        }
    }
}

/// Whether a search for `wanted` finds `text`. Case matters only if `wanted` has a capital.
pub(super) fn mentions(text: &str, wanted: &str) -> bool {
    let heeds_case = wanted.chars().any(char::is_uppercase);
    if heeds_case { text.contains(wanted) } else { text.to_lowercase().contains(wanted) }
}

/// A count in at most three cells, rounded down.
pub(super) fn short_count(count: u64) -> String {
    match count {
        0..1_000 => count.to_string(),
        1_000..100_000 => format!("{}k", count / 1_000),
        100_000..1_000_000 => format!(".{}M", count / 100_000),
        1_000_000..100_000_000 => format!("{}M", count / 1_000_000),
        _ => "+++".to_owned(),
    }
}

/// A count with commas between its thousands.
pub(super) fn count(count: u64) -> String {
    match count {
        0..1_000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1_000), count % 1_000),
    }
}

/// One bar for each sample, scaled to the largest. Only zero gets the lowest bar.
pub(super) fn sparkline(samples: &[u64]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let peak = samples.iter().copied().max().unwrap_or(0).max(1);
    samples.iter().map(|sample| BARS[sample.saturating_mul(7).div_ceil(peak) as usize]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_text() {
        assert_eq!(printable("a\tb\n\u{1b}[2J\u{202e}"), r"a\tb\n\u{1b}[2J\u{202e}");
        assert_eq!(printable("分词 \"é\""), "分词 \"é\"");
    }

    #[test]
    fn truncation_never_splits_a_wide_character() {
        assert_eq!(truncate("分词统计", 8), "分词统计");
        assert_eq!(truncate("分词统计", 6), "分词…");
        assert_eq!(truncate("e\u{301}tude", 2), "e\u{301}…");
        assert_eq!(truncate("word", 0), "");
    }

    #[test]
    fn wrapping_prefers_spaces_and_breaks_long_words() {
        assert_eq!(wrap("the dog ate my homework", 7), ["the dog", "ate my", "homewor", "k"]);
        assert_eq!(wrap("分词统计", 5), ["分词", "统计"]);
        assert_eq!(wrap("", 5), [""]);
    }

    #[test]
    fn numbers_stay_short() {
        assert_eq!([999, 1_999, 250_000, 12_000_000].map(short_count), ["999", "1k", ".2M", "12M"]);
        assert_eq!([0, 999, 1_234_567].map(count), ["0", "999", "1,234,567"]);
    }

    #[test]
    fn sparklines_tell_little_from_nothing() {
        assert_eq!(sparkline(&[0, 1, 700]), "▁▂█");
        assert_eq!(sparkline(&[0, 0]), "▁▁");
    }
}
