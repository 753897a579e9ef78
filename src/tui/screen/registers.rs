//! The pane with what the registers and the memory hold after the current turn.

use dagdbg_check::{Place, Write};
use ratatui::layout::Rect;

use super::canvas::framed_width;
use super::{Canvas, turns};
use crate::phrase::{Phrase, Role};
use crate::questions::replay::{MAX_PLACES, Time};
use crate::tui::app::App;
use crate::tui::explorer::{Explorer, Playback};
use crate::tui::panes::Pane;

const BORDERS: u16 = 2;
/// Between two columns.
const GAP: usize = 3;

/// The columns of the pane. They are measured at the end of the run, so that they hold still
/// while the user steps.
struct Grid {
    name_width: usize,
    cell_width: usize,
    columns: usize,
    rows: usize,
}

/// It takes up to a third of `area`, or two thirds with the focus.
pub(super) fn height(area: Rect, app: &App) -> u16 {
    let playback = app.model.explorer.as_ref().and_then(Explorer::playback);
    let rows = playback.map_or(1, |it| Grid::new(it, framed_width(area)).rows.max(1));
    let thirds = if app.panes.focus == Pane::Registers {
        2
    } else {
        1
    };
    (rows as u16 + BORDERS).min(area.height / 3 * thirds)
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Registers;
    let mut title = Phrase::of(Role::Title, "Registers and memory");
    let Some(playback) = app.model.explorer.as_ref().and_then(Explorer::playback) else {
        canvas.pane(area, title, has_focus);
        return;
    };
    let (replay, grid) = (playback.replay, Grid::new(playback, framed_width(area)));
    let (number, count) = (playback.now.0 + 1, replay.execution.turns.len());
    let more = if replay.execution.is_cut_short {
        "+"
    } else {
        ""
    };
    title.push(
        Role::Dim,
        format_args!(" · after instruction {number} of {count}{more}"),
    );

    // Without the focus it cannot scroll, so what was written longest ago gives way.
    let mut state = replay.state(playback.now);
    let height = usize::from(area.height.saturating_sub(BORDERS));
    let room = if has_focus {
        MAX_PLACES
    } else {
        height * grid.columns
    };
    if state.len() > room || state.len() == MAX_PLACES {
        state.truncate(room);
        title.push(Role::Warning, format_args!(" · the latest {}", state.len()));
    }
    state.sort_by_key(|write| order(&write.place));

    let fresh = replay.turn(playback.now).map_or(&[][..], |it| &it.writes);
    let rows = Vec::from_iter(state.chunks(grid.columns));
    let inner = canvas.pane(area, title, has_focus);
    let window = canvas.windows.registers.unmoved_window(rows.len(), height);
    canvas.scrollbar(inner, &window, rows.len());
    let lines = rows[window].iter().map(|writes| grid.line(writes, fresh));
    canvas.write_lines(inner, lines.collect());
}

impl Grid {
    fn new(playback: Playback<'_>, width: usize) -> Self {
        let state = playback
            .replay
            .state(Time(playback.replay.execution.turns.len()));
        let widest =
            |width: fn(&Write) -> usize| state.iter().map(|it| width(it)).max().unwrap_or(0);
        let name_width = widest(|it| turns::place(&it.place).width());
        let cell_width = name_width + 1 + widest(|it| it.value.hexadecimal().len()) + GAP;
        let columns = ((width + GAP) / cell_width).max(1);
        Self {
            name_width,
            cell_width,
            columns,
            rows: state.len().div_ceil(columns),
        }
    }

    fn line(&self, writes: &[&Write], fresh: &[Write]) -> Phrase {
        let mut line = Phrase::default();
        for (column, write) in writes.iter().enumerate() {
            let (role, sign) = match fresh.contains(write) {
                true => (Role::Changed, '←'),
                false => (Role::Text, ' '),
            };
            let name = turns::place(&write.place);
            let padding = self.name_width.saturating_sub(name.width());
            let start = (column * self.cell_width + padding).max(line.width());
            let value = write
                .value
                .absence()
                .map_or_else(|| write.value.hexadecimal(), str::to_owned);
            line = line
                .in_column(start)
                .then(name)
                .with(role, sign)
                .with(role, value);
        }
        line
    }
}

/// Registers by their letters and then their number, so that `r9` comes before `r10`. Then memory.
fn order(place: &Place) -> (bool, &str, u64) {
    match place {
        Place::Register(name) => {
            let (letters, rest) = name.split_at(name.find(char::is_numeric).unwrap_or(name.len()));
            let digits = rest.split(|it: char| !it.is_numeric()).next();
            (
                false,
                letters,
                digits.and_then(|it| it.parse().ok()).unwrap_or(0),
            )
        }
        Place::Memory(address, _) => (true, "", *address),
    }
}
