//! The tabs under the graphs. Each turns the debugger's state into a [`Panel`].

mod expectations;
mod lists;
mod load;
mod services;
mod state;
mod tasks;
mod translation;
mod tree;
mod tuples;

use strum::VariantArray;

use super::panel::{Note, Panel};
use super::sides::{Side, Sides, search_order};
use super::text;
use super::theme::Tone;
use crate::analysis::Failure;
use crate::analysis::load::Load;
use crate::debugger::{Current, Debugger, Heading, Position};
use crate::plan::{NodeIx, Part, Plan, TaskIx};
use crate::topology::{Finding, Severity, TupleId};

pub(super) use lists::listed as listed_findings;
pub(super) use load::busy_tone;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray, strum::IntoStaticStr)]
pub(super) enum Tab {
    #[default]
    Tuples,
    Tasks,
    Tree,
    State,
    Findings,
    Log,
    Translation,
    #[strum(serialize = "Breaks")]
    Breakpoints,
    Load,
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Tuple(TupleId),
    Task(TaskIx),
    Node(NodeIx),
    /// A position in the list of findings.
    Finding(usize),
    /// A position among the unmet expectations.
    Unmet(usize),
    /// The same, and a position among its missing rows.
    Missing(usize, usize),
    /// The same, and the step that received a row.
    Unexpected(usize, u64),
    /// A position in the log, and the step that wrote there.
    Log(usize, u64),
    /// A component, and whether this visit translates it.
    Visit(usize, bool),
    /// Its number, and whether it is on.
    Breakpoint(u32, bool),
    /// Of the selected topic: a partition and an offset.
    Record(usize, u64),
    /// A position among the requests of the selected function.
    Request(usize),
}

/// Everything that a tab may show.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub debugger: &'a Debugger,
    pub sides: &'a Sides,
    pub position: Position,
    pub current: &'a Current,
    pub load: &'a Load,
    pub findings: &'a [Finding],
    pub unmet: &'a [Failure],
    /// The tuple whose tree is wanted.
    pub tuple: Option<TupleId>,
    /// The finding whose cause is the current step.
    pub explained: Option<&'a Finding>,
}

impl Context<'_> {
    fn plan(&self) -> &Plan {
        self.debugger.plan()
    }

    fn running(&self) -> Side {
        Side::of(self.plan().runtime)
    }
}

#[derive(Default)]
pub(super) struct Inspector {
    pub tab: Tab,
    pub panel: Panel<Subject>,
    pub filter: String,
    pub fields: state::Fields,
}

impl Inspector {
    pub fn subject(&self) -> Option<Subject> {
        self.panel.subject()
    }

    /// The part of a state that the cursor is on.
    pub fn field(&self) -> Option<&state::Field> {
        self.fields.shown.get(self.panel.cursor.row)
    }

    /// Opens or closes that part, from the next rebuild on.
    pub fn fold(&mut self) {
        self.fields.fold(self.panel.cursor.row);
    }

    /// Builds the rows anew. The cursor goes to the row that matters most now.
    pub fn rebuild(&mut self, context: Context) {
        let cursor = self.panel.cursor;
        self.fields.remember(cursor.row, context.position.step);
        self.panel = match self.tab {
            Tab::Tuples if let Some(service) = context.sides.service() => {
                services::panel(context, service, &self.filter)
            }
            Tab::Tuples => tuples::panel(context, &self.filter),
            Tab::Tasks => tasks::panel(context),
            Tab::Tree => tree::panel(context),
            Tab::State => state::panel(context, &mut self.fields, &self.filter),
            Tab::Findings => lists::findings(context),
            Tab::Log => lists::log(context),
            Tab::Translation => translation::panel(context),
            Tab::Breakpoints => lists::breakpoints(context),
            Tab::Load => load::panel(context),
        };
        if !matches!(self.tab, Tab::Tuples | Tab::State) && !self.filter.is_empty() {
            self.panel.rows.retain(|row| row.mentions(&self.filter));
        }
        if !self.filter.is_empty() {
            let (filter, count) = (&self.filter, self.panel.rows.len());
            let outcome = format!("{filter} ({count} match; esc shows all)");
            self.panel.heading.push(Note::new(Tone::Warning, "filter", outcome));
        }
        let last = self.panel.rows.len().saturating_sub(1);
        self.panel.cursor = cursor;
        self.panel.cursor.row = cursor.row.min(last);
        if let Some(row) = self.foremost_row(context) {
            self.panel.move_to(row);
        }
    }

    fn foremost_row(&self, context: Context) -> Option<usize> {
        let subjects = || self.panel.rows.iter().map(|row| row.subject);
        let row_of = |tuple: Option<TupleId>| {
            subjects().position(|subject| Some(subject) == tuple.map(Subject::Tuple))
        };
        let last = self.panel.rows.len().checked_sub(1);
        match self.tab {
            Tab::Tuples => row_of(context.current.tuple)
                .or_else(|| self.panel.rows.iter().position(services::is_uncommitted))
                .or(last),
            Tab::Tree => row_of(context.current.tuple).or_else(|| row_of(context.tuple)),
            Tab::Log => last,
            Tab::Load => {
                let is_node = matches!(context.sides.selected, Part::Node(_));
                let selected = Subject::Node(NodeIx::new(context.sides.component()));
                subjects().position(|it| is_node && it == selected)
            }
            Tab::Tasks => {
                let tasks = &context.plan().nodes[NodeIx::new(context.sides.component())].tasks;
                let is_selected = |it| matches!(it, Subject::Task(task) if tasks.contains(&task));
                let stays = self.subject().is_some_and(is_selected);
                subjects().position(is_selected).filter(|_| !stays)
            }
            Tab::State => self.fields.foremost(&self.panel),
            Tab::Findings | Tab::Translation | Tab::Breakpoints => None,
        }
    }

    /// Explains the row under the cursor.
    pub fn annotate(&mut self, context: Context) {
        self.panel.notes = match (self.tab, self.subject()) {
            (Tab::Tree, Some(Subject::Tuple(tuple))) => tree::notes(context, tuple),
            (_, Some(Subject::Tuple(tuple))) => tuples::notes(context, tuple),
            (Tab::Tasks, Some(Subject::Task(task))) => tasks::notes(context, task),
            (_, Some(Subject::Finding(finding))) => lists::finding_notes(context, finding),
            (
                _,
                Some(
                    it
                    @ (Subject::Unmet(at) | Subject::Missing(at, _) | Subject::Unexpected(at, _)),
                ),
            ) => expectations::notes(&context.unmet[at], it),
            (_, Some(Subject::Record(partition, offset))) => {
                services::record_notes(context, partition, offset)
            }
            (_, Some(Subject::Log(line, _))) => lists::log_notes(context, line),
            (_, Some(Subject::Visit(component, _))) => translation::notes(context, component),
            _ => Vec::new(),
        };
    }

    /// For each component, whether the translation has reached it at the cursor.
    pub fn translated(&self, components: usize) -> Vec<bool> {
        let mut reached = vec![false; components];
        for row in self.panel.rows.iter().take(self.panel.cursor.row + 1) {
            if let Subject::Visit(component, translated) = row.subject {
                reached[component] = translated;
            }
        }
        reached
    }

    pub fn select(&mut self, subject: Subject) {
        if let Some(row) = self.panel.rows.iter().position(|row| row.subject == subject) {
            self.panel.move_to(row);
        }
    }

    pub fn search(&mut self, wanted: &str, heading: Heading) -> bool {
        let rows = &self.panel.rows;
        let found = search_order(self.panel.cursor.row, rows.len(), heading)
            .find(|&row| rows[row].mentions(wanted));
        found.map(|row| self.panel.move_to(row)).is_some()
    }
}

pub(super) fn severity_tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Error,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Muted,
    }
}

/// A task's id, or its name if it is one of Flink's maps and merges, which have no ids.
fn task_label(plan: &Plan, task: TaskIx) -> String {
    let task = &plan.tasks[task];
    task.id.map_or_else(|| plan.nodes[task.node].name.clone(), |id| id.to_string())
}

/// Such as `counter 3`. A long name is cut, so that the id still shows.
fn task_name(plan: &Plan, task: TaskIx) -> String {
    let name = text::truncate(&plan.nodes[plan.tasks[task].node].name, 20);
    plan.tasks[task].id.map_or_else(|| name.to_string(), |id| format!("{name} {id}"))
}

fn finding_note(finding: &Finding) -> Note {
    Note::new(severity_tone(finding.severity), finding.code(), &finding.message)
}
