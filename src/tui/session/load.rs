//! The Load tab: a verdict, the run's figures over time, the bolts, and one bolt's tasks.

use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Bar, BarChart, Widget};

use super::Session;
use super::verdict::paragraphs;
use crate::analysis::load::Point;
use crate::analysis::show;
use crate::debugger::{Command, Heading};
use crate::engine::Micros;
use crate::plan::NodeIx;
use crate::tui::canvas::{Canvas, below};
use crate::tui::inspector::{Subject, busy_tone};
use crate::tui::plot::{Curve, Plot, TimeAxis};
use crate::tui::text;
use crate::tui::theme::Tone;

/// Four plots of one row each, and their axis.
const LEAST_PLOT_ROWS: u16 = 5;
/// From here on the plots stand two by two, each under its title.
const GRID_ROWS: u16 = 7;
const MOST_PLOT_ROWS: u16 = 30;
/// Columns for the values at the left of a plot.
const GUTTER: u16 = 8;
/// From this width on, a bolt's tasks get a chart beside the table.
const CHART_WIDTH: u16 = 120;
const TABLE_WIDTH: u16 = 84;
/// A key moves through the run in so many jumps.
const JUMPS: u64 = 32;

type Count = fn(&Point) -> u64;

/// A plot with what is written around it.
struct Figure<'a> {
    name: &'static str,
    value: String,
    legend: Vec<(&'static str, Tone, String)>,
    word: fn(f64) -> String,
    plot: Plot<'a>,
}

impl Session {
    /// Where the time axis ends.
    fn plotted_time(&self) -> Micros {
        let before = self.debugger.before().and_then(|it| it.history.last());
        self.load_history.last().into_iter().chain(before).map(|it| it.end).max().unwrap_or(0)
    }

    pub(super) fn draw_load(&mut self, area: Rect, canvas: &mut Canvas) {
        let mut verdict = paragraphs(&self.verdict(area.height >= 16), area.width, canvas.theme);
        verdict.truncate(usize::from(area.height / 3).max(2));
        canvas.lines(area, &verdict, &mut 0);
        let gap = u16::from(area.height >= 20);
        let body = below(area, (verdict.len() as u16 + gap).min(area.height));
        let listed = self.inspector.panel.rows.len().min(usize::from(body.height)) as u16 + 1;
        let has_chart = area.width >= CHART_WIDTH && body.height >= 16;
        let wanted = if has_chart { listed.max(9) } else { listed };
        let table_rows = wanted.min((body.height / 3).max(3));
        let plot_rows = match body.height.saturating_sub(table_rows + gap) {
            0..LEAST_PLOT_ROWS if body.height >= LEAST_PLOT_ROWS + 2 => LEAST_PLOT_ROWS,
            0..LEAST_PLOT_ROWS => 0,
            LEAST_PLOT_ROWS..GRID_ROWS => LEAST_PLOT_ROWS,
            rows => rows.min(MOST_PLOT_ROWS),
        };
        self.areas.plots = self.draw_plots(Rect { height: plot_rows, ..body }, canvas);
        let mut table = below(body, (plot_rows + gap).min(body.height));
        if let Some(Subject::Node(node)) = self.inspector.subject().filter(|_| has_chart) {
            let width = TABLE_WIDTH.max(table.width / 2 + 1);
            self.draw_tasks(
                node,
                Rect { x: table.x + width, width: table.width - width, ..table },
                canvas,
            );
            table.width = width - 2;
        }
        self.inspector.panel.draw(table, canvas, self.in_inspector);
    }

    /// Gives the areas in which a click goes to a moment.
    fn draw_plots(&self, area: Rect, canvas: &mut Canvas) -> Vec<Rect> {
        let (load, offered) = (&self.load, self.load.offered());
        let throughput = |it: &Point| Some(it.throughput);
        let p99 = |it: &Point| Some(it.complete?.p99 as f64);
        let p50 = |it: &Point| Some(it.complete?.p50 as f64);
        let pending = |it: &Point| Some(it.pending as f64);
        let queued = |it: &Point| Some(it.queued as f64);
        let on_offer = |_: &Point| offered;
        let figure = |name, value, tone, figure, word| {
            let (end, now) = (self.plotted_time(), self.position.time);
            let filled = Curve { points: &self.load_history, figure };
            let before = self.debugger.before().map(|it| Curve { points: &it.history, figure });
            let lines = Vec::from_iter(before.map(|it| (it, "•", Tone::Plain)));
            let legend = Vec::from_iter(before.map(|_| ("•", Tone::Plain, "before".to_owned())));
            Figure { name, value, legend, word, plot: Plot { filled, tone, lines, end, now } }
        };
        let count: fn(f64) -> String = |it| text::short_count(it as u64);
        let slowest = load.complete_latency();
        let is_tracked = load.spouts().any(|it| it.is_tracked);
        let all_pending = show::count(load.spouts().map(|it| it.pending).sum());
        let all_queued = show::count(load.nodes.iter().map(|it| it.queued).sum());
        let mut figures = [
            figure(
                if is_tracked { "acked" } else { "emitted" },
                format!("{}/s", show::rate(load.achieved())),
                Tone::Good,
                &throughput,
                count,
            ),
            figure(
                "p99",
                slowest.map_or("–".into(), |it| show::duration(it.p99)),
                Tone::Value,
                &p99,
                |it| show::duration(it as u64),
            ),
            figure("pending", all_pending, Tone::Accent, &pending, count),
            figure("queued", all_queued, Tone::Warning, &queued, count),
        ];
        let mut add_line = |at: usize, figure, glyph, tone, words| {
            figures[at]
                .plot
                .lines
                .insert(0, (Curve { points: &self.load_history, figure }, glyph, tone));
            figures[at].legend.push((glyph, tone, words));
        };
        offered.inspect(|&it| {
            add_line(0, &on_offer, "╌", Tone::Muted, format!("offered {}", show::rate(it)))
        });
        slowest.inspect(|it| {
            add_line(1, &p50, "─", Tone::Value, format!("p50 {}", show::duration(it.p50)))
        });
        match area.height {
            0 => Vec::new(),
            1..GRID_ROWS => self.draw_rows(&figures, area, canvas),
            _ => self.draw_grid(&figures, area, canvas),
        }
    }

    fn draw_rows(&self, figures: &[Figure], area: Rect, canvas: &mut Canvas) -> Vec<Rect> {
        let plots = Rect { x: area.x + 19, width: area.width.saturating_sub(19), ..area };
        for (y, figure) in (area.y..).zip(figures) {
            canvas.text(area.x, y, figure.name, Tone::Muted);
            canvas.text(area.x + 7, y, &format!("{:>11}", figure.value), Tone::Strong);
            figure.plot.draw(Rect { y, height: 1, ..plots }, canvas);
        }
        self.draw_axis(below(plots, 4), canvas);
        vec![plots]
    }

    fn draw_grid(&self, figures: &[Figure], area: Rect, canvas: &mut Canvas) -> Vec<Rect> {
        let (theme, halves) = (canvas.theme, [Constraint::Fill(1); 2]);
        let columns: [Rect; 2] = Layout::horizontal(halves).spacing(2).areas(area);
        let without_gutter =
            |it: Rect| Rect { x: it.x + GUTTER, width: it.width.saturating_sub(GUTTER), ..it };
        // Throughput and latency are on top, and get more of any room. A comparison needs it all.
        let weights = match area.height {
            10.. => [3, 2].map(Constraint::Fill),
            _ if self.debugger.before().is_some() => [Constraint::Fill(1), Constraint::Length(0)],
            _ => halves,
        };
        let rows = Layout::vertical(weights).spacing(u16::from(area.height >= 14));
        for (first, column) in columns.into_iter().enumerate() {
            let cells: [Rect; 2] = rows.areas(Rect { height: column.height - 1, ..column });
            for (cell, figure) in cells
                .into_iter()
                .filter(|it| !it.is_empty())
                .zip(figures.iter().skip(first).step_by(2))
            {
                let mut title = Line::from(vec![
                    theme.span(figure.plot.tone, format!("{:<8}", figure.name)).bold(),
                    theme.span(Tone::Strong, figure.value.clone()),
                ]);
                for (glyph, tone, words) in &figure.legend {
                    if title.width() + text::width(words) + 4 <= usize::from(cell.width) {
                        title.push_span(theme.span(*tone, format!("  {glyph} ")));
                        title.push_span(theme.span(Tone::Muted, words.clone()));
                    }
                }
                canvas.line(cell, &title);
                let plot = below(cell, 1);
                for y in plot.top()..plot.bottom() {
                    let (label, tick) = match y {
                        _ if y == plot.top() => ((figure.word)(figure.plot.top()), '┤'),
                        _ if y + 1 == plot.bottom() => ("0".to_owned(), '┤'),
                        _ => (String::new(), '│'),
                    };
                    let label = format!("{:>7}{tick}", text::truncate(&label, 7));
                    canvas.line(Rect { y, ..plot }, &theme.span(Tone::Muted, label).into());
                }
                figure.plot.draw(without_gutter(plot), canvas);
            }
            self.draw_axis(below(without_gutter(column), column.height - 1), canvas);
        }
        columns.map(without_gutter).to_vec()
    }

    /// The run's time, with its mishaps and the stretch that the figures are from.
    fn draw_axis(&self, area: Rect, canvas: &mut Canvas) {
        let axis = TimeAxis { end: self.plotted_time(), columns: area.width };
        if area.is_empty() {
            return;
        }
        let (from, to) = (axis.column(self.load.from), axis.column(self.load.to));
        canvas.text(area.x, area.y, &"─".repeat(area.width.into()), Tone::Muted);
        canvas.text(area.x + from, area.y, &"━".repeat((to + 1 - from).into()), Tone::Accent);
        let mut is_taken =
            Vec::from_iter((0..area.width).map(|it| (from..=to).contains(&it) && from > 0));
        let marks: [(Count, _, _); 3] = [
            (|it| it.failed, "✗", Tone::Error),
            (|it| it.timed_out, "T", Tone::Error),
            (|it| it.faults, "F", Tone::Warning),
        ];
        for (count, glyph, tone) in marks {
            for point in self.load_history.iter().filter(|it| count(it) > 0) {
                let column = axis.column(point.end.saturating_sub(1));
                canvas.text(area.x + column, area.y, glyph, tone);
                is_taken[usize::from(column)] = true;
            }
        }
        is_taken[usize::from(axis.column(self.position.time))] = true;
        for time in axis.ticks() {
            let (column, label) = (axis.column(time), format!("┴ {} ", show::duration(time)));
            let cells =
                is_taken.get(usize::from(column)..usize::from(column) + text::width(&label));
            if cells.is_some_and(|cells| !cells.contains(&true)) {
                canvas.text(area.x + column, area.y, &label, Tone::Muted);
            }
        }
        canvas.text(area.x + axis.column(self.position.time), area.y, "●", Tone::Accent);
    }

    /// A bolt's tasks side by side: the height is the rate, and the colour how busy each is.
    fn draw_tasks(&self, at: NodeIx, area: Rect, canvas: &mut Canvas) {
        let (node, theme) = (&self.plan.nodes[at], canvas.theme);
        let (tasks, is_timed) =
            (&self.load.tasks[node.tasks.clone()], self.load.nodes[at].is_timed);
        let rates = || tasks.iter().map(|it| it.rate);
        let (most, all) = (rates().fold(0.0, f64::max), rates().sum::<f64>());
        let times = most * tasks.len() as f64 / all;
        let spread = match times {
            _ if all == 0.0 || tasks.len() == 1 => String::new(),
            1.5.. => format!(" · skewed: the busiest has {times:.1} times its share"),
            _ => format!(" · up to {}/s each", show::rate(most)),
        };
        let title = format!("tasks of {}{spread}", text::printable(&node.name));
        canvas.line(
            area,
            &theme.span(if times >= 1.5 { Tone::Warning } else { Tone::Muted }, title).into(),
        );
        // Where there are more tasks than columns, a bar stands for the busiest of several.
        let joined = tasks.len().div_ceil(usize::from(area.width.max(1))).max(1);
        let pitch = (area.width / tasks.len().div_ceil(joined).max(1) as u16).clamp(1, 7);
        let bars = Vec::from_iter(node.tasks.clone().zip(tasks));
        let bars = bars
            .chunks(joined)
            .filter_map(|it| it.iter().max_by(|a, b| a.1.rate.total_cmp(&b.1.rate)));
        let fitting =
            |text: String| if text.len() < usize::from(pitch) { text } else { String::new() };
        let bars = bars.map(|&(task, own)| {
            let tone = busy_tone(own.busy, is_timed);
            let id = self.plan.tasks[task].id.map(|id| fitting(id.to_string())).unwrap_or_default();
            Bar::with_label(theme.span(Tone::Muted, id), (own.rate * 1e3) as u64)
                .text_value(fitting(text::short_count(own.rate.round() as u64)))
                .style(theme.style(tone))
                .value_style(theme.badge(tone))
        });
        let gap = u16::from(pitch > 1);
        let chart = BarChart::new(Vec::from_iter(bars)).bar_width(pitch - gap).bar_gap(gap);
        chart.render(
            Rect { height: area.height.min(12), ..below(area, 1) }.intersection(area),
            canvas.buffer,
        );
    }

    /// The step under the pointer, if that is on a plot.
    pub(super) fn moment_at(&self, position: Position) -> Option<u64> {
        let area = self.areas.plots.iter().find(|it| it.contains(position))?;
        let axis = TimeAxis { end: self.plotted_time(), columns: 2 * area.width };
        let time = axis.time(2 * (position.x - area.x) + 1);
        let point = self.load_history.iter().min_by_key(|it| it.end.abs_diff(time))?;
        Some(point.step.max(self.position.oldest))
    }

    pub(super) fn jump_in_time(&mut self, heading: Heading) {
        self.load_history = self.debugger.history();
        let (now, jump) = (self.position.time, self.plotted_time() / JUMPS);
        let points = self.load_history.iter();
        // A stretch without steps is passed over, since there is nowhere in it to go to.
        let step = match heading {
            Heading::Forward => points
                .filter(|it| it.end >= now + jump)
                .map(|it| it.step)
                .find(|&it| it > self.position.step),
            Heading::Backward => points
                .rev()
                .filter(|it| it.end + jump <= now)
                .map(|it| it.step)
                .find(|&it| it < self.position.step),
        };
        self.execute(match (step, heading) {
            (None, Heading::Forward) => Command::Newest,
            (step, _) => Command::Goto(step.unwrap_or(0).max(self.position.oldest)),
        });
    }
}
