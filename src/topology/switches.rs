//! Which changes of behaviour a run has, so that an older trace replays as it was recorded.

/// Rises whenever the same scenario and log would give another run. Every trace carries it.
pub(crate) const BEHAVIOUR_VERSION: u32 = 2;

/// The changes of behaviour since the first release. A run has all of them on, except the replay of
/// a trace, which has only those that its recording had.
///
/// To change a behaviour, raise [`BEHAVIOUR_VERSION`], add a switch that is on from the new
/// version, and keep the old code for when it is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Switches {
    pub version: u32,
    /// Data files lose the marks that joining files leaves in them, and those that would be
    /// misread are refused.
    pub strict_data_files: bool,
    /// `parse_json` and `to_json` in scripts follow JSON rather than Rhai's syntax, and a data file
    /// that is one JSON list of objects is rows.
    pub real_json: bool,
    /// `1.234` is refused in any table that leaves open whether it is thousands or a fraction.
    pub doubts_points: bool,
    /// `N/A` and the like do not make a column of numbers text.
    pub knows_missing_marks: bool,
    /// A tick joins the window of a bolt that does not handle ticks itself.
    pub ticks_join_windows: bool,
    /// A tick period of 0 means ticks without pause, or on JStorm one a second.
    pub ticks_at_period_zero: bool,
    /// Storm drops nearly all of its own keys from a component's settings, and JStorm none.
    pub exact_component_settings: bool,
    /// Storm's local-or-shuffle grouping avoids full queues also when there are several workers.
    pub load_aware_local_shuffle: bool,
    /// JStorm, and Storm if asked to, send their messages in batches.
    pub batches_emits: bool,
}

impl Switches {
    pub const CURRENT: Self = Self::of(BEHAVIOUR_VERSION);

    pub const fn of(version: u32) -> Self {
        Self {
            version,
            strict_data_files: version >= 1,
            real_json: version >= 2,
            doubts_points: version >= 2,
            knows_missing_marks: version >= 2,
            ticks_join_windows: version >= 2,
            ticks_at_period_zero: version >= 2,
            exact_component_settings: version >= 2,
            load_aware_local_shuffle: version >= 2,
            batches_emits: version >= 2,
        }
    }
}

impl Default for Switches {
    fn default() -> Self {
        Self::CURRENT
    }
}
