//! The `faults` of a scenario.

use std::sync::Arc;

use indexmap::IndexSet;

use super::wiring::in_script;
use crate::components::{ScriptError, compile_predicate};
use crate::engine::{Fault, FaultAction};
use crate::scenario::keys;
use crate::scenario::mentions::Mentions;
use crate::scenario::mistake::Mistake;
use crate::scenario::reader::{Entry, Pair, Reader};
use crate::scenario::source::Sources;
use crate::topology::{Component, Input, Predicate, SYSTEM_COMPONENT, Stream, Topology};

impl Reader {
    pub(super) fn faults(
        &mut self,
        root: &Entry<'_>,
        topology: &Topology,
        sources: &Sources,
    ) -> Vec<Fault> {
        let pairs = root.items("faults");
        pairs.into_iter().filter_map(|pair| self.fault(pair, topology, sources)).collect()
    }

    /// The component that a key such as `at` names.
    pub(super) fn named<'t>(
        &mut self,
        pair: Pair<'_>,
        topology: &'t Topology,
    ) -> Option<&'t Component> {
        let id = self.text(pair)?;
        topology.component(&id).or_else(|| {
            let ids = topology.components.iter().map(|component| component.id.as_str());
            let mistake = pair.mistake(format!("there is no component `{id}`"));
            self.report_unknown(mistake, &id, "components", ids);
            None
        })
    }

    /// A condition on the tuples of `streams`, which is empty if they are not all known.
    pub(super) fn predicate(
        &mut self,
        pair: Pair<'_>,
        streams: &[&Stream],
        sources: &Sources,
    ) -> Option<Arc<dyn Predicate>> {
        let code = self.code(pair)?.text;
        let compiled = compile_predicate(&code)
            .map_err(|it| self.report(in_script(pair, &it, sources)))
            .ok()?;
        let fields: IndexSet<&str> =
            streams.iter().flat_map(|it| &it.fields).map(String::as_str).collect();
        let mut mentions = Mentions::default();
        mentions.add(&code, "input");
        for (name, position) in mentions.named {
            if !streams.is_empty() && !fields.contains(&*name) {
                let message = format!("no tuple that this looks at has a field `{name}`");
                let mistake =
                    in_script(pair, &ScriptError { position, message, help: None }, sources);
                self.report_unknown(mistake, &name, "fields", fields.iter().copied());
            }
        }
        Some(compiled)
    }

    fn fault(&mut self, pair: Pair<'_>, topology: &Topology, sources: &Sources) -> Option<Fault> {
        let entry = self.table(pair, &keys::FAULT)?;
        let target = self.required(&entry, "at").and_then(|at| self.named(at, topology));
        let action = self
            .required(&entry, "do")
            .and_then(|it| self.choice(it, "fault", &FaultAction::ALL, FaultAction::name));
        let seen = match target {
            Some(spout) if spout.is_spout() => spout.streams.iter().collect(),
            Some(bolt) => streams_read(&bolt.subscriptions(), topology),
            None => Vec::new(),
        };
        let task = self.optional(&entry, "task", Self::count);
        let triggers = Fault {
            task: task.map(|index| usize::try_from(index).unwrap_or(usize::MAX)),
            duration: self.optional(&entry, "for", Self::duration),
            nth: self.optional(&entry, "nth", Self::positive),
            every: self.optional(&entry, "every", Self::positive),
            chance: self.optional(&entry, "chance", Self::chance),
            when: self
                .optional(&entry, "when", |reader, when| reader.predicate(when, &seen, sources)),
            time: self.optional(&entry, "time", Self::duration),
            ..Fault::new("", FaultAction::Fail)
        };
        let fault = Fault { at: target?.id.clone(), action: action?, ..triggers };
        self.mistakes.extend(contradictions(&fault, target?, &entry));
        Some(fault)
    }

    fn chance(&mut self, pair: Pair<'_>) -> Option<f64> {
        let chance = crate::scenario::reader::number_in(pair.node);
        let wanted = || pair.wants("a probability from 0 to 1, such as 0.1");
        chance.filter(|chance| (0.0..=1.0).contains(chance)).or_else(|| self.refuse(wanted()))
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
