//! A word count written against the public traits, which is also the benchmark's headline.
//!
//! `cargo run --release --example word_count -- acking|no-acking FILE REPEAT` prints how many
//! tuples reached the sink, and the sum of their running counts.

use std::error::Error;
use std::sync::atomic::{AtomicI64, Ordering};

use rustc_hash::FxHashMap;
use stormglass::{
    Bolt, ComponentResult, Config, OutputCollector, OutputFieldsDeclarer, Simulation, Spout,
    SpoutOutputCollector, Status, TopologyBuilder, Tuple, Value, values,
};

static SUM_OF_COUNTS: AtomicI64 = AtomicI64::new(0);

#[derive(Clone)]
struct Sentences {
    rows: Vec<Value>,
    sent: usize,
    total: usize,
    acking: bool,
}

impl Spout for Sentences {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["sentence"]);
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector) -> ComponentResult {
        if self.sent == self.total {
            collector.done();
            return Ok(());
        }
        let sentence = self.rows[self.sent % self.rows.len()].clone();
        self.sent += 1;
        if self.acking {
            collector.emit_with_id(self.sent as i64, values![sentence]);
        } else {
            collector.emit(values![sentence]);
        }
        Ok(())
    }
}

struct Split;

impl Bolt for Split {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["word", "count"]);
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
        for word in input.string("sentence")?.split_ascii_whitespace() {
            collector.emit(input, values![word, 1]);
        }
        collector.ack(input);
        Ok(())
    }
}

#[derive(Default)]
struct Count(FxHashMap<Value, i64>);

impl Bolt for Count {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["word", "count"]);
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
        let word = input.value("word")?;
        let count = match self.0.get_mut(word) {
            Some(count) => count,
            None => self.0.entry(word.clone()).or_default(),
        };
        *count += 1;
        collector.emit(input, values![word.clone(), *count]);
        collector.ack(input);
        Ok(())
    }
}

#[derive(Default)]
struct Sink {
    sum: i64,
}

impl Bolt for Sink {
    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
        self.sum += input.integer("count")?;
        collector.ack(input);
        Ok(())
    }

    fn cleanup(&mut self) {
        SUM_OF_COUNTS.fetch_add(self.sum, Ordering::Relaxed);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, mode, file, repeat] = &arguments[..] else {
        return Err("usage: acking|no-acking FILE REPEAT".into());
    };
    let rows: Vec<Value> = std::fs::read_to_string(file)?.lines().map(Value::from).collect();
    let (total, acking) = (rows.len() * repeat.parse::<usize>()?, mode == "acking");
    let sentences = Sentences { rows, sent: 0, total, acking };

    let mut builder = TopologyBuilder::new();
    builder.set_spout("source", move || sentences.clone(), 1);
    builder.set_bolt("split", || Split, 2).shuffle_grouping("source");
    builder.set_bolt("count", Count::default, 2).fields_grouping("split", &["word"]);
    builder.set_bolt("sink", Sink::default, 2).shuffle_grouping("count");
    let mut config = Config::new();
    config.set("topology.max.spout.pending", 8192);
    let report =
        Simulation::new(builder.create_topology("word-count", config)?).threads(2).run()?;

    let totals = |id| report.component(id).ok_or("a component is missing from the report");
    let acked = totals("source")?.acked;
    if report.status != Status::Drained || acked != if acking { total as u64 } else { 0 } {
        return Err(format!("ended as {:?}, with {acked} messages acked", report.status).into());
    }
    println!("{} {}", totals("sink")?.executed, SUM_OF_COUNTS.load(Ordering::Relaxed));
    Ok(())
}
