//! How the types of the IR are made of scalars, and where those lie in memory.

use std::sync::Arc;

use dagdbg_ir::{DataLayout, Module, Type};
use smallvec::SmallVec;

use super::{Stop, Value};
use crate::word::Word;

/// Larger values are only moved by `memcpy` in any real program.
const MAX_SCALARS: u64 = 4096;
const MAX_WIDTH: u32 = 1 << 14;

#[derive(Clone)]
pub(crate) struct Types {
    pub(crate) module: Arc<Module>,
    pub(crate) layout: DataLayout,
}

/// A part of a value that has bytes of its own: a scalar, or a vector whose elements share bytes.
pub(crate) struct Field<'t> {
    pub(crate) offset: u64,
    pub(crate) ty: &'t Type,
    /// How many scalars it has, and how many bits they have together.
    pub(crate) count: usize,
    pub(crate) width: u32,
}

impl Field<'_> {
    pub(crate) fn size(&self) -> u64 {
        self.width.div_ceil(8).into()
    }
}

impl Types {
    pub(crate) fn new(module: Arc<Module>, layout: DataLayout) -> Self {
        Self { module, layout }
    }

    pub(crate) fn pointer_width(&self) -> u32 {
        self.layout.pointer_bits()
    }

    pub(crate) fn pointer(&self, address: u64) -> Word {
        Word::new(self.pointer_width(), address)
    }

    pub(crate) fn size(&self, ty: &Type) -> u64 {
        self.layout.alloc_size(&self.module, ty)
    }

    pub(crate) fn align(&self, ty: &Type) -> u64 {
        self.layout.abi_align(&self.module, ty)
    }

    /// The width of a scalar, or of each element of a vector.
    pub(crate) fn width(&self, ty: &Type) -> Result<u32, Stop> {
        match ty {
            Type::Int(bits @ ..=MAX_WIDTH) => Ok(*bits),
            Type::Float(kind) => Ok(kind.bits()),
            Type::Pointer { address_space, .. } if *address_space == 0 => Ok(self.pointer_width()),
            Type::Pointer { .. } => Err(Stop::unknown("a pointer to another address space")),
            Type::Vector { scalable: true, .. } => Err(Stop::unknown("a scalable vector")),
            Type::Vector { element, .. } => self.width(element),
            _ => Err(Stop::unknown(format_args!("a value of type {ty}"))),
        }
    }

    /// How many scalars a value has.
    pub(crate) fn count(&self, ty: &Type) -> Result<usize, Stop> {
        let count = match (ty, self.module.struct_type(ty)) {
            (Type::Void | Type::Metadata, _) => 0,
            (Type::Vector { length, .. }, _) => u64::from(*length),
            (Type::Array { length, element }, _) => {
                length.saturating_mul(self.count(element)?.max(1) as u64)
            }
            (_, Some(members)) => {
                let counts = members.fields.iter().map(|field| self.count(field));
                counts.sum::<Result<usize, _>>()? as u64
            }
            _ => 1,
        };
        match ty {
            _ if count > MAX_SCALARS => Err(Stop::unknown("a value of too many elements")),
            Type::Array { length, element } => Ok(*length as usize * self.count(element)?),
            _ => Ok(count as usize),
        }
    }

    /// The type of each scalar of a value.
    pub(crate) fn scalars<'t>(&'t self, ty: &'t Type) -> Result<SmallVec<[&'t Type; 2]>, Stop> {
        let mut scalars = SmallVec::new();
        for field in self.fields(ty)? {
            scalars.extend(std::iter::repeat_n(field.ty.scalar(), field.count));
        }
        Ok(scalars)
    }

    /// A value each of whose scalars is made from its width.
    pub(crate) fn filled(&self, ty: &Type, make: impl Fn(u32) -> Word) -> Result<Value, Stop> {
        let scalars = self.scalars(ty)?.into_iter();
        scalars.map(|it| self.width(it).map(&make)).collect()
    }

    pub(crate) fn fields<'t>(&'t self, ty: &'t Type) -> Result<SmallVec<[Field<'t>; 2]>, Stop> {
        let mut fields = SmallVec::new();
        if self.count(ty)? > 0 {
            self.add_fields(ty, 0, &mut fields)?;
        }
        Ok(fields)
    }

    fn add_fields<'t>(
        &'t self,
        ty: &'t Type,
        offset: u64,
        fields: &mut SmallVec<[Field<'t>; 2]>,
    ) -> Result<(), Stop> {
        match ty {
            Type::Vector {
                length, element, ..
            } if self.width(ty)? % 8 == 0 => {
                let stride = u64::from(self.width(ty)? / 8);
                fields.extend((0..u64::from(*length)).map(|lane| Field {
                    offset: offset + lane * stride,
                    ty: element,
                    count: 1,
                    width: 8 * stride as u32,
                }));
            }
            _ if ty.is_aggregate() => {
                let mut members = (0..).map_while(|index| self.member(ty, index));
                members.try_for_each(|(start, ty)| self.add_fields(ty, offset + start, fields))?;
            }
            _ => {
                let count = self.count(ty)?;
                let width = self.width(ty)? * count as u32;
                fields.push(Field {
                    offset,
                    ty,
                    count,
                    width,
                });
            }
        }
        Ok(())
    }

    /// The offset and the type of a struct's field or an array's element.
    pub(crate) fn member<'t>(&'t self, ty: &'t Type, index: u64) -> Option<(u64, &'t Type)> {
        let member = self.module.member_type(ty, index)?;
        let offset = match self.layout.struct_layout(&self.module, ty) {
            Some(layout) => layout.offsets[index as usize],
            None => index * self.size(member),
        };
        Some((offset, member))
    }

    /// The position of the first scalar of the member that `extractvalue`'s indices lead to.
    pub(crate) fn position(&self, aggregate: &Type, indices: &[u32]) -> Result<usize, Stop> {
        let (mut ty, mut position) = (aggregate, 0);
        for &index in indices {
            let member = |index| self.module.member_type(ty, index);
            for earlier in (0..index.into()).filter_map(member) {
                position += self.count(earlier)?;
            }
            ty = member(index.into()).expect("the reader checks indices");
        }
        Ok(position)
    }

    /// The elements of a vector as one integer, as a `bitcast` gives it.
    pub(crate) fn pack(&self, lanes: &[Word]) -> Word {
        let join = |packed: Word, next: Word| match self.layout.is_big_endian() {
            true => next.joined(&packed),
            false => packed.joined(&next),
        };
        let packed = lanes.iter().cloned().reduce(join);
        packed.expect("a vector has elements")
    }

    pub(crate) fn unpack(&self, packed: &Word, count: usize) -> Value {
        let mut lanes: Value = packed.elements(count as u32).collect();
        if self.layout.is_big_endian() {
            lanes.reverse();
        }
        lanes
    }
}
