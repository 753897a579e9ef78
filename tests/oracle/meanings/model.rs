//! What the evaluator expects of one instruction, asked through a DAG that has only that.

use std::sync::Arc;

use dagdbg_check::{Inputs, Values};
use dagdbg_trace::{
    DagId, Detail, FunctionTrace, Graph, InputKind, InstructionInfo, Node, NodeId, OpcodeKind,
    ResultType, Semantics, TargetInfo, Term, Value, ValueType,
};
use fastrand::Rng;

use crate::program::Machine;

/// Where the evaluator's memory is. The program has a buffer of its own in that place.
const BUFFER: i64 = 0x1000;

pub(crate) struct Subject<'a> {
    pub(crate) instruction: &'a InstructionInfo,
    pub(crate) semantics: &'a Semantics,
    pub(crate) machine: Machine,
    /// The inputs that are the base and the offset of an address.
    pub(crate) address: Option<[usize; 2]>,
    /// The instruction that sets the flags which this one reads.
    pub(crate) setter: Option<&'static str>,
    /// Whether it only sets the flags, for a conditional jump to read.
    pub(crate) is_comparison: bool,
    pub(crate) is_branch: bool,
    trace: FunctionTrace,
}

pub(crate) struct Case {
    pub(crate) inputs: Vec<i64>,
    pub(crate) setter_inputs: [i64; 2],
    /// The number of the condition that a comparison's flags are tested for.
    pub(crate) condition: usize,
    pub(crate) memory: i64,
    /// The result, whether the branch is taken, or else what memory holds afterwards.
    pub(crate) expected: u64,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(
        target: &TargetInfo,
        instruction: &'a InstructionInfo,
        machine: Machine,
    ) -> Option<Self> {
        let semantics = instruction.semantics.as_ref()?;
        let top = semantics.results.iter().chain(&semantics.effects).next()?;
        let has = |opcode| find(top, opcode).is_some();
        let setters = [
            ("adde", "ADD16rr"),
            ("carry_bit", "ADD16rr"),
            ("sube", "SUB16rr"),
            ("MSP430ISD::BR_CC", "CMP16rr"),
        ];
        let subject = Self {
            instruction,
            semantics,
            machine,
            address: address_inputs(top),
            setter: setters.iter().find(|it| has(it.0)).map(|it| it.1),
            is_comparison: has("MSP430ISD::CMP"),
            is_branch: has("brcond") || has("MSP430ISD::BR_CC"),
            trace: FunctionTrace::new("f".into(), target.clone()),
        };
        let computes = !semantics.results.is_empty() || has("store");
        (computes || subject.is_comparison || subject.is_branch).then_some(subject)
    }

    /// `None` if the meaning leaves the result undefined, as for a division by zero.
    pub(crate) fn case(&self, random: &mut Rng) -> Option<Case> {
        let (bits, common) = (self.machine.bits(), telling(self.machine.bits(), random));
        let number = |width, random: &mut Rng| match random.u8(..4) {
            0 => wrapped(common, width),
            _ => telling(width, random),
        };
        let condition = random.usize(..6);
        let inputs = self.semantics.inputs.iter().map(|input| match input.kind {
            _ if input.name == "cc" => condition as i64,
            InputKind::Field {
                width, is_signed, ..
            } if !is_signed => number(width, random) & ((1 << width) - 1),
            InputKind::Field { width, .. } => number(width, random),
            _ => number(bits, random),
        });
        let mut case = Case {
            inputs: inputs.collect(),
            setter_inputs: [(); 2].map(|()| number(bits, random)),
            condition,
            memory: number(bits, random),
            expected: 0,
        };
        case.expected = self.evaluate(&case)?;
        Some(case)
    }

    /// MSP430 has byte registers, and its names say where they are used.
    fn register_width(&self, is_result: bool) -> u32 {
        let name = &self.instruction.name;
        match self.machine {
            Machine::Msp430 if name.contains('8') && !(is_result && name.contains("16")) => 8,
            machine => machine.bits(),
        }
    }

    fn evaluate(&self, case: &Case) -> Option<u64> {
        let word = ValueType::Integer(self.machine.bits());
        let mut dag = Builder::default();
        let entry = dag.node("EntryToken", &[ValueType::Chain], &[]);
        let [memory, buffer] = [case.memory, BUFFER].map(|number| dag.constant(word, number));
        let filled = dag.node("store", &[ValueType::Chain], &[entry, memory, buffer]);
        let inputs = (0..case.inputs.len()).map(|position| self.input(&mut dag, case, position));
        let mut operands: Vec<_> = inputs.collect();
        operands.push(filled);
        if let Some(setter) = self.setter {
            let inputs = case.setter_inputs.map(|number| dag.constant(word, number));
            let types = [word, ValueType::Glue];
            let types = &types[usize::from(self.is_branch)..];
            let node = dag.instruction(setter, types, &inputs).node;
            let result = types.len() as u32 - 1;
            operands.push(Value { node, result });
        }
        let ty = match self.semantics.results.len() {
            _ if self.is_comparison => ValueType::Glue,
            0 => ValueType::Chain,
            _ => ValueType::Integer(self.register_width(true)),
        };
        let mut last = dag.instruction(&self.instruction.name, &[ty], &operands);
        if self.is_comparison {
            let block = dag.node("BasicBlock", &[ValueType::Chain], &[]);
            let code = dag.constant(ValueType::Integer(8), case.condition as i64);
            last = dag.instruction("JCC", &[ValueType::Chain], &[block, code, entry, last]);
        } else if ty == ValueType::Chain && !self.is_branch {
            last = dag.node("load", &[word, ValueType::Chain], &[last, buffer]);
        }
        let graph = Graph::new(dag.nodes.into_iter().map(Arc::new).collect(), None);
        let values = Values::of(&self.trace, DagId(0), &graph, &Inputs::default());
        let number = || Some(values.get(last)?.to_u128()? as u64);
        values
            .takes_branch(last.node)
            .map(u64::from)
            .or_else(number)
    }

    fn input(&self, dag: &mut Builder, case: &Case, position: usize) -> Value {
        let word = ValueType::Integer(self.machine.bits());
        match (self.semantics.inputs[position].kind, self.address) {
            (_, Some([base, offset])) if base == position => {
                dag.constant(word, BUFFER - case.inputs[offset])
            }
            (InputKind::Immediate(ty) | InputKind::Field { ty, .. }, _) => match ty {
                ValueType::Chain => dag.node("BasicBlock", &[ty], &[]),
                _ => dag.constant(ty, case.inputs[position]),
            },
            _ => {
                let ty = ValueType::Integer(self.register_width(false));
                dag.constant(ty, case.inputs[position])
            }
        }
    }
}

/// The operands of the first node with an opcode.
fn find<'t>(term: &'t Term, wanted: &str) -> Option<&'t [Term]> {
    match term {
        Term::Typed(_, inner) => find(inner, wanted),
        Term::Node {
            opcode, operands, ..
        } if opcode == wanted => Some(operands),
        Term::Node { operands, .. } => operands.iter().find_map(|it| find(it, wanted)),
        _ => None,
    }
}

fn address_inputs(term: &Term) -> Option<[usize; 2]> {
    let address = find(term, "load").or(find(term, "store"))?.last()?;
    match find(address, "add")? {
        [Term::Input(base), Term::Input(offset)] => Some([*base as usize, *offset as usize]),
        _ => None,
    }
}

fn wrapped(number: i64, width: u32) -> i64 {
    number << (64 - width) >> (64 - width)
}

fn telling(width: u32, random: &mut Rng) -> i64 {
    let number = match random.u8(..4) {
        0 => random.i64(-3..70),
        1 => (1_i64 << random.u32(..width)).wrapping_add(random.i64(-1..2)),
        _ => random.i64(..),
    };
    wrapped(number, width)
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
}

impl Builder {
    fn node(&mut self, opcode: &str, types: &[ValueType], operands: &[Value]) -> Value {
        let id = NodeId(self.nodes.len() as u32);
        let mut node = Node::new(id, opcode.into());
        node.types = types.iter().copied().map(ResultType::Known).collect();
        node.operands = operands.into();
        self.nodes.push(node);
        Value {
            node: id,
            result: 0,
        }
    }

    fn instruction(&mut self, opcode: &str, types: &[ValueType], operands: &[Value]) -> Value {
        let value = self.node(opcode, types, operands);
        self.nodes[value.node.0 as usize].kind = OpcodeKind::Machine;
        value
    }

    fn constant(&mut self, ty: ValueType, number: i64) -> Value {
        let value = self.node("Constant", &[ty], &[]);
        self.nodes[value.node.0 as usize].detail = Detail::Constant(number.into());
        value
    }
}
