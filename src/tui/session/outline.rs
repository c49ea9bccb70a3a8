//! The keys that leave parts of the graphs out.

use itertools::Itertools;

use super::Session;
use crate::analysis::show;
use crate::plan::Part;
use crate::tui::keys::{Action, name_of};
use crate::tui::outline::{HiddenStream, Outline};
use crate::tui::sides::Side;
use crate::tui::theme::Tone;

impl Session {
    fn change_outline(&mut self, message: String, change: impl FnOnce(&mut Outline)) {
        self.sides.change_outline(change);
        self.selection_moved();
        self.say(Tone::Accent, message);
    }

    pub(super) fn toggle_focus(&mut self) {
        let id = self.plan.topology.components[self.sides.component()].id.clone();
        if self.sides.outline().focus.as_ref() == Some(&id) {
            return self.end_focus();
        }
        let (focus, back) = (name_of(Action::Focus), name_of(Action::Back));
        let message =
            format!("`{id}` and its neighbours. Press `{focus}` on one to go on, or {back}.");
        self.change_outline(message, |it| it.focus = Some(id));
    }

    pub(super) fn end_focus(&mut self) {
        self.change_outline("All components show.".into(), |it| it.focus = None);
    }

    pub(super) fn hide_stream(&mut self) {
        let diagram = &self.sides[self.sides.side].diagram;
        let carried = match self.sides.selected {
            Part::Edge(edge) => &diagram.edges[edge].subscriptions,
            Part::Node(node) => &diagram.nodes[node].subscriptions,
        };
        let streams = carried
            .iter()
            .map(|&at| HiddenStream::of(&diagram.subscriptions[at]))
            .sorted()
            .dedup()
            .collect_vec();
        if streams.is_empty() {
            return self.say(Tone::Error, "Select an edge first, to hide its stream.");
        }
        let names = show::list(streams.iter().map(|it| match it {
            HiddenStream::Named(name) => format!("stream `{name}`"),
            HiddenStream::DefaultOf(id) => format!("the default stream of `{id}`"),
        }));
        let message = format!("Hiding {names}. Press `{}` to show all.", name_of(Action::ShowAll));
        self.change_outline(message, |it| it.hidden.extend(streams));
    }

    pub(super) fn show_all(&mut self) {
        let message = "All components and streams show.".into();
        self.change_outline(message, |it| *it = Outline { folds: it.folds, ..Outline::default() });
    }

    pub(super) fn toggle_folding(&mut self) {
        let folds = !self.sides[Side::Flink].is_folded();
        let verb = if folds { "are folded into their edges" } else { "show" };
        let message = format!("The splits, maps and merges that a translation adds {verb}.");
        self.change_outline(message, |it| it.folds = Some(folds));
    }
}
