use std::path::Path;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, MouseButton, MouseEventKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{PLAIN, Screen};
use crate::scenario::BUNDLED;
use crate::tui::keys::{Action, all_keys};
use crate::tui::theme::Theme;

const SMALL: (u16, u16) = (80, 24);
const MEDIUM: (u16, u16) = (120, 40);

#[test]
fn the_picker_opens_word_count_first_and_can_be_called_back() {
    let mut screen = Screen::new(None, SMALL, PLAIN);
    screen.press("enter").shows("word-count PAUSED").press("o").click("min-max");
    screen.click("min-max").shows("min-max PAUSED");
    screen.press("o esc").shows("min-max PAUSED").press("q");
    assert_eq!(screen.request, Some(Action::Quit));
}

#[test]
fn the_basic_scenarios_show_whole_with_their_labels() {
    let groupings = [
        ("word-count", "fields(word)"),
        ("min-max", "fields(v)"),
        ("join", "fields(order)"),
        ("reliable", "shuffle"),
        ("cycle", "shuffle"),
    ];
    for (name, grouping) in groupings {
        let text = Screen::open(name, SMALL).text();
        let (graphs, _) = text.split_once("1 Tuples").unwrap();
        assert!(graphs.contains(grouping) && graphs.contains("REBALANCE"), "{text}");
        assert!(!graphs.contains("more"), "{text}");
    }
}

#[test]
fn the_picker_narrows_as_a_search_is_typed() {
    let mut screen = Screen::new(None, SMALL, PLAIN);
    screen.press("/ s k e w").shows("shuffle-skew").lacks("word-count");
    screen.press("enter").shows("key-skew PAUSED");
}

#[test]
fn a_run_with_experiments_is_not_lost_to_one_key() {
    let mut screen = Screen::open("word-count", SMALL);
    screen.press("s").enter(":inject counter [dog, 1]");
    screen.press("r").shows("Press r again").shows("storm, seed 0");
    screen.press("j r").shows("storm, seed 0").press("r").shows("flink, seed 0");
}

#[test]
fn two_clicks_in_one_place_inspect_that_row() {
    let mut screen = Screen::open("word-count", SMALL);
    screen.press("c j j").click("\"has\"");
    let row = screen.text().lines().position(|line| line.contains('▸')).unwrap() as u16;
    let mut again = Screen::open("word-count", SMALL);
    again.press("c j j");
    for _ in 0..2 {
        again.point(MouseEventKind::Down(MouseButton::Left), 10, row);
    }
    again.shows("tuple word: \"has\"");
}

#[test]
fn assumed_behaviours_are_explained_at_once_and_listed_as_one() {
    let yaml =
        "spouts: {a: {fields: [n]}}\nbolts: {b: {inputs: [a], fields: [n]}, c: {inputs: [b]}}";
    let mut screen = Screen::of_yaml(yaml, MEDIUM);
    screen.shows("! 1 finding").shows("its behaviour is assumed");
    screen.press("f").shows("assumed-behaviour 2 components");
}

#[test]
fn a_paused_debugger_asks_for_no_wake_up_and_playing_takes_a_step_each_time() {
    let mut screen = Screen::open("word-count", SMALL);
    assert_eq!(screen.press("s c g").app.next_wake(), None);
    screen.press("space").shows("PLAYING 4/s step 1");
    screen.app.advance(Instant::now() + Duration::from_secs(60));
    screen.press("space").shows("PAUSED step 2");
    assert_eq!(screen.app.next_wake(), None);
}

#[test]
fn going_back_shows_the_screen_as_it_was() {
    let mut screen = Screen::open("word-count", MEDIUM);
    let before = screen.press("c j j").enter(":goto 30").text();
    assert_ne!(screen.press("s s s").text(), before);
    assert_eq!(screen.press("S S S").text(), before);
}

#[test]
fn either_side_shows_the_tuples_of_an_edge() {
    let mut screen = Screen::open("min-max", MEDIUM);
    screen.press("c");
    screen.click("HASH(v)").shows("Map → high HASH(v)").shows("as run on Storm").shows("84 acked");
    screen.press("r c").lacks("as run on").shows("84 executed");
    screen.click("fields(v)").shows("as run on Flink 1.7").shows("84 executed");
}

#[test]
fn the_right_pane_switches_translation_also_while_it_runs() {
    let mut screen = Screen::open("join", MEDIUM);
    screen.shows("Co-Flat Map");
    screen.press("v").shows("Flink 2").lacks("Co-Flat Map").shows("storm, seed 0");
    screen.press("r").shows("flink2, seed 0");
    screen.press("v").shows("flink, seed 0").shows("Co-Flat Map");
}

#[test]
fn a_conditional_breakpoint_stops_in_both_directions() {
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.click("counter ×2").press("B").shows(":break counter if input.");
    screen.enter("word == \"moon\"").shows("◆");
    screen.press("c").shows("executed [\"moon\", 1]").press("c").shows("DRAINED");
    screen.press("C").shows("executed [\"moon\", 1]");
    screen.press("b").lacks("◆");
}

#[test]
fn tuples_can_be_searched_and_filtered() {
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.press("c").enter("/fields").shows("tokenizer → counter").press("enter");
    screen.enter("/moon").shows("(\"moon\") → hash");
    screen.enter("&input.word == \"my\"").shows("3 match").lacks("\"moon\"");
    screen.press("esc").lacks("match");
    screen.enter("/zebra").shows("No row mentions `zebra`");
}

#[test]
fn a_queued_tuple_can_be_failed_and_its_tree_names_the_task() {
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.press("s enter").shows("queued Storm").press("F").shows("failed");
    screen.press("enter").shows("failed a tuple at `tokenizer`");
    screen.press("esc").shows("source → tokenizer");
}

#[test]
fn state_marks_its_last_change() {
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.enter(":break counter if input.word == \"the\"").press("c c 4").shows("2 ● was 1");
}

#[test]
fn a_click_on_the_timeline_goes_there() {
    let mut screen = Screen::open("word-count", SMALL);
    let click = MouseEventKind::Down(MouseButton::Left);
    // The bar has 76 cells here, and the run so far 75 steps.
    screen.enter(":goto 75").point(click, 40, 21).shows("PAUSED step 40");
}

#[test]
fn a_graph_too_tall_for_its_pane_pans_by_key_wheel_and_drag_or_is_enlarged() {
    let mut screen = Screen::open("word-count", SMALL);
    screen.press("z z z").shows("more ↓").lacks("sink ×2");
    screen.press("J J J").shows("sink ×2").press("K K K").lacks("sink ×2");
    for _ in 0..4 {
        screen.point(MouseEventKind::ScrollDown, 2, 5);
    }
    screen.shows("sink ×2").point(MouseEventKind::Down(MouseButton::Left), 2, 3);
    screen.point(MouseEventKind::Drag(MouseButton::Left), 2, 12).lacks("sink ×2");
    screen.press("+").shows("source ×2").shows("sink ×2").lacks("Flink 1.7");
}

#[test]
fn steps_fit_the_selection_and_can_follow_a_message() {
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.click("sink ×2").press("t").shows("`sink` task");
    screen.press("m").shows("message").shows("receiver values status");
    screen.press("g").enter(":catch timeout").press("8").shows("2 ◆ on timeout");
    screen.press("j enter").shows("2 · on timeout (off)").press("b").lacks("on timeout");
}

#[test]
fn resizing_keeps_the_selection_in_view() {
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.press("end").resize((30, 8)).shows("needs to be 40x12");
    screen.resize((40, 12)).shows("┏ sink ×2 ━ 0% ┓").lacks("Flink 1.7");
}

#[test]
fn control_characters_show_as_text_and_wide_names_keep_their_boxes() {
    let yaml = "spouts: {句子: {fields: [\"a\\tb\"], values: [[\"\\e[2J\\n\"]]}}\nbolts: {\"分\\a词\": {inputs: [句子], parallelism: 200}}";
    let mut screen = Screen::of_yaml(yaml, MEDIUM);
    screen.press("c").shows(r"\u{1b}[2J\n").shows(r"a\tb").shows(r"╭ 分\u{7}词 ×200 ╮");
    for key in ["2", "3", "4", "5", "6", "7", "B"] {
        assert!(!screen.press(key).text().chars().any(|c| c.is_control() && c != '\n'));
    }
}

#[test]
fn a_saved_run_opens_at_its_end_and_can_be_rewound() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.trace");
    let mut screen = Screen::open("word-count", MEDIUM);
    screen.press("c").enter(&format!(":save {}", file.display()));
    let at_step_20 = screen.enter(":goto 20").text();
    let mut reopened = Screen::new(Some(&file), MEDIUM, PLAIN);
    assert_eq!(reopened.shows("DRAINED").enter(":goto 20").text(), at_step_20);
}

#[test]
fn outside_programs_wait_for_consent() {
    let yaml = "spouts: {rows: {fields: [n], values: [[1]]}}\nbolts: {outside: {inputs: [rows], command: [no-such-program, bolt.py]}}";
    let mut screen = Screen::of_yaml(yaml, SMALL);
    screen.shows("outside: no-such-program bolt.py");
    screen.press("enter space c").shows("Start outside programs?").press("n");
    assert_eq!(screen.request, Some(Action::Quit));
}

#[test]
fn mistakes_are_answered_and_leave_the_run_alone() {
    let mut screen = Screen::open("word-count", SMALL);
    screen.press("s").enter(":braek counter").shows("`break`");
    screen.enter(":open no-such.yaml").shows("cannot read `no-such.yaml`");
    screen.press("esc").shows("word-count PAUSED step 1");
}

#[test]
fn ascii_mode_leaves_nothing_else_on_any_tab() {
    for bundled in BUNDLED.iter().filter(|bundled| !bundled.name.contains('/')) {
        let mut screen =
            Screen::new(Some(Path::new(bundled.name)), MEDIUM, Theme { ascii: true, ..PLAIN });
        for key in "b c 1 2 3 4 5 6 7 8 9 ? end".split(' ') {
            let text = screen.press(key).text();
            assert!(text.is_ascii(), "{text}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_input_on_any_size_leaves_a_screen_that_can_be_quit(
        name in prop::sample::select(BUNDLED).prop_map(|bundled| bundled.name),
        size in (40..160_u16, 12..40_u16),
        moves in prop::collection::vec((prop::sample::select(harmless_keys()), 0..20_u8, 1..160_u16, 1..40_u16), 60),
    ) {
        let mut screen = Screen::open(name, size);
        for (key, dice, x, y) in moves {
            match dice {
                0 => screen.resize((x, y)),
                1 => screen.send(Event::Key(KeyCode::Char('分').into())),
                2 => screen.send(Event::Paste("分\t词".to_owned())),
                3 | 4 => screen.point(MouseEventKind::Down(MouseButton::Left), x % size.0, y % size.1),
                _ => screen.press(key),
            };
        }
        screen.press("esc esc ctrl-c");
        prop_assert_eq!(screen.request, Some(Action::Quit));
    }
}

/// Every key but those that write a file, open another scenario or depend on the clock.
fn harmless_keys() -> Vec<&'static str> {
    let names = all_keys().map(|(name, _)| name);
    names.filter(|name| !["w", "o", "space"].contains(name)).chain(["enter"; 12]).collect()
}

#[test]
fn an_unmet_expectation_shows_with_tuples_that_lead_to_their_steps() {
    let yaml = "spouts: {rows: {fields: [id, word], values: [[1, a], [2, b], [3, c]]}}
bolts:
  odd: {inputs: [rows], fields: [id], script: 'if input.id % 2 == 1 { emit([input.id]) }'}
  sink: {inputs: [odd]}
expect: [{at: sink, tuples: [[1], [2], [9]]}, {at: rows, acked: 3}]";
    let mut screen = Screen::of_yaml(yaml, (100, 30));
    screen.lacks("unmet").press("c").shows("✗ 1 expectation unmet");
    screen.shows("▸ unmet expectation `sink` received 2 tuples: 2 missing, 1 unexpected");
    screen.press("j").shows("▸ missing [2]").press("enter").shows(r#"executed [2, "b"]"#);
    screen.press("j enter").shows("no tuple anywhere in this run began with 9");
    screen.press("j").shows("▸ unexpected [3]").press("enter").shows("`sink` task 4 executed [3]");
    screen.shows("✗ 1 expectation unmet").press(":").enter("restart").lacks("unmet");
    Screen::of_yaml(&yaml.replace("[2], [9]", "[3]"), (100, 30)).press("c").lacks("unmet");
}

#[test]
fn a_state_folds_and_one_field_is_followed_back_through_its_changes() {
    let yaml = "spouts: {a: {fields: [n], values: [1, 2, 3, 4]}}
bolts:
  it:
    inputs: [a]
    state: {all: [], even: 0}
    script: 'state.all.push([input.n]); if input.n % 2 == 0 { state.even = input.n }'";
    let mut screen = Screen::of_yaml(yaml, (100, 40));
    screen.press("c /").enter("it").press("4 home").shows("▾ all 4 items").shows("[3] [4]");
    screen.press("enter").shows("▸ all 4 items: [[1], [2], [3], [4]]");
    screen.press("end W").shows("even 4 ● was 2").press("W").shows("even 2 ● was 0");
}

#[test]
fn the_flink_code_of_the_selected_operator_is_shown() {
    let mut screen = Screen::open("word-count", (100, 40));
    screen.press("/").enter("counter").press("0").shows(".keyBy(record -> record.word");
    screen.shows("class CounterFunction").press("0").lacks("CounterFunction");
    Screen::open("cycle", (100, 40)).press("0").shows("form a cycle");
}

#[test]
fn checkpoints_and_restarts_of_a_flink_job_are_logged() {
    let yaml = "config: {flink.guarantee: at-least-once}
spouts: {a: {fields: [n], generate: {count: 8, values: '[n]'}, rate: 2}}
bolts: {sink: {inputs: [a]}}
faults: [{at: sink, do: crash, nth: 5}, {at: sink, do: fail, nth: 2}]";
    let mut screen = Screen::of_yaml(yaml, (120, 50));
    screen.press("v r c 6").shows("restarted from its last checkpoint").shows("will come again");
}

#[test]
fn flags_that_cannot_change_a_trace_are_named() {
    let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/traces/v1-short-storm.trace");
    let mut screen = Screen::open(trace, (100, 30));
    for (seed, is_unused) in [(1, false), (5, true)] {
        let options = crate::debugger::Options { seed, ..Default::default() };
        screen.app = crate::tui::App::new(options, Some(trace.as_ref()), PLAIN).unwrap();
        screen.settle();
        assert_eq!(screen.has("--seed cannot change a recorded run"), is_unused);
    }
}
