//! A window's settings, under Storm's own configuration keys.

use std::time::Duration;

use crate::components::{BehaviourError, Extent, Window};
use crate::topology::{Component, Config, Stream, Value, keys};

const LENGTH_COUNT: &str = "topology.bolts.window.length.count";
const LENGTH_MS: &str = "topology.bolts.window.length.duration.ms";
const SLIDE_COUNT: &str = "topology.bolts.window.sliding.interval.count";
const SLIDE_MS: &str = "topology.bolts.window.sliding.interval.duration.ms";
const LAG_MS: &str = "topology.bolts.tuple.timestamp.max.lag.ms";
const WATERMARK_MS: &str = "topology.bolts.watermark.event.interval.ms";
const LATE_STREAM: &str = "topology.bolts.late.tuple.stream";

/// Storm keeps counts and milliseconds in a Java `int`.
const LARGEST: i64 = i32::MAX as i64;

/// A number of tuples or of milliseconds, at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Span {
    Count(i64),
    Millis(i64),
}

/// Storm's slide, unless one is set.
impl Default for Span {
    fn default() -> Self {
        Self::Count(1)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    pub length: Span,
    pub slide: Span,
    pub lag_ms: i64,
    pub watermark_ms: i64,
    pub late_stream: Option<String>,
}

impl Settings {
    /// `None` if no length is set.
    pub fn read(config: &Config) -> Option<Self> {
        let number = |key| config.count(key).map(|number| number.min(LARGEST as usize) as i64);
        let positive = |key| number(key).filter(|&number| number > 0);
        let span = |count, ms| positive(count).map(Span::Count).or(positive(ms).map(Span::Millis));
        Some(Self {
            length: span(LENGTH_COUNT, LENGTH_MS)?,
            slide: span(SLIDE_COUNT, SLIDE_MS).unwrap_or_default(),
            lag_ms: number(LAG_MS).unwrap_or(0),
            watermark_ms: positive(WATERMARK_MS).unwrap_or(1000),
            late_stream: config.get(LATE_STREAM).and_then(Value::as_str).map(str::to_owned),
        })
    }
}

/// A window that Storm refuses to prepare, since its tuples could not be acked in time.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OversizedWindow {
    #[error(
        "the window's length and slide add up to {span:?}, more than `{}` ({timeout:?})",
        keys::MESSAGE_TIMEOUT_SECS
    )]
    Time { span: Duration, timeout: Duration },
    #[error(
        "the window's length and slide add up to {tuples} tuples, more than `{}` ({pending})",
        keys::MAX_SPOUT_PENDING
    )]
    Count { tuples: usize, pending: usize },
}

impl OversizedWindow {
    /// Judges the settings that a bolt is given. `None` also if they hold no window.
    pub fn of(config: &Config) -> Option<Self> {
        let Settings { length, slide, .. } = Settings::read(config)?;
        let (mut tuples, mut span) = (0, Duration::ZERO);
        for part in [length, slide] {
            match part {
                Span::Count(count) => tuples += count as usize,
                Span::Millis(ms) => span += Duration::from_millis(ms as u64),
            }
        }
        let timeout = config.seconds(keys::MESSAGE_TIMEOUT_SECS).unwrap_or(Duration::from_secs(30));
        if span > timeout && config.flag(keys::ENABLE_MESSAGE_TIMEOUTS) != Some(false) {
            return Some(Self::Time { span, timeout });
        }
        let pending = config.count(keys::MAX_SPOUT_PENDING).filter(|&pending| tuples > pending)?;
        Some(Self::Count { tuples, pending })
    }
}

pub(crate) fn window_rejection(config: &Config) -> Option<String> {
    OversizedWindow::of(config).map(|it| it.to_string())
}

/// Whether these settings give a window's length.
pub(crate) fn has_window(config: &Config) -> bool {
    Settings::read(config).is_some()
}

/// Writes a window into its bolt's configuration and declares its late stream, as Storm does.
pub(super) fn configure(window: &Window, bolt: &mut Component) -> Result<(), BehaviourError> {
    let spans = [
        ("length", Some(window.length), LENGTH_COUNT, LENGTH_MS),
        ("slide", window.slide, SLIDE_COUNT, SLIDE_MS),
    ];
    for (name, extent, count_key, ms_key) in spans {
        let (key, number, unit) = match extent {
            Some(Extent::Count(count)) => (count_key, count as u128, "tuples"),
            Some(Extent::Time(time)) => (ms_key, time.as_millis(), "ms"),
            None => continue,
        };
        let Ok(number @ 1..) = i32::try_from(number) else {
            let message = format!("the {name} must be from 1 to {LARGEST} {unit}");
            return Err(BehaviourError::at(&["window", name], message));
        };
        bolt.config.set(key, number);
    }
    let of_event_time =
        [window.lag.map(|_| "lag"), window.late_stream.as_ref().map(|_| "late_stream")];
    if let (None, Some(key)) = (&window.timestamp, of_event_time.into_iter().flatten().next()) {
        return Err(BehaviourError::at(&["window", key], format!("`{key}` needs event time"))
            .help("name the field that holds it in milliseconds, as in `timestamp: time`"));
    }
    if let Some(lag) = window.lag {
        bolt.config.set(LAG_MS, i32::try_from(lag.as_millis()).unwrap_or(i32::MAX));
    }
    if let Some(id) = &window.late_stream {
        bolt.config.set(LATE_STREAM, id.as_str());
        if bolt.stream(id).is_none() {
            let fields = vec!["late_tuple".to_owned()];
            bolt.streams.push(Stream { id: id.clone(), fields, direct: false });
        }
    }
    Ok(())
}
