//! Places in a picture, which can be larger than the screen and lie partly left of it or above it.

use std::ops::{Add, Sub};

/// A cell, or a size or distance in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::tui) struct Point {
    pub(in crate::tui) x: i32,
    pub(in crate::tui) y: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) struct Area {
    /// The top left cell.
    pub(in crate::tui) corner: Point,
    pub(in crate::tui) size: Point,
}

/// A level or upright line. Both ends are part of it, and `start` is the left or upper one.
#[derive(Clone, Copy, Debug)]
pub(in crate::tui) struct Segment {
    pub(in crate::tui) start: Point,
    pub(in crate::tui) end: Point,
}

impl Point {
    pub(in crate::tui) const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Area {
    /// The bottom right cell.
    pub(in crate::tui) fn last(self) -> Point {
        self.corner + self.size - Point::new(1, 1)
    }

    pub(super) fn middle(self) -> i32 {
        self.corner.x + self.size.x / 2
    }
}

impl Segment {
    pub(super) fn upright(x: i32, one: i32, other: i32) -> Self {
        Self {
            start: Point::new(x, one.min(other)),
            end: Point::new(x, one.max(other)),
        }
    }

    pub(super) fn level(y: i32, left: i32, right: i32) -> Self {
        Self {
            start: Point::new(left, y),
            end: Point::new(right, y),
        }
    }

    pub(in crate::tui) fn cells(self) -> impl Iterator<Item = Point> {
        let row = move |y| (self.start.x..=self.end.x).map(move |x| Point::new(x, y));
        (self.start.y..=self.end.y).flat_map(row)
    }
}
