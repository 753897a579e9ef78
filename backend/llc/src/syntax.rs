//! The spelling of single lines of a log. Nothing here keeps state between lines.

pub(crate) mod heading;
pub(crate) mod instruction;
pub(crate) mod node;
pub(crate) mod text;
