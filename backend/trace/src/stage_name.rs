//! The names of stages. Scripts are written against them, so they never change.

use std::borrow::Cow;
use std::fmt;

/// A stage's name, as `--stage` takes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageName(Cow<'static, str>);

#[expect(missing_docs, reason = "each constant is the stage that it spells")]
impl StageName {
    pub const IR: Self = Self::fixed("ir");
    pub const BUILD: Self = Self::fixed("build");
    pub const COMBINE1: Self = Self::fixed("combine1");
    pub const LEGALIZE_TYPES: Self = Self::fixed("legalize-types");
    pub const COMBINE_LT: Self = Self::fixed("combine-lt");
    pub const LEGALIZE: Self = Self::fixed("legalize");
    pub const COMBINE2: Self = Self::fixed("combine2");
    pub const ISEL: Self = Self::fixed("isel");
    pub const SCHED: Self = Self::fixed("sched");
    pub const EMIT: Self = Self::fixed("emit");
    pub const FINALIZE_ISEL: Self = Self::fixed("finalize-isel");
    pub const PHI_ELIMINATION: Self = Self::fixed("phi-node-elimination");
    pub const TWO_ADDRESS: Self = Self::fixed("twoaddressinstruction");
    pub const REGALLOC: Self = Self::fixed("regalloc");
    pub const PROLOG_EPILOG: Self = Self::fixed("prologepilog");
    pub const POST_RA_PSEUDOS: Self = Self::fixed("postrapseudos");
    pub const BRANCH_RELAXATION: Self = Self::fixed("branch-relaxation");
    pub const ASM: Self = Self::fixed("asm");

    pub const DELAY_SLOTS: Self = Self::fixed("delay-slot-filler");
    pub const ISEL_INPUT: Self = Self::fixed("isel-input");
    pub const LEGALIZE_VECTORS: Self = Self::fixed("legalize-vectors");
    pub const LEGALIZE_TYPES2: Self = Self::fixed("legalize-types2");
    pub const COMBINE_LV: Self = Self::fixed("combine-lv");
}

impl StageName {
    /// The stages that every backend has, in order. A producer may add its own between them.
    pub const STANDARD: [Self; 18] = [
        Self::IR,
        Self::BUILD,
        Self::COMBINE1,
        Self::LEGALIZE_TYPES,
        Self::COMBINE_LT,
        Self::LEGALIZE,
        Self::COMBINE2,
        Self::ISEL,
        Self::SCHED,
        Self::EMIT,
        Self::FINALIZE_ISEL,
        Self::PHI_ELIMINATION,
        Self::TWO_ADDRESS,
        Self::REGALLOC,
        Self::PROLOG_EPILOG,
        Self::POST_RA_PSEUDOS,
        Self::BRANCH_RELAXATION,
        Self::ASM,
    ];

    /// The stages that LLVM runs only on blocks whose vectors need them.
    pub const VECTOR_STAGES: [Self; 3] = [
        Self::LEGALIZE_VECTORS,
        Self::LEGALIZE_TYPES2,
        Self::COMBINE_LV,
    ];

    const fn fixed(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    /// A stage of any name.
    pub fn new(name: &str) -> Self {
        Self(Cow::Owned(name.to_owned()))
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The title that LLVM's debug output gives this stage, or the stage's own name.
    pub fn title(&self) -> &str {
        match self.as_str() {
            "build" => "Initial selection DAG",
            "combine1" => "Optimized lowered selection DAG",
            "legalize-types" => "Type-legalized selection DAG",
            "combine-lt" => "Optimized type-legalized selection DAG",
            "legalize" => "Legalized selection DAG",
            "combine2" => "Optimized legalized selection DAG",
            "isel" => "Selected selection DAG",
            "sched" => "Final schedule",
            "emit" => "MachineFunction at end of ISel",
            "finalize-isel" => "Finalize ISel and expand pseudo-instructions",
            "phi-node-elimination" => "Eliminate PHI nodes for register allocation",
            "twoaddressinstruction" => "Two-Address instruction pass",
            "regalloc" => "Register Allocation",
            "prologepilog" => "Prologue/Epilogue Insertion & Frame Finalization",
            "postrapseudos" => "Post-RA pseudo instruction expansion pass",
            "branch-relaxation" => "Branch relaxation pass",
            "delay-slot-filler" => "Delay slot filler",
            name => name,
        }
    }
}

impl fmt::Display for StageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
