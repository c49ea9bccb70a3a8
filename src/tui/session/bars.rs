//! The single rows of a session: header, timeline, status and footer.

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use super::verdict::paragraphs;
use super::{STEPS_PER_SECOND, Session};
use crate::analysis::show;
use crate::debugger::{COMMANDS, Heading, MarkKind, Usage};
use crate::engine::Status;
use crate::plan::Runtime;
use crate::runner::{Schedule, Scheduler};
use crate::tui::canvas::{Canvas, Hint};
use crate::tui::graph::Direction;
use crate::tui::inspector::{Subject, Tab, severity_tone};
use crate::tui::keys::Action;
use crate::tui::prompt::{Prompt, Purpose};
use crate::tui::sides::Side;
use crate::tui::text;
use crate::tui::theme::{Theme, Tone};

const MOST_MESSAGE_LINES: usize = 4;

impl Session {
    pub(super) fn draw_header(&self, area: Rect, canvas: &mut Canvas) {
        let (position, theme) = (self.position, canvas.theme);
        let (state, tone) = self.state();
        let name = text::printable(self.plan.topology.name());
        let driver = match (position.threads, self.debugger.schedule()) {
            (Some(threads), _) => show::counted(threads, "thread"),
            (None, Schedule { seed, scheduler: Scheduler::Uniform }) => format!("seed {seed}"),
            (None, Schedule { seed, .. }) => format!("seed {seed}, pct"),
        };
        // In the order in which a narrow terminal keeps them.
        let mut facts = vec![
            theme.span(Tone::Strong, text::truncate(&name, usize::from(area.width) / 3)),
            Span::styled(format!(" {state} "), theme.badge(tone)),
        ];
        let mut add = |tone, text: String| facts.push(theme.span(tone, text));
        if let Some(waiting) = &self.waiting {
            let wait = waiting.job.describe_wait();
            add(
                Tone::Warning,
                text::truncate(&text::printable(&wait), usize::from(area.width) / 2).into(),
            );
        }
        add(Tone::Plain, format!("step {}", text::count(position.step)));
        if self.debugger.is_recalling() && !self.debugger.busy() {
            add(Tone::Muted, format!("replaying{}", self.progress()));
        }
        if self.debugger.load_error.is_some() {
            add(Tone::Error, "✗ edit not loaded".to_owned());
        }
        if !self.unmet.is_empty() {
            add(Tone::Error, format!("✗ {} unmet", show::counted(self.unmet.len(), "expectation")));
        }
        if let Some(bottleneck) = &self.load.bottleneck {
            let name = text::printable(&self.plan.nodes[bottleneck.node].name);
            add(Tone::Error, format!("bottleneck: {}", text::abridge(&name, 20)));
        }
        if let Some(severity) = self.problems().map(|finding| finding.severity).max() {
            let count = show::counted(self.problems().count(), "finding");
            add(severity_tone(severity), format!("! {count}"));
        }
        if self.is_load_telling() {
            let of = self.load.offered().map(|it| format!(" of {}", show::rate(it)));
            add(
                Tone::Plain,
                format!("{}{}/s", show::rate(self.load.achieved()), of.unwrap_or_default()),
            );
        }
        add(Tone::Muted, format!("{}, {driver}", self.plan.runtime));
        add(Tone::Plain, format!("time {}", show::duration(position.time)));
        add(Tone::Plain, format!("pending {}", text::count(position.pending)));
        if self.debugger.skips_ackers {
            add(Tone::Muted, "ackers skipped".to_owned());
        }

        let mut x = area.x + 1;
        for fact in facts {
            if usize::from(x) + fact.width() > usize::from(area.right()) {
                break;
            }
            x = canvas.buffer.set_span(x, area.y, &fact, area.width).0 + 2;
        }
    }

    fn progress(&self) -> String {
        self.debugger.progress().map(|done| format!(" {:.0}%", done * 100.0)).unwrap_or_default()
    }

    fn state(&self) -> (String, Tone) {
        let (speed, name) = (STEPS_PER_SECOND[self.speed], |it: Status| it.name().to_uppercase());
        match self.position.status {
            _ if self.waiting.is_some() => ("WAITING".to_owned(), Tone::Warning),
            _ if self.playing.is_some() => (format!("PLAYING {speed}/s"), Tone::Good),
            _ if self.debugger.busy() => {
                (self.move_name.to_owned() + &*self.progress(), Tone::Good)
            }
            None => ("PAUSED".to_owned(), Tone::Warning),
            Some(status @ (Status::Drained | Status::Until)) => (name(status), Tone::Accent),
            Some(status) => (name(status), Tone::Error),
        }
    }

    pub(super) fn draw_timeline(&mut self, area: Rect, canvas: &mut Canvas) {
        let position = self.position;
        let end = format!(" {} ", text::count(position.newest));
        let bar = Rect { width: area.width - end.len() as u16, ..area };
        self.areas.timeline = bar;
        canvas.text(bar.right(), area.y, &end, Tone::Muted);

        let (last, newest) = (u64::from(bar.width - 1), position.newest.max(1));
        let column = |step: u64| bar.x + (step.min(newest) * last / newest) as u16;
        for x in bar.left()..bar.right() {
            let (glyph, tone) = match x {
                _ if x < column(position.oldest) => ("╌", Tone::Muted),
                _ if x < column(position.step) => ("━", Tone::Accent),
                _ => ("─", Tone::Muted),
            };
            canvas.text(x, area.y, glyph, tone);
        }
        // Findings are drawn last, on top.
        for &(step, kind) in self
            .marks
            .iter()
            .sorted_by_key(|it| (it.1 == MarkKind::Finding, it.1 != MarkKind::Checkpoint))
        {
            let (glyph, tone) = match kind {
                MarkKind::Checkpoint => ("c", Tone::Muted),
                MarkKind::Experiment => ("E", Tone::Value),
                MarkKind::Fail => ("✗", Tone::Error),
                MarkKind::Timeout => ("T", Tone::Error),
                MarkKind::Finding => ("!", Tone::Warning),
            };
            canvas.buffer.set_string(column(step), area.y, glyph, canvas.theme.style(tone).bold());
        }
        canvas.text(column(position.step), area.y, "●", Tone::Accent);
    }

    /// What the current step did, and under it the last command's answer.
    pub(super) fn status_lines(&self, width: u16, theme: Theme) -> Vec<Line<'static>> {
        let one_line = |text: &str, tone| {
            let shown = text::truncate(&text::printable(text), usize::from(width)).into_owned();
            Line::from(theme.span(tone, shown))
        };
        let paragraph = |text: &str, tone| -> Vec<_> {
            let wrapped = text::wrap(text, usize::from(width)).into_iter().take(MOST_MESSAGE_LINES);
            wrapped.map(|line| one_line(line, tone)).collect()
        };
        if let Some(prompt) = &self.prompt {
            return paragraph(&self.prompt_hint(prompt), Tone::Muted);
        }
        // Wherever a run is going or has stopped, its bottleneck says more than the step that it is at.
        let is_told =
            self.inspector.tab == Tab::Load || (self.message.is_none() && !self.is_moving());
        let mut trouble =
            if is_told { Vec::new() } else { paragraphs(&self.trouble(), width, theme) };
        if !trouble.is_empty()
            && (self.is_moving()
                || self.position.status.is_some()
                || self.inspector.tab == Tab::Findings)
        {
            trouble.truncate(MOST_MESSAGE_LINES);
            trouble.extend(self.message.iter().map(|it| one_line(&it.text, it.tone)));
            return trouble;
        }
        // While stepping, a sentence that grew and shrank would shake the inspector.
        match &self.message {
            None => vec![one_line(&self.current.sentence, Tone::Plain)],
            Some(message) if self.inspector.tab == Tab::Load => {
                paragraph(&message.text, message.tone)
            }
            Some(message) => {
                let sentence = paragraph(&self.current.sentence, Tone::Plain).into_iter().take(2);
                sentence.chain(paragraph(&message.text, message.tone)).collect()
            }
        }
    }

    fn prompt_hint(&self, prompt: &Prompt) -> String {
        let line = prompt.input.value();
        match prompt.purpose {
            Purpose::Search if self.in_inspector => "Find a row".to_owned(),
            Purpose::Search => "Find a component, a stream or a grouping".to_owned(),
            Purpose::Filter if self.inspector.tab == Tab::Tuples => {
                "Text, or a condition such as input.count > 1".to_owned()
            }
            Purpose::Filter => "Keep the rows that mention this".to_owned(),
            Purpose::Command => {
                let name = line.split_once(' ').map_or(line, |(name, _)| name);
                let is_typed =
                    |it: &&Usage| it.name == name || (line != name && it.aliases.contains(&name));
                let names = COMMANDS.iter().map(|usage| usage.name);
                match COMMANDS.iter().find(is_typed) {
                    Some(usage) => format!("{} {}  {}", usage.name, usage.arguments, usage.help),
                    None => names.filter(|it| it.starts_with(name)).join(" "),
                }
            }
        }
    }

    /// Gives the place of the text cursor, if a line is being typed.
    pub(super) fn draw_footer(&self, area: Rect, canvas: &mut Canvas) -> Option<Position> {
        let Some(prompt @ Prompt { input, .. }) = &self.prompt else {
            canvas.footer(area, &self.hints(), &[(Action::Help, "help"), (Action::Quit, "quit")]);
            return None;
        };
        let sigil = match prompt.purpose {
            Purpose::Command => ":",
            Purpose::Search => "/",
            Purpose::Filter => "&",
        };
        let room = Rect { x: area.x + 2, width: area.width - 3, ..area };
        let (line, scroll) = (input.value(), input.visual_scroll(usize::from(room.width)));
        canvas.text(area.x + 1, area.y, sigil, Tone::Accent);
        canvas.line(room, &line[text::prefix(line, scroll).len()..].into());
        Some(Position::new(room.x + input.visual_cursor().saturating_sub(scroll) as u16, area.y))
    }

    /// The keys worth knowing right now, the most useful first.
    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        let steps = [
            (Action::STEP, "step"),
            (Step(Heading::Backward), "back"),
            (Action::CONTINUE, "continue"),
        ];
        let (follow, here) = ((Follow(Heading::Forward), "follow"), StepHere(Heading::Forward));
        let (enlarge, search, filter) =
            ((Enlarge, "enlarge"), (Search, "search"), (Filter, "filter"));
        let is_old = self.sides[Side::Flink].diagram.runtime == Runtime::Flink;
        let version = (SwitchTranslation, if is_old { "Flink 2" } else { "Flink 1.7" });
        let has_cause = |it| matches!(it, Subject::Finding(at) if self.findings[at].step.is_some());
        let own: &[Hint] = match self.inspector.tab {
            _ if self.playing.is_some() => {
                let full_speed = (Action::CONTINUE, "full speed");
                return vec![(Play, "pause"), (Slower, "slower"), (Faster, "faster"), full_speed];
            }
            _ if self.is_moving() => return vec![(Play, "pause"), (Back, "stop")],
            _ if !self.in_inspector => {
                let select = [(Inspect, "inspect"), (Break, "break"), version, (NextPane, "pane")];
                let rest = [
                    (here, "step to selection"),
                    (Show(Tab::Load), "load"),
                    (Focus, "focus"),
                    (Zoom, "zoom"),
                    enlarge,
                    search,
                    (Command, "command"),
                ];
                return [&[(Play, "play")][..], &steps, &select, &rest].concat();
            }
            Tab::Tuples if self.sides.service().is_some() => {
                &[(here, "next change"), filter, (Inject, "write")]
            }
            Tab::Tuples => {
                &[(Inspect, "tree"), follow, filter, (FailTuple, "fail"), (DropTuple, "drop")]
            }
            Tab::Tasks => {
                &[(Inspect, "state"), (here, "step task"), (Hold, "hold"), (Crash, "crash")]
            }
            Tab::Tree => &[(Inspect, "go to its step"), follow],
            Tab::State if self.inspector.field().is_some_and(|it| it.is_open.is_some()) => {
                &[(Inspect, "fold"), (LastChange, "last change"), (here, "step task"), filter]
            }
            Tab::State => &[(LastChange, "last change"), (here, "step task"), filter],
            Tab::Findings if self.inspector.subject().is_some_and(has_cause) => {
                &[(Inspect, "go to the cause")]
            }
            Tab::Findings => match self.inspector.subject() {
                Some(Subject::Missing(..) | Subject::Unexpected(..)) => {
                    &[(Inspect, "go to its step")]
                }
                _ => &[],
            },
            Tab::Log => &[(Inspect, "go to its step"), filter],
            Tab::Translation => {
                &[(Move(Direction::Down), "next"), (Move(Direction::Up), "previous"), version]
            }
            Tab::Load => &[
                (Change, "change"),
                (Jump(Heading::Backward), "earlier"),
                (Jump(Heading::Forward), "later"),
                (Inspect, "tasks"),
            ],
            Tab::Breakpoints => &[(Inspect, "on or off"), (Break, "delete")],
        };
        [own, &[(Back, "leave")], &steps, &[enlarge, search]].concat()
    }
}
