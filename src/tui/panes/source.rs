//! The source pane's line, and how it and the cursor follow each other.

use dagdbg_trace::{Direction, Item, SourcePlace, Spot, State};

use crate::producer;
use crate::questions::source::{self, SourceLine};
use crate::tui::editor::Destination;
use crate::tui::explorer::Explorer;
use crate::tui::model::Model;
use crate::tui::scroll::{Motion, Scroll};

#[derive(Default)]
pub(in crate::tui) struct Source {
    /// The line that the user went to. It may be a call that the cursor's item was inlined into.
    chosen: Option<SourceLine>,
    pub(in crate::tui) scroll: Scroll,
}

/// The cursor's places, innermost first, and which of them the pane shows.
pub(in crate::tui) struct Position {
    pub(in crate::tui) places: Vec<SourcePlace>,
    pub(in crate::tui) depth: usize,
}

impl Position {
    pub(in crate::tui) fn place(&self) -> &SourcePlace {
        &self.places[self.depth]
    }
}

impl Source {
    /// Unless the user has chosen another, it is the innermost place whose file can be read.
    pub(in crate::tui) fn position(&self, model: &Model) -> Option<Position> {
        let explorer = model.explorer.as_ref()?;
        let places = explorer.source_places(explorer.row()?.item()?);
        let chosen = self
            .chosen
            .as_ref()
            .and_then(|line| places.iter().position(|it| line.has(it)));
        let depth = chosen.or_else(|| {
            places
                .iter()
                .position(|it| model.sources.get(&it.file).is_some())
        })?;
        Some(Position { places, depth })
    }

    /// The line that is lit, or else the one that was last.
    pub(in crate::tui) fn line(&self, model: &Model) -> Option<SourceLine> {
        let lit = self.position(model).map(|it| SourceLine::of(it.place()));
        lit.or_else(|| self.chosen.clone())
    }

    /// Moves among the lines of the file that have something in this view.
    pub(super) fn move_cursor(&mut self, motion: Motion, model: &mut Model) -> Option<()> {
        let (explorer, here) = (model.explorer.as_ref()?, self.line(model));
        let file = here
            .as_ref()
            .map(|it| &it.file)
            .or(model.sources.first().map(|it| &it.name))?;
        let places = items(explorer).flat_map(|it| explorer.source_places(it));
        let mut lines = Vec::from_iter(places.filter(|it| it.file == *file).map(|it| it.line));
        lines.sort_unstable();
        lines.dedup();
        let position = here
            .as_ref()
            .map(|here| lines.partition_point(|&it| it < here.line));
        let position = position.map_or(0, |it| self.scroll.moved(it, motion, lines.len()));
        self.select(
            SourceLine {
                file: file.clone(),
                line: *lines.get(position)?,
            },
            model,
        );
        Some(())
    }

    /// Puts the cursor on the first row that came from a line.
    pub(in crate::tui) fn select(&mut self, line: SourceLine, model: &mut Model) {
        let row = model.explorer.as_ref().and_then(|explorer| {
            let item = items(explorer).find(|it| explorer.is_from(*it, &line))?;
            explorer.view().row_of(item)
        });
        match row {
            Some(row) => model.explore(|it| it.select_row(row)),
            None => {
                return model.say(format!(
                    "nothing in this stage comes from line {}",
                    line.line
                ));
            }
        }
        self.chosen = Some(line);
    }

    /// Goes out to the call that the line was inlined into, or back in.
    pub(super) fn move_through_inlining(&mut self, direction: Direction, model: &mut Model) {
        let next = self.position(model).and_then(|Position { places, depth }| {
            let mut readable =
                (0..places.len()).filter(|&it| model.sources.get(&places[it].file).is_some());
            let next = match direction {
                Direction::Forwards => readable.find(|&it| it > depth),
                Direction::Backwards => readable.rfind(|&it| it < depth),
            };
            Some(SourceLine::of(&places[next?]))
        });
        match next {
            Some(line) => self.chosen = Some(line),
            None => model.say("there is no further inlined call that way"),
        }
    }

    pub(super) fn go_to_assembly(&mut self, model: &mut Model) {
        self.chosen = self.line(model);
        let found =
            self.chosen
                .as_ref()
                .zip(model.explorer.as_ref())
                .and_then(|(line, explorer)| {
                    let timeline = explorer.timeline();
                    let stage = timeline
                        .trace()
                        .stages
                        .iter()
                        .rposition(|it| matches!(it.state, State::Assembly(_)))?;
                    let snapshot = timeline.snapshot(stage);
                    let mut spots = snapshot.items().map(|item| Spot { stage, item });
                    spots.find(|it| {
                        source::places(timeline, snapshot, *it)
                            .iter()
                            .any(|it| line.has(it))
                    })
                });
        match found {
            Some(spot) => model.explore(|it| it.jump(spot)),
            None => model.say("no assembly comes from this line"),
        }
    }

    /// The line to open in an editor.
    pub(in crate::tui) fn destination(&self, model: &Model) -> Option<Destination> {
        let SourceLine { file, line } = self.line(model)?;
        let source = producer::Source::File(model.sources.get(&file)?.path.clone());
        Some(Destination { source, line })
    }

    /// Shows the place of the cursor's item that a person means by `wanted`.
    pub(in crate::tui) fn show(&mut self, wanted: &SourcePlace, model: &Model) {
        let places = self.position(model).map(|it| it.places).unwrap_or_default();
        let meant = places.iter().find(|it| source::is_meant(wanted, it));
        self.chosen = meant.map(SourceLine::of).or(self.chosen.take());
    }
}

fn items(explorer: &Explorer) -> impl Iterator<Item = Item> {
    let rows = explorer.view().rows.iter();
    rows.filter(|it| !it.is_minor).filter_map(|it| it.item())
}
