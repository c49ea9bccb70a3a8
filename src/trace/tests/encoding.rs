//! Pins the bytes of every type that traces store. If one of these fails, users' traces no longer
//! open: undo the change. A new variant goes at the end of its enum, and of its list here.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use smallvec::smallvec;

use crate::components::data::{Chunk, Columns, FileError};
use crate::engine::{
    AckerInput, Action, Answer, Control, Delivery, Emission, Entry, Event, Experiment, FaultAction,
    Loss, Outcome, Status, Step, Turn, Work,
};
use crate::plan::{EdgeIx, ExecutorIx, NodeIx, StreamIx, TaskIx, WorkerIx};
use crate::services::{Header, Reader, Record, ServiceEvent, ServiceInput};
use crate::topology::Supply;
use crate::topology::{
    Anchor, Anchors, Lineage, LogLevel, Opaque, RootId, Signal, ThreadStatus, TupleId, Value,
};
use crate::trace::codec::{Unpacker, put};
use crate::trace::convert::Stored;
use crate::trace::{PackedEntries, stored};

const ROOT: RootId = RootId(NonZeroU64::new(7).unwrap());
const TUPLE: TupleId = TupleId(8);
const ANCHORS: Anchors = Anchors::One(Anchor { root: ROOT, edge: 9 });
const LINEAGE: Lineage = Lineage { id: TUPLE, anchors: ANCHORS };

const WORKS: [Work; 4] = [Work::Receive, Work::Poll, Work::Timer, Work::Deferred];

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `expected` has the bytes of each sample, between spaces.
#[track_caller]
fn pin<S: Stored<T>, T: PartialEq + Debug>(samples: &[T], expected: &str) {
    let encode = |sample: &T| {
        let mut bytes = Vec::new();
        put(&mut bytes, &S::store(sample));
        assert_eq!(Unpacker::default().take::<S>(&bytes).map(S::restore).as_ref(), Some(sample));
        hex(&bytes)
    };
    assert_eq!(samples.iter().map(encode).join(" "), expected.split_whitespace().join(" "));
}

#[test]
fn values() {
    let opaque = Opaque {
        class: "c".into(),
        text: "t".into(),
        hash: 1,
        payload: "p".into(),
        ..Opaque::default()
    };
    let samples = [
        Value::Null,
        Value::Bool(true),
        Value::Int(-1),
        Value::Long(300),
        Value::Double(1.5),
        Value::from("é"),
        Value::List([Value::Null].into()),
        Value::Map(Arc::new(BTreeMap::from([("k".into(), Value::Null)]))),
        Value::Opaque(Arc::new(opaque)),
    ];
    let expected =
        "00 0101 0201 03d804 04000000000000f83f 0502c3a9 060100 0701016b00 0801630174020170";
    pin::<stored::Value, _>(&samples, expected);
}

#[test]
fn rows() {
    let mut bytes = Vec::new();
    let columns = Columns { fields: vec!["a".into()], is_table: true, are_named: false };
    put(&mut bytes, &stored::Columns::store(&columns));
    let chunk = Chunk { rows: 2, values: vec![Value::Null], is_last: true };
    put(&mut bytes, &stored::Chunk::store(&chunk));
    assert_eq!(hex(&bytes), ["0101610100", "02010001"].concat());
    let error = FileError { line: Some(2), message: "m".into(), help: Some("h".into()) };
    pin::<stored::FileError, _>(&[error], "0102016d010168");
}

#[test]
fn small_enums() {
    use {AckerInput as A, FaultAction as F, LogLevel as L, Status as S};
    pin::<stored::Work, _>(&WORKS, "00 01 02 03");
    let statuses = [S::Drained, S::Until, S::Stalled, S::Crashed, S::Limit, S::Interrupted];
    pin::<stored::Status, _>(&statuses, "00 01 02 03 04 05");
    let actions = [F::Fail, F::Drop, F::SkipAck, F::Delay, F::Deactivate, F::Crash];
    pin::<stored::FaultAction, _>(&actions, "00 01 02 03 04 05");
    pin::<stored::AckerInput, _>(&[A::Init, A::Ack, A::Fail, A::ResetTimeout], "00 01 02 03");
    pin::<stored::Outcome, _>(&[Outcome::Acked, Outcome::Failed, Outcome::TimedOut], "00 01 02");
    let losses = [Loss::Crash, Loss::WorkerDown, Loss::Dropped, Loss::Failed];
    pin::<stored::Loss, _>(&losses, "00 01 02 03");
    pin::<stored::LogLevel, _>(&[L::Trace, L::Debug, L::Info, L::Warn, L::Error], "00 01 02 03 04");
    let two = vec![Anchor { root: ROOT, edge: 1 }, Anchor { root: ROOT, edge: 2 }];
    pin::<stored::Anchors, _>(&[ANCHORS, Anchors::NONE, two.into()], "000709 0100 01010207010702");
}

#[test]
fn controls() {
    let (task, worker, values) = (TaskIx::new(1), WorkerIx::new(1), vec![Value::Null].into());
    let experiments = [
        Experiment::Inject { task, stream: StreamIx::new(2), edge: Some(EdgeIx::new(3)), values },
        Experiment::Fail { task, tuple: TUPLE },
        Experiment::Drop { task, tuple: TUPLE },
        Experiment::Hold { task, duration: 2 },
        Experiment::Crash { task, downtime: 2 },
        Experiment::Deactivate { node: NodeIx::new(1), duration: Some(2) },
        Experiment::Activate { node: NodeIx::new(1) },
    ];
    let expected = "00010201030100 010108 020108 030102 040102 05010102 0601";
    pin::<stored::Experiment, _>(&experiments, expected);
    let controls = [
        Control::Start,
        Control::TopologyReady,
        Control::Crash { worker, downtime: 2 },
        Control::Restart { worker },
        Control::TimedFault { fault: 1 },
        Control::RefreshLoad,
        Control::LastTick { node: NodeIx::new(1) },
        Control::Wakeup { task },
        Control::Experiment(Experiment::Activate { node: NodeIx::new(1) }),
        Control::Finish(Status::Until),
        Control::Checkpoint,
    ];
    pin::<stored::Control, _>(&controls, "00 01 020102 0301 0401 05 0601 0701 080601 0901 0a");
}

#[test]
fn signals() {
    let signals = [
        Signal::Log(LogLevel::Warn, "a".into()),
        Signal::ReportError("a".into()),
        Signal::Metric("a".into(), 1),
        Signal::Done,
        Signal::Exhausted,
        Signal::WakeAt(Duration::new(1, 2)),
        Signal::GaveUp(Value::Null),
        Signal::Asynchronous,
        Signal::HeldInWindow(LINEAGE),
        Signal::CancelWake,
    ];
    let expected = "00030161 010161 02016102 03 04 050102 0600 07 0808000709 09";
    pin::<stored::Signal, _>(&signals, expected);
    let (task, time) = (TaskIx::new(1), Duration::new(1, 2));
    let status =
        ThreadStatus { next: Some(time), is_awaited: true, is_blocked: false, is_real: true };
    let of_hosts = [
        Signal::Threads(status),
        Signal::WakeTask(task),
        Signal::CallGoesOn(LINEAGE),
        Signal::CallResumed(LINEAGE),
        Signal::Stuck("a".into()),
        Signal::Unserializable("a".into()),
        Signal::Found { code: "a".into(), task, message: "b".into() },
        Signal::TickPeriod(time),
    ];
    let expected = "0a010102010001 0b01 0c08000709 0d08000709 0e0161 0f0161 100161010162 110102";
    pin::<stored::Signal, _>(&of_hosts, expected);
    let of_coordination = [
        Signal::AwaitsCheckpoint(LINEAGE),
        Signal::Checkpointed(1),
        Signal::AwaitsBatch(LINEAGE),
        Signal::BatchFailed("a".into()),
        Signal::Killed,
    ];
    pin::<stored::Signal, _>(&of_coordination, "1208000709 1301 1408000709 150161 16");
}

#[test]
fn services() {
    use ServiceEvent as S;
    let (a, b) = (|| "a".to_owned(), || "b".to_owned());
    let headers = vec![Header { key: b(), value: None }];
    let record = Record { key: None, value: Some([7].into()), timestamp: Some(1), headers };
    let reader = Reader { task: 2, group: b(), position: Some(3), limit: None };
    let events = [
        S::TopicCreated { topic: a(), partitions: 2, is_on_demand: true },
        S::Produced { topic: a(), partition: 1, offset: 2, record, task: Some(3) },
        S::Committed { topic: a(), partition: 1, group: b(), offset: 2, metadata: a() },
        S::Positioned { topic: a(), partition: 1, reader },
        S::Emitting { topic: a(), partition: 1, group: b(), offset: 2 },
        S::Outage { topic: a(), until: 1 },
        S::Requested { id: 1, function: a(), args: b(), time: 2 },
        S::Serving { function: a(), task: 1 },
        S::Fetched { id: 1, function: a(), task: 2 },
        S::Answered { id: 1, function: a(), result: Err(b()), time: 2 },
    ];
    let expected = "0001610201 0101610102000101070102010162000103 020161010162020161 \
                    03016101020162010300 04016101016202 05016101 06010161016202 07016101 \
                    0801016102 0901016101016202";
    pin::<stored::ServiceEvent, _>(&events, expected);

    let supply = Signal::Supply(Supply { next: None, is_open: true });
    pin::<stored::Signal, _>(
        &[Signal::Service(events[5].clone().into()), supply],
        "1705016101 180001",
    );
    let inputs = [
        ServiceInput::Produce { topic: a(), record: Record::default() },
        ServiceInput::Outage { topic: a(), span: 1 },
        ServiceInput::Request { function: a(), args: b() },
    ];
    let expected = "0700016100000000 0701016101 070201610162";
    pin::<stored::Experiment, _>(&inputs.map(Experiment::Service), expected);
    pin::<stored::Event, _>(&[Event::Outage { fault: 1, topic: a(), span: 2 }], "1901016102");
}

#[test]
fn answers() {
    let answers = [
        Answer::Emit {
            stream: Some("s".into()),
            direct_task: Some(1),
            anchors: vec![LINEAGE],
            message_id: Some(Value::Bool(true)),
            values: vec![Value::Null].into(),
        },
        Answer::Ack(LINEAGE),
        Answer::Fail(LINEAGE),
        Answer::ResetTimeout(LINEAGE),
        Answer::Signal(Signal::Done),
        Answer::Chose(Ok(vec![1])),
        Answer::Chose(Err("e".into())),
        Answer::Return(Some("e".into())),
        Answer::Survived(true),
    ];
    pin::<stored::Answer, _>(
        &answers,
        "00010173010201080007090101010100 0108000709 0208000709 0308000709 0403 05000102 05010165
        06010165 0701",
    );
}

#[test]
fn events() {
    let (task, tuple, root, input) = (TaskIx::new(1), TUPLE, ROOT, AckerInput::Fail);
    let (to, values) = (TaskIx::new(2), || vec![Value::Null].into());
    let (edge, stream, outcome) = (EdgeIx::new(2), StreamIx::new(3), Outcome::TimedOut);
    let delivery =
        Delivery { id: tuple, edge, stream, source_task: 5, values: values(), anchors: ANCHORS };
    let emission = Emission {
        task,
        stream: StreamIx::new(2),
        values: values(),
        parents: smallvec![tuple],
        message_id: Some(Value::Bool(true)),
        root: Some(root),
        direct_task: Some(3),
    };
    let events = [
        Event::Control(Control::Start),
        Event::Polled { task },
        Event::CallBegan { task, tuple: Some(tuple), due: 2 },
        Event::Executed { task, tuple: delivery },
        Event::TickDue { due: 2 },
        Event::Ticked { task, due: 2 },
        Event::TimerFired { task },
        Event::Emitted(emission),
        Event::Sent { from: task, to, edge: EdgeIx::new(3), tuple, anchors: ANCHORS },
        Event::Acked { task, tuple, anchors: ANCHORS },
        Event::Failed { task, tuple, anchors: ANCHORS },
        Event::TimeoutReset { task, tuple, anchors: ANCHORS },
        Event::AckerUpdated { task, root, input, ledger: 3 },
        Event::MessageEnded { task, root: Some(root), id: Value::Null, outcome, age: 3 },
        Event::SpoutNotified { task, root, input },
        Event::Rotated,
        Event::Activation { task, active: false },
        Event::Resumed,
        Event::Fault { fault: 3, action: FaultAction::SkipAck, task, tuple: Some(tuple) },
        Event::Lost { task, tuple, cause: Loss::Dropped },
        Event::Signalled { task, signal: Signal::Done },
        Event::Error { task, message: "e".into() },
        Event::TaskDied { task, durable: false, state: Some(Value::Bool(true)) },
        Event::RotationDue,
        Event::Flushed,
    ];
    pin::<stored::Event, _>(
        &events,
        "0000 0101 0201010802 03010802030a0100000709 0402 050102 0601 0701020100010801010101070106
        0801020308000709 090108000709 0a0108000709 0b0108000709 0c01070203 0d010107000203 0e010702
        0f 100100 11 120302010108 13010802 140103 15010165 160100010101 17 18",
    );
    let step = Step { number: 1, time: 2, executor: Some(ExecutorIx::new(3)) };
    pin::<stored::Step, _>(&[step], "01020103");
}

fn turn(time: u64, executor: usize, work: Work, steps: u32) -> Entry {
    let action = Action::Turn(Turn { executor: ExecutorIx::new(executor), work, steps });
    Entry { time, action, answers: Vec::new() }
}

#[test]
fn entries() {
    let mut packed = PackedEntries::default();
    let start = Entry { time: 0, action: Action::Control(Control::Start.into()), answers: vec![] };
    let answered = Entry { answers: vec![Answer::Return(None)], ..turn(9, 2, Work::Deferred, 1) };
    for entry in [start, turn(10, 1, Work::Poll, 1), turn(8, 2, Work::Receive, 300), answered] {
        packed.push(&entry);
    }
    let expected = ["0000010000", "0b14", "1203ac02", "000900020301010600"];
    assert_eq!(hex(packed.as_bytes()), expected.concat());
}

#[test]
fn nesting_cannot_overflow_the_stack() {
    let nested = |depth: usize| [[6, 1].repeat(depth), vec![0]].concat();
    assert!(Unpacker::default().take::<stored::Value>(&nested(200)).is_some());
    assert!(Unpacker::default().take::<stored::Value>(&nested(1_000_000)).is_none());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_turns_unpack_as_they_were(
        turns in prop::collection::vec((any::<u64>(), 0..1_000_000_usize, 0..4_usize, any::<u32>()), 0..20),
    ) {
        let entries: Vec<_> = turns.iter().map(|&(time, at, work, steps)| turn(time, at, WORKS[work], steps % 3)).collect();
        let mut packed = PackedEntries::default();
        entries.iter().for_each(|entry| packed.push(entry));
        prop_assert_eq!(packed.iter().collect::<Vec<_>>(), entries);
    }
}
