//! What each [`Grouping`] becomes in a plan. The engine's router then does the picking.

use super::layout::Wiring;
use super::{KeyHash, Runtime};
use crate::topology::{CustomGrouping, Grouping};

/// How an edge picks among the tasks of its target. State belongs to the sending executor.
#[derive(Clone, Debug)]
pub(crate) enum Partitioner {
    /// Storm's default shuffle: even over the sender's worker first, then steered by queue load.
    /// Local-or-shuffle stays in that worker under any load, if it has a target there.
    LoadAware {
        stays_local: bool,
    },
    /// One random permutation, cycled; over the sender's worker alone if asked and possible.
    Shuffle {
        prefer_local: bool,
    },
    /// In task order from a random start: Flink's `REBALANCE`, and JStorm's shuffle.
    RoundRobin {
        prefer_local: bool,
    },
    /// Storm's none grouping.
    Random,
    /// By the hash of the values at these positions.
    Hash {
        key: Vec<usize>,
        hash: KeyHash,
    },
    PartialKey {
        key: Vec<usize>,
    },
    All,
    Global,
    /// To the task with the sender's index.
    Forward,
    Direct,
    Custom(CustomGrouping),
    /// Accepted at submission, but every emit throws this, as for a key field of another stream.
    Broken(String),
}

impl Partitioner {
    /// For the subscription `at`. Runtimes differ in their `hash` and in their `shuffle`, which is
    /// told whether the grouping prefers local tasks.
    pub(super) fn of(
        wiring: &Wiring,
        at: usize,
        hash: KeyHash,
        shuffle: impl Fn(bool) -> Self,
    ) -> Self {
        let subscription = &wiring.subscriptions[at];
        match (&subscription.grouping, wiring.key(at)) {
            (_, Err(field)) => Self::Broken(format!(
                "`{}` groups by `{field}`, which is not a field of stream `{}`",
                subscription.to, subscription.stream
            )),
            (Grouping::Shuffle, _) => shuffle(false),
            (Grouping::LocalOrShuffle, _) => shuffle(true),
            (Grouping::Fields(_), Ok(key)) if !key.is_empty() => Self::Hash { key, hash },
            (Grouping::Fields(_) | Grouping::Global, _) => Self::Global,
            (Grouping::All, _) => Self::All,
            (Grouping::None, _) => Self::Random,
            (Grouping::Direct, _) => Self::Direct,
            (Grouping::PartialKey(_), Ok(key)) => Self::PartialKey { key },
            (Grouping::Custom(custom), _) => Self::Custom(custom.clone()),
        }
    }

    /// Flink's name for it. `None` on Storm, and for what a translation refuses.
    pub(super) fn ship_strategy(&self, runtime: Runtime) -> Option<&'static str> {
        let is_sound = runtime == Runtime::Flink2;
        match self {
            _ if !runtime.is_flink() => None,
            Self::RoundRobin { .. } => Some("REBALANCE"),
            Self::Hash { .. } => Some("HASH"),
            Self::All => Some("BROADCAST"),
            Self::Global => Some("GLOBAL"),
            Self::Forward => Some("FORWARD"),
            Self::Random if is_sound => Some("SHUFFLE"),
            Self::PartialKey { .. } | Self::Direct if is_sound => Some("CUSTOM"),
            _ => None,
        }
    }
}
