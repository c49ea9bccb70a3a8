//! A topology's shape and behaviours as data, from which any machine can rebuild one component.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::components::{Behaviour, blank_bolt, blank_spout};
use crate::scenario::{Scenario, grouping_named};
use crate::topology::{Component, Config, Input, Stream, Topology};

pub(super) const FILE_NAME: &str = "components.bin";
/// Opens the file. The encoding does not describe itself, so only the same version can read it.
const HEADER: &str = concat!("stormglass ", env!("CARGO_PKG_VERSION"), " components\n");

/// The configuration is not part of it: the cluster delivers that.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ShippedTopology {
    name: String,
    pub settle: Duration,
    pub components: Vec<ShippedComponent>,
    /// The files that lose their permission to be executed in a jar.
    pub executables: Vec<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ShippedComponent {
    pub id: String,
    /// A Java component has none.
    pub behaviour: Option<Behaviour>,
    is_spout: bool,
    /// Each stream's id and fields, and whether it is direct.
    streams: Vec<(String, Vec<String>, bool)>,
    /// Each input's component and stream, and its grouping's name and key.
    inputs: Vec<(String, String, String, Vec<String>)>,
}

impl ShippedTopology {
    pub fn of(scenario: &Scenario) -> Self {
        let stream = |it: &Stream| (it.id.clone(), it.fields.clone(), it.direct);
        let input = |Input { from, stream, grouping }: &Input| {
            (from.clone(), stream.clone(), grouping.name().into(), grouping.key_fields().to_vec())
        };
        let shipped = |component: &Component| ShippedComponent {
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
        let stream = |(id, fields, direct)| Stream { id, fields, direct };
        // The cluster does the routing, so a grouping only tells a component about its neighbours.
        let input =
            |(from, stream, kind, key)| Input { from, stream, grouping: grouping_named(kind, key) };
        let component = |shipped: &ShippedComponent| Component {
            streams: shipped.streams.iter().cloned().map(stream).collect(),
            inputs: shipped.inputs.iter().cloned().map(input).collect(),
            ..if shipped.is_spout { blank_spout(&shipped.id) } else { blank_bolt(&shipped.id) }
        };
        let components = self.components.iter().map(component).collect();
        Topology { name: self.name.clone(), config: Config::new(), components }
    }
}
