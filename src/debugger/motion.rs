//! Moves of the view, carried out a slice at a time.

use std::time::Instant;

use super::history::{Frame, Leg, Timeline};
use super::hunt::{Hit, Hunt, Quarry};
use super::{Error, Report, Threads};
use crate::engine::{Driver, Strategy};

/// Left to itself, a move takes this many seeded steps before threads take over. That is too
/// short to wait for, and lets a small scenario repeat what `test` saw with the same seed.
const SEEDED_STEPS: u64 = 20_000;

/// A move that is under way.
pub(super) enum Motion {
    /// To a step, running there if the log is shorter. `report` is given on arrival.
    Seek {
        target: u64,
        report: Option<Report>,
    },
    /// To the end of a trace, and no further.
    Read(Report),
    Forward(Box<Hunt>),
    Backward(Box<Backward>),
}

/// A search of the past, from checkpoint to checkpoint. The view stays until it has an answer.
pub(super) struct Backward {
    hunt: Hunt,
    /// The last step that has not been searched.
    until: u64,
    /// The step after which the stretch being searched begins, and the frame that walks it.
    stretch: Option<(u64, Frame)>,
}

/// The drivers, and the choice between them.
pub(super) struct Drivers {
    seeded: Driver,
    pool: Driver,
    pool_size: usize,
    choice: Threads,
    /// The step from which the current move uses threads.
    threads_from: u64,
    /// How many threads made some of the steps; `None` if the seed made them all.
    pub last_used: Option<usize>,
}

impl Drivers {
    pub fn new(seed: u64, choice: Threads) -> Self {
        let pool_size = match choice {
            Threads::Count(count) => count,
            _ => std::thread::available_parallelism().map_or(1, usize::from),
        };
        let (seeded, pool) = (Driver::seeded(seed, Strategy::Uniform), Driver::threads(pool_size));
        Self { seeded, pool, pool_size, choice, threads_from: u64::MAX, last_used: None }
    }

    pub fn choice(&self) -> Threads {
        self.choice
    }

    /// Decides how a move will extend a log that ends at `newest`.
    pub fn begin(&mut self, newest: u64, is_full_speed: bool) {
        self.threads_from = match self.choice {
            Threads::Auto if is_full_speed => newest + SEEDED_STEPS,
            Threads::Count(_) if is_full_speed => newest,
            _ => u64::MAX,
        };
    }

    fn extend(&mut self, timeline: &mut Timeline, leg: Leg<'_>) -> Result<(), Error> {
        if timeline.is_reading() {
            return timeline.read(leg);
        }
        let is_seeded = timeline.newest() < self.threads_from;
        self.last_used = self.last_used.or((!is_seeded).then_some(self.pool_size));
        if is_seeded {
            timeline
                .extend(&mut self.seeded, Leg { until: leg.until.min(self.threads_from), ..leg });
        } else {
            timeline.extend(&mut self.pool, leg);
        }
        Ok(())
    }
}

/// What a slice of a move leaves.
pub(super) enum Progress {
    Going(Motion),
    Done(Option<Report>),
}

impl Motion {
    pub fn backward(hunt: Hunt, from: u64) -> Self {
        Self::Backward(Box::new(Backward { hunt, until: from - 1, stretch: None }))
    }

    /// Does a part of the move, ending about at `deadline` or before.
    pub fn advance(
        self,
        timeline: &mut Timeline,
        drivers: &mut Drivers,
        deadline: Instant,
    ) -> Result<Progress, Error> {
        match self {
            Self::Seek { target, report } => {
                let reachable = target.clamp(timeline.oldest(), timeline.newest());
                if !timeline.seek(reachable, deadline)? {
                    // It is on its way through the log.
                } else if target < reachable {
                    return Ok(Progress::Done(Some(beginning(timeline))));
                } else if target == reachable {
                    return Ok(Progress::Done(report));
                } else if timeline.is_at_end() {
                    return Ok(Progress::Done(Some(ending(timeline, ""))));
                } else {
                    drivers.extend(timeline, Leg { until: target, deadline, hunt: None })?;
                }
                Ok(Progress::Going(Self::Seek { target, report }))
            }
            Self::Read(report) if timeline.is_reading() => {
                if timeline.seek(timeline.newest(), deadline)? {
                    timeline.read(Leg { until: u64::MAX, deadline, hunt: None })?;
                }
                Ok(Progress::Going(Self::Read(report)))
            }
            Self::Read(report) => {
                Ok(Progress::Going(Self::Seek { target: timeline.newest(), report: Some(report) }))
            }
            Self::Forward(mut hunt) => {
                let leg = Leg { until: u64::MAX, deadline, hunt: Some(&mut hunt) };
                if timeline.is_at_end() {
                    return Ok(Progress::Done(Some(ending(timeline, hunt.quarry.shortfall()))));
                } else if timeline.is_replaying() {
                    timeline.replay(leg)?;
                } else {
                    drivers.extend(timeline, leg)?;
                }
                Ok(Progress::Going(hunt.take_hit().map_or(Self::Forward(hunt), Self::to_hit)))
            }
            Self::Backward(search) => search.advance(timeline, deadline),
        }
    }

    /// Threads may have run past a hit; the view goes back to it.
    fn to_hit(hit: Hit) -> Self {
        Self::Seek { target: hit.step, report: hit.reason.map(Report::halt) }
    }
}

impl Backward {
    fn advance(
        mut self: Box<Self>,
        timeline: &mut Timeline,
        deadline: Instant,
    ) -> Result<Progress, Error> {
        let oldest = timeline.oldest();
        let floor = match &self.hunt.quarry {
            Quarry::Family(family) => oldest.max(family.first_step.saturating_sub(1)),
            _ => oldest,
        };
        if self.until <= floor {
            return Ok(match self.hunt.quarry {
                Quarry::Nothing | Quarry::Any => Progress::Going(Motion::Seek {
                    target: oldest,
                    report: Some(beginning(timeline)),
                }),
                Quarry::Family(_) => Progress::Done(Some(Report::halt("this message begins here"))),
                _ => Progress::Done(Some(Report::halt("there is no earlier such step"))),
            });
        }
        let (after, mut frame) = self.stretch.take().unwrap_or_else(|| {
            let frame = timeline.frame_before(self.until - 1);
            (frame.step(), frame)
        });
        timeline.replay_aside(
            &mut frame,
            Leg { until: self.until, deadline, hunt: Some(&mut self.hunt) },
        )?;
        if frame.step() < self.until {
            self.stretch = Some((after, frame));
        } else if let Some(hit) = self.hunt.take_hit() {
            return Ok(Progress::Going(Motion::to_hit(hit)));
        } else {
            self.until = after;
        }
        Ok(Progress::Going(Motion::Backward(self)))
    }
}

impl Quarry {
    /// What to say first if the run ends without it.
    fn shortfall(&self) -> &'static str {
        match self {
            Self::Nothing | Self::Any => "",
            Self::Edges(_) | Self::Stream { .. } => "no more tuples took this edge: ",
            Self::Tasks(_) => "it took no more steps: ",
            Self::Family(_) => "nothing more happened to this message: ",
        }
    }
}

pub(super) fn beginning(timeline: &Timeline) -> Report {
    Report::halt(match timeline.oldest() {
        0 => "this is the start of the run".to_owned(),
        step => format!("history begins at step {step}: older steps were dropped to save memory"),
    })
}

fn ending(timeline: &Timeline, shortfall: &str) -> Report {
    Report::halt(format!("{shortfall}{}", super::inspect::describe_end(timeline.view())))
}
