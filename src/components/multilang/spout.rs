//! A spout in a child process, which answers each command and ends with `sync`.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::framing::write_value;
use super::message::Message;
use super::shell::{NOT_STARTED, Shell};
use crate::components::Command;
use crate::topology::{
    ComponentResult, Host, LogLevel, Signal, Spout, SpoutOutputCollector, TopologyContext, Value,
};

/// Storm's JavaScript client answers no command but `next` unless the spout overrides it. So a
/// Node spout that takes this long to react is not waited for again.
const NODE_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct ShellSpout {
    command: Command,
    shell: Option<Shell>,
    is_node: bool,
    unanswered: Vec<&'static str>,
}

impl ShellSpout {
    pub fn new(command: Command) -> Self {
        let is_node = command.argv.iter().map(Path::new).any(|word| {
            word.ends_with("node") || word.extension().is_some_and(|extension| extension == "js")
        });
        Self { command, shell: None, is_node, unanswered: Vec::new() }
    }

    fn call(
        &mut self,
        command: &'static str,
        id: Option<Value>,
        host: &mut dyn Host,
    ) -> ComponentResult {
        let shell = self.shell.as_mut().ok_or(NOT_STARTED)?;
        shell.begin_call();
        for _ in 0..shell.unread() {
            match shell.receive("a message")? {
                // It was only slow, so from now on every answer is waited for.
                Message::Sync if !self.unanswered.is_empty() => {
                    (self.is_node, self.unanswered) = (false, Vec::new());
                }
                Message::Emit(emit) => shell.emit(emit, &[], host)?,
                other => shell.pass_on_log(other, host),
            }
        }
        let id = id.as_ref().map_or(Json::from(""), write_value);
        shell.send(json!({"command": command, "id": id}));
        if self.unanswered.contains(&command) {
            return Ok(());
        }
        let awaited = format!("`sync` for `{command}`");
        let mut message = match self.is_node && command != "next" {
            true => shell.receive_within(NODE_PATIENCE)?,
            false => Some(shell.receive(&awaited)?),
        };
        while let Some(received) = message {
            let refuse = |name| Err(shell.error(&format!("sent `{name}`, which no spout may")));
            match received {
                Message::Sync => return Ok(()),
                Message::Emit(emit) => shell.emit(emit, &[], host)?,
                Message::Ack(_) => return refuse("ack"),
                Message::Fail(_) => return refuse("fail"),
                Message::Unknown(name) => return refuse(&name),
                other => shell.pass_on_log(other, host),
            }
            message = Some(shell.receive(&awaited)?);
        }
        self.unanswered.push(command);
        let warning =
            format!("`{command}` has not called `done`; if it never does, Storm kills the worker");
        host.signal(Signal::Log(LogLevel::Warn, warning));
        Ok(())
    }
}

impl Spout for ShellSpout {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.shell = Some(Shell::start(&self.command, context)?);
        Ok(())
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("activate", None, collector.host)
    }

    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("deactivate", None, collector.host)
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("next", None, collector.host)
    }

    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("ack", Some(id), collector.host)
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("fail", Some(id), collector.host)
    }

    fn close(&mut self) {
        self.shell.take().into_iter().for_each(Shell::finish);
    }
}
