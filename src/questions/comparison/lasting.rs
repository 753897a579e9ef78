//! Working back from the assembly to where its difference began.
//!
//! Two builds differ in much that never reaches the code. So each differing instruction is followed
//! back through its earlier forms for as long as those differ too, and the earliest is the cause.

use dagdbg_trace::{Item, Spot, Timeline};
use rustc_hash::FxHashMap;

use super::{Comparison, Row, Verdict};

/// What the assembly of two builds says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conclusion {
    SameCode,
    /// The first difference that lasts is in this row of this stage.
    Lasting {
        stage: usize,
        row: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Old,
    New,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Old, Self::New];

    pub(super) fn other(self) -> Self {
        match self {
            Self::Old => Self::New,
            Self::New => Self::Old,
        }
    }

    pub(super) fn item(self, row: &Row) -> Option<Item> {
        match self {
            Self::Old => row.old.as_ref()?.item,
            Self::New => row.new.as_ref()?.item,
        }
    }
}

impl<'a> Comparison<'a> {
    /// There is none unless two builds are compared, and both got to the assembly.
    pub(crate) fn conclusion(&self) -> Option<Conclusion> {
        let last = self.deciding_stage()?;
        let rows = self.rows(last);
        let Some(row) = rows.iter().position(|row| row.differs) else {
            return Some(Conclusion::SameCode);
        };
        let mut first = Conclusion::Lasting { stage: last, row };
        let (mut suspects, mut later) = (differing_items(&rows), last);
        for stage in (0..last).rev() {
            if self.verdict(stage) == Verdict::NotCompared {
                continue;
            }
            let differing = differing_items(&self.rows(stage));
            let earlier_form = |(side, item): (Side, Item)| {
                let (timeline, from) = self.place(side, later)?;
                let (_, to) = self.place(side, stage)?;
                let form = (side, timeline.follow(Spot { stage: from, item }, to)?);
                Some((form, *differing.get(&form)?))
            };
            suspects = suspects.into_keys().filter_map(earlier_form).collect();
            match suspects.values().min() {
                Some(&row) => (first, later) = (Conclusion::Lasting { stage, row }, stage),
                None => break,
            }
        }
        Some(first)
    }

    /// A side's run, and the position that a stage has in it.
    pub(crate) fn place(&self, side: Side, stage: usize) -> Option<(&'a Timeline, usize)> {
        match side {
            Side::Old => Some((self.old, self.counterpart(stage)?)),
            Side::New => Some((self.new, stage)),
        }
    }
}

/// Each with the position of its row.
fn differing_items(rows: &[Row]) -> FxHashMap<(Side, Item), usize> {
    let differing = rows.iter().enumerate().filter(|(_, row)| row.differs);
    let items = differing.flat_map(|(position, row)| {
        Side::BOTH.map(|side| Some(((side, side.item(row)?), position)))
    });
    items.flatten().collect()
}
