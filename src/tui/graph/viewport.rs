//! Which part of a picture is on the screen.

use rustc_hash::FxHashMap;

use super::{Picture, Point};
use crate::questions::view::Subject;

/// How much stays visible around the cursor's box.
const MARGIN: Point = Point::new(4, 4);
/// About how many rows a box and the gap under it take.
const LAYER_HEIGHT: i32 = 4;

#[derive(Clone, Default)]
pub(super) struct Viewport {
    /// The picture's cell at the top left of the pane.
    origin: Point,
    size: Point,
    /// Where each box was in the last picture.
    corners: FxHashMap<Subject, Point>,
}

impl Viewport {
    /// Keeps most boxes where they were on the screen, and then brings the cursor into view if it
    /// or the boxes have moved. Gives the origin.
    pub(super) fn settle(&mut self, picture: &Picture, has_moved: bool) -> Point {
        let subjects = picture.sketch.cards.iter().map(|card| card.subject);
        let corners = picture.layout.areas.iter().map(|area| area.corner);
        let corners: FxHashMap<_, _> = subjects.zip(corners).collect();
        let drift = self.drift(&corners);
        let spare = picture.layout.size - self.size;
        self.origin = match drift {
            Some(drift) => self.origin + drift,
            None => Point::new(spare.x / 2, spare.y / 2),
        };
        if has_moved || corners != self.corners {
            self.corners = corners;
            self.follow(picture);
        }
        let within = |origin: i32, spare: i32| origin.clamp(spare.min(0), spare.max(0));
        self.origin.x = within(self.origin.x, spare.x);
        self.origin.y = within(self.origin.y, spare.y);
        self.origin
    }

    /// In a pane of another size, the picture starts afresh.
    pub(super) fn resize(&mut self, size: Point) {
        if size != self.size {
            *self = Self {
                size,
                ..Self::default()
            };
        }
    }

    pub(super) fn height(&self) -> i32 {
        self.size.y
    }

    pub(super) fn shift(&mut self, distance: Point) {
        self.origin = self.origin + distance;
    }

    /// How many moves make a page.
    pub(super) fn page(&self) -> usize {
        (self.size.y / LAYER_HEIGHT).max(1) as usize
    }

    /// How far the boxes that both pictures have went, going by the median.
    fn drift(&self, corners: &FxHashMap<Subject, Point>) -> Option<Point> {
        let moves = corners.iter().filter_map(|(subject, &corner)| {
            let distance = corner - *self.corners.get(subject)?;
            Some((distance.x, distance.y))
        });
        let (across, down): (Vec<_>, Vec<_>) = moves.unzip();
        Some(Point::new(median(across)?, median(down)?))
    }

    fn follow(&mut self, picture: &Picture) {
        let area = picture.layout.areas[picture.cursor.card];
        let line = area.corner.y + 1 + picture.cursor.line as i32;
        let (origin, size) = (&mut self.origin, self.size);
        origin.x = showing(origin.x, size.x, area.corner.x, area.last().x, MARGIN.x);
        origin.y = showing(origin.y, size.y, line, line, MARGIN.y);
    }
}

/// The nearest start of a window that shows `first` to `last`, or at least `first`.
fn showing(start: i32, length: i32, first: i32, last: i32, margin: i32) -> i32 {
    let margin = margin.min((length - (last - first + 1)) / 2).max(0);
    start.max(last + margin + 1 - length).min(first - margin)
}

fn median(mut values: Vec<i32>) -> Option<i32> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}
