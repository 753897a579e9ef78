//! From a log's dumps of machine code to stages.
//!
//! A dump gives instructions no names, so all that connects two dumps is inferred: an instruction
//! keeps its id where the text lines up, and what vanished is linked to what took its place.

mod alignment;
mod assembly;
mod causes;
mod changes;
mod dataflow;
mod dump;
mod emission;
mod pass;
mod passes;

pub(crate) use assembly::assembly_stage;
pub(crate) use causes::{Made, Newcomer, Rewrite};
pub(crate) use dump::lone_instruction;
pub(crate) use emission::Selected;
pub(crate) use pass::Pass;
pub(crate) use passes::Passes;
