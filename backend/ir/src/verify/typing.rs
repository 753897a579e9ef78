//! The type rules that instructions and constant expressions share.

use crate::{Attributes, BinaryOp, CastOp, Constant, ConstantKind, Module, Type};

pub(crate) fn expect_type(expected: &Type, found: &Type) -> Result<(), String> {
    if expected == found {
        Ok(())
    } else {
        Err(format!("expected type `{expected}`, found `{found}`"))
    }
}

pub(crate) fn expect_pointer_to(expected: &Type, pointer: &Type) -> Result<(), String> {
    match pointer {
        Type::Pointer { pointee, .. }
            if pointee.as_deref().is_none_or(|found| found == expected) =>
        {
            Ok(())
        }
        _ => Err(format!(
            "expected a pointer to `{expected}`, found `{pointer}`"
        )),
    }
}

/// Whether a value of type `ty` can be passed as its attributes say.
pub(crate) fn passing(attributes: &Attributes, ty: &Type) -> Result<(), String> {
    if (attributes.zeroext || attributes.signext) && !ty.scalar().is_int() {
        Err(format!(
            "only an integer can be `zeroext` or `signext`, not `{ty}`"
        ))
    } else if (attributes.byval.is_some() || attributes.sret) && !ty.is_pointer() {
        Err(format!(
            "only a pointer can be `byval` or `sret`, not `{ty}`"
        ))
    } else {
        Ok(())
    }
}

/// The result type of `op` on operands of type `ty`.
pub(crate) fn binary(op: BinaryOp, ty: &Type) -> Result<Type, String> {
    match (op.is_float(), ty.scalar()) {
        (true, Type::Float(_)) | (false, Type::Int(_)) => Ok(ty.clone()),
        (true, _) => Err(format!("`{op}` needs floating-point operands, not `{ty}`")),
        (false, _) => Err(format!("`{op}` needs integer operands, not `{ty}`")),
    }
}

pub(crate) fn icmp(ty: &Type) -> Result<Type, String> {
    match ty.scalar() {
        Type::Int(_) | Type::Pointer { .. } => Ok(Type::Int(1).with_shape(ty.shape())),
        _ => Err(format!(
            "`icmp` needs integer or pointer operands, not `{ty}`"
        )),
    }
}

pub(crate) fn fcmp(ty: &Type) -> Result<Type, String> {
    match ty.scalar() {
        Type::Float(_) => Ok(Type::Int(1).with_shape(ty.shape())),
        _ => Err(format!("`fcmp` needs floating-point operands, not `{ty}`")),
    }
}

pub(crate) fn select(condition: &Type, value: &Type) -> Result<Type, String> {
    let shape_fits = condition.shape().is_none() || condition.shape() == value.shape();
    if *condition.scalar() == Type::Int(1) && shape_fits {
        Ok(value.clone())
    } else {
        Err(format!(
            "a condition of type `{condition}` cannot select a `{value}`"
        ))
    }
}

pub(crate) fn cast(op: CastOp, from: &Type, to: &Type) -> Result<(), String> {
    use Type::{Float, Int, Pointer};
    let scalars = (from.scalar(), to.scalar());
    let (is_valid, purpose) = match op {
        CastOp::Trunc => (
            matches!(scalars, (Int(a), Int(b)) if a > b),
            "an integer into a narrower one",
        ),
        CastOp::ZExt | CastOp::SExt => (
            matches!(scalars, (Int(a), Int(b)) if a < b),
            "an integer into a wider one",
        ),
        CastOp::FpTrunc => (
            matches!(scalars, (Float(a), Float(b)) if a.bits() > b.bits()),
            "a float into a narrower one",
        ),
        CastOp::FpExt => (
            matches!(scalars, (Float(a), Float(b)) if a.bits() < b.bits()),
            "a float into a wider one",
        ),
        CastOp::FpToUi | CastOp::FpToSi => (
            matches!(scalars, (Float(_), Int(_))),
            "a float into an integer",
        ),
        CastOp::UiToFp | CastOp::SiToFp => (
            matches!(scalars, (Int(_), Float(_))),
            "an integer into a float",
        ),
        CastOp::PtrToInt | CastOp::PtrToAddr => (
            matches!(scalars, (Pointer { .. }, Int(_))),
            "a pointer into an integer",
        ),
        CastOp::IntToPtr => (
            matches!(scalars, (Int(_), Pointer { .. })),
            "an integer into a pointer",
        ),
        CastOp::AddrSpaceCast => (
            (scalars.0.address_space().zip(scalars.1.address_space())).is_some_and(|(a, b)| a != b),
            "a pointer into one in another address space",
        ),
        CastOp::Bitcast => (
            is_bitcast(from, to),
            "a pointer into a pointer, or a number or vector into one of the same size",
        ),
    };
    if !is_valid {
        Err(format!("`{op}` turns {purpose}, not `{from}` into `{to}`"))
    } else if op != CastOp::Bitcast && from.shape() != to.shape() {
        Err(format!(
            "`{from}` and `{to}` differ in their number of elements"
        ))
    } else {
        Ok(())
    }
}

fn is_bitcast(from: &Type, to: &Type) -> bool {
    let shape = |ty: &Type| ty.shape().unwrap_or((1, false));
    match (from.scalar().address_space(), to.scalar().address_space()) {
        (None, None) => bit_size(from).is_some() && bit_size(from) == bit_size(to),
        (from_space, to_space) => from_space == to_space && shape(from) == shape(to),
    }
}

/// The bits in a number or a vector of numbers, and whether `vscale` multiplies them.
fn bit_size(ty: &Type) -> Option<(u64, bool)> {
    let element_bits = match ty.scalar() {
        Type::Int(bits) => *bits,
        Type::Float(kind) => kind.bits(),
        Type::Target(name) if &**name == "x86_mmx" => 64,
        Type::Target(name) if &**name == "x86_amx" => 8192,
        _ => return None,
    };
    let (length, scalable) = ty.shape().unwrap_or((1, false));
    Some((u64::from(element_bits) * u64::from(length), scalable))
}

/// Follows the indices of a `getelementptr` to find its type.
pub(crate) struct AddressWalk<'a> {
    module: &'a Module,
    /// What the address so far points at.
    current: &'a Type,
    at_first_index: bool,
    address_space: u32,
    /// Any vector operand makes the result a vector.
    shape: Option<(u32, bool)>,
}

impl<'a> AddressWalk<'a> {
    pub(crate) fn new(module: &'a Module, source: &'a Type, base: &Type) -> Result<Self, String> {
        expect_pointer_to(source, base.scalar())?;
        Ok(AddressWalk {
            module,
            current: source,
            at_first_index: true,
            address_space: base.scalar().address_space().unwrap_or_default(),
            shape: base.shape(),
        })
    }

    pub(crate) fn step(&mut self, ty: &Type, constant: Option<&Constant>) -> Result<(), String> {
        if !ty.scalar().is_int() {
            return Err(format!("an index must be an integer, not `{ty}`"));
        }
        if let Some(shape) = ty.shape()
            && self
                .shape
                .replace(shape)
                .is_some_and(|earlier| earlier != shape)
        {
            return Err("this vector's length differs from that of an earlier operand".to_owned());
        }
        // The first index steps over whole objects; only the later ones go inside.
        if !std::mem::take(&mut self.at_first_index) {
            self.current = self.member(constant)?;
        }
        Ok(())
    }

    fn member(&self, index: Option<&Constant>) -> Result<&'a Type, String> {
        let outer = self.current;
        if let Type::Array { element, .. } | Type::Vector { element, .. } = outer {
            return Ok(element);
        }
        if !outer.is_aggregate() {
            return Err(format!("there is nothing inside `{outer}` to index"));
        }
        let field = index
            .filter(|index| *index.ty.scalar() == Type::Int(32))
            .and_then(uniform_value);
        let field =
            field.ok_or_else(|| format!("an index into `{outer}` must be an `i32` constant"))?;
        self.module
            .member_type(outer, field)
            .ok_or_else(|| format!("`{outer}` has no field {field}"))
    }

    pub(crate) fn result(&self) -> Type {
        self.module
            .pointer_to(self.current, self.address_space)
            .with_shape(self.shape)
    }
}

/// The value of an integer, or of every lane of a vector.
fn uniform_value(constant: &Constant) -> Option<u64> {
    match &constant.kind {
        ConstantKind::Int(value) => u64::try_from(*value).ok(),
        ConstantKind::Zero => Some(0),
        ConstantKind::Splat(lane) => uniform_value(lane),
        ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
            uniform_value(lanes.first()?)
        }
        _ => None,
    }
}
