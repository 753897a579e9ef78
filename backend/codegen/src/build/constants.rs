//! The nodes of IR constants.

use dagdbg_ir::{Constant, ConstantExpr, ConstantKind, Operand, Type};
use dagdbg_trace::ValueType;
use num_bigint::{BigInt, Sign};
use smallvec::smallvec;

use super::types::{member_types, value_type};
use super::{Builder, Values};
use crate::dag::Value;
use crate::fault::{Fault, Result};
use crate::int::{Int, MAX_BITS};
use crate::opcode::Opcode;
use crate::symbol::SymbolName;
use crate::types::bits_of;

/// The value of an integer constant of any width, read as signed.
pub(super) fn number(constant: &Constant) -> Option<BigInt> {
    let unsigned = match &constant.kind {
        ConstantKind::Int(value) => BigInt::from(*value),
        ConstantKind::WideInt(words) => {
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            BigInt::from_bytes_le(Sign::Plus, &bytes)
        }
        _ => return None,
    };
    let bits = constant.ty.int_bits()?;
    let excess = BigInt::from(u8::from(unsigned.bit((bits - 1).into()))) << bits;
    Some(unsigned - excess)
}

impl Builder<'_, '_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> Result<Values> {
        let context = self.dag.context;
        let types = member_types(context, &constant.ty)?;
        let values = match &constant.kind {
            ConstantKind::Undef | ConstantKind::Poison => {
                return Ok(types.map(|ty| self.dag.undef(ty)).collect());
            }
            ConstantKind::Null | ConstantKind::Zero => {
                return Ok(types.map(|ty| self.dag.zero(ty)).collect());
            }
            ConstantKind::Expr(expression) => return self.expression(expression, &constant.ty),
            ConstantKind::Opaque(opcode) => {
                return Err(Fault::unsupported(format!("`{opcode}` in a constant")));
            }
            ConstantKind::Bytes(bytes) => {
                let byte = |byte: &u8| self.dag.int(Int::new(8, (*byte).into()));
                bytes.iter().map(byte).collect()
            }
            ConstantKind::Aggregate(members) => {
                let mut values = Values::new();
                for member in members.iter() {
                    values.extend(self.constant(member)?);
                }
                values
            }
            _ => {
                let ty = value_type(context, &constant.ty)?;
                return Ok(smallvec![self.leaf(constant, ty)?]);
            }
        };
        Ok(match constant.ty {
            Type::Vector { .. } => {
                let ty = value_type(context, &constant.ty)?;
                smallvec![self.dag.of_lanes(ty, &values)]
            }
            _ => values,
        })
    }

    fn leaf(&mut self, constant: &Constant, ty: ValueType) -> Result<Value> {
        let unknown = || Fault::unsupported(format!("this constant of type `{}`", constant.ty));
        Ok(match &constant.kind {
            ConstantKind::Int(value) if bits_of(ty) <= MAX_BITS => {
                self.dag.constant(ty, value.cast_signed())
            }
            ConstantKind::Float(bits) => self.dag.float(ty, *bits),
            ConstantKind::Splat(element) => {
                let element = self.constant(element)?[0];
                self.dag.splat(ty, element)
            }
            ConstantKind::Global(id) => {
                let opcode = match self.dag.context.module.global(*id).thread_local {
                    Some(_) => Opcode::GlobalTLSAddress,
                    None => Opcode::GlobalAddress,
                };
                self.dag.symbol(opcode, SymbolName::Global(*id))
            }
            ConstantKind::BlockAddress { function, block } => {
                let (function, label) = (*function, block.clone());
                self.dag
                    .symbol(Opcode::BlockAddress, SymbolName::Block { function, label })
            }
            _ => self
                .dag
                .big_constant(bits_of(ty), &number(constant).ok_or_else(unknown)?),
        })
    }

    /// A constant expression is built like the instruction that it spells.
    fn expression(&mut self, expression: &ConstantExpr, ty: &Type) -> Result<Values> {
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
                self.binary(*op, Default::default(), &operand(left), &operand(right))?
            }
            ConstantExpr::ICmp {
                predicate,
                left,
                right,
            } => self.compare(*predicate, &operand(left), &operand(right))?,
            ConstantExpr::FCmp {
                predicate,
                left,
                right,
            } => self.compare_floats(*predicate, &operand(left), &operand(right))?,
            ConstantExpr::Select {
                condition,
                if_true,
                if_false,
            } => return self.select(&operand(condition), &operand(if_true), &operand(if_false)),
        }])
    }
}
