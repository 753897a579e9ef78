//! Patterns that can never win. Where that cannot be shown, nothing is said.

use dagdbg_trace::ValueType;

use super::TargetWarning;
use crate::description::{Description, Expression, Matcher, NodeTest, Pattern, Predicate, Test};
use crate::int::Int;
use crate::opcode::Opcode;

pub(super) fn warnings(target: &Description) -> Vec<TargetWarning> {
    let mut warnings = Vec::new();
    for (root, group) in target.patterns.groups() {
        for (rank, pattern) in group.iter().enumerate() {
            let cause = unreachable(target, root, pattern)
                .or_else(|| shadowed(target, pattern, &group[..rank]));
            warnings.extend(cause.map(|cause| TargetWarning {
                location: pattern.location.clone(),
                message: format!("{} {} can never win: {cause}", pattern.name, pattern.text),
            }));
        }
    }
    for rule in target.dag_rules.lowerings.lists().flatten() {
        let root = rule.tree.root();
        let is_users = !crate::description::is_builtin_file(&rule.heading.location.file);
        if is_users && !matches!(root, Opcode::Target(_)) && !target.actions.is_ever_custom(root) {
            let node = target.nodes.operator(root).map_or("?", |it| it.as_str());
            warnings.push(TargetWarning {
                location: rule.heading.location.clone(),
                message: format!(
                    "{} can never apply: no OperationAction makes {node} Custom",
                    rule.heading.name
                ),
            });
        }
    }
    warnings
}

fn unreachable(target: &Description, root: Opcode, pattern: &Pattern) -> Option<String> {
    if !pattern.requirement.is_possible() {
        return Some("its predicates contradict each other".to_owned());
    }
    if joins_ordered_nodes(pattern) {
        let rule = "only one load can be folded in, and only into a node without a chain or glue";
        return Some(rule.to_owned());
    }
    let removing = |ty| {
        target
            .actions
            .always_removing((root, ty), pattern.requirement)
    };
    let removal = |ty| Some((ty, removing(ty)?));
    let removals = target.action_types(pattern).into_iter().map(removal);
    let (ty, setting) = *removals.collect::<Option<Vec<_>>>()?.first()?;
    let (operator, action) = (target.nodes.operator(root)?, setting.action);
    Some(format!(
        "{operator} on {ty} is not Legal but {action:?}, set at {}",
        setting.location
    ))
}

fn joins_ordered_nodes(pattern: &Pattern) -> bool {
    let nodes = pattern
        .tree
        .source
        .descendants()
        .into_iter()
        .filter_map(Matcher::node);
    let ordered: Vec<_> = nodes
        .enumerate()
        .filter(|(_, node)| node.is_ordered)
        .collect();
    match ordered[..] {
        [] | [(0, _)] => false,
        [(_, below_root)] => below_root.opcode != Opcode::Load,
        _ => true,
    }
}

fn shadowed(target: &Description, later: &Pattern, better: &[Pattern]) -> Option<String> {
    let winner = better.iter().find(|earlier| {
        let rivals = Rivals {
            target,
            earlier,
            later,
        };
        earlier.requirement.follows_from(later.requirement)
            && earlier.tree.condition.is_none()
            && (earlier.text == later.text || !earlier.tree.source.repeats_a_variable())
            && rivals.covers(
                &earlier.tree.source,
                &later.tree.source,
                &target.legal_types(),
            )
    })?;
    let Pattern {
        name,
        text,
        location,
        ..
    } = winner;
    Some(format!(
        "{name} {text} at {location} is tried first, and matches all that it does"
    ))
}

struct Rivals<'a> {
    target: &'a Description,
    earlier: &'a Pattern,
    later: &'a Pattern,
}

impl Rivals<'_> {
    /// Whether `wide` passes each value of the `possible` types that `narrow` does.
    fn covers(&self, wide: &Matcher, narrow: &Matcher, possible: &[ValueType]) -> bool {
        let mut types = self.target.admitted(self.later, narrow);
        types.retain(|ty| possible.contains(ty));
        let admitted = self.target.admitted(self.earlier, wide);
        types.iter().all(|ty| admitted.contains(ty))
            && match (&wide.test, &narrow.test) {
                (Test::Any | Test::Class(_), _) => true,
                (Test::Address(wide), _) => self.target.takes_any_address(wide.function),
                (Test::Literal(a), Test::Literal(b)) => a == b,
                (Test::Condition(a), Test::Condition(b)) => a == b,
                (Test::Type(a), Test::Type(b)) => a == b,
                (Test::Node(wide), Test::Literal(literal)) => accepts(wide, *literal, &types),
                (Test::Node(wide), Test::Node(narrow)) => self.covers_node(wide, narrow, types),
                _ => false,
            }
    }

    fn covers_node(&self, wide: &NodeTest, narrow: &NodeTest, types: Vec<ValueType>) -> bool {
        // The operands of a commutative operation have its own type.
        let types = if wide.opcode.is_commutative() {
            types
        } else {
            self.target.legal_types()
        };
        let covers_in_order = |order: fn(usize) -> usize| {
            let mut operands = narrow.operands.iter().enumerate();
            operands.all(|(index, it)| self.covers(&wide.operands[order(index)], it, &types))
        };
        let is_implied = |it| narrow.predicates.iter().any(|given| implies(given, it));
        wide.opcode == narrow.opcode
            && wide.operands.len() == narrow.operands.len()
            && wide.is_commutative == narrow.is_commutative
            && wide.predicates.iter().all(is_implied)
            && (covers_in_order(|index| index)
                || wide.is_commutative
                    && covers_in_order(|index| if index < 2 { 1 - index } else { index }))
    }
}

fn accepts(test: &NodeTest, literal: i64, types: &[ValueType]) -> bool {
    let holds = |predicate: &Predicate, ty: &ValueType| match (predicate, ty) {
        (Predicate::Immediate { expression, .. }, ValueType::Integer(bits)) => {
            expression.of(Int::from_signed(*bits, literal.into())) != 0
        }
        _ => false,
    };
    test.opcode == Opcode::Constant
        && (test.predicates.iter()).all(|predicate| types.iter().all(|ty| holds(predicate, ty)))
}

fn implies(given: &Predicate, wanted: &Predicate) -> bool {
    match (given, wanted) {
        (Predicate::Immediate { code: given, .. }, Predicate::Immediate { code: wanted, .. }) => {
            let ranges = Expression::range(given).zip(Expression::range(wanted));
            given == wanted
                || ranges.is_some_and(|(inner, outer)| {
                    outer.contains(inner.start()) && outer.contains(inner.end())
                })
        }
        (Predicate::Conversion(given), Predicate::Conversion(wanted)) => given == wanted,
        (Predicate::MemoryType(given), Predicate::MemoryType(wanted)) => given == wanted,
        _ => false,
    }
}
