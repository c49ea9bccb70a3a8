//! A simulator and debugger for Apache Storm topologies and their Flink translations.

mod analysis;
mod cli;
mod cluster;
mod components;
mod debugger;
mod engine;
mod plan;
mod scenario;
mod topology;
mod trace;
mod tui;

#[doc(hidden)]
pub use cli::main as cli_main;
pub use engine::Status;
pub use plan::Runtime;
pub use scenario::{Scenario, ScenarioError};
pub use topology::{
    Bolt, BoltDeclarer, ComponentError, ComponentResult, Config, CustomStreamGrouping,
    DEFAULT_STREAM, Finding, Grouping, InvalidTopology, LogLevel, Metric, OutputCollector,
    OutputFieldsDeclarer, Severity, Spout, SpoutDeclarer, SpoutOutputCollector, TaskId, Topology,
    TopologyBuilder, TopologyContext, Tuple, TupleError, UnsupportedCall, Value,
};
