//! Drawing the app: one module for each region of the screen.

mod about;
mod banner;
mod canvas;
mod code;
mod comparison;
mod frame;
mod help;
mod hints;
mod inputs;
mod inspector;
mod ir;
mod layout;
mod marks;
mod notes;
mod outline;
mod picker;
mod prompt;
mod registers;
mod row;
mod source;
mod stages;
mod status;
mod title;
mod turns;
mod why;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Layout;

use super::action::Action;
use super::app::App;
use super::graph::Mode;
use super::panes::Pane;
use super::popup::Popup;
use super::theme::Theme;
use canvas::Canvas;

/// From this width, there are panes on both sides of the code.
const WIDE: u16 = 124;

/// Draws the app, and tells it how its panes now lie on the screen.
pub(super) fn show(frame: &mut Frame<'_>, app: &mut App, theme: &Theme) {
    app.panes.board.is_wide = frame.area().width >= WIDE;
    let mut canvas = Canvas::new(frame, theme, app.lend_windows());
    draw(&mut canvas, app);
    app.take_windows(canvas.windows);
}

fn draw(canvas: &mut Canvas<'_, '_>, app: &App) {
    let (screen, model) = (canvas.frame.area(), &app.model);
    let banner = banner::Banner::of(model, screen);
    let banner_height = banner
        .as_ref()
        .map_or(0, |banner| banner.height().min(screen.height / 2));
    let notes = notes::lines(model, screen.width);
    let mut inputs = inputs::lines(model, screen.width);
    inputs.retain(|_| !app.comparing.shows_both);
    let status_lines = status::lines(model, screen.width);
    let rows = [
        Length(1),
        Length(1),
        Fill(1),
        Length(inputs.len() as u16),
        Length(banner_height),
        Length(notes.len() as u16),
        Length(status_lines.len().max(status::REASON_LINES) as u16),
        Length(1),
    ];
    let [
        title,
        stages,
        body,
        inputs_area,
        banner_area,
        notes_area,
        status,
        hints,
    ] = Layout::vertical(rows).areas(screen);

    title::draw(canvas, title, app);
    stages::draw(canvas, stages, app);
    for (pane, mut area) in layout::arrange(body, app) {
        let is_tree = app.mode() == Mode::Tree;
        if pane == Pane::Code && is_tree && !app.comparing.shows_both {
            area = about::draw(canvas, area, model);
        }
        canvas.windows.hotspots.panes.push((area, pane));
        match pane {
            Pane::Code if app.comparing.shows_both => comparison::draw(canvas, area, app),
            Pane::Code => code::draw(canvas, area, app),
            Pane::Registers => registers::draw(canvas, area, app),
            Pane::Inspector => inspector::draw(canvas, area, app),
            Pane::Outline => outline::draw(canvas, area, app),
            Pane::Frame => frame::draw(canvas, area, app),
            Pane::Source => source::draw(canvas, area, app),
            Pane::Ir => ir::draw(canvas, area, app),
        }
    }
    canvas.write_lines(inputs_area, inputs);
    canvas.on_click(inputs_area, [Action::GiveInputs]);
    if let Some(banner) = banner {
        banner.draw(canvas, banner_area);
    }
    canvas.write_lines(notes_area, notes);
    match &app.popup {
        Some(Popup::Search(search, count)) => prompt::search(canvas, status, search, *count),
        Some(Popup::Inputs(prompt)) => prompt::inputs(canvas, status, prompt),
        _ => canvas.write_lines(status, status_lines),
    }
    hints::draw(canvas, hints, app);

    match &app.popup {
        Some(Popup::Help(_)) => help::draw(canvas, screen, &model.keymap),
        Some(Popup::Why(answer, _)) => why::draw(canvas, screen, answer),
        Some(Popup::Picker(picker)) => picker::draw(canvas, screen, picker),
        Some(Popup::Search(..) | Popup::Inputs(_)) | None => {}
    }
}
