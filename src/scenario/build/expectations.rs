//! The `expect` and `allow` lists of a scenario.

use super::faults::streams_read;
use crate::analysis::{Allow, Bounds, Check, Expectation, FindingPattern, Messages, Received};
use crate::engine::Status;
use crate::scenario::{Entry, Mistake, Pair, Reader, keys, quoted};
use crate::topology::{Component, FindingCode, Input, Stream, Topology, Value};

const OF_BOLTS: [&str; 4] = ["count", "tuples", "contains", "every"];
const OF_SPOUTS: [&str; 4] = ["acked", "failed", "timed_out", "complete_latency"];
const QUALIFIERS: [&str; 4] = ["at", "runtime", "from", "stream"];

/// What the checks of one entry are about.
#[derive(Default)]
struct Subject<'a> {
    at: Option<&'a Component>,
    from: Option<String>,
    stream: Option<String>,
    /// The streams whose tuples it covers.
    covered: Vec<&'a Stream>,
}

impl Reader {
    /// One for each check of an entry.
    pub(super) fn expectations(&mut self, pair: Pair<'_>, topology: &Topology) -> Vec<Expectation> {
        let before = self.mistakes.len();
        let Some(entry) = self.table(pair, &keys::EXPECTATION) else { return Vec::new() };
        let checks = || entry.pairs.iter().filter(|pair| !QUALIFIERS.contains(&pair.name));
        if checks().next().is_none() && self.mistakes.len() == before {
            let help = "add a check such as `count`, `acked`, `finding` or `status`";
            self.report(pair.mistake("this expectation checks nothing").help(help));
        }
        let runtimes = self.optional(&entry, "runtime", Self::runtimes).unwrap_or_default();
        let subject = self.subject(&entry, topology);
        let expectation = |&pair| {
            let check = self.check(pair, &entry, &subject)?;
            let origin = Some(self.sources.locate(pair.key));
            Some(Expectation { check, runtimes: runtimes.clone(), origin })
        };
        checks().filter_map(expectation).collect()
    }

    pub(super) fn allowance(&mut self, pair: Pair<'_>, topology: &Topology) -> Option<Allow> {
        let entry = self.table_or_first(pair, &keys::ALLOW)?;
        let at = self.optional(&entry, "at", |reader, at| reader.named(at, topology));
        let pattern = self.required(&entry, "finding").and_then(|it| self.pattern(it, at))?;
        Some(Allow { pattern, origin: Some(self.sources.locate(pair.node.span)) })
    }

    fn subject<'t>(&mut self, entry: &Entry<'_>, topology: &'t Topology) -> Subject<'t> {
        let at = self.optional(entry, "at", |reader, at| reader.named(at, topology));
        let Some(bolt) = at.filter(|_| OF_BOLTS.iter().any(|key| entry.get(key).is_some())) else {
            let is_settled = at.is_some() || entry.get("at").is_none();
            let narrowing = ["from", "stream"].into_iter().filter_map(|key| entry.get(key));
            for pair in narrowing.filter(|_| is_settled) {
                let message = format!("`{}` has no effect here", pair.name);
                let help = format!("it narrows a bolt's {}", quoted(&OF_BOLTS));
                self.report(Mistake::new(pair.key, message).help(help));
            }
            return Subject { at, ..Subject::default() };
        };
        let mut inputs = bolt.subscriptions();
        let from = self.narrow(entry.get("from"), bolt, &mut inputs, |input| &input.from);
        let stream = self.narrow(entry.get("stream"), bolt, &mut inputs, |input| &input.stream);
        Subject { at, from, stream, covered: streams_read(&inputs, topology) }
    }

    fn narrow(
        &mut self,
        pair: Option<Pair<'_>>,
        bolt: &Component,
        inputs: &mut Vec<&Input>,
        part: fn(&Input) -> &String,
    ) -> Option<String> {
        let (pair, name) = (pair?, self.text(pair?)?);
        if !inputs.iter().any(|input| *part(input) == name) {
            let relation = if pair.name == "from" { "from" } else { "on the stream" };
            let mistake = pair.mistake(format!("`{}` reads nothing {relation} `{name}`", bolt.id));
            let known = inputs.iter().map(|input| part(input).as_str());
            return self.refuse(mistake.suggest(&name, "choices", known));
        }
        inputs.retain(|input| *part(input) == name);
        Some(name)
    }

    fn check(&mut self, pair: Pair<'_>, entry: &Entry<'_>, subject: &Subject<'_>) -> Option<Check> {
        Some(match pair.name {
            "finding" => Check::Finding(self.pattern(pair, subject.at)?),
            "no_finding" => Check::NoFinding(self.pattern(pair, subject.at)?),
            "status" => Check::Status(self.choice(pair, "status", &Status::ALL, Status::name)?),
            "time" => Check::Time(self.bounds(pair, Self::duration)?),
            name if OF_BOLTS.contains(&name) => {
                let at = self.owner(pair, entry, subject.at);
                let check = self.received(pair, &subject.covered)?;
                let (from, stream) = (subject.from.clone(), subject.stream.clone());
                Check::Received { at: at?, from, stream, check }
            }
            _ => {
                let at = self.owner(pair, entry, subject.at);
                Check::Messages { check: self.messages(pair)?, at: at? }
            }
        })
    }

    /// The id of the component that a check is about, if it is of the right kind.
    fn owner(
        &mut self,
        check: Pair<'_>,
        entry: &Entry<'_>,
        at: Option<&Component>,
    ) -> Option<String> {
        self.required(entry, "at")?;
        let (at, wants_spout) = (at?, OF_SPOUTS.contains(&check.name));
        if at.is_spout() == wants_spout {
            return Some(at.id.clone());
        }
        let (wanted, kind, checks) =
            if wants_spout { ("spout", "bolt", OF_BOLTS) } else { ("bolt", "spout", OF_SPOUTS) };
        let message = format!("`{}` checks a {wanted}, and `{}` is a {kind}", check.name, at.id);
        let help = format!("the checks of a {kind} are {}", quoted(&checks));
        self.refuse(Mistake::new(check.key, message).help(help))
    }

    fn received(&mut self, pair: Pair<'_>, covered: &[&Stream]) -> Option<Received> {
        let row = |reader: &mut Self, row| reader.expected_row(row, covered);
        match pair.name {
            "count" => self.bounds(pair, Self::count).map(Received::Count),
            "tuples" => self.each(pair, row).map(Received::Tuples),
            "contains" => self.each(pair, row).map(Received::Contains),
            _ => self.predicate(pair, covered).map(Received::Every),
        }
    }

    fn expected_row(&mut self, pair: Pair<'_>, streams: &[&Stream]) -> Option<Vec<Value>> {
        let row = self.tuple(pair)?;
        let none_fits = streams.iter().all(|stream| stream.fields.len() != row.len());
        let Some(first) = streams.first().filter(|_| none_fits) else { return Some(row) };
        let values = if row.len() == 1 { "value" } else { "values" };
        let (count, fields) = (row.len(), quoted(&first.fields));
        let message = format!("this row has {count} {values}, so no tuple can equal it");
        let help = format!("each row is a list of its own, with the fields {fields}");
        self.refuse(pair.mistake(message).help(help))
    }

    fn messages(&mut self, pair: Pair<'_>) -> Option<Messages> {
        match pair.name {
            "acked" => self.bounds(pair, Self::count).map(Messages::Acked),
            "failed" => self.bounds(pair, Self::count).map(Messages::Failed),
            "timed_out" => self.bounds(pair, Self::count).map(Messages::TimedOut),
            _ => self.bounds(pair, Self::duration).map(Messages::CompleteLatency),
        }
    }

    fn pattern(&mut self, pair: Pair<'_>, at: Option<&Component>) -> Option<FindingPattern> {
        let code = self.choice(pair, "finding", FindingCode::ALL, FindingCode::name)?;
        Some(FindingPattern { code, at: at.map(|component| component.id.clone()) })
    }

    fn bounds<T: Copy + PartialOrd>(
        &mut self,
        pair: Pair<'_>,
        read: fn(&mut Self, Pair<'_>) -> Option<T>,
    ) -> Option<Bounds<T>> {
        if !pair.node.is_map() {
            return read(self, pair).map(Bounds::exactly);
        }
        if pair.node.entries().next().is_none() {
            return self.refuse(pair.mistake("a range needs `min`, `max` or both"));
        }
        let range = self.table(pair, &keys::RANGE)?;
        match (self.optional(&range, "min", read), self.optional(&range, "max", read)) {
            (Some(min), Some(max)) if min > max => {
                self.refuse(pair.mistake("nothing lies in this range: `min` is above `max`"))
            }
            (min, max) => Some(Bounds { min, max }),
        }
    }
}
