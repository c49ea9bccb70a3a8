//! The protocol's edges, played by a shell. The real clients are tested in `tests/multilang`.

use serde_json::json;

use super::framing::{frame, write_value};
use super::message::{Message, handshake};
use super::shell::read_message;
use crate::components::exercise_framing;
use crate::components::harness::{self, fan_in};

fn first(mut bytes: &[u8]) -> Result<Option<Message>, String> {
    Ok(read_message(&mut bytes)?.map(|(message, _)| message))
}

#[test]
fn frames_may_span_lines_and_end_in_any_way() {
    assert_eq!(first(b"\r\n{\"command\":\n\"sync\"}\r\nend\r\n"), Ok(Some(Message::Sync)));
    let unended = b"{\"command\": \"ack\", \"id\": 7}\nend";
    assert_eq!(first(unended), Ok(Some(Message::Ack("7".into()))));
    assert_eq!(first(b"\n\n"), Ok(None));
}

#[test]
fn bad_output_is_quoted() {
    let cases: [(&[u8], &str); 6] = [
        (b"hello\x1b\n", "wrote `hello\\u{1b}` to stdout"),
        (b"{'a': 1}\nend\n", "sent broken JSON (key must be a string"),
        (b"end\n", "sent broken JSON"),
        (b"{\"command\": \"sy", "closed its output in the middle of a message"),
        (b"[1]\nend\n", "sent a message without a `command`: `[1]`"),
        (b"{\"command\": \"emit\"}\nend\n", "sent an emit whose `tuple` is not a list"),
    ];
    for (bytes, start) in cases {
        assert!(first(bytes).unwrap_err().starts_with(start), "{:?}", first(bytes));
        (0..bytes.len()).for_each(|cut| exercise_framing(&bytes[cut..]));
    }
    assert!(first(&vec![b'['; 17 << 20]).unwrap_err().contains("more than 16 MiB"));
}

#[test]
fn an_unsigned_id_comes_back_exactly() {
    let frame = format!("{{\"command\": \"emit\", \"tuple\": [], \"id\": {}}}\nend\n", u64::MAX);
    let Ok(Some(Message::Emit(emit))) = first(frame.as_bytes()) else { panic!() };
    assert_eq!(write_value(&emit.id.unwrap()), json!(u64::MAX));
}

/// The expected texts are what Storm 2.8.3's `JsonSerializer` made of the same.
#[test]
fn what_is_not_a_number_travels_as_on_storm() {
    let sent =
        br#"{"command": "emit", "task": 0, "tuple": [NaN, {"a": [NaN]}, "\"NaN", -Infinity]}"#;
    let Ok(Some(Message::Emit(emit))) = first(&[sent, &b"\nend"[..]].concat()) else { panic!() };
    assert_eq!((&emit.values[0], emit.task), (&f64::NAN.into(), None));
    let values = emit.values.iter().cloned().chain([f64::INFINITY.into()]);
    let written = frame(&values.map(|value| write_value(&value)).collect());
    assert_eq!(written, b"[NaN,{\"a\":[NaN]},\"\\\"NaN\",\"-Infinity\",null]\nend\n");
}

#[test]
fn the_handshake_holds_storms_defaults_under_the_topologys_settings() {
    let mut topology = fan_in(&[("a", &["x"])], &["y"]);
    topology.config.set("topology.debug", true);
    let conf = &handshake(&harness::context(&topology, "it", 0), "pids")["conf"];
    let keys = ["topology.debug", "topology.shellbolt.max.pending", "topology.max.spout.pending"];
    assert_eq!(
        keys.map(|key| conf.get(key).cloned()),
        [json!(true), json!(100), json!(null)].map(Some)
    );
}

#[test]
fn the_handshake_describes_the_task() {
    let context = harness::context(&fan_in(&[("a", &["x"])], &["y"]), "it", 0);
    let expected = json!({
        "taskid": 2,
        "componentid": "it",
        "task->component": {"1": "a", "2": "it"},
        "streams": ["default"],
        "stream->outputfields": {"default": ["y"]},
        "stream->target->grouping": {},
        "source->stream->grouping": {"a": {"default": {"type": "SHUFFLE"}}},
        "source->stream->fields": {"a": {"default": ["x"]}},
    });
    assert_eq!(handshake(&context, "pids")["context"], expected);
}

#[cfg(unix)]
mod with_a_shell {
    use super::*;
    use crate::components::harness::BoltHarness;
    use crate::components::{Behaviour, Command};

    const PRELUDE: &str = r#"
        say() { printf '{"command":"%s"%s}\nend\n' "$1" "${2:+,$2}"; }
        read_message() { read -r received; read -r _; }
        read_message; printf '{"pid":%s}\nend\n' $$
    "#;

    fn start(argv: &[&str], timeout: f64) -> Result<BoltHarness, String> {
        let argv = argv.iter().map(|&word| word.to_owned()).collect();
        let mut topology = fan_in(&[("a", &["x"])], &["y"]);
        // What Storm falls back on; `tests/multilang` sets the subprocess's own.
        topology.config.set("supervisor.worker.timeout.secs", timeout);
        let behaviour = Behaviour::Command(Command { argv, ..Command::default() });
        BoltHarness::of(harness::installed(topology, &behaviour, &[]).unwrap(), "it")
    }

    /// What a bolt does with one tuple, if `script` runs once it has that and the heartbeat.
    fn step(script: &str, timeout: f64) -> Result<Vec<String>, String> {
        let script = format!("{PRELUDE} read_message; read_message; {script}");
        start(&["sh", "-c", &script], timeout)?.try_send("a", vec![1.into()])
    }

    #[test]
    fn a_step_lasts_until_a_heartbeat_finds_the_bolt_idle() {
        let script = r#"say emit '"tuple":[1],"anchors":"1"'; say sync; read_message; ids=$received; read_message
            say emit "\"tuple\":$ids,\"task\":4"; say ack '"id":"1"'; say sync"#;
        assert_eq!(step(script, 30.0).unwrap(), ["[1] ^1", "[7] to 4", "ack 1"]);
    }

    #[test]
    fn a_sync_right_after_an_error_may_or_may_not_end_the_step() {
        let extra = r#"say error '"msg":"oh"'; say sync; say fail '"id":"1"'; say sync"#;
        assert_eq!(step(extra, 30.0).unwrap(), [r#"ReportError("oh")"#, "fail 1"]);
        let only = r#"say error '"msg":"oh"'; say sync; read_message"#;
        assert_eq!(step(only, 30.0).unwrap().len(), 1);
    }

    #[test]
    fn each_way_of_going_wrong_is_named_with_the_last_words() {
        let flood = r#"big=$(printf %01000000d 0); while say log "\"msg\":\"$big\""; do :; done"#;
        let cases = [
            ("echo why >&2; exit 3", "ended (exit status: 3)\nIts last lines on stderr:\n  why"),
            (r#"say ack '"id":"1"'; say ack '"id":"1"'"#, "tuple 1, which it had already acked"),
            (r#"say emit '"tuple":[],"anchors":["9"]'"#, "tuple 9, which it was never sent"),
            ("echo debugging; read_message", "wrote `debugging` to stdout"),
            (flood, "64 MiB in one call"),
        ];
        for (script, cause) in cases {
            let error = step(script, 30.0).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
        assert!(step("read_message", 0.5).unwrap_err().contains("was silent for 500ms"));
        let missing = start(&["no-such-program"], 30.0).err().unwrap();
        assert!(missing.starts_with("cannot start `no-such-program`"), "{missing}");
    }
}
