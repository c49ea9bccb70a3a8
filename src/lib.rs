//! A simulator and debugger for Apache Storm topologies and their Flink translations.
//!
//! The `stormglass` command opens scenario files. This library runs them too ([`Scenario`]), and
//! runs topologies written in Rust: implement [`Spout`] and [`Bolt`], wire them with a
//! [`TopologyBuilder`], and hand the result to a [`Simulation`].
//!
//! ```
//! use std::collections::HashMap;
//!
//! use stormglass::{
//!     Bolt, ComponentResult, Config, OutputCollector, OutputFieldsDeclarer, Runtime, Simulation,
//!     Spout, SpoutOutputCollector, Status, TopologyBuilder, Tuple, values,
//! };
//!
//! struct Sentences(Vec<&'static str>);
//!
//! impl Spout for Sentences {
//!     fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
//!         declarer.declare(&["sentence"]);
//!     }
//!
//!     fn next_tuple(&mut self, collector: &mut SpoutOutputCollector) -> ComponentResult {
//!         match self.0.pop() {
//!             Some(sentence) => collector.emit_with_id(sentence, values![sentence]),
//!             None => collector.done(),
//!         }
//!         Ok(())
//!     }
//! }
//!
//! struct Split;
//!
//! impl Bolt for Split {
//!     fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
//!         declarer.declare(&["word"]);
//!     }
//!
//!     fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
//!         for word in input.string("sentence")?.split(' ') {
//!             collector.emit(input, values![word]);
//!         }
//!         collector.ack(input);
//!         Ok(())
//!     }
//! }
//!
//! #[derive(Default)]
//! struct Count(HashMap<String, i32>);
//!
//! impl Bolt for Count {
//!     fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
//!         declarer.declare(&["word", "count"]);
//!     }
//!
//!     fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
//!         let word = input.string("word")?;
//!         let count = self.0.entry(word.to_owned()).or_default();
//!         *count += 1;
//!         collector.emit(input, values![word, *count]);
//!         collector.ack(input);
//!         Ok(())
//!     }
//! }
//!
//! struct Sink;
//!
//! impl Bolt for Sink {
//!     fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
//!         collector.ack(input);
//!         Ok(())
//!     }
//! }
//!
//! let mut builder = TopologyBuilder::new();
//! builder.set_spout("source", || Sentences(vec!["my dog has fleas", "the dog ate"]), 1);
//! builder.set_bolt("tokenizer", || Split, 2).shuffle_grouping("source");
//! builder.set_bolt("counter", Count::default, 2).fields_grouping("tokenizer", &["word"]);
//! builder.set_bolt("sink", || Sink, 1).shuffle_grouping("counter");
//! let topology = builder.create_topology("word-count", Config::new())?;
//!
//! for runtime in [Runtime::Storm, Runtime::Flink] {
//!     let report = Simulation::new(topology.clone()).runtime(runtime).collect("sink").run()?;
//!     assert_eq!(report.status, Status::Drained);
//!     assert!(report.received("sink").iter().any(|tuple| tuple.values == values!["dog", 2]));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod capacity;
mod cli;
mod cluster;
mod components;
mod debugger;
mod diff;
mod engine;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod memory;
mod migrate;
mod plan;
mod runner;
mod scenario;
mod services;
mod suite;
mod topology;
mod trace;
mod tui;

pub use analysis::{ComponentReport, ReceivedTuple, Report, TaskReport};
#[doc(hidden)]
pub use cli::main as cli_main;
pub use components::{
    BoltWrapper, FlinkRecord, NullTerminatingSpout, SpoutWrapper, TupleWindow, WindowedBolt,
    WindowedBoltExecutor,
};
pub use engine::Status;
pub use plan::Runtime;
pub use runner::{Simulation, SimulationError};
pub use scenario::{Scenario, ScenarioError};
pub use topology::{
    Bolt, BoltDeclarer, ComponentError, ComponentResult, Config, CustomStreamGrouping,
    DEFAULT_STREAM, Finding, Grouping, InvalidTopology, LogLevel, Metric, OutputCollector,
    OutputFieldsDeclarer, Severity, Spout, SpoutDeclarer, SpoutOutputCollector, TaskId, Text,
    Topology, TopologyBuilder, TopologyContext, Tuple, TupleError, UnsupportedCall, Value,
};
