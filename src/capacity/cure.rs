//! Finds by further runs the least settings with which a topology keeps up.

use indexmap::IndexMap;

use super::{Error, Study, Trial};
use crate::analysis::load::Setting;
use crate::engine::Status;
use crate::plan::NodeIx;

/// Each run may bring out the next bottleneck.
const MOST_ATTEMPTS: usize = 10;

type Settings = IndexMap<String, u64>;

impl Study {
    /// A trial that keeps up, or else the last that was tried. `None` if there is nothing to try:
    /// no setting would help, or no rate says how much is enough.
    pub fn cure(&self, first: &Trial) -> Result<Option<Trial>, Error> {
        let (mut settings, mut latest) = (Settings::new(), None);
        for _ in 0..MOST_ATTEMPTS {
            let Trial { load, status, .. } = latest.as_ref().unwrap_or(first);
            let may_go_on = load.offered().is_some() && *status != Status::Interrupted;
            let Some(bottleneck) = load.bottleneck.as_ref().filter(|_| may_go_on) else { break };
            let raised =
                bottleneck.cure.iter().filter(|it| settings.get(&it.key) < Some(&it.value));
            match Vec::from_iter(raised.cloned()) {
                none if none.is_empty() => break,
                raised => settings.extend(raised.into_iter().map(|it| (it.key, it.value))),
            }
            // The cure may be more tasks than a topology can have.
            let Ok(trial) = self.trial_with(&settings) else { break };
            latest = Some(trial);
        }
        let Some(mut best) = latest.take_if(|it| it.keeps_up()) else { return Ok(latest) };
        for node in first.plan.nodes.ixs().take(first.plan.topology.components.len()) {
            best = self.with_fewest(node, first, best, &mut settings)?;
        }
        Ok(Some(best))
    }

    /// Bisects between the executors that are too few by arithmetic, and those that kept up.
    fn with_fewest(
        &self,
        node: NodeIx,
        first: &Trial,
        mut best: Trial,
        settings: &mut Settings,
    ) -> Result<Trial, Error> {
        let executors = |trial: &Trial| trial.plan.nodes[node].executors.len() as u64;
        let id = &first.plan.nodes[node].name;
        let mut too_few = (best.load.least_executors(node).max(executors(first))).saturating_sub(1);
        while executors(&best) > too_few + 1 {
            let (middle, mut tried) = (too_few.midpoint(executors(&best)), settings.clone());
            tried.retain(|key, _| *key != format!("{id}.tasks"));
            let fewer = Setting::of_executors(&first.plan, node, middle);
            tried.extend(fewer.into_iter().map(|it| (it.key, it.value)));
            if middle == executors(first) {
                tried.retain(|key, _| {
                    *key != format!("{id}.parallelism") && *key != format!("{id}.tasks")
                });
            }
            match self.trial_with(&tried)? {
                trial if trial.keeps_up() && executors(&trial) < executors(&best) => {
                    (best, *settings) = (trial, tried)
                }
                _ => too_few = middle,
            }
        }
        Ok(best)
    }

    fn trial_with(&self, settings: &Settings) -> Result<Trial, Error> {
        let setting = |(key, &value): (&String, _)| Setting { key: key.clone(), value }.to_string();
        self.trial(settings.iter().map(setting).collect())
    }
}
