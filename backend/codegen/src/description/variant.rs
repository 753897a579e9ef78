//! Which of an architecture's ABIs a function is compiled for.
//!
//! The IR says so in its module flags and its features. The backend implements one ABI for each
//! target, and code that another would do differently fails, since it would not link rightly.

use dagdbg_ir::{Function, Module};

use crate::description::{Description, PhysReg};

/// How the ABI that a function asks for differs from the target's own.
#[derive(Debug, Default)]
pub(crate) struct Variant {
    /// Switches that apply before those of the function's `target-features`.
    pub(crate) implied_features: &'static str,
    /// Something that no function can be compiled with, as a noun phrase.
    pub(crate) obstacle: Option<String>,
    /// Floats of up to this many bits are passed in registers of their own.
    pub(crate) float_register_bits: u32,
    pub(crate) has_vector_registers: bool,
    /// Whether addresses must be formed relative to the program counter.
    pub(crate) has_relative_addresses: bool,
    /// The registers that the program keeps for itself.
    pub(crate) reserved: Vec<PhysReg>,
}

/// Everything that has a say in it.
pub(crate) struct Request<'a> {
    pub(crate) module: &'a Module,
    pub(crate) function: &'a Function,
    /// As for `-mattr`.
    pub(crate) overrides: &'a str,
}

impl Request<'_> {
    /// The switches such as `+m`, the one that counts last.
    pub(crate) fn switches(&self) -> impl DoubleEndedIterator<Item = &str> {
        let own = self.function.target_features().unwrap_or_default();
        own.split(',')
            .chain(self.overrides.split(','))
            .map(str::trim)
    }

    pub(crate) fn has_feature(&self, name: &str) -> bool {
        let mut switches = self.switches();
        let last = switches.rfind(|switch| switch.trim_start_matches(['+', '-']) == name);
        last.is_some_and(|switch| !switch.starts_with('-'))
    }

    /// The flags and features of another architecture's IR mean nothing to this target.
    pub(crate) fn variant(&self, target: &Description) -> Variant {
        match target.suits(self.module.triple().unwrap_or_default()) {
            true => target.hooks.variant(self, target),
            false => Variant::default(),
        }
    }
}
