//! A reader for LLVM's textual IR, as LLVM 10 to 22 write it.
//!
//! [`Module::parse`] reads the top level and skips function bodies. [`Module::body`] reads and
//! verifies one body on demand, so whoever holds a [`Body`] may assume that it is well typed and
//! in SSA form. Debug records are dropped, and so is metadata, but for its [`Promises`].
//! [`DebugInfo`] reads the source locations by themselves.
//!
//! ```
//! use dagdbg_ir::{BlockId, Module};
//!
//! let module = Module::parse("define i8 @same(i8 %x) { ret i8 %x }".into())?;
//! let body = module.body(module.find_function("same").unwrap())?;
//! assert_eq!(body.block(BlockId::ENTRY).terminator().kind.opcode(), "ret");
//! # Ok::<(), dagdbg_ir::Error>(())
//! ```
//!
//! Three rules are left to the caller: that an intrinsic is declared with the signature that
//! LLVM gives it, that a `ret` follows a `musttail` call, and that only unwinding reaches an
//! exception pad.

mod attributes;
mod body;
mod call;
mod constant;
mod debug_info;
mod error;
mod global;
mod instruction;
mod keyword;
mod layout;
mod limits;
mod module;
mod name;
mod operator;
mod parse;
mod promises;
mod spelling;
mod text;
mod types;
mod verify;

pub use attributes::{Attributes, CallingConvention};
pub use body::{Block, BlockId, Body, Operand, Value, ValueId};
pub use call::{Argument, Call, Callee, InlineAsm, TailKind};
pub use constant::{Constant, ConstantExpr, ConstantKind};
pub use debug_info::{DebugFile, DebugInfo, DebugPlace};
pub use error::Error;
pub use global::{
    Function, FunctionId, Global, GlobalId, GlobalKind, Linkage, Parameter, TlsModel, Variable,
    Visibility,
};
pub use instruction::{Access, Instruction, InstructionKind};
pub use layout::{DataLayout, StructLayout};
pub use module::Module;
pub use name::{Name, quote_name};
pub use operator::{AtomicOp, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Ordering};
pub use promises::Promises;
pub use spelling::{Mention, Spelling, tokens};
pub use text::Kind as TokenKind;
pub use types::{FloatKind, FunctionType, NamedType, StructId, StructType, Type};
