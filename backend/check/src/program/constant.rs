//! The values of constants, and the bytes of initializers.

use dagdbg_ir::{Constant, ConstantExpr, ConstantKind, Flags, Type};
use dashu_int::UBig;

use super::{Image, Stop, Value};
use crate::interpreter::compute;
use crate::word::Word;

impl Image {
    pub(crate) fn constant(&self, constant: &Constant) -> Result<Value, Stop> {
        let (types, ty) = (&self.types, &constant.ty);
        let scalar = |bits: UBig| Ok(Value::from([Word::new(types.width(ty)?, bits)]));
        match &constant.kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => scalar((*bits).into()),
            ConstantKind::WideInt(words) => {
                let bytes = Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
                scalar(UBig::from_le_bytes(&bytes))
            }
            ConstantKind::Null => scalar(UBig::ZERO),
            ConstantKind::Global(id) => scalar(self.address(*id)?.into()),
            ConstantKind::BlockAddress { function, block } => {
                scalar(self.label_address(*function, block).into())
            }
            ConstantKind::Undef => types.filled(ty, |width| Word::undef(width, 0)),
            ConstantKind::Poison => types.filled(ty, |width| Word::poison(width, 0)),
            ConstantKind::Zero | ConstantKind::Metadata => {
                types.filled(ty, |width| Word::new(width, 0u8))
            }
            ConstantKind::Bytes(bytes) => Ok(bytes.iter().map(|it| Word::new(8, *it)).collect()),
            ConstantKind::Splat(element) => {
                let lane = self.constant(element)?.remove(0);
                types.filled(ty, |_| lane.clone())
            }
            ConstantKind::Aggregate(members) => {
                let values = members.iter().map(|member| self.constant(member));
                let values: Vec<_> = values.collect::<Result<_, _>>()?;
                Ok(values.into_iter().flatten().collect())
            }
            ConstantKind::Expr(expression) => self.expression(expression, ty),
            ConstantKind::Opaque(opcode) => Err(Stop::unknown(format_args!("a constant {opcode}"))),
        }
    }

    fn expression(&self, expression: &ConstantExpr, ty: &Type) -> Result<Value, Stop> {
        let (value, flags) = (|it| self.constant(it), Flags::default());
        match expression {
            ConstantExpr::GetElementPtr {
                source_type,
                base,
                indices,
                ..
            } => {
                let indices: Vec<_> = indices.iter().map(value).collect::<Result<_, _>>()?;
                compute::element_address(&self.types, source_type, &value(base)?, &indices, ty)
            }
            ConstantExpr::Cast { op, value: from } => {
                compute::cast(&self.types, *op, flags, &value(from)?, [&from.ty, ty])
            }
            ConstantExpr::Binary { op, left, right } => {
                compute::binary(*op, flags, &value(left)?, &value(right)?)
            }
            ConstantExpr::ICmp {
                predicate,
                left,
                right,
            } => compute::compare(*predicate, flags, &value(left)?, &value(right)?),
            ConstantExpr::FCmp {
                predicate,
                left,
                right,
            } => compute::compare_floats(*predicate, flags, &value(left)?, &value(right)?),
            ConstantExpr::Select {
                condition,
                if_true,
                if_false,
            } => compute::select(
                flags,
                &value(condition)?,
                &value(if_true)?,
                &value(if_false)?,
            ),
        }
    }

    /// Puts an initializer at `offset` in `bytes`, which grow as far as it has more than zeros.
    pub(super) fn initialize(
        &self,
        constant: &Constant,
        offset: usize,
        bytes: &mut Vec<u8>,
    ) -> Result<(), Stop> {
        let mut put = |offset: usize, part: &[u8]| {
            bytes.resize(bytes.len().max(offset + part.len()), 0);
            bytes[offset..offset + part.len()].copy_from_slice(part);
        };
        match &constant.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {}
            ConstantKind::Bytes(text) => put(offset, text),
            ConstantKind::Aggregate(members) if constant.ty.is_aggregate() => {
                let starts = (0..).map_while(|index| self.types.member(&constant.ty, index));
                for (member, (start, _)) in members.iter().zip(starts) {
                    self.initialize(member, offset + start as usize, bytes)?;
                }
            }
            _ => {
                let mut part = self.types.pack(&self.constant(constant)?).to_le_bytes();
                if self.types.layout.is_big_endian() {
                    part.reverse();
                }
                put(offset, &part);
            }
        }
        Ok(())
    }
}
