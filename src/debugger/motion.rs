//! Moves of the view, carried out a slice at a time.

use std::time::Instant;

use super::drivers::Drivers;
use super::history::{Found, LastChange, Limit, RunState, Scan, Timeline};
use super::java_debug::JavaDebug;
use super::search::{Hit, Search};
use super::{Error, Heading, Report, StepFilter};
use crate::analysis::show;
use crate::engine::Experiment;
use crate::topology::TupleId;

/// A move that is under way.
pub(super) enum Motion {
    /// To a step, running there if the log is shorter. `report` is given on arrival.
    Seek {
        target: u64,
        report: Option<Report>,
    },
    /// To the end of a trace, and no further.
    Read(Report),
    /// Waits for a tuple's tree to be recalled, and then follows it.
    Follow {
        heading: Heading,
        tuple: Option<TupleId>,
    },
    Forward(Box<Search>),
    Backward(Box<Backward>),
    LastChange(Box<LastChange>),
    /// Runs code again up to the step on view, and then makes these experiments there.
    Branch(Scan, Vec<Experiment>),
    JavaDebug(Box<JavaDebug>),
    /// The move has ended.
    Done(Option<Report>),
}

/// A search of the past, from checkpoint to checkpoint. The view stays until it has an answer.
pub(super) struct Backward {
    search: Search,
    /// The last step that has not been searched.
    until: u64,
    /// The step after which the stretch being searched begins, and the copy that replays it.
    stretch: Option<(u64, RunState)>,
}

impl Motion {
    pub fn to_start(timeline: &Timeline) -> Self {
        let target = timeline.oldest();
        let text = match target {
            0 => "this is the start of the run".to_owned(),
            _ => {
                format!("history begins at step {target}: older steps were dropped to save memory")
            }
        };
        Self::Seek { target, report: Some(Report::halt(text)) }
    }

    pub fn backward(search: Search, from: u64) -> Self {
        Self::Backward(Box::new(Backward { search, until: from - 1, stretch: None }))
    }

    /// The steps at which a move that left step `from` began, stands and will end.
    pub fn progress(&self, timeline: &Timeline, from: u64) -> Option<(u64, u64, u64)> {
        match *self {
            Self::Seek { target, .. } => Some(match timeline.seeking() {
                Some(replayed) => (replayed.start, replayed.end, target.max(replayed.end)),
                None => (from, timeline.view().step(), target),
            }),
            Self::Backward(ref backward) => Some((from, backward.until, timeline.oldest())),
            Self::LastChange(ref search) => search.progress(),
            Self::Branch(ref scan, _) => Some(scan.progress()),
            Self::JavaDebug(ref debug) => debug.progress(),
            _ => None,
        }
    }

    /// Does a part of the move, ending about at `deadline` or before.
    pub fn advance(
        self,
        timeline: &mut Timeline,
        drivers: &mut Drivers,
        deadline: Instant,
    ) -> Result<Motion, Error> {
        let unbounded = Limit { until: u64::MAX, deadline };
        Ok(match self {
            Self::Seek { target, report } if target > timeline.newest() => {
                timeline.show_head();
                if timeline.is_at_end() {
                    return Ok(Motion::Done(Some(ending(timeline, None))));
                }
                drivers.advance(timeline, Limit { until: target, deadline }, None)?;
                Self::Seek { target, report }
            }
            Self::Seek { target, .. } if target < timeline.oldest() => Self::to_start(timeline),
            Self::Seek { target, report } => match timeline.seek(target, deadline) {
                Ok(false) => Self::Seek { target, report },
                // Only details are missing, which matters less than why the move ended here.
                Err(error) if timeline.view().step() != target => return Err(error),
                Ok(true) | Err(_) => Self::Done(report),
            },
            Self::Read(report) if timeline.is_reading() => {
                drivers.advance(timeline, unbounded, None)?;
                Self::Read(report)
            }
            Self::Read(report) => Self::Seek { target: timeline.newest(), report: Some(report) },
            Self::Forward(search) if timeline.is_at_end() => {
                Self::Done(Some(ending(timeline, search.filter.as_ref())))
            }
            Self::Forward(mut search) => {
                drivers.advance(timeline, unbounded, Some(&mut search))?;
                search.take_hit().map_or(Self::Forward(search), Self::to_hit)
            }
            Self::Backward(backward) => return backward.advance(timeline, deadline),
            Self::LastChange(mut search) => {
                let name = match search.path.join(".") {
                    path if path.is_empty() => "the state".to_owned(),
                    path => format!("`{path}`"),
                };
                let say = |text: &str| Some(Report::halt(format!("{name} {text}")));
                match search.advance(timeline, deadline)? {
                    Found::NotYet => Self::LastChange(search),
                    Found::At(target) => Self::Seek { target, report: say("changed in this step") },
                    Found::Nowhere if search.is_unknown => {
                        Self::Done(say("was not there in any earlier step"))
                    }
                    Found::Nowhere => Self::Done(say("changed in no earlier step")),
                }
            }
            Self::Follow { .. } | Self::Branch(..) | Self::JavaDebug(_) | Self::Done(_) => self,
        })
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
    ) -> Result<Motion, Error> {
        let first_step = self.search.followed.as_ref().map_or(0, |it| it.first_step);
        if self.until <= timeline.oldest().max(first_step.saturating_sub(1)) {
            let halt = |text: &str| Motion::Done(Some(Report::halt(text)));
            return Ok(match &self.search.filter {
                Some(StepFilter::FirstValue(value)) => halt(&format!(
                    "no tuple anywhere in this run began with {}",
                    show::value(value)
                )),
                None | Some(StepFilter::Any | StepFilter::Time(_)) => Motion::to_start(timeline),
                Some(StepFilter::Message(_)) => halt("this message begins here"),
                Some(_) => halt("there is no earlier such step"),
            });
        }
        let (after, mut state) = self.stretch.take().unwrap_or_else(|| {
            let state = timeline.restore(self.until - 1);
            (state.step(), state)
        });
        let limit = Limit { until: self.until, deadline };
        timeline.replay_copy(&mut state, limit, Some(&mut self.search))?;
        if state.step() < self.until {
            self.stretch = Some((after, state));
        } else if let Some(hit) = self.search.take_hit() {
            return Ok(Motion::to_hit(hit));
        } else {
            self.until = after;
        }
        Ok(Motion::Backward(self))
    }
}

/// The run has ended, perhaps without a step of the kind that was asked for.
fn ending(timeline: &Timeline, missed: Option<&StepFilter>) -> Report {
    let missed = match missed {
        None | Some(StepFilter::Any | StepFilter::FirstValue(_) | StepFilter::Time(_)) => "",
        Some(StepFilter::Edges(_) | StepFilter::Stream { .. }) => "no more tuples took this edge: ",
        Some(StepFilter::Tasks(_)) => "it took no more steps: ",
        Some(StepFilter::Service(_)) => "nothing more happened there: ",
        Some(StepFilter::Message(_)) => "nothing more happened to this message: ",
    };
    Report::halt(format!("{missed}{}", super::inspect::describe_end(timeline.view())))
}
