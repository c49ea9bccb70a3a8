//! Test results as JUnit XML.

use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::args::Args;
use super::text;
use crate::cli::common::printable;
use crate::suite::{Grade, Outcome};
use crate::trace::Destination;

pub(super) fn write(
    path: &Path,
    args: &Args,
    outcomes: &[Outcome],
    wall: Duration,
) -> color_eyre::Result<()> {
    let mut suite = TestSuite::new("stormglass");
    suite.set_time(wall).add_test_cases(outcomes.iter().map(|outcome| case(args, outcome)));
    let mut report = Report::new("stormglass");
    report.set_time(wall).add_test_suite(suite);
    Ok(Destination::write_whole(path, report.to_string()?.as_bytes())?)
}

fn case(args: &Args, outcome: &Outcome) -> TestCase {
    let mut status = match outcome.grade {
        Grade::Passed => TestCaseStatus::success(),
        Grade::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Grade::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Grade::Skipped => TestCaseStatus::skipped(),
    };
    if let Some(failure) = outcome.failures.first() {
        status.set_message(legal(&printable(&failure.summary)));
        status.set_description(legal(&text::explanation(args, outcome)));
    }
    let mut case = TestCase::new(legal(&text::name(outcome)), status);
    case.set_classname(legal(&printable(&outcome.file.to_string_lossy()))).set_time(outcome.wall);
    case
}

/// XML forbids these two besides the control characters, which are escaped already.
fn legal(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Whether an existing file is empty, or an earlier report.
pub(super) fn may_replace(path: &Path) -> bool {
    use std::io::Read;
    let mut first = [b'<'];
    let _unreadable_or_empty = std::fs::File::open(path).and_then(|mut it| it.read(&mut first));
    first == [b'<']
}
