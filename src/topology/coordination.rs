//! The components and streams that Storm's own builders add, for checkpoints and for Trident.

use super::{Component, Topology};

pub(crate) const CHECKPOINT_SPOUT: &str = "$checkpointspout";
pub(crate) const CHECKPOINT_STREAM: &str = "$checkpoint";
const BATCH_COORDINATOR: &str = "$mastercoord-";
const SPOUT_COORDINATOR: &str = "$spoutcoord-";
/// Tells the next bolt how many tuples of a batch it was sent.
const COUNT_STREAM: &str = "$coord-";
/// The same for a `CoordinatedBolt`, such as those of a linear DRPC topology.
const BATCH_BOLT_COUNT_STREAM: &str = "org.apache.storm.coordination.CoordinatedBolt/coord-stream";

/// Whether a stream of hosted code carries no data, but runs beside each that does.
pub(crate) fn is_coordination(stream: &str) -> bool {
    stream == CHECKPOINT_STREAM || stream.starts_with(COUNT_STREAM)
}

/// Whether Trident made the component with this id and these streams.
pub(crate) fn is_of_trident<'a>(id: &str, mut streams: impl Iterator<Item = &'a str>) -> bool {
    id.starts_with(BATCH_COORDINATOR)
        || id.starts_with(SPOUT_COORDINATOR)
        || streams.any(|stream| stream.starts_with(COUNT_STREAM))
}

impl Component {
    /// Whether it is a spout that drives checkpoints or batches, and so never runs dry.
    pub fn is_coordinator(&self) -> bool {
        self.capabilities.is_hosted
            && (self.id == CHECKPOINT_SPOUT || self.id.starts_with(BATCH_COORDINATOR))
    }

    pub fn is_of_trident(&self) -> bool {
        self.capabilities.is_hosted
            && is_of_trident(&self.id, self.streams.iter().map(|it| &*it.id))
    }

    /// Whether Storm, rather than the user, declared and wired, or tracks, this stream of it.
    pub fn is_storms_stream(&self, stream: &str) -> bool {
        // The Streams API marks the end of each window on a stream that only some of its bolts read.
        let is_added = stream == CHECKPOINT_STREAM || stream.ends_with("__punctuation");
        // A batch bolt cannot anchor. The count that follows its batch is tracked instead.
        let is_batch_bolt = self.streams.iter().any(|it| it.id == BATCH_BOLT_COUNT_STREAM);
        self.capabilities.is_hosted && (is_added || is_batch_bolt) || self.is_of_trident()
    }
}

impl Topology {
    pub(crate) fn has_checkpoints(&self) -> bool {
        self.components.iter().any(|it| it.is_coordinator() && it.id == CHECKPOINT_SPOUT)
    }
}
