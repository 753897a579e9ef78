//! Bounds on a type's size and depth that hold whatever the target, so that layout cannot fail.

use crate::{Module, StructId, Type, limits};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    /// The size on a 64-bit target that pads generously.
    bytes: u64,
    /// The levels of arrays and structs, named ones included.
    depth: u32,
    /// Whether an opaque struct, or another type without a size, is part of it.
    is_unsized: bool,
}

impl Extent {
    const UNSIZED: Extent = Extent {
        bytes: 0,
        depth: 0,
        is_unsized: true,
    };

    pub(crate) fn of(module: &Module, ty: &Type) -> Extent {
        let scalar = |bits: u32| Extent {
            bytes: u64::from(bits.div_ceil(8).next_power_of_two()),
            ..Extent::default()
        };
        match ty {
            Type::Int(bits) => scalar(*bits),
            Type::Float(kind) => scalar(kind.bits()),
            Type::Pointer { .. } | Type::Target(_) => scalar(64),
            Type::Vector {
                length, element, ..
            } => Extent::of(module, element).times(u64::from(*length).next_power_of_two()),
            Type::Array { length, element } => Extent::of(module, element).times(*length),
            Type::Struct(body) => Extent::of_fields(module, &body.fields),
            Type::Named(named) => module.structs[named.id.0 as usize].extent,
            Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token => {
                Extent::UNSIZED
            }
        }
    }

    fn times(self, length: u64) -> Extent {
        Extent {
            bytes: self.bytes.saturating_mul(length),
            depth: self.depth + 1,
            ..self
        }
    }

    fn of_fields(module: &Module, fields: &[Type]) -> Extent {
        const PADDING: u64 = 16;
        let mut total = Extent {
            depth: 1,
            ..Extent::default()
        };
        for field in fields {
            let field = Extent::of(module, field);
            total.bytes = total
                .bytes
                .saturating_add(field.bytes)
                .saturating_add(PADDING);
            total.depth = total.depth.max(field.depth + 1);
            total.is_unsized |= field.is_unsized;
        }
        total
    }

    pub(crate) fn check(self) -> Result<(), String> {
        if self.depth > limits::NESTING {
            Err(too_deep())
        } else if self.bytes > limits::TYPE_BYTES {
            Err("this type is too large for a 64-bit address space".to_owned())
        } else {
            Ok(())
        }
    }
}

fn too_deep() -> String {
    format!(
        "arrays and structs may nest at most {} deep",
        limits::NESTING
    )
}

impl Module {
    pub(crate) fn check_sized(&self, ty: &Type) -> Result<(), String> {
        let extent = Extent::of(self, ty);
        if extent.is_unsized {
            return Err(format!("`{ty}` has no size"));
        }
        extent.check()
    }

    pub(crate) fn check_value_type(&self, ty: &Type) -> Result<(), String> {
        match ty {
            Type::Void | Type::Function(_) | Type::Label | Type::Metadata => {
                Err(format!("a value cannot have type `{ty}`"))
            }
            _ if ty.is_aggregate() => self.check_sized(ty),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    Measured,
}

type Fault = (StructId, String);

/// Gives each named struct its extent, inner ones first.
pub(crate) fn measure_structs(module: &mut Module) -> Result<(), Fault> {
    let mut progress = vec![Progress::Waiting; module.structs.len()];
    (0..module.structs.len() as u32)
        .try_for_each(|index| measure(module, &mut progress, StructId(index), 0))
}

fn measure(
    module: &mut Module,
    progress: &mut [Progress],
    id: StructId,
    depth: u32,
) -> Result<(), Fault> {
    let index = id.0 as usize;
    match progress[index] {
        Progress::Measured => return Ok(()),
        Progress::Started => {
            return Err((id, "this struct contains itself; use a pointer".to_owned()));
        }
        Progress::Waiting if depth > limits::NESTING => return Err((id, too_deep())),
        Progress::Waiting => progress[index] = Progress::Started,
    }
    let mut extent = Extent::UNSIZED;
    if let Some(body) = module.structs[index].body.clone() {
        let mut pending: Vec<&Type> = body.fields.iter().collect();
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Named(inner) => measure(module, progress, inner.id, depth + 1)?,
                Type::Array { element, .. } => pending.push(element),
                Type::Struct(inner) => pending.extend(&inner.fields),
                _ => {}
            }
        }
        extent = Extent::of_fields(module, &body.fields);
    }
    module.structs[index].extent = extent;
    progress[index] = Progress::Measured;
    extent.check().map_err(|message| (id, message))
}
