//! The generator's types, and values whose contents it knows.

use std::fmt;

use super::number::Number;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    /// Of one element.
    pub bits: u32,
    /// `None` for a scalar.
    pub count: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Value {
    /// A name or a literal.
    pub text: String,
    pub ty: Type,
    /// A scalar has one.
    pub lanes: Vec<Number>,
    pub is_used: bool,
}

impl Type {
    pub(super) fn scalar(bits: u32) -> Self {
        Self { bits, count: None }
    }

    pub(super) fn vector(count: u32, bits: u32) -> Self {
        Self {
            bits,
            count: Some(count),
        }
    }

    pub(super) fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub(super) fn lanes(self) -> u32 {
        self.count.unwrap_or(1)
    }

    pub(super) fn size(self) -> u32 {
        self.lanes() * self.bits
    }

    /// As in the name of an intrinsic.
    pub(super) fn suffix(self) -> String {
        match self.count {
            Some(count) => format!("v{count}i{}", self.bits),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            Some(count) => write!(f, "<{count} x i{}>", self.bits),
            None => write!(f, "i{}", self.bits),
        }
    }
}

impl Value {
    pub(super) fn literal(ty: Type, lanes: Vec<Number>) -> Self {
        let text = if ty.count.is_some() {
            let typed: Vec<_> = lanes
                .iter()
                .map(|lane| format!("i{} {lane}", ty.bits))
                .collect();
            format!("<{}>", typed.join(", "))
        } else {
            lanes[0].to_string()
        };
        Self {
            text,
            ty,
            lanes,
            is_used: false,
        }
    }

    pub(super) fn pairs<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Number, &'a Number)> {
        self.lanes.iter().zip(&other.lanes)
    }
}

/// With its type.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}
