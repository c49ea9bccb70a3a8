//! Something that a user should know about a topology or a run.

use serde::{Deserialize, Serialize};

use super::Values;

/// How serious a finding is. An error fails a test; a warning does with `--deny`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs, reason = "the usual levels")]
#[non_exhaustive]
pub enum Severity {
    Note,
    Warning,
    Error,
}

macro_rules! finding_codes {
    ($($severity:ident: $($variant:ident $(($source:ident))?),+;)+) => {
        /// The kinds of finding. Scenarios and JSON name them in kebab case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub(crate) enum FindingCode {
            $($($variant,)+)+
        }

        impl FindingCode {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            pub fn needs_run(self) -> bool {
                match self { $($(Self::$variant => !stringify!($($source)?).is_empty(),)+)+ }
            }

            /// `flink-refused` and `flink-grouping-lost` rise to errors on their own runtime.
            pub fn usual_severity(self) -> Severity {
                match self { $($(Self::$variant)|+ => Severity::$severity,)+ }
            }
        }
    };
}

// `(run)` marks those that only a run can raise.
finding_codes! {
    Error: UnackedTuple(run), DoubleAck(run), AckBeforeEmit(run), LostMessage(run),
        EndlessReplay(run), QueueDeadlock(run), ComponentError(run), WindowExceedsTimeout,
        UnserializableValue(run), ChangedAfterEmit(run), BlockedForever(run),
        CheckpointExceedsTimeout(run);
    Warning: UnanchoredEmit(run), NoSubscriber, DuplicateDelivery(run), TimeoutInQueue(run),
        LateTick, LateTimeout, BatchStarved(run), KeySkew(run), ShuffleSkew(run),
        PendingOvershoot(run), PendingIneffective, Cycle, BoltWithoutInput, MissingInclude,
        UnresolvedPlaceholder, AssumedBehaviour, UnknownKey, DuplicateDefinition,
        NeverExercised(run), BadEmit, InvalidSetting, NotRepeatable(run), StaticNotShipped(run),
        BlockingSpout(run), MissingMessageId(run), WindowRepeats(run), StateNotDurable(run),
        JoinKeysDiffer;
    Note: FlinkRefused, FlinkGroupingLost, FlinkNoAcks, FlinkNoTicks, FlinkStateLost,
        FlinkAsyncEmit, FlinkSourceTaskLost, FlinkBottleneck, FlinkConfigLost, FlinkKeysMove,
        IgnoredSetting;
}

impl FindingCode {
    /// Whether it tells what changes on Flink.
    pub fn is_about_flink(self) -> bool {
        (Self::FlinkRefused..=Self::FlinkKeysMove).contains(&self)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn from_name(name: &str) -> Option<Self> {
        name.parse().ok()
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
    /// For `unacked-tuple`, the values of the message that it names.
    #[serde(skip)]
    pub(crate) row: Option<Values>,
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
            row: None,
        }
    }

    /// The kind of finding, such as `unacked-tuple`.
    pub fn code(&self) -> &'static str {
        self.code.name()
    }
}
