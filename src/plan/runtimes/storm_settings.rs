//! Which of a component's own settings reach it on Storm.

use crate::topology::{Component, Config, Switches, keys};

/// Of Storm's own keys, those that an executor takes from its component.
const PER_COMPONENT: [&str; 16] = [
    "topology.debug",
    keys::MAX_SPOUT_PENDING,
    keys::MAX_TASK_PARALLELISM,
    keys::TICK_TUPLE_FREQ_SECS,
    "topology.transactional.id",
    "topology.sleep.spout.wait.strategy.time.ms",
    "topology.spout.wait.strategy",
    "topology.bolts.window.length.count",
    "topology.bolts.window.length.duration.ms",
    "topology.bolts.window.sliding.interval.count",
    "topology.bolts.window.sliding.interval.duration.ms",
    "topology.bolts.tuple.timestamp.max.lag.ms",
    "topology.bolts.message.id.field.name",
    "topology.bolts.late.tuple.stream",
    "topology.state.provider",
    "topology.state.provider.config",
];

/// All that was dropped before [`Switches::exact_component_settings`].
const FIRST_DROPPED: [&str; 6] = [
    keys::MESSAGE_TIMEOUT_SECS,
    keys::ENABLE_MESSAGE_TIMEOUTS,
    keys::ACKER_EXECUTORS,
    keys::WORKERS,
    keys::RECEIVE_BUFFER_SIZE,
    keys::DISABLE_LOAD_AWARE,
];

/// Whether a component that sets this key gets the topology's value all the same.
pub(crate) fn is_topology_wide(key: &str) -> bool {
    !PER_COMPONENT.contains(&key) && Config::is_storm_key(key)
}

/// The settings that a component is given.
pub(crate) fn component_config(
    component: &Component,
    topology_config: &Config,
    switches: Switches,
) -> Config {
    let is_dropped = |key| match switches.exact_component_settings {
        true => is_topology_wide(key),
        false => FIRST_DROPPED.contains(&key),
    };
    let mut config = topology_config.clone();
    for (key, value) in component.config.iter().filter(|(key, _)| !is_dropped(*key)) {
        config.set(key, value.clone());
    }
    config
}
