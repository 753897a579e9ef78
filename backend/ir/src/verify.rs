//! The rules that well-formed IR obeys.
//!
//! A rule about types returns only a message: the parser, which calls it, knows the place.

mod aliases;
mod assembly;
mod dominators;
mod extent;
mod flow;
mod typing;

pub(crate) use aliases::find_alias_cycle;
pub(crate) use assembly::constraints;
pub(crate) use extent::{Extent, measure_structs};
pub(crate) use flow::{PhiSite, Use, check_flow};
pub(crate) use typing::{
    AddressWalk, binary, cast, expect_pointer_to, expect_type, fcmp, icmp, passing, select,
};
