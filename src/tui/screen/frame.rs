//! The pane that draws the frame: each slot, its offset, its size and what it holds.

use dagdbg_trace::StackOffset;
use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::gutter;
use crate::phrase::{Phrase, Role};
use crate::questions::frame::Slot;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::explorer::Explorer;
use crate::tui::panes::{FramePane, Pane};

pub(super) fn slot_count(app: &App) -> usize {
    let machine = app.model.explorer.as_ref().and_then(Explorer::machine);
    machine.map_or(0, |it| {
        it.code.stack_objects().filter(|it| it.size > 0).count()
    })
}

/// The height that shows all of it.
pub(super) fn wanted_height(app: &App) -> u16 {
    u16::try_from(slot_count(app).max(1) + 2).unwrap_or(u16::MAX)
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Frame;
    let explorer = app.model.explorer.as_ref();
    let Some((explorer, frame)) = explorer.zip(explorer.and_then(FramePane::frame)) else {
        return;
    };
    let inner = canvas.pane(area, title(&frame.slots), has_focus);
    if frame.slots.is_empty() {
        return canvas.write_lines(inner, vec![Phrase::of(Role::Dim, "It has no slots here")]);
    }
    let lit = match has_focus {
        true => Some(app.panes.frame.cursor(&frame)),
        false => touched(explorer)
            .and_then(|index| frame.slots.iter().position(|it| it.object.index == index)),
    };
    let (length, height) = (frame.slots.len(), inner.height.into());
    let window = match lit {
        Some(position) => canvas.windows.frame.window(position, length, height),
        None => canvas.windows.frame.unmoved_window(length, height),
    };
    canvas.scrollbar(inner, &window, length);

    let shown = &frame.slots[window.clone()];
    let widest = |column: fn(&Slot) -> String| {
        shown
            .iter()
            .map(|it| column(it).chars().count())
            .max()
            .unwrap_or(0)
    };
    let (offsets, names, sizes) = (widest(offset), widest(name), widest(size));
    for (position, row) in window.zip(inner.rows()) {
        let (slot, is_lit) = (&frame.slots[position], Some(position) == lit);
        let text = gutter(is_lit)
            .with(Role::Constant, format_args!("{:>offsets$}", offset(slot)))
            .with(Role::Border, edge(position, length))
            .with(Role::Symbol, format_args!("{:names$} ", name(slot)))
            .with(Role::Dim, format_args!("{:>sizes$} ", size(slot)));
        canvas.write(row, text.then(frame.content(slot)));
        if is_lit {
            canvas.highlight(row, has_focus);
        }
        let link = FramePane::link(explorer, &frame, position);
        canvas.on_click(row, link.map(|it| Action::Jump(it.into())));
    }
}

/// The frame index of the slot that the cursor's instruction touches.
fn touched(explorer: &Explorer) -> Option<i32> {
    let (machine, id) = explorer.machine_with(explorer.row()?.item()?)?;
    Some(machine.flow.slot_access(id)?.1)
}

fn title(slots: &[Slot]) -> Phrase {
    let base = match slots.last().map(|it| it.object.offset) {
        Some(Some(StackOffset::Call(_))) => " · from SP on entry",
        Some(Some(StackOffset::Frame(_))) => " · from SP",
        Some(None) => " · not laid out yet",
        Some(Some(StackOffset::Arguments(_))) | None => "",
    };
    Phrase::of(Role::Title, "Frame").with(Role::Dim, base)
}

fn edge(position: usize, length: usize) -> &'static str {
    match (position == 0, position + 1 == length) {
        (true, true) => " ─ ",
        (true, false) => " ┬ ",
        (false, false) => " ┼ ",
        (false, true) => " ┴ ",
    }
}

fn offset(slot: &Slot) -> String {
    match slot.object.offset {
        Some(StackOffset::Arguments(bytes)) => format!("arg{bytes:+}"),
        Some(StackOffset::Frame(bytes) | StackOffset::Call(bytes)) => format!("{bytes:+}"),
        None => String::new(),
    }
}

/// The names of the fixed ones would be twice as long as the others.
fn name(slot: &Slot) -> String {
    slot.name.to_string().replace("%fixed-stack", "%fixed")
}

fn size(slot: &Slot) -> String {
    let unit = if slot.object.is_scalable() {
        "×vscale"
    } else {
        " B"
    };
    format!("{}{unit}", slot.object.size)
}
