//! Variables, functions and aliases.

use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::keyword::keyword_enum;
use crate::text::{Span, Token};
use crate::{Attributes, CallingConvention, Constant, FunctionType, Name, Type};

/// Identifies a variable, a function or an alias in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(pub(crate) u32);

impl GlobalId {
    /// An index below [`Module::global_count`](crate::Module::global_count).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Identifies a declared or defined function in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub(crate) u32);

impl FunctionId {
    /// The function's position among the module's functions, declared ones included.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What variables, functions and aliases have in common.
///
/// It displays as an operand in LLVM's dumps: `ptr @report`, or `i32 (i32)* @report`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its name, without the `@`.
    pub name: Name,
    /// The line that it starts on, counted from 1.
    pub line: u32,
    /// The type of what it holds; a function type for a function.
    pub value_type: Type,
    /// The type of its address.
    pub pointer_type: Type,
    /// How the linker treats it.
    pub linkage: Linkage,
    /// Who can see it.
    pub visibility: Visibility,
    /// Whether it is marked `dso_local`.
    pub dso_local: bool,
    /// Whether its address is of no significance: `unnamed_addr`.
    pub unnamed_addr: bool,
    /// Its model, if each thread has its own.
    pub thread_local: Option<TlsModel>,
    /// Its section, if one is written.
    pub section: Option<String>,
    /// The name of its comdat, if it has one.
    pub comdat: Option<Name>,
    /// Its alignment in bytes, if one is written.
    pub align: Option<u64>,
    /// What it is.
    pub kind: GlobalKind,
}

impl fmt::Display for Global {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} @{}", self.pointer_type, self.name)
    }
}

/// What a [`Global`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// A variable.
    Variable(Variable),
    /// A declared or defined function.
    Function(FunctionId),
    /// Another name for this address.
    Alias(Constant),
    /// A function that this resolver picks when the program is loaded.
    IFunc(Constant),
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Whether it is `constant` rather than `global`.
    pub constant: bool,
    /// Its first value; `None` if it is defined elsewhere.
    pub initializer: Option<Constant>,
}

keyword_enum! {
    /// How the linker treats a global.
    pub enum Linkage {
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

keyword_enum! {
    /// Who can see a global from outside its shared object.
    pub enum Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keyword_enum! {
    /// How a thread-local variable is found. A bare `thread_local` is the general model.
    pub enum TlsModel {
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

/// A function's header. Its linkage, section and alignment are in its [`Global`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The function as a global.
    pub global: GlobalId,
    /// Its name, without the `@`.
    pub name: Name,
    /// The line of its `define` or `declare`, counted from 1.
    pub line: u32,
    /// Its convention.
    pub convention: CallingConvention,
    /// Its return type, its parameters' types, and whether it takes more.
    pub ty: Arc<FunctionType>,
    /// The result's attributes.
    pub return_attributes: Attributes,
    /// The fixed parameters.
    pub parameters: Vec<Parameter>,
    /// The routine that reads its exception table for the unwinder.
    pub personality: Option<Constant>,
    pub(crate) attributes: Vec<Arc<AttributeGroup>>,
    pub(crate) source: Span,
    /// The body's opening brace.
    pub(crate) body_start: Option<Token>,
    /// The labels that `blockaddress` constants name, and where they do.
    pub(crate) taken_labels: Vec<(Name, Span)>,
}

/// Function attributes, as keys and values. One that has no value has an empty one here.
pub(crate) type AttributeGroup = Vec<(SmolStr, SmolStr)>;

impl Function {
    /// Whether it has a body.
    pub fn is_definition(&self) -> bool {
        self.body_start.is_some()
    }

    /// Whether it is an intrinsic that the text calls but does not declare.
    pub(crate) fn is_implicit(&self) -> bool {
        self.source.range().is_empty()
    }

    /// The labels of its blocks that a `blockaddress` names, once for each mention.
    pub fn taken_label_names(&self) -> impl Iterator<Item = &Name> {
        self.taken_labels.iter().map(|(name, _)| name)
    }

    /// The value of a function attribute such as `"interrupt"="2"`. That of one without a
    /// value, such as `noreturn` or `optsize`, is empty. `prefix` and `prologue`
    /// count as attributes, with their constant's text as the value.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        let mut attributes = self.attributes.iter().flat_map(|group| group.iter());
        let (_, value) = attributes.rfind(|(name, _)| name == key)?;
        Some(value)
    }

    /// Its `target-features`, such as `+m,-c`.
    pub fn target_features(&self) -> Option<&str> {
        self.attribute("target-features")
    }
}

/// A fixed parameter of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, or the number that it has without one.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Its attributes.
    pub attributes: Attributes,
}
