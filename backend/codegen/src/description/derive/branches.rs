//! Finds the jumps, and for each conditional branch the one that is taken when it is not.

use dagdbg_trace::Term;

use super::{Candidate, Find, Leaf, node};
use crate::description::expression::Computed;
use crate::description::machine_rules::{OperandTest, Rule, Template, TemplateOperand, Tests};
use crate::description::{OperandKind, Properties, meaning};
use crate::opcode::{Condition, MachineOpcode, Request};
use crate::text::text;

/// The plain jump is the one of the shortest reach, and the far one that of the longest.
pub(super) fn jumps(candidate: &Candidate<'_>) -> impl Iterator<Item = Find> {
    let kinds = [
        (Request::Jump, ("jump", "jumps"), 1),
        (Request::FarJump, ("far-jump", "jumps furthest"), -1),
    ];
    kinds.into_iter().filter_map(|(request, about, sign)| {
        let (definition, options) = (candidate.definition, &candidate.target.options);
        let [effect] = &candidate.semantics.effects[..] else {
            return None;
        };
        let ("br", [to]) = node(effect).filter(|_| definition.is(Properties::BARRIER))? else {
            return None;
        };
        let Leaf::Immediate(to) = candidate.leaf(to)? else {
            return None;
        };
        let mut find = candidate.pass(candidate.find(request.opcode(), about), 0, to);
        find.rank = sign * candidate.room();
        match (definition.results, options.scratch) {
            (1, Some(scratch)) => Some(find.with(0, TemplateOperand::Register(scratch))),
            _ => Some(find),
        }
    })
}

pub(super) fn opposites(
    branch: &Candidate<'_>,
    all: &[Candidate<'_>],
) -> Vec<(MachineOpcode, Rule<Vec<Template>>)> {
    let Some(condition) = condition(branch) else {
        return Vec::new();
    };
    let rule = |other: &Candidate<'_>, tests, operands| {
        let reason = text!(
            "{} can test the opposite, as its meaning says",
            other.definition.name
        );
        let rule = Rule {
            heading: other.heading("invert-branch", reason),
            tests: Tests {
                operands: tests,
                condition: None,
            },
            result: vec![Template {
                opcode: other.opcode,
                operands,
            }],
        };
        (branch.opcode, rule)
    };
    let same =
        || Vec::from_iter((0..branch.definition.operands.len()).map(TemplateOperand::Copied));
    let mut rules = Vec::new();
    for (at, from, to) in numbered_opposites(branch, &condition) {
        let mut operands = same();
        operands[at] = TemplateOperand::Number(Computed::Literal(to));
        rules.push(rule(
            branch,
            vec![(at, OperandTest::Within(from..=from))],
            operands,
        ));
    }
    for other in all.iter().filter(|other| has_like_operands(branch, other)) {
        let Some(theirs) = self::condition(other) else {
            continue;
        };
        if Some(&theirs) == with_code(&condition, Condition::inverse).as_ref() {
            rules.push(rule(other, Vec::new(), same()));
        } else if Some(&theirs) == with_code(&condition, |it| it.inverse().swapped()).as_ref()
            && let Some((_, [left, right, _])) = node(&condition)
            && let [Some(Leaf::Register(left)), Some(Leaf::Register(right))] =
                [left, right].map(|it| branch.leaf(it))
        {
            let mut operands = same();
            operands.swap(left, right);
            rules.push(rule(other, Vec::new(), operands));
        }
    }
    rules
}

/// When it is taken. Floats are left out, as a NaN fails both of two opposite conditions.
fn condition(branch: &Candidate<'_>) -> Option<Term> {
    let definition = branch.definition;
    let ([effect], true) = (
        &branch.semantics.effects[..],
        definition.is(Properties::BRANCH),
    ) else {
        return None;
    };
    let is_float = |kind: &OperandKind| match kind {
        OperandKind::Register(class) => branch.target.registers[*class].holds_floats(),
        _ => false,
    };
    if definition.results > 0 || definition.operands.iter().any(|it| is_float(&it.kind)) {
        return None;
    }
    let effect = spelled_out(branch, effect);
    match node(&effect)? {
        ("brcond", [condition, _]) => Some(super::untyped(condition).clone()),
        ("br_cc", [code, left, right, _]) => Some(meaning::node(
            "setcc",
            vec![left.clone(), right.clone(), code.clone()],
        )),
        _ => None,
    }
}

/// The meaning of one of the target's own nodes, with its operands put in.
fn spelled_out(branch: &Candidate<'_>, term: &Term) -> Term {
    let mut meanings = branch.target.architecture.nodes.iter();
    let own = node(term).and_then(|(opcode, operands)| {
        Some(substitute(
            &meanings.find(|it| it.opcode == opcode)?.meaning,
            operands,
        ))
    });
    own.unwrap_or_else(|| term.clone())
}

fn substitute(term: &Term, inputs: &[Term]) -> Term {
    match term {
        Term::Input(position) => inputs
            .get(*position as usize)
            .cloned()
            .unwrap_or(Term::Number(0)),
        Term::Typed(ty, inner) => Term::Typed(*ty, substitute(inner, inputs).into()),
        Term::Node {
            opcode,
            operands,
            conversion,
        } => Term::Node {
            opcode: opcode.clone(),
            operands: operands.iter().map(|it| substitute(it, inputs)).collect(),
            conversion: *conversion,
        },
        _ => term.clone(),
    }
}

fn has_like_operands(one: &Candidate<'_>, other: &Candidate<'_>) -> bool {
    let [one, other] = [one, other].map(|it| &it.definition.operands);
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.kind == b.kind)
}

/// The last operand of a `setcc` or a `test_flags`, which says what it tests.
fn code_of(condition: &Term) -> Option<&Term> {
    match node(condition)? {
        ("setcc" | "test_flags", [.., code]) => Some(code),
        _ => None,
    }
}

fn named(code: &Term) -> Option<Condition> {
    Condition::named(node(code)?.0)
}

fn with_code(condition: &Term, change: fn(Condition) -> Condition) -> Option<Term> {
    let code = change(named(code_of(condition)?)?);
    let (opcode, [compared @ .., _]) = node(condition)? else {
        return None;
    };
    let code = meaning::node(code.name(), Vec::new());
    Some(meaning::node(opcode, [compared, &[code]].concat()))
}

/// For a branch that has its condition as an operand: the position of that, and each number with its
/// opposite.
fn numbered_opposites(branch: &Candidate<'_>, condition: &Term) -> Vec<(usize, i64, i64)> {
    let Some(("numbered_condition", [number, codes @ ..])) = code_of(condition).and_then(node)
    else {
        return Vec::new();
    };
    let Some(Leaf::Immediate(at)) = branch.leaf(number) else {
        return Vec::new();
    };
    let pair = |(from, code)| {
        let opposite = named(code)?.inverse();
        let to = codes.iter().position(|it| named(it) == Some(opposite))?;
        Some((at, from, to as i64))
    };
    (0..).zip(codes).filter_map(pair).collect()
}
