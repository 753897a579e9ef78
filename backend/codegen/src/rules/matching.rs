//! Tries the tree of a pattern or a rule on one node.

use dagdbg_trace::NodeId;
use smallvec::{SmallVec, smallvec};

use super::making::Maker;
use super::mismatch::{Check, Mismatch, Tested};
use super::ranks::Ranks;
use crate::dag::{Dag, Payload, Value, result};
use crate::description::{
    AddressTest, ClassId, Computed, DagRule, Fact, Matcher, NodeTest, Predicate, Test, Tree,
};
use crate::int::Int;
use crate::opcode::{CondCode, Opcode};

type Variables = SmallVec<[Option<Value>; 6]>;

/// What a pattern found.
pub(crate) struct Match {
    root: NodeId,
    variables: Variables,
    /// A load below the root that the instruction does itself.
    pub(crate) load: Option<NodeId>,
    /// The nodes below the root that nothing else needs.
    pub(crate) swallowed: SmallVec<[NodeId; 2]>,
    /// Those of a variadic root that the pattern does not name.
    pub(crate) further_operands: SmallVec<[Value; 2]>,
    /// The function and the position of the mode that split an address.
    pub(crate) address_mode: Option<(usize, usize)>,
}

/// A [`Match`] before it tried one order of a commutative node's operands.
struct Checkpoint {
    variables: Variables,
    load: Option<NodeId>,
    swallowed: usize,
}

/// The integer of a `Constant` or a `TargetConstant`.
pub(crate) fn immediate(dag: &Dag<'_>, value: Value) -> Option<Int> {
    match dag[value.node].payload {
        Payload::Constant(int) => Some(int),
        _ => None,
    }
}

impl Match {
    pub(crate) fn find<'p>(
        dag: &mut Dag<'_>,
        ranks: &Ranks,
        tree: &'p Tree,
        root: Value,
    ) -> Result<Self, Mismatch<'p>> {
        let mut found = Self {
            root: root.node,
            variables: smallvec![None; tree.variables.len()],
            load: None,
            swallowed: SmallVec::new(),
            further_operands: SmallVec::new(),
            address_mode: None,
        };
        found.test(dag, &tree.source, root, true)?;
        found.fits_result(dag, tree)?;
        if let Some((code, condition)) = &tree.condition {
            let holds = condition.holds(&|fact, variable| found.fact(dag, fact, variable));
            Check::Condition(code).require(holds, root)?;
        }
        match found.load.filter(|load| !found.can_fold(dag, ranks, *load)) {
            Some(load) => Err(Check::Foldable.failed_by(result(load, 0))),
            None => Ok(found),
        }
    }

    pub(super) fn of_rule(dag: &mut Dag<'_>, rule: &DagRule, root: Value) -> Option<Self> {
        has_shape(dag, &rule.tree.source, root).then_some(())?;
        Self::find(dag, &Ranks::default(), &rule.tree, root).ok()
    }

    pub(crate) fn value(&self, variable: usize) -> Value {
        self.variables[variable].expect("a match binds every variable of its pattern")
    }

    fn fact(&self, dag: &Dag<'_>, fact: Fact, variable: usize) -> Option<i64> {
        fact_of(dag, fact, self.value(variable))
    }

    /// `None` if it asks something of a value that it cannot tell.
    pub(crate) fn number(&self, dag: &Dag<'_>, number: &Computed) -> Option<i64> {
        number.evaluate(&|fact, variable| self.fact(dag, fact, variable))
    }

    fn fits_result(&self, dag: &Dag<'_>, pattern: &Tree) -> Tested<'static> {
        for (value, class) in self.variables.iter().zip(&pattern.variables) {
            let value = value.ok_or(Check::Bound.failed_by(result(self.root, 0)))?;
            class.map_or(Ok(()), |class| fits_class(dag, class, value))?;
        }
        Ok(())
    }

    /// `is_private` says that only the root leads to `value`'s user.
    fn test<'p>(
        &mut self,
        dag: &mut Dag<'_>,
        matcher: &'p Matcher,
        value: Value,
        is_private: bool,
    ) -> Tested<'p> {
        if let Some(wanted) = matcher.ty {
            Check::Type(wanted).require(wanted == dag.ty(value), value)?;
        }
        let payload = &dag[value.node].payload;
        let shape = |holds| Check::Shape(&matcher.test).require(holds, value);
        match &matcher.test {
            Test::Any => {}
            Test::Class(class) => fits_class(dag, *class, value)?,
            Test::Literal(literal) => shape(
                immediate(dag, value)
                    .is_some_and(|int| int == Int::from_signed(int.bits(), (*literal).into())),
            )?,
            Test::Condition(condition) => shape(is_condition(payload, *condition))?,
            Test::Type(ty) => shape(*payload == Payload::Type(*ty))?,
            Test::Node(test) => {
                shape(dag.opcode(value) == test.opcode && value.result == 0)?;
                self.test_node(dag, test, value, is_private)?;
            }
            Test::Address(test) => self.test_address(dag, test, value, is_private)?,
        }
        matcher
            .variable
            .map_or(Ok(()), |variable| self.bind(variable, value))
    }

    fn test_address(
        &mut self,
        dag: &mut Dag<'_>,
        test: &AddressTest,
        value: Value,
        is_private: bool,
    ) -> Tested<'static> {
        let context = dag.context;
        let modes = context.target.dag_rules.address_modes[test.function]
            .iter()
            .enumerate();
        let mut usable = modes.filter(|(_, mode)| context.meets(mode.heading.requirement));
        let split = usable.find_map(|(position, mode)| {
            let matched = Self::of_rule(dag, mode, value).filter(|it| it.load.is_none())?;
            let parts = Maker::new(dag, mode, &matched).address_parts()?;
            parts
                .iter()
                .all(|part| part.node != self.root)
                .then_some((position, parts))
        });
        let (position, parts) = split.ok_or(Check::AddressMode.failed_by(value))?;
        if !parts.contains(&value) && value.node != self.root {
            self.swallow(dag, value, is_private);
        }
        self.address_mode = Some((test.function, position));
        let mut pairs = test.parts.iter().zip(parts);
        pairs.try_for_each(|(variable, part)| self.bind(*variable, part))
    }

    fn bind(&mut self, variable: usize, value: Value) -> Tested<'static> {
        let bound = *self.variables[variable].get_or_insert(value);
        Check::SameAs(bound).require(bound == value, value)
    }

    /// Notes that the instruction does this value's work. Returns whether the value dies with that.
    fn swallow(&mut self, dag: &Dag<'_>, value: Value, is_private: bool) -> bool {
        let dies = is_private && dag.has_one_use(value);
        if dies && !dag[value.node].operands.is_empty() {
            self.swallowed.push(value.node);
        }
        dies
    }

    fn test_node<'p>(
        &mut self,
        dag: &mut Dag<'_>,
        test: &'p NodeTest,
        value: Value,
        is_private: bool,
    ) -> Tested<'p> {
        let node = value.node;
        for predicate in &test.predicates {
            Check::Predicate(predicate).require(holds(dag, predicate, value), value)?;
        }
        let is_root = node == self.root;
        let is_private = is_root || self.swallow(dag, value, is_private);
        if !is_root && is_ordered(dag, node) {
            let is_only_load = dag[node].opcode == Opcode::Load && self.load.is_none();
            Check::OnlyLoad.require(is_only_load, value)?;
            Check::Private.require(is_private, value)?;
            self.load = Some(node);
        }
        let mut operands = SmallVec::<[_; 4]>::from_slice(dag.data_operands(node));
        let Some(further) = operands.get(test.operands.len()..) else {
            return Err(Check::Operands(test.operands.len()).failed_by(value));
        };
        if is_root && test.is_variadic {
            self.further_operands = SmallVec::from_slice(further);
        }
        let before = test.is_commutative.then(|| self.checkpoint());
        let straight = self.test_all(dag, test, node, &operands, is_private);
        let (Err(straight), Some(before)) = (straight, before) else {
            return straight;
        };
        self.go_back_to(before);
        operands.swap(0, 1);
        self.test_all(dag, test, node, &operands, is_private)
            .map_err(|swapped| straight.or_nearer(swapped, node))
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            variables: SmallVec::from_slice(&self.variables),
            load: self.load,
            swallowed: self.swallowed.len(),
        }
    }

    fn go_back_to(&mut self, checkpoint: Checkpoint) {
        self.variables = checkpoint.variables;
        self.load = checkpoint.load;
        self.swallowed.truncate(checkpoint.swallowed);
    }

    fn test_all<'p>(
        &mut self,
        dag: &mut Dag<'_>,
        test: &'p NodeTest,
        user: NodeId,
        operands: &[Value],
        is_private: bool,
    ) -> Tested<'p> {
        let mut pairs = test.operands.iter().zip(operands);
        pairs
            .try_for_each(|(matcher, operand)| self.test(dag, matcher, *operand, is_private))
            .map_err(|mismatch| mismatch.under(user))
    }

    /// The instruction takes the load's place in the chain, so none of its operands may wait for
    /// the load.
    fn can_fold(&self, dag: &Dag<'_>, ranks: &Ranks, load: NodeId) -> bool {
        let operands = self.variables.iter().flatten().map(|value| value.node);
        !is_ordered(dag, self.root) && !ranks.may_wait_for(dag, operands.collect(), load)
    }
}

/// A quick look, which turns most patterns away before anything is bound or explained.
pub(crate) fn has_shape(dag: &Dag<'_>, matcher: &Matcher, value: Value) -> bool {
    let node = &dag[value.node];
    let test = match &matcher.test {
        Test::Literal(_) => return immediate(dag, value).is_some(),
        Test::Condition(condition) => return is_condition(&node.payload, *condition),
        Test::Node(test) if test.opcode == node.opcode => test,
        Test::Node(_) => return false,
        _ => return true,
    };
    let fits = |operands: &[Value]| {
        let mut pairs = test.operands.iter().zip(operands);
        pairs.all(|(matcher, operand)| has_shape(dag, matcher, *operand))
    };
    let operands = &node.operands[usize::from(dag.chain_operand(value.node).is_some())..];
    let mut predicates = test.predicates.iter();
    predicates.all(|predicate| holds(dag, predicate, value))
        && (test.is_commutative || fits(operands))
}

fn fits_class(dag: &Dag<'_>, class: ClassId, value: Value) -> Tested<'static> {
    let types = &dag.context.target.registers[class].types;
    Check::Class(class).require(types.contains(&dag.ty(value)), value)
}

/// Whether a chain or glue ties the node to a place.
pub(crate) fn is_ordered(dag: &Dag<'_>, node: NodeId) -> bool {
    dag.chain_operand(node).is_some() || dag.glue_operand(node).is_some() || dag[node].makes_glue()
}

fn holds(dag: &Dag<'_>, predicate: &Predicate, value: Value) -> bool {
    let access = dag[value.node].access();
    match predicate {
        Predicate::Immediate { expression, .. } => {
            expression.holds(&|fact, _| fact_of(dag, fact, value))
        }
        Predicate::Conversion(conversion) => {
            access.is_some_and(|access| access.conversion == *conversion)
        }
        Predicate::MemoryType(ty) => access.is_some_and(|access| access.ty == *ty),
    }
}

fn is_condition(payload: &Payload, code: CondCode) -> bool {
    match payload {
        Payload::Condition(condition) => code.integer == Some(*condition),
        Payload::FloatCondition(predicate) => code.float == Some(*predicate),
        _ => false,
    }
}

fn fact_of(dag: &Dag<'_>, fact: Fact, value: Value) -> Option<i64> {
    match (fact, &dag[value.node].payload) {
        (Fact::HasOneUse, _) => Some(dag.has_one_use(value).into()),
        (_, Payload::Constant(int)) => fact.of_constant(*int),
        (Fact::Width, _) => Some(dag.bits(value).into()),
        (Fact::IsConstant, _) => Some(0),
        (Fact::IsFrameIndex, payload) => Some(matches!(payload, Payload::Frame(_)).into()),
        (_, Payload::Symbol(symbol)) => dag.context.fact_of_symbol(fact, symbol),
        _ => None,
    }
}
