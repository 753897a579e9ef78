//! Runs the DAGs of one block, each on the same trials.
//!
//! A node is worked out again only if it or one of its operands has changed since the last DAG.

mod access;
mod call;
mod generic;
mod instruction;
mod leaf;
mod target;

use std::rc::Rc;
use std::sync::Arc;

use dagdbg_trace::{
    Conversion, Detail, EdgeKind, Graph, Name, Node, NodeId, OpcodeKind, Register, ResultType,
    Value, ValueType,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::chain::{Chain, Chains, Effect, Epoch, Registers};
use crate::column::{Column, Columns};
use crate::condition::Condition;
use crate::dialect::{Dialect, width_of_result};
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory::{Access, Direction};
use crate::operation::{Exact, Promises};
use crate::survey::Survey;
use crate::world::{Object, World};

/// What one result of a node is.
#[derive(Clone, Debug, PartialEq)]
enum Item {
    Number(Column),
    Chain(Chain),
    Glue(Glue),
    Block(Name),
    Type(ValueType),
    Condition(Condition),
    Register(Register, u32),
    /// An operand that says nothing about values, such as a register mask.
    Nothing,
    Unknown,
}

/// What is passed to the next node without being a value.
#[derive(Clone, Debug, Default, PartialEq)]
enum Glue {
    #[default]
    Empty,
    /// On their way to a call or a return.
    Registers(Rc<Registers>),
    Carry(Exact, Column),
    /// The operands of a comparison that has set the flags.
    Flags(Column, Column),
    /// What a libcall gives, and how many of its bits have been copied out.
    Result(Column, u32),
    /// A call of this function has returned, and started this epoch.
    Returned(Column, Epoch),
}

/// A node, or a part of an instruction's meaning, with its operands worked out.
struct Application<'a> {
    opcode: &'a str,
    promises: Promises,
    /// Of the results that are values.
    widths: SmallVec<[u32; 2]>,
    /// Without the chain and the glue.
    operands: SmallVec<[Item; 4]>,
    conversion: Option<(Conversion, ValueType)>,
    compares_floats: bool,
}

/// What goes into a node besides values. The node changes it into what comes out.
struct Flow<'a> {
    node: &'a Node,
    chain: Chain,
    glue: Glue,
    accesses: Accesses,
}

type Numbers = SmallVec<[Column; 2]>;
type Accesses = SmallVec<[(Access, Direction); 1]>;

struct Evaluated {
    node: Arc<Node>,
    results: SmallVec<[Item; 2]>,
    accesses: Accesses,
    /// The name of what is not known, if that is this node.
    mystery: Option<Name>,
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
    loads: access::Loads,
    /// A libcall's arguments are found from it.
    stack_pointer: Option<Column>,
}

impl<'d> Evaluator<'d> {
    /// Runs the block's first DAG, which decides what its inputs are.
    pub(crate) fn new(dialect: &'d Dialect<'d>, first: &Graph, trials: Vec<Inputs>) -> Self {
        let mut evaluator = Self {
            dialect,
            columns: Columns::new(trials.iter().map(Inputs::seed).collect()),
            chains: Chains::new(),
            void_trials: vec![false; trials.len()],
            world: World::new(Survey::of(first), trials),
            scratch: Vec::new(),
            is_settled: false,
            nodes: FxHashMap::default(),
            walk: 0,
            addresses: FxHashMap::default(),
            symbols: FxHashMap::default(),
            registers: FxHashMap::default(),
            loads: access::Loads::default(),
            stack_pointer: None,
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
            if let Some(name) = &evaluated.mystery {
                return Err(name.clone());
            }
            accesses.extend_from_slice(&evaluated.accesses);
        }
        let results = self.current(root.node).map(|root| &root.results);
        let end = results.and_then(|results| results.iter().find_map(Item::as_chain));
        let end = end.ok_or_else(damaged)?;
        Ok(Run { end, accesses })
    }

    /// Brings `tops` and all that they use up to date, and returns those nodes, operands first.
    pub(crate) fn evaluate(
        &mut self,
        graph: &LiveGraph<'_>,
        tops: impl IntoIterator<Item = NodeId>,
    ) -> Vec<NodeId> {
        self.walk += 1;
        let mut order = Vec::new();
        // A damaged log can describe a cycle, whose nodes then have an unknown operand.
        let mut seen = rustc_hash::FxHashSet::default();
        let mut enter = |id| {
            let node = seen.insert(id).then(|| graph.node(id))??;
            Some((node, node.operands.iter()))
        };
        let mut stack = Vec::new();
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

    /// What decides a node of that DAG, if it is a conditional branch.
    pub(crate) fn branch_flag(&self, node: &Node) -> Option<Column> {
        let chain = self.current(node.id)?.results.first()?.as_chain()?;
        let is_passed_on = node
            .operands
            .iter()
            .any(|it| self.item(*it) == Item::Chain(chain));
        match self.chains.last_effect(chain)? {
            Effect::Branch { flag, .. } if !is_passed_on => *flag,
            _ => None,
        }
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
            let application = Application::of(node, operands.clone(), graph)?;
            let numbers = match node.kind {
                OpcodeKind::Machine => self.instruction(application, &mut flow)?,
                _ => self.apply(&application, &mut flow)?,
            };
            flow.results(numbers)
        });
        Evaluated {
            node: node.clone(),
            mystery: results.is_none().then(|| self.mystery(node, &operands)),
            results: results.unwrap_or_else(|| flow.unknown_results()),
            accesses: flow.accesses,
            checked_in: self.walk,
            changed_in: self.walk,
        }
    }

    /// Moves a node's chains and its glue into its flow, and returns its other operands.
    fn sort_operands(&mut self, flow: &mut Flow<'_>) -> SmallVec<[Item; 4]> {
        let (mut operands, mut chains) = (SmallVec::new(), SmallVec::<[_; 4]>::new());
        for operand in &flow.node.operands {
            match self.item(*operand) {
                Item::Chain(chain) => chains.push(chain),
                Item::Glue(glue) => flow.glue = glue,
                other => operands.push(other),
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
        let numbers = match node.opcode.split_once("::") {
            Some((prefix, name)) => self.target_node(prefix, name, node, flow)?,
            None => self.generic_node(node, flow)?,
        };
        // A description can be wrong about types, too.
        let fitted = numbers.iter().zip(&node.widths);
        let sign = crate::word::Sign::Unsigned;
        let fitted = fitted.map(|(number, width)| self.columns.resize(sign, *number, *width));
        Some(fitted.collect())
    }

    fn mystery(&self, node: &Node, operands: &[Item]) -> Name {
        let is_vector =
            |ty: &&ResultType| matches!(ty, ResultType::Known(ty) if ty.element_count().is_some());
        let callee = match operands.first() {
            Some(Item::Number(address)) => self.symbols.get(address),
            _ => None,
        };
        match (node.types.iter().find(is_vector), callee) {
            (Some(ty), _) => format!("{} of {ty}", node.opcode).into(),
            (_, Some(Object::External(name))) => format!("a call of {name}").into(),
            _ => node.opcode.clone(),
        }
    }
}

impl Item {
    fn as_chain(&self) -> Option<Chain> {
        match self {
            Self::Chain(chain) => Some(*chain),
            _ => None,
        }
    }
}

impl<'a> Application<'a> {
    fn of(node: &'a Node, operands: SmallVec<[Item; 4]>, graph: &LiveGraph<'_>) -> Option<Self> {
        let is_value = |ty: &&ResultType| ty.edge_kind() == EdgeKind::Data;
        let widths = node.types.iter().filter(is_value).map(width_of_result);
        let is_float = |value: &Value| {
            let operand = graph.node(value.node);
            let ty = operand.and_then(|operand| operand.types.get(value.result as usize));
            matches!(ty, Some(ResultType::Known(ty)) if ty.is_float())
        };
        let compared = if node.opcode == "br_cc" { 2 } else { 0 };
        Some(Self {
            opcode: &node.opcode,
            promises: Promises::of(&node.flags),
            widths: widths.collect::<Option<_>>()?,
            operands,
            conversion: match node.detail {
                Detail::Memory { conversion, .. } => conversion,
                _ => None,
            },
            compares_floats: node.operands.get(compared).is_some_and(is_float),
        })
    }

    /// Of its first result.
    fn width(&self) -> Option<u32> {
        self.widths.first().copied()
    }

    fn number(&self, position: usize) -> Option<Column> {
        match self.operands.get(position)? {
            Item::Number(column) => Some(*column),
            _ => None,
        }
    }

    fn numbers(&self, count: usize) -> Option<SmallVec<[Column; 3]>> {
        (0..count).map(|position| self.number(position)).collect()
    }
}

impl Flow<'_> {
    fn results(&self, numbers: Numbers) -> Option<SmallVec<[Item; 2]>> {
        let mut numbers = numbers.into_iter();
        let result = |ty: &ResultType| match ty.edge_kind() {
            EdgeKind::Data => numbers.next().map(Item::Number),
            EdgeKind::Chain => Some(Item::Chain(self.chain)),
            EdgeKind::Glue => Some(Item::Glue(self.glue.clone())),
        };
        self.node.types.iter().map(result).collect()
    }

    /// The chain goes on, so that the values which do not depend on the node can still be shown.
    fn unknown_results(&self) -> SmallVec<[Item; 2]> {
        let result = |ty: &ResultType| match ty.edge_kind() {
            EdgeKind::Chain if !self.node.is_leaf() => Item::Chain(self.chain),
            _ => Item::Unknown,
        };
        self.node.types.iter().map(result).collect()
    }
}
