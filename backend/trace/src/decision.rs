//! What a register allocator decided about one virtual register.

use std::fmt;

use crate::Name;

/// One decision of a register allocator.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The number of the virtual register.
    pub register: u32,
    /// How dear it is to spill.
    pub weight: Weight,
    /// What was done with it.
    pub fate: Fate,
    /// The virtual registers that were made to stand for parts of its range.
    pub offspring: Vec<u32>,
    /// For each physical register that it could not have, a value that was there.
    pub rivals: Vec<Rival>,
}

/// What an allocator does with a virtual register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It gets this physical register.
    Assigned(Name),
    /// It loses its physical register to another virtual one.
    Evicted {
        /// The register that it had.
        home: Name,
        /// The number of the one that takes it.
        by: u32,
    },
    /// Its offspring take its place.
    Split,
    /// It lives in the stack object with this frame index.
    Spilled(i32),
    /// It is computed again for each use.
    Rematerialized,
}

/// A value that has a physical register while another one is live.
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    /// The number of its virtual register.
    pub register: u32,
    /// Its physical register.
    pub home: Name,
    /// How dear it is to spill.
    pub weight: Weight,
}

/// What spilling a value costs, for the length of its range. A heavier value may evict a lighter
/// one. It is infinite for a value that cannot be spilled.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Weight(pub f32);

impl Decision {
    /// A decision without offspring or rivals.
    pub fn new(register: u32, weight: Weight, fate: Fate) -> Self {
        Self {
            register,
            weight,
            fate,
            offspring: Vec::new(),
            rivals: Vec::new(),
        }
    }
}

/// Two digits that are not zero are enough to compare weights.
impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            f32::INFINITY => f.write_str("∞"),
            weight if weight > 0.0 => {
                let decimals = (1.0 - weight.log10().floor()).max(0.0) as usize;
                write!(f, "{weight:.decimals$}")
            }
            _ => f.write_str("0"),
        }
    }
}
