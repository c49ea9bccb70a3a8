//! Big graphs: focus, hidden streams and folding. And the line of a script that emitted a tuple.

use insta::assert_snapshot;

use super::Screen;

/// A chain of five bolts, each of which also reports to `errors`.
fn big(size: (u16, u16)) -> Screen {
    let names = ["feed", "partitionByHostName", "fetch", "parse", "enrich", "index"];
    let mut yaml = "spouts: {feed: {fields: [url], values: [a, b]}}\nbolts:\n".to_owned();
    for pair in names.windows(2) {
        let streams = "streams: {default: [url], error: [url], unread: [url]}";
        yaml += &format!("  {}: {{inputs: [{}], {streams}}}\n", pair[1], pair[0]);
    }
    let inputs = names[1..].iter().map(|it| format!("{{from: {it}, stream: error}}"));
    yaml += &format!("  errors: {{inputs: [{}]}}", Vec::from_iter(inputs).join(", "));
    Screen::of_yaml(&yaml, size)
}

#[test]
fn a_large_translation_is_folded_until_asked_for() {
    let mut screen = big((200, 60));
    screen.shows("u to unfold").lacks("Map").shows("partitionByHostName?");
    assert_snapshot!(screen.text());
    screen.press("u").shows("Map").shows("split").press("u").lacks("Map");
    screen.press("x end").shows("Map").press("esc").lacks("Map");
}

#[test]
fn focus_shows_the_neighbours_and_follows_a_search() {
    let mut screen = big((80, 24));
    screen.enter("/parse").press(".").shows("esc ends focus").shows("fetch?").lacks("feed");
    assert_snapshot!(screen.text());
    screen.enter("/feed").shows("feed ×1").lacks("enrich");
    screen.press("esc").lacks("ends focus");
}

#[test]
fn a_hidden_stream_goes_from_both_graphs_and_stays_so_on_the_other_runtime() {
    let mut screen = big((200, 60));
    screen
        .enter("/error")
        .press("-")
        .shows("1 stream hidden")
        .shows("errors ×1 +5")
        .lacks("│ error");
    screen.press("r").shows("errors ×1 +5").press("=").lacks("hidden").lacks("+5");
}

#[test]
fn the_tree_shows_the_line_that_emitted() {
    let yaml = "spouts: {rows: {fields: [n], values: [1]}}
bolts:
  sort:
    inputs: [rows]
    fields: [n]
    script: |
      emit([input.n]);
      if input.n > 5 {
        emit([0]);
      } else {
        emit([input.n]);
      }
  sink: {inputs: [sort]}";
    let mut screen = Screen::of_yaml(yaml, (100, 40));
    screen.press("c 3 end").shows("scenario.yaml:11").shows("▶ 11 emit([input.n]);");
    screen.press("k").shows("▶ 7 emit([input.n]);").press("k").lacks("emitted by");
}
