//! Messages from the cluster, and the two ways in which they spell values.

use std::io;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::ServeError;
use crate::cluster::typed_json;
use crate::components::framing::{FrameError, read_frame};
use crate::topology::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Storm,
    Flink,
}

impl Dialect {
    pub fn encode(self, value: &Value) -> Json {
        match self {
            Self::Storm => value.to_json(),
            Self::Flink => typed_json::encode(value),
        }
    }

    pub fn decode(self, json: &Json) -> Value {
        match self {
            Self::Storm => Value::from_json(json),
            Self::Flink => typed_json::decode(json),
        }
    }
}

/// A thread reads ahead, so that a bolt's timers fire while no message comes.
pub(super) struct Inbox(Receiver<Frame>);

type Frame = Result<Json, FrameError>;

impl Inbox {
    /// More than the Flink job sends between two of its reads, so the two never wait on each
    /// other. Beyond this, a slow bolt holds back Storm's sender.
    const CAPACITY: usize = 512;

    pub fn of_stdin() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(Self::CAPACITY);
        thread::spawn(move || {
            let mut input = io::stdin().lock();
            let mut frames = std::iter::from_fn(|| read_frame(&mut input).transpose());
            frames.try_for_each(|frame| sender.send(frame.map(|(message, _)| message)))
        });
        Self(receiver)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` once the cluster has closed the input.
    pub fn receive<T: DeserializeOwned>(&self) -> Result<Option<T>, ServeError> {
        self.0.recv().ok().map(parse).transpose()
    }

    /// The inner error says why no message came.
    pub fn receive_within<T: DeserializeOwned>(
        &self,
        timeout: Duration,
    ) -> Result<Result<T, RecvTimeoutError>, ServeError> {
        self.0.recv_timeout(timeout).map_or_else(|why| Ok(Err(why)), |frame| parse(frame).map(Ok))
    }
}

fn parse<T: DeserializeOwned>(frame: Frame) -> Result<T, ServeError> {
    let message = frame.map_err(|error| ServeError::Protocol(format!("the cluster {error}")))?;
    serde_json::from_value(message).map_err(|error| ServeError::Protocol(error.to_string()))
}
