//! From a log's dumps of machine code to stages.
//!
//! A dump gives instructions no names, so all that connects two dumps is inferred: an instruction
//! keeps its id where the text lines up, and what vanished is linked to what took its place.

mod alignment;
mod allocator_log;
mod assembly;
mod attribution;
mod causes;
mod changes;
mod dataflow;
mod dump;
mod emission;
mod homes;
mod pass;
mod passes;
mod scheduler_log;

pub(crate) use assembly::assembly_stage;
pub(crate) use causes::{Made, Newcomer, Rewrite};
pub(crate) use dump::lone_instruction;
pub(crate) use emission::Selected;
pub(crate) use pass::Pass;
pub(crate) use passes::Passes;
