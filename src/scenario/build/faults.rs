//! The `faults` of a scenario.

use crate::engine::{Fault, FaultAction};
use crate::scenario::reader::number_in;
use crate::scenario::{Entry, Mistake, Pair, Reader, keys};
use crate::services::Services;
use crate::topology::{Component, Input, SYSTEM_COMPONENT, Stream, Topology};

impl Reader {
    pub(super) fn fault(
        &mut self,
        pair: Pair<'_>,
        topology: &Topology,
        services: &Services,
    ) -> Option<Fault> {
        let entry = self.table(pair, &keys::FAULT)?;
        if entry.get("topic").is_some() || pair.node.get_str("do") == Some("outage") {
            return self.outage(&entry, services);
        }
        let target = self.required(&entry, "at").and_then(|at| self.named(at, topology));
        let action = self
            .required(&entry, "do")
            .and_then(|it| self.choice(it, "fault", &FaultAction::ALL, FaultAction::name));
        let seen = match target {
            Some(spout) if spout.is_spout() => spout.streams.iter().collect(),
            Some(bolt) => streams_read(&bolt.subscriptions(), topology),
            None => Vec::new(),
        };
        let chance = |reader: &mut Self, pair: Pair<'_>| {
            let chance = number_in(pair.node).filter(|chance| (0.0..=1.0).contains(chance));
            chance.or_else(|| reader.refuse(pair.wants("a probability from 0 to 1, such as 0.1")))
        };
        let task = self.optional(&entry, "task", Self::count);
        let triggers = Fault {
            task: task.map(|index| usize::try_from(index).unwrap_or(usize::MAX)),
            duration: self.optional(&entry, "for", Self::duration),
            nth: self.optional(&entry, "nth", Self::positive),
            every: self.optional(&entry, "every", Self::positive),
            chance: self.optional(&entry, "chance", chance),
            when: entry.get("when").and_then(|when| self.predicate(when, &seen)),
            time: self.optional(&entry, "time", Self::duration),
            ..Fault::new("", FaultAction::Fail)
        };
        let fault = Fault { at: target?.id.clone(), action: action?, ..triggers };
        self.mistakes.extend(contradictions(&fault, target?, &entry));
        Some(fault)
    }
}

/// The streams behind `inputs`, ticks aside; none if one of them does not exist.
pub(super) fn streams_read<'t>(inputs: &[&Input], topology: &'t Topology) -> Vec<&'t Stream> {
    let inputs = inputs.iter().filter(|input| input.from != SYSTEM_COMPONENT);
    let streams = inputs.map(|input| topology.component(&input.from)?.stream(&input.stream));
    streams.collect::<Option<_>>().unwrap_or_default()
}

/// The ways in which a fault could never do what it says.
fn contradictions(fault: &Fault, target: &Component, entry: &Entry<'_>) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    let mut refuse = |key: &str, message: String, help: &str| {
        mistakes.push(entry.get(key).unwrap_or(entry.pair).mistake(message).help(help));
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
