//! What a picture shows: the boxes with their text and ports, and the edges between them.

mod dag;
mod flow;
mod neighbourhood;
mod node;
mod units;

use dagdbg_trace::{EdgeKind, Item, Mark, State};

use super::geometry::Point;
use super::layout::{Edge, Root, Shape};
use crate::phrase::{Phrase, Role};
use crate::questions::view::Subject;
use crate::tui::explorer::Explorer;

/// A box's border and the space inside it, on each side.
const INSET: i32 = 2;

pub(in crate::tui) struct Sketch {
    pub(in crate::tui) kind: Kind,
    /// The first is the root.
    pub(in crate::tui) cards: Vec<Card>,
    pub(super) edges: Vec<Edge>,
    /// The middle of the neighbourhood, if that is all that is shown.
    pub(in crate::tui) centre: Option<Subject>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Kind {
    Nodes,
    Units,
    ControlFlow,
}

/// Which edges are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edges {
    All,
    /// Chain and glue.
    Ordering,
}

/// A box.
pub(in crate::tui) struct Card {
    /// What it is known by in the next picture.
    pub(super) subject: Subject,
    pub(in crate::tui) lines: Vec<Line>,
    pub(in crate::tui) mark: Option<Mark>,
    /// The column and the label of each port in the bottom border.
    pub(in crate::tui) ports: Vec<(i32, Phrase)>,
    /// The label of each socket.
    pub(in crate::tui) sockets: Vec<Phrase>,
    width: i32,
    beside: Option<usize>,
}

pub(in crate::tui) struct Line {
    /// The row of the view that it stands for.
    pub(in crate::tui) row: Option<usize>,
    pub(in crate::tui) text: Phrase,
}

/// What to sketch.
#[derive(Clone, Copy)]
pub(super) struct Brief<'a> {
    pub(super) explorer: &'a Explorer,
    pub(super) edges: Edges,
    /// The middle of the last neighbourhood.
    pub(super) centre: Option<Subject>,
}

impl Sketch {
    /// Nothing, if the stage shows text.
    pub(super) fn new(brief: Brief<'_>) -> Option<Self> {
        let view = brief.explorer.view();
        if let State::Machine(code) = view.frame.after().state() {
            return flow::sketch(brief, code);
        }
        let row = &view.rows[focus(brief.explorer)?];
        let Item::Node(dag, id) = row.item()? else {
            return None;
        };
        let state = view.frame.after().dag(dag)?;
        match (&state.schedule, row.unit) {
            (Some(schedule), Some(unit)) => units::sketch(brief, state, schedule, unit),
            _ => Some(dag::sketch(brief, state, id)),
        }
    }

    pub(super) fn shapes(&self) -> Vec<Shape> {
        let shape = |card: &Card| Shape {
            size: Point::new(card.width, card.lines.len() as i32 + 2),
            sockets: card.sockets.iter().map(room).collect(),
            beside: card.beside,
        };
        self.cards.iter().map(shape).collect()
    }
}

/// The cursor's row, or the first under it if that is a heading which no box has.
pub(super) fn focus(explorer: &Explorer) -> Option<usize> {
    let view = explorer.view();
    let has_box = |&row: &usize| match view.frame.after().state() {
        State::Dags(_) => view.rows[row].item().is_some(),
        State::Machine(_) => view.rows[row].block.is_some(),
        State::Ir(_) | State::Assembly(_) => false,
    };
    (explorer.cursor()..view.rows.len()).find(has_box)
}

impl Kind {
    pub(in crate::tui) fn root(self) -> Root {
        match self {
            Self::Nodes | Self::Units => Root::Bottom,
            Self::ControlFlow => Root::Top,
        }
    }
}

impl Edges {
    fn has(self, kind: EdgeKind) -> bool {
        self == Self::All || kind != EdgeKind::Data
    }
}

impl Card {
    fn new(subject: Subject, lines: Vec<Line>, mark: Option<Mark>) -> Self {
        let widest = lines.iter().map(|line| line.text.width()).max();
        Self {
            subject,
            width: widest.unwrap_or(0) as i32 + 2 * INSET,
            lines,
            mark,
            ports: Vec::new(),
            sockets: Vec::new(),
            beside: None,
        }
    }

    fn set_sockets(&mut self, labels: Vec<Phrase>) {
        let needed: i32 = labels.iter().map(room).sum();
        self.width = self.width.max(needed + 2 * INSET);
        self.sockets = labels;
    }

    /// Spreads ports along the bottom border, each followed by its label, and gives their columns.
    fn label_ports(&mut self, labels: Vec<Phrase>) -> Vec<i32> {
        let needed: i32 = labels.iter().map(room).sum();
        self.width = self.width.max(needed + 2 * INSET);
        let gap = (self.width - needed - 2 * INSET) / (labels.len() as i32 + 1);
        let mut column = INSET + gap;
        let mut columns = Vec::new();
        for label in labels {
            let next = column + room(&label) + gap;
            columns.push(column);
            self.ports.push((column, label));
            column = next;
        }
        columns
    }

    /// The columns of some evenly spread ports.
    fn spread_ports(&mut self, count: usize) -> Vec<i32> {
        let parts = count as i32 + 1;
        self.width = self.width.max(2 * parts);
        (1..parts).map(|port| port * self.width / parts).collect()
    }
}

/// The columns for a port, its label and a gap.
fn room(label: &Phrase) -> i32 {
    label.width() as i32 + 2
}

/// Says how many edges of a port lead out of the picture.
fn more(count: usize) -> Phrase {
    match count {
        0 => Phrase::default(),
        _ => Phrase::of(Role::Dim, format_args!("⋯{count}")),
    }
}
