use std::time::{Duration, Instant};

use serde_json::json;

use super::limits::{Reading, Stopwatch};
use crate::components::harness::{self, BoltHarness, SpoutHarness, fan_in};
use crate::components::{
    Behaviour, BehaviourError, Script, ScriptText, blank_spout, compile_grouping, compile_predicate,
};
use crate::memory::Usage;
use crate::topology::{Grouping, StreamSchema, Tuple, Value};

fn script(text: &str) -> Script {
    Script { script: text.into(), ..Script::default() }
}

fn bolt(script: Script) -> BoltHarness {
    let topology = fan_in(&[("a", &["word", "tag"])], &["out"]);
    BoltHarness::new(topology, &Behaviour::Script(script.into()))
}

fn run(text: &str) -> Result<String, String> {
    let notes = bolt(script(text)).try_send("a", vec![" a b ".into(), 7.into()])?;
    Ok(notes.join("; "))
}

fn with_mebibyte(text: &str) -> String {
    format!("let s = `x`; for i in 0..20 {{ s += s; }} {text}")
}

#[track_caller]
fn assert_stopped(text: &str, cause: &str) {
    let error = run(text).unwrap_err();
    assert!(error.starts_with("`script`, line 1: ") && error.contains(cause), "{error}");
}

fn mistakes(script: Script) -> Vec<String> {
    let behaviour = Behaviour::Script(script.into());
    let errors = harness::installed(fan_in(&[("a", &["word"])], &[]), &behaviour, &[]).unwrap_err();
    let show = |BehaviourError { key, position, message, help, .. }| {
        let at = position.map(|at| format!(":{}:{}", at.line, at.column)).unwrap_or_default();
        format!("{}{at} {message} ({})", key.join("."), help.unwrap_or_default())
    };
    errors.into_iter().map(show).collect()
}

#[test]
fn a_bolt_emits_in_every_form_and_acks_unless_it_settled_its_input() {
    let check = |text, notes| assert_eq!(run(text).as_deref(), Ok(notes), "{text}");
    check("for w in input.word.trim().split(' ') { emit([w]); }", r#"["a"] ^1; ["b"] ^1; ack 1"#);
    check("emit(`s`, [input.tag, input[1], ()]); return; emit([0])", "[7, 7, null] on s ^1; ack 1");
    let constant = "const IT = input; emit([IT.word.len()]); emit([IT.word])";
    check(constant, r#"[5] ^1; [" a b "] ^1; ack 1"#);
    check("emit_unanchored(`s`, [1]); fail(input)", "[1] on s; fail 1");
    check("ack(input); emit_anchored([input], `s`, [1.5])", "ack 1; [1.5] on s ^1");
    let direct = "emit_direct(tasks_of(`a`)[0], `s`, [task_id(), task_index()])";
    check(direct, "[2, 0] on s to 1 ^1; ack 1");
    let source = "emit([input.component(), input.stream(), input.task()])";
    check(source, r#"["a", "default", 1] ^1; ack 1"#);
    let reset = "reset_timeout(input); emit([`tag` in input, config.nothing])";
    check(reset, "reset 1; [true, null] ^1; ack 1");
    let logged = r#"Log(Info, "hi"); Log(Info, "[1]"); Log(Info, "2"); ReportError("no"); ack 1"#;
    check("print(`hi`); log([1]); print(2); report_error(`no`)", logged);
}

#[test]
fn functions_see_the_state_and_are_shared_with_ticks() {
    let text =
        "fn flush() { emit_anchored(state.held, [state.held.len()]); ack(state.held); clear() }
        fn clear() { state.held = []; }
        state.held.push(input);
        if state.held.len() == 2 { flush(); }";
    let state = Some(Value::from_json(&json!({"held": []})));
    let on_tick = Some("flush ()".into());
    let mut bolt = bolt(Script { state, on_tick, manual_acking: true, ..script(text) });
    assert!(bolt.send("a", json!(["x", 1])).is_empty());
    let before = bolt.bolt.snapshot().unwrap();
    assert_eq!(bolt.send("a", json!(["y", 2])), ["[2] ^1 ^2", "ack 1", "ack 2"]);
    bolt.send("a", json!(["z", 3]));
    assert_eq!(bolt.tick(), ["[1] ^3", "ack 3"]);
    assert_eq!(bolt.state(), json!({"held": []}));
    assert_eq!(before.state().unwrap().to_json(), json!({"held": [["x", 1]]}));
}

#[test]
fn a_long_stays_a_long_unless_it_is_computed_with() {
    let text =
        "state.kept = input.tag; emit([hash(state.kept), hash(input.tag + 0), hash(long(-1))])";
    let notes = bolt(script(text)).try_send("a", vec![Value::Null, Value::Long(-1)]).unwrap();
    assert_eq!(notes[0], "[0, -1, 0] ^1");
}

#[test]
fn a_spout_hears_of_its_messages() {
    let behaviour = Behaviour::Script(Box::new(Script {
        on_ack: Some("done()".into()),
        on_fail: Some("emit_with_id(id, `again`, [id])".into()),
        ..script("state.n = (state.n ?? 0) + 1; emit_with_id(state.n, [now()])")
    }));
    let topology =
        harness::installed(harness::topology([blank_spout("it")]), &behaviour, &[]).unwrap();
    let mut spout = SpoutHarness::new(&topology, 0);
    spout.notes.now = Duration::from_secs(2);
    assert_eq!(spout.poll(2), ["[2000] #1", "[2000] #2"]);
    assert_eq!(spout.fail(1), ["[1] on again #1"]);
    assert_eq!(spout.ack(2), ["Done"]);
}

#[test]
fn all_unknown_names_are_found_before_a_run() {
    let text =
        "let x = 1;\nif false { emitt([word]); }\nemit(1, 2, 3); done(); input.word.splitt(x);";
    let expected = [
        "script:2:12 unknown function `emitt` (did you mean `emit`?)",
        "script:2:19 unknown variable `word` (the variables here are input, state, config; a field is read as `input.word`)",
        "script:3:1 `emit` has 3 arguments here, but takes 1 or 2 (the values go last, in one list)",
        "script:3:16 `done` is only for the script of a spout ()",
        "script:3:35 unknown function `splitt` (did you mean `split`?)",
    ];
    assert_eq!(mistakes(script(text)), expected);
    let copy = mistakes(script("fn add(state) { state.n = 1; }\nadd(state);"));
    assert!(copy[0].starts_with("script:1:17 this changes a copy of `state`"), "{copy:?}");
    let misplaced = mistakes(Script { on_ack: Some("".into()), ..script("emit([1)") });
    assert_eq!(misplaced[0], "on_ack only a spout can have `on_ack` ()");
    assert!(misplaced[1].starts_with("script:1:8 expecting"), "{misplaced:?}");
}

#[test]
fn a_hook_is_not_blamed_for_the_functions_of_a_broken_script() {
    let found = mistakes(Script { on_tick: Some("f(); x".into()), ..script("fn f() {") });
    assert!(found.len() == 2 && found[1].contains("unknown variable `x`"), "{found:?}");
}

#[test]
fn errors_name_their_line_and_cause() {
    let cases = [
        ("\nthrow `boom`", "`script`, line 2: boom"),
        ("emit([input.wrod])", "`script`, line 1: no field `wrod` in this tuple"),
        ("input.wrod.len()", "`script`, line 1: no field `wrod` in this tuple"),
        ("emit(input.tag)", "`script`, line 1: the values must be a list, as in [word, 1], not 7"),
        ("state.c = #{};\nstate.c[input.word] += 1", "`script`, line 2: `+` got a missing value"),
        ("state.counts[input.word] = 1", "`script`, line 1: a missing value cannot be indexed"),
        ("state.held.push(input)", "`script`, line 1: `push` got a missing value"),
        ("fn f() {\n1 / 0 }\nf()", "`script`, line 2: Division by zero"),
        ("let it = input; it.word.len();\nit.word = 1", "`script`, line 2: No writable property"),
        ("sleep(1)", "`script`, line 1: scripts cannot sleep"),
    ];
    for (text, start) in cases {
        let error = run(text).unwrap_err();
        assert!(error.starts_with(start), "{text}: {error}");
    }
    let placed = ScriptText { origin: Some(("a.yaml".into(), 10)), .."\nthrow 5".into() };
    let mut bolt = bolt(Script { script: placed, ..Script::default() });
    assert_eq!(bolt.try_send("a", vec![]), Err("a.yaml:11: 5".into()));
}

#[test]
fn runaway_scripts_end_with_the_limit_that_they_passed() {
    assert_stopped("try { loop {} } catch {}", "endless loop");
    assert_stopped("let s = `x`; loop { s += s; }", "4 MiB of text");
    assert_stopped("let s = `x`; s.pad(100000, 'x'); s.replace(`x`, s + ``)", "4 MiB of text");
    assert_stopped("let a = [1]; loop { a += a; }", "100000 items");
    assert_stopped("let a = []; loop { a = [a]; }", "nested more than 64 deep");
    let recursion = "fn f(n) { if n > 0 { for i in 0..1 { emit([f(n + 1)]) } } } f(1)";
    assert_stopped(recursion, "over 32 deep");
    assert_stopped(&with_mebibyte("loop { emit([s]); }"), "more than 64 MiB");
    assert_stopped(&with_mebibyte("let m = #{}; for i in 0..9999 { m[`${i}`] = s; }"), "MiB");
    for text in ["let f = Fn(`abs`); f.curry(1)", "curry(Fn(`abs`), 1)"] {
        assert!(mistakes(script(text))[0].contains("cannot use `curry`"));
    }
    assert!(run("Fn(`curry`).call(Fn(`abs`), 1)").is_err());
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    assert!(mistakes(script(&deep))[0].contains("complexity"));
    let mut nesting = bolt(script("state.all = [state.all]"));
    assert!((0..100).any(|_| nesting.try_send("a", vec![]).is_err()));
}

#[test]
fn what_is_built_in_this_is_limited_like_any_variable() {
    let nested = "nested more than 64 deep";
    let doubling: String =
        (0..16).map(|n| format!("fn f{n}() {{ this.f{0}(); this.f{0}(); }} ", n + 1)).collect();
    assert_stopped("fn f() { loop { this = [take(this)]; } } [].f()", nested);
    assert_stopped("fn f() { while true { this = #{a: this}; } } [].f()", nested);
    assert_stopped("fn f() { do { this = [this]; } until false; } [].f()", nested);
    assert_stopped("fn f() { for i in 0..99999 { this = [this]; } } [].f()", nested);
    assert_stopped("[1].for_each(|| { loop { this = [this]; } })", nested);
    assert_stopped(&format!("{doubling} fn f16() {{ this = [this]; }} [].f0()"), nested);
    let growing = "fn f() { loop { this[1][`${this[0]}`] = this[2]; this[0] += 1; } }";
    assert_stopped(&with_mebibyte(&format!("{growing} [0, #{{}}, s].f()")), "more than 64 MiB");
}

#[test]
fn a_large_state_is_no_cover_for_nesting_a_little_in_each_call() {
    let mut bolt = bolt(script(
        "if state.is_empty() { let wide = []; wide.pad(40000, 0); state = #{wide: wide, deep: [0]}; }
        for i in 0..input.tag { state.deep[0] = [take(state.deep[0])]; }",
    ));
    let mut send = |levels: i32| bolt.try_send("a", vec![Value::Null, levels.into()]).err();
    assert_eq!(send(0), None);
    let error = (0..100).find_map(|_| send(20));
    assert!(error.unwrap().contains("nested more than 64 deep"));
}

#[test]
fn a_tuple_within_a_value_counts_towards_its_limits() {
    let send = |text, value| bolt(script(text)).try_send("a", vec![value, Value::Null]).map(drop);
    let nested = |depth| (0..depth).fold(Value::Null, |it, _| Value::List([it].into()));
    assert_eq!(send("emit([input])", nested(63)), Ok(()));
    assert!(send("emit([input])", nested(64)).unwrap_err().contains("more than 64 deep"));
    let doubled = (0..60).fold(Value::Null, |it, _| Value::List([it.clone(), it].into()));
    assert!(send("emit([input])", doubled).unwrap_err().contains("more than 64 MiB of tuples"));
}

#[test]
fn a_tuple_that_is_emitted_or_kept_many_times_is_shared() {
    let report = crate::Scenario::parse(
        "spouts: {s: {fields: [v], generate: {count: 1, values: 'let s = `x`; for i in 0..20 { s += s; } [s]'}}}
bolts:
  index: {inputs: [s], fields: [v], script: 'for n in 0..100 { emit([input]); }'}
  sink: {inputs: [index]}",
    );
    let report = report.unwrap().simulation().threads(1).run().unwrap();
    assert_eq!(report.status, crate::Status::Drained);

    let mut keeper = bolt(script("for n in 0..100 { state[`${n}`] = input; }"));
    keeper.try_send("a", vec![Value::from("x".repeat(1 << 20)), Value::Null]).unwrap();
    assert!(matches!(keeper.bolt.state(), Some(Value::Map(entries)) if entries.len() == 100));
}

#[test]
fn watching_this_changes_no_result() {
    let text = "fn twice() { for i in 0..2 { this += 1; } this } fn nothing() {}
        let one = `é`.len(); let all = [1, 2];
        all.for_each(|| this *= 2);
        emit([one.twice(), one.nothing(), all.map(|| #{a: this}), all.map(|x| { `{${x}}` })]);";
    let expected = r#"[3, null, [{a: 2}, {a: 4}], ["{2}", "{4}"]] ^1; ack 1"#;
    assert_eq!(run(text).as_deref(), Ok(expected));
}

#[test]
fn a_call_is_charged_its_own_time_and_growth_but_not_a_suspension() {
    let (mut stopwatch, start, mut busy) = (Stopwatch::default(), Instant::now(), Duration::ZERO);
    let mut read = |seconds, mebibytes: u64| {
        busy += Duration::from_secs(seconds);
        let memory = Usage { used: mebibytes << 20, budget: u64::MAX };
        stopwatch.read(start + busy, || Reading { busy, memory })
    };
    assert_eq!([read(60, 0), read(60, 1000), read(60, 1500)], [Ok(()), Ok(()), Ok(())]);
    assert!(read(1, 2000).unwrap_err().contains("512 MiB"));
    assert_eq!((0..20).position(|_| read(1, 0).is_err()), Some(8));
}

#[test]
#[cfg(unix)]
fn a_call_is_not_charged_for_waiting_for_a_processor() {
    let (mut stopwatch, start) = (Stopwatch::default(), Instant::now());
    let reading = || Reading { memory: Usage { used: 0, budget: 1 }, ..Reading::now() };
    for seconds in 0..60 {
        assert_eq!(stopwatch.read(start + Duration::from_secs(seconds), reading), Ok(()));
    }
}

#[test]
fn json_is_json() {
    let logged = |text| run(&format!("log({text})")).map(|it| it.replace("; ack 1", ""));
    let check = |text, json: &str| assert_eq!(logged(text), Ok(format!("Log(Info, {json:?})")));
    check(r#"parse_json(`{"a": "x\/y \ud83d\ude00\b"}`).a"#, "x/y 😀\u{8}");
    check(
        "parse_json(` [1e2, -0.5, null, 5000000000] `).to_json()",
        "[100.0,-0.5,null,5000000000]",
    );
    check("parse_json(`7`) + 1", "8");
    check(
        r#"#{"\u0001": "\u200b", c: 'c', t: input}.to_json()"#,
        "{\"\\u0001\":\"\u{200b}\",\"c\":\"c\",\"t\":[\" a b \",7]}",
    );
    check("[1].map(|n| to_json(#{n: n, nan: 0.0 / 0.0}))[0]", r#"{"n":1,"nan":"NaN"}"#);
    for bad in [r#"{"a": 1+1}"#, r#"{"a": 1,}"#, "{\"a\": 'c'}", "{} x", "", "18446744073709551616"]
    {
        let text =
            format!("fn f() {{ parse_json(`{bad}`) }} try {{ f() }} catch {{ fail(input) }}");
        assert_eq!(run(&text).as_deref(), Ok("fail 1"), "{bad}");
    }
    assert_stopped("parse_json(`{a}`)", "\"{a}\" is not JSON: key must be a string at line 1");
    assert_stopped(
        "let s = `0,`; for i in 0..17 { s += s; } parse_json(`[${s}0]`)",
        "100000 items",
    );
}

#[test]
fn an_older_trace_keeps_the_json_of_rhai() {
    let text = r#"emit([parse_json(`{"a": 1+1}`).a, #{c: 'c'}.to_json()])"#;
    let script = Script { script: ScriptText { has_rhai_json: true, ..text.into() }, ..script("") };
    assert_eq!(bolt(script).send("a", json!([1, 2]))[0], r#"[2, "{\"c\":'c'}"] ^1"#);
}

/// For a bolt that reads [n] from `a` and [word, count] from `b`, and has a direct stream.
fn warnings(keys: &str) -> Vec<String> {
    let scenario = crate::Scenario::parse(&format!(
        "spouts: {{a: {{fields: [n], values: []}}, b: {{fields: [word, count], values: []}}}}
bolts:
  it: {{inputs: [a, b], streams: {{default: [n], three: [x, y, z], aimed: [n]}}, {keys}}}
  sink: {{inputs: [it, {{from: it, stream: aimed, grouping: direct}}]}}"
    ));
    let scenario = scenario.unwrap();
    let Behaviour::Script(script) = &scenario.behaviours["it"] else { panic!() };
    let found = script.warnings(scenario.topology.component("it").unwrap(), &scenario.topology);
    let show = |BehaviourError { key, position, message, help, .. }| {
        format!("{}:{} {message} ({})", key[0], position.unwrap().column, help.unwrap())
    };
    found.into_iter().map(show).collect()
}

#[test]
fn reads_and_emits_that_cannot_fit_are_found_where_they_stand() {
    let cases = [
        ("emit([input.nn])", 13, "field `nn`, which no tuple has here (did you mean `n`?)"),
        (r#"input["zip"].len()"#, 7, "(here a tuple has [n] or [word, count])"),
        ("log(input.zip ?? 0)", 11, "field `zip`"),
        ("log(input.stream)", 11, "call it: `stream()`"),
        ("log(input[2])", 11, "reads value 2"),
        ("fn f() { input.zip } f()", 16, "field `zip`"),
        ("try { 1 } catch { input.zip }", 25, "field `zip`"),
        (r#"if input.component() == "a" { input.word }"#, 37, "(here a tuple has [n])"),
        (r#"if input.component() == "a" { 1 } else { emit(input) }"#, 47, "emits 2 values"),
        (r#"emit("thre", [1])"#, 6, "`thre`, which `it` does not declare (did you mean `three`?)"),
        ("emit([1, 2])", 6, "emits 2 values on stream `default`, which has 1: [n]"),
        (r#"try { emit_unanchored("three", [1]) } catch {}"#, 32, "emits 1 value on"),
        (r#"emit_anchored(input, "three", input.values())"#, 31, "emits 1 or 2 values"),
        ("emit(1)", 6, "other than a list"),
        ("emit(`${input.n}`)", 6, "other than a list"),
        (r#"emit([1], "three")"#, 6, "a list in place of the stream"),
        (r#"emit("aimed", [1])"#, 1, "`sink` reads stream `aimed` directly"),
        ("emit_direct(1, [1])", 1, "no bolt reads stream `default` directly"),
        (r#"tasks_of("snk")"#, 10, "did you mean `sink`?"),
    ];
    let windowed = [
        ("window.tupels", 8, "did you mean `tuples`?"),
        ("window.added[0].zip", 17, "field `zip`"),
        ("for t in window.tuples { t.zip }", 28, "field `zip`"),
        ("window.tuples.reduce(|sum, t| sum.x + t.zip, 0)", 41, "field `zip`"),
    ];
    for (more, cases) in [("", &cases[..]), (", window: {length: 2}", &windowed)] {
        for (text, column, words) in cases {
            let found = warnings(&format!("script: '{text}'{more}"));
            let is_right =
                |it: &String| it.starts_with(&format!("script:{column} ")) && it.contains(words);
            assert!(found.len() == 1 && is_right(&found[0]), "{text}: {found:?}");
        }
    }
    assert!(warnings("on_tick: log(input.n)")[0].contains("a tuple has [rate_secs]"));
}

#[test]
fn a_script_that_may_be_sound_gets_no_warning() {
    for text in [
        "emit([input.word]); emit(input); log(input[1]); log(input.n.zip)",
        r#"if "zip" in input { input.zip }"#,
        r#"if !input.contains("zip") { return; } input.zip"#,
        "if input.fields().len() > 5 { input.zip + input[5] }",
        "if input.values().len() > 5 { input[5] }",
        "try { input.zip } catch {}",
        "fn f() { input.zip } try { f() } catch {}",
        "let input = #{zip: 1}; input.zip",
        "input = #{zip: 1}; input.zip",
        "fn f(input) { input.zip } f(#{})",
        "fn emit(all) { log(all) } emit([1, 2])",
        "let all = [1, 2]; all.pop(); emit(all); emit([1, 2].extract(1)); emit(input.word)",
        "emit(input.word, [1, 2]); state.m[input.n].zip",
        r#"if input.stream() == "late" && input.n > 0 { emit("late", [input.zip]) }"#,
        r#"emit_direct(tasks_of("sink")[0], "aimed", [tasks_of("__acker")])"#,
    ] {
        assert_eq!(warnings(&format!("script: '{text}'")), [""; 0], "{text}");
    }
    let shared = "script: 'fn f() { input.rate_secs }', on_tick: f()";
    let mapped =
        "window: {length: 2}, script: 'window.tuples.map(|t| #{zip: t.rate_secs}).map(|t| t.zip)'";
    assert_eq!([warnings(shared), warnings(mapped)].concat(), [""; 0]);
}

#[test]
fn an_emit_of_a_list_is_the_same_however_it_is_written() {
    let big = "let s = `x`; for i in 0..21 { s += s; }";
    for (before, items) in
        [("", "input.tag, [input]"), ("", "1..input.tag"), ("", "input.no"), (big, "s, s, s")]
    {
        let called = run(&format!("{before}\nlet list = [{items}]; emit(list)"));
        for emit in [format!("emit([{items}])"), format!("`é`; let it = emit ([{items}],)")] {
            assert_eq!(run(&format!("{before}\n{emit}")), called, "{emit}");
        }
    }
    let redefined = run("fn emit(all) { log(all) } emit([input.tag])");
    assert_eq!(redefined.unwrap(), r#"Log(Info, "[7]"); ack 1"#);
}

#[test]
fn an_endless_loop_emits_as_often_as_stored_traces_say() {
    let padding = "x;".repeat(60);
    let text = format!("let x = 1; loop {{ emit([input.word]); emit_unanchored([1]); {padding} }}");
    let mut bolt = bolt(script(&text));
    assert!(bolt.try_send("a", vec![1.into(), 2.into()]).unwrap_err().contains("operations"));
    assert_eq!(bolt.notes.lines.len(), 75_758);
}

#[test]
fn conditions_and_groupings_are_expressions() {
    let schema =
        StreamSchema { component: "a".into(), stream: "s".into(), fields: vec!["n".into()] };
    let input = Tuple::detached(schema.intern(), 1, [Value::Int(5)].into_iter().collect());
    let test = |text| compile_predicate(text).unwrap().test(&input).map_err(|e| e.to_string());
    assert_eq!(test("input.n > 4 && input.stream() == `s`"), Ok(true));
    assert_eq!(test("input.n"), Err("in `input.n`: it gave 5, not true or false".into()));
    assert!(compile_predicate("input.n = 5").is_err());
    assert!(compile_predicate("emit([1])").is_err());

    let choose = |text| {
        let Grouping::Custom(custom) = compile_grouping(text).unwrap() else { panic!() };
        (custom.factory)().choose_tasks(1, input.values(), &[3, 4]).map_err(|e| e.to_string())
    };
    assert_eq!(choose("tasks[values[0] % tasks.len()]"), Ok(vec![4]));
    assert_eq!(choose("tasks"), Ok(vec![3, 4]));
    assert!(choose("0").unwrap_err().ends_with("it gave 0, which is not among `tasks` [3, 4]"));
}
