//! What to tell someone whose target cannot select a node. An indented line belongs to the last
//! that is less so.

use dagdbg_trace::{NodeId, ValueType, Verdict};

use super::candidates::{Distance, Weighed, weigh};
use super::ranks::Ranks;
use crate::dag::{Dag, Value};
use crate::description::Action;
use crate::legalize::{action_type, expand};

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
    lines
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
        fixes.push("or change its action: it is Custom, but the hooks left it alone".to_owned());
    }
    if expand::exists(dag, node) {
        let ty = match ty {
            ValueType::Chain => "OtherVT".to_owned(),
            ty => ty.to_string(),
        };
        fixes.push("or have the legalizer rewrite it in other nodes:".to_owned());
        fixes.push(format!(
            "  def : OperationAction<[{operator}], [{ty}], Expand>;"
        ));
    }
    if is_arithmetic(dag, node) {
        fixes.push("or call a helper: the action LibCall, with a RuntimeLibcall".to_owned());
    }
    fixes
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
    let infos = dag.context.target.instruction_infos.iter();
    let meant = infos.filter(|info| info.meaning.as_deref().is_some_and(starts_so));
    meant
        .map(|info| info.name.as_str())
        .take(MAX_INSTRUCTIONS)
        .collect()
}
