//! The line with the inputs of the cursor's block, and the prompt that changes them.

use dagdbg_check::{Inputs, Word};
use dagdbg_trace::Name;
use ratatui::layout::{Margin, Rect};
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use super::canvas::line;
use crate::phrase::{Phrase, Role};
use crate::tui::action::Action;
use crate::tui::app::{App, InputsPrompt};

const PROMPT: &str = "Inputs › ";
/// More than fit on a line. A block can have thousands.
const MAX_LISTED: usize = 80;

/// Its two ends, if values are shown.
pub(super) fn text(app: &App) -> Option<[Phrase; 2]> {
    let explorer = app.explorer.as_ref()?;
    let (valuation, dag) = (explorer.valuation.as_ref()?, explorer.dag()?);
    let list = match explorer.values(dag) {
        Some(values) => list(values.inputs()),
        None => Phrase::of(Role::Warning, "  running the block…"),
    };
    let list = Phrase::of(Role::Heading, "Inputs").then(list);
    let origin = match valuation.seed_of(dag) {
        Some(seed) => format!("generated, set {}", seed + 1),
        None => "given".to_owned(),
    };
    Some([list, Phrase::of(Role::Dim, origin)])
}

fn list(inputs: &[(Name, Word)]) -> Phrase {
    if inputs.is_empty() {
        return Phrase::of(Role::Dim, "  none");
    }
    let listed = &inputs[..inputs.len().min(MAX_LISTED)];
    let text = Inputs::default().with_values(listed).to_string();
    let mut list = Phrase::default();
    for (name, number) in text.split(' ').filter_map(|it| it.split_once('=')) {
        list.push(Role::Register, format_args!("  {name}"));
        list.push(Role::Dim, '=');
        list.push(Role::Value, number);
    }
    list
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, [list, origin]: [Phrase; 2]) {
    let area = area.inner(Margin::new(1, 0));
    canvas.write(area, list.beside(origin, area.width.into()));
    canvas.on_click(area, [Action::GiveInputs]);
}

pub(super) fn draw_prompt(canvas: &mut Canvas<'_, '_>, area: Rect, prompt: &InputsPrompt) {
    let area = area.inner(Margin::new(1, 0));
    let room = usize::from(area.width).saturating_sub(PROMPT.width() + 1);
    let scroll = prompt.input.visual_scroll(room);
    let text: String = prompt.input.value().chars().skip(scroll).collect();
    canvas.write(
        line(area, 0),
        Phrase::of(Role::Key, PROMPT).with(Role::Text, text),
    );
    let remark = match &prompt.complaint {
        Some(complaint) => Phrase::of(Role::Error, complaint),
        None => Phrase::of(
            Role::Dim,
            "decimal or 0x…; an input that is left out is generated",
        ),
    };
    canvas.write(line(area, 1), remark);

    let column = PROMPT.width() + prompt.input.visual_cursor().saturating_sub(scroll);
    canvas.caret(line(area, 0), column);
}
