use super::*;
use crate::values;

/// Emits as many tuples in each poll as its script says, and claims to end after the first.
struct Bursts(std::vec::IntoIter<i32>, bool);

impl Spout for Bursts {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["n"]);
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        let count = self.0.next().ok_or("polled too often")?;
        (0..count).for_each(|_| collector.emit(values![count, "surplus"]));
        self.1 = true;
        Ok(())
    }

    fn reached_end(&self) -> bool {
        self.1
    }
}

fn bursts() -> Bursts {
    Bursts(vec![2, 1, 0, 3].into_iter(), false)
}

fn drain(source: SpoutWrapper) -> String {
    let show = |record: Result<FlinkRecord, ComponentError>| match record {
        Ok(record) => record.value.to_string(),
        Err(error) => error.to_string(),
    };
    source.map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_source_ends_in_each_of_flinks_ways() {
    let raw = |spout: SpoutWrapper| spout.raw_outputs(&["default"]);
    let polled = |times| drain(raw(SpoutWrapper::new(bursts()).number_of_invocations(times)));
    assert_eq!(drain(SpoutWrapper::new(bursts())), "[2] [2]");
    assert_eq!(drain(raw(SpoutWrapper::new(NullTerminatingSpout::new(bursts())))), "2 2 1");
    assert_eq!([polled(0), polled(-1), polled(4)], ["", "2 2 1", "2 2 1 3 3 3"]);
    assert_eq!(polled(9), "2 2 1 3 3 3 polled too often");
}

#[derive(Default)]
struct Introduce(String);

impl Bolt for Introduce {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["me", "word", "sender"]);
    }

    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.0 = format!("{} {}", context.component_id(), context.task_id());
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        collector.emit(input, values![&*self.0, input.string("word")?, input.source_task()]);
        Ok(())
    }
}

#[test]
fn an_operator_reads_by_name_only_with_a_schema_or_an_object() {
    let expected = Value::from(values!["__system -1", "dog", -1].to_vec());
    let mut named = BoltWrapper::new(Introduce::default()).input_schema(&["word"]);
    assert_eq!(named.process("dog").unwrap()[0].value, expected);

    let mut bare = BoltWrapper::new(Introduce::default());
    let object = Value::from_json(&serde_json::json!({"word": "dog"}));
    assert_eq!(bare.process(object.clone()).unwrap()[0].value, expected);
    assert!(bare.process("dog").unwrap_err().to_string().starts_with("no field `word`"));
    assert!(bare.process(object).is_err());
}

#[test]
fn only_a_stream_of_one_field_can_be_raw() {
    let error = BoltWrapper::new(Introduce::default()).raw_outputs(&["default"]).process(1);
    let expected = "stream `default` must be declared with one field to be raw";
    assert_eq!(error.unwrap_err().to_string(), expected);
}
