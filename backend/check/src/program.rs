//! A module as it lies in memory, for the interpreter and the simulator alike.

mod constant;
mod image;
mod ram;
mod types;

use dagdbg_trace::Name;
use smallvec::SmallVec;

use crate::word::Word;

pub use image::Addresses;
pub(crate) use image::{Code, Image, Placement};
pub(crate) use ram::{Byte, CHUNK, Ram};
pub(crate) use types::Types;

/// The scalars of a value, in order.
pub(crate) type Value = SmallVec<[Word; 1]>;

/// Why the interpreter did not come to the end of a function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stop {
    /// It has something whose meaning is not known here.
    Unknown(Name),
    /// It used up its steps.
    Endless,
    /// Its behaviour is undefined, because it does this.
    Undefined(&'static str),
    /// A call to an unknown function must not return.
    Exited,
}

impl Stop {
    pub(crate) fn unknown(what: impl std::fmt::Display) -> Self {
        Self::Unknown(what.to_string().into())
    }
}
