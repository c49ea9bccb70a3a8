use super::rows::partition_of;
use super::*;

fn row(key: Option<&str>, value: &str, time: u64) -> TopicRow {
    let bytes = |text: &str| Bytes::from(text.as_bytes());
    TopicRow { key: key.map(bytes), value: Some(bytes(value)), time }
}

fn with_topic(rows: TopicRows) -> Services {
    let mut services = Services::default();
    services.declare_topic("t", rows);
    services
}

fn produce(services: &mut Services, value: &str, now: u64) {
    let record = Record { value: Some(value.as_bytes().into()), ..Record::default() };
    let event = services.event_of(&ServiceInput::Produce { topic: "t".into(), record }, now);
    services.apply(&event.unwrap());
}

fn values(topic: &Topic, partition: usize, now: u64) -> Vec<String> {
    let value = |offset| topic.record(partition, offset).unwrap().0.value.unwrap().to_vec();
    (0..topic.end(partition, now)).map(|it| String::from_utf8(value(it)).unwrap()).collect()
}

#[test]
fn keys_go_where_kafka_sends_them() {
    assert_eq!(["k1", "k2", "k3"].map(|key| partition_of(key.as_bytes(), 3)), [2, 0, 1]);
    // As a real broker has them, in tests/jvm/cases/kafka-clients.
    let keys = ["", "a", "k1", "abc", "four", "fiver", "éléphant"];
    assert_eq!(keys.map(|key| partition_of(key.as_bytes(), 7)), [2, 5, 0, 4, 1, 4, 5]);
}

#[test]
fn the_arithmetic_agrees_with_dealing_every_row() {
    let keys = [Some("k1"), None, Some("k2"), None, Some("k1"), Some("k3"), None, None];
    let rows = TopicRows::new(keys.map(|key| row(key, "", 0)).into(), 3, 5, None);
    let (mut counts, mut unkeyed) = ([0; 3], Vec::new());
    for number in 0..rows.len() {
        let partition = rows.partition(number);
        assert_eq!([0, 1, 2].map(|it| rows.count_in(it, number)), counts);
        assert_eq!(rows.nth_in(partition, counts[partition]), number);
        counts[partition] += 1;
        unkeyed.extend(rows.row(number).key.is_none().then_some(partition));
    }
    assert!(unkeyed.into_iter().eq((0..20).map(|it| it % 3)));
}

#[test]
fn a_late_row_holds_back_the_rest_and_an_endless_topic_costs_nothing() {
    let listed = vec![row(None, "a", 0), row(None, "b", 2_500_000), row(None, "c", 0)];
    let rows = TopicRows::new(listed, 1, u64::MAX, Some(1.0));
    assert_eq!([0, 2_499_999, 2_500_000, 3_000_000].map(|now| rows.due(now)), [1, 1, 3, 4]);
    assert_eq!(rows.next_after(1_000_000_000_000), Some(1_000_001_000_000));
}

#[test]
fn produced_records_fall_between_the_rows_and_a_copy_keeps_its_past() {
    let rows = ["a", "b", "c"].map(|it| row(None, it, 0));
    let mut services = with_topic(TopicRows::new(rows.into(), 1, 1, Some(1.0)));
    produce(&mut services, "x", 500_000);
    let earlier = services.clone();
    produce(&mut services, "y", 1_000_000);

    let topic = &services.topics["t"];
    assert_eq!(values(topic, 0, 9_000_000), ["a", "x", "b", "y", "c"]);
    assert_eq!(values(&earlier.topics["t"], 0, 500_000), ["a", "x"]);
    assert!(
        topic.records(9_000_000).all(|(at, offset, it)| topic.record(at, offset).unwrap().0 == it)
    );
    assert_eq!((topic.records(9_000_000).count(), topic.lag("nobody", 9_000_000)), (5, 5));
}

#[test]
fn its_history_rebuilds_it() {
    let empty = || with_topic(TopicRows::new(Vec::new(), 2, 1, None));
    let (mut services, mut replica) = (empty(), empty());
    (0..1500).for_each(|number| produce(&mut services, &number.to_string(), 0));
    let (topic, group, metadata) = ("t".into(), "g".into(), "note".into());
    services.apply(&ServiceEvent::Committed { topic, partition: 1, group, offset: 7, metadata });
    services.drpc.request(1, "f", "a", 5);
    services.apply(&ServiceEvent::Answered {
        id: 1,
        function: "f".into(),
        result: Ok("b".into()),
        time: 9,
    });
    services.history().for_each(|event| replica.apply(&event));
    assert_eq!(replica, services);
    assert_eq!(replica.topics["t"].lag("g", 0), 1493);
}

#[test]
fn an_open_request_keeps_the_run_alive_until_it_times_out() {
    let mut services = Services::default();
    services.drpc.timeout = 10;
    services.drpc.request(1, "f", "a", 5);
    assert_eq!([0, 5, 15].map(|now| services.next_input(now)), [Some(5), Some(15), None]);
    assert!(services.drpc.made(4).is_empty());
    assert_eq!(services.drpc.made(14)[0].1, DrpcOutcome::Waiting);
    assert_eq!(services.drpc.made(15)[0].1, DrpcOutcome::TimedOut);
}
