//! The lines under the panes that say what the values are for, and how a run of the code ends.

use dagdbg_check::{Input, Inputs};

use super::{banner, registers};
use crate::phrase::{Phrase, Role};
use crate::tui::explorer::Explorer;
use crate::tui::model::Model;
use crate::workspace::checks::Fault;
use crate::workspace::valuation::Unit;

/// More than fit on a line. A block can have thousands.
const MAX_LISTED: usize = 80;
const MAX_LINES: usize = 3;

/// There are none unless values are shown.
pub(super) fn lines(model: &Model, width: u16) -> Vec<Phrase> {
    let width = usize::from(width.saturating_sub(2));
    let lines = || {
        let explorer = model.explorer.as_ref()?;
        let (valuation, unit) = (explorer.valuation.as_ref()?, explorer.unit()?);
        let origin = match valuation.seed_of(unit) {
            Some(seed) => format!("generated, set {}", seed + 1),
            None => "given".to_owned(),
        };
        let (list, remark) = match unit {
            Unit::Block(dag) => match explorer.values(dag) {
                Some(values) => (list(values.inputs()), None),
                None => (Phrase::of(Role::Warning, "  running the block…"), None),
            },
            Unit::Function => run(model, explorer, &valuation.inputs(unit)),
        };
        let list = Phrase::of(Role::Heading, "Inputs").then(list);
        let mut lines = vec![list.beside(Phrase::of(Role::Dim, origin), width)];
        lines.extend(
            remark
                .into_iter()
                .flat_map(|it| it.wrapped(width, 2, MAX_LINES)),
        );
        Some(lines)
    };
    lines().unwrap_or_default()
}

/// The function's inputs, and what there is to remark about its run.
fn run(model: &Model, explorer: &Explorer, inputs: &Inputs) -> (Phrase, Option<Phrase>) {
    let Some(Ok(replay)) = explorer.outcome() else {
        return match registers::why_not_run(model) {
            Some(_) => (
                Phrase::of(Role::Warning, "  not run  ").with(Role::Value, inputs),
                None,
            ),
            None => (Phrase::of(Role::Warning, "  running the code…"), None),
        };
    };
    let execution = &replay.execution;
    let is_in_banner =
        matches!(model.fault_here(), Some(Fault::Function(it, _)) if it.inputs == *inputs);
    let difference = execution.difference.as_ref().filter(|_| !is_in_banner);
    let remark = difference.map(|it| Phrase::of(Role::Error, "✗ ").then(banner::against_ir(it)));
    (list(&execution.inputs), remark)
}

fn list(inputs: &[Input]) -> Phrase {
    if inputs.is_empty() {
        return Phrase::of(Role::Dim, "  none");
    }
    let mut list = Phrase::default();
    let listed = Inputs::default().with_values(&inputs[..inputs.len().min(MAX_LISTED)]);
    for (name, value) in listed.assignments() {
        list.push(Role::Register, format_args!("  {name}"));
        list.push(Role::Dim, '=');
        list.push(Role::Value, value);
    }
    list
}
