//! Every key that Flux knows, with the type of the Java property that it sets.

use crate::scenario::keys::Shape::{self, Any, Choice, Flag, List, Map, Text, Whole};
use crate::scenario::keys::{Key, Table};

macro_rules! keys {
    ($($($name:literal)+ => $shape:expr),*) => { &[$($(Key($name, $shape, "")),+),*] };
}

pub(super) const GROUPINGS: [&str; 8] =
    ["SHUFFLE", "FIELDS", "ALL", "GLOBAL", "NONE", "DIRECT", "LOCAL_OR_SHUFFLE", "CUSTOM"];

static ID: &[Key] = keys!("id" => Text);
static OBJECT: &[Key] = keys!(
    "className" "factory" => Text,
    "constructorArgs" "factoryArgs" => List(&Any),
    "properties" => List(&Shape::Table(&PROPERTY)),
    "configMethods" => List(&Shape::Table(&METHOD))
);
static SIZES: &[Key] =
    keys!("parallelism" "numTasks" "onHeapMemoryLoad" "offHeapMemoryLoad" "cpuLoad" => Whole(0));
static SECTIONS: &[Key] = keys!(
    "name" => Text,
    "config" => Map(&Any),
    "includes" => List(&Shape::Table(&INCLUDE)),
    "components" "workerHooks" => List(&Shape::Table(&COMPONENT)),
    "spouts" "bolts" => List(&Shape::Table(&VERTEX)),
    "streams" => List(&Shape::Table(&STREAM)),
    "topologySource" => Shape::Table(&SOURCE)
);
static GROUPING_KEYS: &[Key] = keys!(
    "type" => Choice(|| GROUPINGS.to_vec()),
    "streamId" => Text,
    "args" => List(&Text),
    "customClass" => Shape::Table(&CUSTOM_CLASS)
);

pub(super) static TOPOLOGY: Table = Table::new("a Flux file", &[SECTIONS]);
static INCLUDE: Table =
    Table::new("an include", &[keys!("file" => Text, "resource" "override" => Flag)]);
static COMPONENT: Table = Table::new("a component", &[ID, OBJECT]);
static VERTEX: Table = Table::new("a spout or bolt", &[ID, SIZES, OBJECT]);
static SOURCE: Table = Table::new("a topology source", &[keys!("methodName" => Text), OBJECT]);
static CUSTOM_CLASS: Table = Table::new("a custom class", &[OBJECT]);
static METHOD: Table =
    Table::new("a config method", &[keys!("name" => Text, "args" => List(&Any))]);
static PROPERTY: Table = Table::new("a property", &[keys!("name" "ref" => Text, "value" => Any)]);
static STREAM: Table = Table::new(
    "a stream",
    &[keys!("name" "from" "to" => Text, "grouping" => Shape::Table(&GROUPING))],
);
static GROUPING: Table = Table::new("a grouping", &[GROUPING_KEYS]);
