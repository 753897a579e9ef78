//! Live ranges as lanes beside the code, with the pressure at each row.

use std::ops::Range;

use dagdbg_trace::{InstructionId, Mark};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::phrase::{Phrase, Role};
use crate::questions::flow::{Flow, Holder, PlaceId, Time};
use crate::questions::ranges::{Cell, Ranges};
use crate::questions::view::{Row, Subject};
use crate::tui::explorer::Explorer;
use crate::tui::screen::Canvas;
use crate::tui::screen::canvas::line;

/// The code keeps this much room, or half of the pane if that is less.
const CODE_WIDTH: u16 = 50;
const MAX_WIDTH: u16 = 56;
const PRESSURE_TITLE: &str = " live";

/// What a row stands for in the flow of values.
struct Step {
    times: Range<Time>,
    instruction: Option<InstructionId>,
}

/// Draws the lanes for some rows of the view, under a line of headings. Gives the room that is
/// left for the rows.
pub(super) fn draw(
    canvas: &mut Canvas<'_, '_>,
    area: Rect,
    explorer: &Explorer,
    rows: &[usize],
) -> Option<Rect> {
    let flow = explorer.machine()?.flow;
    let steps = steps(explorer, flow, rows);
    let times = steps.iter().flatten().map(|it| &it.times);
    let window = times.clone().map(|it| it.start).min().unwrap_or(0)
        ..times.map(|it| it.end).max().unwrap_or(0);
    let cursor = explorer
        .row()
        .and_then(Row::item)
        .and_then(|it| explorer.instruction_of(it));
    let ranges = Ranges::new(flow, cursor, &window);

    let room = area
        .width
        .saturating_sub(CODE_WIDTH.min(area.width / 2))
        .min(MAX_WIDTH);

    let lanes = fitting(
        flow,
        &ranges,
        usize::from(room).saturating_sub(PRESSURE_TITLE.len() + 1),
    );
    let is_own = |lane: &PlaceId| ranges.own.contains(lane);

    let mut headings = Phrase::default();
    for lane in &lanes {
        let role = if is_own(lane) {
            Role::Heading
        } else {
            Role::Dim
        };
        headings.push(role, format_args!(" {}", label(flow, *lane)));
    }
    headings.push(Role::Dim, PRESSURE_TITLE);
    let [code, area] =
        Layout::horizontal([Fill(1), Length(room.min(headings.width() as u16 + 1))]).areas(area);
    canvas.write(line(area, 0), headings);
    let hidden = (ranges.own.len() + ranges.competitors.len()).saturating_sub(lanes.len());
    canvas.write(line(code, 0), legend(&ranges, hidden));

    let pressures = Vec::from_iter(
        steps
            .iter()
            .map(|it| Some(ranges.pressure(&it.as_ref()?.times))),
    );
    for (offset, (step, pressure)) in steps.iter().zip(&pressures).enumerate() {
        let Some((step, count)) = step.as_ref().zip(*pressure) else {
            continue;
        };
        let mut text = Phrase::default();
        for lane in &lanes {
            let role = if is_own(lane) {
                Role::Heading
            } else {
                Role::Dim
            };
            let sign = sign(ranges.cell(*lane, &step.times, step.instruction));
            text.push(
                role,
                format_args!(" {sign:^0$}", label(flow, *lane).chars().count()),
            );
        }
        let role = if Some(pressure) == pressures.iter().max() {
            Role::Warning
        } else {
            Role::Dim
        };
        text.push(role, format_args!("{count:>0$}", PRESSURE_TITLE.len()));
        canvas.write(line(area, offset + 1), text);
    }
    Some(Rect {
        y: code.y + 1,
        height: code.height.saturating_sub(1),
        ..code
    })
}

/// A row that is no instruction and no label has the lanes that pass it.
fn steps(explorer: &Explorer, flow: &Flow, rows: &[usize]) -> Vec<Option<Step>> {
    let mut passing: Option<Range<Time>> = None;
    let step = |&index: &usize| {
        let row = &explorer.view().rows[index];
        let instruction = row.item().filter(|_| row.mark != Some(Mark::Removed));
        let instruction = instruction.and_then(|it| explorer.instruction_of(it));
        let starts_block = match row.subject {
            Subject::Block(_) => true,
            _ => {
                instruction.is_none()
                    && explorer.view().rows[index.saturating_sub(1)].block != row.block
            }
        };
        let own = match starts_block {
            true => flow.start_of(row.block?),
            false => instruction.and_then(|it| flow.times_of(it)),
        };
        let times = own.or(passing.clone().filter(|_| row.block.is_some()))?;
        passing = Some(times.end..times.end + 1);
        Some(Step { times, instruction })
    };
    rows.iter().map(step).collect()
}

/// The lanes for which there is room, in an order that does not change as the cursor moves.
fn fitting(flow: &Flow, ranges: &Ranges<'_>, mut room: usize) -> Vec<PlaceId> {
    let fits = |lane: &PlaceId| {
        let left = room.checked_sub(label(flow, *lane).chars().count() + 1);
        room = left.unwrap_or(0);
        left.is_some()
    };
    let wanted = ranges.own.iter().chain(&ranges.competitors).copied();
    let mut lanes = Vec::from_iter(wanted.take_while(fits));
    lanes.sort_by_key(|it| {
        let place = flow.place(*it);
        (
            matches!(place.holder, Holder::Slot(_)),
            place.name.len(),
            &place.holder,
        )
    });
    lanes
}

fn label(flow: &Flow, lane: PlaceId) -> String {
    let place = flow.place(lane);
    match place.holder {
        Holder::Slot(index) => format!("fi#{index}"),
        _ => place.name.trim_start_matches('$').to_owned(),
    }
}

fn sign(cell: Cell) -> char {
    match cell {
        Cell::Dead => ' ',
        Cell::Live => '│',
        Cell::Read => '○',
        Cell::Written => '●',
        Cell::ReadAndWritten => '◉',
    }
}

fn legend(ranges: &Ranges<'_>, hidden: usize) -> Phrase {
    let bank = ranges.bank.map(|it| format!("{it}: ")).unwrap_or_default();
    let [written, read] = [Cell::Written, Cell::Read].map(sign);
    let text = Phrase::of(
        Role::Dim,
        format_args!(" {bank}{written} written {read} read"),
    );
    match hidden {
        0 => text,
        _ => text.with(Role::Warning, format_args!(" · {hidden} more")),
    }
}
