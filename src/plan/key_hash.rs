//! Which task gets a key, by each runtime's own arithmetic.

use std::fmt;

use itertools::Itertools;

use super::{Diagram, Runtime};
use crate::topology::{Grouping, TaskId, Value};

/// Flink has no more key groups than this, so no operator has more subtasks.
pub(super) const MAX_KEY_GROUPS: usize = 32_768;
const MIN_KEY_GROUPS: usize = 128;

/// Whose rule places a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyHash {
    Storm,
    JStorm,
    Flink,
}

/// How one key was placed. Its `Display` is the arithmetic on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub rule: KeyHash,
    pub key: Vec<Value>,
    /// The hash of the whole key.
    pub hash: i32,
    /// Flink's further steps.
    pub key_group: Option<KeyGroup>,
    pub tasks: usize,
    /// The index of the task or subtask; `None` where the runtime throws.
    pub index: Option<usize>,
}

/// Flink places a key in one of a fixed number of groups, and gives each subtask a range of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyGroup {
    pub murmur: u32,
    pub group: usize,
    /// The operator's maximum parallelism.
    pub groups: usize,
}

impl Runtime {
    pub(crate) fn key_hash(self) -> KeyHash {
        match self {
            Self::Storm => KeyHash::Storm,
            Self::JStorm => KeyHash::JStorm,
            Self::Flink | Self::Flink2 => KeyHash::Flink,
        }
    }
}

impl KeyHash {
    /// The index of the task that gets this key, or `None` where the runtime throws.
    #[inline(always)]
    pub fn place(self, values: &[Value], key: &[usize], tasks: usize) -> Option<usize> {
        if self == Self::JStorm && matches!(key, &[only] if matches!(values[only], Value::Null)) {
            return None;
        }
        if tasks == 1 {
            return Some(0);
        }
        Some(self.index(self.hash(values, key), tasks))
    }

    /// [`place`](Self::place) for a key of one value that is not null, given its Java hash.
    #[inline(always)]
    pub fn place_one(self, value_hash: i32, tasks: usize) -> usize {
        self.index(self.hash_of_one(value_hash), tasks)
    }

    #[inline(always)]
    fn index(self, hash: i32, tasks: usize) -> usize {
        match self {
            Self::Storm if tasks & (tasks - 1) == 0 => hash as usize & (tasks - 1),
            Self::Storm => hash.rem_euclid(tasks as i32) as usize,
            Self::JStorm => (hash.unsigned_abs() % tasks as u32) as usize,
            Self::Flink => KeyGroup::of(hash, tasks).subtask(tasks),
        }
    }

    /// [`place`](Self::place), with every step kept.
    pub fn explain(self, values: &[Value], key: &[usize], tasks: usize) -> Placement {
        let hash = self.hash(values, key);
        let key_group = (self == Self::Flink).then(|| KeyGroup::of(hash, tasks));
        let index = self.place(values, key, tasks);
        let key = key.iter().map(|&at| values[at].clone()).collect();
        Placement { rule: self, key, hash, key_group, tasks, index }
    }

    /// Storm hashes a list, which starts from 1. A Flink tuple and JStorm's bare value do not.
    #[inline(always)]
    fn hash(self, values: &[Value], key: &[usize]) -> i32 {
        let extend =
            |hash: i32, &at: &usize| hash.wrapping_mul(31).wrapping_add(values[at].java_hash());
        match key {
            &[only] => self.hash_of_one(values[only].java_hash()),
            _ => key.iter().fold(i32::from(self != Self::Flink), extend),
        }
    }

    #[inline(always)]
    fn hash_of_one(self, value_hash: i32) -> i32 {
        value_hash.wrapping_add(if self == Self::Storm { 31 } else { 0 })
    }
}

impl KeyGroup {
    #[inline]
    fn of(hash: i32, subtasks: usize) -> Self {
        let groups =
            (subtasks + subtasks / 2).next_power_of_two().clamp(MIN_KEY_GROUPS, MAX_KEY_GROUPS);
        let murmur = murmur(hash);
        Self { murmur, group: murmur as usize & (groups - 1), groups }
    }

    #[inline]
    fn subtask(self, subtasks: usize) -> usize {
        (self.group * subtasks) >> self.groups.trailing_zeros()
    }
}

/// MurmurHash3 of one four-byte block, made non-negative as Flink does.
#[inline]
fn murmur(block: i32) -> u32 {
    let mut bits =
        (block as u32).wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    bits = bits.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64) ^ 4;
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    ((bits ^ (bits >> 16)) as i32).checked_abs().unwrap_or(0) as u32
}

impl fmt::Display for Placement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { hash, tasks, .. } = self;
        write!(out, "({}) → ", self.key.iter().join(", "))?;
        let Some(index) = self.index else {
            return out.write_str("JStorm throws on a null key");
        };
        let value_hashes = self.key.iter().map(Value::java_hash).collect_vec();
        if value_hashes != [*hash] {
            write!(out, "hashCode {value_hashes:?} → ")?;
        }
        write!(out, "hash {hash} → ")?;
        match self.key_group {
            Some(KeyGroup { murmur, group, groups }) => write!(
                out,
                "murmur {murmur} → key group {group} of {groups} → subtask {index} of {tasks}"
            ),
            None if self.rule == KeyHash::JStorm => {
                write!(out, "abs(hash % {tasks}) → task index {index}")
            }
            None => write!(out, "floorMod(hash, {tasks}) → task index {index}"),
        }
    }
}

/// The task that gets a key. Its `Display` is the whole calculation on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum KeyDestination {
    /// `task` is `None` where the runtime throws.
    Keyed { working: Placement, task: Option<TaskId> },
    /// Flink's layer merges the bolt's inputs first, and then deals them to these subtasks in turn.
    Anywhere { subtasks: usize },
}

impl Diagram {
    /// Where this runtime would send a tuple with these values over a Storm edge. `None` unless
    /// the edge has a fields grouping whose key is among the values.
    pub fn key_destination(&self, subscription: usize, values: &[Value]) -> Option<KeyDestination> {
        let edge = &self.subscriptions[subscription];
        let Grouping::Fields(names) = &edge.grouping else { return None };
        let fields =
            self.tables.component_to_stream_to_fields.get(&edge.from)?.get(&edge.stream)?;
        let position = |name| fields.iter().take(values.len()).position(|field| field == name);
        let key: Vec<usize> = names.iter().map(position).collect::<Option<_>>()?;
        if key.is_empty() {
            return None;
        }
        let tasks = self.tables.component_to_sorted_tasks.get(&edge.to)?;
        // A bolt's subscriptions lie side by side.
        let neighbours = [subscription.wrapping_sub(1), subscription + 1];
        let neighbours = neighbours.map(|at| self.subscriptions.get(at));
        let is_merged = neighbours.into_iter().flatten().any(|it| it.to == edge.to);
        if self.runtime == Runtime::Flink && is_merged && tasks.len() > 1 {
            return Some(KeyDestination::Anywhere { subtasks: tasks.len() });
        }
        let working = self.runtime.key_hash().explain(values, &key, tasks.len());
        Some(KeyDestination::Keyed { task: working.index.map(|index| tasks[index]), working })
    }
}

impl fmt::Display for KeyDestination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyed { working, task: Some(task) } => write!(out, "{working} → task {task}"),
            Self::Keyed { working, task: None } => write!(out, "{working}"),
            Self::Anywhere { subtasks } => {
                write!(out, "any of {subtasks} subtasks, in turn: the key is lost behind the merge")
            }
        }
    }
}
