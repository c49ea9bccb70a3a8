//! Colours and glyphs. Every colour is paired with a glyph or an attribute, so none is needed.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

/// The terminal's background.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Background {
    Dark,
    Light,
}

impl Background {
    /// Reads `COLORFGBG`, in which some terminals give their background's colour number last.
    pub fn guess(colorfgbg: Option<&str>) -> Self {
        match colorfgbg.and_then(|colours| colours.rsplit(';').next()) {
            Some("7" | "15") => Self::Light,
            _ => Self::Dark,
        }
    }
}

/// What a piece of text means. The theme decides how that looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tone {
    #[default]
    Plain,
    Muted,
    Strong,
    /// Selection, focus and keys.
    Accent,
    /// What the current step touched, and whatever went well.
    Good,
    /// Backlogs and warnings.
    Warning,
    Error,
    /// Data that flows through the topology.
    Value,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Theme {
    /// `None` uses no colours at all.
    pub colours_on: Option<Background>,
    pub ascii: bool,
}

impl Theme {
    pub fn style(self, tone: Tone) -> Style {
        let plain = Style::new();
        // The terminal's own yellow, green and cyan are usually too pale on white.
        let (on_dark, on_light, without_colour) = match tone {
            Tone::Plain => return plain,
            Tone::Strong => return plain.bold(),
            Tone::Muted => (Color::Indexed(245), Color::Indexed(242), Modifier::DIM),
            Tone::Accent => (Color::Cyan, Color::Indexed(25), Modifier::BOLD),
            Tone::Good => (Color::Green, Color::Indexed(28), Modifier::BOLD),
            Tone::Warning => (Color::Yellow, Color::Indexed(130), Modifier::BOLD),
            Tone::Error => (Color::LightRed, Color::Indexed(160), Modifier::BOLD),
            Tone::Value => (Color::LightMagenta, Color::Indexed(90), Modifier::empty()),
        };
        match self.colours_on {
            Some(Background::Dark) => plain.fg(on_dark),
            Some(Background::Light) => plain.fg(on_light),
            None => plain.add_modifier(without_colour),
        }
    }

    /// A shade of the tone that is near the background, for the area under a curve.
    pub fn faint(self, tone: Tone) -> Style {
        let (on_dark, on_light) = match tone {
            Tone::Good => (22, 151),
            Tone::Value => (53, 182),
            Tone::Accent => (23, 152),
            Tone::Warning => (58, 223),
            Tone::Error => (52, 217),
            Tone::Plain | Tone::Muted | Tone::Strong => (237, 253),
        };
        match self.colours_on {
            Some(Background::Dark) => Style::new().fg(Color::Indexed(on_dark)),
            Some(Background::Light) => Style::new().fg(Color::Indexed(on_light)),
            None => Style::new().dim(),
        }
    }

    pub fn span<'a>(self, tone: Tone, text: impl Into<Cow<'a, str>>) -> Span<'a> {
        Span::styled(text, self.style(tone))
    }

    /// A key and what it does, as a footer or a title shows them.
    pub fn hint(self, key: &str, what: &str) -> [Span<'static>; 2] {
        [self.span(Tone::Accent, format!(" {key}")), self.span(Tone::Muted, format!(" {what} "))]
    }

    /// Text on a block of the tone's colour.
    pub fn badge(self, tone: Tone) -> Style {
        self.style(tone).bold().reversed()
    }

    /// Marks the row under the cursor in a focused list.
    pub fn highlight(self, row: Rect, buffer: &mut Buffer) {
        let (ink, paper) = match self.colours_on {
            Some(Background::Dark) => (Color::Indexed(254), Color::Indexed(237)),
            Some(Background::Light) => (Color::Indexed(234), Color::Indexed(254)),
            None => return buffer.set_style(row, Style::new().reversed()),
        };
        for position in row.positions() {
            let cell = buffer[position].set_bg(paper);
            // The terminal's own ink would vanish if its background was guessed wrong.
            if cell.fg == Color::Reset {
                cell.set_fg(ink);
            }
        }
    }

    /// Swaps a finished frame's glyphs for ASCII, so that nothing else has to know about that mode.
    pub fn finish(self, buffer: &mut Buffer) {
        if !self.ascii {
            return;
        }
        let cells = &mut buffer.content;
        for at in 0..cells.len() {
            // A bare `>` between two numbers would read as a comparison.
            if cells[at].symbol() == "→" && at > 0 && cells[at - 1].symbol() == " " {
                cells[at - 1].set_char('-');
            }
            if let Some(plain) = cells[at].symbol().chars().next().and_then(ascii_glyph) {
                cells[at].set_char(plain);
            }
        }
    }
}

fn ascii_glyph(glyph: char) -> Option<char> {
    Some(match glyph {
        '─' | '–' | '—' | '▄' | '▃' => '-',
        '│' | '┤' | '▏' | '▎' | '▍' => '|',
        '║' => 'H',
        '━' | '═' | '▅' | '▆' => '=',
        '┃' | '┏' | '┓' | '┗' | '┛' | '█' | '▇' | '▌' | '▋' | '▊' | '▉' => {
            '#'
        }
        '╌' | '┈' | '·' | '░' => '.',
        '╎' | '┊' => ':',
        '▼' | '▾' | '↓' => 'v',
        '▲' | '↑' => '^',
        '▸' | '▶' | '→' | '›' => '>',
        '◀' | '←' | '‹' => '<',
        '●' | '◆' | '•' => '*',
        '○' | '◇' => 'o',
        '×' | '✗' => 'x',
        '✓' => '+',
        '…' => '~',
        '▁' | '▂' => '_',
        // Braille: by whether a dot of the upper half is set.
        '\u{2800}'..='\u{28ff}' => {
            if u32::from(glyph) & 0x1b == 0 {
                '.'
            } else {
                ':'
            }
        }
        '\u{2500}'..='\u{257f}' => '+',
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_white_background_gets_the_light_palette() {
        assert_eq!(Background::guess(Some("0;default;15")), Background::Light);
        assert_eq!(Background::guess(Some("15;0")), Background::Dark);
        assert_eq!(Background::guess(None), Background::Dark);
    }
}
