//! Finds the numbers of the blocks that DAGs name by their addresses in llc's memory.
//!
//! A selected branch has such a block as an operand, and the instruction that it is emitted as has
//! the block's number there.

use std::sync::Arc;

use dagdbg_trace::{
    BlockNumber, Change, Detail, FunctionTrace, Graph, Item, MachineOperand, Name, Node, StageName,
    State,
};
use rustc_hash::FxHashMap;

type Numbers = FxHashMap<Name, BlockNumber>;

pub(super) fn number_blocks(trace: &mut FunctionTrace) {
    let Some(numbers) = from_emitted_branches(trace).filter(|it| !it.is_empty()) else {
        return;
    };
    let mut numberer = Numberer {
        numbers,
        graphs: FxHashMap::default(),
    };
    for stage in &mut trace.stages {
        if let State::Dags(dags) = &mut stage.state {
            dags.iter_mut().for_each(|it| numberer.graph(&mut it.graph));
        }
        for change in stage.steps.iter_mut().flat_map(|it| &mut it.changes) {
            if let Change::Node { before, after } = change {
                before
                    .iter_mut()
                    .chain(after)
                    .for_each(|it| numberer.node(it));
            }
        }
    }
}

fn from_emitted_branches(trace: &FunctionTrace) -> Option<Numbers> {
    let position = trace
        .stages
        .iter()
        .position(|it| it.name == StageName::EMIT)?;
    let (selected, emit) = (
        &trace.stages[position.checked_sub(1)?],
        &trace.stages[position],
    );
    let State::Machine(code) = &emit.state else {
        return None;
    };
    let instructions = code
        .instructions()
        .map(|(_, it)| (Item::Instruction(it.id), it));
    let instructions: FxHashMap<_, _> = instructions.collect();
    let pair = |from: Item, to: Item| {
        let Item::Node(dag, id) = from else {
            return None;
        };
        let graph = &selected.dag(dag)?.graph;
        let mut operands = graph.node(id)?.operands.iter();
        let text = operands.find_map(|it| address(graph.node(it.node)?))?;
        let number = instructions
            .get(&to)?
            .operands
            .iter()
            .find_map(|it| match it {
                MachineOperand::Block(number) => Some(*number),
                _ => None,
            })?;
        Some((text.clone(), number))
    };
    Some(
        emit.links
            .iter()
            .filter_map(|it| pair(it.from, it.to))
            .collect(),
    )
}

fn address(node: &Node) -> Option<&Name> {
    match &node.detail {
        Detail::Verbatim(text) if node.opcode == "BasicBlock" => Some(text),
        _ => None,
    }
}

struct Numberer {
    numbers: Numbers,
    /// Each graph that has been seen, with its new form, so that stages go on sharing it.
    graphs: FxHashMap<*const Graph, [Arc<Graph>; 2]>,
}

impl Numberer {
    fn graph(&mut self, graph: &mut Arc<Graph>) {
        if let Some([_, numbered]) = self.graphs.get(&Arc::as_ptr(graph)) {
            *graph = numbered.clone();
        } else if graph.nodes().iter().any(|it| address(it).is_some()) {
            let mut nodes = graph.nodes().to_vec();
            nodes.iter_mut().for_each(|it| self.node(it));
            let numbered = Arc::new(Graph::new(nodes, graph.root()));
            let old = std::mem::replace(graph, numbered.clone());
            self.graphs.insert(Arc::as_ptr(&old), [old, numbered]);
        }
    }

    fn node(&self, node: &mut Arc<Node>) {
        if let Some((text, &number)) = address(node).and_then(|it| self.numbers.get_key_value(it)) {
            let text = text.clone();
            Arc::make_mut(node).detail = Detail::BlockAt { text, number };
        }
    }
}
