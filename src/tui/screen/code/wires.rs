//! The characters that wires are drawn with.

use std::collections::HashMap;

use dagdbg_trace::EdgeKind;

use crate::tui::graph::{Point, Wire};

/// The sides by which a wire leaves a cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Arms {
    up: bool,
    down: bool,
    left: bool,
    right: bool,
}

/// Which border of a box a port is in.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Top,
    Bottom,
}

/// The cells of a wire, of those that are wanted.
pub(super) fn cells(wire: &Wire, is_wanted: impl Fn(Point) -> bool) -> HashMap<Point, Arms> {
    let mut cells: HashMap<_, Arms> = HashMap::new();
    for segment in &wire.segments {
        for cell in segment.cells().filter(|&cell| is_wanted(cell)) {
            let arms = cells.entry(cell).or_default();
            arms.up |= cell.y > segment.start.y;
            arms.down |= cell.y < segment.end.y;
            arms.left |= cell.x > segment.start.x;
            arms.right |= cell.x < segment.end.x;
        }
    }
    cells
}

pub(super) fn port(kind: EdgeKind, side: Side) -> char {
    match (kind, side) {
        (EdgeKind::Data, Side::Top) => '┴',
        (EdgeKind::Data, Side::Bottom) => '┬',
        (EdgeKind::Chain, _) => '┆',
        (EdgeKind::Glue, _) => '┃',
    }
}

impl Arms {
    pub(super) fn is_level(self) -> bool {
        !self.up && !self.down
    }

    pub(super) fn glyph(self, kind: EdgeKind) -> char {
        let (data, chain, glue) = match (self.up, self.down, self.left, self.right) {
            (_, _, false, false) => ('│', '┆', '┃'),
            (false, false, _, _) => ('─', '┄', '━'),
            (false, true, false, true) => ('╭', '╭', '┏'),
            (false, true, true, false) => ('╮', '╮', '┓'),
            (true, false, false, true) => ('╰', '╰', '┗'),
            (true, false, true, false) => ('╯', '╯', '┛'),
            (true, true, false, true) => ('├', '├', '┣'),
            (true, true, true, false) => ('┤', '┤', '┫'),
            (false, true, true, true) => ('┬', '┬', '┳'),
            (true, false, true, true) => ('┴', '┴', '┻'),
            (true, true, true, true) => ('┼', '┼', '╋'),
        };
        match kind {
            EdgeKind::Data => data,
            EdgeKind::Chain => chain,
            EdgeKind::Glue => glue,
        }
    }
}
