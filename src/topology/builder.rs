//! Building a topology from Rust, in the manner of Storm's `TopologyBuilder`.

use std::sync::Arc;
use std::time::Duration;

use super::{
    Bolt, Capabilities, Component, Config, DEFAULT_STREAM, Factory, Grouping, Input,
    InvalidTopology, Latency, Spout, Stream, Topology, Value,
};

/// Collects the streams that a component declares.
#[derive(Debug, Default)]
pub struct OutputFieldsDeclarer {
    pub(crate) streams: Vec<Stream>,
}

impl OutputFieldsDeclarer {
    /// Declares the default stream.
    pub fn declare(&mut self, fields: &[&str]) {
        self.declare_stream(DEFAULT_STREAM, fields);
    }

    /// Declares a named stream.
    pub fn declare_stream(&mut self, stream: &str, fields: &[&str]) {
        self.add(stream, fields, false);
    }

    /// Declares a stream whose tuples name the task that they go to.
    pub fn declare_direct_stream(&mut self, stream: &str, fields: &[&str]) {
        self.add(stream, fields, true);
    }

    fn add(&mut self, stream: &str, fields: &[&str], direct: bool) {
        let fields = fields.iter().map(|&field| field.to_owned()).collect();
        self.streams.push(Stream { id: stream.to_owned(), fields, direct });
    }
}

/// Assembles a [`Topology`]. The [crate's front page](crate) has an example.
#[derive(Debug, Default)]
pub struct TopologyBuilder {
    components: Vec<Component>,
}

impl TopologyBuilder {
    /// A builder without components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a spout. `factory` makes one instance for each task, and one to ask for its streams.
    pub fn set_spout<S: Spout + 'static>(
        &mut self,
        id: &str,
        factory: impl Fn() -> S + Send + Sync + 'static,
        parallelism: usize,
    ) -> SpoutDeclarer<'_> {
        let (sample, mut declarer) = (factory(), OutputFieldsDeclarer::default());
        sample.declare_output_fields(&mut declarer);
        let component = Component::new(id, Factory::Spout(Arc::new(move || Box::new(factory()))));
        let capabilities = Capabilities::of_rust(sample.snapshot().is_some());
        SpoutDeclarer(self.add(Component { capabilities, parallelism, ..component }, declarer))
    }

    /// Adds a bolt. `factory` makes one instance for each task, and one to ask for its streams.
    pub fn set_bolt<B: Bolt + 'static>(
        &mut self,
        id: &str,
        factory: impl Fn() -> B + Send + Sync + 'static,
        parallelism: usize,
    ) -> BoltDeclarer<'_> {
        let (sample, mut declarer) = (factory(), OutputFieldsDeclarer::default());
        sample.declare_output_fields(&mut declarer);
        let component = Component::new(id, Factory::Bolt(Arc::new(move || Box::new(factory()))));
        let capabilities = Capabilities::of_rust(sample.snapshot().is_some());
        BoltDeclarer(self.add(Component { capabilities, parallelism, ..component }, declarer))
    }

    fn add(&mut self, component: Component, declarer: OutputFieldsDeclarer) -> &mut Component {
        let (streams, behaviour) = (declarer.streams, "Rust".to_owned());
        self.components.push_mut(Component { streams, behaviour, ..component })
    }

    /// Checks the topology by Storm's rules and reports every mistake at once.
    pub fn create_topology(self, name: &str, config: Config) -> Result<Topology, InvalidTopology> {
        let topology = Topology { name: name.to_owned(), config, components: self.components };
        let errors = topology.validate();
        if errors.is_empty() { Ok(topology) } else { Err(InvalidTopology { errors }) }
    }
}

macro_rules! methods_of_both_declarers {
    () => {
        /// Sets the number of tasks, which is otherwise the parallelism hint.
        pub fn set_num_tasks(self, tasks: usize) -> Self {
            self.0.tasks = Some(tasks);
            self
        }

        /// Overrides a setting for this component.
        pub fn add_configuration(self, key: &str, value: impl Into<Value>) -> Self {
            self.0.config.set(key, value);
            self
        }

        /// Makes each call take this long on the run's clock.
        pub fn set_latency(self, latency: Duration) -> Self {
            self.0.latency = Some(Latency { min: latency, max: latency });
            self
        }
    };
}

/// Further settings of a spout.
#[derive(Debug)]
pub struct SpoutDeclarer<'a>(&'a mut Component);

impl SpoutDeclarer<'_> {
    methods_of_both_declarers!();
}

/// The inputs and further settings of a bolt.
#[derive(Debug)]
pub struct BoltDeclarer<'a>(&'a mut Component);

impl BoltDeclarer<'_> {
    /// Subscribes to any stream of a component, with any grouping.
    pub fn grouping(self, component: &str, stream: &str, grouping: Grouping) -> Self {
        self.0.inputs.push(Input { from: component.into(), stream: stream.into(), grouping });
        self
    }

    /// Subscribes to a component's default stream with a shuffle grouping.
    pub fn shuffle_grouping(self, component: &str) -> Self {
        self.grouping(component, DEFAULT_STREAM, Grouping::Shuffle)
    }

    /// Subscribes to a component's default stream with a fields grouping.
    pub fn fields_grouping(self, component: &str, fields: &[&str]) -> Self {
        self.grouping(component, DEFAULT_STREAM, Grouping::fields(fields.iter().copied()))
    }

    /// Lets each task have this many calls under way at once, as with a thread pool of its own.
    pub fn set_concurrency(self, calls: usize) -> Self {
        self.0.concurrency = calls.max(1);
        self
    }

    methods_of_both_declarers!();
}
