//! What a block's first DAG tells about the inputs that are worth trying.

use dagdbg_trace::{Detail, Graph, Node, NodeId, ResultType, ValueType};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::width_of;
use crate::word::Sign;

/// What an input is like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    /// That of each lane, if it is a vector.
    pub(crate) role: Role,
    pub(crate) lanes: Option<u32>,
    pub(crate) is_float: bool,
}

/// What an input has to be like for the block to be defined on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Any,
    Pointer,
    Fits(Sign, u32),
    /// The count of a shift of so many bits.
    Count(u32),
}

impl From<Role> for Shape {
    fn from(role: Role) -> Self {
        Self {
            role,
            ..Self::default()
        }
    }
}

pub(crate) struct Survey {
    roles: FxHashMap<NodeId, Role>,
    /// A calling convention can pass any vector as one type. These are the types that the block
    /// casts its registers back to.
    vector_types: FxHashMap<NodeId, ValueType>,
    /// Comparisons change their outcome near these.
    pub(crate) constants: Vec<i128>,
    /// The caller's stack objects that are loaded from, each with the alignment of that load.
    pub(crate) stack_arguments: FxHashMap<i32, u64>,
}

impl Survey {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut survey = Self {
            roles: FxHashMap::default(),
            vector_types: FxHashMap::default(),
            constants: Vec::new(),
            stack_arguments: FxHashMap::default(),
        };
        let (mut addresses, mut counts) = (Vec::new(), Vec::new());
        for node in graph.nodes() {
            let operand = |position| operand(graph, node, position);
            match (node.opcode.as_str(), &node.detail) {
                ("Constant", Detail::Constant(number)) => survey.constants.push(*number),
                ("load", detail) => {
                    survey.note_stack_argument(operand(1), detail);
                    addresses.extend(operand(1));
                }
                ("store", _) => addresses.extend(operand(2)),
                ("bitcast", _) => survey.note_cast(operand(0), node),
                ("AssertSext", _) => survey.note_assertion(Sign::Signed, operand(0), operand(1)),
                ("AssertZext", _) => survey.note_assertion(Sign::Unsigned, operand(0), operand(1)),
                ("shl" | "sra" | "srl", _) => counts.extend(operand(1).zip(width(node))),
                _ => {}
            }
        }
        survey.constants.sort_unstable();
        survey.constants.dedup();
        survey.note_pointers(graph, addresses);
        survey.note_counts(graph, counts);
        survey
    }

    /// That of the input which a node reads.
    pub(crate) fn shape(&self, node: &Node) -> Shape {
        let ty = self
            .vector_types
            .get(&node.id)
            .copied()
            .or(first_type(node));
        Shape {
            role: self.roles.get(&node.id).copied().unwrap_or_default(),
            lanes: ty.and_then(ValueType::element_count),
            is_float: ty.is_some_and(ValueType::is_float),
        }
    }

    fn note_cast(&mut self, value: Option<&Node>, cast: &Node) {
        let register = value.filter(|it| it.opcode == "CopyFromReg");
        let vector = first_type(cast).filter(|ty| ty.element_count().is_some());
        if let (Some(register), Some(vector)) = (register, vector) {
            self.vector_types.entry(register.id).or_insert(vector);
        }
    }

    fn note_assertion(&mut self, sign: Sign, value: Option<&Node>, ty: Option<&Node>) {
        if let (Some(value), Some(Detail::Type(ty))) = (value, ty.map(|ty| &ty.detail))
            && let Some(width) = width_of(*ty)
        {
            self.roles.insert(value.id, Role::Fits(sign, width));
        }
    }

    fn note_stack_argument(&mut self, address: Option<&Node>, load: &Detail) {
        if let Some(Detail::FrameIndex(index @ ..0)) = address.map(|address| &address.detail)
            && let Detail::Memory { access, .. } = load
        {
            self.stack_arguments
                .insert(*index, access.align.unwrap_or(1));
        }
    }

    fn note_counts<'g>(&mut self, graph: &'g Graph, mut counts: Vec<(&'g Node, u32)>) {
        let mut seen = FxHashSet::default();
        while let Some((node, width)) = counts.pop() {
            let operand = |position| operand(graph, node, position);
            match node.opcode.as_str() {
                _ if !seen.insert(node.id) => {}
                "CopyFromReg" | "load" => {
                    self.roles.entry(node.id).or_insert(Role::Count(width));
                }
                "truncate" | "zero_extend" | "sign_extend" | "any_extend" | "freeze"
                | "bitcast" => {
                    counts.extend(operand(0).map(|low| (low, width)));
                }
                "build_pair" => {
                    counts.extend(operand(0).map(|low| (low, width)));
                    counts.extend(operand(1).map(|high| (high, 1)));
                }
                _ => {}
            }
        }
    }

    fn note_pointers<'g>(&mut self, graph: &'g Graph, mut addresses: Vec<&'g Node>) {
        let mut seen = FxHashSet::default();
        while let Some(node) = addresses.pop() {
            let bases = match node.opcode.as_str() {
                _ if !seen.insert(node.id) => continue,
                "CopyFromReg" | "load" => {
                    self.roles.entry(node.id).or_insert(Role::Pointer);
                    continue;
                }
                // An address has its base first.
                "add" | "ptradd" | "sub" | "or" | "and" | "freeze" | "AssertAlign" => 0..1,
                "select" => 1..3,
                _ => continue,
            };
            let inner = bases.filter_map(|position| node.operands.get(position));
            addresses.extend(inner.filter_map(|it| graph.node(it.node)).map(|it| &**it));
        }
    }
}

fn first_type(node: &Node) -> Option<ValueType> {
    match node.types.first()? {
        ResultType::Known(ty) => Some(*ty),
        ResultType::Unknown(_) => None,
    }
}

/// That of its result, or of each lane of that.
fn width(node: &Node) -> Option<u32> {
    width_of(first_type(node)?.scalar()?.into())
}

fn operand<'g>(graph: &'g Graph, node: &Node, position: usize) -> Option<&'g Node> {
    Some(graph.node(node.operands.get(position)?.node)?)
}
