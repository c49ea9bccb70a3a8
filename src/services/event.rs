//! What changes a service.

use std::sync::Arc;

use super::Reader;

pub(crate) type Bytes = Arc<[u8]>;

/// A Kafka record, without its place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    /// In milliseconds since 1970. Without one, it is the time at which the record came.
    pub timestamp: Option<i64>,
    pub headers: Vec<Header>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    pub key: String,
    pub value: Option<Bytes>,
}

/// A task is named by its position in the plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ServiceEvent {
    /// `is_on_demand` if a client merely named a topic that did not exist.
    TopicCreated {
        topic: String,
        partitions: usize,
        is_on_demand: bool,
    },
    /// Without a task, the user added it.
    Produced {
        topic: String,
        partition: usize,
        offset: u64,
        record: Record,
        task: Option<usize>,
    },
    Committed {
        topic: String,
        partition: usize,
        group: String,
        offset: u64,
        metadata: String,
    },
    /// A consumer has taken a partition, moved in it, or left it.
    Positioned {
        topic: String,
        partition: usize,
        reader: Reader,
    },
    /// The spout's next emit stands for this record.
    Emitting {
        topic: String,
        partition: usize,
        group: String,
        offset: u64,
    },
    Outage {
        topic: String,
        until: u64,
    },
    Requested {
        id: u64,
        function: String,
        args: String,
        time: u64,
    },
    /// A spout has begun to ask for the requests of a function.
    Serving {
        function: String,
        task: usize,
    },
    /// A spout has taken a request.
    Fetched {
        id: u64,
        function: String,
        task: usize,
    },
    /// A request has its result, or has been failed with a message.
    Answered {
        id: u64,
        function: String,
        result: Result<String, String>,
        time: u64,
    },
}

/// What a fault or the user does to a service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ServiceInput {
    Produce {
        topic: String,
        record: Record,
    },
    /// A span of zero ends an outage.
    Outage {
        topic: String,
        span: u64,
    },
    Request {
        function: String,
        args: String,
    },
}

/// A part of a service that is drawn and inspected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ServiceName {
    Topic(String),
    Function(String),
}

impl ServiceEvent {
    pub fn subject(&self) -> ServiceName {
        match self {
            Self::TopicCreated { topic, .. }
            | Self::Produced { topic, .. }
            | Self::Committed { topic, .. }
            | Self::Positioned { topic, .. }
            | Self::Emitting { topic, .. }
            | Self::Outage { topic, .. } => ServiceName::Topic(topic.clone()),
            Self::Serving { function, .. }
            | Self::Requested { function, .. }
            | Self::Fetched { function, .. }
            | Self::Answered { function, .. } => ServiceName::Function(function.clone()),
        }
    }
}
