//! A topology's shape and behaviours as data, from which any machine can rebuild one component.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::components::{Behaviour, blank_bolt, blank_spout};
use crate::scenario::Scenario;
use crate::topology::{Component, Config, Grouping, Input, Stream, Topology};

pub(super) const FILE_NAME: &str = "components.bin";
/// Opens the file. The encoding does not describe itself, so only the same version can read it.
const HEADER: &str = concat!("stormglass ", env!("CARGO_PKG_VERSION"), " components\n");

/// The configuration is not part of it: the cluster delivers that.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Shipment {
    name: String,
    pub settle: Duration,
    pub components: Vec<Shipped>,
    /// The files that lose their permission to be executed in a jar.
    pub executables: Vec<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Shipped {
    pub id: String,
    /// A Java component has none.
    pub behaviour: Option<Behaviour>,
    is_spout: bool,
    streams: Vec<ShippedStream>,
    inputs: Vec<ShippedInput>,
}

#[derive(Debug, Serialize, Deserialize)]
struct ShippedStream {
    id: String,
    fields: Vec<String>,
    direct: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct ShippedInput {
    from: String,
    stream: String,
    grouping: String,
    key: Vec<String>,
}

impl Shipment {
    pub fn of(scenario: &Scenario) -> Self {
        let stream = |it: &Stream| ShippedStream {
            id: it.id.clone(),
            fields: it.fields.clone(),
            direct: it.direct,
        };
        let input = |input: &Input| ShippedInput {
            from: input.from.clone(),
            stream: input.stream.clone(),
            grouping: input.grouping.name().to_owned(),
            key: input.grouping.key_fields().to_vec(),
        };
        let shipped = |component: &Component| Shipped {
            id: component.id.clone(),
            behaviour: scenario.behaviours.get(&component.id).cloned(),
            is_spout: component.is_spout(),
            streams: component.streams.iter().map(stream).collect(),
            inputs: component.inputs.iter().map(input).collect(),
        };
        Self {
            name: scenario.topology.name.clone(),
            settle: scenario.settle,
            components: scenario.topology.components.iter().map(shipped).collect(),
            executables: Vec::new(),
        }
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        postcard::to_extend(self, HEADER.as_bytes().to_vec()).map_err(io::Error::other)
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        let other_version = || io::Error::other("another version of stormglass wrote it");
        let body = bytes.strip_prefix(HEADER.as_bytes()).ok_or_else(other_version)?;
        postcard::from_bytes(body).map_err(|_| io::Error::other("it is damaged"))
    }

    /// The topology, with blank components.
    pub fn topology(&self) -> Topology {
        let components = self.components.iter().map(Shipped::component).collect();
        Topology { name: self.name.clone(), config: Config::new(), components }
    }
}

impl Shipped {
    fn component(&self) -> Component {
        let stream = |it: &ShippedStream| Stream {
            id: it.id.clone(),
            fields: it.fields.clone(),
            direct: it.direct,
        };
        let input = |it: &ShippedInput| Input {
            from: it.from.clone(),
            stream: it.stream.clone(),
            grouping: it.grouping(),
        };
        Component {
            streams: self.streams.iter().map(stream).collect(),
            inputs: self.inputs.iter().map(input).collect(),
            ..if self.is_spout { blank_spout(&self.id) } else { blank_bolt(&self.id) }
        }
    }
}

impl ShippedInput {
    /// The cluster does the routing, so this only tells a component about its neighbours.
    fn grouping(&self) -> Grouping {
        let known = [
            Grouping::Fields(self.key.clone()),
            Grouping::PartialKey(self.key.clone()),
            Grouping::All,
            Grouping::Global,
            Grouping::None,
            Grouping::Direct,
            Grouping::LocalOrShuffle,
        ];
        known.into_iter().find(|it| it.name() == self.grouping).unwrap_or(Grouping::Shuffle)
    }
}
