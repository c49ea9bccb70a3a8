//! Paints the load: how busy a node is, and how much an edge carries.

use super::layout::PlacedNode;
use super::{Appearance, Bounds, Painter, Point, cells_wide};
use crate::analysis::show;
use crate::tui::text;
use crate::tui::theme::Tone;

pub(super) const PERCENT_CELLS: i32 = 4;
pub(super) const RATE_CELLS: i32 = 6;

#[derive(Clone, Copy, Debug)]
pub(in crate::tui) struct Gauge {
    /// `None` if that is not known.
    pub busy: Option<f64>,
    pub tone: Tone,
    pub is_bottleneck: bool,
    /// Whether it matters more than the node's detail.
    pub is_telling: bool,
    /// Of a spout whose messages are tracked.
    pub pending: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::tui) struct Flow {
    pub rate: f64,
    pub weight: Weight,
    /// Whether the rate matters more than the label.
    pub is_telling: bool,
}

/// An edge's rate beside the busiest edge's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Weight {
    Slight,
    Usual,
    Heavy,
}

impl Painter<'_> {
    /// The top border is free from column `after_name` on.
    pub(super) fn gauge(&mut self, node: &PlacedNode, after_name: i32, gauge: &Gauge) {
        let (Bounds { left, top, right, bottom }, theme) = (node.bounds, self.theme);
        let (style, busy) = (theme.style(gauge.tone), gauge.busy.unwrap_or(0.0));
        let figure = if gauge.is_bottleneck { theme.badge(Tone::Error) } else { style };
        let percent = gauge.busy.map_or("–".to_owned(), show::percent);
        let x = right - 1 - cells_wide(&percent);
        match bottom - top {
            _ if !node.shape.is_component() => {}
            0 => {
                let bar = text::sparkline(&[(busy * 100.0) as u64, 100]);
                self.write(Point { x: right - 1, y: top }, text::prefix(&bar, 1), style);
            }
            1 => {
                let x = x.max(after_name).min(right - cells_wide(&percent));
                let padded = format!(" {percent} ");
                let padded = text::prefix(&padded, (right - x + 1) as usize);
                self.write(Point { x: x - 1, y: top }, padded, style);
                self.write(Point { x, y: top }, &percent, figure);
                let filled = (busy * f64::from(right - left - 1)).round() as usize;
                if gauge.tone != Tone::Muted {
                    self.write(Point { x: left + 1, y: bottom }, &"━".repeat(filled), style);
                }
            }
            _ => {
                let (start, cells) =
                    (Point { x: left + 2, y: top + 1 }, right - left - 4 - PERCENT_CELLS);
                match gauge.pending {
                    Some(pending) => {
                        let tone = if gauge.is_bottleneck { Tone::Error } else { Tone::Muted };
                        let pending = format!("{} pending", text::short_count(pending));
                        self.write(start, &pending, theme.style(tone));
                    }
                    None => {
                        let bar = show::bar(busy, cells as usize);
                        self.write(start, &bar, theme.faint(Tone::Muted));
                        self.write(start, bar.trim_end_matches('░'), style);
                    }
                }
                self.write(Point { x, ..start }, &percent, figure);
            }
        }
    }

    pub(super) fn rate(&mut self, start: Point, flow: Flow, look: Appearance) {
        let tone = match flow.weight {
            Weight::Heavy => Tone::Strong,
            Weight::Usual if flow.is_telling => Tone::Plain,
            _ => Tone::Muted,
        };
        self.write(start, &text::short_rate(flow.rate), self.text_style(look, tone));
    }
}
