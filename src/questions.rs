//! Plain functions from traces to answers, for the debugger and the commands alike.

pub(crate) mod allocation;
pub(crate) mod analysis;
pub(crate) mod comparison;
pub(crate) mod demangle;
pub(crate) mod flow;
pub(crate) mod frame;
pub(crate) mod lineage;
pub(crate) mod maker;
pub(crate) mod notation;
pub(crate) mod ranges;
pub(crate) mod replay;
pub(crate) mod search;
pub(crate) mod source;
pub(crate) mod spill;
pub(crate) mod step;
pub(crate) mod step_list;
pub(crate) mod story;
pub(crate) mod syntax;
pub(crate) mod view;
pub(crate) mod why;
