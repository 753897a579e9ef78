//! Bounds on one function, which keep a small file from taking all the machine's time and memory.
//!
//! A step makes, removes or decides about a node, a register or an instruction, so they bound the
//! steps too.

use crate::fault::{Fault, Result};

pub(crate) struct Limit {
    most: usize,
    /// What is counted.
    things: &'static str,
}

/// Over all blocks and stages.
pub(crate) const NODES: Limit = Limit {
    most: 5_000_000,
    things: "nodes",
};

/// A trace keeps every version of every node, and so takes about 2 kB for each.
pub(crate) const RECORDED_NODES: Limit = Limit {
    most: 2_000_000,
    things: "nodes to record",
};

pub(crate) const REGISTERS: Limit = Limit {
    most: 5_000_000,
    things: "virtual registers between its blocks",
};

pub(crate) const PHI_INPUTS: Limit = Limit {
    most: 2_000_000,
    things: "inputs to its PHIs",
};

/// Each register counts once for each block that it outlives.
pub(crate) const LIVE_OUTS: Limit = Limit {
    most: 20_000_000,
    things: "live values at the ends of its blocks",
};

impl Limit {
    pub(crate) fn check(&self, count: usize) -> Result<()> {
        let Self { most, things } = self;
        match count <= *most {
            true => Ok(()),
            false => Err(Fault::unsupported(format_args!(
                "a function with over {} million {things}",
                most / 1_000_000
            ))),
        }
    }
}
