use std::time::Duration;

use crate::components::harness::{self, Installed, SpoutHarness, with_fields};
use crate::components::{Behaviour, Data, Row, RowSource, Times, blank_spout};
use crate::topology::{Component, Value};

fn numbers(count: i32) -> Data {
    let row = |n| Row { values: [Value::Int(n * 10)].into_iter().collect(), ..Row::default() };
    Data::new(RowSource::Values((1..=count).map(row).collect()))
}

fn spout(data: Data, fields: &[&str], tasks: usize, file: &[u8]) -> Installed {
    let spout = Component { parallelism: tasks, ..with_fields(blank_spout("it"), fields) };
    harness::installed(harness::topology([spout]), &Behaviour::Data(data), file)
}

fn task(data: Data) -> SpoutHarness {
    SpoutHarness::new(&spout(data, &["v"], 1, &[]).unwrap(), 0)
}

#[test]
fn rows_are_dealt_round_robin_across_repeats() {
    let topology = spout(Data { repeat: Times::Exactly(2), ..numbers(3) }, &["v"], 2, &[]).unwrap();
    let [first, second] = [0, 1].map(|task| SpoutHarness::new(&topology, task).poll(3));
    assert_eq!(first, ["[10] #1", "[30] #3", "[20] #5", "Exhausted"]);
    assert_eq!(second, ["[20] #2", "[10] #4", "[30] #6", "Exhausted"]);
}

#[test]
fn no_rows_end_even_an_endless_repeat() {
    assert_eq!(task(Data { repeat: Times::Forever, ..numbers(0) }).poll(1), ["Exhausted"]);
}

#[test]
fn a_failed_row_keeps_its_id_until_retries_run_out() {
    let mut task = task(Data { retries: Times::Exactly(1), ..numbers(2) });
    assert_eq!(task.poll(1), ["[10] #1"]);
    assert!(task.fail(1).is_empty());
    assert_eq!(task.poll(2), ["[10] #1", "[20] #2", "Exhausted"]);
    assert_eq!(task.fail(1), ["GaveUp(Int(1))", "Exhausted"]);
    let state = serde_json::json!({"given_up": 1, "sent": 2, "to_resend": 0, "unacked": 1});
    assert_eq!(task.spout.state().unwrap().to_json(), state);
}

#[test]
fn a_crash_resends_exactly_the_unacked_rows() {
    let mut task = task(numbers(4));
    task.poll(3);
    task.ack(2);
    task.fail(3);
    assert!(task.spout.survive_crash());
    assert_eq!(task.poll(3), ["[10] #1", "[30] #3", "[40] #4", "Exhausted"]);
}

#[test]
fn unreliable_rows_have_no_id_and_are_never_resent() {
    let mut task = task(Data { reliable: false, ..numbers(2) });
    assert_eq!(task.poll(1), ["[10]"]);
    task.spout.survive_crash();
    assert_eq!(task.poll(1), ["[20]", "Exhausted"]);
}

#[test]
fn the_rate_holds_over_all_tasks() {
    let topology = spout(Data { rate: Some(3.0), ..numbers(9) }, &["v"], 2, &[]).unwrap();
    let mut task = SpoutHarness::new(&topology, 1);
    assert!(task.poll(1).is_empty());
    assert_eq!(task.notes.timer, Some(Duration::from_micros(333_333)));
    task.notes.now = Duration::from_micros(333_333);
    assert_eq!(task.poll(1), ["[20] #2"]);
    assert_eq!(task.notes.timer, Some(Duration::from_secs(1)));
}

#[test]
fn generated_rows_count_from_zero() {
    let generate = |text: &str| Data::new(RowSource::Generate { count: 2, values: text.into() });
    assert_eq!(task(generate("[n * 7]")).poll(2), ["[0] #1", "[7] #2", "Exhausted"]);
    let error = spout(generate("[n, n]"), &["v"], 1, &[]).unwrap_err().remove(0);
    assert_eq!(error.message, "for n = 0: [0, 0] is not a row of [v]");
}

#[test]
fn a_row_of_the_wrong_width_is_named() {
    let error = spout(numbers(2), &["a", "b"], 1, &[]).unwrap_err().remove(0);
    assert_eq!((error.component.as_str(), error.key.join(".").as_str()), ("it", "values.0"));
}

fn file(name: &str) -> Data {
    Data { reliable: false, ..Data::new(RowSource::File(name.into())) }
}

fn read_as(data: Data, fields: &[&str], bytes: &[u8]) -> Result<String, String> {
    let topology = spout(data, fields, 1, bytes).map_err(|mut all| all.remove(0).message)?;
    let mut task = SpoutHarness::new(&topology, 0);
    let mut rows = Vec::new();
    while rows.pop_if(|last| last == "Exhausted").is_none() {
        rows.extend(task.try_poll()?);
    }
    Ok(rows.join(" "))
}

fn read(name: &str, fields: &[&str], text: &str) -> Result<String, String> {
    read_as(file(name), fields, text.as_bytes())
}

#[track_caller]
fn assert_refused(name: &str, fields: &[&str], text: &str, cause: &str) {
    let error = read(name, fields, text).unwrap_err();
    assert!(error.contains(cause), "{error}");
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

const ROWS: &str = r#"["añn", 1.5] ["b, c", 20.0]"#;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let forms = [
        "name,amount\nañn,1.5\n\"b, c\",20",
        "\u{feff}name,amount\r\nañn,1.5\r\n\r\n,\r\n\"b, c\",20\r\n  \r\n",
        "name,amount\rañn,1.5\r\"b, c\",20\r",
        "name, amount\nañn, 1.5 \n \"b, c\" , 20\n",
        "\"name\",\"amount\"\n\"añn\",\"1.5\"\n\"b, c\",\"20\"\n",
        "name;amount\nañn;1,5\nb, c;20\n",
        "sep=|\nname|amount\nañn|1.5\nb, c|20\n",
        "name\tamount\nañn\t1.5\nb, c\t20\n",
        "Report,\n\nname,amount,\nañn,1.5,\n\"b, c\",20,\n",
        "# exported today\nname,amount\nañn,1.5\n\"b, c\",20\n",
    ];
    for text in forms {
        assert_eq!(read("a.csv", &["name", "amount"], text).as_deref(), Ok(ROWS), "{text}");
        assert_eq!(read("a.CSV", &[], text).as_deref(), Ok(ROWS), "{text}");
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(read_as(file("a.csv"), &[], &utf16(text, unit)).as_deref(), Ok(ROWS));
        }
    }
}

#[test]
fn declared_fields_pick_their_columns_by_name() {
    let text = "Exported,today,by me\nAmount,id,User Name\n1.5,1,añn\n20,2,\"b, c\"\n";
    assert_eq!(read("a.csv", &["user_name", "amount"], text).as_deref(), Ok(ROWS));
}

#[test]
fn a_column_has_one_type() {
    let text = "zip,word,n,ok,ip\n01234,a,5000000000,TRUE,10.100.200.1\n98765,7,,false,1.2.3.4\n";
    let rows = r#"["01234", "a", 5000000000, true, "10.100.200.1"] ["98765", "7", null, false, "1.2.3.4"]"#;
    assert_eq!(read("a.csv", &[], text).as_deref(), Ok(rows));
    let types = [("a", "text"), ("b", "Double"), ("c", "integer")];
    let types = types.map(|(field, holds)| (field.into(), holds.into())).to_vec();
    let stated = read_as(Data { types, ..file("a.csv") }, &[], b"a;b;c\n1;1,250;3.0\n");
    assert_eq!(stated.as_deref(), Ok(r#"["1", 1.25, 3]"#));
    let data = Data { types: vec![("a".into(), "decimalcomma".into())], ..file("a.csv") };
    let help = spout(data, &[], 1, b"a\n1\n").unwrap_err().remove(0).help;
    assert_eq!(help.unwrap(), "choose from: text, integer, long, double, boolean");
}

#[test]
fn quotes_hold_line_ends_in_csv_and_are_plain_text_in_tsv() {
    assert_eq!(read("a.csv", &[], "a\r\n\"x\r\n\"\"y\"\"\"\r\n").unwrap(), r#"["x\n\"y\""]"#);
    let tsv = read("a.tsv", &[], "a\tb\n\"Hi\" there\t5\" disk\n");
    assert_eq!(tsv.unwrap(), r#"["\"Hi\" there", "5\" disk"]"#);
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    let cases = [
        ("a,b\nx,1\ny,N/A\nz,3\n", "line 3: `b` holds whole numbers, but here it is `N/A`"),
        ("a,b\nx,\"1,234\"\n", "line 2: `1,234` in `b` may be thousands or a fraction"),
        ("a;b\nx;1.234\n", "line 2: `1.234` in `b` may be thousands or a fraction"),
        ("a,b\nx,\"1,234.50\"\n", "line 2: `b` holds whole numbers, but here it is `1,234.50`"),
        ("a,b\nx,$5\n", "line 2: `b` holds whole numbers, but here it is `$5`"),
        ("a,b\nx,1\ny,(5)\n", "line 3: `b` holds whole numbers, but here it is `(5)`"),
        ("a,b\nx,\"open\ny,z\n", "line 2: a cell begins with a quote, and does not end with one"),
        ("a,b\n\"x\ny\",1\nz\n", "line 4: the header (a, b) is 2 wide, and this row 1"),
        ("text\none, two\nthree, four\n", "line 2: the header (text) is 1 wide, and this row 2"),
        ("a,b\nx,y\na,b\n", "line 3: the header is repeated"),
        ("a,a\nx,y\n", "line 1: two columns are called `a`"),
        ("x,1\ny,2\n", "line 1: the header should name the fields, but holds the number 1"),
        ("", "line 1: there is no header"),
    ];
    for (text, message) in cases {
        assert_eq!(read("a.csv", &[], text), Err(format!("a.csv, {message}")));
    }
    let latin = read_as(file("a.txt"), &[], b"one\r\ncaf\xe9\r\n");
    assert_eq!(latin, Err("a.txt, line 2: it holds text in an unknown encoding".into()));
}

#[test]
fn json_lines_are_read_by_key_or_by_position() {
    let text = "{\"a\": 1, \"b\": [true]}\n\n{\"B\": \"x\"}\n[3, null]\n";
    assert_eq!(read("a.jsonl", &["a", "b"], text).unwrap(), r#"[1, [true]] [null, "x"] [3, null]"#);
    assert_refused("a.jsonl", &["c"], text, "no row has the key `c`");
    assert_refused("a.jsonl", &[], "{\"a\": 1}\n{\"a\": }", "line 2: not JSON");
}

#[test]
fn a_large_file_is_streamed_retried_and_repeated() {
    let (rows, padding) = (9000, "é\r\n".repeat(2) + "x".repeat(1000).as_str());
    let body: String = (0..rows).map(|n| format!("{n},\"{padding}\"\r\n")).collect();
    let data = Data { repeat: Times::Exactly(2), ..Data::new(RowSource::File("a.csv".into())) };
    let topology = spout(data, &["n"], 7, format!("n,pad\r\n{body}").as_bytes()).unwrap();
    let mut task = SpoutHarness::new(&topology, 3);
    let mut expected: Vec<_> =
        (3..2 * rows).step_by(7).map(|n| format!("[{}] #{}", n % rows, n + 1)).collect();
    assert_eq!(task.poll(700), expected[..700]);
    let mut copy =
        SpoutHarness { spout: task.spout.snapshot().unwrap(), notes: Default::default() };
    expected.push("Exhausted".into());
    assert_eq!(task.poll(expected.len() - 701), expected[700..]);
    copy.fail(2104);
    assert_eq!(copy.poll(2), ["[2103] #2104", &expected[700]]);
}

#[test]
fn a_row_without_end_is_refused() {
    let error = read("a.txt", &[], &"x".repeat(9 << 20)).unwrap_err();
    assert_eq!(error, "a.txt, line 1: the row is longer than the limit of 1 MiB");
}

#[test]
fn no_row_is_lost_merged_or_rounded_in_silence() {
    let names = read("a.csv", &[], "full name\nSmith; John\nDoe; Jane\n");
    assert_eq!(names.unwrap(), r#"["Smith; John"] ["Doe; Jane"]"#);
    let cases = [
        ("a.csv", "user,\nbob,x\nann,y\n", "line 2: the header (user) is 1 wide"),
        ("a.csv", "Orders, March\nitem,amount\nlamp,35\n", "line 2: this row looks like a second"),
        ("a.tsv", "id\ttext\n1\t\"open\n2\tpipe 5\"\n", "line 2: a quote opens here"),
        ("a.csv", "n\n1.5\n9007199254740993\n", "line 3: `n` holds numbers"),
        ("a.jsonl", "{\"id\": [18446744073709551615]}", "line 1: a whole number is too large"),
        ("a.csv", "PK\u{3}\u{4}\0", "it is a workbook"),
    ];
    for (name, text, cause) in cases {
        assert_refused(name, &[], text, cause);
    }
    for (bytes, cause) in [(b"\xd0\xcf\x11\xe0", "a workbook"), (b"\x1f\x8b\x08\0", "compressed")] {
        assert!(read_as(file("a.csv"), &[], bytes).unwrap_err().contains(cause));
    }
}

#[test]
fn a_title_does_not_pass_for_data() {
    let title = "line 2: this row looks like the header, under a title";
    assert_refused("a.csv", &[], "Sales\nid;name\n1;Al\n2;Bo\n", title);
    assert_refused("a.csv", &[], "Sales\nname\tid\nAl\t1\n", title);
    let joined = "\u{feff}a,b\nx,y\n\u{feff}a,b\nz,y\n";
    assert_refused("a.csv", &[], joined, "line 3: the header is repeated");
}

#[test]
fn a_json_list_is_rows_however_it_is_laid_out() {
    for text in [
        r#"[{"a":1,"b":2},{"a":3}]"#,
        "[{\"a\": 1, \"b\": 2},\n {\"a\": 3}]\n",
        "\u{feff}\r\n[\r\n  {\r\n    \"a\": 1,\r\n    \"b\": 2\r\n  }\r\n  , {\"a\": 3}\r\n]\r\n\u{1a}",
        "{\n  \"a\": 1,\n  \"b\": 2\n}\n{\n  \"a\": 3\n}\n",
    ] {
        for (name, fields) in
            [("a.json", &["a", "b"][..]), ("a.json", &[]), ("a.jsonl", &["a", "b"])]
        {
            assert_eq!(read(name, fields, text).as_deref(), Ok("[1, 2] [3, null]"), "{text}");
        }
    }
    assert_eq!(read("a.json", &["a", "b"], "[[1, 2], [3, 4]]").unwrap(), "[1, 2] [3, 4]");
    assert_eq!(read("a.json", &["a"], "[1, 2]").unwrap(), "[1] [2]");
    assert_eq!(read("a.json", &["a"], "[\n]").unwrap(), "");
}

#[test]
fn an_array_that_fits_the_fields_and_holds_no_rows_is_one_row() {
    let maps = r#"[{"x": 1}, {"x": 2}]"#;
    assert_eq!(read("a.jsonl", &["a", "b"], maps).unwrap(), "[{x: 1}, {x: 2}]");
    assert_refused("a.json", &["a", "b"], maps, "no row has the key `a`");
    assert_eq!(read("a.json", &["a", "b"], "[1, [2, 3]]").unwrap(), "[1, [2, 3]]");
    assert_eq!(read("a.json", &["a"], "[{\"a\": 1}]\n[2]").unwrap(), "[{a: 1}] [2]");
}

#[test]
fn a_broken_json_list_is_refused_with_its_line() {
    for (text, cause) in [
        ("[\n{\"a\": 1},\n{\"a\":\n}]", "line 4: not JSON: expected value"),
        ("[\n{\"a\": 1}\n{\"a\": 2}]", "line 3: not JSON: expected `,` or `]`"),
        ("[\n{\"a\": 1},\n{\"a\": 2}", "line 3: the list of rows is not closed"),
        ("[\n{\"a\": 1},\n{\"a\"", "line 3: not JSON: EOF"),
        ("[\n{\"a\": 1}\n]\n[\n{\"a\": 2}]", "line 4: more follows the list"),
        ("[\n{\"a\": 1},\n[1, 2]]", "line 3: [1,2] is not a row of [a]"),
    ] {
        assert_refused("a.json", &["a"], text, cause);
    }
}

#[test]
fn rows_packed_into_one_object_are_not_read_as_one_row() {
    let columns = r#"{"a": {"0": 1, "1": 3}, "b": {"0": 2, "1": 4}}"#;
    for fields in [&["a", "b"][..], &[]] {
        assert_refused("a.json", fields, columns, "as pandas writes them");
        assert_refused("a.json", fields, "{\n\"data\": [{\"a\": 1}]\n}\n", "under the key `data`");
    }
    assert_refused("a.json", &["a"], r#"{"n": 1, "hits": [{"a": 1}]}"#, "under the key `hits`");

    let order = r#"{"id": 1, "items": [{"a": 1}]}"#;
    assert_eq!(read("a.json", &[], order).unwrap(), "[1, [{a: 1}]]");
    assert_eq!(read("a.json", &["items"], order).unwrap(), "[[{a: 1}]]");
    assert_eq!(read("a.json", &[], r#"[{"a": {"0": 1}}]"#).unwrap(), "[{0: 1}]");
    assert_eq!(
        read("a.jsonl", &[], &"{\"a\": {\"0\": 1}}\n".repeat(2)).unwrap(),
        "[{0: 1}] [{0: 1}]"
    );
}

#[test]
fn what_only_looks_like_json_is_named() {
    for (row, cause) in [
        (r#"{"é": 1, "a": NaN}"#, "no NaN"),
        (r#"{"a": -Infinity}"#, "no NaN"),
        ("// a note", "no comments"),
        ("```json", "Markdown"),
        ("{'a': 1}", "Python"),
        (r#"{"a": None}"#, "Python"),
    ] {
        for text in [format!("{{\"a\": 1}}\n{row}\n"), format!("[\n{{\"a\": 1}},\n{row}\n]")] {
            let error = spout(file("a.json"), &["a"], 1, text.as_bytes()).unwrap_err().remove(0);
            assert!(error.help.as_ref().is_some_and(|help| help.contains(cause)), "{error:?}");
        }
    }
}

#[test]
fn a_large_json_list_on_one_line_is_streamed() {
    let padding = "é".repeat(500);
    let rows: Vec<_> =
        (0..9000).map(|n| format!(r#"{{"n": {n}, "pad": "{padding}"}}, {n}"#)).collect();
    let expected: Vec<_> = (0..9000).map(|n| format!("[{n}] [{n}]")).collect();
    assert!(read("a.json", &["n"], &format!("[{}]", rows.join(","))) == Ok(expected.join(" ")));
}

#[test]
fn a_point_that_may_mark_thousands_needs_the_table_to_settle_it() {
    let doubt = "`1.234` in `b` may be thousands or a fraction";
    assert_refused("a.tsv", &[], "a\tb\nx\t950\ny\t1.234\n", doubt);
    assert_refused("a.csv", &[], "a|b\nx|1.234\n", doubt);
    assert_refused("a.csv", &[], "a,b\n\"1,5\",1.234\n", doubt);
    assert_eq!(read("a.tsv", &[], "a\tb\n1.5\t1.234\n").unwrap(), "[1.5, 1.234]");
    assert_eq!(read("a.tsv", &[], "b\n0.125\n1.234\n").unwrap(), "[0.125] [1.234]");
    assert_eq!(read("a.csv", &[], "a,b\nx,1.234\n").unwrap(), r#"["x", 1.234]"#);
}

#[test]
fn a_mark_for_a_missing_number_is_named_however_few_the_rows() {
    for fields in [&[][..], &["a", "b"]] {
        let cause = "line 2: `b` holds whole numbers, but here it is `N/A`";
        assert_refused("a.csv", fields, "a,b\nx,N/A\ny,5\n", cause);
    }
    for cell in ["#DIV/0!", "Infinity", "12 kg"] {
        let cause = format!("line 2: `b` holds numbers, but here it is `{cell}`");
        assert_refused("a.csv", &[], &format!("a,b\nx,{cell}\ny,5\n"), &cause);
    }
    assert_eq!(read("a.csv", &[], "a\nNA\nDE\n1\n").unwrap(), r#"["NA"] ["DE"] ["1"]"#);
}

#[test]
fn the_marks_that_joining_files_leaves_are_no_data() {
    for (name, text) in [
        ("a.txt", "\u{feff}x\r\n\u{feff}y\r\n\u{1a}"),
        ("a.csv", "a\r\nx\r\n\u{feff}\"y\"\r\n\u{1a}"),
        ("a.jsonl", "\u{feff}{\"a\": \"x\"}\n\u{feff}{\"a\": \"y\"}\n\u{1a}"),
    ] {
        assert_eq!(read(name, &[], text).as_deref(), Ok(r#"["x"] ["y"]"#), "{name}");
    }
}

#[test]
fn yes_and_no_are_booleans_only_where_the_type_is_stated() {
    let stated = Data { types: vec![("a".into(), "boolean".into())], ..file("a.csv") };
    assert_eq!(read_as(stated, &[], b"a\nYes\nno\ntrue\n").unwrap(), "[true] [false] [true]");
    assert_eq!(read("a.csv", &[], "a\nYes\nno\n").unwrap(), r#"["Yes"] ["no"]"#);
    assert!(read("a.csv", &[], "a\ntrue\nfalse\nno\n").unwrap_err().contains("line 4"));
}

#[test]
fn a_code_page_is_read_once_it_is_named() {
    let read = |label: &str, bytes: &[u8]| {
        read_as(Data { encoding: Some(label.into()), ..file("a.txt") }, &[], bytes)
    };
    assert_eq!(read("windows-1252", b"\x80 caf\xe9").unwrap(), r#"["€ café"]"#);
    assert_eq!(read("CP1251", b"\xe4\xe0").unwrap(), r#"["да"]"#);
    assert_eq!(read("windows-1252", "\u{feff}café".as_bytes()).unwrap(), r#"["café"]"#);
    assert!(read("windows-1253", b"a\n\xd2").unwrap_err().contains("line 2"));
    assert!(read("windows-1252", "Zoë".as_bytes()).unwrap_err().contains("it is UTF-8"));
    assert_eq!(read("utf-16", b"\xff\xfea\0"), read("utf-8", b"a"));
    assert_eq!(read("shift_jis", b"a"), Err("cannot read the encoding `shift_jis`".into()));

    let line = [&[0xe9; 999][..], b"\n"].concat();
    let streamed = read("latin1", &line.repeat(8400)).unwrap();
    assert!(streamed == vec![format!("[\"{}\"]", "é".repeat(999)); 8400].join(" "));
}
