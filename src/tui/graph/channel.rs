//! Routes wires across the gap between two layers, each sideways run on a track of its own.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A wire's columns. No two wires of a channel share a `top`, nor a `bottom`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wire {
    pub(super) top: i32,
    pub(super) bottom: i32,
}

/// A sideways run of a wire.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jog {
    pub(super) from: i32,
    pub(super) to: i32,
    /// The row, counted from the top of the channel.
    pub(super) track: i32,
}

pub(super) struct Channel {
    /// Each wire's jogs, from the top down.
    pub(super) jogs: Vec<SmallVec<[Jog; 1]>>,
    pub(super) tracks: i32,
    /// The first free track, from each of these columns up to the next.
    skyline: BTreeMap<i32, i32>,
}

impl Channel {
    /// Other edges may pass through the channel from column `first_lane` on.
    pub(super) fn route(wires: &[Wire], first_lane: i32) -> Self {
        let mut channel =
            Self { jogs: vec![SmallVec::new(); wires.len()], tracks: 0, skyline: BTreeMap::new() };
        let mut bent: Vec<usize> =
            (0..wires.len()).filter(|&wire| wires[wire].top != wires[wire].bottom).collect();
        if bent.is_empty() {
            return channel;
        }
        // Wires that run the same way nest without crossing if the foremost turns first.
        bent.sort_by_key(|&wire| {
            let Wire { top, bottom } = wires[wire];
            if top < bottom { (0, -top) } else { (1, top) }
        });
        let mut unrouted: FxHashMap<i32, usize> =
            bent.iter().map(|&wire| (wires[wire].top, wire)).collect();
        let mut used_columns: FxHashSet<i32> =
            wires.iter().flat_map(|wire| [wire.top, wire.bottom]).collect();

        for first in bent {
            let Wire { top, bottom } = wires[first];
            if unrouted.remove(&top).is_none() {
                continue;
            }
            // A wire can enter its bottom column only after the wire that starts there has left it.
            let mut blockers = Vec::new();
            let mut column = bottom;
            while let Some(blocker) = unrouted.remove(&column) {
                blockers.push(blocker);
                column = wires[blocker].bottom;
            }
            // Wires that block each other in a ring are freed by one of them stepping aside.
            let mut start = top;
            if column == top {
                start = claim_column_near(top.midpoint(bottom), first_lane, &mut used_columns);
                channel.lay(first, top, start);
            }
            for &blocker in blockers.iter().rev() {
                channel.lay(blocker, wires[blocker].top, wires[blocker].bottom);
            }
            channel.lay(first, start, bottom);
        }
        channel
    }

    /// Lays a jog below every earlier one that it shares a column with.
    fn lay(&mut self, wire: usize, from: i32, to: i32) {
        let (first, last) = (from.min(to), from.max(to));
        let height_at = |x| self.skyline.range(..=x).next_back().map_or(0, |(_, &track)| track);
        let (at_first, beyond) = (height_at(first), height_at(last + 1));
        let covered = self.skyline.extract_if(first..=last, |_, _| true);
        let track = covered.map(|(_, track)| track).fold(at_first, i32::max);
        self.skyline.extend([(first, track + 1), (last + 1, beyond)]);
        self.tracks = self.tracks.max(track + 1);
        self.jogs[wire].push(Jog { from, to, track });
    }
}

fn claim_column_near(wanted: i32, limit: i32, used: &mut FxHashSet<i32>) -> i32 {
    let mut offset = 0;
    while wanted + offset >= limit || !used.insert(wanted + offset) {
        offset = if offset > 0 { -offset } else { 1 - offset };
    }
    wanted + offset
}
