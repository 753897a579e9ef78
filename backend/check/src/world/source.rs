//! One input of a block, which is a scalar or a vector.

use dagdbg_trace::{ByteOrder, Name};

use crate::inputs::{Input, lane_name};
use crate::survey::{Role, Shape};
use crate::word::Word;

/// An input's position in the order in which the block asks for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceId(pub(super) usize);

pub(crate) struct Source {
    pub(crate) id: SourceId,
    pub(crate) name: Name,
    pub(crate) shape: Shape,
    pub(crate) width: u32,
    /// Those of its lanes, or else its own.
    pub(super) names: Vec<Name>,
    order: ByteOrder,
}

impl Source {
    pub(super) fn new(
        id: SourceId,
        name: Name,
        (mut shape, width): (Shape, u32),
        order: ByteOrder,
    ) -> Self {
        shape.lanes = shape.lanes.filter(|lanes| width.is_multiple_of(*lanes));
        let names = match shape.lanes {
            Some(lanes) => (0..lanes as usize).map(|it| lane_name(&name, it)).collect(),
            None => vec![name.clone()],
        };
        Self {
            id,
            name,
            shape,
            width,
            names,
            order,
        }
    }

    pub(crate) fn lane_count(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn lane_width(&self) -> u32 {
        self.width / self.lane_count() as u32
    }

    /// Extends a lane's low bits, if the block counts on that.
    pub(crate) fn fitted(&self, lane: Word) -> Word {
        match self.shape.role {
            Role::Fits(sign, bits) => Word::wrapping(lane.width, lane.slice(0, bits).number(sign)),
            _ => lane,
        }
    }

    /// The word with these lanes. There must be one.
    pub(crate) fn joined(&self, lanes: impl Iterator<Item = Word>) -> Word {
        crate::memory::word_of(lanes, self.order)
    }

    /// The inputs that give it this value.
    pub(crate) fn inputs(&self, word: &Word) -> impl Iterator<Item = Input> + use<'_> {
        let mut lanes = Vec::from_iter(word.elements(self.lane_count() as u32));
        if self.order == ByteOrder::Big {
            lanes.reverse();
        }
        self.names.iter().zip(lanes).map(|(name, word)| Input {
            name: name.clone(),
            word,
            is_float: self.shape.is_float,
        })
    }
}
