//! Whole screens. After a deliberate change, renew them with `INSTA_UPDATE=always cargo test`.

use std::path::Path;

use insta::assert_snapshot;

use super::{PLAIN, Screen};
use crate::tui::theme::Theme;

#[test]
fn word_count_shows_whole_on_a_small_terminal() {
    assert_snapshot!(Screen::open("word-count", (80, 24)).enter(":step 12").press("j j").text());
}

#[test]
fn task_ids_show_for_both_sides() {
    assert_snapshot!(Screen::open("word-count", (120, 30)).enter(":step 12").press("2").text());
}

#[test]
fn a_selected_stream_lights_up_its_split_and_map() {
    assert_snapshot!(Screen::open("min-max", (120, 40)).press("c l").text());
}

#[test]
fn the_join_runs_through_its_merge_on_flink() {
    assert_snapshot!(Screen::open("join", (120, 40)).press("r").enter(":step 9").text());
}

#[test]
fn the_sound_translation_has_no_merge() {
    assert_snapshot!(Screen::open("join", (100, 28)).press("v").text());
}

#[test]
fn a_refused_cycle_is_marked_where_it_is() {
    assert_snapshot!(Screen::open("cycle", (100, 32)).press("r").text());
}

#[test]
fn a_replayed_message_shows_its_earlier_attempt() {
    let mut screen = Screen::open("reliable", (100, 32));
    assert_snapshot!(
        screen.enter(":delete").press("c enter k enter").shows("attempt 1 failed").text()
    );
}

#[test]
fn the_translation_is_built_sweep_by_sweep() {
    assert_snapshot!(Screen::open("word-count", (80, 24)).press("x j j j").text());
}

#[test]
fn ascii_mode_keeps_the_picture() {
    let mut screen =
        Screen::new(Some(Path::new("min-max")), (80, 24), Theme { ascii: true, ..PLAIN });
    assert_snapshot!(screen.enter(":step 5").text());
}

#[test]
fn help_lists_the_keys() {
    assert_snapshot!(Screen::open("word-count", (80, 24)).press("?").text());
}
