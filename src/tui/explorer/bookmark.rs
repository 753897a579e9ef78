//! Finding the user's place again in another trace, where all may be renumbered.

use std::sync::Arc;

use dagdbg_trace::{IrLine, Item, Listing, Moment, Spot, Timeline};

use super::Explorer;
use crate::questions::view::Options;

/// A place in a trace.
#[derive(Clone)]
pub(in crate::tui) struct Bookmark {
    timeline: Arc<Timeline>,
    moment: Moment,
    anchor: Option<Spot>,
    options: Options,
    screen_offset: usize,
}

impl Explorer {
    pub(in crate::tui) fn bookmark(&self) -> Bookmark {
        self.wanted.clone().unwrap_or_else(|| Bookmark {
            timeline: self.timeline.clone(),
            moment: self.moment(),
            anchor: self.anchor,
            options: self.options.clone(),
            screen_offset: self.screen_offset(),
        })
    }

    /// Goes to the place that is most like a bookmark. In another function, that is only the same
    /// stage. If this trace stops before that stage, the bookmark is kept for the next.
    pub(in crate::tui) fn restore(&mut self, bookmark: Bookmark) {
        let (old, new) = (&bookmark.timeline, &self.timeline.clone());
        self.options = Options {
            filter: None,
            ..bookmark.options
        };
        let stage = same_stage(old, bookmark.moment.stage, new);
        if old.trace().name != new.trace().name {
            if let Some(stage) = stage.filter(|_| new.trace().failure.is_none()) {
                self.show(Moment::after(stage));
            }
            return;
        }
        let Some(stage) = stage else {
            self.wanted = Some(bookmark);
            return;
        };
        self.options.filter = bookmark
            .options
            .filter
            .filter(|filter| filter.matches_any(new.trace()));
        self.anchor = bookmark
            .anchor
            .and_then(|anchor| self.same_spot(old, anchor));
        let step = bookmark
            .moment
            .step
            .filter(|&step| self.steps(stage).any(|other| other == step));
        self.show(Moment { stage, step });
        self.scroll
            .pin(self.view.position(self.cursor), bookmark.screen_offset);
    }

    fn same_spot(&self, old: &Timeline, spot: Spot) -> Option<Spot> {
        match Twin::of(old, spot, &self.timeline) {
            Twin::Found(spot) => Some(spot),
            _ => self.ir_spot(line_in(old, spot, &self.timeline)?),
        }
    }
}

/// What an item of one trace is in another of the same function.
pub(in crate::tui) enum Twin {
    Found(Spot),
    /// The other trace stops before the item's stage.
    NotReached,
    Gone,
}

impl Twin {
    pub(in crate::tui) fn of(old: &Timeline, spot: Spot, new: &Timeline) -> Self {
        let Some(stage) = same_stage(old, spot.stage, new) else {
            return Self::NotReached;
        };
        match twin(old, spot, new, stage, line_in(old, spot, new)) {
            Some(item) => Self::Found(Spot { stage, item }),
            None => Self::Gone,
        }
    }
}

/// Where an item's line of IR is in the new trace.
fn line_in(old: &Timeline, spot: Spot, new: &Timeline) -> Option<IrLine> {
    let line = old.ir_line(spot)?;
    Some(same_line(old.trace().ir()?, line, new.trace().ir()?))
}

/// The stage of the same name, and the same turn if the name repeats.
fn same_stage(old: &Timeline, stage: usize, new: &Timeline) -> Option<usize> {
    let old = &old.trace().stages;
    let name = &old[stage].name;
    let turn = old[..stage]
        .iter()
        .filter(|other| other.name == *name)
        .count();
    let namesakes = new
        .trace()
        .stages
        .iter()
        .enumerate()
        .filter(|(_, other)| other.name == *name);
    namesakes
        .take(turn + 1)
        .last()
        .map(|(position, _)| position)
}

/// Where a line is after an edit. If it was itself edited, it stays between its neighbours.
fn same_line(old: &Listing, line: IrLine, new: &Listing) -> IrLine {
    let (old, line, new) = (&old.lines, line.0 as usize, &new.lines);
    let is_same = |(a, b): &(&String, &String)| a == b;
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(is_same)
        .count();
    let position = if line < head {
        line
    } else if line + tail >= old.len() {
        (line + new.len()).saturating_sub(old.len())
    } else {
        // What stands before the `=` survives most edits of a line.
        let result = |text: Option<&String>| Some(text?.split_once(" = ")?.0.to_owned());
        let wanted = result(old.get(line));
        let nearest = |test: &dyn Fn(usize) -> bool| {
            (head..new.len())
                .filter(|&other| test(other))
                .min_by_key(|other| other.abs_diff(line))
        };
        nearest(&|other| new[other] == old[line])
            .or_else(|| nearest(&|other| wanted.is_some() && result(new.get(other)) == wanted))
            .unwrap_or(line)
    };
    IrLine(position.min(new.len().saturating_sub(1)) as u32)
}

/// The item with the same opcode from the same line, and the same turn if there are several.
fn twin(
    old: &Timeline,
    spot: Spot,
    new: &Timeline,
    stage: usize,
    line: Option<IrLine>,
) -> Option<Item> {
    let (old, new) = (old.snapshot(spot.stage), new.snapshot(stage));
    let (name, old_line) = (old.name(spot.item)?, old.ir_line(spot.item));
    let turn = old
        .items()
        .filter(|&item| old.ir_line(item) == old_line && old.name(item) == Some(name))
        .position(|item| item == spot.item)?;
    let alike = new
        .items()
        .filter(|&item| new.ir_line(item) == line && new.name(item) == Some(name));
    alike.take(turn + 1).last()
}
