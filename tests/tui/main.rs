//! Drives the real binary in a pseudo-terminal.

#![cfg(unix)]

mod pty;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Command;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use pty::Pty;
use rustix::process::{Pid, Signal};

const BINARY: &str = env!("CARGO_BIN_EXE_stormglass");

fn command(arguments: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(BINARY);
    command.args(arguments);
    command.env_remove("NO_COLOR");
    command
}

fn open(arguments: &[&str]) -> Pty {
    let mut pty = Pty::spawn(command(arguments));
    pty.wait_for("q quit");
    assert!(!pty.is_restored());
    pty
}

fn scenario_file(text: &str) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("scenario.yaml");
    fs::write(&path, text).expect("the scenario is written");
    (folder, path.to_string_lossy().into_owned())
}

#[test]
fn a_newcomer_watches_word_count_on_both_sides() {
    let mut pty = open(&[]);
    pty.send("\r");
    pty.wait_for("Source: source ×2");
    pty.send(" ");
    pty.wait_for("my dog has fleas");
    pty.send("c");
    pty.wait_for("DRAINED");
    pty.send("r");
    pty.wait_for("flink, seed 0");
    pty.send("c");
    pty.wait_for("DRAINED");
    pty.resize(140, 45);
    pty.wait_for("╭ tokenizer ×2 ─╮");
    pty.send("q");
    assert_eq!(pty.finish(), 0);
}

#[test]
fn keys_are_answered_while_an_endless_run_goes_at_full_speed() {
    let (_folder, file) = scenario_file(
        "spouts: {numbers: {fields: [n], values: [[1]], repeat: forever}}\nbolts: {sink: {inputs: [numbers]}}\n",
    );
    let mut pty = open(&[&file]);
    pty.send("c");
    pty.wait_for("RUNNING");
    pty.send("2");
    pty.wait_for("component");
    pty.send(" ");
    pty.wait_for("PAUSED");
    pty.send("c");
    pty.wait_for("RUNNING");
    pty.send("\x03");
    assert_eq!(pty.finish(), 0);
}

/// 20 kB tuples for `sink`, which `more` may give a behaviour.
fn large_tuples(more: &str) -> (tempfile::TempDir, String) {
    scenario_file(&format!(
        "config: {{topology.max.spout.pending: 100}}
spouts: {{numbers: {{fields: [n], generate: {{count: 12000, values: '[n]'}}}}}}
bolts:
  pad:
    inputs: [numbers]
    fields: [text]
    script: 'let t = \"{}\"; emit([t + input.n]);'
  sink: {{inputs: [pad], {more}}}",
        "x".repeat(20_000)
    ))
}

#[test]
#[cfg(target_os = "linux")]
fn history_gives_way_to_the_memory_budget_and_a_growing_run_ends_as_limit() {
    for (sink, ending) in [
        ("", "has drained"),
        ("use: count, with: {by: [text]}, fields: [text, count]", "(--max-memory) was"),
    ] {
        let (_folder, file) = large_tuples(sink);
        let mut pty = open(&[&file, "--max-memory", "160M"]);
        pty.resize(200, 40);
        pty.send("c");
        pty.wait_for(ending);
        pty.send("q");
        assert_eq!(pty.finish(), 0);
    }
}

#[test]
fn termination_signals_restore_the_terminal() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut pty = open(&["word-count"]);
        pty.signal(signal);
        assert_ne!(pty.finish(), 0);
    }
}

/// A bolt in `sh` that notes its process id, and falls silent before or after its handshake.
fn hanging_program(shakes_hands: bool) -> (tempfile::TempDir, String) {
    let handshake = if shakes_hands { r#"echo "{\"pid\": $$}"; echo end; "# } else { "" };
    scenario_file(&format!(
        "config: {{topology.subprocess.timeout.secs: 3600}}
spouts: {{numbers: {{fields: [n], values: [[4711]]}}}}
bolts:
  stuck:
    inputs: [numbers]
    command: [sh, -c, 'echo $$ > pid; {handshake}exec sleep 3600']"
    ))
}

fn program_in(folder: &tempfile::TempDir) -> Option<Pid> {
    Pid::from_raw(fs::read_to_string(folder.path().join("pid")).ok()?.trim().parse().ok()?)
}

fn has_ended(program: Pid) -> bool {
    rustix::process::test_kill_process(program).is_err()
}

#[test]
fn keys_are_answered_while_a_program_hangs() {
    let (folder, file) = hanging_program(true);
    let mut pty = open(&[&file, "--exec"]);
    pty.wait_for("PAUSED");
    pty.send("c");
    pty.wait_for("for stuck");
    pty.wait_for("4711");
    pty.send("2");
    pty.wait_for("component");
    pty.send(" ");
    pty.wait_for("The run pauses when");
    let first = program_in(&folder).expect("the program runs");
    pty.send(":restart 7\r");
    pty.wait_for("seed 7");
    pty.wait_until("the first program gone", |_| has_ended(first));
    pty.wait_for("PAUSED");
    pty.send("c");
    pty.wait_for("for stuck");
    let second = program_in(&folder).expect("the program runs");
    rustix::process::kill_process(second, Signal::KILL).expect("the program is killed");
    pty.wait_for("component-error");
    pty.send("q");
    assert_eq!(pty.finish(), 0);
}

#[test]
fn a_program_that_never_starts_can_be_left() {
    let (folder, file) = hanging_program(false);
    let mut pty = Pty::spawn(command(&[&file]));
    pty.wait_for("start them");
    pty.send("y");
    pty.wait_for("for stuck");
    pty.wait_until("the program", |_| program_in(&folder).is_some());
    pty.send("q");
    assert_eq!(pty.finish(), 0);
    pty.wait_until("the program gone", |_| program_in(&folder).is_some_and(has_ended));
}

#[test]
fn closing_the_terminal_ends_the_debugger_quietly_and_its_programs_too() {
    for (shakes_hands, gets_sighup) in [(true, true), (false, true), (true, false)] {
        let (folder, file) = hanging_program(shakes_hands);
        let pair = native_pty_system().openpty(PtySize::default()).expect("a pseudo-terminal");
        let mut command = command(&[&file, "--exec"]);
        command.env("TERM", "xterm");
        command.set_controlling_tty(gets_sighup);
        let mut debugger = pair.slave.spawn_command(command).expect("the debugger starts");
        let mut screen = BufReader::new(pair.master.try_clone_reader().expect("a reader"));
        // The `q` of its footer.
        screen.skip_until(b'q').expect("a screen");
        let program = std::iter::repeat_with(|| program_in(&folder)).flatten().next();
        drop((screen, pair));
        let status = debugger.wait().expect("the debugger ends");
        assert!(status.success() || status.signal() == Some("Hangup"), "{status}");
        assert!(program.is_some_and(has_ended));
    }
}

#[test]
fn suspending_gives_the_terminal_back_until_resumed() {
    let mut pty = open(&["word-count"]);
    pty.send("\x1a");
    pty.wait_until("the terminal restored", Pty::is_restored);
    // The process may not have stopped yet, and would then miss a single signal.
    pty.wait_until("the debugger again", |pty| {
        pty.signal(Signal::CONT);
        pty.screen().contents().contains("tokenizer ×2")
    });
    pty.send("q");
    assert_eq!(pty.finish(), 0);
}

#[test]
fn an_edit_reloads_and_a_broken_one_shows_over_the_old_run() {
    let text =
        "spouts: {numbers: {fields: [n], values: [[1]]}}\nbolts: {sink: {inputs: [numbers]}}\n";
    let (_folder, file) = scenario_file(text);
    let mut pty = open(&[&file]);
    fs::write(&file, text.replace("[numbers]", "[numbres]")).expect("the edit is saved");
    pty.wait_for("did you mean");
    pty.wait_for("numbers ×1");
    fs::write(&file, text.replace("sink", "drain")).expect("the edit is saved");
    pty.wait_for("drain ×1");
    pty.wait_until("the error gone", |pty| !pty.screen().contents().contains("did you mean"));
}

#[test]
fn no_color_leaves_every_cell_uncoloured() {
    let colours = |pty: &Pty| {
        let cells = (0..24)
            .flat_map(|row| (0..80).filter_map(move |column| pty.screen().cell(row, column)));
        cells
            .filter(|cell| {
                cell.fgcolor() != vt100::Color::Default || cell.bgcolor() != vt100::Color::Default
            })
            .count()
    };
    assert!(colours(&open(&["word-count"])) > 0);

    let mut plain = command(&["word-count"]);
    plain.env("NO_COLOR", "1");
    let mut pty = Pty::spawn(plain);
    pty.wait_for("q quit");
    assert_eq!(colours(&pty), 0);
}

#[test]
fn without_a_terminal_it_names_the_commands_that_need_none() {
    let output = Command::new(BINARY).arg("word-count").output().expect("the binary runs");
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        message.contains("needs a terminal") && message.contains("stormglass run FILE"),
        "{message}"
    );
    assert!(output.stdout.is_empty());
}
