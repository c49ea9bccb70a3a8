//! The `expect` and `allow` lists of a scenario.

use super::faults::streams_read;
use crate::analysis::{
    Allow, Bounds, Check, Expectation, FindingPattern, Messages, PERCENTILES, Received,
};
use crate::engine::Outcome::{Acked, Failed, TimedOut};
use crate::engine::Status;
use crate::scenario::reader::Read;
use crate::scenario::{Entry, Mistake, Pair, Reader, keys, quoted};
use crate::services::Services;
use crate::topology::{CHECKPOINT_STREAM, Component, FindingCode, Input, Stream, Topology, Value};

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
    pub(super) fn expectations(
        &mut self,
        pair: Pair<'_>,
        topology: &Topology,
        services: &Services,
    ) -> Vec<Expectation> {
        let before = self.mistakes.len();
        let Some(entry) = self.table(pair, &keys::EXPECTATION) else { return Vec::new() };
        let runtimes = self.optional(&entry, "runtime", Self::runtimes).unwrap_or_default();
        let expectation = |reader: &Self, pair: Pair<'_>, check| {
            let origin = Some(reader.sources.locate(pair.key));
            Expectation { check, runtimes: runtimes.clone(), origin }
        };
        if let Some(checks) = self.service_checks(&entry, services) {
            return checks
                .into_iter()
                .map(|(pair, check)| expectation(self, pair, check))
                .collect();
        }
        let checks = || entry.pairs.iter().filter(|pair| !QUALIFIERS.contains(&pair.name));
        if checks().next().is_none() && self.mistakes.len() == before {
            let help = "add a check such as `count`, `acked`, `finding` or `status`";
            self.report(pair.mistake("this expectation checks nothing").help(help));
        }
        let subject = self.subject(&entry, topology);
        let read = |&pair| {
            let check = self.check(pair, &entry, &subject)?;
            Some(expectation(self, pair, check))
        };
        checks().filter_map(read).collect()
    }

    pub(super) fn allowance(&mut self, pair: Pair<'_>, topology: &Topology) -> Option<Allow> {
        let entry = self.shorthand(pair, &keys::ALLOW)?;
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
        let mut narrow = |key, relation, part: fn(&Input) -> &str| {
            let pair = entry.get(key)?;
            let name = self.text(pair)?;
            if !inputs.iter().any(|input| part(input) == name) {
                let message = format!("`{}` reads nothing {relation} `{name}`", bolt.id);
                let known = inputs.iter().map(|input| part(input));
                return self.refuse(pair.mistake(message).suggest(&name, "choices", known));
            }
            inputs.retain(|input| part(input) == name);
            Some(name)
        };
        let from = narrow("from", "from", |input| &input.from);
        let stream = narrow("stream", "on the stream", |input| &input.stream);
        inputs.retain(|input| stream.is_some() || input.stream != CHECKPOINT_STREAM);
        Subject { at, from, stream, covered: streams_read(&inputs, topology) }
    }

    fn check(&mut self, pair: Pair<'_>, entry: &Entry<'_>, subject: &Subject<'_>) -> Option<Check> {
        let at = self.owner(pair, entry, subject);
        let (from, stream) = (subject.from.clone(), subject.stream.clone());
        let received = |check| Some(Check::Received { at: at.clone()?, from, stream, check });
        let messages = |check| Some(Check::Messages { at: at.clone()?, check });
        let row = |reader: &mut Self, row| reader.expected_row(row, &subject.covered);
        match pair.name {
            "finding" => self.pattern(pair, subject.at).map(Check::Finding),
            "no_finding" => self.pattern(pair, subject.at).map(Check::NoFinding),
            "status" => self.choice(pair, "status", &Status::ALL, Status::name).map(Check::Status),
            "time" => self.bounds(pair, Self::duration).map(Check::Time),
            "count" => received(Received::Count(self.bounds(pair, Self::count)?)),
            "tuples" => received(Received::Tuples(self.each(pair, row)?)),
            "contains" => received(Received::Contains(self.each(pair, row)?)),
            "every" => received(Received::Every(self.predicate(pair, &subject.covered)?)),
            "acked" => messages(Messages::Count(Acked, self.bounds(pair, Self::count)?)),
            "failed" => messages(Messages::Count(Failed, self.bounds(pair, Self::count)?)),
            "timed_out" => messages(Messages::Count(TimedOut, self.bounds(pair, Self::count)?)),
            _ => messages(self.complete_latency(pair)?),
        }
    }

    /// The id of the spout or bolt that a check is about, if it needs one and that is of its kind.
    fn owner(&mut self, check: Pair<'_>, entry: &Entry<'_>, about: &Subject<'_>) -> Option<String> {
        let (wanted, kind, checks) = match check.name {
            name if OF_SPOUTS.contains(&name) => ("spout", "bolt", OF_BOLTS),
            name if OF_BOLTS.contains(&name) => ("bolt", "spout", OF_SPOUTS),
            _ => return None,
        };
        let at = self.required(entry, "at").and(about.at)?;
        if at.is_spout() == (wanted == "spout") {
            return Some(at.id.clone());
        }
        let message = format!("`{}` checks a {wanted}, and `{}` is a {kind}", check.name, at.id);
        let help = format!("the checks of a {kind} are {}", quoted(&checks));
        self.refuse(Mistake::new(check.key, message).help(help))
    }

    pub(super) fn expected_row(
        &mut self,
        pair: Pair<'_>,
        streams: &[&Stream],
    ) -> Option<Vec<Value>> {
        // Java objects are compared by their fields.
        let row = Vec::from_iter(self.tuple(pair)?.iter().map(Value::viewed));
        let none_fits = streams.iter().all(|stream| stream.fields.len() != row.len());
        let Some(first) = streams.first().filter(|_| none_fits) else { return Some(row) };
        let values = if row.len() == 1 { "value" } else { "values" };
        let (count, fields) = (row.len(), quoted(&first.fields));
        let message = format!("this row has {count} {values}, so no tuple can equal it");
        let help = format!("each row is a list of its own, with the fields {fields}");
        self.refuse(pair.mistake(message).help(help))
    }

    fn pattern(&mut self, pair: Pair<'_>, at: Option<&Component>) -> Option<FindingPattern> {
        let code = self.choice(pair, "finding", FindingCode::ALL, FindingCode::name)?;
        Some(FindingPattern { code, at: at.map(|component| component.id.clone()) })
    }

    fn complete_latency(&mut self, pair: Pair<'_>) -> Option<Messages> {
        let mean = self.bounds_among(pair, &keys::LATENCY, Self::duration);
        let percentiles = PERCENTILES.map(|(key, _)| self.duration(pair.get(key)?));
        Some(Messages::CompleteLatency { mean: mean?, percentiles })
    }

    pub(super) fn bounds<T: Copy + Ord>(
        &mut self,
        pair: Pair<'_>,
        read: Read<T>,
    ) -> Option<Bounds<T>> {
        self.bounds_among(pair, &keys::RANGE, read)
    }

    /// One value, or the `min` and `max` of a map that has the keys of `table`.
    fn bounds_among<T: Copy + Ord>(
        &mut self,
        pair: Pair<'_>,
        table: &'static keys::Table,
        read: Read<T>,
    ) -> Option<Bounds<T>> {
        if !pair.node.is_map() {
            return read(self, pair).map(Bounds::exactly);
        }
        if pair.node.entries().next().is_none() {
            return self.refuse(pair.mistake("a range needs `min`, `max` or both"));
        }
        let range = self.table(pair, table)?;
        match (self.optional(&range, "min", read), self.optional(&range, "max", read)) {
            (Some(min), Some(max)) if min > max => {
                self.refuse(pair.mistake("nothing lies in this range: `min` is above `max`"))
            }
            (min, max) => Some(Bounds { min, max }),
        }
    }
}
