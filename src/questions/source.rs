//! Which line of C, C++ or Rust an item came from.

use dagdbg_trace::{Item, Name, Snapshot, SourcePlace, Spot, Timeline};

use super::lineage::lineage;

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceLine {
    pub(crate) file: Name,
    pub(crate) line: u32,
}

impl SourceLine {
    pub(crate) fn of(place: &SourcePlace) -> Self {
        Self {
            file: place.file.clone(),
            line: place.line,
        }
    }

    pub(crate) fn has(&self, place: &SourcePlace) -> bool {
        self.line == place.line && self.file == place.file
    }
}

/// An item's place, and then each call that it was inlined into. `holder` has the item.
///
/// What the compiler prints beside the item counts for most. But that names no function, and for a
/// node no call, so the IR's account is taken wherever the two agree.
pub(crate) fn places(timeline: &Timeline, holder: &Snapshot, spot: Spot) -> Vec<SourcePlace> {
    let printed = printed(timeline, holder, spot);
    let sources = timeline.trace().sources.as_ref();
    let of_ir = sources
        .zip(holder.ir_line(spot.item))
        .and_then(|(all, line)| all.places.get(line.0 as usize));
    let agrees = |of_ir: &&Vec<SourcePlace>| {
        let mut pairs = printed.iter().zip(*of_ir);
        printed.len() <= of_ir.len() && pairs.all(|(a, b)| (a.line, a.column) == (b.line, b.column))
    };
    of_ir.filter(agrees).cloned().unwrap_or(printed)
}

fn printed(timeline: &Timeline, holder: &Snapshot, spot: Spot) -> Vec<SourcePlace> {
    let instruction = match spot.item {
        Item::IrLine(_) => None,
        Item::Node(dag, id) => {
            return Vec::from_iter(holder.node(dag, id).and_then(|it| it.source_place()));
        }
        Item::Instruction(id) => holder.instruction(id),
        Item::AssemblyLine(_) => lineage(timeline, spot)
            .next()
            .and_then(|(stage, id)| timeline.snapshot(stage).instruction(id)),
    };
    instruction.map(|it| it.source_places()).unwrap_or_default()
}

/// Whether a place is one that a person means by `wanted`, who may leave out folders and the column.
pub(crate) fn is_meant(wanted: &SourcePlace, place: &SourcePlace) -> bool {
    let folder = place.file.strip_suffix(wanted.file.as_str());
    wanted.line == place.line
        && [0, place.column].contains(&wanted.column)
        && folder.is_some_and(|it| it.is_empty() || it.ends_with(['/', '\\']))
}
