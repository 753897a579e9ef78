//! The grammar.
//!
//! The text spells out the type of nearly every operand, so types are checked while it is read,
//! and an error points at the token at fault. The rules themselves are in `verify`.

mod attributes;
mod body;
mod constant;
mod expression;
mod flags;
mod function;
mod global;
mod intrinsics;
mod metadata;
mod module_flags;
mod named_types;
mod outline;
mod parser;
mod promises;
mod top_level;
mod types;

pub(crate) use body::body;
pub(crate) use outline::item_spans;
use parser::Parser;
pub(crate) use top_level::module;
