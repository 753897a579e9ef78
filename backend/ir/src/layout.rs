//! Sizes, alignments and field offsets.

mod rules;

use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Module, StructType, Type};
use rules::{Alignment, Rules};

/// A `target datalayout`. It is cheap to clone. Sizes and alignments are in bytes.
///
/// The queries cannot fail, because the reader refuses types that contain themselves or are too
/// large. `void`, an opaque struct, a [`Type::Target`] and other types without a known size have
/// size 0 and alignment 1, and a scalable vector has its least size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataLayout(Arc<Rules>);

/// Where a struct's fields lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructLayout {
    /// The offset of each field.
    pub offsets: Vec<u64>,
    /// The size, with the padding at the end.
    pub size: u64,
    /// The largest alignment of a field; 1 if the struct is packed.
    pub align: u64,
}

/// A named struct's layout under each data layout that has asked. Without it, structs that each
/// hold the next one twice would take exponential time.
pub(crate) type LayoutCache = Mutex<Vec<(DataLayout, Arc<StructLayout>)>>;

impl DataLayout {
    /// Reads a string such as `e-m:e-p:32:32-i64:64-n32-S128`. An error is located within it.
    pub fn parse(text: &str) -> Result<DataLayout, Error> {
        Ok(DataLayout(Arc::new(Rules::parse(text)?)))
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.0.big_endian
    }

    /// The width of a pointer in address space 0.
    pub fn pointer_bits(&self) -> u32 {
        self.0.pointer(0).bits
    }

    /// The stack's natural alignment, if the layout states one.
    pub fn stack_align(&self) -> Option<u64> {
        self.0.stack_align
    }

    /// The alignment of an integer of this many bits.
    pub fn integer_align(&self, bits: u32) -> u64 {
        self.0.integer(bits.into()).abi
    }

    /// The alignment of a float of this many bits.
    pub fn float_align(&self, bits: u32) -> u64 {
        self.0.float(bits.into()).abi
    }

    /// How many bytes a store of this type may overwrite.
    pub fn store_size(&self, module: &Module, ty: &Type) -> u64 {
        self.measure(module, ty).0
    }

    /// The distance between two elements of an array of this type.
    pub fn alloc_size(&self, module: &Module, ty: &Type) -> u64 {
        let (size, alignment) = self.measure(module, ty);
        round_up(size, alignment.abi)
    }

    /// The alignment that the ABI requires.
    pub fn abi_align(&self, module: &Module, ty: &Type) -> u64 {
        self.measure(module, ty).1.abi
    }

    /// The alignment to use where there is a choice.
    pub fn preferred_align(&self, module: &Module, ty: &Type) -> u64 {
        self.measure(module, ty).1.preferred
    }

    /// The layout of a literal or named struct; `None` for an opaque struct or any other type.
    pub fn struct_layout(&self, module: &Module, ty: &Type) -> Option<Arc<StructLayout>> {
        let fields = module.struct_type(ty)?;
        let Type::Named(named) = ty else {
            return Some(Arc::new(self.place_fields(module, fields)));
        };
        // No struct contains itself, so the locks are always taken from outer to inner.
        let cache = &module.structs[named.id.0 as usize].layouts;
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = cache.iter().find(|(layout, _)| layout == self) {
            return Some(known.clone());
        }
        let placed = Arc::new(self.place_fields(module, fields));
        cache.push((self.clone(), placed.clone()));
        Some(placed)
    }

    fn place_fields(&self, module: &Module, ty: &StructType) -> StructLayout {
        let mut offsets = Vec::with_capacity(ty.fields.len());
        let mut end = 0;
        let mut align = 1;
        for field in &ty.fields {
            let (size, alignment) = self.measure(module, field);
            let field_align = if ty.packed { 1 } else { alignment.abi };
            let offset = round_up(end, field_align);
            offsets.push(offset);
            end = offset.saturating_add(round_up(size, alignment.abi));
            align = align.max(field_align);
        }
        StructLayout {
            offsets,
            size: round_up(end, align),
            align,
        }
    }

    /// The store size and the alignment, found in one walk over the type.
    fn measure(&self, module: &Module, ty: &Type) -> (u64, Alignment) {
        let bits = self.primitive_bits(ty);
        let alignment = match ty {
            Type::Int(_) => self.0.integer(bits),
            Type::Float(_) => self.0.float(bits),
            Type::Vector { .. } => self.0.vector(bits),
            Type::Pointer { address_space, .. } => self.0.pointer(*address_space).alignment,
            Type::Array { length, element } => {
                let (size, alignment) = self.measure(module, element);
                let stride = round_up(size, alignment.abi);
                return (stride.saturating_mul(*length), alignment);
            }
            _ => return self.measure_struct(module, ty),
        };
        (bits.div_ceil(8), alignment)
    }

    fn measure_struct(&self, module: &Module, ty: &Type) -> (u64, Alignment) {
        let Some(layout) = self.struct_layout(module, ty) else {
            return (0, Alignment::exactly(1));
        };
        let packed = module.struct_type(ty).is_some_and(|fields| fields.packed);
        let least = self.0.aggregate;
        let alignment = Alignment {
            abi: if packed {
                1
            } else {
                layout.align.max(least.abi)
            },
            preferred: layout.align.max(least.preferred),
        };
        (layout.size, alignment)
    }

    /// The width of a scalar or a vector; 0 for any other type.
    fn primitive_bits(&self, ty: &Type) -> u64 {
        match ty {
            Type::Int(bits) => u64::from(*bits),
            Type::Float(kind) => u64::from(kind.bits()),
            Type::Pointer { address_space, .. } => u64::from(self.0.pointer(*address_space).bits),
            Type::Vector {
                length, element, ..
            } => self
                .primitive_bits(element)
                .saturating_mul(u64::from(*length)),
            _ => 0,
        }
    }
}

/// Saturates, since a layout with absurd alignments can still overflow an accepted type.
fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
