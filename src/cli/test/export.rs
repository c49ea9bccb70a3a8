//! Test results for programs: JSON and JUnit XML.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use color_eyre::Result;
use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};
use quick_xml::events::Event;
use serde_json::{Value as Json, json};

use super::{Args, text};
use crate::cli::output::printable;
use crate::suite::{Grade, Outcome};
use crate::trace::{Destination, FileKind};

pub(super) const JUNIT: FileKind = FileKind { noun: "a JUnit report", matches: is_junit };

pub(super) fn to_json(
    args: &Args,
    outcomes: &[Outcome],
    left_out: &[PathBuf],
    wall: Duration,
) -> Json {
    json!({
        "passed": Grade::Passed.count(outcomes),
        "failed": Grade::Failed.count(outcomes),
        "errors": Grade::Error.count(outcomes),
        "skipped": Grade::Skipped.count(outcomes),
        "left_out": Json::from_iter(left_out.iter().map(|path| path.to_string_lossy())),
        "wall_ms": milliseconds(wall),
        "tests": Json::from_iter(outcomes.iter().map(|outcome| test(args, outcome))),
    })
}

fn test(args: &Args, outcome: &Outcome) -> Json {
    let reproduction = outcome.reproduction.as_ref();
    let row = |(spout, values): &(String, Vec<_>)| json!({"spout": spout, "values": values});
    json!({
        "file": outcome.file.to_string_lossy(),
        "runtime": outcome.runtime,
        "result": outcome.grade,
        "seeds": outcome.schedules,
        "failing_seed": outcome.seed,
        "failures": outcome.failures,
        "notes": outcome.notes,
        "findings": outcome.warnings,
        "trace": reproduction.map(|it| it.trace.to_string_lossy()),
        "shrunk": reproduction.and_then(|it| it.reduction.as_ref()).map(|it| json!({
            "rows": Json::from_iter(it.rows.iter().map(row)),
            "faults": Json::from_iter(it.faults.iter().map(|(number, _)| *number)),
            "failure": it.failure,
        })),
        "commands": IndexMap::<_, _>::from_iter(args.commands(outcome)),
        "wall_ms": milliseconds(outcome.wall),
    })
}

fn milliseconds(wall: Duration) -> f64 {
    wall.as_micros() as f64 / 1000.0
}

pub(super) fn write_junit(path: &Path, args: &Args, all: &[Outcome], wall: Duration) -> Result<()> {
    let mut suite = TestSuite::new("stormglass");
    suite.set_time(wall).add_test_cases(all.iter().map(|outcome| case(args, outcome)));
    let mut report = Report::new("stormglass");
    report.set_time(wall).add_test_suite(suite);
    let xml = report.to_string()?;
    Ok(Destination::write_whole(path, Some(JUNIT), |file| file.write_all(xml.as_bytes()))?)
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
    case.add_properties(outcome.seed.map(|seed| Property::new("failing_seed", seed.to_string())));
    if outcome.grade == Grade::Passed && !(outcome.notes.is_empty() && outcome.warnings.is_empty())
    {
        case.set_system_out(legal(&(text::explanation(args, outcome) + &*text::warnings(outcome))));
    }
    case
}

/// XML forbids these two besides the control characters, which are escaped already.
fn legal(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// By its root element, since a pom is XML too.
fn is_junit(path: &Path) -> bool {
    let Ok(mut reader) = quick_xml::Reader::from_file(path) else { return false };
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return matches!(root.name().as_ref(), b"testsuites" | b"testsuite");
            }
            Ok(Event::Decl(_) | Event::Comment(_) | Event::PI(_)) => {}
            Ok(Event::Text(text)) if text.trim_ascii().is_empty() => {}
            _ => return false,
        }
    }
}
