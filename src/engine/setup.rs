//! What a run is given besides its plan: faults, a seed, and when to end.

use std::sync::Arc;
use std::time::Duration;

use super::Fault;
use crate::services::Services;
use crate::topology::DebuggerWait;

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
    /// As they are before the run.
    pub services: Services,
    /// Decides shuffles, latency ranges and chance faults, on both drivers.
    pub seed: u64,
    /// Whether the seed also decides the date and the order of threads in hosted code.
    pub is_seeded: bool,
    /// Ends the run with status `until`.
    pub until: Bound,
    /// Ends the run with status `limit`.
    pub limit: Bound,
    pub digest: bool,
    pub answers: Answers,
    /// How long outside programs must be silent before the clock may jump.
    pub settle: Duration,
    /// Gives Java a JVM of its own, which a Java debugger can attach to.
    pub java_debugger: Option<Arc<DebuggerWait>>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            faults: Vec::new(),
            services: Services::default(),
            seed: 0,
            is_seeded: true,
            until: Bound::default(),
            limit: Bound::default(),
            digest: false,
            answers: Answers::Unrecorded,
            settle: Duration::from_secs(1),
            java_debugger: None,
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
    /// Repeatable code runs, and must say what the log holds. The log speaks for any other.
    Verified,
}
