//! What an example's opening comment says. A trace has only the function, without it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::Canvas;
use super::canvas::framed_width;
use crate::phrase::{Phrase, Role};
use crate::producer::Input;
use crate::tui::model::Model;

/// The top and bottom border of a box.
const BORDERS: usize = 2;

/// Draws it in the room that the code does not need, if there is enough, and gives what is left.
pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, model: &Model) -> Rect {
    let (Input::Example(example), Some(explorer)) = (&model.request.input, &model.explorer) else {
        return area;
    };
    let (width, room) = (framed_width(area), usize::from(area.height));
    let wrap = |text| Phrase::of(Role::Dim, text).wrapped(width, 0, room);
    let lines: Vec<_> = example.paragraphs().into_iter().flat_map(wrap).collect();
    let height = lines.len() + BORDERS;
    if lines.is_empty() || explorer.view().unfolded().len() + BORDERS + height > room {
        return area;
    }
    let [code, about] = Layout::vertical([Fill(1), Length(height as u16)]).areas(area);
    let inner = canvas.pane(about, Phrase::of(Role::Title, example.title()), false);
    canvas.write_lines(inner, lines);
    code
}
