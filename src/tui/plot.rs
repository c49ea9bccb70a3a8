//! Figures over a run's time: a filled curve in Braille dots, or on one row a line of bars.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::theme::Tone;
use crate::analysis::load::Point;
use crate::engine::Micros;

/// The bit of each Braille dot, by column and from the bottom up.
const DOTS: [[u32; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];
const BARS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// One figure of a run; `None` where it has none.
#[derive(Clone, Copy)]
pub(super) struct Curve<'a> {
    pub points: &'a [Point],
    pub figure: &'a dyn Fn(&Point) -> Option<f64>,
}

/// Shares the time from 0 to `end` out among `columns`.
#[derive(Clone, Copy)]
pub(super) struct TimeAxis {
    pub end: Micros,
    pub columns: u16,
}

impl TimeAxis {
    pub fn column(self, time: Micros) -> u16 {
        let column = u128::from(time) * u128::from(self.columns) / u128::from(self.end.max(1));
        column.min(self.columns.saturating_sub(1).into()) as u16
    }

    /// When a column begins.
    pub fn time(self, column: u16) -> Micros {
        (u128::from(self.end) * u128::from(column) / u128::from(self.columns.max(1))) as Micros
    }

    /// Round times, with room for a label after each.
    pub fn ticks(self) -> impl Iterator<Item = Micros> {
        let least = self.time(12).max(1);
        let unit = 10_u64.pow(least.ilog10());
        let gap =
            [1, 2, 5, 10].map(|it| it * unit).into_iter().find(|&it| it >= least).unwrap_or(least);
        (0..self.end.div_ceil(gap)).map(move |it| it * gap)
    }

    /// The points that overlap a column.
    fn points(self, points: &[Point], column: u16) -> &[Point] {
        let first = points.partition_point(|it| it.end <= self.time(column));
        let last = points.partition_point(|it| it.end < self.time(column + 1)).max(first);
        &points[first..points.len().min(last + 1)]
    }
}

impl Curve<'_> {
    /// The mean in each column.
    fn values(self, axis: TimeAxis) -> impl Iterator<Item = Option<f64>> {
        (0..axis.columns).map(move |column| {
            let values = axis.points(self.points, column).iter().filter_map(self.figure);
            let (count, sum) = values.fold((0.0, 0.0), |(count, sum), it| (count + 1.0, sum + it));
            (count > 0.0).then(|| sum / count)
        })
    }

    fn peak(self) -> f64 {
        self.points.iter().filter_map(self.figure).fold(0.0, f64::max)
    }
}

pub(super) struct Plot<'a> {
    pub filled: Curve<'a>,
    pub tone: Tone,
    /// Drawn over it, each in its glyph.
    pub lines: Vec<(Curve<'a>, &'static str, Tone)>,
    pub end: Micros,
    /// What comes after this time is muted.
    pub now: Micros,
}

impl Plot<'_> {
    /// The value at the top: a round number, with room above the highest.
    pub fn top(&self) -> f64 {
        let peak = self.lines.iter().map(|it| it.0.peak()).fold(self.filled.peak(), f64::max);
        let unit = 10_f64.powf(peak.max(1.0).log10().floor());
        let steps = [1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0].map(|it| it * unit);
        steps.into_iter().find(|&it| it >= peak * 1.05 && it.fract() == 0.0).unwrap_or(peak)
    }

    pub fn draw(&self, area: Rect, canvas: &mut Canvas) {
        let (axis, top) = (TimeAxis { end: self.end, columns: area.width }, self.top());
        let tone_at = |column| if column > axis.column(self.now) { Tone::Muted } else { self.tone };
        let level = |value: f64, levels: u16| (value / top * f64::from(levels)).ceil() as u16;
        if area.height == 1 {
            for (column, value) in (0..).zip(self.filled.values(axis)) {
                let bar = value.map_or(" ", |it| BARS[usize::from(level(it, 7).min(7))]);
                canvas.text(area.x + column, area.y, bar, tone_at(column));
            }
            return;
        }
        let halves = self.filled.values(TimeAxis { columns: 2 * area.width, ..axis });
        let heights =
            Vec::from_iter(halves.map(|it| it.map_or(0, |it| level(it, 4 * area.height).max(1))));
        let rows_of =
            |pair: &[u16]| pair.iter().max().map_or(0, |it| it.div_ceil(4)).min(area.height);
        for (column, pair) in (0..).zip(heights.chunks(2)) {
            let rows = rows_of(pair);
            for row in 0..rows {
                let dots = |(&height, bits): (&u16, [u32; 4])| {
                    bits.into_iter().take(height.saturating_sub(4 * row).into()).sum::<u32>()
                };
                let glyph = char::from_u32(0x2800 + pair.iter().zip(DOTS).map(dots).sum::<u32>());
                let (theme, tone) = (canvas.theme, tone_at(column));
                let style = if row + 1 == rows { theme.style(tone) } else { theme.faint(tone) };
                let cell = &mut canvas.buffer[(area.x + column, area.bottom() - 1 - row)];
                cell.set_char(glyph.unwrap_or(' ')).set_style(style);
            }
        }
        for &(curve, glyph, tone) in &self.lines {
            for ((column, value), pair) in (0..).zip(curve.values(axis)).zip(heights.chunks(2)) {
                // The top of the filled curve always shows.
                let row = value.map(|it| level(it, area.height).clamp(1, area.height));
                let Some(row) = row.filter(|&row| row != rows_of(pair)) else { continue };
                let y = area.bottom() - row;
                canvas.buffer[(area.x + column, y)].reset();
                canvas.text(area.x + column, y, glyph, tone);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_and_points_need_not_be_as_many() {
        let point = |(end, queued)| Point { end, queued, ..Point::default() };
        let points = [(10, 2), (20, 4), (30, 6), (40, 8)].map(point);
        let curve = Curve { points: &points, figure: &|it| Some(it.queued as f64) };
        let values =
            |end, columns| Vec::from_iter(curve.values(TimeAxis { end, columns }).flatten());
        assert_eq!(values(40, 2), [3.0, 7.0]);
        assert_eq!(values(40, 8), [2.0, 2.0, 4.0, 4.0, 6.0, 6.0, 8.0, 8.0]);
        assert_eq!(values(80, 4), [3.0, 7.0], "a shorter run ends early");
    }
}
