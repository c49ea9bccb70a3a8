//! Why a scenario did not load.

use std::path::Path;

use super::mistake::MOST_SHOWN;
use super::source::Unreadable;
use super::{BUNDLED, Mistake, Program, Reader, Span, closest, template};
use crate::topology::{Finding, FindingCode};

/// Why a scenario did not load. It displays every mistake, each with its source line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{rendered}")]
pub struct ScenarioError {
    rendered: String,
    /// Not empty if the only obstacle is that these programs may not be started.
    pub(crate) needs_exec: Vec<Program>,
}

impl ScenarioError {
    /// Lays out all mistakes in the order of their files and lines.
    pub(super) fn new(Reader { mut mistakes, sources, .. }: Reader) -> Self {
        mistakes.sort();
        mistakes.dedup();
        mistakes.iter_mut().take(MOST_SHOWN).for_each(|it| template::blame_value(it, &sources));
        let shown = mistakes.iter().take(MOST_SHOWN);
        let mut parts: Vec<String> = shown.map(|mistake| mistake.render(&sources)).collect();
        match mistakes.len() {
            0 | 1 => {}
            all @ ..=MOST_SHOWN => parts.push(format!("{all} mistakes")),
            all => parts.push(format!("{all} mistakes, of which the first {MOST_SHOWN} are shown")),
        }
        Self { rendered: parts.join("\n\n"), needs_exec: Vec::new() }
    }

    pub(super) fn needs_exec(program: Program, path: &Path) -> Self {
        let needs_exec = vec![program];
        Self { rendered: Program::refusal(&needs_exec, path), needs_exec }
    }

    /// What would only have been a warning may be why something else is missing.
    pub(super) fn with_likely_causes(mut self, findings: &[Finding]) -> Self {
        use FindingCode::{MissingInclude, UnknownKey, UnresolvedPlaceholder};
        let causes = [MissingInclude, UnresolvedPlaceholder, UnknownKey];
        for finding in findings.iter().filter(|it| causes.contains(&it.code)) {
            self.rendered.extend(["\n\nnote: ", &finding.message, " ", &finding.remedy]);
        }
        self
    }

    /// A mistake that has no place in a file.
    pub(super) fn plain(message: String, help: Option<String>) -> Self {
        let mistakes = vec![Mistake { span: Span::default(), message, help }];
        Self::new(Reader { mistakes, ..Reader::default() })
    }

    pub(super) fn unreadable(path: &Path, cause: &Unreadable) -> Self {
        let message = format!("cannot read `{}`: {cause}", path.display());
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stems = BUNDLED.iter().filter_map(|bundled| bundled.name.rsplit('/').next());
        let meant = closest(&stem, stems);
        let help = match cause {
            Unreadable::Missing => {
                meant.map(|it| format!("did you mean the bundled scenario `{it}`?"))
            }
            Unreadable::TooLarge => Some("keep many rows in a data file, with `file`".into()),
            Unreadable::Binary => Some("name a scenario or a Flux file".into()),
            _ => None,
        };
        Self::plain(message, help)
    }
}
