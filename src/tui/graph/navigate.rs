//! Finding things in a layout, by arrow key or by mouse, and keeping them in view.

use ratatui::layout::{Position, Rect};

use super::{Bounds, Layout, Part, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Layout {
    /// Every node and edge in reading order.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.rows.iter().flatten().copied()
    }

    /// What is drawn at `point`. Where edges cross, the upright one is on top.
    pub fn part_at(&self, point: Point) -> Option<Part> {
        let on_edge = |upright: bool| {
            self.edges.iter().position(|edge| {
                let mut runs = edge.path.windows(2).filter(|run| (run[0].x == run[1].x) == upright);
                runs.any(|run| Bounds::between(run[0], run[1]).contains(point))
            })
        };
        let boxed = self.parts().find(|&part| self.bounds_of(part).contains(point));
        boxed.or_else(|| on_edge(true).or_else(|| on_edge(false)).map(Part::Edge))
    }

    /// Up and down follow the edges where they can; left and right stay in the row.
    pub fn neighbour(&self, part: Part, direction: Direction) -> Option<Part> {
        let row = self.rows.iter().position(|row| row.contains(&part))?;
        let position = self.rows[row].iter().position(|&other| other == part)?;
        let rows_ahead: Vec<&Vec<Part>> = match direction {
            Direction::Left => return self.rows[row].get(position.checked_sub(1)?).copied(),
            Direction::Right => return self.rows[row].get(position + 1).copied(),
            Direction::Up => self.rows[..row].iter().rev().collect(),
            Direction::Down => self.rows[row + 1..].iter().collect(),
        };
        let distance = |other: &Part| (self.column_of(*other) - self.column_of(part)).abs();
        let joined = |row: &&Vec<Part>| {
            row.iter().copied().filter(|&other| self.joins(part, other)).min_by_key(distance)
        };
        let nearest = || rows_ahead.first()?.iter().copied().min_by_key(distance);
        rows_ahead.iter().find_map(joined).or_else(nearest)
    }

    fn joins(&self, a: Part, b: Part) -> bool {
        match (a, b) {
            (Part::Node(node), Part::Edge(edge)) | (Part::Edge(edge), Part::Node(node)) => {
                self.edges[edge].from == node || self.edges[edge].to == node
            }
            _ => false,
        }
    }

    fn column_of(&self, part: Part) -> i32 {
        let Bounds { left, right, .. } = self.bounds_of(part);
        if let Part::Edge(edge) = part { self.edges[edge].column } else { left.midpoint(right) }
    }
}

/// The part of a layout that shows in an area of the screen.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tui) struct Viewport {
    pub area: Rect,
    /// The layout's cell in the top left corner of the area.
    pub(super) origin: Point,
}

impl Viewport {
    /// Centres a layout that fits the area, and otherwise leaves no more blank than it must.
    pub fn settle(&mut self, layout: &Layout) {
        let settle = |origin: i32, first: i32, length: i32, room: u16| {
            let spare = i32::from(room) - length;
            if spare >= 0 { first - spare / 2 } else { origin.clamp(first, first - spare) }
        };
        self.origin.x = settle(self.origin.x, layout.bounds.left, layout.width(), self.area.width);
        self.origin.y = settle(self.origin.y, layout.bounds.top, layout.height(), self.area.height);
    }

    pub fn pan(&mut self, direction: Direction, cells: i32) {
        match direction {
            Direction::Up => self.origin.y -= cells,
            Direction::Down => self.origin.y += cells,
            Direction::Left => self.origin.x -= 2 * cells,
            Direction::Right => self.origin.x += 2 * cells,
        }
    }

    pub fn drag(&mut self, from: Position, to: Position) {
        self.origin.x -= i32::from(to.x) - i32::from(from.x);
        self.origin.y -= i32::from(to.y) - i32::from(from.y);
    }

    /// Pans as little as it takes to show `part` with some of its surroundings.
    pub fn reveal(&mut self, layout: &Layout, part: Part) {
        let reveal = |origin: i32, first: i32, last: i32, room: u16| {
            let room = i32::from(room);
            let margin = ((room - (last - first + 1)) / 2).clamp(0, room / 3);
            origin.max(last + margin + 1 - room).min(first - margin)
        };
        let bounds = layout.bounds_of(part);
        self.origin.x = reveal(self.origin.x, bounds.left, bounds.right, self.area.width);
        self.origin.y = reveal(self.origin.y, bounds.top, bounds.bottom, self.area.height);
    }

    /// Whether part of the layout lies out of sight in that direction.
    pub fn hides(&self, layout: &Layout, direction: Direction) -> bool {
        let visible = self.visible();
        match direction {
            Direction::Up => layout.bounds.top < visible.top,
            Direction::Down => layout.bounds.bottom > visible.bottom,
            Direction::Left => layout.bounds.left < visible.left,
            Direction::Right => layout.bounds.right > visible.right,
        }
    }

    pub fn point_at(&self, position: Position) -> Point {
        Point {
            x: self.origin.x + i32::from(position.x) - i32::from(self.area.x),
            y: self.origin.y + i32::from(position.y) - i32::from(self.area.y),
        }
    }

    pub(super) fn position_of(&self, point: Point) -> Option<Position> {
        self.visible().contains(point).then(|| Position {
            x: self.area.x + (point.x - self.origin.x) as u16,
            y: self.area.y + (point.y - self.origin.y) as u16,
        })
    }

    pub(super) fn visible(&self) -> Bounds {
        let Point { x, y } = self.origin;
        let (width, height) = (i32::from(self.area.width), i32::from(self.area.height));
        Bounds { left: x, top: y, right: x + width - 1, bottom: y + height - 1 }
    }
}
