//! Text measured in terminal cells.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub(super) use crate::analysis::show::count;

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

/// A count in at most four cells.
pub(super) fn short_count(count: u64) -> String {
    if count < 10_000 { count.to_string() } else { scaled(count as f64) }
}

/// So many a second, in at most six cells.
pub(super) fn short_rate(rate: f64) -> String {
    match rate {
        999.5.. => format!("{}/s", scaled(rate)),
        9.95.. | 0.0 => format!("{rate:.0}/s"),
        0.05.. => format!("{rate:.1}/s"),
        _ => "<0.1/s".to_owned(),
    }
}

/// From a thousand up, to two or three digits.
fn scaled(number: f64) -> String {
    let amounts =
        [(1e3, 'k'), (1e6, 'M'), (1e9, 'G')].map(|(unit, letter)| (number / unit, letter));
    match amounts.into_iter().find(|it| it.0 < 999.5) {
        Some((amount @ ..9.95, letter)) => format!("{amount:.1}{letter}"),
        Some((amount, letter)) => format!("{amount:.0}{letter}"),
        None => "+++".to_owned(),
    }
}

/// Cuts out the middle, since long names tend to differ at both ends.
pub(super) fn abridge(text: &str, cells: usize) -> Cow<'_, str> {
    if width(text) <= cells {
        return Cow::Borrowed(text);
    }
    let start = prefix(text, cells / 2);
    let mut ends = text.grapheme_indices(true).map(|(offset, _)| &text[offset..]);
    let end = ends.find(|end| width(start) + width(end) < cells).unwrap_or_default();
    Cow::Owned(format!("{start}…{end}"))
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
        assert_eq!(abridge("enrichmentSplitBolt", 12), "enrich…tBolt");
        assert_eq!(abridge("分词统计分词", 8), "分词…词");
    }

    #[test]
    fn wrapping_prefers_spaces_and_breaks_long_words() {
        assert_eq!(wrap("the dog ate my homework", 7), ["the dog", "ate my", "homewor", "k"]);
        assert_eq!(wrap("分词统计", 5), ["分词", "统计"]);
        assert_eq!(wrap("", 5), [""]);
    }

    #[test]
    fn numbers_stay_short() {
        let counts = [1_988, 12_400, 250_000, 999_999, 12_000_000].map(short_count);
        assert_eq!(counts, ["1988", "12k", "250k", "1.0M", "12M"]);
        let rates = [0.0, 0.01, 2.5, 999.4, 2_660.0].map(short_rate);
        assert_eq!(rates, ["0/s", "<0.1/s", "2.5/s", "999/s", "2.7k/s"]);
        assert_eq!([0, 999, 1_234_567].map(count), ["0", "999", "1,234,567"]);
    }

    #[test]
    fn sparklines_tell_little_from_nothing() {
        assert_eq!(sparkline(&[0, 1, 700]), "▁▂█");
        assert_eq!(sparkline(&[0, 0]), "▁▁");
    }
}
