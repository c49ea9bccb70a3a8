//! A topology's Java code, and the JVM that runs it.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::Value as Json;

use super::connection::{Channel, Connection};
use super::launch::{JvmError, Launcher};
use super::wire::list;
use crate::topology::{Value, WakeupFlag};

/// For one call into Java, a main method included.
pub(super) const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A class whose main method submits a topology.
    Main { class: String, args: Vec<String> },
    /// Objects in Flux's own shape. Each grouping also names the `from` and `stream` of its edge.
    Flux { definition: Json, groupings: Vec<Json> },
}

/// Its JVM lives as long as any factory does, and is started again if it ends.
pub(crate) struct JavaCode {
    pub(super) launcher: Launcher,
    connection: Mutex<Option<Arc<Connection>>>,
    pub(super) serialized: OnceLock<IndexMap<String, Vec<u8>>>,
}

impl fmt::Debug for JavaCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("JavaCode").field(&self.launcher.launch).finish()
    }
}

impl JavaCode {
    pub(super) fn new(launcher: Launcher) -> Self {
        Self { launcher, connection: Mutex::default(), serialized: OnceLock::new() }
    }

    /// The user's jars and Storm's.
    pub fn class_path(&self) -> &[PathBuf] {
        &self.launcher.class_path
    }

    /// A component's object as Storm holds it, wrapped and serialized.
    pub fn serialized(&self, component: &str) -> Option<&[u8]> {
        self.serialized.get()?.get(component).map(Vec::as_slice)
    }

    pub(super) fn channel(
        &self,
        wakeup: WakeupFlag,
        timeout: Option<Duration>,
    ) -> Result<Channel, String> {
        let mut slot = self.connection.lock();
        let connection = match slot.take().filter(|connection| !connection.has_ended()) {
            Some(connection) => connection,
            None => Connection::start(self.launcher.command())
                .map_err(|error| format!("cannot start the JVM: {error}"))?,
        };
        Ok(slot.insert(connection).open(wakeup, self.limit(timeout)))
    }

    /// How long a call may take, if the configuration says `timeout`.
    pub(super) fn limit(&self, timeout: Option<Duration>) -> Duration {
        let unlimited = self.launcher.launch.debug_port.map(|_| Duration::MAX);
        unlimited.or(timeout).unwrap_or(USUAL_TIMEOUT)
    }

    pub(super) fn describe(&self, origin: &Origin) -> Result<Value, JvmError> {
        let (name, arguments) = match origin {
            Origin::Main { class, args } => ("main", [class.as_str().into(), list(args.clone())]),
            Origin::Flux { definition, groupings } => (
                "flux",
                [Value::from_json(definition), list(groupings.iter().map(Value::from_json))],
            ),
        };
        let mut component = None;
        let described = self.channel(WakeupFlag::default(), None).and_then(|channel| {
            let outcome = channel.call(name, arguments, |message| {
                if let ("building", [id]) = message.parts() {
                    component = id.as_str().map(str::to_owned);
                }
                Ok(())
            });
            // Such a main method has usually printed its usage.
            outcome.map_err(|message| match message.ends_with("`args`?") {
                true => channel.connection.with_stderr(&message),
                false => message,
            })
        });
        described.map_err(|message| JvmError::Java { component, message })
    }
}
