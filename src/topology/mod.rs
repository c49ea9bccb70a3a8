//! What a topology is made of: values, streams, groupings, components and their validation.

mod batch;
mod builder;
mod capabilities;
mod collector;
mod component;
mod config;
mod context;
mod coordination;
mod finding;
mod grouping;
mod hosted;
pub(crate) mod index;
mod model;
mod opaque;
mod record;
mod recovery;
mod short_text;
mod switches;
mod text;
mod tuple;
mod validate;
mod value;
mod values;

pub(crate) use batch::{Batch, BatchOutput, GatheredEmit, GatheredStream, Gatherer};
pub use builder::{BoltDeclarer, OutputFieldsDeclarer, SpoutDeclarer, TopologyBuilder};
pub(crate) use capabilities::Capabilities;
pub(crate) use collector::{Emit, Host, Signal};
pub use collector::{LogLevel, OutputCollector, SpoutOutputCollector};
pub(crate) use component::Predicate;
pub use component::{Bolt, ComponentError, ComponentResult, Spout};
pub use config::Config;
pub(crate) use config::keys;
pub(crate) use context::{ComponentContext, Place, Subscription, TaskTables, WakeupFlag};
pub use context::{Metric, TopologyContext, UnsupportedCall};
pub(crate) use coordination::{
    CHECKPOINT_SPOUT, CHECKPOINT_STREAM, is_coordination, is_of_trident,
};
pub(crate) use finding::FindingCode;
pub use finding::{Finding, Severity};
pub(crate) use grouping::CustomGrouping;
pub use grouping::{CustomStreamGrouping, Grouping};
pub(crate) use hosted::{
    Calls, DebuggerWait, Hosted, HostedTask, RunContext, Supply, ThreadStatus,
};
pub use model::Topology;
pub(crate) use model::{Component, Factory, Input, Latency, Stream};
pub(crate) use opaque::{Handle, Opaque};
pub(crate) use recovery::{Guarantee, Recovery, SavedState};
pub(crate) use switches::{BEHAVIOUR_VERSION, Switches};
pub use text::Text;
pub(crate) use tuple::{
    Address, Anchor, Anchors, Lineage, RootId, SYSTEM_COMPONENT, SYSTEM_TASK, StreamSchema,
    TICK_STREAM, TupleId,
};
pub use tuple::{DEFAULT_STREAM, TaskId, Tuple, TupleError};
pub use validate::InvalidTopology;
pub(crate) use validate::{MAX_TASKS, TopologyError};
pub use value::Value;
pub(crate) use value::{java_list_hash, java_string_hash};
pub(crate) use values::Values;
