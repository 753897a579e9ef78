//! From what a log says about one block to its DAG stages, with their steps and links.
//!
//! A [`BlockLog`] only collects. Nothing can be built before the block ends, because a log names
//! the ids of leaves long after it first prints them. Then [`build`] plays the logged rewrites on
//! a graph, and at each dump adds one step for whatever the log left out. So the stages are
//! exactly the dumps, and the steps between them are as fine as the log allows.

mod block_log;
mod building;
mod cycle;
mod event;
mod leaves;
mod live_graph;
mod rewrites;
mod schedule;
mod stage;
mod stages;
mod structure;

pub(crate) use block_log::BlockLog;
pub(crate) use event::{Attempt, Report, Role};
pub(crate) use stage::DagStage;
pub(crate) use stages::{BlockStage, build};
