//! A component's part of a Flink checkpoint, as JSON that the job keeps without reading it.

use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::calls::Delivery;
use super::host::ShellHost;
use super::{Result, ServeError};
use crate::cluster::typed_json;
use crate::topology::{ComponentError, Host, SavedState, Tuple, Value};

#[derive(Deserialize, Serialize)]
pub(super) struct Saved {
    /// The component's clock goes on from here, so that a paced spout keeps its pace.
    pub clock: Duration,
    value: Json,
    /// The inputs that `value` refers to. The job does not deliver those with an id again.
    tuples: Vec<Delivery>,
    /// A spout's messages, which this very checkpoint covers.
    message_ids: Vec<Json>,
}

impl Saved {
    /// Answers the job's request for a checkpoint. The acks of `owed` are still to be made.
    pub fn send(
        state: Result<Option<SavedState>, ComponentError>,
        owed: &[Value],
        host: &mut ShellHost,
    ) -> Result {
        let unfit =
            |why| ServeError::Component(format!("its state cannot be checkpointed: {why}").into());
        let saved = state.map_err(unfit)?.map(|state| Self::of(&state, owed, host));
        host.send(&json!({"command": "sync", "saved": saved}));
        Ok(host.flush()?)
    }

    fn of(state: &SavedState, owed: &[Value], host: &ShellHost) -> Self {
        let delivery = |tuple: &Tuple| Delivery {
            id: host.open_input(&tuple.lineage).cloned(),
            comp: Some(tuple.source_component().to_owned()),
            stream: tuple.source_stream().to_owned(),
            task: tuple.source_task(),
            tuple: tuple.values().iter().map(typed_json::encode).collect(),
        };
        let pending = host.pending.iter().filter(|_| state.awaits_acks);
        let pending = pending.sorted_by_key(|(number, _)| *number).map(|(_, id)| id);
        Self {
            clock: host.now(),
            value: typed_json::encode(&state.value),
            tuples: state.tuples.iter().map(delivery).collect(),
            message_ids: owed.iter().chain(pending).map(typed_json::encode).collect(),
        }
    }

    /// The state, with the tuples that `input` makes, and the message ids that are to be acked.
    pub fn restore(
        self,
        input: impl FnMut(Delivery) -> Option<Tuple>,
    ) -> Result<(SavedState, Vec<Value>)> {
        let changed = || {
            ServeError::Component(
                "its state holds tuples of a stream that it no longer reads".into(),
            )
        };
        let tuples =
            self.tuples.into_iter().map(input).collect::<Option<_>>().ok_or_else(changed)?;
        let state = SavedState { tuples, ..typed_json::decode(&self.value).into() };
        Ok((state, self.message_ids.iter().map(typed_json::decode).collect()))
    }
}
