//! Lays a scenario's own entries over an imported topology.

use super::keys;
use super::yaml::Node;

/// Removes a component's behaviour and the keys that go with it.
pub(super) fn remove_behaviour(component: &mut Node) {
    let companions = keys::COMPANIONS.iter().flat_map(|(names, _)| names.iter());
    for key in keys::BEHAVIOURS.iter().chain(companions) {
        component.remove(key);
    }
}
