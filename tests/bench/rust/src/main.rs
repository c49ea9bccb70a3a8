//! The word count as a plain loop and on timely: `peers loop|timely FILE REPEAT`.
//!
//! Each prints how many tuples reached the sink and the sum of their running counts. Both use the
//! same hasher and allocator as stormglass, and inline strings as it does.

use std::cell::Cell;
use std::error::Error;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Operator, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};

const WORKERS: usize = 2;
/// Sentences that each worker sends between two waits.
const ROUND: usize = 512;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, peer, file, repeat] = &arguments[..] else {
        return Err("usage: peers loop|timely FILE REPEAT".into());
    };
    let sentences: Vec<SmolStr> = std::fs::read_to_string(file)?.lines().map(Into::into).collect();
    let (tuples, sum) = match peer.as_str() {
        "loop" => plain_loop(&sentences, repeat.parse()?),
        _ => on_timely(sentences, repeat.parse()?)?,
    };
    println!("{tuples} {sum}");
    Ok(())
}

fn bump(counts: &mut FxHashMap<SmolStr, u64>, word: &SmolStr) -> u64 {
    if let Some(count) = counts.get_mut(word) {
        *count += 1;
        return *count;
    }
    counts.insert(word.clone(), 1);
    1
}

fn plain_loop(sentences: &[SmolStr], repeat: usize) -> (u64, u64) {
    let (mut counts, mut tuples, mut sum) = (FxHashMap::default(), 0, 0);
    for sentence in sentences.iter().cycle().take(sentences.len() * repeat) {
        for word in sentence.split_ascii_whitespace() {
            sum += bump(&mut counts, &word.into());
            tuples += 1;
        }
    }
    (tuples, sum)
}

/// Spreads records evenly, as a shuffle grouping does.
fn round_robin<T>() -> impl FnMut(&T) -> u64 {
    let mut sent = 0;
    move |_| {
        sent += 1;
        sent
    }
}

fn on_timely(sentences: Vec<SmolStr>, repeat: usize) -> Result<(u64, u64), Box<dyn Error>> {
    let workers = timely::execute(timely::Config::process(WORKERS), move |worker| {
        let (mut input, probe) = (InputHandle::new(), ProbeHandle::new());
        let totals = Rc::new(Cell::new((0, 0)));
        let sink_totals = Rc::clone(&totals);
        worker.dataflow::<usize, _, _>(|scope| {
            // The map inside each counter hashes the same way, so exchange on other bits.
            let by_word =
                Exchange::new(|(word, _): &(SmolStr, u64)| FxBuildHasher.hash_one(word) >> 32);
            input
                .to_stream(scope)
                .container::<Vec<SmolStr>>()
                .unary(Exchange::new(round_robin()), "split", |_, _| {
                    |input, output| {
                        input.for_each(|time, sentences: &mut Vec<SmolStr>| {
                            let mut session = output.session(&time);
                            for sentence in sentences.drain(..) {
                                for word in sentence.split_ascii_whitespace() {
                                    session.give((SmolStr::new(word), 1));
                                }
                            }
                        });
                    }
                })
                .container::<Vec<_>>()
                .unary(by_word, "count", |_, _| {
                    let mut counts = FxHashMap::default();
                    move |input, output| {
                        input.for_each(|time, words| {
                            let mut session = output.session(&time);
                            for (word, _) in words.drain(..) {
                                let count = bump(&mut counts, &word);
                                session.give((word, count));
                            }
                        });
                    }
                })
                .container::<Vec<_>>()
                .unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(
                    Exchange::new(round_robin()),
                    "sink",
                    |_, _| {
                        move |input, _| {
                            input.for_each(|_, counted: &mut Vec<(SmolStr, u64)>| {
                                let (tuples, sum) = sink_totals.get();
                                let added: u64 = counted.iter().map(|(_, count)| count).sum();
                                sink_totals.set((tuples + counted.len() as u64, sum + added));
                            });
                        }
                    },
                )
                .probe_with(&probe);
        });
        let all = sentences.iter().cycle().take(sentences.len() * repeat);
        for (sent, sentence) in (1..).zip(all.skip(worker.index()).step_by(WORKERS)) {
            input.send(sentence.clone());
            if sent % ROUND == 0 {
                let round = sent / ROUND;
                input.advance_to(round);
                worker.step();
                // A few rounds may be in flight, so that the workers rarely wait for each other.
                worker.step_while(|| probe.less_than(&round.saturating_sub(4)));
            }
        }
        input.close();
        worker.step_while(|| !probe.done());
        totals.get()
    })?;
    let totals: Result<Vec<(u64, u64)>, String> = workers.join().into_iter().collect();
    Ok(totals?.into_iter().fold((0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1)))
}
