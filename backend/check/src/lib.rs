//! Runs IR, DAGs and machine code, with an arithmetic that it shares with no compiler.
//!
//! [`Reference`] says what a function's IR does on inputs that it chooses, and [`Simulator`] runs
//! machine code against that. [`Checker`] looks for the first step that changes what a block's DAG
//! does, and [`Values`] gives the value of each node on one input.
//!
//! A [`Word`] holds the bits of one lawful run, in which whatever is undefined has been filled with
//! noise, and also a mask of the bits that might have been otherwise. A step is wrong if the run
//! after it differs in a bit that the DAG before it defines. The mask may be too wide, which can
//! hide a fault but never raises an alarm.

mod arithmetic;
mod behaviour;
mod blame;
mod chain;
mod checker;
mod column;
mod condition;
mod dialect;
mod evaluator;
mod execution;
mod float;
mod inputs;
mod interpreter;
mod judgement;
mod libcall;
mod live_graph;
mod memory;
mod narrow;
mod operation;
mod plan;
mod program;
mod reference;
mod simulator;
mod stores;
mod survey;
mod suspects;
mod tally;
pub mod trial;
mod values;
mod word;
mod world;

pub use behaviour::Difference;
pub use checker::{Checker, Finding, Verdict};
pub use execution::{Execution, Place, Turn, Write};
pub use inputs::{Input, Inputs, InputsError};
pub use judgement::{Judgement, Miscompile};
pub use program::Addresses;
pub use reference::Reference;
pub use simulator::{Cause, Crash, Outcome, Run, Simulator};
pub use tally::Tally;
pub use values::{Split, Values};
pub use word::Word;
