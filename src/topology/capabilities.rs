//! What the engine may assume of a component or a custom grouping.

/// Each is asked for on its own. For example, code may be repeatable without being copyable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Capabilities {
    /// It offers `snapshot`, so a checkpoint holds a working copy of it.
    pub is_copyable: bool,
    /// The same inputs, times and seed give the same outputs, so running it again reaches its past.
    pub is_repeatable: bool,
    /// It knows no time but the run's and acts only when called, so the clock may jump.
    pub is_on_run_clock: bool,
    /// A trace holds all that it takes to construct it again.
    pub is_part_of_trace: bool,
    /// It is [`Hosted`](super::Hosted): its calls can block, and are best made many at a time.
    pub is_hosted: bool,
}

impl Capabilities {
    /// Scripts and built-ins.
    pub const ALL: Self = Self {
        is_copyable: true,
        is_repeatable: true,
        is_on_run_clock: true,
        is_part_of_trace: true,
        is_hosted: false,
    };

    /// Until it reaches for the real world, which it then tells the engine.
    pub const JAVA: Self =
        Self { is_repeatable: true, is_on_run_clock: true, is_hosted: true, ..Self::NONE };

    /// Another process, which lives by the wall clock and may speak between calls.
    pub const NONE: Self = Self {
        is_copyable: false,
        is_repeatable: false,
        is_on_run_clock: false,
        is_part_of_trace: false,
        is_hosted: false,
    };

    /// The traits ask Rust code to be repeatable, but not to offer `snapshot`.
    pub fn of_rust(offers_snapshot: bool) -> Self {
        Self { is_copyable: offers_snapshot, is_part_of_trace: offers_snapshot, ..Self::ALL }
    }

    /// Whether a replay, from a checkpoint or a trace, may be without the code, so that the log
    /// must hold what it did.
    pub fn needs_answers(self) -> bool {
        !(self.is_copyable && self.is_repeatable && self.is_part_of_trace)
    }
}
