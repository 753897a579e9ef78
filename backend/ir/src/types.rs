//! The types of the IR.

use std::fmt;
use std::sync::Arc;

use crate::Name;
use crate::keyword::keyword_enum;

/// A type. It is cheap to clone, and displays as LLVM prints it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point number.
    Float(FloatKind),
    /// `ptr`, or `i8*` before LLVM 15.
    Pointer {
        /// What a typed pointer points at; `None` for `ptr`.
        pointee: Option<Arc<Type>>,
        /// The address space, usually 0.
        address_space: u32,
    },
    /// `[4 x i8]`
    Array {
        /// The number of elements.
        length: u64,
        /// The type of each.
        element: Arc<Type>,
    },
    /// `<4 x i8>` or `<vscale x 4 x i8>`
    Vector {
        /// The number of elements; the least number, if the vector is scalable.
        length: u32,
        /// Whether the length is multiplied by `vscale`.
        scalable: bool,
        /// The type of each element.
        element: Arc<Type>,
    },
    /// A literal struct, `{ i32, i8 }`.
    Struct(Arc<StructType>),
    /// A named struct, `%struct.S`. See [`Module::struct_type`](crate::Module::struct_type).
    Named(Arc<NamedType>),
    /// `i32 (ptr, ...)`
    Function(Arc<FunctionType>),
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// A type that only one target knows, such as `x86_amx` or `target("name")`, as it prints.
    Target(Arc<str>),
}

keyword_enum! {
    /// A floating-point format.
    pub enum FloatKind {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X86Fp80 = "x86_fp80",
        Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    /// The width of the format.
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }
}

/// The fields of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// The fields' types, in order.
    pub fields: Vec<Type>,
    /// Whether the struct has no padding: `<{ i8, i32 }>`.
    pub packed: bool,
}

/// Identifies a named struct in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(pub(crate) u32);

/// A reference to a named struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedType {
    /// Which struct it is.
    pub id: StructId,
    /// Its name, without the `%`.
    pub name: Name,
}

/// What a function takes and returns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The result's type, which may be `void`.
    pub return_type: Type,
    /// The fixed parameters' types.
    pub parameters: Vec<Type>,
    /// Whether the parameters end in `...`.
    pub varargs: bool,
}

impl Type {
    /// A vector's element type; any other type is its own.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Vector { element, .. } => element,
            other => other,
        }
    }

    /// The width of an integer type.
    pub fn int_bits(&self) -> Option<u32> {
        match self {
            Type::Int(bits) => Some(*bits),
            _ => None,
        }
    }

    /// Whether this is a scalar integer type.
    pub fn is_int(&self) -> bool {
        matches!(self, Type::Int(_))
    }

    /// Whether this is a scalar floating-point type.
    pub fn is_float(&self) -> bool {
        matches!(self, Type::Float(_))
    }

    /// Whether this is a scalar pointer type.
    pub fn is_pointer(&self) -> bool {
        matches!(self, Type::Pointer { .. })
    }

    /// Whether this is an array or a struct.
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array { .. } | Type::Struct(_) | Type::Named(_))
    }

    /// The length of a vector, and whether it is scalable.
    pub(crate) fn shape(&self) -> Option<(u32, bool)> {
        match self {
            Type::Vector {
                length, scalable, ..
            } => Some((*length, *scalable)),
            _ => None,
        }
    }

    /// A vector of this type with the given shape, or else this type.
    pub(crate) fn with_shape(self, shape: Option<(u32, bool)>) -> Type {
        match shape {
            Some((length, scalable)) => Type::Vector {
                length,
                scalable,
                element: Arc::new(self),
            },
            None => self,
        }
    }

    /// The address space of a pointer.
    pub(crate) fn address_space(&self) -> Option<u32> {
        match self {
            Type::Pointer { address_space, .. } => Some(*address_space),
            _ => None,
        }
    }

    /// What a typed pointer points at.
    pub fn pointee(&self) -> Option<&Type> {
        match self {
            Type::Pointer { pointee, .. } => pointee.as_deref(),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(kind) => kind.fmt(f),
            Type::Pointer {
                pointee,
                address_space,
            } => match (pointee, address_space) {
                (None, 0) => f.write_str("ptr"),
                (None, space) => write!(f, "ptr addrspace({space})"),
                (Some(pointee), 0) => write!(f, "{pointee}*"),
                (Some(pointee), space) => write!(f, "{pointee} addrspace({space})*"),
            },
            Type::Array { length, element } => write!(f, "[{length} x {element}]"),
            Type::Vector {
                length,
                scalable,
                element,
            } => {
                let scale = if *scalable { "vscale x " } else { "" };
                write!(f, "<{scale}{length} x {element}>")
            }
            Type::Struct(fields) => fields.fmt(f),
            Type::Named(named) => write!(f, "%{}", named.name),
            Type::Function(function) => function.fmt(f),
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Token => f.write_str("token"),
            Type::Target(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for StructType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.packed {
            ("<{", "}>")
        } else {
            ("{", "}")
        };
        if self.fields.is_empty() {
            return write!(f, "{open}{close}");
        }
        write!(f, "{open} ")?;
        write_list(f, &self.fields)?;
        write!(f, " {close}")
    }
}

impl fmt::Display for FunctionType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.return_type)?;
        write_list(f, &self.parameters)?;
        f.write_str(match (self.varargs, self.parameters.is_empty()) {
            (false, _) => ")",
            (true, true) => "...)",
            (true, false) => ", ...)",
        })
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, types: &[Type]) -> fmt::Result {
    for (index, ty) in types.iter().enumerate() {
        let separator = if index == 0 { "" } else { ", " };
        write!(f, "{separator}{ty}")?;
    }
    Ok(())
}
