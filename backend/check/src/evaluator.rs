//! Runs the DAGs of one block, each on the same trials.
//!
//! A node is worked out again only if it or one of its operands has changed since the last DAG.

mod access;
mod call;
mod generic;
mod instruction;
mod item;
mod leaf;
mod stack;
mod symbol;
mod target;
mod term;
mod vector;

use std::sync::Arc;

use dagdbg_trace::{Graph, Name, Node, NodeId, OpcodeKind, Register, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::chain::{Chain, Chains, Effect, Epoch};
use crate::column::{Column, Columns};
use crate::dialect::Dialect;
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory::{Access, Direction};
use crate::plan::Plan;
use crate::stores::Stores;
use crate::word::Sign::Unsigned;
use crate::world::{Object, SourceId, World};
use item::{Accesses, Application, Flow, Glue, Item, Numbers, Operands};

struct Evaluated {
    node: Arc<Node>,
    results: SmallVec<[Item; 2]>,
    accesses: Accesses,
    /// The name of what is not known, if that is this node.
    unknown: Option<Name>,
    /// The last walk in which it was found to be up to date, and the last that changed a result.
    checked_in: u32,
    changed_in: u32,
}

/// One DAG on all trials.
pub(crate) struct Run {
    pub(crate) end: Chain,
    pub(crate) accesses: Vec<(Access, Direction)>,
}

pub(crate) struct Evaluator<'d> {
    dialect: &'d Dialect<'d>,
    pub(crate) columns: Columns,
    pub(crate) chains: Chains,
    pub(crate) world: World,
    /// Stack objects that legalization made for itself.
    pub(crate) scratch: Vec<Access>,
    /// The trials about which no DAG of the block promises anything.
    pub(crate) void_trials: Vec<bool>,
    /// Whether the first DAG has been run, and has asked for all inputs.
    is_settled: bool,
    nodes: FxHashMap<NodeId, Evaluated>,
    walk: u32,
    addresses: FxHashMap<(Object, u32), Column>,
    symbols: FxHashMap<Column, Object>,
    registers: FxHashMap<(Option<Epoch>, Register, u32), Column>,
    /// The column in which each input first appears.
    pub(crate) sources: Vec<(Column, SourceId)>,
    loads: FxHashMap<access::Load, Column>,
    stores: Stores,
    /// The functions of the runtime that the first DAG calls. They may do anything, as any callee.
    ordinary_callees: FxHashSet<Column>,
    /// Whether any DAG has set the stack pointer.
    has_moved_stack: bool,
    /// That of the first DAG's root.
    last_opcode: Option<Name>,
    /// A value that is given, whatever its node would compute.
    pinned: Option<(Value, Column)>,
}

impl<'d> Evaluator<'d> {
    /// Runs the block's first DAG, which decides what its inputs are.
    pub(crate) fn new(dialect: &'d Dialect<'d>, first: &Graph, trials: Vec<Inputs>) -> Self {
        Self::planned(dialect, first, Plan::plain(first, trials), Columns::new)
    }

    /// The same, where `columns` gets the seed of each trial.
    pub(crate) fn planned(
        dialect: &'d Dialect<'d>,
        first: &Graph,
        plan: Plan,
        columns: fn(Vec<u64>) -> Columns,
    ) -> Self {
        let root = first.root().and_then(|root| first.node(root.node));
        let mut evaluator = Self {
            dialect,
            columns: columns(plan.trials.iter().map(Inputs::seed).collect()),
            chains: Chains::new(),
            void_trials: vec![false; plan.trials.len()],
            world: World::new(plan, dialect.order()),
            scratch: Vec::new(),
            is_settled: false,
            nodes: FxHashMap::with_capacity_and_hasher(first.nodes().len(), FxBuildHasher),
            walk: 0,
            addresses: FxHashMap::default(),
            symbols: FxHashMap::default(),
            registers: FxHashMap::default(),
            sources: Vec::new(),
            loads: FxHashMap::default(),
            stores: Stores::default(),
            ordinary_callees: FxHashSet::default(),
            has_moved_stack: false,
            last_opcode: root.map(|root| root.opcode.clone()),
            pinned: None,
        };
        // In the order of the nodes, which is that of the program, so that inputs are listed so.
        let live = LiveGraph::of(first);
        evaluator.evaluate(&live, first.nodes().iter().map(|node| node.id));
        evaluator.is_settled = true;
        evaluator
    }

    /// `Err` names a node whose meaning is not known.
    pub(crate) fn run(&mut self, graph: &LiveGraph<'_>) -> Result<Run, Name> {
        let damaged = || Name::new_static("a DAG that is not whole");
        let root = graph.root.ok_or_else(damaged)?;
        let mut accesses = Vec::new();
        for id in self.evaluate(graph, [root.node]) {
            let evaluated = &self.nodes[&id];
            if let Some(name) = &evaluated.unknown {
                return Err(name.clone());
            }
            accesses.extend_from_slice(&evaluated.accesses);
        }
        let results = self.current(root.node).map(|root| &root.results);
        let end = results.and_then(|results| results.iter().find_map(Item::as_chain));
        let end = end.ok_or_else(damaged)?;
        Ok(Run { end, accesses })
    }

    /// Runs a DAG as if one of its values were `stand_in`.
    pub(crate) fn run_with(
        &mut self,
        graph: &LiveGraph<'_>,
        value: Value,
        stand_in: Column,
    ) -> Option<Run> {
        self.nodes.remove(&value.node);
        self.pinned = Some((value, stand_in));
        let run = self.run(graph).ok();
        self.pinned = None;
        self.nodes.remove(&value.node);
        run
    }

    /// Brings `tops` and all that they use up to date, and returns those nodes, operands first.
    pub(crate) fn evaluate(
        &mut self,
        graph: &LiveGraph<'_>,
        tops: impl IntoIterator<Item = NodeId>,
    ) -> Vec<NodeId> {
        self.walk += 1;
        let size = self.nodes.len();
        let mut order = Vec::with_capacity(size);
        // A damaged log can describe a cycle, whose nodes then have an unknown operand.
        let mut seen = FxHashSet::with_capacity_and_hasher(size, FxBuildHasher);
        let mut enter = |id| {
            let node = seen.insert(id).then(|| graph.node(id))??;
            Some((node, node.operands.iter()))
        };
        let mut stack = SmallVec::<[_; 16]>::new();
        for top in tops {
            stack.extend(enter(top));
            while let Some((node, operands)) = stack.last_mut() {
                match operands.find_map(|operand| enter(operand.node)) {
                    Some(operand) => stack.push(operand),
                    None => {
                        order.push(node.id);
                        self.update(node, graph);
                        stack.pop();
                    }
                }
            }
        }
        order
    }

    /// A value of the DAG that was evaluated last.
    pub(crate) fn number(&self, value: Value) -> Option<Column> {
        match self.item(value) {
            Item::Number(column) => Some(column),
            _ => None,
        }
    }

    /// What a node of that DAG adds to its chain.
    pub(crate) fn own_effect(&self, node: &Node) -> Option<(Epoch, &Effect)> {
        let chain = self.current(node.id)?.results.first()?.as_chain()?;
        let mut operands = node.operands.iter();
        let is_passed_on = operands.any(|it| self.item(*it) == Item::Chain(chain));
        let effect = self.chains.last_effect(chain).filter(|_| !is_passed_on)?;
        Some((self.chains.epoch(chain), effect))
    }

    /// What the IR calls the function or the variable at an address.
    pub(crate) fn symbol(&self, address: Column) -> Option<&Name> {
        match self.symbols.get(&address)? {
            Object::Global(name) | Object::External(name) => Some(name),
            _ => None,
        }
    }

    fn current(&self, id: NodeId) -> Option<&Evaluated> {
        self.nodes.get(&id).filter(|it| it.checked_in == self.walk)
    }

    fn item(&self, value: Value) -> Item {
        let results = self.current(value.node).map(|node| &node.results);
        let item = results.and_then(|results| results.get(value.result as usize));
        item.cloned().unwrap_or(Item::Unknown)
    }

    fn is_up_to_date(&self, node: &Arc<Node>) -> bool {
        self.nodes.get(&node.id).is_some_and(|known| {
            let is_unchanged = |operand: &Value| {
                let operand = self.current(operand.node);
                operand.is_some_and(|operand| operand.changed_in <= known.checked_in)
            };
            known.node == *node && node.operands.iter().all(is_unchanged)
        })
    }

    fn update(&mut self, node: &Arc<Node>, graph: &LiveGraph<'_>) {
        let walk = self.walk;
        if self.is_up_to_date(node) {
            let known = self.nodes.entry(node.id);
            known.and_modify(|known| known.checked_in = walk);
            return;
        }
        let mut evaluated = self.work_out(node, graph);
        if let Some((value, stand_in)) = self.pinned.filter(|(it, _)| it.node == node.id) {
            evaluated.results[value.result as usize] = Item::Number(stand_in);
        }
        if let Some(old) = self.nodes.get(&node.id)
            && old.results == evaluated.results
        {
            evaluated.changed_in = old.changed_in;
        }
        self.nodes.insert(node.id, evaluated);
    }

    fn work_out(&mut self, node: &Arc<Node>, graph: &LiveGraph<'_>) -> Evaluated {
        let mut flow = Flow {
            node,
            chain: Chain::ENTRY,
            glue: Glue::Empty,
            accesses: Accesses::new(),
        };
        let operands = self.sort_operands(&mut flow);
        let results = match node.opcode.as_str() {
            "merge_values" => Some(node.operands.iter().map(|it| self.item(*it)).collect()),
            _ => self.leaf(node).map(|item| [item].into_iter().collect()),
        };
        let results = results.or_else(|| {
            let application = Application::of(node, &operands, graph)?;
            let numbers = match node.kind {
                OpcodeKind::Machine => self.instruction(application, &mut flow)?,
                _ => self.apply(&application, &mut flow)?,
            };
            flow.results(numbers)
        });
        Evaluated {
            node: node.clone(),
            unknown: results
                .is_none()
                .then(|| self.name_unknown(node, &operands)),
            results: results.unwrap_or_else(|| flow.unknown_results()),
            accesses: flow.accesses,
            checked_in: self.walk,
            changed_in: self.walk,
        }
    }

    /// Moves a node's chains and its glue into its flow, and returns its other operands.
    fn sort_operands(&mut self, flow: &mut Flow<'_>) -> Operands {
        let (mut operands, mut chains) = (SmallVec::new(), SmallVec::<[_; 4]>::new());
        for operand in &flow.node.operands {
            match self.item(*operand) {
                Item::Chain(chain) => chains.push(chain),
                Item::Glue(glue) => flow.glue = glue,
                other => operands.push((*operand, other)),
            }
        }
        flow.chain = match chains[..] {
            [] => Chain::ENTRY,
            [only] => only,
            _ => self.chains.join(chains.into_iter()),
        };
        operands
    }

    fn apply(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<Numbers> {
        if node.operands.contains(&Item::Unknown) {
            return None;
        }
        let is_of_target = node.opcode.contains("::");
        let numbers = if is_of_target && node.ty.is_some_and(|ty| ty.element_count().is_some()) {
            self.elementwise(node, flow)?
        } else if is_of_target {
            self.target_node(node, flow)?
        } else if node.has_vectors() {
            self.vector_node(node, flow)?
        } else {
            self.generic_node(node, flow)?
        };
        // A description can be wrong about types, too.
        let fitted = numbers.iter().zip(&node.widths);
        let fitted = fitted.map(|(number, width)| self.columns.resize(Unsigned, *number, *width));
        Some(fitted.collect())
    }

    /// What to call a node whose meaning is not known.
    fn name_unknown(&self, node: &Node, operands: &Operands) -> Name {
        let first = operands.first().map(|(_, item)| item);
        let callee = match first {
            Some(Item::Number(address)) => self.symbols.get(address),
            _ => None,
        };
        match (first, callee) {
            (_, Some(Object::External(name))) => format!("a call of {name}").into(),
            (Some(Item::Register(register, _)), _) if node.opcode == "CopyFromReg" => {
                format!("CopyFromReg {register}").into()
            }
            _ => node.opcode.clone(),
        }
    }
}
