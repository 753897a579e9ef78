//! The line with the inputs of the cursor's block.

use dagdbg_check::{Inputs, Word};
use dagdbg_trace::Name;
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::phrase::{Phrase, Role};
use crate::tui::action::Action;
use crate::tui::model::Model;

/// More than fit on a line. A block can have thousands.
const MAX_LISTED: usize = 80;

/// Its two ends, if values are shown.
pub(super) fn text(model: &Model) -> Option<[Phrase; 2]> {
    let explorer = model.explorer.as_ref()?;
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
