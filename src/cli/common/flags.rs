//! Flags that several commands take.

use std::time::Duration;

use clap::builder::PossibleValue;

use crate::plan::Runtime;
use crate::scenario::parse_duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

impl clap::ValueEnum for Runtime {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct ReportArgs {
    /// Print the tuples that this bolt receives; may be repeated
    #[arg(long, value_name = "BOLT")]
    pub collect: Vec<String>,
    /// Watch every step for findings, which is slower [default: if seeded, or as was recorded]
    #[arg(long, overrides_with = "no_findings")]
    findings: bool,
    /// Do not watch for findings
    #[arg(long)]
    no_findings: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl ReportArgs {
    /// `None` if the user did not say.
    pub fn watches(&self) -> Option<bool> {
        (self.findings || self.no_findings).then_some(self.findings)
    }
}

/// Parses a flag's value.
pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    parse_duration(text).ok_or("expected a number and a unit (us, ms, s, m or h), such as 90s")
}
