//! Keeps the cases, the recordings, the tests and the table in `docs/fidelity.md` in step.

use std::collections::BTreeSet;
use std::fs;

use crate::compare::Match;
use crate::{cases, here};

const COLUMNS: [&str; 4] = ["storm", "jstorm", "flink", "flink2"];
const HEADER: &str = "| Behaviour | Cases | storm | jstorm | flink | flink2 |";

/// The table's rows: a behaviour, its cases, and one cell for each of `COLUMNS`.
fn rows() -> Vec<Vec<String>> {
    let page = fs::read_to_string(here("../../docs/fidelity.md")).expect("the page exists");
    let table = page.lines().skip_while(|line| *line != HEADER).skip(2);
    let cells = |line: &str| line.trim_matches('|').split('|').map(|it| it.trim().into()).collect();
    table.take_while(|line| line.starts_with('|')).map(cells).collect()
}

fn stems(folder: &str) -> BTreeSet<String> {
    let stem = |entry: fs::DirEntry| Some(entry.path().file_stem()?.to_str()?.to_owned());
    fs::read_dir(here(folder)).expect("the folder exists").flatten().filter_map(stem).collect()
}

#[test]
fn a_cell_says_checked_exactly_where_a_test_exists() {
    let mut tested = BTreeSet::new();
    for (case, checks) in cases::all() {
        let agreeing = checks.iter().filter(|check| !matches!(check.how, Match::Differs));
        tested.extend(agreeing.map(|check| (case.clone(), check.runtime)));
    }
    let mut claimed = BTreeSet::new();
    for row in rows() {
        let named: Vec<&str> = row[1].split('`').skip(1).step_by(2).collect();
        for (runtime, cell) in COLUMNS.into_iter().zip(&row[2..]) {
            if cell.starts_with("checked") {
                let pairs = named.iter().map(|case| (case.to_string(), runtime));
                let proof: Vec<_> = pairs.filter(|pair| tested.contains(pair)).collect();
                assert!(!proof.is_empty(), "no test on {runtime} for: {}", row[0]);
                claimed.extend(proof);
            }
        }
        for case in named {
            assert!(here(&format!("cases/{case}.yaml")).exists(), "no case {case}");
        }
    }
    let unlisted: Vec<_> = tested.difference(&claimed).collect();
    assert!(unlisted.is_empty(), "tested, but not marked as checked: {unlisted:?}");
}

#[test]
fn every_cell_has_a_mark() {
    const MARKS: [&str; 5] = ["checked", "source", "not modelled", "by design", "n/a"];
    let rows = rows();
    assert!(!rows.is_empty(), "the table's header has changed");
    for row in rows {
        assert_eq!(row.len(), 2 + COLUMNS.len(), "{row:?}");
        let is_heading = row[1..].iter().all(String::is_empty);
        let has_mark = |cell: &String| MARKS.iter().any(|mark| cell.starts_with(mark));
        assert!(is_heading || row[2..].iter().all(has_mark), "{row:?}");
    }
}

#[test]
fn every_case_and_recording_is_tested() {
    let cases = cases::all();
    assert_eq!(stems("cases"), cases.iter().map(|(case, _)| case.clone()).collect());
    for system in ["storm", "jstorm", "flink"] {
        let on_system = cases.iter().filter(|(_, all)| all.iter().any(|it| it.runtime == system));
        let tested: BTreeSet<_> = on_system.map(|(case, _)| case.clone()).collect();
        assert_eq!(stems(&format!("recorded/{system}")), tested, "on {system}");
    }
}
