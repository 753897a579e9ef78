//! The passes over machine code, but for register allocation.

pub(crate) mod branch_relaxation;
pub(crate) mod delay_slots;
pub(crate) mod finalize_isel;
pub(crate) mod phi_elimination;
pub(crate) mod post_ra_pseudos;
pub(crate) mod prolog_epilog;
pub(crate) mod two_address;
