//! Files as people save them give the same result as clean ones.

use super::{Project, assert_says};

const SCENARIO: &str = "\
spouts:
  s:
    fields: [word]
    values: [[café]]
bolts:
  b:
    inputs: [s]
    fields: [word]
    script: |
      let mark = \"!\";
      emit([input.word + mark]);
  end:
    inputs: [b]
";
const FLUX: &str = "\
spouts:
  - id: ${spout}
    className: com.acme.Spout
    parallelism: ${size}
";
const PROPERTIES: &str = "spout=caf\\\n  é\nsize = 3\n";

fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        windows.into(),
    ]
}

fn as_latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn a_scenario_reads_the_same_in_every_encoding_and_line_ending() {
    let project = Project::with(&[]);
    for bytes in as_saved(SCENARIO) {
        project.write("s.yaml", bytes);
        let report = project.json("run s.yaml --seed 0 --collect end");
        assert_eq!(report["received"]["end"][0]["values"][0], "café!");
    }
}

#[test]
fn so_do_flux_and_properties_files_which_may_also_be_latin1() {
    let project = Project::with(&[]);
    let latin1 = (FLUX.into(), as_latin1(PROPERTIES));
    for (flux, properties) in as_saved(FLUX).into_iter().zip(as_saved(PROPERTIES)).chain([latin1]) {
        project.write("t.flux", flux);
        project.write("t.properties", properties);
        let spout =
            &project.json("plan t.flux --properties t.properties")["storm"]["components"][0];
        assert_eq!((&spout["id"], &spout["parallelism"]), (&"café".into(), &3.into()));
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let project = Project::with(&[("folder/x", "")]);
    project.write("latin1.yaml", as_latin1(SCENARIO));
    project.write("binary.yaml", [0x50, 0x4b, 3, 4, 0, 0, 0xff]);
    assert_says(&project.refusal("check latin1.yaml"), &["line 4", "save the file as UTF-8"]);
    assert_says(&project.refusal("check binary.yaml"), &["not a text file"]);
    assert_says(&project.refusal("check folder"), &["a folder"]);
    assert_says(&project.refusal("check wordcount"), &["no such file", "scenario `word-count`?"]);
}

#[test]
fn a_code_page_is_asked_for_and_then_travels_in_the_trace() {
    let with = |rows: &str| {
        format!(
            "spouts: {{s: {{fields: [name], {rows}}}}}\nbolts: {{b: {{inputs: [s]}}}}\n\
             expect: [{{at: b, tuples: [Zoë]}}]\n"
        )
    };
    let project = Project::with(&[
        ("unnamed.yaml", &with("file: a.csv")),
        ("named.yaml", &with("file: a.csv, encoding: windows-1252")),
        ("fed.yaml", &(with("values: [Al]") + "replay: a.trace")),
    ]);
    project.write("a.csv", b"name\r\nZo\xeb\r\n");
    assert_says(&project.refusal("check unnamed.yaml"), &["line 2", "encoding: windows-1252"]);
    assert_eq!(project.run("run named.yaml --seed 0 --record a.trace").code, 0);
    project.write("a.csv", "");
    assert_eq!(project.run("run fed.yaml --seed 0 --record b.trace").code, 0);
    for trace in ["a.trace", "b.trace"] {
        let replay = project.json(&format!("replay {trace} --collect b"));
        assert_eq!(replay["received"]["b"][0]["values"][0], "Zoë");
        assert_eq!(replay["replay"]["result"], "verified");
    }
}
