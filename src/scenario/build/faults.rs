//! The `faults` of a scenario.

use std::sync::Arc;

use super::wiring::in_script;
use crate::components::compile_predicate;
use crate::engine::{Fault, FaultAction};
use crate::scenario::keys;
use crate::scenario::mistake::Mistake;
use crate::scenario::reader::{Entry, Reader, Slot};
use crate::scenario::source::Sources;
use crate::topology::{Component, Predicate, Topology};

impl Reader {
    pub(super) fn faults(
        &mut self,
        root: &Entry<'_>,
        topology: &Topology,
        sources: &Sources,
    ) -> Vec<Fault> {
        let slots = root.get("faults").map(Self::list).unwrap_or_default();
        slots.into_iter().filter_map(|slot| self.fault(slot, topology, sources)).collect()
    }

    /// The component that a key such as `at` names.
    pub(super) fn named<'t>(
        &mut self,
        slot: Slot<'_>,
        topology: &'t Topology,
    ) -> Option<&'t Component> {
        let id = self.text(slot)?;
        topology.component(&id).or_else(|| {
            let ids = topology.components.iter().map(|component| component.id.as_str());
            let mistake = slot.mistake(format!("there is no component `{id}`"));
            self.report_unknown(mistake, &id, "components", ids);
            None
        })
    }

    pub(super) fn predicate(
        &mut self,
        slot: Slot<'_>,
        sources: &Sources,
    ) -> Option<Arc<dyn Predicate>> {
        let compiled = compile_predicate(&self.code(slot)?.text);
        compiled.map_err(|error| self.report(in_script(slot, &error, sources))).ok()
    }

    fn fault(&mut self, slot: Slot<'_>, topology: &Topology, sources: &Sources) -> Option<Fault> {
        let entry = self.table(slot, &keys::FAULT)?;
        let target = self.required(&entry, "at").and_then(|at| self.named(at, topology));
        let action = self
            .required(&entry, "do")
            .and_then(|it| self.choice(it, "fault", &FaultAction::ALL, FaultAction::name));
        let task = self.optional(&entry, "task", Self::count);
        let triggers = Fault {
            task: task.map(|index| usize::try_from(index).unwrap_or(usize::MAX)),
            duration: self.optional(&entry, "for", Self::duration),
            nth: self.optional(&entry, "nth", Self::positive),
            every: self.optional(&entry, "every", Self::positive),
            chance: self.optional(&entry, "chance", Self::chance),
            when: self.optional(&entry, "when", |reader, when| reader.predicate(when, sources)),
            time: self.optional(&entry, "time", Self::duration),
            ..Fault::new("", FaultAction::Fail)
        };
        let fault = Fault { at: target?.id.clone(), action: action?, ..triggers };
        self.mistakes.extend(senseless(&fault, target?, &entry));
        Some(fault)
    }

    fn chance(&mut self, slot: Slot<'_>) -> Option<f64> {
        let chance = crate::scenario::reader::number_in(slot.node);
        let wanted = || slot.wants("a probability from 0 to 1, such as 0.1");
        chance.filter(|chance| (0.0..=1.0).contains(chance)).or_else(|| self.refuse(wanted()))
    }
}

/// The ways in which a fault could never do what it says.
fn senseless(fault: &Fault, target: &Component, entry: &Entry<'_>) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    let mut refuse = |key: &str, message: String, help: &str| {
        mistakes.push(entry.get(key).unwrap_or(entry.slot).mistake(message).help(help));
    };
    let (id, action, has) = (&target.id, fault.action.name(), |key| entry.get(key).is_some());
    if fault.action.acts_on_tuple() && target.is_spout() {
        let message = format!("`{action}` acts on a bolt's input, and `{id}` is a spout");
        refuse("do", message, "put the fault at the bolt that reads it");
    }
    if fault.action == FaultAction::Deactivate && !target.is_spout() {
        let message = format!("only a spout can be deactivated, and `{id}` is a bolt");
        refuse("do", message, "use `delay` to hold a bolt");
    }
    if matches!(fault.action, FaultAction::Delay | FaultAction::Deactivate) && !has("for") {
        refuse("do", format!("`{action}` needs to know for how long"), "add `for: 5s`");
    }
    if fault.action.acts_on_tuple() && has("for") && !has("time") {
        let message = format!("`{action}` takes no time, so `for` has no effect");
        refuse("for", message, "add `time` to hit all inputs from then on, or remove `for`");
    }
    let tasks =
        target.tasks.or(target.config.count("topology.tasks")).unwrap_or(target.parallelism);
    if let Some(index) = fault.task.filter(|&index| index >= tasks) {
        let help = format!("`task` is an index from 0 to {}, not a task id", tasks - 1);
        refuse("task", format!("`{id}` has no task with the index {index}"), &help);
    }
    if let Some((nth, every)) = fault.nth.zip(fault.every).filter(|(nth, every)| nth % every != 0) {
        let message = format!("this fault never fires: {nth} is not a multiple of {every}");
        refuse("nth", message, "all triggers must hold: keep `nth` or `every`");
    }
    mistakes
}
