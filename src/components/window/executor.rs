//! Decides when a window fires, on processing time and on event time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use super::bolt::{UnhandledTick, WindowedBolt};
use super::queue::{Queue, Trigger};
use super::settings::{Settings, Span, window_rejection};
use crate::components::state;
use crate::memory::tuple_bytes;
use crate::topology::{
    Bolt, ComponentError, ComponentResult, Host, Lineage, OutputCollector, OutputFieldsDeclarer,
    SavedState, Signal, TopologyContext, Tuple, Value,
};

const NO_LENGTH: &str = "window length is not specified: `topology.bolts.window.length.count` or \
    `.duration.ms` must reach the bolt, and Flink's Storm layer delivers no component's settings";

const TICKS_JOIN: &str = "as on Storm, a tick joins the window like any other tuple: set the tick \
    period only on the bolts that need it, or give this one an `on_tick`";

/// Far beyond any date, yet safe to add and subtract.
const LATEST_MS: i64 = 1 << 60;
/// So many firings in one call take minutes. A timestamp in the wrong unit asks for far more.
const MAX_REPEATS: i64 = 100_000_000;

/// Runs a [`WindowedBolt`] as an ordinary bolt, and acks each tuple when it leaves the window.
///
/// The window comes from the bolt's configuration, under Storm's `topology.bolts.*` keys.
#[derive(Clone)]
pub struct WindowedBoltExecutor<B> {
    bolt: B,
    pub(super) timestamp_field: Option<String>,
    windows: Option<Windows>,
}

#[derive(Clone, Default)]
struct Windows {
    settings: Settings,
    queue: Queue,
    context: TopologyContext,
    started_ms: i64,
    /// When the timer fires; it is armed only while there is work, or the run would never end.
    armed_ms: Option<i64>,
    /// Ticks never stop, so the run is not asked to wait for a window that holds nothing else. The
    /// next arrival fires it.
    is_awaited: bool,
    has_had_ticks: bool,
    /// When the last tuple arrived that was not a tick.
    last_data_ms: Option<i64>,
    since_trigger: i64,
    /// The last millisecond of the last window.
    last_ms: Option<i64>,
    /// The tuples in the last window.
    shown: usize,
    /// The latest event time on each input stream. Empty on processing time.
    latest_ms: BTreeMap<usize, i64>,
    watermark_ms: i64,
    next_end_ms: i64,
    /// For a slide in time, the event time of each tuple that no window has reached yet.
    unreached_ms: BinaryHeap<Reverse<i64>>,
}

impl<B: WindowedBolt> WindowedBoltExecutor<B> {
    /// Wraps a bolt.
    pub fn new(bolt: B) -> Self {
        Self { bolt, timestamp_field: None, windows: None }
    }
}

fn millis(collector: &OutputCollector<'_>) -> i64 {
    collector.now().as_millis() as i64
}

/// A tick has none of a stream's fields, which is the likely cause of an error that involves one.
fn blame_tick(error: ComponentError, involves_tick: bool) -> ComponentError {
    if involves_tick { format!("{error}\n{TICKS_JOIN}").into() } else { error }
}

/// A window of so many tuples never empties, so it fires at every slide of a gap in event time.
fn check_gap(from_ms: i64, to_ms: i64, slide_ms: i64) -> Result<(), String> {
    if (to_ms - from_ms) / slide_ms <= MAX_REPEATS {
        return Ok(());
    }
    Err(format!(
        "event time jumps from {from_ms} to {to_ms} ms, so the same window would fire more than \
         {MAX_REPEATS} times: give every timestamp in milliseconds, or lengthen the slide"
    ))
}

impl<B: WindowedBolt + 'static> Bolt for WindowedBoltExecutor<B> {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        self.bolt.declare_output_fields(declarer);
    }

    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.bolt.prepare(context)?;
        let settings = Settings::read(context.config()).ok_or(NO_LENGTH)?;
        if let Some(rejection) = window_rejection(context.config()) {
            return Err(rejection.into());
        }
        let (queue, context) = (Queue::new(settings.length), context.clone());
        self.windows = Some(Windows { settings, queue, context, ..Windows::default() });
        Ok(())
    }

    fn start(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.windows.as_mut().ok_or(NO_LENGTH)?.started_ms = millis(collector);
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        let windows = self.windows.as_mut().ok_or(NO_LENGTH)?;
        if input.is_tick() {
            match self.bolt.on_tick(input, collector) {
                Err(error) if error.is::<UnhandledTick>() => {}
                handled => return handled,
            }
            if !windows.context.shared.switches.ticks_join_windows {
                return Ok(());
            }
            windows.has_had_ticks = true;
        }
        while !windows.is_awaited && windows.fire_if_due(&mut self.bolt, collector)? {}
        let time = match &self.timestamp_field {
            Some(field) => input.integer(field).map(Some).map_err(Into::into),
            None => self.bolt.timestamp(input),
        };
        match time.map_err(|error| blame_tick(error, input.is_tick()))? {
            Some(time) => windows.add_event(input, time.clamp(-LATEST_MS, LATEST_MS), collector),
            None => windows.add(input, &mut self.bolt, collector)?,
        }
        windows.arm(millis(collector), collector);
        Ok(())
    }

    fn on_timer(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        // A wakeup also leads here, at any time.
        self.windows.as_mut().ok_or(NO_LENGTH)?.fire_if_due(&mut self.bolt, collector).map(drop)
    }

    fn cleanup(&mut self) {
        self.bolt.cleanup();
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        let (timestamp_field, windows) = (self.timestamp_field.clone(), self.windows.clone());
        Some(Box::new(Self { bolt: self.bolt.snapshot()?, timestamp_field, windows }))
    }

    /// The window's tuples are unacked, so they come again, even those that the state also holds.
    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        let mut saved = self.bolt.save()?;
        saved.iter_mut().flat_map(|it| &mut it.tuples).for_each(|it| it.lineage = Lineage::NONE);
        Ok(saved)
    }

    fn restore(&mut self, state: &SavedState) {
        self.bolt.restore(state);
    }

    fn held_bytes(&self) -> u64 {
        let tuples = self.windows.iter().flat_map(|windows| windows.queue.tuples());
        tuple_bytes(tuples.map(Tuple::values)) + self.bolt.held_bytes()
    }

    fn state(&self) -> Option<Value> {
        let windows = self.windows.as_ref()?;
        let mut entries = vec![("window", state::tuples(windows.queue.tuples()))];
        if !windows.latest_ms.is_empty() {
            entries.push(("watermark", state::number(windows.watermark_ms)));
        }
        Some(state::map(entries.into_iter().chain(self.bolt.state().map(|it| ("state", it)))))
    }
}

impl Windows {
    fn hold(&mut self, input: &Tuple, time_ms: i64, collector: &mut OutputCollector<'_>) {
        self.queue.push(input, time_ms);
        if !input.is_tick() {
            self.last_data_ms = Some(millis(collector));
            collector.signal(Signal::HeldInWindow(input.lineage.clone()));
        }
    }

    /// Arms the timer for its first period after `after_ms`, if that would do anything.
    fn arm(&mut self, after_ms: i64, collector: &mut OutputCollector<'_>) {
        let period = match self.settings.slide {
            _ if self.is_awaited => return,
            _ if self.next_watermark() > self.watermark_ms => self.settings.watermark_ms,
            Span::Millis(slide) if self.latest_ms.is_empty() && self.queue.has_work() => slide,
            _ => return,
        };
        let previous_ms = after_ms - (after_ms - self.started_ms).rem_euclid(period);
        let due_ms = *self.armed_ms.get_or_insert(previous_ms + period);
        let stay_ms = if let Span::Millis(length) = self.settings.length { length } else { 0 };
        let holds_data = self.last_data_ms.is_some_and(|time| previous_ms <= time + stay_ms);
        self.is_awaited = holds_data || !self.has_had_ticks;
        if self.is_awaited {
            collector.wake_at(Duration::from_millis(due_ms as u64));
        }
    }

    /// Does what the timer is armed for, and returns whether its time had come.
    fn fire_if_due(
        &mut self,
        bolt: &mut impl WindowedBolt,
        collector: &mut OutputCollector<'_>,
    ) -> Result<bool, ComponentError> {
        let due = self.armed_ms.take_if(|due_ms| *due_ms <= millis(collector));
        let Some(due_ms) = due else { return Ok(false) };
        self.is_awaited = false;
        if self.latest_ms.is_empty() {
            let trigger =
                Trigger { last_ms: due_ms - 1, lag_ms: None, candidates: self.queue.len() };
            self.fire(trigger, due_ms, bolt, collector)?;
        } else {
            self.advance_watermark(bolt, collector)?;
        }
        self.arm(due_ms, collector);
        Ok(true)
    }

    fn fire(
        &mut self,
        trigger: Trigger,
        end_ms: i64,
        bolt: &mut impl WindowedBolt,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        self.last_ms = Some(trigger.last_ms);
        self.shown = self.queue.advance(trigger, collector);
        if self.shown > 0 {
            let result = self.queue.with_window(end_ms, |window| bolt.execute(window, collector));
            result.map_err(|error| blame_tick(error, self.queue.tuples().any(Tuple::is_tick)))?;
        }
        self.queue.forget_expired();
        Ok(())
    }

    fn add(
        &mut self,
        input: &Tuple,
        bolt: &mut impl WindowedBolt,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        let now_ms = millis(collector);
        self.hold(input, now_ms, collector);
        self.since_trigger += 1;
        if self.settings.slide == Span::Count(self.since_trigger) {
            self.since_trigger = 0;
            let trigger = Trigger { last_ms: now_ms, lag_ms: None, candidates: self.queue.len() };
            self.fire(trigger, now_ms, bolt, collector)?;
        }
        self.queue.sweep(self.last_ms.unwrap_or(now_ms), collector);
        Ok(())
    }

    fn add_event(&mut self, input: &Tuple, time_ms: i64, collector: &mut OutputCollector<'_>) {
        let from = (input.source_component(), input.source_stream());
        let sources = &self.context.shared.sources;
        let stream = sources.iter().position(|edge| (&*edge.from, &*edge.stream) == from);
        let latest = self.latest_ms.entry(stream.unwrap_or(0)).or_insert(time_ms);
        *latest = time_ms.max(*latest);
        if time_ms >= self.watermark_ms {
            if let Span::Millis(_) = self.settings.slide {
                self.unreached_ms.push(Reverse(time_ms));
            }
            return self.hold(input, time_ms, collector);
        }
        if let Some(stream) = &self.settings.late_stream {
            let fields = self.context.output_fields(self.context.component_id(), stream);
            let whole = || Value::List(input.values().into());
            let value = |field: &String| input.value(field).cloned().unwrap_or_else(|_| whole());
            collector.emit_on(stream, [input], fields.unwrap_or_default().iter().map(value));
        }
        collector.ack(input);
    }

    /// Event time stands still until every input stream has had a tuple.
    fn next_watermark(&self) -> i64 {
        let all_heard = self.latest_ms.len() >= self.context.shared.sources.len();
        let slowest = self.latest_ms.values().copied().min().filter(|_| all_heard);
        slowest.unwrap_or(0) - self.settings.lag_ms
    }

    fn advance_watermark(
        &mut self,
        bolt: &mut impl WindowedBolt,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        self.watermark_ms = self.next_watermark().max(self.watermark_ms);
        let (watermark, lag_ms) = (self.watermark_ms, Some(self.settings.lag_ms));
        match self.settings.slide {
            Span::Count(slide) => {
                for last_ms in self.count_window_ends(slide as usize) {
                    let candidates = self.shown + slide as usize;
                    self.fire(Trigger { last_ms, lag_ms, candidates }, last_ms, bolt, collector)?;
                }
            }
            Span::Millis(slide) => {
                while self.next_end_ms <= watermark {
                    let last_ms = self.next_end_ms;
                    while self.first_unreached().is_some_and(|time| time <= last_ms) {
                        self.unreached_ms.pop();
                    }
                    let ahead = self.first_unreached().filter(|&time| time <= watermark);
                    let candidates = match self.settings.length {
                        // Such a window evicts no tuple before it has reached it.
                        Span::Count(_) => self.queue.len() - self.unreached_ms.len(),
                        Span::Millis(_) => 0,
                    };
                    if candidates > 0 {
                        check_gap(last_ms, watermark, slide)?;
                    }
                    self.fire(Trigger { last_ms, lag_ms, candidates }, last_ms, bolt, collector)?;
                    self.next_end_ms = match (self.shown, ahead) {
                        (0, Some(earliest)) => earliest + (-earliest).rem_euclid(slide),
                        (0, None) => break,
                        _ => last_ms + slide,
                    };
                }
            }
        }
        Ok(())
    }

    fn first_unreached(&self) -> Option<i64> {
        self.unreached_ms.peek().map(|earliest| earliest.0)
    }

    /// The latest event time so far at every `slide`th tuple that the watermark has newly passed.
    fn count_window_ends(&self, slide: usize) -> Vec<i64> {
        let newly_passed = self.last_ms.unwrap_or(0) + 1..=self.watermark_ms;
        let times = self.queue.times().filter(|time| newly_passed.contains(time));
        let latest = times.scan(i64::MIN, |latest, time| {
            *latest = time.max(*latest);
            Some(*latest)
        });
        latest.skip(slide - 1).step_by(slide).collect()
    }
}
