//! The DRPC server: every request, and what became of it.

use std::collections::{BTreeMap, BTreeSet};

use super::ServiceEvent;
use super::shared_map::SharedMap;

/// The JVM numbers the requests of its own clients from here. The other half is `DrpcServer.java`.
const FIRST_OF_CLIENTS: u64 = 1 << 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Drpc {
    requests: SharedMap<DrpcRequest>,
    /// Every function that is called or served, with the tasks that have served it.
    pub functions: BTreeMap<String, BTreeSet<usize>>,
    /// `drpc.request.timeout.secs`.
    pub timeout: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DrpcRequest {
    pub function: String,
    pub args: String,
    pub time: u64,
    /// The task that took it.
    pub task: Option<usize>,
    /// The result or the failure, and when that came.
    pub answer: Option<(Result<String, String>, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum DrpcOutcome {
    Waiting,
    Returned(String),
    Failed,
    TimedOut,
}

impl Default for Drpc {
    fn default() -> Self {
        Self { requests: SharedMap::default(), functions: BTreeMap::new(), timeout: 600_000_000 }
    }
}

impl DrpcOutcome {
    /// As scenarios and JSON name it.
    pub fn error(&self) -> Option<&'static str> {
        match self {
            Self::Failed => Some("failed"),
            Self::TimedOut => Some("timeout"),
            Self::Waiting | Self::Returned(_) => None,
        }
    }
}

impl Drpc {
    /// For a request of the scenario or of the user.
    pub fn next_id(&self) -> u64 {
        self.requests.rank(FIRST_OF_CLIENTS) + 1
    }

    pub fn request(&mut self, id: u64, function: &str, args: &str, time: u64) {
        self.functions.entry(function.to_owned()).or_default();
        let request = self.requests.entry(id, DrpcRequest::default);
        (request.function, request.args, request.time) = (function.into(), args.into(), time);
    }

    pub(super) fn fetch(&mut self, id: u64, task: usize) {
        self.requests.entry(id, DrpcRequest::default).task = Some(task);
    }

    pub(super) fn answer(&mut self, id: u64, result: &Result<String, String>, time: u64) {
        self.requests.entry(id, DrpcRequest::default).answer.get_or_insert((result.clone(), time));
    }

    /// Those that are still to come too.
    pub fn all(&self) -> impl Iterator<Item = &DrpcRequest> {
        self.requests.iter().map(|(_, request)| request)
    }

    /// The requests that have been made by `now`, oldest first.
    pub fn made(&self, now: u64) -> Vec<(&DrpcRequest, DrpcOutcome)> {
        let made = self.all().filter(|it| it.time <= now);
        let mut made = Vec::from_iter(made.map(|it| (it, self.outcome(it, now))));
        made.sort_by_key(|(request, _)| request.time);
        made
    }

    fn outcome(&self, request: &DrpcRequest, now: u64) -> DrpcOutcome {
        match &request.answer {
            Some((Ok(result), _)) => DrpcOutcome::Returned(result.clone()),
            Some((Err(_), _)) => DrpcOutcome::Failed,
            None if now >= request.time.saturating_add(self.timeout) => DrpcOutcome::TimedOut,
            None => DrpcOutcome::Waiting,
        }
    }

    pub(super) fn next_after(&self, now: u64) -> Option<u64> {
        let open = self.all().filter(|it| it.answer.is_none());
        let times = open.flat_map(|it| [it.time, it.time.saturating_add(self.timeout)]);
        times.filter(|&time| time > now).min()
    }

    pub(super) fn history(&self) -> impl Iterator<Item = ServiceEvent> {
        self.requests
            .iter()
            .flat_map(|(id, request)| {
                let DrpcRequest { function, args, time, task, answer } = request.clone();
                let fetched =
                    task.map(|task| ServiceEvent::Fetched { id, function: function.clone(), task });
                let answered = answer.map(|(result, time)| ServiceEvent::Answered {
                    id,
                    function: function.clone(),
                    result,
                    time,
                });
                [Some(ServiceEvent::Requested { id, function, args, time }), fetched, answered]
            })
            .flatten()
    }
}
