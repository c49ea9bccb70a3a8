//! The spout behind `values`, `generate` and `file`.

use std::collections::VecDeque;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::row_set::RowSet;
use super::rows::Rows;
use crate::components::behaviour::{Data, Times};
use crate::components::outlet::DirectTargets;
use crate::components::state::{map, number};
use crate::topology::{
    ComponentError, ComponentResult, Emit, SavedState, Signal, Spout, SpoutOutputCollector,
    TopologyContext, Value,
};

/// One task's share of a durable queue. Its n-th row is row `n * tasks + index` of the spout,
/// and that row's number, from 1, is the message id.
#[derive(Clone)]
pub(super) struct DataSpout {
    rows: Rows,
    settings: Data,
    /// The stream of rows that name none; `None` is the default stream.
    stream: Option<String>,
    index: u64,
    tasks: u64,
    direct: DirectTargets,
    /// How many of this task's rows were sent at least once.
    sent: u64,
    /// The next of them, if it is already known to be due.
    due_row: Option<u64>,
    unacked: RowSet,
    to_resend: VecDeque<u64>,
    failures: FxHashMap<u64, u64>,
    given_up: u64,
}

enum Next {
    Row(u64),
    At(Duration),
    Nothing,
}

impl DataSpout {
    pub fn new(rows: Rows, settings: Data, stream: Option<String>) -> Self {
        Self {
            rows,
            settings,
            stream,
            index: 0,
            tasks: 1,
            direct: DirectTargets::default(),
            sent: 0,
            due_row: None,
            unacked: RowSet::default(),
            to_resend: VecDeque::new(),
            failures: FxHashMap::default(),
            given_up: 0,
        }
    }

    #[inline]
    fn number_of(&self, own: u64) -> u64 {
        own * self.tasks + self.index
    }

    #[inline]
    fn own_row(&self, id: &Value) -> Option<u64> {
        let number = u64::try_from(id.as_i64()?).ok()?.checked_sub(1)?;
        (number % self.tasks == self.index).then(|| number / self.tasks)
    }

    /// What the first row that was never sent is waiting for.
    #[inline(always)] // As a call, it adds 4% to the instructions of a run from a spout to a sink.
    fn next(&mut self, collector: &SpoutOutputCollector<'_>) -> Result<Next, ComponentError> {
        if let Some(row) = self.due_row.take() {
            return Ok(Next::Row(row));
        }
        let number = self.number_of(self.sent);
        let Some(row) = self.rows.locate(number, self.settings.repeat)? else {
            return Ok(Next::Nothing);
        };
        // Whole microseconds, as on the run's clock, or the spout would wake just too early.
        let paced = self.settings.rate.map(|rate| (number as f64 * 1e6 / rate).round() as u64);
        let stated = self.rows.listed(row).and_then(|row| Some(row.time?.as_micros() as u64));
        Ok(match paced.max(stated).map(Duration::from_micros) {
            Some(due) if due > collector.now() => Next::At(due),
            _ => Next::Row(row),
        })
    }

    #[inline]
    fn send(&mut self, own: u64, row: u64, out: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        let (number, values) = (self.number_of(own), self.rows.values(row)?);
        let stream =
            self.rows.listed(row).and_then(|row| row.stream.as_deref()).or(self.stream.as_deref());
        out.host.emit(Emit {
            stream,
            direct_task: self.direct.pick(stream, number),
            anchors: &[],
            message_id: self.settings.reliable.then(|| Value::integer(number as i64 + 1)),
            values,
        });
        Ok(())
    }

    /// Saves the empty poll that would find out. An unreadable row is left for that poll to report.
    #[inline]
    fn say_if_idle(&mut self, collector: &mut SpoutOutputCollector<'_>) {
        if self.to_resend.is_empty() {
            match self.next(collector) {
                Ok(Next::At(time)) => collector.wait_until(time),
                Ok(Next::Nothing) => collector.exhausted(),
                Ok(Next::Row(row)) => self.due_row = Some(row),
                Err(_) => {}
            }
        }
    }
}

impl Spout for DataSpout {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.index = context.task_index() as u64;
        self.tasks = context.component_tasks(context.component_id()).len().max(1) as u64;
        self.direct = DirectTargets::of(context);
        Ok(())
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.say_if_idle(collector);
        Ok(())
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        if let Some(own) = self.to_resend.pop_front() {
            if let Some(row) = self.rows.locate(self.number_of(own), self.settings.repeat)? {
                self.send(own, row, collector)?;
            }
        } else if let Next::Row(row) = self.next(collector)? {
            self.send(self.sent, row, collector)?;
            if self.settings.reliable {
                self.unacked.push(self.sent);
            }
            self.sent += 1;
        }
        self.say_if_idle(collector);
        Ok(())
    }

    fn ack(&mut self, id: Value, _: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        if let Some(own) = self.own_row(&id) {
            self.unacked.remove(own);
            if !self.failures.is_empty() {
                self.failures.remove(&own);
            }
        }
        Ok(())
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        let Some(own) = self.own_row(&id) else { return Ok(()) };
        let failures = self.failures.entry(own).or_default();
        *failures += 1;
        if matches!(self.settings.retries, Times::Exactly(retries) if *failures > retries) {
            self.failures.remove(&own);
            self.unacked.remove(own);
            self.given_up += 1;
            collector.host.signal(Signal::GaveUp(id));
            self.say_if_idle(collector);
        } else {
            self.to_resend.push_back(own);
        }
        Ok(())
    }

    fn survive_crash(&mut self) -> bool {
        self.to_resend = self.unacked.iter().collect();
        true
    }

    fn snapshot(&self) -> Option<Box<dyn Spout>> {
        Some(Box::new(self.clone()))
    }

    /// A checkpoint covers every row that was sent, so the position is all that it needs.
    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        Ok(Some(number(self.sent).into()))
    }

    fn restore(&mut self, state: &SavedState) {
        self.sent = state.value.as_i64().map_or(0, i64::unsigned_abs);
        self.unacked = RowSet::starting_at(self.sent);
    }

    fn state(&self) -> Option<Value> {
        Some(map([
            ("sent", number(self.sent)),
            ("unacked", number(self.unacked.len())),
            ("to_resend", number(self.to_resend.len())),
            ("given_up", number(self.given_up)),
        ]))
    }
}
