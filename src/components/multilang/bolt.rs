//! A bolt in a child process, stepped one tuple at a time.
//!
//! The protocol does not say when a bolt has finished with a tuple. But it answers heartbeats in
//! order, so the `sync` for one sent right behind the tuple does.

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::framing::write_value;
use super::message::Message;
use super::shell::{NOT_STARTED, Shell};
use crate::components::Command;
use crate::topology::{
    Bolt, ComponentError, ComponentResult, Host, Lineage, OutputCollector, Signal, TopologyContext,
    Tuple,
};

/// pystorm follows each `error` with a `sync` of its own, and other clients do not. If nothing
/// else comes within this time, that `sync` was the heartbeat's.
const AFTER_ERROR: Duration = Duration::from_secs(1);

pub(super) struct ShellBolt {
    pub command: Command,
    pub child: Option<Child>,
}

pub(super) struct Child {
    shell: Shell,
    sent: u64,
    /// The inputs that it has neither acked nor failed, by the id that it knows them under.
    open: FxHashMap<String, Lineage>,
    /// Whether it was told task ids since the last heartbeat, which may wake a callback.
    was_answered: bool,
}

impl Bolt for ShellBolt {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        let shell = Shell::start(&self.command, context)?;
        self.child =
            Some(Child { shell, sent: 0, open: FxHashMap::default(), was_answered: false });
        Ok(())
    }

    fn start(&mut self, _: &mut OutputCollector<'_>) -> ComponentResult {
        self.child.iter().for_each(|child| child.shell.end_call());
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.child.as_mut().ok_or(NOT_STARTED)?.call(Some(input), collector)
    }

    fn on_timer(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.child.as_mut().ok_or(NOT_STARTED)?.call(None, collector)
    }

    fn cleanup(&mut self) {
        self.child.take().into_iter().for_each(|child| child.shell.finish());
    }
}

impl Child {
    fn call(&mut self, input: Option<&Tuple>, host: &mut dyn Host) -> ComponentResult {
        self.shell.begin_call();
        self.catch_up(host)?;
        input.into_iter().for_each(|input| self.send(input));
        // Heartbeats are sent until it has nothing left to react to.
        self.was_answered = true;
        while std::mem::take(&mut self.was_answered) {
            self.shell.send(json!({
                "id": "0", "comp": null, "stream": "__heartbeat", "task": -1, "tuple": [],
            }));
            self.read_until_sync(host)?;
        }
        self.shell.end_call();
        Ok(())
    }

    fn send(&mut self, input: &Tuple) {
        self.sent += 1;
        self.open.insert(self.sent.to_string(), input.lineage.clone());
        self.shell.send(json!({
            "id": self.sent.to_string(),
            "comp": input.source_component(),
            "stream": input.source_stream(),
            "task": input.source_task(),
            "tuple": input.values().iter().map(write_value).collect::<Json>(),
        }));
    }

    /// Passes on what it sent between calls.
    fn catch_up(&mut self, host: &mut dyn Host) -> ComponentResult {
        let mut has_emitted = false;
        for _ in 0..self.shell.unread() {
            let message = self.shell.receive("a message")?;
            if matches!(message, Message::Emit(_)) && !std::mem::replace(&mut has_emitted, true) {
                host.signal(Signal::Asynchronous);
            }
            self.act_on(message, host)?;
        }
        Ok(())
    }

    fn read_until_sync(&mut self, host: &mut dyn Host) -> ComponentResult {
        let (mut follows_error, mut may_be_done) = (false, false);
        loop {
            let message = match may_be_done {
                true => self.shell.receive_within(AFTER_ERROR)?,
                false => Some(self.shell.receive("`sync` for a heartbeat")?),
            };
            match message {
                Some(Message::Sync) if follows_error => {
                    (follows_error, may_be_done) = (false, true)
                }
                Some(Message::Sync) | None => return Ok(()),
                Some(message) => {
                    follows_error = matches!(message, Message::Error(_));
                    self.act_on(message, host)?;
                }
            }
        }
    }

    fn act_on(&mut self, message: Message, host: &mut dyn Host) -> ComponentResult {
        match message {
            Message::Emit(mut emit) => {
                self.was_answered |= emit.needs_task_ids;
                emit.id = None;
                let anchor = |id: &String| {
                    self.open.get(id).ok_or_else(|| self.unknown_tuple("anchored to", id))
                };
                let anchors: Vec<_> = emit.anchors.iter().map(anchor).collect::<Result<_, _>>()?;
                self.shell.emit(emit, &anchors, host)?;
            }
            Message::Ack(id) => {
                host.ack(&self.open.remove(&id).ok_or_else(|| self.unknown_tuple("acked", &id))?);
            }
            Message::Fail(id) => {
                host.fail(&self.open.remove(&id).ok_or_else(|| self.unknown_tuple("failed", &id))?);
            }
            other => self.shell.pass_on_log(other, host),
        }
        Ok(())
    }

    fn unknown_tuple(&self, action: &str, id: &str) -> ComponentError {
        let known = id.parse().is_ok_and(|number| (1..=self.sent).contains(&number));
        let why = if known { "had already acked or failed" } else { "was never sent" };
        self.shell
            .error(&format!("{action} tuple {id}, which it {why}; on Storm this is fatal too"))
    }
}
