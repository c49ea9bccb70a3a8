//! The input of a failing test, as rows that can be left out.

use super::test_run::{Test, TestRun};
use crate::components::{Behaviour, Data, Row, RowSource, Times};
use crate::engine::Observer;
use crate::trace::SpoutRows;

/// Of files and expressions, no more rows than this are taken.
const MOST_ROWS: usize = 20_000;

/// Other spouts are code, which may be the very thing at fault, and stay as they are.
pub(super) struct Input<'a> {
    spouts: Vec<(&'a str, &'a Data)>,
    /// Each with its spout: as listed, or else as the failing run emitted them.
    pub rows: Vec<(&'a str, Row)>,
    pub has_more: bool,
}

impl<'a> Input<'a> {
    pub fn of(test: &'a Test, whole: &TestRun) -> Self {
        let behaviours = test.subject.scenario.behaviours.iter();
        let spouts = behaviours.filter_map(|(id, behaviour)| match behaviour {
            Behaviour::Data(data) => Some((id.as_str(), data)),
            _ => None,
        });
        let spouts: Vec<_> = spouts.collect();
        let mut emitted = SpoutRows::new(&test.runner.plan, MOST_ROWS);
        if spouts.iter().any(|(_, data)| listed(data).is_none()) {
            let mut runner = test.runner.clone().watch_findings(false);
            runner.setup.limit.steps = Some(whole.steps);
            runner.run(whole.schedule, &mut emitted);
        }
        let rows_of = |&(spout, data): &(&'a str, &Data)| {
            // Their times only say when the run got to them.
            let untimed = || emitted.of(spout).into_iter().map(|row| Row { time: None, ..row });
            let rows = listed(data).map_or_else(|| untimed().collect(), <[Row]>::to_vec);
            rows.into_iter().map(move |row| (spout, row))
        };
        let rows = spouts.iter().flat_map(rows_of).collect();
        Self { spouts, rows, has_more: emitted.wants_pause() }
    }

    /// The behaviour of each data spout that has only the rows at these positions.
    pub fn spouts_with(&self, kept: &[usize]) -> impl Iterator<Item = (String, Behaviour)> {
        self.spouts.iter().map(move |&(spout, &Data { rate, reliable, retries, .. })| {
            let own = kept.iter().map(|&at| &self.rows[at]).filter(|(owner, _)| *owner == spout);
            let source = RowSource::Values(own.map(|(_, row)| row.clone()).collect());
            (
                spout.to_owned(),
                Behaviour::Data(Data { rate, reliable, retries, ..Data::new(source) }),
            )
        })
    }
}

fn listed(data: &Data) -> Option<&[Row]> {
    match (&data.source, data.repeat) {
        (RowSource::Values(rows), Times::Exactly(1)) => Some(rows),
        _ => None,
    }
}
