//! From IR types and operands to value types and nodes.

use dagdbg_ir::{Constant, ConstantExpr, ConstantKind, Operand, Type, ValueId};
use dagdbg_trace::ValueType;
use smallvec::{SmallVec, smallvec};

use super::{Builder, Values};
use crate::calls::{join, split};
use crate::context::Context;
use crate::dag::{ENTRY, Extension, Opcode, Payload, Value, result};
use crate::fault::{Fault, Result};
use crate::int::{Int, MAX_BITS};
use crate::machine::VirtReg;
use crate::symbol::{Symbol, SymbolName};

/// Real code handles large aggregates in memory, not as values.
const MAX_MEMBERS: usize = 4096;

/// One scalar of an IR value, and how many bytes into the value it lies in memory.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) ty: ValueType,
    pub(super) offset: u64,
}

pub(super) fn scalar_type(context: Context<'_>, ty: &Type) -> Result<ValueType> {
    match ty {
        Type::Int(bits @ ..=MAX_BITS) => Ok(ValueType::Integer(*bits)),
        Type::Pointer { .. } => Ok(context.target.pointer_type),
        _ => Err(Fault::unsupported(format!("values of type `{ty}`"))),
    }
}

pub(super) fn scalar_types(
    context: Context<'_>,
    ty: &Type,
) -> Result<impl Iterator<Item = ValueType> + use<>> {
    Ok(members(context, ty)?.into_iter().map(|member| member.ty))
}

pub(super) fn members(context: Context<'_>, whole: &Type) -> Result<SmallVec<[Member; 1]>> {
    let Context { module, target, .. } = context;
    let mut members = SmallVec::new();
    let mut waiting: SmallVec<[_; 4]> = smallvec![(whole, 0)];
    for _ in 0..MAX_MEMBERS {
        match waiting.pop() {
            None => return Ok(members),
            Some((Type::Void, _)) => {}
            Some((Type::Array { length, element }, offset)) => {
                let stride = target.layout.alloc_size(module, element);
                let indices = (0..(*length).min(MAX_MEMBERS as u64)).rev();
                waiting.extend(indices.map(|index| (&**element, offset + index * stride)));
            }
            Some((ty, offset)) => match module
                .struct_type(ty)
                .zip(target.layout.struct_layout(module, ty))
            {
                Some((fields, layout)) => {
                    let fields = fields.fields.iter().zip(&layout.offsets).rev();
                    waiting.extend(fields.map(|(field, start)| (field, offset + start)));
                }
                None => members.push(Member {
                    ty: scalar_type(context, ty)?,
                    offset,
                }),
            },
        }
    }
    Err(Fault::unsupported(format!(
        "a value with over {MAX_MEMBERS} members"
    )))
}

impl Builder<'_, '_> {
    /// The node of an operand whose type is not an aggregate.
    pub(super) fn value_of(&mut self, operand: &Operand) -> Result<Value> {
        scalar_type(self.dag.context, self.info.body.type_of(operand))?;
        Ok(self.values_of(operand)?[0])
    }

    /// The nodes already made in this block, or else copies from the registers that another block
    /// filled, or else new leaves.
    pub(super) fn values_of(&mut self, operand: &Operand) -> Result<Values> {
        let id = match operand {
            Operand::Constant(constant) => return self.constant(constant),
            Operand::Local(id) => *id,
        };
        if let Some(values) = self.values.get(&id) {
            return Ok(values.clone());
        }
        let values = match self.info.stack_objects.get(&id) {
            Some(&object) => smallvec![self.stack_address(object)],
            None => self.import(id)?,
        };
        self.values.insert(id, values.clone());
        Ok(values)
    }

    /// Gives an IR value its nodes, and copies them out if other blocks need them.
    pub(super) fn define(&mut self, id: ValueId, values: Values) -> Result<()> {
        if self.info.stack_objects.contains_key(&id) {
            return Ok(());
        }
        let values = self.merge(values);
        self.main_node = self.main_node.or(values.first().map(|value| value.node));
        if self.info.is_exported(id) {
            let registers = self.info.registers_of(self.function, id)?;
            self.export(&values, &registers);
        }
        self.values.insert(id, values);
        Ok(())
    }

    /// Makes the scalars of an aggregate the results of one node.
    fn merge(&mut self, values: Values) -> Values {
        let results = |node| (0..values.len() as u32).map(move |index| result(node, index));
        if values.len() < 2 || results(values[0].node).eq(values.iter().copied()) {
            return values;
        }
        let types: Vec<_> = values.iter().map(|value| self.dag.ty(*value)).collect();
        results(self.dag.node(Opcode::MergeValues, &types, &values)).collect()
    }

    pub(super) fn export(&mut self, values: &[Value], registers: &[VirtReg]) {
        let parts: Vec<_> = values
            .iter()
            .flat_map(|value| split(self.dag, *value, Extension::Any))
            .collect();
        let copy = |(part, register): (Value, &VirtReg)| {
            self.dag.copy_to_register(ENTRY, (*register).into(), part)
        };
        let copies: Vec<_> = parts.into_iter().zip(registers).map(copy).collect();
        if !copies.is_empty() {
            self.pending_exports.push(self.dag.token_factor(&copies));
        }
    }

    fn import(&mut self, id: ValueId) -> Result<Values> {
        let context = self.dag.context;
        let mut registers = self.info.registers_of(self.function, id)?.into_iter();
        let mut values = Values::new();
        for ty in scalar_types(context, &self.info.body.value(id).ty)? {
            let (part, count) = context.target.register_parts(ty);
            let read = |register: VirtReg| {
                let copy = self.dag.copy_from_register(ENTRY, register.into(), part);
                self.info.assert_live_out(self.dag, register, copy)
            };
            let parts: SmallVec<[_; 2]> =
                registers.by_ref().take(count as usize).map(read).collect();
            values.push(join(self.dag, &parts, ty, Extension::Any));
        }
        Ok(values)
    }

    fn constant(&mut self, constant: &Constant) -> Result<Values> {
        let types = scalar_types(self.dag.context, &constant.ty)?;
        Ok(match &constant.kind {
            ConstantKind::Undef | ConstantKind::Poison => {
                types.map(|ty| self.dag.undef(ty)).collect()
            }
            ConstantKind::Null | ConstantKind::Zero => {
                types.map(|ty| self.dag.constant(ty, 0)).collect()
            }
            ConstantKind::Int(value) => types
                .map(|ty| self.dag.constant(ty, value.cast_signed()))
                .collect(),
            ConstantKind::Bytes(bytes) => bytes
                .iter()
                .map(|byte| self.dag.int(Int::new(8, (*byte).into())))
                .collect(),
            ConstantKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.constant(member));
                members
                    .collect::<Result<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect()
            }
            ConstantKind::Global(id)
                if self.dag.context.module.global(*id).thread_local.is_some() =>
            {
                return Err(Fault::unsupported("thread-local variables"));
            }
            ConstantKind::Global(id) => {
                let global = Payload::Symbol(Symbol::new(SymbolName::Global(*id)));
                types
                    .map(|ty| self.dag.leaf(Opcode::GlobalAddress, ty, global.clone()))
                    .collect()
            }
            ConstantKind::Expr(expression) => self.constant_expression(expression, &constant.ty)?,
            _ => return Err(Fault::unsupported("the address of a block")),
        })
    }

    /// A constant expression is built like the instruction that it spells.
    fn constant_expression(&mut self, expression: &ConstantExpr, ty: &Type) -> Result<Values> {
        let operand = |constant: &Constant| Operand::Constant(constant.clone());
        Ok(smallvec![match expression {
            ConstantExpr::GetElementPtr {
                source_type,
                base,
                indices,
                inbounds,
            } => {
                let indices: Vec<_> = indices.iter().map(operand).collect();
                self.element_address(source_type, &operand(base), &indices, *inbounds)?
            }
            ConstantExpr::Cast { op, value } => self.cast(*op, &operand(value), ty)?,
            ConstantExpr::Binary { op, left, right } => {
                self.binary(
                    *op,
                    dagdbg_ir::Flags::default(),
                    &operand(left),
                    &operand(right),
                )?
            }
            ConstantExpr::ICmp {
                predicate,
                left,
                right,
            } => self.compare(*predicate, &operand(left), &operand(right))?,
            ConstantExpr::Select {
                condition,
                if_true,
                if_false,
            } => {
                return self.select(&operand(condition), &operand(if_true), &operand(if_false));
            }
            _ => return Err(Fault::unsupported("floating-point constant expressions")),
        }])
    }

    pub(super) fn extract_value(&mut self, aggregate: &Operand, indices: &[u32]) -> Result<Values> {
        let range = self.member_range(aggregate, indices)?;
        Ok(self.values_of(aggregate)?[range].into())
    }

    pub(super) fn insert_value(
        &mut self,
        aggregate: &Operand,
        member: &Operand,
        indices: &[u32],
    ) -> Result<Values> {
        let range = self.member_range(aggregate, indices)?;
        let mut values = self.values_of(aggregate)?;
        values[range].copy_from_slice(&self.values_of(member)?);
        Ok(values)
    }

    /// Which of an aggregate's scalars belong to the member at `indices`.
    fn member_range(&self, aggregate: &Operand, indices: &[u32]) -> Result<std::ops::Range<usize>> {
        let context = self.dag.context;
        let member = |ty, index: u32| {
            context
                .module
                .member_type(ty, index.into())
                .ok_or_else(|| Fault::bug("an index is out of range"))
        };
        let mut ty = self.info.body.type_of(aggregate);
        members(context, ty)?;
        let mut start = 0;
        for &index in indices {
            for earlier in 0..index {
                start += members(context, member(ty, earlier)?)?.len();
            }
            ty = member(ty, index)?;
        }
        Ok(start..start + members(context, ty)?.len())
    }
}
