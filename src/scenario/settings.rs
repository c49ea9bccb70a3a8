//! Storm's settings: the well-known ones are checked, and all others pass through.

use super::reader::{number_in, whole_number_in};
use super::{Mistake, Node, Pair, Reader, normalize};
use crate::topology::{Config, MAX_TASKS, Value, keys};

#[derive(Clone, Copy, Debug)]
pub(super) enum Setting {
    /// A whole number within these bounds.
    Whole(u64, u64),
    /// At least this many.
    Seconds(f64),
    Flag,
}

const POSITIVE: Setting = Setting::Whole(1, i32::MAX as u64);
const TASKS: Setting = Setting::Whole(1, MAX_TASKS as u64);

/// The settings that change a simulation.
pub(super) const WELL_KNOWN: &[(&str, Setting)] = &[
    (keys::MAX_SPOUT_PENDING, Setting::Whole(0, i32::MAX as u64)),
    (keys::MESSAGE_TIMEOUT_SECS, Setting::Seconds(0.001)),
    (keys::ENABLE_MESSAGE_TIMEOUTS, Setting::Flag),
    (keys::TICK_TUPLE_FREQ_SECS, Setting::Seconds(0.0)),
    (keys::ACKER_EXECUTORS, Setting::Whole(0, MAX_TASKS as u64)),
    (keys::WORKERS, TASKS),
    (keys::MAX_TASK_PARALLELISM, POSITIVE),
    (keys::RECEIVE_BUFFER_SIZE, POSITIVE),
    ("topology.tasks", TASKS),
    ("topology.eventlogger.executors", Setting::Whole(0, MAX_TASKS as u64)),
    ("topology.disable.loadaware.messaging", Setting::Flag),
    ("topology.subprocess.timeout.secs", Setting::Seconds(0.001)),
    ("topology.tick.tuple.freq.ms", POSITIVE),
    ("topology.ctrl.buffer.size", POSITIVE),
    ("spout.single.thread", Setting::Flag),
    ("spout.pending.full.sleep", Setting::Flag),
    ("spout.delay.run", Setting::Whole(0, i32::MAX as u64)),
    ("task.batch.tuple", Setting::Flag),
];

/// These too change a simulation. Scenarios may hold anything under them, so a slip only warns.
const JSTORM_BATCHING: [&str; 2] = ["task.msg.batch.size", "task.msg.batch.flush.interval.millis"];

pub(super) fn well_known(key: &str) -> Option<&'static (&'static str, Setting)> {
    WELL_KNOWN.iter().find(|(name, _)| *name == key)
}

impl Reader {
    pub fn settings(&mut self, pair: Pair<'_>) -> Option<Config> {
        let mut config = Config::new();
        for pair in self.map(pair)? {
            let value = match well_known(pair.name) {
                Some(&(_, setting)) if !pair.node.is_null() => self.setting(pair, setting),
                _ => self.value(pair),
            };
            if let Some(value) = value {
                config.set(pair.name, value);
            }
        }
        Some(config)
    }

    fn setting(&mut self, pair: Pair<'_>, setting: Setting) -> Option<Value> {
        let number = number_in(pair.node);
        let whole = number.filter(|number| number.fract() == 0.0).map(|number| number as i64);
        match setting {
            Setting::Flag => self.flag(pair).map(Value::Bool),
            Setting::Whole(least, most) => {
                let fitting = whole.filter(|whole| (least as i64..=most as i64).contains(whole));
                let wanted = || pair.wants(&format!("a whole number from {least} to {most}"));
                fitting.map(Value::integer).or_else(|| self.refuse(wanted()))
            }
            Setting::Seconds(least) => {
                let fitting = number.filter(|it| (least..=f64::from(i32::MAX)).contains(it));
                let wanted = format!("a number of seconds from {least} up, without a unit");
                let seconds = fitting.or_else(|| self.refuse(pair.wants(&wanted)))?;
                Some(whole.map_or(Value::Double(seconds), Value::integer))
            }
        }
    }
}

/// The keys of `config` that Storm would ignore, although they look like well-known ones.
pub(super) fn misspellings(config: &Node) -> Vec<Mistake> {
    let check = |Pair { name, key, node }: Pair<'_>| {
        let meant = well_known_like(name).or_else(|| nested_setting(name, node))?;
        let mistake = Mistake::new(key, format!("Storm has no setting `{name}`"));
        Some(mistake.help(format!("did you mean `{meant}`?")))
    };
    config.entries().filter_map(check).collect()
}

/// A near miss of a setting that is not well known, and so may as well be the user's own.
pub(super) fn likely_misspelling(Pair { name, key, .. }: Pair<'_>) -> Option<Mistake> {
    let is_known = Config::is_storm_key(name) || JSTORM_BATCHING.contains(&name);
    if is_known || well_known(name).is_some() || well_known_like(name).is_some() {
        return None;
    }
    let wrong = normalize(name);
    let known = Config::storm_keys().filter(|it| it.starts_with("topology."));
    let is_near = |right: &&str| {
        name.len().abs_diff(right.len()) < 8 && strsim::osa_distance(&wrong, &normalize(right)) <= 1
    };
    let meant = known.chain(JSTORM_BATCHING).find(is_near)?;
    let mistake = Mistake::new(key, format!("Storm has no setting `{name}`"));
    Some(mistake.help(format!("did you mean `{meant}`?")))
}

/// A value of JStorm's batching that the simulation cannot use.
pub(super) fn unusable_value(pair: Pair<'_>) -> Option<Mistake> {
    let is_set = JSTORM_BATCHING.contains(&pair.name) && !pair.node.is_null();
    (is_set && whole_number_in(pair.node).is_none())
        .then(|| pair.wants("a whole number").help("change it, or remove it to get the default"))
}

fn well_known_like(key: &str) -> Option<&'static str> {
    if key.len() > 60 || well_known(key).is_some() {
        return None;
    }
    let wrong = normalize(key);
    let distance = |&(name, _): &(&'static str, _)| {
        // Short names are near many words that are somebody's own setting.
        let allowed = if name.len() > 20 { 2 } else { usize::from(name.starts_with("topology.")) };
        let stem = name.strip_suffix(".secs").unwrap_or(name);
        let other_unit = ["", ".ms", ".seconds"].iter().any(|unit| key == format!("{stem}{unit}"));
        let distance = strsim::osa_distance(&wrong, &normalize(name));
        (distance <= allowed || (other_unit && stem != name)).then_some((distance, name))
    };
    WELL_KNOWN.iter().filter_map(distance).min().map(|(_, name)| name)
}

/// Storm does not flatten `topology: {workers: 2}`.
fn nested_setting(path: &str, value: &Node) -> Option<&'static str> {
    value.entries().find_map(|Pair { name, node, .. }| {
        let path = format!("{path}.{name}");
        well_known(&path).map(|known| known.0).or_else(|| nested_setting(&path, node))
    })
}
