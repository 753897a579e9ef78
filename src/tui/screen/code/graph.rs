//! The pane that has the graph, and what its border says about it.

use dagdbg_trace::EdgeKind;
use ratatui::layout::{Margin, Rect};

use super::picture::Painter;
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::app::App;
use crate::tui::graph::{Kind, Mode, Picture, Point};
use crate::tui::panes::Pane;
use crate::tui::screen::Canvas;
use crate::tui::screen::canvas::{line, part};

/// Draws it, unless there is none.
pub(super) fn draw(
    canvas: &mut Canvas<'_, '_>,
    area: Rect,
    title: Phrase,
    app: &App,
) -> Option<()> {
    let (has_focus, is_stale) = (app.panes.focus == Pane::Code, app.model.is_stale());
    let explorer = app.model.explorer.as_ref()?;
    let pane = area.inner(Margin::new(1, 1));
    let size = Point::new(pane.width.into(), pane.height.into());
    let (picture, origin) = canvas.windows.board.frame(explorer, size)?;
    canvas.pane(area, title, has_focus);
    canvas.windows.hotspots.picture = area;
    let fault = explorer.failure().and_then(|failure| failure.item);
    let painter = Painter {
        picture: &picture,
        pane,
        origin,
        fault: fault.and_then(|item| explorer.view().row_of(item)),
        has_focus,
        is_stale,
    };
    painter.paint(canvas);
    if !pane.is_empty() {
        let bottom = line(area, usize::from(area.height) - 1).inner(Margin::new(1, 0));
        let name = name(&picture, app.panes.board.mode(Some(explorer)));
        let rest = beyond(origin, picture.layout.size - size - origin);
        draw_footer(canvas, bottom, name.then(rest), legend(&picture));
    }
    Some(())
}

fn draw_footer(canvas: &mut Canvas<'_, '_>, area: Rect, left: Phrase, right: Phrase) {
    let left = left.with(Role::Text, ' ');
    let start = usize::from(area.width).saturating_sub(right.width());
    let right = (start > left.width()).then_some((start, right));
    for (start, text) in [(0, left)].into_iter().chain(right) {
        let place = part(area, start, text.width());
        canvas.erase(place);
        canvas.write(place, text);
    }
}

fn name(picture: &Picture, mode: Mode) -> Phrase {
    let name = match (picture.sketch.kind, mode) {
        (Kind::ControlFlow, _) => " control flow",
        (Kind::Units, Mode::Chain) => " SUnits, chain only",
        (Kind::Units, _) => " SUnits",
        (Kind::Nodes, Mode::Chain) => " chain only",
        (Kind::Nodes, _) => " graph",
    };
    let name = Phrase::of(Role::Title, name);
    match picture.sketch.centre {
        Some(_) => name.with(Role::Warning, " near the cursor"),
        None => name,
    }
}

/// ` · more ←↓`, from how many cells are hidden before and after the pane.
fn beyond(before: Point, after: Point) -> Phrase {
    let sides = [
        (before.x, '←'),
        (before.y, '↑'),
        (after.y, '↓'),
        (after.x, '→'),
    ];
    let hidden = sides.into_iter().filter(|&(cells, _)| cells > 0);
    match String::from_iter(hidden.map(|(_, arrow)| arrow)).as_str() {
        "" => Phrase::default(),
        arrows => Phrase::of(Role::Dim, " · more ").with(Role::Key, arrows),
    }
}

fn legend(picture: &Picture) -> Phrase {
    let mut legend = Phrase::default();
    if picture.sketch.kind == Kind::ControlFlow {
        return legend;
    }
    for kind in [EdgeKind::Data, EdgeKind::Chain, EdgeKind::Glue] {
        legend = legend
            .with(Role::Text, ' ')
            .then(notation::stroke(kind))
            .then(notation::stroke(kind))
            .with(Role::Dim, format_args!(" {kind} "));
    }
    legend
}
