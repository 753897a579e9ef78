//! From IR types to value types.

use dagdbg_ir::{FloatKind, Type};
use dagdbg_trace::{FloatType, ValueType};
use smallvec::{SmallVec, smallvec};

use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::types::vector_of;

/// Legalization takes a value apart, so this bounds the nodes that one instruction can need.
const MAX_VALUE_BITS: u64 = 1 << 14;

/// Real code handles large aggregates in memory, not as values.
const MAX_MEMBERS: usize = 4096;

/// Arrays and structs can nest or be empty, so those within a value have a limit of their own.
const MAX_PARTS: usize = 16 * MAX_MEMBERS;

/// One scalar or vector of an IR value, and how many bytes into the value it lies in memory.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) ty: ValueType,
    pub(super) offset: u64,
}

/// That of a type which is not an aggregate.
pub(super) fn value_type(context: Context<'_>, ty: &Type) -> Result<ValueType> {
    let scalar = match ty.scalar() {
        Type::Int(bits) => Some(ValueType::Integer(*bits)),
        Type::Pointer { .. } => Some(context.target.pointer_type),
        Type::Float(kind) => float_type(*kind).map(ValueType::Float),
        _ => None,
    };
    let whole = match *ty {
        Type::Vector { scalable: true, .. } => None,
        Type::Vector { length, .. } => scalar.map(|element| vector_of(element, length)),
        _ => scalar,
    };
    match whole {
        Some(whole) if whole.size_in_bits() <= Some(MAX_VALUE_BITS) => Ok(whole),
        Some(_) => Err(Fault::unsupported(format!(
            "values of over {MAX_VALUE_BITS} bits, such as `{ty}`"
        ))),
        None => Err(Fault::unsupported(format!("values of type `{ty}`"))),
    }
}

fn float_type(kind: FloatKind) -> Option<FloatType> {
    match kind {
        FloatKind::Half => Some(FloatType::F16),
        FloatKind::BFloat => Some(FloatType::Bf16),
        FloatKind::Float => Some(FloatType::F32),
        FloatKind::Double => Some(FloatType::F64),
        FloatKind::X86Fp80 => Some(FloatType::F80),
        FloatKind::Fp128 => Some(FloatType::F128),
        FloatKind::PpcFp128 => None,
    }
}

pub(super) fn member_types(
    context: Context<'_>,
    ty: &Type,
) -> Result<impl Iterator<Item = ValueType> + use<>> {
    Ok(members(context, ty)?.into_iter().map(|member| member.ty))
}

pub(super) fn members(context: Context<'_>, whole: &Type) -> Result<SmallVec<[Member; 1]>> {
    let Context { module, target, .. } = context;
    if !whole.is_aggregate() && *whole != Type::Void {
        let ty = value_type(context, whole)?;
        return Ok(smallvec![Member { ty, offset: 0 }]);
    }
    let mut members = SmallVec::new();
    let mut waiting: SmallVec<[_; 4]> = smallvec![(whole, 0)];
    for _ in 0..MAX_PARTS {
        match waiting.pop() {
            _ if members.len() > MAX_MEMBERS => {
                let what = format!("a value with over {MAX_MEMBERS} members");
                return Err(Fault::unsupported(what));
            }
            None => return Ok(members),
            Some((Type::Void, _)) => {}
            Some((Type::Array { length, element }, offset)) => {
                let stride = target.layout.alloc_size(module, element);
                let indices = (0..(*length).min(MAX_PARTS as u64)).rev();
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
                    ty: value_type(context, ty)?,
                    offset,
                }),
            },
        }
    }
    Err(Fault::unsupported(format!(
        "a value made of over {MAX_PARTS} arrays, structs and members"
    )))
}
