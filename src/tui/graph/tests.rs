use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::layers::Layers;
use super::*;
use crate::tui::theme::Theme;

fn graph(names: &[&str], edges: &[(usize, usize, &str)]) -> Graph {
    let node = |name: &&str| Node {
        name: (*name).to_owned(),
        short_name: name.trim_start_matches("Source: ").to_owned(),
        detail: if *name == "split" { String::new() } else { "×2".to_owned() },
        shape: match *name {
            "split" => Shape::Split,
            "Map" => Shape::Map,
            _ => Shape::Bolt,
        },
    };
    let lines = |label: &str| label.lines().map(Into::into).collect();
    let edge = |&(from, to, label): &(usize, usize, &str)| Edge {
        from,
        to,
        label: lines(label),
        has_rate: !label.is_empty(),
    };
    Graph { nodes: names.iter().map(node).collect(), edges: edges.iter().map(edge).collect() }
}

fn numbered(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Graph {
    let names: Vec<String> = (0..count).map(|index| format!("bolt-{index}")).collect();
    let edges: Vec<_> = edges.map(|(from, to)| (from, to, "shuffle")).collect();
    graph(&names.iter().map(String::as_str).collect::<Vec<_>>(), &edges)
}

fn draw(graph: &Graph, zoom: Zoom, look_of: impl Fn(Part) -> Appearance) -> String {
    let layout = Layout::new(graph, zoom);
    let area = Rect::new(0, 0, layout.width() as u16, layout.height() as u16);
    let mut viewport = Viewport { area, ..Viewport::default() };
    viewport.settle(&layout);
    let mut buffer = Buffer::empty(viewport.area);
    let theme = Theme { colours_on: None, ascii: false };
    Painter { buffer: &mut buffer, viewport, theme }.paint(&layout, look_of);
    crate::tui::tests::screen_text(&buffer)
}

fn draw_every_zoom(graph: &Graph) -> String {
    [Zoom::Roomy, Zoom::Snug, Zoom::Compact]
        .map(|zoom| draw(graph, zoom, |_| Appearance::default()))
        .join("\n\n")
}

/// No cell is shared, except by two edges that cross at a right angle, and a click finds its owner.
fn assert_readable(graph: &Graph, zoom: Zoom) {
    let layout = Layout::new(graph, zoom);
    let mut boxed: HashMap<Point, Part> = HashMap::new();
    for part in layout.parts() {
        for cell in layout.bounds_of(part).cells() {
            assert_eq!(boxed.insert(cell, part), None, "{part:?} overlaps at {cell:?}");
        }
        let bounds = layout.bounds_of(part);
        assert_eq!(layout.part_at(Point { x: bounds.left, y: bounds.top }), Some(part));
    }
    assert_eq!(layout.parts().count(), graph.nodes.len() + graph.edges.len());

    let mut lanes: HashMap<(Point, bool), usize> = HashMap::new();
    for (index, edge) in layout.edges.iter().enumerate() {
        let (start, end) = (edge.path[0], edge.path[edge.path.len() - 1]);
        assert_eq!(boxed.get(&start), Some(&Part::Node(graph.edges[index].from)));
        assert_eq!(boxed.get(&end), Some(&Part::Node(graph.edges[index].to)));
        let before_end = edge.path[edge.path.len() - 2];
        let has_room = before_end.x == end.x && (before_end.y - end.y).abs() >= 2;
        assert!(has_room, "edge {index} has no room for its arrow");
        let mut passes_label = false;
        for run in edge.path.windows(2) {
            let upright = run[0].x == run[1].x;
            assert!(upright != (run[0].y == run[1].y), "edge {index} has a slanted or empty run");
            for cell in
                Bounds::between(run[0], run[1]).cells().filter(|&it| it != start && it != end)
            {
                assert!(layout.bounds.contains(cell));
                let other = lanes.insert((cell, upright), index);
                assert_eq!(other, None, "edge {index} runs along another at {cell:?}");
                if let Some(&owner) = boxed.get(&cell) {
                    assert_eq!(owner, Part::Edge(index), "an edge runs through it at {cell:?}");
                    assert!((edge.label.left + zoom.mark_width()..=edge.column).contains(&cell.x));
                    passes_label = true;
                }
            }
        }
        assert!(passes_label, "edge {index} misses its label");
        for &corner in &edge.path[1..edge.path.len() - 1] {
            assert_eq!(layout.part_at(corner), Some(Part::Edge(index)));
        }
    }
}

fn assert_usable(graph: &Graph) {
    Zoom::LARGEST_FIRST.into_iter().for_each(|zoom| assert_readable(graph, zoom));
    // The arrow keys reach everything.
    let layout = Layout::new(graph, Zoom::Compact);
    let mut reached: HashSet<Part> = layout.parts().take(1).collect();
    let mut frontier: Vec<Part> = layout.parts().take(1).collect();
    while let Some(part) = frontier.pop() {
        let directions = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];
        let neighbours =
            directions.into_iter().filter_map(|direction| layout.neighbour(part, direction));
        frontier.extend(neighbours.filter(|&next| reached.insert(next)));
    }
    assert_eq!(reached.len(), graph.nodes.len() + graph.edges.len());
}

fn any_graph() -> impl Strategy<Value = Graph> {
    let names = ["a", "Map", "split", "tokenizer", "分词统计", "status-updater-for-the-index"];
    let labels = ["", "all", "fields(词)", "status\nlocal_or_shuffle"];
    (1..14_usize).prop_flat_map(move |count| {
        let nodes = prop::collection::vec(prop::sample::select(names.to_vec()), count);
        let edge = (0..count, 0..count, prop::sample::select(labels.to_vec()));
        let edges = prop::collection::vec(edge, 0..24);
        (nodes, edges).prop_map(|(nodes, edges)| graph(&nodes, &edges))
    })
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_overlaps_and_everything_can_be_selected(graph in any_graph()) {
        assert_usable(&graph);
    }
}

#[test]
fn sixty_components_with_cycles_stay_readable() {
    let tree = (1..60).map(|node| (node / 2, node));
    let shortcuts = (0..60).step_by(4).map(|node| (node, (node * 7 + 3) % 60));
    assert_usable(&numbered(60, tree.chain(shortcuts).chain([(59, 1), (40, 5), (9, 9)])));
}

#[test]
fn edges_that_pass_many_layers_stay_readable_and_take_few_vertices() {
    let graph = |count: usize| {
        let shortcuts = (1..count).flat_map(|node| [(0, node), (node, (node * 7 + 3) % count)]);
        numbered(count, (1..count).map(|node| (node - 1, node)).chain(shortcuts))
    };
    assert_usable(&graph(32));
    assert!(Layers::new(&graph(600), Zoom::Snug).vertices.len() < 600 * 6);
}

#[test]
fn a_thousand_components_make_a_drawing_of_linear_size() {
    let chain = numbered(1_000, (1..1_000).map(|node| (node - 1, node)));
    let inputs = |node: usize| [(node - 10, node), (node / 10 * 10 - 1 - node * 3 % 10, node)];
    for graph in [chain, numbered(1_000, (10..1_000).flat_map(inputs))] {
        let vertices = Layers::new(&graph, Zoom::Snug).vertices.len();
        assert!(vertices <= graph.nodes.len() + graph.edges.len());
        let layout = Layout::new(&graph, Zoom::Snug);
        assert!(layout.width() * layout.height() < 1_000 * 1_500, "{:?}", layout.bounds);
    }
}

#[test]
fn a_split_fans_out() {
    let names = ["Source: numbers", "split", "Map", "Map", "low", "high"];
    let selections = [(0, 1, ""), (1, 2, "select(min)"), (1, 3, "select(max)")];
    let edges = [&selections[..], &[(2, 4, "REBALANCE"), (3, 5, "HASH(v)")]].concat();
    insta::assert_snapshot!(draw_every_zoom(&graph(&names, &edges)));
}

#[test]
fn back_edges_self_loops_and_wide_names_are_drawn() {
    let cycle = [(0, 1, "shuffle"), (1, 2, "fields(词)"), (2, 1, "retry\nshuffle")];
    let edges = [&cycle[..], &[(2, 2, "again"), (2, 3, "global")]].concat();
    insta::assert_snapshot!(draw_every_zoom(&graph(&["句子", "分词", "计数器", "sink"], &edges)));
}

#[test]
fn six_edges_reach_one_bolt_from_a_chain_of_thirteen() {
    let shortcuts = [2, 4, 5, 7, 9].map(|node| (node, 12));
    let graph = numbered(13, (1..13).map(|node| (node - 1, node)).chain(shortcuts));
    assert_readable(&graph, Zoom::Snug);
    insta::assert_snapshot!(draw(&graph, Zoom::Snug, |_| Appearance::default()));
}

#[test]
fn marks_need_no_colour_and_no_new_layout() {
    let edges = [(0, 1, "shuffle"), (1, 2, "shuffle"), (2, 3, "none")];
    let graph = graph(&["source", "parse", "store", "audit"], &edges);
    let plain = Appearance::default();
    insta::assert_snapshot!(draw(&graph, Zoom::Roomy, |part| match part {
        Part::Node(0) => Appearance { breakpoint: true, ..plain },
        Part::Edge(0) => Appearance { active: true, ..plain },
        Part::Node(1) => Appearance { active: true, emphasis: Emphasis::Selected, ..plain },
        Part::Edge(1) => Appearance { backlog: 12_345, ..plain },
        Part::Node(2) => Appearance { alert: Some(crate::tui::theme::Tone::Error), ..plain },
        _ => Appearance { refused: true, ..plain },
    }));
}

#[test]
fn the_viewport_follows_the_selection() {
    let layout = Layout::new(&numbered(40, (1..40).map(|node| (node / 3, node))), Zoom::Roomy);
    let mut viewport = Viewport { area: Rect::new(3, 2, 38, 11), ..Viewport::default() };
    for part in layout.parts() {
        viewport.reveal(&layout, part);
        viewport.settle(&layout);
        let bounds = layout.bounds_of(part);
        assert_eq!(bounds.intersection(viewport.visible()), bounds);
    }
}
