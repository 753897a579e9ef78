//! Instructions.

use std::sync::Arc;

use crate::{
    AtomicOp, BinaryOp, BlockId, Call, Callee, CastOp, Constant, Flags, FloatPredicate,
    IntPredicate, Operand, Ordering, Promises, Type, ValueId,
};

/// One instruction of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The line of the file that it starts on, counted from 1.
    pub line: u32,
    /// Its result, unless that is `void`. The result's type is the type that a load reads or a
    /// cast converts to.
    pub result: Option<ValueId>,
    /// The flags after its opcode.
    pub flags: Flags,
    /// What its metadata, such as `!range`, says of the result of a load or a call.
    pub promises: Option<Arc<Promises>>,
    /// Its opcode and operands.
    pub kind: InstructionKind,
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// The alignment in bytes, if it is written.
    pub align: Option<u64>,
    /// Whether the access is `volatile`.
    pub volatile: bool,
    /// The ordering of an atomic access; for `cmpxchg`, the one on success.
    pub ordering: Option<Ordering>,
    /// Whether it has `syncscope("singlethread")`.
    pub single_thread: bool,
}

/// An opcode with its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's comment shows its fields")]
pub enum InstructionKind {
    /// `op left, right`
    Binary {
        op: BinaryOp,
        left: Operand,
        right: Operand,
    },
    /// `fneg value`
    FNeg { value: Operand },
    /// `icmp predicate left, right`
    ICmp {
        predicate: IntPredicate,
        left: Operand,
        right: Operand,
    },
    /// `fcmp predicate left, right`
    FCmp {
        predicate: FloatPredicate,
        left: Operand,
        right: Operand,
    },
    /// `op value to` the result's type
    Cast { op: CastOp, value: Operand },
    /// `select condition, if_true, if_false`
    Select {
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    /// `freeze value`
    Freeze { value: Operand },
    /// `phi incoming...`, with one entry per edge: a block with two edges here appears twice.
    Phi { incoming: Vec<(Operand, BlockId)> },
    /// `alloca ty, count, align`; without a count, one object.
    Alloca {
        ty: Type,
        count: Option<Operand>,
        align: Option<u64>,
    },
    /// `load pointer, access`
    Load { pointer: Operand, access: Access },
    /// `store value, pointer, access`
    Store {
        value: Operand,
        pointer: Operand,
        access: Access,
    },
    /// `getelementptr inbounds source_type, base, indices...`
    GetElementPtr {
        source_type: Type,
        base: Operand,
        indices: Vec<Operand>,
        inbounds: bool,
    },
    /// `call`
    Call(Box<Call>),
    /// `extractvalue aggregate, indices...`
    ExtractValue {
        aggregate: Operand,
        indices: Vec<u32>,
    },
    /// `insertvalue aggregate, value, indices...`
    InsertValue {
        aggregate: Operand,
        value: Operand,
        indices: Vec<u32>,
    },
    /// `extractelement vector, index`
    ExtractElement { vector: Operand, index: Operand },
    /// `insertelement vector, value, index`
    InsertElement {
        vector: Operand,
        value: Operand,
        index: Operand,
    },
    /// `shufflevector left, right, mask`, where `None` is an undefined lane.
    ShuffleVector {
        left: Operand,
        right: Operand,
        mask: Vec<Option<u32>>,
    },
    /// `va_arg list,` the result's type
    VaArg { list: Operand },
    /// `atomicrmw op pointer, value access`
    AtomicRmw {
        op: AtomicOp,
        pointer: Operand,
        value: Operand,
        access: Access,
    },
    /// `cmpxchg weak pointer, expected, new access failure_ordering`
    CmpXchg {
        pointer: Operand,
        expected: Operand,
        new: Operand,
        access: Access,
        failure_ordering: Ordering,
        weak: bool,
    },
    /// `fence single_thread ordering`
    Fence {
        ordering: Ordering,
        single_thread: bool,
    },
    /// `landingpad cleanup clauses...`; a `filter` clause is an array, a `catch` is not.
    LandingPad {
        cleanup: bool,
        clauses: Vec<Constant>,
    },
    /// `ret value`
    Ret { value: Option<Operand> },
    /// `br target`
    Br { target: BlockId },
    /// `br condition, if_true, if_false`
    CondBr {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    /// `switch value, default [cases...]`, whose cases are distinct integers.
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(Constant, BlockId)>,
    },
    /// `indirectbr address, [targets...]`
    IndirectBr {
        address: Operand,
        targets: Vec<BlockId>,
    },
    /// `invoke call to normal unwind unwind`
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    /// `callbr call to fallthrough [targets...]`
    CallBr {
        call: Box<Call>,
        fallthrough: BlockId,
        targets: Vec<BlockId>,
    },
    /// `resume value`
    Resume { value: Operand },
    /// `unreachable`
    Unreachable,
    /// One of the instructions of funclet-based exception handling, such as `catchswitch`.
    Other {
        opcode: &'static str,
        operands: Vec<Operand>,
        successors: Vec<BlockId>,
        is_terminator: bool,
    },
}

impl InstructionKind {
    /// The opcode, as the IR spells it.
    pub fn opcode(&self) -> &'static str {
        match self {
            Self::Binary { op, .. } => op.keyword(),
            Self::FNeg { .. } => "fneg",
            Self::ICmp { .. } => "icmp",
            Self::FCmp { .. } => "fcmp",
            Self::Cast { op, .. } => op.keyword(),
            Self::Select { .. } => "select",
            Self::Freeze { .. } => "freeze",
            Self::Phi { .. } => "phi",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Call(_) => "call",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::ShuffleVector { .. } => "shufflevector",
            Self::VaArg { .. } => "va_arg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::Fence { .. } => "fence",
            Self::LandingPad { .. } => "landingpad",
            Self::Ret { .. } => "ret",
            Self::Br { .. } | Self::CondBr { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBr { .. } => "indirectbr",
            Self::Invoke { .. } => "invoke",
            Self::CallBr { .. } => "callbr",
            Self::Resume { .. } => "resume",
            Self::Unreachable => "unreachable",
            Self::Other { opcode, .. } => opcode,
        }
    }

    /// Whether it ends a block.
    pub fn is_terminator(&self) -> bool {
        match self {
            Self::Ret { .. }
            | Self::Br { .. }
            | Self::CondBr { .. }
            | Self::Switch { .. }
            | Self::IndirectBr { .. }
            | Self::Invoke { .. }
            | Self::CallBr { .. }
            | Self::Resume { .. }
            | Self::Unreachable => true,
            Self::Other { is_terminator, .. } => *is_terminator,
            _ => false,
        }
    }

    /// The blocks that it can go to, in operand order, with one entry per edge.
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Self::Br { target } => vec![*target],
            Self::CondBr {
                if_true, if_false, ..
            } => vec![*if_true, *if_false],
            Self::Switch { default, cases, .. } => {
                let targets = cases.iter().map(|(_, target)| *target);
                std::iter::once(*default).chain(targets).collect()
            }
            Self::Invoke { normal, unwind, .. } => vec![*normal, *unwind],
            Self::CallBr {
                fallthrough,
                targets,
                ..
            } => [&[*fallthrough], &targets[..]].concat(),
            Self::IndirectBr { targets, .. } => targets.clone(),
            Self::Other { successors, .. } => successors.clone(),
            _ => Vec::new(),
        }
    }

    /// Visits its operands in the order that they are written.
    pub fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Operand)) {
        match self {
            Self::FNeg { value: only }
            | Self::Cast { value: only, .. }
            | Self::Freeze { value: only }
            | Self::Load { pointer: only, .. }
            | Self::ExtractValue {
                aggregate: only, ..
            }
            | Self::VaArg { list: only }
            | Self::CondBr {
                condition: only, ..
            }
            | Self::Switch { value: only, .. }
            | Self::IndirectBr { address: only, .. }
            | Self::Resume { value: only } => visit(only),
            Self::Binary { left, right, .. }
            | Self::ICmp { left, right, .. }
            | Self::FCmp { left, right, .. }
            | Self::ShuffleVector { left, right, .. }
            | Self::Store {
                value: left,
                pointer: right,
                ..
            }
            | Self::InsertValue {
                aggregate: left,
                value: right,
                ..
            }
            | Self::ExtractElement {
                vector: left,
                index: right,
            }
            | Self::AtomicRmw {
                pointer: left,
                value: right,
                ..
            } => {
                visit(left);
                visit(right);
            }
            Self::Select {
                condition,
                if_true,
                if_false,
            } => {
                [condition, if_true, if_false].into_iter().for_each(visit);
            }
            Self::InsertElement {
                vector,
                value,
                index,
            } => {
                [vector, value, index].into_iter().for_each(visit);
            }
            Self::CmpXchg {
                pointer,
                expected,
                new,
                ..
            } => {
                [pointer, expected, new].into_iter().for_each(visit);
            }
            Self::Phi { incoming } => incoming.iter().for_each(|(value, _)| visit(value)),
            Self::Alloca { count: value, .. } | Self::Ret { value } => value.iter().for_each(visit),
            Self::GetElementPtr { base, indices, .. } => {
                visit(base);
                indices.iter().for_each(visit);
            }
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => {
                if let Callee::Operand(callee) = &call.callee {
                    visit(callee);
                }
                call.arguments
                    .iter()
                    .for_each(|argument| visit(&argument.value));
            }
            Self::Other { operands, .. } => operands.iter().for_each(visit),
            Self::Fence { .. } | Self::LandingPad { .. } | Self::Br { .. } | Self::Unreachable => {}
        }
    }
}
