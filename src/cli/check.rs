//! `stormglass check`.

use std::cmp::Reverse;
use std::path::PathBuf;

use color_eyre::Result;
use serde_json::json;

use super::flags::{Format, LoadArgs};
use super::output::{Verdict, as_error, print, print_json, printable, say};
use super::report;
use crate::analysis::show::counted;
use crate::analysis::{Deny, lint};
use crate::plan::Runtime;
use crate::scenario::Scenario;
use crate::topology::{Finding, FindingCode, Severity};
use crate::trace::Subject;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Scenarios or Flux files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The system to check for [default: storm, or jstorm for a JStorm jar]
    #[arg(long, ignore_case = true)]
    runtime: Option<Runtime>,
    /// Fail on this finding too, or on all `warnings`; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<Deny>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

impl Args {
    fn runtime_of(&self, scenario: &Scenario) -> Runtime {
        self.runtime.unwrap_or(scenario.built_for())
    }
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let of_runs = FindingCode::ALL.iter().filter(|code| code.needs_run());
    for code in of_runs.filter(|code| args.deny.contains(&Deny::Code(**code))) {
        say("warning", &format!("only a run can raise `{code}`: deny it in `stormglass test`"));
    }
    let (mut all, mut refusals, mut passed) = (Vec::new(), Vec::new(), true);
    for path in &args.files {
        // A run would also need the trace that `replay` names, and rows from it that fit.
        let loaded = args.load.load(path).and_then(|it| {
            let runtime = args.runtime_of(&it);
            Ok(Subject::of(it, runtime)?)
        });
        let loaded = loaded.map_err(|error| refusals.push(as_error(&error.to_string())));
        let Ok(Subject { scenario, .. }) = loaded else { continue };
        let mut findings = scenario.findings.clone();
        findings.extend(lint(&scenario.topology, args.runtime_of(&scenario)));
        findings.sort_by_key(|finding| Reverse(finding.severity));
        let file = path.display().to_string();
        if args.format == Format::Text {
            let gap = if all.is_empty() { "" } else { "\n" };
            let summary = printable(&format!("{file}: {}", summary(&scenario, &findings)));
            print(&format!("{gap}{summary}\n{}", report::findings(&findings)))?;
        }
        for finding in findings {
            let is_denied = args.deny.iter().any(|deny| deny.covers(&finding));
            passed &= finding.severity != Severity::Error && !is_denied;
            let mut json = json!(finding);
            json["file"] = json!(file);
            all.push(json);
        }
    }
    if !refusals.is_empty() {
        color_eyre::eyre::bail!("{}", refusals.join("\n\n"));
    }
    if args.format == Format::Json {
        print_json(&json!({"findings": all}))?;
    }
    Ok(Verdict::passed_if(passed))
}

fn summary(scenario: &Scenario, findings: &[Finding]) -> String {
    let components = &scenario.topology.components;
    let spouts = components.iter().filter(|component| component.is_spout()).count();
    let of = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let counts = [(of(Severity::Error), "error"), (of(Severity::Warning), "warning")].into_iter();
    let problems: Vec<_> = counts.filter(|it| it.0 > 0).map(|(n, noun)| counted(n, noun)).collect();
    let verdict = if problems.is_empty() { "ok".to_owned() } else { problems.join(", ") };
    let bolts = counted(components.len() - spouts, "bolt");
    format!("{verdict} ({}, {bolts})", counted(spouts, "spout"))
}
