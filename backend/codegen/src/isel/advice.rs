//! What to tell someone whose target cannot select a node. An indented line belongs to the last
//! that is less so.

use std::collections::BTreeSet;

use dagdbg_trace::{NodeId, ValueType, Verdict};

use super::candidates::{Distance, Weighed, weigh};
use crate::dag::{Dag, Value};
use crate::description::Action;
use crate::legalize::{action_type, expand};
use crate::opcode::{MachineOpcode, Opcode};
use crate::rules::Ranks;

const MAX_PATTERNS: usize = 4;
const MAX_INSTRUCTIONS: usize = 4;

pub(super) fn cannot_select(dag: &mut Dag<'_>, ranks: &Ranks, node: NodeId) -> Vec<String> {
    let mut weighed: Vec<_> = weigh(dag, ranks, node).collect();
    weighed.sort_by_key(|it| it.distance);
    let mut lines = vec![match weighed.len() {
        0 => format!("No pattern starts with {}.", dag.opcode_name(node)),
        count if count > MAX_PATTERNS => format!("The nearest of {count} patterns:"),
        _ => "The nearest patterns:".to_owned(),
    }];
    for Weighed { candidate, .. } in weighed.iter().take(MAX_PATTERNS) {
        if let (Verdict::Failed(reason), Some(place)) = (&candidate.verdict, &candidate.location) {
            lines.push(format!(
                "  {} {} at {place}",
                candidate.name, candidate.pattern
            ));
            lines.push(format!("    {reason}"));
        }
    }
    lines.push("The usual fixes:".to_owned());
    if weighed
        .first()
        .is_some_and(|it| it.distance == Distance::Matches)
    {
        lines.push("  let the pattern that matches be used".to_owned());
    }
    lines.extend(fixes(dag, node).into_iter().map(|fix| format!("  {fix}")));
    lines.extend(others_without_patterns(dag, node));
    lines
}

fn others_without_patterns(dag: &Dag<'_>, node: NodeId) -> Option<String> {
    use Opcode::*;
    let target = dag.context.target;
    let needs_pattern = |opcode: &Opcode| {
        let is_generic = matches!(
            opcode,
            FrameIndex | CallSeqStart | CallSeqEnd | Undef | AssertSext | AssertZext
        );
        // These are mostly operands of another node's instruction.
        let is_operand = *opcode == Constant || opcode.is_address();
        super::needs_selection(*opcode) && !is_generic && !is_operand && *opcode != dag[node].opcode
    };
    let opcodes = dag
        .live_nodes()
        .map(|it| dag[it].opcode)
        .filter(needs_pattern);
    let lacking = opcodes.filter(|it| target.patterns.for_root(*it).is_empty());
    let names =
        BTreeSet::from_iter(lacking.filter_map(|it| Some(target.nodes.operator(it)?.as_str())));
    let names = Vec::from_iter(names).join(", ");
    (!names.is_empty())
        .then(|| format!("This block also has nodes that no pattern starts with: {names}."))
}

fn fixes(dag: &mut Dag<'_>, node: NodeId) -> Vec<String> {
    let (opcode, ty) = (dag[node].opcode, action_type(dag, node));
    let Some(operator) = dag.context.target.nodes.operator(opcode) else {
        return vec![format!(
            "define an SDNode for {}, and a Pat for that",
            dag.opcode_name(node)
        )];
    };
    let mut fixes = vec![match &instructions_meaning(dag, operator)[..] {
        [] => format!("add a Pat that matches this {operator}"),
        names => {
            let names = names.join(", ");
            format!("add a Pat that matches this {operator}; it is the Meaning of {names}")
        }
    }];
    if dag.context.action(opcode, ty) == Action::Custom {
        fixes.push("or change its action: it is Custom, but no Lower replaced it".to_owned());
    }
    if matches!(opcode, Opcode::SetCC | Opcode::SelectCC | Opcode::BrCC) {
        fixes.push(
            "  it may use another condition's instruction, with the operands swapped".to_owned(),
        );
    }
    if opcode == Opcode::Load && dag[node].access().is_some_and(|it| it.conversion.is_some()) {
        fixes.push("or make it of another load: a LoadExtAction with the action Expand".to_owned());
    }
    if expand::exists(dag, node) && !is_expansion_undone(dag, node) {
        let ty = match ty {
            ValueType::Chain => "OtherVT".to_owned(),
            ty => ty.to_string(),
        };
        fixes.push("or have the legalizer rewrite it in other nodes:".to_owned());
        fixes.push(format!(
            "  def : OperationAction<[{operator}], [{ty}], Expand>;"
        ));
    }
    if opcode.is_address() {
        fixes.push(
            "  a relocation picks a part of an address, as in (LUI (MO_HI $symbol))".to_owned(),
        );
    }
    if is_arithmetic(dag, node) {
        fixes.push("or call a helper: the action LibCall, with a RuntimeLibcall".to_owned());
    }
    fixes
}

/// A comparison moves into or out of the node that acts on it, so only one of the two can be expanded.
fn is_expansion_undone(dag: &Dag<'_>, node: NodeId) -> bool {
    let (other, ty) = match dag[node].opcode {
        Opcode::BrCC => (Opcode::BrCond, ValueType::Chain),
        Opcode::SelectCC => (Opcode::Select, dag[node].types[0]),
        _ => return false,
    };
    dag.context.action(other, ty) == Action::Expand
}

/// Whether a function could do its work.
fn is_arithmetic(dag: &Dag<'_>, node: NodeId) -> bool {
    let node = &dag[node];
    let is_value =
        |operand: &Value| dag.ty(*operand).is_integer() && !dag.opcode(*operand).is_operand_only();
    matches!(node.types[..], [ValueType::Integer(_)])
        && !node.operands.is_empty()
        && node.operands.iter().all(is_value)
}

/// The instructions whose meaning is a tree that starts with this operator.
fn instructions_meaning<'a>(dag: &Dag<'a>, operator: &str) -> Vec<&'a str> {
    let starts_so = |meaning: &str| {
        let words = meaning.split(['(', ')', '[', ']', ' ', ',']);
        let mut operators =
            words.filter(|word| !matches!(*word, "" | "set") && !word.contains('$'));
        operators.next() == Some(operator)
    };
    let infos = dag.context.target.instruction_infos.iter().enumerate();
    let is_own = |(index, _): &(usize, _)| MachineOpcode::standard_name(*index).is_none();
    let infos = infos.filter(is_own).map(|(_, info)| info);
    let meant = infos.filter(|info| info.meaning.as_deref().is_some_and(starts_so));
    meant
        .map(|info| info.name.as_str())
        .take(MAX_INSTRUCTIONS)
        .collect()
}
