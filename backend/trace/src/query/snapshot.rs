//! Looking items up in a state, whatever its kind.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    DagId, DagState, Instruction, InstructionId, IrLine, Item, MachineFunction, Node, NodeId,
    Origin, State,
};

/// A [`State`] that finds any of its items quickly.
#[derive(Debug)]
pub struct Snapshot {
    state: State,
    /// For each instruction, the position of its block and its own in that.
    places: FxHashMap<InstructionId, (u32, u32)>,
}

impl Snapshot {
    pub(super) fn new(state: State) -> Self {
        if let State::Dags(dags) = &state {
            // A graph builds its index at the first question. Ask one now, while nobody waits.
            for state in dags {
                state.graph.node(NodeId(0));
            }
        }
        let places = match &state {
            State::Machine(code) => places(code),
            _ => FxHashMap::default(),
        };
        Self { state, places }
    }

    /// The state itself.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The machine code, if that is what it holds.
    pub fn code(&self) -> Option<&MachineFunction> {
        match &self.state {
            State::Machine(code) => Some(code),
            _ => None,
        }
    }

    /// One block's DAG.
    pub fn dag(&self, dag: DagId) -> Option<&DagState> {
        let State::Dags(dags) = &self.state else {
            return None;
        };
        let position = dags.binary_search_by_key(&dag, |state| state.dag).ok()?;
        Some(&dags[position])
    }

    /// A node, if it exists here.
    pub fn node(&self, dag: DagId, id: NodeId) -> Option<&Arc<Node>> {
        self.dag(dag)?.graph.node(id)
    }

    /// An instruction, if it exists here.
    pub fn instruction(&self, id: InstructionId) -> Option<&Arc<Instruction>> {
        let &(block, position) = self.places.get(&id)?;
        Some(&self.code()?.blocks[block as usize].instructions[position as usize])
    }

    /// A node's or an instruction's opcode, or the text of a line.
    pub fn name(&self, item: Item) -> Option<&str> {
        match (item, &self.state) {
            (Item::IrLine(line), State::Ir(listing)) => {
                Some(listing.lines.get(line.0 as usize)?.trim())
            }
            (Item::Node(dag, id), _) => Some(&self.node(dag, id)?.opcode),
            (Item::Instruction(id), _) => Some(&self.instruction(id)?.opcode),
            (Item::AssemblyLine(line), State::Assembly(lines)) => {
                Some(lines.get(line as usize)?.text.trim())
            }
            _ => None,
        }
    }

    /// Whether an item exists here.
    pub fn contains(&self, item: Item) -> bool {
        self.name(item).is_some()
    }

    /// Where an item came from. A line of IR has no origin.
    pub fn origin(&self, item: Item) -> Option<Origin> {
        match (item, &self.state) {
            (Item::Node(dag, id), _) => self.node(dag, id)?.origin,
            (Item::Instruction(id), _) => self.instruction(id)?.origin,
            (Item::AssemblyLine(line), State::Assembly(lines)) => lines.get(line as usize)?.origin,
            _ => None,
        }
    }

    /// The line that an item came from, or that it is.
    pub fn ir_line(&self, item: Item) -> Option<IrLine> {
        match (item, &self.state) {
            (Item::IrLine(line), State::Ir(listing)) => listing.counterpart(line.0),
            (Item::IrLine(line), _) => Some(line),
            _ => Some(self.origin(item)?.line),
        }
    }

    /// Every item, in order.
    pub fn items(&self) -> Box<dyn Iterator<Item = Item> + '_> {
        match &self.state {
            State::Ir(listing) => {
                Box::new((0..listing.lines.len() as u32).map(|line| Item::IrLine(IrLine(line))))
            }
            State::Dags(dags) => Box::new(dags.iter().flat_map(|state| {
                let nodes = state.graph.nodes().iter();
                nodes.map(|node| Item::Node(state.dag, node.id))
            })),
            State::Machine(function) => Box::new(
                function
                    .instructions()
                    .map(|(_, instruction)| Item::Instruction(instruction.id)),
            ),
            State::Assembly(lines) => Box::new((0..lines.len() as u32).map(Item::AssemblyLine)),
        }
    }

    /// Whether an item is a node that is printed inside its users.
    pub fn is_leaf(&self, item: Item) -> bool {
        let Item::Node(dag, id) = item else {
            return false;
        };
        self.node(dag, id).is_some_and(|node| node.is_leaf())
    }

    /// The nodes that use a node.
    pub fn users(&self, item: Item) -> Vec<Item> {
        let Item::Node(dag, id) = item else {
            return Vec::new();
        };
        let uses = self.dag(dag).map_or(&[][..], |state| state.graph.uses(id));
        uses.iter().map(|used| Item::Node(dag, used.user)).collect()
    }
}

fn places(code: &MachineFunction) -> FxHashMap<InstructionId, (u32, u32)> {
    let mut places = FxHashMap::default();
    places.reserve(code.blocks.iter().map(|it| it.instructions.len()).sum());
    for (block, number) in code.blocks.iter().zip(0..) {
        let instructions = block.instructions.iter().zip(0..);
        places.extend(instructions.map(|(it, position)| (it.id, (number, position))));
    }
    places
}
