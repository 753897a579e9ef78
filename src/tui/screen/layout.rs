//! Where each pane goes. The one with the focus is always among them.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::{WIDE, frame, ir, outline, registers};
use crate::tui::app::App;
use crate::tui::graph::Mode;
use crate::tui::panes::Pane;

type Panes = Vec<(Pane, Rect)>;

/// Below these, there is room for only one pane.
const MIN_WIDTH: u16 = 60;
const MIN_HEIGHT: u16 = 16;
const MIN_HEIGHT_FOR_REGISTERS: u16 = 10;
/// With fewer rows than this, a graph can't spare any for the panes under it.
const TALL: u16 = 40;
/// From this width, the inspector fits beside both the tree and the graph.
const ROOM_FOR_THREE: u16 = 180;
/// A side pane takes a share of the screen, but only so much. The rest is the code's.
const MAX_SIDE_WIDTH: u16 = 46;
const MIN_SIDE_WIDTH: u16 = 26;
const MAX_BOTTOM_HEIGHT: u16 = 14;

pub(super) fn arrange(body: Rect, app: &App) -> Panes {
    let is_alone = app.panes.is_zoomed || app.comparing.shows_both;
    if !is_alone && let Some(panes) = for_run(body, app) {
        return panes;
    }
    if is_alone || body.width < MIN_WIDTH || body.height < MIN_HEIGHT {
        return vec![(app.panes.focus, body)];
    }
    match for_graph(body, app) {
        Some(panes) => panes,
        None if body.width < WIDE => narrow(body, app),
        None => for_ranges(body, app).unwrap_or_else(|| wide(body, app)),
    }
}

fn share(length: u16, percent: u16, most: u16) -> u16 {
    (u32::from(length) * u32::from(percent))
        .div_ceil(100)
        .min(most.into()) as u16
}

/// The main part and the inspector beside it.
fn with_inspector(body: Rect) -> [Rect; 2] {
    Layout::horizontal([Fill(1), Length(share(body.width, 27, MAX_SIDE_WIDTH))]).areas(body)
}

/// One pane besides the inspector has a place under the code.
fn narrow(body: Rect, app: &App) -> Panes {
    let height = share(body.height, 40, MAX_BOTTOM_HEIGHT);
    let [code, bottom] = Layout::vertical([Fill(1), Length(height)]).areas(body);
    let [left, inspector] = Layout::horizontal([Fill(1), Fill(1)]).areas(bottom);
    let has_focus = |pane: &Pane| app.panes.focus == *pane;
    let is_empty = |pane: &Pane| *pane == Pane::Frame && frame::slot_count(app) == 0;
    let has_content = |pane: &Pane| pane.exists(&app.model) && !is_empty(pane);
    let candidates = [Pane::Frame, Pane::Source, Pane::Ir, Pane::Outline].into_iter();
    let other = candidates
        .clone()
        .find(has_focus)
        .or(candidates.clone().find(has_content));
    vec![
        (Pane::Code, code),
        (other.unwrap_or(Pane::Ir), left),
        (Pane::Inspector, inspector),
    ]
}

fn wide(body: Rect, app: &App) -> Panes {
    let [main, inspector] = with_inspector(body);
    let has_source = Pane::Source.exists(&app.model);
    let wanted = if has_source {
        MAX_SIDE_WIDTH
    } else {
        ir::wanted_width(app, MAX_SIDE_WIDTH)
    };
    let width = share(body.width, 28, wanted.max(MIN_SIDE_WIDTH));
    let [left, code] = Layout::horizontal([Length(width), Fill(1)]).areas(main);
    let height = outline::wanted_height(app).min(body.height / if has_source { 5 } else { 3 });
    let [outline, source, ir] =
        Layout::vertical([Length(height), Fill(has_source.into()), Fill(1)]).areas(left);
    let mut panes = vec![
        (Pane::Outline, outline),
        (Pane::Ir, ir),
        (Pane::Code, code),
        (Pane::Inspector, inspector),
    ];
    panes.extend(has_source.then_some((Pane::Source, source)));
    panes
}

/// The lanes take the room of the panes on the left, until one of those has the focus.
fn for_ranges(body: Rect, app: &App) -> Option<Panes> {
    let has_room = matches!(app.panes.focus, Pane::Code | Pane::Inspector | Pane::Frame);
    let [code, side] = with_inspector(body);
    (has_room && Pane::Frame.exists(&app.model)).then(|| {
        let height = frame::wanted_height(app).min(body.height / 3);
        let [inspector, frame] = Layout::vertical([Fill(1), Length(height)]).areas(side);
        vec![
            (Pane::Code, code),
            (Pane::Inspector, inspector),
            (Pane::Frame, frame),
        ]
    })
}

/// A graph needs more room than a tree, so the side panes give way until they have the focus.
fn for_graph(body: Rect, app: &App) -> Option<Panes> {
    match (app.mode(), app.panes.focus) {
        (Mode::Tree, _) => None,
        (Mode::SideBySide, Pane::Code) if body.width < ROOM_FOR_THREE => {
            Some(vec![(Pane::Code, body)])
        }
        (_, Pane::Code | Pane::Inspector) if body.width >= WIDE => {
            let [code, inspector] = with_inspector(body);
            Some(vec![(Pane::Code, code), (Pane::Inspector, inspector)])
        }
        (_, Pane::Code) if body.height < TALL => Some(vec![(Pane::Code, body)]),
        _ => None,
    }
}

/// Code that is run needs room for its values, and has the registers under it. The other panes
/// give way until they have the focus, but for the inspector on a wide screen.
fn for_run(body: Rect, app: &App) -> Option<Panes> {
    if !Pane::Registers.exists(&app.model) || body.height < MIN_HEIGHT_FOR_REGISTERS {
        return None;
    }
    let (mut panes, main) = match (app.panes.focus, body.width) {
        (Pane::Code | Pane::Registers | Pane::Inspector, WIDE..) => {
            let [main, inspector] = with_inspector(body);
            (vec![(Pane::Inspector, inspector)], main)
        }
        (Pane::Code | Pane::Registers, _) => (Vec::new(), body),
        _ => return None,
    };
    let height = registers::height(main, app);
    let [code, registers] = Layout::vertical([Fill(1), Length(height)]).areas(main);
    panes.extend([(Pane::Code, code), (Pane::Registers, registers)]);
    Some(panes)
}
