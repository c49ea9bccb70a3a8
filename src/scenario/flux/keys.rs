//! Every key that Flux knows.

use crate::scenario::keys::{Key, Shape, Table};

macro_rules! keys {
    ($($name:literal)*) => { &[$(Key($name, Shape::Any, "")),*] };
}

static OBJECT_KEYS: &[Key] =
    keys!("className" "constructorArgs" "factory" "factoryArgs" "properties" "configMethods");
static TOPOLOGY_KEYS: &[Key] = keys!("name" "config" "includes" "components" "spouts" "bolts" "streams"
    "topologySource" "workerHooks");
static VERTEX_KEYS: &[Key] =
    keys!("id" "parallelism" "numTasks" "onHeapMemoryLoad" "offHeapMemoryLoad" "cpuLoad");

pub(super) static TOPOLOGY: Table = Table::new("a Flux file", &[TOPOLOGY_KEYS]);
pub(super) static INCLUDE: Table = Table::new("an include", &[keys!("file" "resource" "override")]);
pub(super) static COMPONENT: Table = Table::new("a component", &[keys!("id"), OBJECT_KEYS]);
pub(super) static VERTEX: Table = Table::new("a spout or bolt", &[VERTEX_KEYS, OBJECT_KEYS]);
pub(super) static METHOD: Table = Table::new("a config method", &[keys!("name" "args")]);
pub(super) static PROPERTY: Table = Table::new("a property", &[keys!("name" "value" "ref")]);
pub(super) static STREAM: Table = Table::new("a stream", &[keys!("name" "from" "to" "grouping")]);
pub(super) static GROUPING: Table =
    Table::new("a grouping", &[keys!("type" "streamId" "args" "customClass")]);
