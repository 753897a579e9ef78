//! What a trace says about its target, as far as running its nodes needs it.

use dagdbg_trace::{
    FunctionTrace, Name, OpcodeKind, ResultType, Semantics, StageName, State, ValueType,
};
use rustc_hash::FxHashMap;

/// Wider values would only make a damaged file slow.
const MAX_WIDTH: u32 = 1 << 14;

/// How the names of LLVM's little-endian targets start, and the prefixes of their nodes.
const LITTLE_ENDIAN: [&str; 13] = [
    "x86",
    "i386",
    "i686",
    "riscv",
    "myriscv",
    "msp430",
    "aarch64",
    "arm",
    "thumb",
    "wasm",
    "avr",
    "mipsel",
    "loongarch",
];

pub(crate) struct Dialect<'t> {
    trace: &'t FunctionTrace,
    instructions: FxHashMap<&'t str, &'t Semantics>,
    pub(crate) is_little_endian: bool,
}

impl<'t> Dialect<'t> {
    pub(crate) fn of(trace: &'t FunctionTrace) -> Self {
        let instructions = trace.target.instructions.iter();
        let instructions = instructions.filter_map(|it| Some((&*it.name, it.semantics.as_ref()?)));
        Self {
            trace,
            instructions: instructions.collect(),
            is_little_endian: is_little_endian(trace),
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

    /// Whether a target node with this prefix means what it does for RISC-V and MSP430. Any
    /// description borrows their hooks, but LLVM's other targets use the names in other ways.
    pub(crate) fn is_familiar(&self, prefix: &str) -> bool {
        self.is_described() || matches!(prefix, "RISCVISD" | "MSP430ISD")
    }

    pub(crate) fn is_described(&self) -> bool {
        !self.trace.target.instructions.is_empty()
    }

    /// The number that a dump has rounded to `printed`. Only the IR has all of its digits.
    pub(crate) fn float_constant(&self, printed: &str) -> Option<f64> {
        let rounded: f64 = printed.parse().ok()?;
        if rounded == 0.0 || rounded.is_infinite() {
            return Some(rounded);
        }
        let lines = self.trace.ir()?.lines.iter();
        let words = lines.flat_map(|line| line.split([' ', ',', ')', '>', ']']));
        let numbers = words.filter_map(float_literal);
        let mut alike = numbers.filter(|number| ((number - rounded) / rounded).abs() < 1e-6);
        let first = alike.next()?;
        alike.all(|other| other == first).then_some(first)
    }
}

fn float_literal(word: &str) -> Option<f64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
        None => word.parse().ok().filter(|_| word.contains('.')),
    }
}

fn is_little_endian(trace: &FunctionTrace) -> bool {
    let is_known = |name: &str| {
        let name = name.to_lowercase();
        let architecture = name.split('-').next().unwrap_or_default();
        let is_big = architecture.contains("eb") || architecture.ends_with("_be");
        !is_big && LITTLE_ENDIAN.iter().any(|it| architecture.starts_with(it))
    };
    match &trace.target.name {
        _ if !trace.target.instructions.is_empty() => true,
        name if name.is_empty() => first_target_node(trace).is_some_and(|node| is_known(node)),
        name => is_known(name),
    }
}

/// A log does not name its target.
fn first_target_node(trace: &FunctionTrace) -> Option<&Name> {
    let State::Dags(dags) = &trace.stage(&StageName::BUILD)?.state else {
        return None;
    };
    let mut nodes = dags.iter().flat_map(|state| state.graph.nodes());
    Some(&nodes.find(|node| node.kind == OpcodeKind::Target)?.opcode)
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
