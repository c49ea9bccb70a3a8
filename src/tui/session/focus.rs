//! Keeps the inspector and the selection on what the user is asking about.

use super::Session;
use crate::debugger::Wanted;
use crate::plan::{IxRange, NodeIx, Part, TaskIx};
use crate::topology::{Finding, FindingCode, Severity, TupleId};
use crate::tui::inspector::{Context, Inspector, Subject, Tab};
use crate::tui::sides::Side;

impl Session {
    /// Selects the component at which a breakpoint fired, so that the tabs are about it.
    pub(super) fn show_halt(&mut self) {
        let is_midway = self.position.status.is_none() && self.position.step > self.position.oldest;
        let node = self.current.task.filter(|_| is_midway).map(|task| self.plan.tasks[task].node);
        let node = node.filter(|&node| self.plan.component(node).is_some());
        if let Some(node) = node.filter(|node| node.index() != self.sides.component()) {
            self.sides.select(self.sides.side, Part::Node(node.index()));
        }
        self.rebuild_inspector();
    }

    /// Opens the first finding that is not among the `known`, or the finding that caused it.
    pub(super) fn show_new_finding(&mut self, known: &[Finding]) {
        let is_known = |new: &Finding| {
            known.iter().any(|it| it.code == new.code && it.component == new.component)
        };
        // That a bolt got nothing shows only at the end, and a graver finding may say why.
        let is_news = |it: &Finding| !is_known(it) && it.code != FindingCode::NeverExercised;
        let first = self.findings.iter().position(is_news).unwrap_or(0);
        let cause = self.findings.get(first).and_then(|finding| finding.cause);
        let is_root = |it: &Finding| it.severity > Severity::Note && Some(it.code) == cause;
        let root = self.findings.iter().position(is_root).unwrap_or(first);
        self.show_tab(Tab::Findings);
        let is_problem = self.findings.get(root).is_some_and(|it| it.severity > Severity::Note);
        self.select_row(if is_problem || self.unmet.is_empty() {
            Subject::Finding(root)
        } else {
            Subject::Unmet(0)
        });
    }

    /// Whether the Flink graph shows the translation only as far as the cursor.
    pub(super) fn is_translating(&self) -> bool {
        self.in_inspector && self.inspector.tab == Tab::Translation
    }

    pub(super) fn show_tree(&mut self, tuple: TupleId) {
        (self.tuple, self.tuple_is_pinned) = (Some(tuple), true);
        self.drill_down(Tab::Tree);
        self.select_row(Subject::Tuple(tuple));
    }

    pub(super) fn drill_down(&mut self, tab: Tab) {
        let origin = (self.inspector.tab, self.inspector.subject());
        self.show_tab(tab);
        self.came_from = Some(origin).filter(|(from, _)| *from != tab);
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        self.inspector = Inspector { tab, ..Inspector::default() };
        self.came_from = None;
        self.focus_inspector(true);
        self.rebuild_inspector();
        self.select_what_the_row_is_about();
    }

    pub(super) fn focus_inspector(&mut self, focused: bool) {
        self.in_inspector = focused;
        self.areas.inspector_grown_to = 0;
        self.areas.inspector_holds_still = false;
    }

    pub(super) fn select_row(&mut self, subject: Subject) {
        self.inspector.select(subject);
        self.cursor_moved();
    }

    pub(super) fn cursor_moved(&mut self) {
        self.select_what_the_row_is_about();
        let (inspector, context) = self.inspector_and_context();
        inspector.annotate(context);
    }

    /// Keeps the graphs in step with the tabs that list the whole topology.
    fn select_what_the_row_is_about(&mut self) {
        let components = &self.plan.topology.components;
        let (side, component) = match (self.inspector.tab, self.inspector.subject()) {
            (Tab::Tasks, Some(Subject::Task(task))) => {
                (self.sides.side, Some(self.plan.tasks[task].node.index()))
            }
            (_, Some(Subject::Node(node))) => (self.sides.side, Some(node.index())),
            (_, Some(Subject::Visit(component, _))) => (Side::Storm, Some(component)),
            (_, Some(Subject::Finding(at))) => {
                let name = &self.findings[at].component;
                (self.running(), components.iter().position(|component| component.id == *name))
            }
            _ => return,
        };
        if let Some(component) = component.filter(|&component| component < components.len()) {
            self.sides.select(side, Part::Node(component));
            self.shows_activity = false;
        }
    }

    pub(super) fn selection_moved(&mut self) {
        self.shows_activity = false;
        self.rebuild_inspector();
    }

    pub(super) fn selected_component_tasks(&self) -> IxRange<TaskIx> {
        self.plan.nodes[NodeIx::new(self.sides.component())].tasks.clone()
    }

    /// Shows what is at hand, and asks for the rest.
    pub(super) fn rebuild_inspector(&mut self) {
        let pinned = self.tuple.filter(|_| self.tuple_is_pinned);
        self.debugger.recall(match self.inspector.tab {
            _ if self.waiting.is_some() => None,
            Tab::Tuples => Some(Wanted::Tuples(self.sides.plan_edges(self.running()))),
            Tab::Tree => Some(Wanted::Tree(pinned.or(self.current.tuple))),
            Tab::State => Some(Wanted::State(self.selected_component_tasks())),
            _ => None,
        });
        self.fill_inspector();
    }

    pub(super) fn fill_inspector(&mut self) {
        if self.inspector.tab == Tab::Load {
            self.load_history = self.debugger.history();
        }
        let (inspector, context) = self.inspector_and_context();
        inspector.rebuild(context);
        inspector.annotate(context);
    }

    fn inspector_and_context(&mut self) -> (&mut Inspector, Context<'_>) {
        let Self { debugger, sides, current, load, findings, unmet, .. } = self;
        let (position, tuple, explained) = (self.position, self.tuple, self.explained.as_ref());
        let context =
            Context { debugger, sides, position, current, load, findings, unmet, tuple, explained };
        (&mut self.inspector, context)
    }
}
