//! What a trace says about its target, as far as running its nodes needs it.

use std::sync::LazyLock;

use dagdbg_trace::{
    Architecture, ByteOrder, FunctionTrace, NodeMeaning, ResultType, Semantics, Term, ValueType,
};
use rustc_hash::FxHashMap;

/// Wider values would only make a damaged file slow.
const MAX_WIDTH: u32 = 1 << 14;

static UNKNOWN: LazyLock<Architecture> = LazyLock::new(Architecture::default);

pub(crate) struct Dialect<'t> {
    trace: &'t FunctionTrace,
    instructions: FxHashMap<&'t str, &'t Semantics>,
    nodes: FxHashMap<&'t str, Vec<&'t NodeMeaning>>,
    pub(crate) architecture: &'t Architecture,
}

impl<'t> Dialect<'t> {
    pub(crate) fn of(trace: &'t FunctionTrace) -> Self {
        let instructions = trace.target.instructions.iter();
        let instructions = instructions.filter_map(|it| Some((&*it.name, it.semantics.as_ref()?)));
        let architecture = trace.target.architecture.as_deref().unwrap_or(&UNKNOWN);
        let mut nodes = FxHashMap::<_, Vec<_>>::default();
        // A meaning that names a target's node might never end.
        for node in architecture
            .nodes
            .iter()
            .filter(|it| !it.meaning.has_target_node())
        {
            nodes.entry(&*node.opcode).or_default().push(node);
        }
        Self {
            trace,
            instructions: instructions.collect(),
            nodes,
            architecture,
        }
    }

    pub(crate) fn knows_instructions(&self) -> bool {
        !self.instructions.is_empty()
    }

    pub(crate) fn semantics(&self, instruction: &str) -> Option<&'t Semantics> {
        self.instructions.get(instruction).copied()
    }

    pub(crate) fn is_zero_register(&self, name: &str) -> bool {
        let mut known = self.trace.target.zero_registers.iter().flatten();
        known.any(|register| register == name)
    }

    /// What a target's own node does when it has so many operands. The first meaning that fits
    /// counts.
    pub(crate) fn meaning(&self, opcode: &str, operands: usize) -> Option<&'t Term> {
        let mut nodes = self.nodes.get(opcode)?.iter();
        let node = nodes.find(|it| it.operands.is_none_or(|count| count as usize == operands))?;
        Some(&node.meaning)
    }

    pub(crate) fn allows_fast_math(&self) -> bool {
        self.trace.target.allows_fast_math
    }

    /// The order of bytes and of a vector's elements. If it is not known, nothing may depend on it.
    pub(crate) fn order(&self) -> ByteOrder {
        self.architecture.byte_order.unwrap_or(ByteOrder::Little)
    }
}

/// The width of a type that is one word.
pub(crate) fn width_of(ty: ValueType) -> Option<u32> {
    let width = u32::try_from(ty.size_in_bits()?).ok()?;
    ((1..=MAX_WIDTH).contains(&width) && !ty.is_scalable_vector()).then_some(width)
}

pub(crate) fn width_of_result(ty: &ResultType) -> Option<u32> {
    match ty {
        ResultType::Known(ty) => width_of(*ty),
        ResultType::Unknown(_) => None,
    }
}
