//! Which row a key leads to in a picture.

use dagdbg_trace::Direction::{self, Backwards, Forwards};

use super::{Area, Kind, Picture, Root};
use crate::tui::explorer::Explorer;

/// The next line of the box, or else the nearest box that way, or else the next block's DAG.
pub(super) fn upright(
    picture: &Picture,
    explorer: &Explorer,
    direction: Direction,
) -> Option<usize> {
    let rows = |card: usize, from: usize, to: usize| {
        let lines = picture.sketch.cards[card].lines.iter().take(to).skip(from);
        first(lines.filter_map(|line| line.row), direction)
    };
    let (card, line) = (picture.cursor.card, picture.cursor.line);
    let inside = match direction {
        Forwards => rows(card, line + 1, usize::MAX),
        Backwards => rows(card, 0, line),
    };
    inside
        .or_else(|| rows(next_card(picture, direction)?, 0, usize::MAX))
        .or_else(|| next_dag(picture, explorer, direction))
}

/// The next box in reading order, so that every box can be reached.
pub(super) fn sideways(picture: &Picture, direction: Direction) -> Option<usize> {
    let areas = &picture.layout.areas;
    let mut cards: Vec<_> = (0..areas.len()).collect();
    // The boxes of a layer are level on the side that faces the root.
    cards.sort_by_key(|&card| match picture.sketch.kind.root() {
        Root::Top => (areas[card].corner.y, areas[card].corner.x),
        Root::Bottom => (areas[card].last().y, areas[card].corner.x),
    });
    let position = cards.iter().position(|&card| card == picture.cursor.card)?;
    let next = match direction {
        Forwards => cards.get(position + 1),
        Backwards => cards[..position].last(),
    };
    let lines = &picture.sketch.cards[*next?].lines;
    lines.iter().find_map(|line| line.row)
}

/// Along a wire if there is one.
fn next_card(picture: &Picture, direction: Direction) -> Option<usize> {
    let (areas, cursor) = (&picture.layout.areas, picture.cursor.card);
    let here = areas[cursor];
    let distance = |area: Area| match direction {
        Forwards => area.corner.y - here.last().y,
        Backwards => here.corner.y - area.last().y,
    };
    let is_wired = |card| {
        let edges = picture.sketch.edges.iter();
        edges
            .map(|edge| (edge.parent.shape, edge.child.shape))
            .any(|ends| ends == (cursor, card) || ends == (card, cursor))
    };
    let beyond = (0..areas.len()).filter(|&card| distance(areas[card]) > 0);
    beyond.min_by_key(|&card| {
        let aside = areas[card].middle().abs_diff(here.middle());
        (!is_wired(card), distance(areas[card]), aside)
    })
}

/// A picture has one block's DAG, and the blocks follow each other as in the tree.
fn next_dag(picture: &Picture, explorer: &Explorer, direction: Direction) -> Option<usize> {
    if picture.sketch.kind == Kind::ControlFlow {
        return None;
    }
    let (rows, cursor) = (&explorer.view().rows, explorer.cursor());
    let beyond = match direction {
        Forwards => cursor..rows.len(),
        Backwards => 0..cursor,
    };
    let is_next =
        |&row: &usize| rows[row].block != rows[cursor].block && rows[row].item().is_some();
    first(beyond.filter(is_next), direction)
}

fn first(mut rows: impl DoubleEndedIterator<Item = usize>, direction: Direction) -> Option<usize> {
    match direction {
        Forwards => rows.next(),
        Backwards => rows.next_back(),
    }
}
