//! Builds the first DAG of each block, one IR instruction at a time.

mod arithmetic;
mod call;
mod control;
mod copy_elision;
mod function_info;
mod intrinsics;
mod live_out;
mod memory;
mod phis;
mod pointers;
mod switch;
mod values;

use dagdbg_ir::{BlockId, Instruction, InstructionKind, ValueId};
use dagdbg_trace::{BlockNumber, IrLine, NodeId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(crate) use function_info::FunctionInfo;

use crate::dag::{Dag, ENTRY, Value};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::MachineFunction;
use switch::Decision;

/// The scalars of one IR value. An aggregate has one for each member, and `void` has none.
type Values = SmallVec<[Value; 1]>;

/// The work of one DAG.
pub(crate) struct Job {
    pub(crate) block: BlockNumber,
    pub(crate) ir_block: BlockId,
    /// Present if the block is a further part of a `switch`.
    decision: Option<Decision>,
}

/// Returns the jobs of the blocks that a `switch` added, which should be built next.
pub(crate) fn run<'a>(
    dag: &mut Dag<'a>,
    info: &mut FunctionInfo<'a>,
    function: &mut MachineFunction<'a>,
    job: Job,
) -> Result<Vec<Job>> {
    let mut builder = Builder {
        dag,
        info,
        function,
        block: job.block,
        ir_block: job.ir_block,
        values: FxHashMap::default(),
        pending_loads: Vec::new(),
        pending_exports: Vec::new(),
        elided_stores: Vec::new(),
        main_node: None,
        has_tail_call: false,
        further_jobs: Vec::new(),
    };
    match job.decision {
        Some(decision) => builder.switch_block(decision)?,
        None => builder.ir_block()?,
    }
    Ok(builder.further_jobs)
}

/// LLVM's `SelectionDAGBuilder`.
struct Builder<'b, 'a> {
    dag: &'b mut Dag<'a>,
    info: &'b mut FunctionInfo<'a>,
    function: &'b mut MachineFunction<'a>,
    block: BlockNumber,
    ir_block: BlockId,
    /// The IR values that have nodes in this DAG.
    values: FxHashMap<ValueId, Values>,
    /// The chains of loads that may still run in any order among themselves.
    pending_loads: Vec<Value>,
    /// The chains of the copies that hand values to other blocks.
    pending_exports: Vec<Value>,
    /// The positions of the stores that an argument's own slot makes needless.
    elided_stores: Vec<usize>,
    /// The node that best stands for the current instruction, if that is not its value.
    main_node: Option<NodeId>,
    has_tail_call: bool,
    further_jobs: Vec<Job>,
}

impl<'a> Builder<'_, 'a> {
    fn ir_block(&mut self) -> Result<()> {
        let block = self.info.body.block(self.ir_block);
        if self.ir_block == BlockId::ENTRY {
            let reason = "each argument is copied from its register, or loaded from the stack";
            self.step(IrLine(0), Self::arguments, || Why::new("arguments", reason))?;
        } else {
            let line = self.info.line(block.line);
            self.dag.record_building(line, None, || {
                Why::new("entry-token", "every chain starts here")
            });
            self.info.meet_phi_inputs(self.ir_block);
        }
        for (position, instruction) in block.instructions.iter().enumerate() {
            let is_phi = matches!(instruction.kind, InstructionKind::Phi { .. });
            if is_phi || self.elided_stores.contains(&position) {
                continue;
            }
            let following = &block.instructions[position + 1..];
            let line = self.info.line(instruction.line);
            self.step(
                line,
                |builder| builder.instruction(instruction, following),
                || why(instruction),
            )?;
            if self.has_tail_call {
                break;
            }
        }
        Ok(())
    }

    /// Runs `build` as one step. It is recorded even if it fails, to show how far it got.
    fn step(
        &mut self,
        line: IrLine,
        build: impl FnOnce(&mut Self) -> Result<()>,
        why: impl FnOnce() -> Why,
    ) -> Result<()> {
        self.dag.line = Some(line);
        let root = self.dag.root();
        let outcome = build(self);
        let new_root = Some(self.dag.root()).filter(|new| *new != root);
        let main_node = self.main_node.take().or(new_root.map(|root| root.node));
        self.dag.record_building(line, main_node, why);
        outcome.map_err(|fault| fault.at_line(line))
    }

    fn instruction(
        &mut self,
        instruction: &'a Instruction,
        following: &'a [Instruction],
    ) -> Result<()> {
        if instruction.kind.is_terminator() {
            self.export_phi_inputs()?;
            return self.terminator(&instruction.kind);
        }
        let values = self.compute(instruction, following)?;
        if let Some(id) = instruction.result.filter(|_| !self.has_tail_call) {
            self.define(id, values)?;
        }
        Ok(())
    }

    fn compute(
        &mut self,
        instruction: &'a Instruction,
        following: &'a [Instruction],
    ) -> Result<Values> {
        use InstructionKind::*;
        let body = self.info.body;
        let ty = instruction
            .result
            .map_or(&dagdbg_ir::Type::Void, |id| &body.value(id).ty);
        Ok(match &instruction.kind {
            Binary { op, left, right } => {
                smallvec![self.binary(*op, instruction.flags, left, right)?]
            }
            ICmp {
                predicate,
                left,
                right,
            } => smallvec![self.compare(*predicate, left, right)?],
            Cast { op, value } => smallvec![self.cast(*op, value, ty)?],
            Select {
                condition,
                if_true,
                if_false,
            } => self.select(condition, if_true, if_false)?,
            Freeze { value } => self.freeze(value)?,
            ExtractValue { aggregate, indices } => self.extract_value(aggregate, indices)?,
            InsertValue {
                aggregate,
                value,
                indices,
            } => self.insert_value(aggregate, value, indices)?,
            GetElementPtr {
                source_type,
                base,
                indices,
                inbounds,
            } => {
                smallvec![self.element_address(source_type, base, indices, *inbounds)?]
            }
            Alloca { .. } => self.alloca(instruction.result)?,
            Load { pointer, access } => self.load(pointer, access, ty)?,
            Store {
                value,
                pointer,
                access,
            } => self.store(value, pointer, access)?,
            Fence {
                ordering,
                single_thread,
            } => self.fence(*ordering, *single_thread),
            Call(call) => self.call(call, instruction.result, following)?,
            other => return Err(unsupported_instruction(other)),
        })
    }

    /// The chain for something that must follow every load and store so far.
    fn root(&mut self) -> Value {
        let loads = std::mem::take(&mut self.pending_loads);
        self.join_into_root(loads)
    }

    /// The chain for leaving the block, which must also wait for the values that other blocks need.
    /// A pending load need not run unless its value is used.
    fn control_root(&mut self) -> Value {
        let exports = std::mem::take(&mut self.pending_exports);
        self.join_into_root(exports)
    }

    fn join_into_root(&mut self, mut chains: Vec<Value>) -> Value {
        let root = self.dag.root();
        if chains.is_empty() {
            return root;
        }
        let follows_root = |chain: &Value| self.dag[chain.node].operands.first() == Some(&root);
        if root != ENTRY && !chains.iter().any(follows_root) {
            chains.push(root);
        }
        let joined = self.dag.token_factor(&chains);
        self.dag.set_root(joined);
        joined
    }
}

fn unsupported_instruction(kind: &InstructionKind) -> Fault {
    Fault::unsupported(format!("the `{}` instruction", kind.opcode()))
}

fn why(instruction: &Instruction) -> Why {
    use InstructionKind::*;
    let reason = match &instruction.kind {
        Alloca { .. } => "a fixed-size alloca is a stack object; its uses make the FrameIndex node",
        Load { .. } => "a load waits for earlier stores through its chain, but not for other loads",
        Store { .. } | Fence { .. } => {
            "it waits for all earlier memory accesses, and becomes the root"
        }
        GetElementPtr { .. } => "an address is the base plus each index times its size",
        Call(call) if call.direct_callee().is_none() => {
            "an indirect call takes its callee as a value"
        }
        Call(_) => "a call follows the calling convention, unless it is an intrinsic with a node",
        Ret { .. } => {
            "the results are copied to their registers, glued to the target's return node"
        }
        Br { .. } | CondBr { .. } => "the block copies out what PHIs need, then branches",
        Switch { .. } => "a switch is a tree of comparisons, each in a block of its own",
        Unreachable => "control never gets here, so no node is needed",
        ExtractValue { .. } | InsertValue { .. } => "an aggregate is only a list of values",
        _ => "the instruction has a generic node, unless its operands let that fold",
    };
    Why::new(format!("build-{}", instruction.kind.opcode()), reason)
}
