//! The value of every node, on one input.

use std::sync::Arc;

use dagdbg_trace::{
    ByteOrder, Change, DagId, Direction, FunctionTrace, Graph, Node, NodeId, Value,
};
use rustc_hash::FxHashMap;

use crate::chain::Effect;
use crate::checker::first_graph;
use crate::dialect::Dialect;
use crate::evaluator::Evaluator;
use crate::inputs::{Input, Inputs};
use crate::live_graph::LiveGraph;
use crate::word::Word;

/// What the nodes of one DAG give.
#[derive(Clone, Debug, Default)]
pub struct Values {
    words: FxHashMap<Value, Word>,
    branches: FxHashMap<NodeId, bool>,
    inputs: Vec<Input>,
    is_big_endian: bool,
}

/// A value that is held in two halves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The value itself.
    pub whole: Word,
    /// Its lower and its upper half, as they were when it was split.
    pub halves: [Value; 2],
}

impl Values {
    /// Runs `graph`, which is the DAG of a block at some moment of the trace.
    pub fn of(trace: &FunctionTrace, dag: DagId, graph: &Graph, inputs: &Inputs) -> Self {
        let dialect = Dialect::of(trace);
        let first = first_graph(trace, dag).map_or(graph, |first| first);
        let mut evaluator = Evaluator::new(&dialect, first, vec![inputs.clone()]);
        let inputs = evaluator.world.drawn(0);
        let ids = graph.nodes().iter().map(|node| node.id);
        evaluator.evaluate(&LiveGraph::of(graph), ids);
        let results = graph.nodes().iter().flat_map(|node| {
            (0..node.types.len() as u32).map(|result| Value {
                node: node.id,
                result,
            })
        });
        let word = |value| Some(evaluator.columns.word(evaluator.number(value)?, 0));
        let branch = |node: &Arc<Node>| {
            let (_, Effect::Branch { flag, .. }) = evaluator.own_effect(node)? else {
                return None;
            };
            let flag = evaluator.columns.word((*flag)?, 0);
            Some((node.id, flag.to_u128()? != 0))
        };
        Self {
            branches: graph.nodes().iter().filter_map(branch).collect(),
            words: results.filter_map(|it| Some((it, word(it)?))).collect(),
            inputs,
            is_big_endian: dialect.order() == ByteOrder::Big,
        }
    }

    /// A result, unless it is no number or depends on a node whose meaning is not known.
    pub fn get(&self, value: Value) -> Option<&Word> {
        self.words.get(&value)
    }

    /// Whether a conditional branch is taken, if the node is one and its condition is defined.
    pub fn takes_branch(&self, node: NodeId) -> Option<bool> {
        self.branches.get(&node).copied()
    }

    /// Whether a vector has its first element in its highest bits.
    pub fn is_big_endian(&self) -> bool {
        self.is_big_endian
    }

    /// Each input of the block, with its name. A vector is one for each of its lanes.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }
}

impl Split {
    /// The value that a node is a half of, if some step up to the end of `stage` has said so.
    pub fn of(
        trace: &FunctionTrace,
        (dag, node): (DagId, NodeId),
        stage: usize,
        inputs: &Inputs,
    ) -> Option<Self> {
        let is_pair = |pair: &&Arc<Node>| {
            let halves = &pair.operands;
            pair.opcode == "build_pair"
                && halves.len() == 2
                && halves.iter().any(|half| half.node == node)
        };
        let mut stages = trace.stages.get(..=stage)?.iter();
        stages.find_map(|stage| {
            let steps = stage.steps.iter().filter(|step| step.dag == Some(dag));
            let steps: Vec<_> = steps.collect();
            let (position, pair) = steps.iter().enumerate().find_map(|(position, step)| {
                let mut made = step.changes.iter().filter_map(node_after);
                Some((position, made.find(is_pair)?))
            })?;
            let later = steps[position + 1..].iter().copied();
            let graph = stage.dag(dag)?.graph.replay(later, Direction::Backwards);
            let whole = Value {
                node: pair.id,
                result: 0,
            };
            Some(Self {
                whole: Values::of(trace, dag, &graph, inputs).get(whole)?.clone(),
                halves: [pair.operands[0], pair.operands[1]],
            })
        })
    }
}

fn node_after(change: &Change) -> Option<&Arc<Node>> {
    match change {
        Change::Node { after, .. } => after.as_ref(),
        _ => None,
    }
}
