//! What the load comes to, in words, and trying a change against it.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use super::{Move, Session};
use crate::analysis::load::{Load, Setting};
use crate::analysis::show;
use crate::plan::{NodeIx, Part};
use crate::tui::inspector::{Inspector, Tab};
use crate::tui::keys::{Action, name_of};
use crate::tui::text;
use crate::tui::theme::{Theme, Tone};

/// A label in a tone, and what follows it.
pub(super) type Paragraph = (Tone, &'static str, String);

impl Session {
    /// The bottleneck and its cure, if there is one.
    pub(super) fn trouble(&self) -> Vec<Paragraph> {
        let Some(bottleneck) = &self.load.bottleneck else { return Vec::new() };
        let mut remedy = bottleneck.remedy(&self.plan, &self.load);
        if !bottleneck.cure.is_empty() && self.debugger.can_be_set() {
            remedy += &format!(" Press {} to try that.", name_of(Action::Change));
        }
        vec![
            (Tone::Error, "bottleneck", bottleneck.problem(&self.plan, &self.load)),
            (Tone::Good, "cure", remedy),
        ]
    }

    pub(super) fn verdict(&self, has_room: bool) -> Vec<Paragraph> {
        let (plan, load) = (&*self.plan, &self.load);
        if self.position.step == 0 {
            let hint = format!(
                "Press {} to run at full speed, and see where the time goes.",
                name_of(Action::CONTINUE)
            );
            return vec![(Tone::Muted, "load", hint)];
        }
        let mut verdict = self.trouble();
        if verdict.is_empty() {
            let too_few =
                || (Tone::Muted, "load", "Too few tuples in the last moments to tell.".into());
            let has_latency = load.nodes.iter().any(|it| it.is_timed && it.spout.is_none());
            let headroom = load.headroom(plan).map(|it| (Tone::Good, "keeps up", it));
            verdict.extend(headroom.or(has_latency.then(too_few)));
        }
        if let Some(before) = self.debugger.before() {
            let (was, is) = (figures(&before.load), figures(load));
            let compared =
                was.into_iter().zip(is).map(|(was, is)| format!("{was} → {is}")).join(", p99 ");
            verdict.push((Tone::Value, "changed", format!("{}: {compared}", before.change)));
        }
        let caveat = load.caveat(plan).filter(|_| has_room || verdict.len() < 2);
        verdict.extend(caveat.map(|it| (Tone::Muted, "note", it)));
        verdict
    }

    /// The first bottleneck of a run at full speed opens the Load tab, unless the user is elsewhere.
    pub(super) fn show_first_bottleneck(&mut self) {
        let is_full_speed = matches!(self.moving, Some(Move::Onward { is_full_speed: true, .. }));
        let is_elsewhere = self.in_inspector || self.inspector.tab != Tab::Tuples;
        if is_full_speed
            && self.load.bottleneck.is_some()
            && !std::mem::replace(&mut self.has_shown_load, true)
            && !is_elsewhere
        {
            self.inspector = Inspector { tab: Tab::Load, ..Inspector::default() };
        }
    }

    /// The cure, or if another component is selected, what sets its size or its pace.
    pub(super) fn proposed_settings(&self) -> String {
        let at = NodeIx::new(self.sides.component());
        let is_chosen = matches!(self.sides.selected, Part::Node(_));
        let bottleneck = self.load.bottleneck.as_ref().filter(|it| !is_chosen || it.node == at);
        let (component, node) = (&self.plan.topology.components[at], &self.plan.nodes[at]);
        match (bottleneck.filter(|it| !it.cure.is_empty()), component.rate, node.max_pending) {
            (Some(bottleneck), ..) => bottleneck.cure.iter().join(" "),
            (_, Some(rate), _) => format!("{}.rate={rate}", component.id),
            (_, _, Some(limit)) => {
                Setting::of_pending_limit(&self.plan, at, limit as u64).to_string()
            }
            _ => format!("{}.parallelism={}", component.id, component.parallelism),
        }
    }
}

/// The rate, and the 99th percentile of complete latency if there is one.
fn figures(load: &Load) -> Vec<String> {
    let p99 = load.complete_latency().map(|it| show::duration(it.p99));
    [format!("{}/s", show::rate(load.achieved()))].into_iter().chain(p99).collect()
}

/// Wraps each beside its label. What stands in backticks is bold.
pub(super) fn paragraphs(all: &[Paragraph], width: u16, theme: Theme) -> Vec<Line<'static>> {
    let indent = all.iter().map(|it| it.1.len() + 2).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (tone, label, body) in all {
        let (body, mut is_name) = (text::printable(body), false);
        let plain = if *tone == Tone::Muted { Tone::Muted } else { Tone::Plain };
        for (at, line) in
            text::wrap(&body, usize::from(width).saturating_sub(indent)).into_iter().enumerate()
        {
            let label = format!("{:indent$}", if at == 0 { label } else { "" });
            let mut spans = vec![Span::styled(label, theme.style(*tone).bold())];
            for (index, part) in line.split('`').enumerate() {
                is_name ^= index > 0;
                spans.push(theme.span(if is_name { Tone::Strong } else { plain }, part.to_owned()));
            }
            lines.push(Line::from(spans));
        }
    }
    lines
}
