//! The load on the graphs and in its tab, and changing a setting to compare.

use std::path::Path;

use crossterm::event::{Event, KeyCode, MouseButton, MouseEventKind};
use insta::assert_snapshot;
use ratatui::style::{Color, Modifier};

use super::{PLAIN, Screen};
use crate::tui::theme::{Background, Theme};

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (200, 60);

fn overloaded(theme: Theme) -> Screen {
    let mut screen = Screen::new(Some(Path::new("overloaded")), SMALL, theme);
    screen.press("c");
    screen
}

/// `enrich` manages 80 a second of 100, unless `rest` says otherwise.
fn chain(enrich: &str, rest: &str) -> String {
    format!(
        "spouts: {{orders: {{fields: [id, shop], generate: {{count: 400, values: '[n, if n % 4 > 0 {{ 7 }} else {{ n }}]'}}, rate: 100}}}}
bolts: {{enrich: {{parallelism: 4, latency: 50ms, {enrich}}}}}
{rest}"
    )
}

#[test]
fn one_key_shows_the_bottleneck_and_its_cure_and_two_more_try_it() {
    let mut screen = overloaded(PLAIN);
    screen.shows("bottleneck: enrich").shows("It needs 15 executors, not 8.");
    assert_snapshot!("overloaded_at_80x24", screen.text());
    assert_snapshot!("overloaded_at_200x60", screen.resize(LARGE).text());
    screen
        .press("e")
        .shows(":set enrich.parallelism=15")
        .send(Event::Key(KeyCode::Backspace.into()))
        .enter("9");
    screen.lacks("bottleneck").shows("enrich ×19").shows("keeps up").shows("• before");
    assert_snapshot!("before_and_after_at_200x60", screen.text());
    assert_snapshot!("before_and_after_at_80x24", screen.resize(SMALL).text());
    screen.enter(":unset").shows("bottleneck: enrich").shows("back to the file's settings");
}

#[test]
fn ascii_mode_keeps_the_load() {
    let mut screen = overloaded(Theme { ascii: true, ..PLAIN });
    assert_snapshot!("ascii_at_80x24", screen.text());
    let text = screen.resize(LARGE).text();
    assert!(text.is_ascii(), "{text}");
    assert_snapshot!("ascii_at_200x60", text);
}

#[test]
fn the_bottleneck_stands_out_in_both_themes_and_without_colour() {
    let themes = [
        (Some(Background::Dark), Color::LightRed),
        (Some(Background::Light), Color::Indexed(160)),
        (None, Color::Reset),
    ];
    for (colours_on, red) in themes {
        let screen = overloaded(Theme { colours_on, ascii: false });
        let cells = &screen.terminal.backend().buffer().content;
        let reversed = cells
            .iter()
            .filter(|it| it.symbol() == "%" && it.modifier.contains(Modifier::REVERSED));
        assert_eq!(Vec::from_iter(reversed.map(|it| it.fg)), [red, red], "one on each graph");
    }
}

#[test]
fn the_load_rewinds_by_key_by_click_and_by_time() {
    let yaml = chain("inputs: [orders]", "faults: [{at: enrich, do: fail, time: 2s}]");
    let mut screen = Screen::of_yaml(&yaml, (120, 40));
    // The run has drained by then, and the verdict is from when there was input.
    screen.press("c").shows("DRAINED").shows("It needs 5 executors").shows("F");
    let end = screen.text();
    screen.enter(":goto 100ms").lacks("bottleneck").shows("time 90 ms").shows("Too few tuples");
    screen.enter(":goto 3s").shows("bottleneck: enrich").shows("time 3 s");
    screen.press("] ]").shows("time 3.").press("[ [ [ [").shows("time 2.");
    let row = screen.text().lines().position(|it| it.contains("acked ")).unwrap() as u16 + 2;
    screen
        .point(MouseEventKind::Down(MouseButton::Left), 9, row)
        .shows("PAUSED")
        .lacks("bottleneck");
    let graphs =
        |text: &str| text.lines().skip(2).take(8).collect::<String>().replace(['▶', '○'], "╭");
    assert_eq!(graphs(&screen.press("G").text()), graphs(&end));
}

#[test]
fn a_hot_key_shows_among_the_tasks_and_no_executors_are_offered() {
    let yaml =
        chain("inputs: [{from: orders, grouping: fields, fields: [shop]}]", "until: {time: 3s}");
    let mut screen = Screen::of_yaml(&yaml, (140, 44));
    screen
        .press("c")
        .shows("The hot key 7")
        .shows("More executors would not help")
        .lacks("to try that");
    screen.shows("skewed: the busiest has");
}

#[test]
fn a_stop_at_a_finding_still_tells_the_cure() {
    let yaml = chain("inputs: [orders]", "config: {topology.message.timeout.secs: 1}");
    let mut screen = Screen::of_yaml(&yaml.replace("rate: 100", "rate: 200"), SMALL);
    screen
        .press("c")
        .shows("timeout-in-queue")
        .shows("bottleneck: enrich")
        .shows("It needs 10 executors");
}

#[test]
fn a_bad_setting_leaves_the_run_alone() {
    let mut screen = Screen::open("word-count", SMALL);
    screen
        .press("s")
        .enter(":set countr.parallelism=3")
        .shows("did you mean `counter.parallelism`?");
    screen.enter(":set counter.latency=soon").shows("step 1").lacks("-->");
    screen.enter(":unset").shows("no setting has been changed");
    screen.press("c 9").shows("No bolt has a latency");
}

#[test]
fn the_other_side_takes_over_at_the_same_time_with_the_same_selection() {
    let mut screen = Screen::of_yaml(&chain("inputs: [orders]", ""), (120, 30));
    screen.enter(":goto 2s").press("j r").shows("flink, seed 0 time 2 s").shows("enrich sink ·");
    screen.press("c r").shows("DRAINED").shows("storm, seed 0");
}
