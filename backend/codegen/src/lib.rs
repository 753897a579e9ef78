//! A SelectionDAG compiler that records its work.
//!
//! It is a small, true model of LLVM's pipeline, from IR to assembly, for targets that are
//! described in TableGen and read at run time. It does no I/O and is deterministic. `pipeline.rs`
//! lists the stages; each has a module of its own.

mod asm;
mod build;
mod calls;
mod combine;
mod compiler;
mod context;
mod dag;
mod description;
mod emit;
mod expansion;
mod fault;
mod inline_asm;
mod int;
mod isel;
mod journal;
mod layout;
mod legalize;
mod legalize_types;
mod limits;
mod machine;
mod opcode;
mod passes;
mod pipeline;
mod recording;
mod regalloc;
mod rules;
mod schedule;
mod symbol;
mod target;
mod text;
mod types;

pub use compiler::{Compiler, Options};
pub use dagdbg_tablegen::{Error as TargetError, SourceFile};
pub use description::{
    TargetWarning, architecture_of_namespace, architecture_of_triple, builtin_file,
};
pub use target::{BuiltinTarget, Machine, Target, skeleton};
