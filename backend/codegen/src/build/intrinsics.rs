//! Calls to `llvm.*`, most of which become nodes rather than calls.

mod float;
mod memory;
mod table;

use dagdbg_ir::{Call, Operand};
use dagdbg_trace::ValueType;
use smallvec::smallvec;

use super::types::member_types;
use super::{Builder, Values, arithmetic};
use crate::calls::Tail;
use crate::dag::{ENTRY, Flags, Node, Value, result};
use crate::description;
use crate::fault::{Fault, Result};
use crate::opcode::{Condition, Extension, Opcode};
use crate::types::with_element;
use table::Intrinsic;

impl Builder<'_, '_> {
    /// `name` is without its `llvm.`.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        call: &Call,
        promises: dagdbg_ir::Flags,
        tail: Tail<'_>,
    ) -> Result<Values> {
        let shown = name.escape_debug();
        let unknown = || Fault::unsupported(format!("the intrinsic `llvm.{shown}`"));
        let own = self.dag.context.target.nodes.intrinsic(name);
        let types: Vec<_> = member_types(self.dag.context, &call.ty.return_type)?.collect();
        let values = match (own, table::find(name)) {
            (Some(own), _) => self.own_intrinsic(own, call)?,
            (_, Some(Intrinsic::Memory(which))) => self.memory_intrinsic(which, call, tail)?,
            (_, Some(Intrinsic::Stack(which))) => self.stack_intrinsic(which, call)?,
            (_, Some(other)) => {
                self.lower_intrinsic(other, call, &types, arithmetic::flags(promises))?
            }
            (_, None) => return Err(unknown()),
        };
        let has_types = |values: &Values| values.iter().map(|it| self.dag.ty(*it)).eq(types);
        match values {
            Some(values) if has_types(&values) => Ok(values),
            _ => Err(Fault::unsupported(format!(
                "`llvm.{shown}` with the type {}",
                call.ty
            ))),
        }
    }

    /// `None` says that the call has a type that the intrinsic cannot have.
    fn lower_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call,
        types: &[ValueType],
        flags: Flags,
    ) -> Result<Option<Values>> {
        use Intrinsic::*;
        let last = call.arguments.last().map(|argument| &argument.value);
        Ok(match (intrinsic, types) {
            (Simple(opcode, count), _) => self.simple(opcode, call, count)?,
            (CountZeros(_, opcode), _) if is_true(call, 1) => self.simple(opcode, call, 1)?,
            (CountZeros(opcode, _), _) => self.simple(opcode, call, 1)?,
            (FunnelShift(funnel, rotate), _) => self
                .integers(call, 3)?
                .map(|it| self.funnel_shift(funnel, rotate, &it)),
            (WithOverflow(opcode), _) => self
                .integers(call, 2)?
                .map(|it| self.with_overflow(opcode, &it)),
            (Order(less), &[ty]) => self
                .integers(call, 2)?
                .and_then(|it| self.order(less, &it, ty)),
            (Float(opcode), &[ty]) => {
                let operands = self.all_arguments(call)?;
                self.float_node(opcode, ty, operands, flags)
            }
            (Reduce(opcode), _) => {
                let operands = self.all_arguments(call)?;
                self.reduce(opcode, &operands, flags)
            }
            (MultiplyAdd, _) => self
                .alike(call, 3)?
                .and_then(|it| self.multiply_add(&it, flags)),
            (Canonicalize, _) => self.alike(call, 1)?.and_then(|it| self.canonicalize(it[0])),
            (SineAndCosine, _) => self
                .alike(call, 1)?
                .and_then(|it| self.sine_and_cosine(it[0])),
            (TwoResults(function), &[_, second]) => match self.all_arguments(call)?[..] {
                [value] => self.two_results(function, value, second)?,
                _ => None,
            },
            (LoadRelative, _) => match self.all_arguments(call)?[..] {
                [table, offset] => self.load_relative(table, offset),
                _ => None,
            },
            (Lifetime(opcode), []) => last.map(|object| self.lifetime(opcode, object)),
            (Effect(opcode), []) => {
                Some(self.side_effect(Node::new(opcode, &[ValueType::Chain], &[])))
            }
            (ThreadPointer, _) => {
                let word = self.dag.context.target.pointer_type;
                let pointer = self.dag.unfolded(Opcode::ThreadPointer, word, &[ENTRY]);
                Some(smallvec![pointer])
            }
            (Identity, _) => self.alike(call, 1)?,
            (Hint, _) => Some(types.iter().map(|ty| self.dag.undef(*ty)).collect()),
            (TypeId, &[ty]) => last.and_then(Operand::as_constant).and_then(|type_info| {
                let selector = self.function.handlers.type_selector(type_info);
                self.answer(ty, selector.into())
            }),
            (Answer(answer), &[ty]) => self.answer(ty, answer),
            (ObjectSize, &[ty]) => self.answer(ty, if is_true(call, 1) { 0 } else { -1 }),
            _ => None,
        })
    }

    /// One that the target's description declares.
    fn own_intrinsic(
        &mut self,
        intrinsic: &description::Intrinsic,
        call: &Call,
    ) -> Result<Option<Values>> {
        let mut operands = self.all_arguments(call)?;
        if !operands
            .iter()
            .map(|it| self.dag.ty(*it))
            .eq(intrinsic.parameters.iter().copied())
        {
            return Ok(None);
        }
        let (mut types, count) = (intrinsic.results.clone(), intrinsic.results.len() as u32);
        if intrinsic.has_chain {
            operands.insert(0, self.root());
            types.push(ValueType::Chain);
        }
        let node = self.dag.node(intrinsic.opcode, &types, &operands);
        if intrinsic.has_chain {
            self.dag.set_root(result(node, count));
        }
        Ok(Some((0..count).map(|index| result(node, index)).collect()))
    }

    fn all_arguments(&mut self, call: &Call) -> Result<Values> {
        let arguments = call.arguments.iter();
        arguments
            .map(|argument| self.defined_value_of(&argument.value))
            .collect()
    }

    /// The first `count` arguments, if there are that many and they have one type.
    fn alike(&mut self, call: &Call, count: usize) -> Result<Option<Values>> {
        let arguments = call.arguments.iter().take(count);
        let values = arguments.map(|argument| self.defined_value_of(&argument.value));
        let values: Values = values.collect::<Result<_>>()?;
        let is_like_first = |value: &Value| self.dag.ty(*value) == self.dag.ty(values[0]);
        Ok((values.len() == count && values.iter().all(is_like_first)).then_some(values))
    }

    /// The same, if they are integers or vectors of them.
    fn integers(&mut self, call: &Call, count: usize) -> Result<Option<Values>> {
        Ok(self
            .alike(call, count)?
            .filter(|values| self.dag.ty(values[0]).is_integer()))
    }

    /// An expansion may use an operand twice, and each use of `undef` may see another value.
    fn defined_value_of(&mut self, operand: &Operand) -> Result<Value> {
        let value = self.value_of(operand)?;
        Ok(match self.dag.is_undef(value) {
            true => self.dag.zero(self.dag.ty(value)),
            false => value,
        })
    }

    fn answer(&mut self, ty: ValueType, number: i128) -> Option<Values> {
        ty.is_scalar_integer()
            .then(|| smallvec![self.dag.constant(ty, number)])
    }

    fn simple(&mut self, opcode: Opcode, call: &Call, count: usize) -> Result<Option<Values>> {
        let operands = self.integers(call, count)?;
        let can_swap = |it: &Values| self.dag.bits(it[0]).is_multiple_of(16);
        let operands = operands.filter(|it| opcode != Opcode::Bswap || can_swap(it));
        Ok(operands.map(|it| smallvec![self.dag.op(opcode, self.dag.ty(it[0]), &it)]))
    }

    fn funnel_shift(&mut self, funnel: Opcode, rotate: Opcode, operands: &[Value]) -> Values {
        let ty = self.dag.ty(operands[0]);
        smallvec![match operands[0] == operands[1] {
            true => self.dag.op(rotate, ty, &operands[1..]),
            false => self.dag.op(funnel, ty, operands),
        }]
    }

    fn with_overflow(&mut self, opcode: Opcode, operands: &[Value]) -> Values {
        let ty = self.dag.ty(operands[0]);
        let node = self.dag.node(
            opcode,
            &[ty, with_element(ty, ValueType::Integer(1))],
            operands,
        );
        smallvec![result(node, 0), result(node, 1)]
    }

    fn order(&mut self, less: Condition, operands: &[Value], ty: ValueType) -> Option<Values> {
        if !ty.is_integer() || ty.element_count() != self.dag.ty(operands[0]).element_count() {
            return None;
        }
        let [above, below] = [less.swapped(), less].map(|condition| {
            let holds = self.dag.compare(condition, operands[0], operands[1]);
            self.dag.resize(Extension::Zero, holds, ty)
        });
        Some(smallvec![self.dag.binary(Opcode::Sub, above, below)])
    }

    /// Gives `node` the root as its chain, and makes it the root.
    fn side_effect(&mut self, mut node: Node) -> Values {
        node.operands.insert(0, self.root());
        let chain = result(self.dag.insert(node), 0);
        self.dag.set_root(chain);
        Values::new()
    }
}

fn is_true(call: &Call, position: usize) -> bool {
    let flag = call
        .arguments
        .get(position)
        .and_then(|argument| argument.value.as_constant());
    flag.is_some_and(|flag| flag.as_unsigned() == Some(1))
}
