//! What a run is given besides its plan: faults, a seed, and when to end.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::topology::Predicate;

/// Microseconds since the run began, or a span of them.
pub(crate) type Micros = u64;

/// A time that never comes.
pub(super) const NEVER: Micros = Micros::MAX;

/// Far beyond any run, yet small enough that sums of such spans cannot overflow.
pub(super) const LONGEST_SPAN: Micros = 1 << 56;

pub(crate) fn micros(duration: Duration) -> Micros {
    Micros::try_from(duration.as_micros()).map_or(LONGEST_SPAN, |span| span.min(LONGEST_SPAN))
}

/// The inputs of a run. A replay needs the same `faults`, `seed` and `digest`.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub faults: Vec<Fault>,
    /// Decides shuffles, latency ranges and chance faults, on both drivers.
    pub seed: u64,
    /// Ends the run with status `until`.
    pub until: Bound,
    /// Ends the run with status `limit`.
    pub limit: Bound,
    pub digest: bool,
    pub answers: Answers,
    /// How long outside programs must be silent before the clock may jump.
    pub settle: Duration,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            faults: Vec::new(),
            seed: 0,
            until: Bound::default(),
            limit: Bound::default(),
            digest: false,
            answers: Answers::Unrecorded,
            settle: Duration::from_secs(1),
        }
    }
}

/// A point in a run; whichever comes first counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bound {
    pub time: Option<Duration>,
    pub steps: Option<u64>,
}

/// What becomes of the answers of code that is not repeatable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answers {
    /// The code runs, and the log cannot be replayed.
    Unrecorded,
    /// The code runs, and the log holds what it said.
    Recorded,
    /// The code is never constructed; the log speaks for it.
    Replayed,
}

/// A mishap that a scenario plans. All of its triggers must hold.
#[derive(Clone, Default)]
pub(crate) struct Fault {
    /// A component's id.
    pub at: String,
    /// Only this task, by index; `nth` and `every` then count its inputs alone.
    pub task: Option<usize>,
    pub action: FaultAction,
    /// How long a delay, deactivation or crash lasts. For the other actions, with `time`: how
    /// long inputs are hit, rather than only the first.
    pub duration: Option<Duration>,
    /// Counts a bolt's inputs, or a spout's emits, from 1.
    pub nth: Option<u64>,
    pub every: Option<u64>,
    pub chance: Option<f64>,
    pub when: Option<Arc<dyn Predicate>>,
    pub time: Option<Duration>,
}

impl fmt::Debug for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {}", self.action.name(), self.at)
    }
}

impl Fault {
    /// A fault without triggers: one that acts on tuples hits them all, any other fires at once.
    pub fn new(at: impl Into<String>, action: FaultAction) -> Self {
        Self { at: at.into(), action, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum FaultAction {
    /// Bolts only: fails the tuple without running the bolt.
    #[default]
    Fail,
    /// Bolts only: loses the tuple on the way in.
    Drop,
    /// Bolts only: runs the bolt and loses its ack.
    SkipAck,
    Delay,
    /// Spouts only.
    Deactivate,
    Crash,
}

impl FaultAction {
    pub const ALL: [Self; 6] =
        [Self::Fail, Self::Drop, Self::SkipAck, Self::Delay, Self::Deactivate, Self::Crash];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn acts_on_tuple(self) -> bool {
        matches!(self, Self::Fail | Self::Drop | Self::SkipAck)
    }
}
