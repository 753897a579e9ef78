//! The pane with what the registers and the memory hold after the current turn.

use dagdbg_check::{Place, Write};
use ratatui::layout::Rect;

use super::canvas::framed_width;
use super::{Canvas, turns};
use crate::phrase::{Phrase, Role};
use crate::questions::replay::MAX_PLACES;
use crate::tui::app::App;
use crate::tui::explorer::{Explorer, Playback};
use crate::tui::model::Model;
use crate::tui::panes::Pane;
use crate::tui::valuing::UNTRACED;

const BORDERS: u16 = 2;
/// Between two columns.
const GAP: usize = 2;
const MAX_VALUE_WIDTH: usize = "0x0000000000000000".len();

/// The columns of the pane. They fit the registers at the end of the run, so that they hold still
/// while the user steps. A place in memory, with its longer name, may take several.
struct Grid {
    name_width: usize,
    column_width: usize,
    width: usize,
}

/// What the end of the run needs, up to a third of `area`, or two thirds with the focus.
pub(super) fn height(area: Rect, app: &App) -> u16 {
    let playback = app.model.explorer.as_ref().and_then(Explorer::playback);
    let rows = playback.map_or(excuse(&app.model, area).len(), |it| {
        let end = &it.replay.end;
        Grid::new(end, framed_width(area)).lines(end, &[]).len()
    });
    let thirds = if app.panes.focus == Pane::Registers {
        2
    } else {
        1
    };
    (rows.max(1) as u16 + BORDERS).min(area.height / 3 * thirds)
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Registers;
    let mut title = Phrase::of(Role::Title, "Registers and memory");
    let Some(Playback { replay, now, .. }) =
        app.model.explorer.as_ref().and_then(Explorer::playback)
    else {
        let inner = canvas.pane(area, title, has_focus);
        return canvas.write_lines(inner, excuse(&app.model, area));
    };
    let (number, count) = (now.0 + 1, replay.execution.turns.len());
    let more = if replay.execution.is_cut_short {
        "+"
    } else {
        ""
    };
    title.push(
        Role::Dim,
        format_args!(" · after instruction {number} of {count}{more}"),
    );

    let grid = Grid::new(&replay.end, framed_width(area));
    let (state, height) = (
        replay.state(now),
        area.height.saturating_sub(BORDERS).into(),
    );
    // Without the focus it cannot scroll, so what was written longest ago gives way.
    let counts = Vec::from_iter(1..=state.len());
    let shown =
        counts.partition_point(|&it| has_focus || grid.lines(&state[..it], &[]).len() <= height);
    if shown < state.len() || shown == MAX_PLACES {
        title.push(Role::Warning, format_args!(" · the latest {shown}"));
    }

    let fresh = replay.turn(now).map_or(&[][..], |it| &it.writes);
    let lines = grid.lines(&state[..shown], fresh);
    let inner = canvas.pane(area, title, has_focus);
    let window = canvas.windows.registers.unmoved_window(lines.len(), height);
    canvas.scrollbar(inner, &window, lines.len());
    canvas.write_lines(inner, lines[window].to_vec());
}

/// Why the code on the screen is not run, if no run of it is awaited.
pub(super) fn why_not_run(model: &Model) -> Option<&str> {
    match model.explorer.as_ref()?.outcome() {
        Some(outcome) => outcome.as_ref().err().map(String::as_str),
        None if model.shows_whole_trace() || model.is_busy() => None,
        None => Some("this run is not complete"),
    }
}

fn excuse(model: &Model, area: Rect) -> Vec<Phrase> {
    let outcome = model.explorer.as_ref().and_then(Explorer::outcome);
    let text = match (outcome, why_not_run(model)) {
        (Some(Ok(replay)), _) => format!("{UNTRACED}. It {}", replay.execution.ending),
        (_, Some(reason)) => format!("Not run: {reason}"),
        (_, None) => String::new(),
    };
    Phrase::of(Role::Warning, text).wrapped(framed_width(area), 0, area.height.into())
}

impl Grid {
    fn new(state: &[Write], width: usize) -> Self {
        let registers = state
            .iter()
            .filter(|it| matches!(it.place, Place::Register(_)));
        let names = registers.clone().map(|it| turns::place(&it.place).width());
        let name_width = names.max().unwrap_or(0);
        // A vector register takes several columns too.
        let values = registers.map(|it| value(it).len().min(MAX_VALUE_WIDTH));
        Self {
            name_width,
            column_width: name_width + 1 + values.max().unwrap_or(0) + GAP,
            width,
        }
    }

    fn lines(&self, state: &[Write], fresh: &[Write]) -> Vec<Phrase> {
        let mut sorted = Vec::from_iter(state);
        sorted.sort_by_key(|write| order(&write.place));
        let mut lines: Vec<Phrase> = Vec::new();
        for write in sorted {
            let cell = self.cell(write, fresh.contains(write));
            let start = |line: &Phrase| (line.width() + GAP).next_multiple_of(self.column_width);
            let line = lines.pop_if(|line| start(line) + cell.width() <= self.width);
            let line = line.map(|line| line.clone().in_column(start(&line)));
            lines.push(line.unwrap_or_default().then(cell));
        }
        lines
    }

    fn cell(&self, write: &Write, is_fresh: bool) -> Phrase {
        let (role, sign) = match is_fresh {
            true => (Role::Changed, '←'),
            false => (Role::Text, ' '),
        };
        let name = turns::place(&write.place);
        let padding = " ".repeat(self.name_width.saturating_sub(name.width()));
        let name = Phrase::of(Role::Text, padding).then(name);
        name.with(role, sign).with(role, value(write))
    }
}

fn value(write: &Write) -> String {
    let absence = write.value.absence();
    absence.map_or_else(|| write.value.hexadecimal(), str::to_owned)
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
