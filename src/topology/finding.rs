//! Something that a user should know about a topology or a run.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How serious a finding is. An error fails a test; a warning does with `--deny`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the usual levels")]
#[non_exhaustive]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

macro_rules! finding_codes {
    ($($severity:ident: $($variant:ident $name:literal),+;)+) => {
        /// The kinds of finding, under the names that scenarios and JSON use.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub(crate) enum FindingCode {
            $($(#[serde(rename = $name)] $variant,)+)+
        }

        impl FindingCode {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            /// `flink-refused` and `flink-grouping-lost` rise to errors on their own runtime.
            pub fn usual_severity(self) -> Severity {
                match self { $($(Self::$variant)|+ => Severity::$severity,)+ }
            }
        }
    };
}

finding_codes! {
    Error: UnackedTuple "unacked-tuple", DoubleAck "double-ack", AckBeforeEmit "ack-before-emit",
        LostMessage "lost-message", EndlessReplay "endless-replay", QueueDeadlock "queue-deadlock",
        ComponentError "component-error", WindowExceedsTimeout "window-exceeds-timeout";
    Warning: UnanchoredEmit "unanchored-emit", NoSubscriber "no-subscriber",
        DuplicateDelivery "duplicate-delivery", TimeoutInQueue "timeout-in-queue",
        LateTick "late-tick", LateTimeout "late-timeout", BatchStarved "batch-starved",
        KeySkew "key-skew", ShuffleSkew "shuffle-skew", PendingOvershoot "pending-overshoot",
        PendingIneffective "pending-ineffective", Cycle "cycle",
        BoltWithoutInput "bolt-without-input", MissingInclude "missing-include",
        UnresolvedPlaceholder "unresolved-placeholder", AssumedBehaviour "assumed-behaviour",
        UnknownKey "unknown-key", DuplicateDefinition "duplicate-definition";
    Note: FlinkRefused "flink-refused", FlinkGroupingLost "flink-grouping-lost",
        FlinkNoAcks "flink-no-acks", FlinkNoTicks "flink-no-ticks",
        FlinkStateLost "flink-state-lost", FlinkAsyncEmit "flink-async-emit",
        FlinkSourceTaskLost "flink-source-task-lost", FlinkBottleneck "flink-bottleneck",
        FlinkKeysMove "flink-keys-move";
}

impl FindingCode {
    /// Whether it tells what changes on Flink.
    pub fn is_about_flink(self) -> bool {
        (Self::FlinkRefused..=Self::FlinkKeysMove).contains(&self)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

impl fmt::Display for FindingCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// A problem, or a difference between runtimes, with its cause and remedy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub(crate) code: FindingCode,
    /// How serious it is.
    pub severity: Severity,
    /// The component at fault; empty if it concerns the whole topology.
    pub component: String,
    /// What happened, in this run's own numbers.
    pub message: String,
    /// How to mend it.
    pub remedy: String,
    /// How often it happened.
    pub count: u64,
    /// The step that first caused it, if it comes from a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    /// The finding of which this one is a mere symptom.
    #[serde(skip)]
    pub(crate) cause: Option<FindingCode>,
}

impl Finding {
    pub(crate) fn new(
        code: FindingCode,
        component: impl Into<String>,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            code,
            severity: code.usual_severity(),
            component: component.into(),
            message: message.into(),
            remedy: remedy.into(),
            count: 1,
            step: None,
            cause: None,
        }
    }

    /// The kind of finding, such as `unacked-tuple`.
    pub fn code(&self) -> &'static str {
        self.code.name()
    }
}
