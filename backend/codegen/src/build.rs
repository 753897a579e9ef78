//! Builds the first DAG of each block, one IR instruction at a time.

mod arguments;
mod arithmetic;
mod atomics;
mod call;
mod constants;
mod control;
mod copy_elision;
mod demands;
mod exceptions;
mod exports;
mod function_info;
mod inline_asm;
mod intrinsics;
mod live_out;
mod loops;
mod memory;
mod phis;
mod pointers;
mod protector;
mod stack;
mod switch;
mod types;
mod values;
mod vectors;

use dagdbg_ir::{BlockId, Callee, Instruction, InstructionKind, Operand, ValueId};
use dagdbg_trace::{BlockNumber, IrLine, NodeId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(crate) use function_info::FunctionInfo;

use crate::dag::{Dag, ENTRY, Value};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{FrameIndex, MachineFunction};
use crate::text::text;
use loops::Loop;
use switch::Decision;

/// The scalars of one IR value. An aggregate has one for each member, and `void` has none.
type Values = SmallVec<[Value; 1]>;

/// The work of one DAG.
pub(crate) struct Job {
    pub(crate) block: BlockNumber,
    pub(crate) ir_block: BlockId,
    work: Work,
}

/// Most IR blocks are one DAG. A `switch`, a loop or the stack protector makes more.
enum Work {
    Block,
    Switch(Decision),
    LoopBody(Loop),
    /// The instructions from the one that needed the loop on.
    AfterLoop(Loop),
    /// The instructions from this position on, once the stack guard is known to be intact.
    Exit(usize),
    /// What the exit on this line does if the guard is not.
    Smashed(IrLine),
}

/// Returns the jobs of the blocks that this one added, which should be built next.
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
    match job.work {
        Work::Block => builder.ir_block()?,
        Work::Switch(decision) => builder.switch_block(decision)?,
        Work::LoopBody(state) => builder.loop_body(state)?,
        Work::AfterLoop(state) => builder.after_loop(state)?,
        Work::Exit(position) => builder.instructions_from(position, None)?,
        Work::Smashed(line) => builder.report_smashing(line)?,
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
            if let Some(slot) = self.dag.frame.guard {
                self.place_guard(slot)?;
            }
        } else {
            let line = self.info.line(block.line);
            self.dag.record_building(line, None, || {
                Why::new("entry-token", "every chain starts here")
            });
            self.info.meet_phi_inputs(self.ir_block);
        }
        self.instructions_from(0, self.dag.frame.guard)
    }

    /// `guard` is the stack protector's slot, if that is still to be checked.
    fn instructions_from(&mut self, start: usize, guard: Option<FrameIndex>) -> Result<()> {
        let instructions = &self.info.body.block(self.ir_block).instructions;
        let exit = guard.and_then(|slot| Some((slot, protector::exit(instructions)?)));
        for (position, instruction) in instructions.iter().enumerate().skip(start) {
            let is_phi = matches!(instruction.kind, InstructionKind::Phi { .. });
            if is_phi || self.elided_stores.contains(&position) {
                continue;
            }
            if let Some((slot, _)) = exit.filter(|(_, exit)| *exit == position) {
                return self.check_guard(slot, position);
            }
            let line = self.info.line(instruction.line);
            let demands = self.info.check_instruction_demands(instruction);
            demands.map_err(|fault| fault.at_line(line))?;
            if loops::is_needed(self.dag.context, self.info.body, instruction) {
                return self.enter_loop(position);
            }
            let following = &instructions[position + 1..];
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

    /// A new block right after this one, for a further part of the same IR block.
    fn add_block(&mut self) -> BlockNumber {
        self.info.ir_blocks.push(self.ir_block);
        self.function.new_block_after(self.block)
    }

    /// The last that is added is built first.
    fn add_job(&mut self, block: BlockNumber, work: Work) {
        self.further_jobs.push(Job {
            block,
            ir_block: self.ir_block,
            work,
        });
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
        let outcome = self.dag.check_size().and_then(|()| build(self));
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
        let kind = &instruction.kind;
        if let InstructionKind::Invoke { call, unwind, .. } = kind {
            self.prepare_invoke(call, *unwind)?;
        }
        // An invoke computes a value and also ends its block.
        if !kind.is_terminator() || matches!(kind, InstructionKind::Invoke { .. }) {
            let values = self.compute(instruction, following)?;
            if let Some(id) = instruction.result.filter(|_| !self.has_tail_call) {
                self.define(id, values)?;
            }
        }
        if kind.is_terminator() {
            self.export_phi_inputs()?;
            self.terminator(kind)?;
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
            FNeg { value } => smallvec![self.negate(instruction.flags, value)?],
            FCmp {
                predicate,
                left,
                right,
            } => smallvec![self.compare_floats(*predicate, left, right)?],
            ExtractElement { vector, index } => smallvec![self.extract_element(vector, index)?],
            InsertElement {
                vector,
                value,
                index,
            } => smallvec![self.insert_element(vector, value, index)?],
            ShuffleVector { left, right, mask } => smallvec![self.shuffle(left, right, mask)?],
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
            Alloca { ty, count, align } => {
                self.alloca(instruction.result, ty, count.as_ref(), *align)?
            }
            VaArg { list } => self.next_vararg(list, ty)?,
            AtomicRmw { .. } | CmpXchg { .. } => self.atomic(instruction)?,
            Load { access, .. } | Store { access, .. } if access.ordering.is_some() => {
                self.atomic(instruction)?
            }
            LandingPad { cleanup, clauses } => self.landing_pad(ty, clauses, *cleanup)?,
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
            Call(call) | Invoke { call, .. } => self.call(call, instruction, following)?,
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
    const ATOMIC: &str = "there are no atomic instructions, so this calls libatomic";
    let reason = match &instruction.kind {
        Alloca {
            count: Some(Operand::Local(_)),
            ..
        } => "an alloca of variable size moves the stack pointer",
        Alloca { .. } => "a fixed-size alloca is a stack object; its uses make the FrameIndex node",
        Load { access, .. } | Store { access, .. } if access.ordering.is_some() => ATOMIC,
        AtomicRmw { .. } | CmpXchg { .. } => ATOMIC,
        Call(call) if matches!(call.callee, Callee::InlineAsm(_)) => {
            "each operand gets a register, an address or a number, as its constraint says"
        }
        Invoke { .. } => {
            "an invoke is a call and a jump; only the exception table leads to its landing pad"
        }
        LandingPad { .. } => "the unwinder leaves the exception and its selector in registers",
        Resume { .. } => "the unwinder is called to go on, and does not return",
        VaArg { .. } => "the list is an address, which moves on past the argument that is read",
        IndirectBr { .. } => "a jump to an address may reach any block of its list",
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
        Switch { .. } => "a switch is a jump table, or comparisons in blocks of their own",
        Unreachable => "control never gets here, so no node is needed",
        ExtractValue { .. } | InsertValue { .. } => "an aggregate is only a list of values",
        _ => "the instruction has a generic node, unless its operands let that fold",
    };
    Why::new(text!("build-{}", instruction.kind.opcode()), reason)
}
