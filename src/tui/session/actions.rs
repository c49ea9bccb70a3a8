//! What each key does in a session.

use std::time::Instant;

use strum::VariantArray;

use super::{STEPS_PER_SECOND, Session};
use crate::debugger::{Command, Heading, MarkKind, Place, StepFilter};
use crate::engine::Experiment;
use crate::plan::{IxRange, Mark, Part, Runtime, TaskIx};
use crate::services::ServiceName;
use crate::topology::TupleId;
use crate::tui::app::AppAction;
use crate::tui::graph::{Direction, Zoom};
use crate::tui::inspector::{Inspector, Subject, Tab};
use crate::tui::keys::{Action, name_of};
use crate::tui::prompt::{Prompt, Purpose};
use crate::tui::sides::Side;
use crate::tui::theme::Tone;

const PAN_ROWS: i32 = 3;

impl Session {
    pub(super) fn act(&mut self, action: Action) -> Option<AppAction> {
        if self.warned_of.take() != Some(action) && self.would_lose_experiments(action) {
            let (again, save) = (name_of(action), name_of(Action::Save));
            self.say(Tone::Warning, format!("That starts a new run, without this one's experiments. Press {again} again, or {save} to save it first."));
            self.warned_of = Some(action);
            return None;
        }
        match action {
            Action::Play => self.play_or_pause(),
            Action::Slower => self.set_speed(self.speed.saturating_sub(1)),
            Action::Faster => self.set_speed(self.speed + 1),
            Action::Continue(heading) => self.execute(Command::Continue(heading)),
            Action::Step(heading) => self.step(heading, StepFilter::Any),
            Action::StepHere(heading) => self.step(heading, self.selected_steps()),
            Action::Follow(heading) => self.follow_message(heading),
            Action::LastChange => self.go_to_last_change(),
            Action::JavaDebug => self.execute(Command::JavaDebug(None)),
            Action::ToStart => self.execute(Command::Goto(0)),
            Action::ToNewest => self.execute(Command::Newest),
            Action::Jump(heading) => self.jump_in_time(heading),
            Action::SkipAckers => self.start(Command::SkipAckers(!self.debugger.skips_ackers)),
            Action::SwitchSide => self.run_on(self.sides[self.running().other()].diagram.runtime),
            Action::SwitchTranslation => self.switch_translation(),
            Action::FlinkCode => {
                let code =
                    crate::migrate::operator_code(self.debugger.scenario(), self.sides.component());
                return Some(AppAction::ShowFlinkCode(code.unwrap_or_else(|it| it.to_string())));
            }
            Action::Break => self.start(match self.focused_subject() {
                Some(Subject::Breakpoint(number, _)) => Command::Delete(Some(number)),
                _ => Command::Toggle(self.selected_place()),
            }),
            Action::BreakIf => self.ask(format!("break {} if input.", self.selected_place())),
            Action::Inject => self.ask(match self.sides.service() {
                Some(ServiceName::Topic(topic)) => format!("produce {topic} ["),
                Some(ServiceName::Function(function)) => format!("drpc {function} "),
                None => format!("inject {} [", self.selected_place()),
            }),
            Action::Hold | Action::Crash
                if let Some(ServiceName::Topic(topic)) = self.sides.service() =>
            {
                self.ask(format!("outage {topic} 30s"))
            }
            Action::FailTuple => self.remove_tuple(|task, tuple| Experiment::Fail { task, tuple }),
            Action::DropTuple => self.remove_tuple(|task, tuple| Experiment::Drop { task, tuple }),
            Action::Hold => self.ask_to_hold(),
            Action::Change => self.ask(format!("set {}", self.proposed_settings())),
            Action::Crash => self.ask(format!("crash {}", self.selected_tasks())),
            Action::Move(_) | Action::Page(_) | Action::Farthest(_) | Action::Pan(_) => {
                self.navigate(action)
            }
            Action::NextPane => self.cycle_panes(1),
            Action::PreviousPane => self.cycle_panes(2),
            Action::Inspect => self.inspect(),
            Action::Back => self.go_back(),
            Action::Show(tab) => self.open_tab(tab),
            Action::Zoom => self.zoom(),
            Action::Enlarge => self.enlarged = !self.enlarged,
            Action::Focus => self.toggle_focus(),
            Action::HideStream => self.hide_stream(),
            Action::ShowAll => self.show_all(),
            Action::FoldAdded => self.toggle_folding(),
            Action::Search => self.prompt = Some(Prompt::new(Purpose::Search, "")),
            Action::Find(heading) => self.find(heading),
            Action::Filter => {
                self.prompt = Some(Prompt::new(Purpose::Filter, &self.inspector.filter))
            }
            Action::Command => self.ask(String::new()),
            Action::Save => self
                .ask(format!("save {}.trace", self.plan.topology.name().replace(['/', ' '], "-"))),
            Action::Open | Action::Help | Action::Repaint | Action::Suspend | Action::Quit => {
                return Some(AppAction::Action(action));
            }
        }
        None
    }

    fn would_lose_experiments(&self, action: Action) -> bool {
        let restarts = action == Action::SwitchSide
            || (action == Action::SwitchTranslation && self.running() == Side::Flink);
        restarts && self.marks.iter().any(|&(_, kind)| kind == MarkKind::Experiment)
    }

    fn ask(&mut self, start_of_command: String) {
        self.prompt = Some(Prompt::new(Purpose::Command, start_of_command));
    }

    fn play_or_pause(&mut self) {
        if self.playing.is_some() || self.is_moving() {
            self.execute(Command::Pause);
        } else {
            self.playing = Some(Instant::now());
            self.shows_activity = false;
        }
    }

    fn set_speed(&mut self, speed: usize) {
        self.speed = speed.min(STEPS_PER_SECOND.len() - 1);
        self.playing = self.playing.map(|_| Instant::now());
        if self.playing.is_none() {
            let rate = STEPS_PER_SECOND[self.speed];
            self.say(Tone::Accent, format!("Playing will take {rate} steps a second."));
        }
    }

    fn step(&mut self, heading: Heading, filter: StepFilter) {
        self.execute(Command::Step { heading, filter, count: 1 });
    }

    fn follow_message(&mut self, heading: Heading) {
        let tuple = self.selected_tuple().or(self.tuple);
        (self.tuple, self.tuple_is_pinned) = (tuple, false);
        if self.inspector.tab != Tab::Tree {
            self.drill_down(Tab::Tree);
        }
        self.step(heading, StepFilter::Message(tuple));
    }

    fn go_to_last_change(&mut self) {
        let (tasks, path) = match self.inspector.field().filter(|_| self.in_inspector) {
            Some(field) => (IxRange::new(field.task, 1), field.path.clone()),
            None => (self.selected_component_tasks(), Vec::new()),
        };
        if self.inspector.tab != Tab::State {
            self.drill_down(Tab::State);
        }
        self.execute(Command::LastChange(tasks, path));
    }

    /// The row under the cursor, while the inspector has the focus.
    fn focused_subject(&self) -> Option<Subject> {
        self.inspector.subject().filter(|_| self.in_inspector)
    }

    fn selected_tuple(&self) -> Option<TupleId> {
        if let Some(Subject::Tuple(tuple)) = self.focused_subject() { Some(tuple) } else { None }
    }

    fn selected_steps(&self) -> StepFilter {
        let running = self.running();
        match (self.focused_subject(), self.sides.selected_on(running)) {
            (Some(Subject::Task(task)), _) => StepFilter::Tasks(IxRange::new(task, 1)),
            _ if let Some(service) = self.sides.service() => StepFilter::Service(service.clone()),
            (_, Part::Node(node))
                if let Some(node) = self.sides[running].diagram.nodes[node].plan_node =>
            {
                StepFilter::Tasks(self.plan.nodes[node].tasks.clone())
            }
            _ => StepFilter::Edges(self.sides.plan_edges(running)),
        }
    }

    fn selected_place(&self) -> Place {
        match self.focused_subject() {
            Some(Subject::Task(task)) => Place::task(&self.plan, task),
            _ => Place::of(&self.sides[self.sides.side].diagram, self.sides.selected),
        }
    }

    /// One task, or else a whole component.
    fn selected_tasks(&self) -> Place {
        match self.selected_place() {
            task @ Place::Task { .. } => task,
            _ => Place::of(&self.sides[Side::Storm].diagram, Part::Node(self.sides.component())),
        }
    }

    fn ask_to_hold(&mut self) {
        let is_spout = self.plan.topology.components[self.sides.component()].is_spout();
        let verb = if is_spout { "deactivate" } else { "hold" };
        self.ask(format!("{verb} {} 1m", self.selected_tasks()));
    }

    fn remove_tuple(&mut self, experiment: fn(TaskIx, TupleId) -> Experiment) {
        let tuple = match self.inspector.subject() {
            Some(Subject::Tuple(tuple)) => self.debugger.tuple(tuple),
            _ => None,
        };
        match tuple {
            Some(tuple) => self.execute(Command::Experiments(vec![experiment(tuple.to, tuple.id)])),
            None => self.say(Tone::Error, "Select a queued tuple first, under Tuples or Tree."),
        }
    }

    fn run_on(&mut self, runtime: Runtime) {
        if self.sides[Side::of(runtime)].diagram.refusals.is_empty() {
            self.run_as_far_on(runtime);
            self.sides.move_to(self.running());
            self.selection_moved();
        } else {
            self.explain_refusal(runtime);
        }
    }

    fn run_as_far_on(&mut self, runtime: Runtime) {
        let moment = self.debugger.moment();
        self.execute(Command::Runtime(runtime));
        if let Some(time) = moment.filter(|_| self.plan.runtime == runtime) {
            self.execute(Command::GotoTime(time));
        }
    }

    pub(super) fn explain_refusal(&mut self, runtime: Runtime) {
        let pane = &self.sides[Side::of(runtime)];
        let Some(refusal) = pane.diagram.refusals.first() else { return };
        let (title, remedy) = (pane.title(), refusal.remedy());
        let message = format!("{title} refuses this topology: {refusal}. To mend it, {remedy}.");
        let refused = pane.parts().find(|&part| pane.mark(part).0 == Mark::Refused);
        if let Some(part) = refused {
            self.sides.select(Side::of(runtime), part);
            self.selection_moved();
        }
        self.say(Tone::Error, message);
    }

    fn switch_translation(&mut self) {
        let [left, right] = self.sides.runtimes();
        let right = if right == Runtime::Flink { Runtime::Flink2 } else { Runtime::Flink };
        let rebuilt =
            self.sides.rebuilt(&self.plan.topology, self.sides.services.clone(), [left, right]);
        if self.running() == Side::Storm {
            self.sides = rebuilt;
            self.selection_moved();
        } else if rebuilt[Side::Flink].diagram.refusals.is_empty() {
            self.run_as_far_on(right);
        } else {
            self.execute(Command::Runtime(left));
            if self.running() == Side::Storm {
                self.sides = rebuilt;
                self.explain_refusal(right);
            }
        }
    }

    pub(super) fn navigate(&mut self, action: Action) {
        let side = self.sides.side;
        match action {
            Action::Move(direction @ (Direction::Left | Direction::Right)) if self.in_inspector => {
                let distance =
                    if direction == Direction::Right { 1 } else { Tab::VARIANTS.len() - 1 };
                let at = self.inspector.tab as usize + distance;
                self.open_tab(Tab::VARIANTS[at % Tab::VARIANTS.len()]);
            }
            _ if self.in_inspector => {
                self.inspector.panel.navigate(action);
                self.cursor_moved();
            }
            Action::Pan(direction) => self.sides[side].viewport.pan(direction, PAN_ROWS),
            _ => {
                match action {
                    Action::Move(direction) => self.sides.step(direction),
                    Action::Page(direction) => (0..6).for_each(|_| self.sides.step(direction)),
                    Action::Farthest(direction) => self.sides.select_farthest(direction),
                    _ => {}
                }
                self.selection_moved();
            }
        }
    }

    /// Moves the focus on by `distance` among Storm, Flink and the inspector.
    fn cycle_panes(&mut self, distance: usize) {
        let now = if self.in_inspector { 2 } else { self.sides.side as usize };
        let side = Side::BOTH.get((now + distance) % 3);
        self.focus_inspector(side.is_none());
        if let Some(&side) = side {
            self.sides.move_to(side);
            self.selection_moved();
        }
    }

    pub(super) fn open_tab(&mut self, tab: Tab) {
        match self.selected_tuple() {
            Some(tuple) if tab == Tab::Tree => self.show_tree(tuple),
            _ => self.show_tab(tab),
        }
    }

    pub(super) fn inspect(&mut self) {
        if !self.in_inspector {
            return match self.inspector.tab {
                Tab::Tuples | Tab::Tasks | Tab::State | Tab::Load => self.focus_inspector(true),
                _ => self.show_tab(Tab::Tuples),
            };
        }
        match (self.inspector.tab, self.inspector.subject()) {
            (Tab::Tree, Some(Subject::Tuple(tuple))) => {
                if let Some(hop) = self.debugger.trees().tuple(tuple).map(|tuple| tuple.hop) {
                    (self.tuple, self.tuple_is_pinned) = (Some(tuple), true);
                    self.execute(Command::Goto(hop.executed.unwrap_or(hop.sent).step));
                }
            }
            (_, Some(Subject::Tuple(tuple))) => self.show_tree(tuple),
            (Tab::State, Some(_))
                if self.inspector.field().is_some_and(|it| it.is_open.is_some()) =>
            {
                self.inspector.fold();
                self.fill_inspector();
            }
            (Tab::State, Some(_)) => self.go_to_last_change(),
            (_, Some(Subject::Node(_))) => self.drill_down(Tab::Tasks),
            (Tab::Tasks, Some(Subject::Task(_))) => self.drill_down(Tab::State),
            (_, Some(Subject::Finding(finding))) if self.findings[finding].step.is_some() => {
                self.execute(Command::Cause(finding))
            }
            (_, Some(Subject::Finding(_))) => self
                .say(Tone::Accent, "This finding comes from the topology itself, not from a step."),
            (_, Some(Subject::Log(_, step) | Subject::Unexpected(_, step))) => {
                self.execute(Command::Goto(step))
            }
            (_, Some(Subject::Missing(index, row)))
                if let Some(first) = self.unmet[index].missing[row].values.first() =>
            {
                self.step(Heading::Backward, StepFilter::FirstValue(first.clone()))
            }
            (_, Some(Subject::Unmet(_))) => self.execute(Command::Newest),
            (_, Some(Subject::Breakpoint(number, on))) => self.start(Command::Enable(number, !on)),
            (_, Some(Subject::Visit(..))) => self.navigate(Action::Move(Direction::Down)),
            _ => {}
        }
    }

    /// Undoes the narrowest thing first.
    fn go_back(&mut self) {
        if self.playing.is_some() || self.is_moving() {
            self.execute(Command::Pause);
        } else if !self.inspector.filter.is_empty() {
            self.inspector.filter.clear();
            self.rebuild_inspector();
        } else if self.enlarged {
            self.enlarged = false;
        } else if let Some((tab, subject)) = self.came_from.filter(|_| self.in_inspector) {
            self.tuple_is_pinned = false;
            self.show_tab(tab);
            subject.into_iter().for_each(|subject| self.select_row(subject));
        } else if self.in_inspector {
            self.focus_inspector(false);
        } else if self.sides.outline().focus.is_some() {
            self.end_focus();
        } else {
            self.inspector = Inspector::default();
            self.rebuild_inspector();
        }
    }

    fn zoom(&mut self) {
        let (zoom, name) = match self.sides.zoom {
            None => (Some(Zoom::Compact), "compact"),
            Some(Zoom::Compact) => (Some(Zoom::Snug), "snug"),
            Some(Zoom::Snug | Zoom::Tight) => (Some(Zoom::Roomy), "roomy"),
            Some(Zoom::Roomy) => (None, "to fit"),
        };
        self.sides.zoom = zoom;
        self.say(Tone::Accent, format!("Zoom: {name}"));
    }

    pub(super) fn find(&mut self, heading: Heading) {
        if self.search.is_empty() {
            self.say(Tone::Error, format!("Search with {} first.", name_of(Action::Search)));
        } else if self.in_inspector && self.inspector.search(&self.search, heading) {
            self.cursor_moved();
        } else if !self.in_inspector && self.sides.search(&self.search, heading) {
            self.selection_moved();
        } else {
            let place = if self.in_inspector { "row" } else { "part of this graph" };
            self.say(Tone::Error, format!("No {place} mentions `{}`.", self.search));
        }
    }
}
