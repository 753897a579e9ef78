//! Calls to `llvm.*`, which become nodes rather than calls.

use dagdbg_ir::{Argument, Call, Operand};
use dagdbg_trace::ValueType;
use smallvec::smallvec;

use super::values::scalar_types;
use super::{Builder, Values};
use crate::block_copy::{Region, Source, Transfer};
use crate::dag::{Condition, Extension, Node, Opcode, Payload, Value, result};
use crate::fault::{Fault, Result};

#[derive(Clone, Copy)]
enum Intrinsic {
    /// A node of this many operands, all of the result's type.
    Simple(Opcode, usize),
    /// The second opcode is for when zero is poison.
    CountZeros(Opcode, Opcode),
    /// The second opcode is for when both halves are the same value.
    FunnelShift(Opcode, Opcode),
    WithOverflow(Opcode),
    /// -1, 0 or 1, by this "less than".
    Order(Condition),
    Copy,
    CopyInline,
    Move,
    Fill,
    FillInline,
    Lifetime(Opcode),
    Trap,
    /// Its first argument.
    Identity,
    /// It tells the optimizer something; any result is undefined.
    Hint,
    /// The optimizer did not find out, so the answer is no.
    IsConstant,
    ObjectSize,
}

/// A name matches itself and its overloads, such as `smax.i32`. The first match counts.
const INTRINSICS: &[(&str, Intrinsic)] = {
    use Intrinsic::*;
    &[
        ("smin", Simple(Opcode::SMin, 2)),
        ("smax", Simple(Opcode::SMax, 2)),
        ("umin", Simple(Opcode::UMin, 2)),
        ("umax", Simple(Opcode::UMax, 2)),
        ("abs", Simple(Opcode::Abs, 1)),
        ("bswap", Simple(Opcode::Bswap, 1)),
        ("bitreverse", Simple(Opcode::BitReverse, 1)),
        ("ctpop", Simple(Opcode::Ctpop, 1)),
        ("ptrmask", Simple(Opcode::And, 2)),
        ("sadd.sat", Simple(Opcode::SAddSat, 2)),
        ("uadd.sat", Simple(Opcode::UAddSat, 2)),
        ("ssub.sat", Simple(Opcode::SSubSat, 2)),
        ("usub.sat", Simple(Opcode::USubSat, 2)),
        ("ctlz", CountZeros(Opcode::Ctlz, Opcode::CtlzZeroUndef)),
        ("cttz", CountZeros(Opcode::Cttz, Opcode::CttzZeroUndef)),
        ("fshl", FunnelShift(Opcode::Fshl, Opcode::Rotl)),
        ("fshr", FunnelShift(Opcode::Fshr, Opcode::Rotr)),
        ("sadd.with.overflow", WithOverflow(Opcode::SAddO)),
        ("uadd.with.overflow", WithOverflow(Opcode::UAddO)),
        ("ssub.with.overflow", WithOverflow(Opcode::SSubO)),
        ("usub.with.overflow", WithOverflow(Opcode::USubO)),
        ("smul.with.overflow", WithOverflow(Opcode::SMulO)),
        ("umul.with.overflow", WithOverflow(Opcode::UMulO)),
        ("scmp", Order(Condition::Lt)),
        ("ucmp", Order(Condition::Ult)),
        ("memcpy.inline", CopyInline),
        ("memcpy", Copy),
        ("memmove", Move),
        ("memset.inline", FillInline),
        ("memset", Fill),
        ("lifetime.start", Lifetime(Opcode::LifetimeStart)),
        ("lifetime.end", Lifetime(Opcode::LifetimeEnd)),
        ("trap", Trap),
        ("ubsantrap", Trap),
        ("expect", Identity),
        ("launder.invariant.group", Identity),
        ("strip.invariant.group", Identity),
        ("assume", Hint),
        ("donothing", Hint),
        ("sideeffect", Hint),
        ("prefetch", Hint),
        ("invariant", Hint),
        ("var.annotation", Hint),
        ("experimental.noalias.scope.decl", Hint),
        ("is.constant", IsConstant),
        ("objectsize", ObjectSize),
    ]
};

impl Builder<'_, '_> {
    /// `name` is without its `llvm.`.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        call: &Call,
        may_be_tail_call: bool,
    ) -> Result<Values> {
        let is_overload = |stem: &str| {
            name.strip_prefix(stem)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        // These have a known stem, but another meaning.
        let is_variant = name.contains(".element.unordered.") || name.starts_with("memset.pattern");
        let Some(&(_, intrinsic)) = INTRINSICS
            .iter()
            .find(|(stem, _)| is_overload(stem) && !is_variant)
        else {
            return Err(Fault::unsupported(format!(
                "the intrinsic `llvm.{}`",
                name.escape_debug()
            )));
        };
        let types: Vec<_> = scalar_types(self.dag.context, &call.ty.return_type)?.collect();
        let values = match intrinsic {
            Intrinsic::Copy
            | Intrinsic::CopyInline
            | Intrinsic::Move
            | Intrinsic::Fill
            | Intrinsic::FillInline => self.memory_intrinsic(intrinsic, call, may_be_tail_call)?,
            _ => self.lower_intrinsic(intrinsic, call, &types)?,
        };
        let values = values.filter(|values| {
            values
                .iter()
                .map(|value| self.dag.ty(*value))
                .eq(types.iter().copied())
        });
        values.ok_or_else(|| {
            Fault::unsupported(format!(
                "`llvm.{}` with the type {}",
                name.escape_debug(),
                call.ty
            ))
        })
    }

    /// `None` says that the call has a type that the intrinsic cannot have.
    fn lower_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call,
        types: &[ValueType],
    ) -> Result<Option<Values>> {
        let flag = |position: usize| is_true(call, position);
        Ok(match (intrinsic, types) {
            (Intrinsic::Simple(opcode, count), _) => self.simple(opcode, call, count)?,
            (Intrinsic::CountZeros(plain, zero_undef), _) => {
                self.simple(if flag(1) { zero_undef } else { plain }, call, 1)?
            }
            (Intrinsic::FunnelShift(funnel, rotate), _) => self.alike(call, 3)?.map(|operands| {
                let (opcode, skipped) = if operands[0] == operands[1] {
                    (rotate, 1)
                } else {
                    (funnel, 0)
                };
                smallvec![
                    self.dag
                        .op(opcode, self.dag.ty(operands[0]), &operands[skipped..])
                ]
            }),
            (Intrinsic::WithOverflow(opcode), _) => self.alike(call, 2)?.map(|operands| {
                let node = self.dag.node(
                    opcode,
                    &[self.dag.ty(operands[0]), ValueType::Integer(1)],
                    &operands,
                );
                smallvec![result(node, 0), result(node, 1)]
            }),
            (Intrinsic::Order(less), &[ty]) => self.alike(call, 2)?.map(|operands| {
                let [above, below] = [less.swapped(), less].map(|condition| {
                    let holds = self.dag.compare(condition, operands[0], operands[1]);
                    self.dag.resize(Extension::Zero, holds, ty)
                });
                smallvec![self.dag.binary(Opcode::Sub, above, below)]
            }),
            (Intrinsic::Lifetime(opcode), []) => call
                .arguments
                .last()
                .map(|object| self.lifetime(opcode, &object.value)),
            (Intrinsic::Trap, []) => {
                Some(self.side_effect(Node::new(Opcode::Trap, &[ValueType::Chain], &[])))
            }
            (Intrinsic::Identity, _) => self.alike(call, 1)?,
            (Intrinsic::Hint, _) => Some(types.iter().map(|ty| self.dag.undef(*ty)).collect()),
            (Intrinsic::IsConstant, &[ty]) => Some(smallvec![self.dag.constant(ty, 0)]),
            (Intrinsic::ObjectSize, &[ty]) => Some(smallvec![
                self.dag.constant(ty, if flag(1) { 0 } else { -1 })
            ]),
            _ => None,
        })
    }

    /// The first `count` arguments, if there are that many and they have one type.
    fn alike(&mut self, call: &Call, count: usize) -> Result<Option<Values>> {
        let values = call
            .arguments
            .iter()
            .take(count)
            .map(|argument| self.defined_value_of(&argument.value));
        let values: Values = values.collect::<Result<_>>()?;
        let are_alike = values.len() == count
            && values
                .iter()
                .all(|value| self.dag.ty(*value) == self.dag.ty(values[0]));
        Ok(are_alike.then_some(values))
    }

    /// An expansion may use an operand twice, and each use of `undef` may see another value.
    fn defined_value_of(&mut self, operand: &Operand) -> Result<Value> {
        let value = self.value_of(operand)?;
        Ok(match self.dag.is_undef(value) {
            true => self.dag.constant(self.dag.ty(value), 0),
            false => value,
        })
    }

    fn simple(&mut self, opcode: Opcode, call: &Call, count: usize) -> Result<Option<Values>> {
        let operands = self.alike(call, count)?.filter(|operands| {
            opcode != Opcode::Bswap || self.dag.bits(operands[0]).is_multiple_of(16)
        });
        Ok(operands
            .map(|operands| smallvec![self.dag.op(opcode, self.dag.ty(operands[0]), &operands)]))
    }

    fn memory_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call,
        may_be_tail_call: bool,
    ) -> Result<Option<Values>> {
        let [to, from, size, _] = &call.arguments[..] else {
            return Ok(None);
        };
        let size = self.value_of(&size.value)?;
        let source = match intrinsic {
            Intrinsic::Fill | Intrinsic::FillInline => {
                let byte = self.value_of(&from.value)?;
                (self.dag.bits(byte) == 8).then_some(Source::Fill(byte))
            }
            Intrinsic::Move => self.region(from, size)?.map(Source::Move),
            _ => self.region(from, size)?.map(Source::Copy),
        };
        let (Some(to), Some(source)) = (self.region(to, size)?, source) else {
            return Ok(None);
        };
        let transfer = Transfer {
            to,
            source,
            size,
            is_volatile: is_true(call, 3),
        };
        let chain = self.root();
        if let Intrinsic::CopyInline | Intrinsic::FillInline = intrinsic {
            let chain = transfer.lower_without_call(self.dag, chain)?;
            self.dag.set_root(chain);
        } else {
            let lowered = transfer.lower(self.dag, chain, may_be_tail_call)?;
            self.continue_after(&lowered);
        }
        Ok(Some(Values::new()))
    }

    /// `size` bytes behind an argument, if that is a pointer.
    fn region(&mut self, pointer: &Argument, size: Value) -> Result<Option<Region>> {
        if !self.info.body.type_of(&pointer.value).is_pointer() {
            return Ok(None);
        }
        let mut place = self.place(&pointer.value, pointer.attributes.align.unwrap_or(1));
        let known = self
            .dag
            .as_constant(size)
            .zip(self.bytes_behind(&pointer.value));
        place.is_dereferenceable =
            known.is_some_and(|(size, bytes)| size.unsigned() <= bytes.into());
        let address = self.value_of(&pointer.value)?;
        Ok(Some(Region { address, place }))
    }

    fn lifetime(&mut self, opcode: Opcode, pointer: &Operand) -> Values {
        let local = self
            .underlying_object(pointer)
            .and_then(|(object, _)| object.as_local());
        let Some(object) = local
            .and_then(|id| self.info.stack_objects.get(&id))
            .map(|object| object.index)
        else {
            return Values::new();
        };
        let pointer = self.dag.context.target.pointer_type;
        let slot = self
            .dag
            .leaf(Opcode::TargetFrameIndex, pointer, Payload::Frame(object));
        let bytes = Payload::Lifetime(self.dag.frame.size(object));
        self.side_effect(Node::new(opcode, &[ValueType::Chain], &[slot]).with_payload(bytes))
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
