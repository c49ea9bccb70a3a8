//! Turns placed layers into cells: a box for each node, a path and a label for each edge.

use smallvec::SmallVec;

use super::channel::{Channel, Jog, Wire};
use super::layers::{Layers, Link};
use super::{Bounds, Graph, Part, Point, Shape, Zoom, order, place};

pub(in crate::tui) struct Layout {
    pub(super) zoom: Zoom,
    pub(super) nodes: Vec<PlacedNode>,
    pub(super) edges: Vec<PlacedEdge>,
    /// Nodes and labels as they appear, row by row and from left to right.
    pub(super) rows: Vec<Vec<Part>>,
    pub(super) bounds: Bounds,
}

pub(super) struct PlacedNode {
    pub(super) bounds: Bounds,
    pub(super) text: String,
    pub(super) shape: Shape,
}

pub(super) struct PlacedEdge {
    pub(super) from: usize,
    pub(super) to: usize,
    /// From the sender's border, by way of every corner, to the receiver's border.
    pub(super) path: Vec<Point>,
    pub(super) lines: Vec<String>,
    /// From the start of the first line.
    pub(super) rate_offset: Option<Point>,
    /// Holds the mark on the left of the edge, and the label on its right.
    pub(super) label: Bounds,
    /// The column in which the edge passes its label.
    pub(super) column: i32,
}

impl Layout {
    pub fn new(graph: &Graph, zoom: Zoom) -> Self {
        let mut layers = Layers::new(graph, zoom);
        order::reduce_crossings(&mut layers);
        place::assign_columns(&mut layers, zoom);
        let first_lane = layers.add_lanes(graph);
        let grid = Grid::new(&layers, zoom, first_lane);

        let place_node = |(index, node): (usize, &super::Node)| PlacedNode {
            bounds: grid.bounds(index),
            text: zoom.node_text(node),
            shape: node.shape,
        };
        let nodes = Vec::from_iter(graph.nodes.iter().enumerate().map(place_node));
        let edges: Vec<PlacedEdge> = (graph.edges.iter().enumerate())
            .map(|(index, edge)| PlacedEdge {
                from: edge.from,
                to: edge.to,
                path: grid.path(&layers.routes[index]),
                lines: zoom.label_lines(edge),
                rate_offset: zoom.rate_offset(edge),
                label: grid.bounds(layers.labels[index]),
                column: layers.vertices[layers.labels[index]].x,
            })
            .collect();
        let parts = |row: &Vec<usize>| {
            Vec::from_iter(row.iter().filter_map(|&it| layers.vertices[it].part))
        };
        let rows = layers.rows.iter().map(parts).filter(|row| !row.is_empty()).collect();
        let corners =
            edges.iter().flat_map(|edge| &edge.path).map(|&point| Bounds::between(point, point));
        let boxes = nodes.iter().map(|node| node.bounds).chain(edges.iter().map(|edge| edge.label));
        let bounds = boxes.chain(corners).reduce(enclose).unwrap_or_default();
        Self { zoom, nodes, edges, rows, bounds }
    }

    pub fn width(&self) -> i32 {
        self.bounds.right - self.bounds.left + 1
    }

    pub fn height(&self) -> i32 {
        self.bounds.bottom - self.bounds.top + 1
    }

    pub(super) fn bounds_of(&self, part: Part) -> Bounds {
        match part {
            Part::Node(node) => self.nodes[node].bounds,
            Part::Edge(edge) => self.edges[edge].label,
        }
    }
}

fn enclose(a: Bounds, b: Bounds) -> Bounds {
    let (left, top) = (a.left.min(b.left), a.top.min(b.top));
    Bounds { left, top, right: a.right.max(b.right), bottom: a.bottom.max(b.bottom) }
}

/// Rows for the vertices, and a way across its channel for each link.
struct Grid<'a> {
    layers: &'a Layers,
    tops: Vec<i32>,
    wires: Vec<Wire>,
    /// Each link's jogs, their tracks counted from the top of the drawing.
    jogs: Vec<SmallVec<[Jog; 1]>>,
}

impl<'a> Grid<'a> {
    fn new(layers: &'a Layers, zoom: Zoom, first_lane: i32) -> Self {
        let (tops, jogs) =
            (vec![0; layers.vertices.len()], vec![SmallVec::new(); layers.links.len()]);
        let mut grid = Self { layers, tops, wires: wires(layers, zoom), jogs };
        let mut y = 0;
        for (layer, row) in layers.rows.iter().enumerate() {
            for &vertex in row {
                grid.tops[vertex] = y;
            }
            let height =
                row.iter().map(|&vertex| layers.vertices[vertex].height).max().unwrap_or(0);
            let links: Vec<usize> =
                row.iter().flat_map(|&vertex| &layers.vertices[vertex].down).copied().collect();
            let wires: Vec<Wire> = links.iter().map(|&link| grid.wires[link]).collect();
            let channel = Channel::route(&wires, first_lane);
            let under_nodes = layer % 2 == 0;
            y += height;
            y += i32::from(under_nodes && grid.needs_row_for_rising_arrows(&links, &channel));
            for (&link, jogs) in links.iter().zip(&channel.jogs) {
                grid.jogs[link] =
                    jogs.iter().map(|&jog| Jog { track: y + jog.track, ..jog }).collect();
            }
            y += channel.tracks;
            let is_cramped = zoom == Zoom::Roomy && height + channel.tracks == 1;
            let needs_row = is_cramped || grid.needs_row_for_falling_arrows(&links, &channel);
            y += i32::from(!under_nodes && needs_row);
        }
        grid
    }

    /// An arrowhead needs a straight cell next to its box, not a corner.
    fn needs_row_for_rising_arrows(&self, links: &[usize], channel: &Channel) -> bool {
        links.iter().map(|&link| &self.layers.links[link]).zip(&channel.jogs).any(|(link, jogs)| {
            let turns_back_at_once = link.shift != 0 && channel.tracks == 0;
            turns_back_at_once || (link.rises && jogs.first().is_some_and(|jog| jog.track == 0))
        })
    }

    fn needs_row_for_falling_arrows(&self, links: &[usize], channel: &Channel) -> bool {
        links.iter().map(|&link| &self.layers.links[link]).zip(&channel.jogs).any(|(link, jogs)| {
            let ends_in_a_corner = jogs.last().is_some_and(|jog| jog.track == channel.tracks - 1);
            !link.rises && self.layers.vertices[link.lower].is_node() && ends_in_a_corner
        })
    }

    fn bounds(&self, index: usize) -> Bounds {
        let (vertex, top) = (&self.layers.vertices[index], self.tops[index]);
        let (left, right) = (vertex.x - vertex.left, vertex.x + vertex.right);
        Bounds { left, top, right, bottom: top + vertex.height - 1 }
    }

    fn path(&self, route: &[usize]) -> Vec<Point> {
        let mut path: Vec<Point> = Vec::new();
        for &index in route {
            let (link, wire) = (&self.layers.links[index], self.wires[index]);
            let mut points = vec![Point { x: wire.top, y: self.bounds(link.upper).bottom }];
            for jog in &self.jogs[index] {
                points.extend([jog.from, jog.to].map(|x| Point { x, y: jog.track }));
            }
            points.push(Point { x: wire.bottom, y: self.tops[link.lower] });
            if link.rises {
                points.reverse();
            }
            for point in points {
                match path.as_mut_slice() {
                    [.., before, last] if before.x == last.x && last.x == point.x => *last = point,
                    _ => path.push(point),
                }
            }
        }
        path
    }
}

/// Where each link leaves its upper vertex and meets its lower one.
fn wires(layers: &Layers, zoom: Zoom) -> Vec<Wire> {
    let x = |vertex: usize| layers.vertices[vertex].x;
    let straight = |link: &Link| Wire { top: x(link.upper), bottom: x(link.lower) + link.shift };
    let mut wires: Vec<Wire> = layers.links.iter().map(straight).collect();
    for node in layers.vertices.iter().filter(|vertex| vertex.is_node()) {
        let first = node.x - node.left + zoom.port_margin();
        let last = node.x + node.right - zoom.port_margin();
        let down = node.down.iter().map(|&link| (wires[link].bottom, link)).collect();
        ports(down, first, last).into_iter().for_each(|(port, link)| wires[link].top = port);
        let up = node.up.iter().map(|&link| (wires[link].top, link)).collect();
        ports(up, first, last).into_iter().for_each(|(port, link)| wires[link].bottom = port);
    }
    wires
}

/// Moves each link's column as little as it takes to lie in `first..=last`, a cell apart from the next.
fn ports(mut wanted: Vec<(i32, usize)>, first: i32, last: i32) -> Vec<(i32, usize)> {
    wanted.sort_unstable();
    let mut least = first;
    for (column, _) in &mut wanted {
        *column = least.max(*column);
        least = *column + 2;
    }
    let mut most = last;
    for (column, _) in wanted.iter_mut().rev() {
        *column = most.min(*column);
        most = *column - 2;
    }
    wanted
}
