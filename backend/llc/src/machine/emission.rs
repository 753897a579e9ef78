//! Finds the instruction that each selected node was emitted as.

use std::collections::VecDeque;

use dagdbg_trace::{
    BlockNumber, Certainty, DagState, Detail, Graph, Instruction, IrLine, Item, MachineOperand,
    Node, OpcodeKind, Origin, Register,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dump::Dump;

/// The line that has a function's arguments.
const ARGUMENT: Origin = Origin {
    line: IrLine(0),
    certainty: Certainty::Inferred,
};

/// A block's last DAG.
pub(crate) struct Selected<'a> {
    pub(crate) block: BlockNumber,
    pub(crate) state: &'a DagState,
}

/// Says that a node became the instruction at a position in the function.
pub(super) struct Emitted {
    pub(super) node: Item,
    pub(super) position: usize,
    /// The node's origin, unless the instruction was there for another node's sake.
    pub(super) origin: Option<Origin>,
}

/// The instructions at the positions that are `taken` come from FastISel.
pub(super) fn find(
    selected: &[Selected<'_>],
    dump: &Dump,
    taken: &FxHashSet<usize>,
) -> Vec<Emitted> {
    let mut code = Code::new(dump, taken);
    let mut emitted = Vec::new();
    for Selected { block, state } in selected {
        let mut nodes = emission_order(state);
        // The copies go last, so that they take only what no instruction node claims.
        nodes.sort_by_key(|node| node.kind != OpcodeKind::Machine);
        for node in nodes {
            let own = code.claim(*block, node, &state.graph);
            let position = own.or_else(|| code.definition(register(node, &state.graph)?));
            emitted.extend(position.map(|position| Emitted {
                node: Item::Node(state.dag, node.id),
                position,
                origin: match own {
                    Some(_) => origin(node, &state.graph),
                    None if code.arrivals.contains(&position) && block.0 == 0 => Some(ARGUMENT),
                    None => None,
                },
            }));
        }
    }
    emitted
}

/// A constant has no IR instruction of its own, so the code that makes it counts to its user's.
fn origin(node: &Node, graph: &Graph) -> Option<Origin> {
    let mut users = graph
        .uses(node.id)
        .iter()
        .filter_map(|used| graph.node(used.user));
    node.origin.or_else(|| users.find_map(|user| user.origin))
}

/// Without a schedule, the order of the IR is the best guess.
fn emission_order(state: &DagState) -> Vec<&Node> {
    let Some(schedule) = &state.schedule else {
        let mut nodes: Vec<_> = state.graph.nodes().iter().map(|node| &**node).collect();
        nodes.sort_by_key(|node| node.origin.map(|origin| origin.line));
        return nodes;
    };
    let ids = schedule.units.iter().flat_map(|unit| &unit.nodes);
    ids.filter_map(|id| Some(&**state.graph.node(*id)?))
        .collect()
}

/// What a node asks of its instruction.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Opcode(&'a str),
    CopyTo(Register),
    CopyFrom(Register),
}

struct Code<'a> {
    /// The instructions of each block that no node has claimed, in order.
    unclaimed: FxHashMap<(BlockNumber, Key<'a>), VecDeque<usize>>,
    definitions: FxHashMap<&'a Register, usize>,
    /// The copies out of the registers that a block is entered with. LLVM adds them without a node.
    arrivals: FxHashSet<usize>,
}

impl<'a> Code<'a> {
    fn new(dump: &'a Dump, taken: &FxHashSet<usize>) -> Self {
        let mut code = Self {
            unclaimed: FxHashMap::default(),
            definitions: FxHashMap::default(),
            arrivals: FxHashSet::default(),
        };
        let mut positions = 0..;
        for (header, instructions) in &dump.blocks {
            let mut arriving = FxHashSet::from_iter(&header.live_ins);
            for (instruction, position) in instructions.iter().zip(&mut positions) {
                if let Some(register) = saves_arrival(instruction, &mut arriving) {
                    code.definitions.insert(register, position);
                    code.arrivals.insert(position);
                } else if !taken.contains(&position) {
                    code.add(header.number, instruction, position);
                }
            }
        }
        code
    }

    fn add(&mut self, block: BlockNumber, instruction: &'a Instruction, position: usize) {
        let mut offer = |key| {
            self.unclaimed
                .entry((block, key))
                .or_default()
                .push_back(position)
        };
        let is_copy = instruction.opcode == "COPY";
        if !is_copy || reads_subregister(instruction) {
            offer(Key::Opcode(&instruction.opcode));
        }
        for operand in &instruction.operands {
            let MachineOperand::Register(operand) = operand else {
                continue;
            };
            match (is_copy, operand.is_definition, &operand.register) {
                (true, true, register) => offer(Key::CopyTo(register.clone())),
                (true, false, register @ Register::Physical(_)) => {
                    offer(Key::CopyFrom(register.clone()))
                }
                _ => {}
            }
            if operand.is_definition && matches!(operand.register, Register::Virtual(_)) {
                self.definitions.insert(&operand.register, position);
            }
        }
    }

    fn claim(&mut self, block: BlockNumber, node: &'a Node, graph: &Graph) -> Option<usize> {
        let key = match node.opcode.as_str() {
            "CopyToReg" => Key::CopyTo(register(node, graph)?.clone()),
            "CopyFromReg" => Key::CopyFrom(register(node, graph)?.clone()),
            "EXTRACT_SUBREG" => Key::Opcode("COPY"),
            "inlineasm" => Key::Opcode("INLINEASM"),
            opcode => Key::Opcode(opcode),
        };
        self.unclaimed.get_mut(&(block, key))?.pop_front()
    }

    /// A copy of a virtual register needs no instruction; it stands for the register's definition.
    fn definition(&self, register: &Register) -> Option<usize> {
        self.definitions.get(register).copied()
    }
}

/// The virtual register that an instruction copies one of the `arriving` registers to. What it copies
/// or writes is no longer arriving.
fn saves_arrival<'a>(
    instruction: &'a Instruction,
    arriving: &mut FxHashSet<&Register>,
) -> Option<&'a Register> {
    let operands = Vec::from_iter(instruction.registers().map(|(_, it)| it));
    arriving.retain(|it| {
        !operands
            .iter()
            .any(|operand| operand.is_definition && operand.register == **it)
    });
    match operands[..] {
        [to, from]
            if instruction.opcode == "COPY" && matches!(to.register, Register::Virtual(_)) =>
        {
            arriving.remove(&from.register).then_some(&to.register)
        }
        _ => None,
    }
}

fn reads_subregister(instruction: &Instruction) -> bool {
    let source = instruction.operands.get(1);
    matches!(source, Some(MachineOperand::Register(source)) if source.suffix.starts_with('.'))
}

/// The register of a `CopyToReg` or `CopyFromReg`.
fn register<'a>(node: &Node, graph: &'a Graph) -> Option<&'a Register> {
    let operand = graph.node(node.operands.get(1)?.node)?;
    match (node.opcode.as_str(), &operand.detail) {
        ("CopyToReg" | "CopyFromReg", Detail::Register(register)) => Some(register),
        _ => None,
    }
}
