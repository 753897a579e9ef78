//! Where the parts of an IR type lie in memory.

use dagdbg_ir::{Constant, ConstantKind, DataLayout, Module, Type};

/// What one index of a `getelementptr` adds to the address.
pub(crate) enum Stride {
    /// A struct's field lies this many bytes in.
    Field(u64),
    /// Each unit of the index is this many bytes.
    Element(u64),
}

/// The stride of each index. An index is `None` if it is not a constant, which that of a field
/// always is.
pub(crate) fn strides<'a>(
    module: &'a Module,
    layout: &DataLayout,
    source: &'a Type,
    indices: impl Iterator<Item = Option<&'a Constant>>,
) -> Option<Vec<Stride>> {
    let mut strides = Vec::new();
    let mut outer: Option<&Type> = None;
    for index in indices {
        let (stride, inner) = match outer {
            None => (None, source),
            Some(Type::Array { element, .. } | Type::Vector { element, .. }) => (None, &**element),
            Some(fields) => {
                let field = usize::try_from(uniform(index?)?).ok()?;
                let offset = *layout.struct_layout(module, fields)?.offsets.get(field)?;
                (
                    Some(Stride::Field(offset)),
                    module.member_type(fields, field as u64)?,
                )
            }
        };
        if matches!(inner, Type::Vector { scalable: true, .. } | Type::Target(_)) {
            return None;
        }
        strides.push(stride.unwrap_or_else(|| Stride::Element(layout.alloc_size(module, inner))));
        outer = Some(inner);
    }
    Some(strides)
}

/// The number in a constant, or in every element of one.
fn uniform(index: &Constant) -> Option<u128> {
    match &index.kind {
        ConstantKind::Zero => Some(0),
        ConstantKind::Splat(element) => element.as_unsigned(),
        ConstantKind::Aggregate(elements) => elements.first()?.as_unsigned(),
        _ => index.as_unsigned(),
    }
}

/// The bytes that a `getelementptr` adds, if all its indices are constants.
pub(crate) fn constant_offset<'a>(
    module: &'a Module,
    layout: &DataLayout,
    source: &'a Type,
    indices: impl Iterator<Item = Option<&'a Constant>> + Clone,
) -> Option<i64> {
    let strides = strides(module, layout, source, indices.clone())?;
    strides
        .into_iter()
        .zip(indices)
        .try_fold(0i64, |sum, (stride, index)| {
            let bytes = match stride {
                Stride::Field(offset) => offset.cast_signed(),
                Stride::Element(size) => {
                    size.cast_signed().wrapping_mul(index?.as_signed()? as i64)
                }
            };
            Some(sum.wrapping_add(bytes))
        })
}
