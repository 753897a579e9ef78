//! The code as a drawn graph.
//!
//! A [`sketch`] says what the boxes and edges are, and a [`layout`] where they go. Neither ever has
//! more than some dozens of boxes, so both are made anew whenever they are needed. The cursor is
//! the explorer's: each line of a box stands for one of its rows.

mod geometry;
mod layout;
mod motion;
mod sketch;
mod viewport;

use crossterm::event::{MouseEvent, MouseEventKind};
use dagdbg_trace::{Direction, Moment};

pub(super) use geometry::{Area, Point};
pub(super) use layout::{Port, Root, Wire};
pub(super) use sketch::{Card, Kind};

use super::explorer::Explorer;
use super::scroll::Motion;
use crate::questions::view::Subject;
use layout::{Layout, Spacing};
use sketch::{Brief, Edges, Sketch};
use viewport::Viewport;

/// How far one key or one notch of the wheel pans.
const PAN: Point = Point::new(8, 3);

/// How the code pane shows the code, and which part of the picture.
#[derive(Clone, Default)]
pub(super) struct Board {
    mode: Mode,
    /// Whether the tree and the graph fit side by side.
    pub(super) is_wide: bool,
    centre: Option<Subject>,
    viewport: Viewport,
    /// Where the cursor was when the viewport last went to it.
    followed: Option<(Moment, usize)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Tree,
    Graph,
    SideBySide,
    Chain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pan {
    Left,
    Right,
    Up,
    Down,
}

pub(super) struct Picture {
    pub(super) sketch: Sketch,
    pub(super) layout: Layout,
    pub(super) cursor: Place,
}

/// A line of a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) card: usize,
    pub(super) line: usize,
}

impl Pan {
    /// Few mice have a second wheel, so any modifier turns the first one sideways.
    pub(super) fn of_wheel(mouse: MouseEvent) -> Option<Self> {
        match mouse.kind {
            MouseEventKind::ScrollUp if mouse.modifiers.is_empty() => Some(Self::Up),
            MouseEventKind::ScrollDown if mouse.modifiers.is_empty() => Some(Self::Down),
            MouseEventKind::ScrollUp | MouseEventKind::ScrollLeft => Some(Self::Left),
            MouseEventKind::ScrollDown | MouseEventKind::ScrollRight => Some(Self::Right),
            _ => None,
        }
    }
}

impl Board {
    /// What is shown, which is less than was asked for if there is no graph or no room.
    pub(super) fn mode(&self, explorer: Option<&Explorer>) -> Mode {
        match self.mode {
            Mode::Tree => Mode::Tree,
            _ if explorer.and_then(sketch::focus).is_none() => Mode::Tree,
            Mode::SideBySide if !self.is_wide => Mode::Graph,
            mode => mode,
        }
    }

    pub(super) fn has_tree(&self, explorer: &Explorer) -> bool {
        matches!(self.mode(Some(explorer)), Mode::Tree | Mode::SideBySide)
    }

    /// Goes to the next mode. If that can't be seen at this stage, says so.
    pub(super) fn next_mode(&mut self, explorer: Option<&Explorer>) -> Option<String> {
        let (mode, name) = match self.mode {
            Mode::Tree => (Mode::Graph, "the graph"),
            Mode::Graph if self.is_wide => (Mode::SideBySide, "the tree beside the graph"),
            Mode::Graph | Mode::SideBySide => (Mode::Chain, "the chain"),
            Mode::Chain => (Mode::Tree, "the tree"),
        };
        (self.mode, self.viewport) = (mode, Viewport::default());
        (self.mode(explorer) != mode)
            .then(|| format!("this stage has no graph; those that have one will show {name}"))
    }

    /// The picture, and its cell that is at the top left of a pane of this size.
    pub(super) fn frame(&mut self, explorer: &Explorer, size: Point) -> Option<(Picture, Point)> {
        self.viewport.resize(size);
        let picture = self.picture(explorer)?;
        let cursor = Some((explorer.moment(), explorer.cursor()));
        let has_moved = std::mem::replace(&mut self.followed, cursor) != cursor;
        let origin = self.viewport.settle(&picture, has_moved);
        Some((picture, origin))
    }

    pub(super) fn pan(&mut self, pan: Pan) {
        self.viewport.shift(match pan {
            Pan::Left => Point::new(-PAN.x, 0),
            Pan::Right => Point::new(PAN.x, 0),
            Pan::Up => Point::new(0, -PAN.y),
            Pan::Down => Point::new(0, PAN.y),
        });
    }

    /// Moves up or down the picture, or along the tree if that is shown.
    pub(super) fn move_cursor(&mut self, explorer: &mut Explorer, motion: Motion) {
        if self.has_tree(explorer) {
            return explorer.move_cursor(motion);
        }
        let (count, rows) = match motion {
            Motion::Rows(count) => (count, 1),
            Motion::Pages(count) => (count, self.viewport.page()),
            Motion::First | Motion::Last => {
                explorer.move_cursor(motion);
                return explorer.select_row(sketch::focus(explorer).unwrap_or(explorer.cursor()));
            }
        };
        let direction = if count < 0 {
            Direction::Backwards
        } else {
            Direction::Forwards
        };
        for _ in 0..count.unsigned_abs() * rows {
            let Some(picture) = self.picture(explorer) else {
                return explorer.move_cursor(motion);
            };
            match motion::upright(&picture, explorer, direction) {
                Some(row) => explorer.select_row(row),
                None => break,
            }
        }
    }

    /// Moves to the box on the left or right.
    pub(super) fn move_sideways(&mut self, explorer: &mut Explorer, direction: Direction) {
        let picture = self.picture(explorer);
        if let Some(row) = picture.and_then(|picture| motion::sideways(&picture, direction)) {
            explorer.select_row(row);
        }
    }

    /// Boxes move closer together only if the whole picture then fits.
    fn lay_out(&self, sketch: &Sketch) -> Layout {
        let shapes = sketch.shapes();
        let with = |spacing| Layout::new(&shapes, &sketch.edges, sketch.kind.root(), spacing);
        let fits = |layout: &Layout| layout.size.y <= self.viewport.height();
        let usual = with(match sketch.kind {
            Kind::Nodes | Kind::Units => Spacing::ChainAndGlue,
            Kind::ControlFlow => Spacing::AllWires,
        });
        if fits(&usual) {
            return usual;
        }
        Some(with(Spacing::NoWires)).filter(fits).unwrap_or(usual)
    }

    fn picture(&mut self, explorer: &Explorer) -> Option<Picture> {
        let edges = match self.mode {
            Mode::Tree => return None,
            Mode::Graph | Mode::SideBySide => Edges::All,
            Mode::Chain => Edges::Ordering,
        };
        let sketch = Sketch::new(Brief {
            explorer,
            edges,
            centre: self.centre,
        })?;
        self.centre = sketch.centre;
        let row = sketch::focus(explorer);
        let cursor = sketch
            .cards
            .iter()
            .enumerate()
            .find_map(|(card, content)| {
                let line = content.lines.iter().position(|line| line.row == row)?;
                Some(Place { card, line })
            })?;
        Some(Picture {
            layout: self.lay_out(&sketch),
            sketch,
            cursor,
        })
    }
}
