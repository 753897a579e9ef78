//! Makes the nodes of a rule's result.
//!
//! A type comes from the place where a value goes, or else from the values that it is made of.

use dagdbg_trace::{NodeId, ValueType};
use smallvec::{SmallVec, smallvec};

use super::{Match, endless};
use crate::dag::{
    Access, Dag, ENTRY, Node, Payload, Place, Replacements, Value, replacing, result,
};
use crate::description::{Computed, DagRule, Made, MadeNode};
use crate::fault::{Fault, Result};
use crate::opcode::{CondCode, Extension, Opcode};
use crate::types::bits_of;

type Values = SmallVec<[Value; 4]>;

pub(super) struct Maker<'m, 'a> {
    dag: &'m mut Dag<'a>,
    rule: &'m DagRule,
    matched: &'m Match,
    /// What the next node with a chain waits for.
    chain: Value,
    /// The node that is being replaced, unless these are the parts of an address.
    replaced: Option<NodeId>,
}

impl<'m, 'a> Maker<'m, 'a> {
    pub(super) fn new(dag: &'m mut Dag<'a>, rule: &'m DagRule, matched: &'m Match) -> Self {
        Self {
            dag,
            rule,
            matched,
            chain: ENTRY,
            replaced: None,
        }
    }

    pub(super) fn replacements(mut self, node: NodeId) -> Result<Replacements> {
        let ordered = self.matched.load.unwrap_or(node);
        let first_chain = self.dag.chain_operand(ordered).unwrap_or(ENTRY);
        (self.chain, self.replaced) = (first_chain, Some(node));
        let mut types = self.dag[node].types.clone();
        let has_chain = types.last() == Some(&ValueType::Chain);
        types.truncate(types.len() - usize::from(has_chain));

        let mut values = self.results(&types)?;
        values.extend(has_chain.then_some(self.chain));
        if !values
            .iter()
            .map(|it| self.dag.ty(*it))
            .eq(self.dag[node].types.iter().copied())
        {
            return Err(self.mistake(format!(
                "makes another type than that of {}",
                self.dag.show(node)
            )));
        }
        let mut replacements = replacing(node, &values);
        let taken_over = self.matched.load.filter(|_| self.chain != first_chain);
        replacements.extend(taken_over.map(|load| (result(load, 1), self.chain)));
        Ok(replacements)
    }

    /// A stack object is an operand as the base, and anywhere else a value to be worked out.
    pub(super) fn address_parts(mut self) -> Option<Values> {
        let Made::Several(parts) = &self.rule.result else {
            return None;
        };
        let parts = parts.iter().map(|part| self.value(part, None).ok());
        let mut parts: Values = parts.collect::<Option<_>>()?;
        if self.dag.opcode(*parts.first()?) == Opcode::FrameIndex {
            parts[0] = self.dag.target_twin(parts[0], 0);
        }
        Some(parts)
    }

    fn mistake(&self, what: String) -> Fault {
        let heading = &self.rule.heading;
        Fault::target(format!("{} at {} {what}", heading.name, heading.location))
    }

    fn results(&mut self, types: &[ValueType]) -> Result<Values> {
        match &self.rule.result {
            Made::Several(all) => all
                .iter()
                .zip(types)
                .map(|(it, ty)| self.value(it, Some(*ty)))
                .collect(),
            Made::Node(node) => {
                let mut values = self.node(node, types)?;
                values.truncate(types.len());
                Ok(values)
            }
            other => Ok(smallvec![self.value(other, types.first().copied())?]),
        }
    }

    fn number(&self, number: &Computed) -> Result<i64> {
        let number = self.matched.number(self.dag, number);
        number.ok_or_else(|| {
            self.mistake("computes with something that is not a constant here".to_owned())
        })
    }

    fn value(&mut self, made: &Made, wanted: Option<ValueType>) -> Result<Value> {
        let target = self.dag.context.target;
        let ty = self.type_of(made).or(wanted).unwrap_or(target.pointer_type);
        Ok(match made {
            Made::Variable(variable) => self.matched.value(*variable),
            Made::Number(number) if ty.is_float() => {
                self.dag.float(ty, self.number(number)? as u128)
            }
            Made::Number(number) if ty.is_scalar_integer() => {
                self.dag.constant(ty, self.number(number)?.into())
            }
            Made::Number(_) | Made::Several(_) => {
                return Err(self.mistake("has a value where none can be".to_owned()));
            }
            Made::Code(code) => self.condition(*code, ty)?,
            Made::Type(ty) => {
                self.dag
                    .leaf(Opcode::ValueType, ValueType::Chain, Payload::Type(*ty))
            }
            Made::Register(register) if self.replaced.is_none() => {
                self.dag.register((*register).into(), ty)
            }
            Made::Register(register) => self.dag.copy_from_register(ENTRY, (*register).into(), ty),
            Made::Typed(_, inner) => match &**inner {
                Made::Node(node) => self.node(node, &[ty])?[0],
                inner => self.value(inner, Some(ty))?,
            },
            Made::Twin(flags, leaf) => {
                let leaf = self.value(leaf, Some(ty))?;
                self.dag.target_twin(leaf, *flags)
            }
            Made::WithOffset(symbol, offset) => {
                let symbol = self.value(symbol, None)?;
                let moved = self.dag.with_offset(symbol, self.number(offset)?);
                moved.ok_or_else(|| {
                    self.mistake("gives an offset to something that is no symbol".to_owned())
                })?
            }
            Made::Node(node) => self.node(node, wanted.as_slice())?[0],
            Made::ResultOf(node, index) => self.node(node, &[])?[*index as usize],
            Made::Unsupported(what) => return Err(Fault::unsupported(what)),
        })
    }

    /// `compared` is the type of the values that it is for.
    fn condition(&mut self, code: CondCode, compared: ValueType) -> Result<Value> {
        let payload = match compared.is_float() {
            true => code.float.map(Payload::FloatCondition),
            false => code.integer.map(Payload::Condition),
        };
        let payload =
            payload.ok_or_else(|| self.mistake(format!("compares {compared} by {}", code.name)))?;
        Ok(self.dag.leaf(Opcode::CondCode, ValueType::Chain, payload))
    }

    /// The type that it has wherever it stands.
    fn type_of(&self, made: &Made) -> Option<ValueType> {
        let registers = &self.dag.context.target.registers;
        match made {
            Made::Variable(variable) => Some(self.dag.ty(self.matched.value(*variable))),
            Made::Register(register) => Some(registers[registers.class_of(*register)?].ty()),
            Made::Typed(ty, _) => Some(*ty),
            Made::Twin(_, inner) | Made::WithOffset(inner, _) => self.type_of(inner),
            Made::Node(node) if node.profile.results > 0 => self.type_at(node, 0, &[]),
            Made::ResultOf(node, index) => self.type_at(node, *index as usize, &[]),
            _ => None,
        }
    }

    /// Positions count the results first, of which `results` has the types that are known.
    fn type_at(
        &self,
        node: &MadeNode,
        position: usize,
        results: &[ValueType],
    ) -> Option<ValueType> {
        node.profile
            .type_at(position, |at| match at.checked_sub(node.profile.results) {
                Some(operand) => self.type_of(node.operands.get(operand)?),
                None => results.get(at).copied(),
            })
    }

    /// Returns its values, and then its chain and its glue. `wanted` has the types of the first ones.
    fn node(&mut self, node: &MadeNode, wanted: &[ValueType]) -> Result<Values> {
        let fallback = match node.opcode {
            Opcode::SetCC => self.dag.flag_type(),
            _ => self.dag.context.target.pointer_type,
        };
        let type_at = |at| self.type_at(node, at, wanted).unwrap_or(fallback);
        let mut types = SmallVec::<[_; 3]>::from_iter((0..node.profile.results).map(type_at));
        let mut operands = Values::new();
        for position in 0..node.operands.len() {
            operands.push(self.operand(node, position, &types)?);
        }
        self.check(node, &types, &operands)?;
        if let Some(value) = self.generic(node, &types, &operands)? {
            return Ok(smallvec![value]);
        }
        if node.profile.has_chain {
            operands.insert(0, self.chain);
            types.push(ValueType::Chain);
        }
        let chain = types.len().saturating_sub(1) as u32;
        types.extend(node.profile.makes_glue.then_some(ValueType::Glue));
        if types.is_empty() {
            return Err(self.mistake("makes a node that has no result, chain or glue".to_owned()));
        }
        let made = self.dag.node(node.opcode, &types, &operands);
        if node.profile.has_chain {
            self.chain = result(made, chain);
        }
        Ok((0..types.len() as u32)
            .map(|index| result(made, index))
            .collect())
    }

    /// A number or a condition that no constraint gives a type takes that of the first typed operand.
    fn operand(
        &mut self,
        node: &MadeNode,
        position: usize,
        results: &[ValueType],
    ) -> Result<Value> {
        let made = &node.operands[position];
        let is_glue = node.profile.takes_glue && position + 1 == node.operands.len();
        let of_sibling = || {
            node.operands
                .iter()
                .filter_map(|it| self.type_of(it))
                .find(|ty| bits_of(*ty) > 0)
        };
        let wanted = match (made, node.opcode.is_shift() && position == 1) {
            (_, true) => Some(self.dag.count_type(results[0])),
            (Made::Number(_) | Made::Twin(..) | Made::Code(_), _) => self
                .type_at(node, node.profile.results + position, results)
                .or_else(of_sibling),
            _ => self.type_at(node, node.profile.results + position, results),
        };
        let value = match (made, is_glue) {
            (Made::Node(maker), true) if maker.profile.makes_glue => {
                self.node(maker, &[])?.pop().unwrap_or(ENTRY)
            }
            (_, true) => {
                return Err(
                    self.mistake("needs a node that makes glue, as a last operand".to_owned())
                );
            }
            _ => self.value(made, wanted)?,
        };
        match Some(value.node) == self.replaced {
            true => Err(endless(
                self.rule,
                "makes something that holds the very node that it replaces",
            )),
            false => Ok(value),
        }
    }

    /// The stages take the shape of a generic node for granted.
    fn check(&self, node: &MadeNode, results: &[ValueType], operands: &[Value]) -> Result<()> {
        use Opcode::*;
        let (dag, opcode) = (&*self.dag, node.opcode);
        let is_alike = |(value, at): (&Value, usize)| {
            let known = |at: usize| {
                results
                    .get(at)
                    .copied()
                    .or_else(|| Some(dag.ty(*operands.get(at - results.len())?)))
            };
            node.profile.type_at(at, known) == Some(dag.ty(*value))
        };
        let kind_at = |position: usize| match (opcode, position) {
            (SetCC, 2) | (SelectCC, 4) | (BrCC, 0) => Some(CondCode),
            (SignExtendInReg | AssertSext | AssertZext, 1) => Some(ValueType),
            (Br, 0) | (BrCond, 1) | (BrCC, 3) => Some(BasicBlock),
            _ => None,
        };
        let has_kind = |(value, position): (&Value, usize)| match (
            kind_at(position),
            &dag[value.node].payload,
        ) {
            (Some(ValueType), Payload::Type(ty)) => {
                ty.is_scalar_integer() && bits_of(*ty) <= bits_of(results[0])
            }
            (Some(kind), _) => dag.opcode(*value) == kind,
            (None, _) => bits_of(dag.ty(*value)) > 0 || node.profile.takes_glue,
        };
        let is_same = matches!((results, operands), ([ty], [value]) if *ty == dag.ty(*value));
        let is_plain =
            results.len() == 1 && !node.profile.has_chain && !opcode.is_shift() && !is_same;
        let fits = || {
            operands.iter().zip(results.len()..).all(is_alike)
                && operands.iter().zip(0..).all(has_kind)
                && (!is_plain || dag.has_fitting_operands(&Node::new(opcode, results, operands)))
        };
        if matches!(opcode, Target(_)) || fits() {
            return Ok(());
        }
        let types = Vec::from_iter(operands.iter().map(|it| dag.ty(*it).to_string())).join(", ");
        Err(self.mistake(format!(
            "makes `{}` of operands that do not fit it: {types}",
            opcode.generic_name()
        )))
    }

    /// The nodes that are folded, or that have more in them than a rule writes.
    fn generic(
        &mut self,
        node: &MadeNode,
        results: &[ValueType],
        operands: &[Value],
    ) -> Result<Option<Value>> {
        let is_plain = !node.profile.has_chain && !node.profile.makes_glue;
        Ok(Some(match (node.opcode, results, operands) {
            (Opcode::Target(_), ..) => return Ok(None),
            (Opcode::Load, &[ty], &[address]) => {
                let access = self.access(node, ty)?;
                let extension = access.extension().unwrap_or(Extension::Any);
                let [value, chain] = self
                    .dag
                    .load_as((extension, ty), self.chain, address, access);
                self.chain = chain;
                value
            }
            (Opcode::Store, _, &[value, address]) => {
                let access = self.access(node, self.dag.ty(value))?;
                self.chain = self.dag.store(self.chain, value, address, access);
                self.chain
            }
            (Opcode::ThreadPointer, &[ty], _) => self.dag.unfolded(node.opcode, ty, &[ENTRY]),
            (Opcode::FpRound, &[ty], &[value]) => self.dag.resize_float(value, ty),
            (opcode, _, &[value, count]) if opcode.is_shift() => {
                self.dag.shift_by(opcode, value, count)
            }
            (opcode, &[ty], _) if is_plain => self.dag.op(opcode, ty, operands),
            _ => return Ok(None),
        }))
    }

    /// An access is as aligned and as volatile as the one that was matched.
    fn access(&self, node: &MadeNode, in_register: ValueType) -> Result<Access> {
        let ty = node.conversion.map_or(in_register, |(_, ty)| ty);
        if bits_of(ty) > bits_of(in_register) {
            return Err(self.mistake(format!(
                "accesses {ty} in memory for a value of {in_register}"
            )));
        }
        let old = self
            .matched
            .load
            .or(self.replaced)
            .and_then(|it| self.dag[it].access());
        let size = ty.store_size().unwrap_or(1);
        let align = old.map_or(size, |it| it.place.align().min(size));
        Ok(Access {
            conversion: node.conversion.map(|(conversion, _)| conversion),
            is_volatile: old.is_some_and(|it| it.is_volatile),
            ..Access::new(ty, Place::aligned(align))
        })
    }
}
