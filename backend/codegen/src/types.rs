//! The shapes of value types. Here a scalar counts as a vector of one.

use dagdbg_trace::ValueType;

use crate::int::MAX_BITS;

/// Whether it is a scalar integer that an [`Int`](crate::int::Int) can hold.
/// Only those are folded and combined; all other values are made of them once types are legal.
pub(crate) fn is_plain_integer(ty: ValueType) -> bool {
    matches!(ty, ValueType::Integer(..=MAX_BITS))
}

/// The width of a scalar or of a vector's elements, and zero for a chain or glue.
pub(crate) fn bits_of(ty: ValueType) -> u32 {
    match ty {
        ValueType::Integer(bits) => bits,
        ValueType::Chain | ValueType::Glue => 0,
        _ => ty.scalar_size_in_bits().unwrap_or(0),
    }
}

pub(crate) fn element_of(ty: ValueType) -> ValueType {
    ty.scalar().map_or(ty, ValueType::from)
}

pub(crate) fn length_of(ty: ValueType) -> u32 {
    ty.element_count().unwrap_or(1)
}

pub(crate) fn vector_of(element: ValueType, count: u32) -> ValueType {
    ValueType::Vector {
        element: element.scalar().expect("elements are integers or floats"),
        count,
        scalable: false,
    }
}

/// A type of the same shape as `ty`, with other elements.
pub(crate) fn with_element(ty: ValueType, element: ValueType) -> ValueType {
    ty.element_count()
        .map_or(element, |count| vector_of(element, count))
}
