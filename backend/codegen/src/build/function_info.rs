//! What the DAGs of one function must agree on: LLVM's `FunctionLoweringInfo`.

use std::ops::Range;

use dagdbg_ir::{BlockId, Body, Call, Function, Instruction, InstructionKind, Type, ValueId};
use dagdbg_trace::{BlockNumber, IrLine, Name, ValueType};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::call::{intrinsic_name, returns_twice};
use super::exports::find_exports;
use super::live_out::LiveOut;
use super::phis::PhiTable;
use super::types::member_types;
use super::{Job, Work, protector};
use crate::calls::Incoming;
use crate::context::Context;
use crate::description::PhysReg;
use crate::fault::{Fault, Result};
use crate::limits;
use crate::machine::{FrameIndex, MachineFunction, VirtReg};

/// The virtual registers of one IR value: the parts of each scalar, in order.
pub(super) type Registers = SmallVec<[VirtReg; 2]>;

pub(crate) struct FunctionInfo<'a> {
    pub(super) context: Context<'a>,
    pub(super) header: &'a Function,
    pub(super) body: &'a Body,
    /// The first machine block of each IR block that can be reached.
    blocks: Vec<Option<BlockNumber>>,
    /// The IR block of each machine block, by number.
    pub(super) ir_blocks: Vec<BlockId>,
    /// By value: whether a DAG other than its own needs it.
    is_exported: Vec<bool>,
    pub(super) registers: FxHashMap<ValueId, Registers>,
    pub(super) stack_objects: FxHashMap<ValueId, StackObject>,
    pub(super) phis: PhiTable<'a>,
    pub(super) live_outs: FxHashMap<VirtReg, LiveOut>,
    pub(super) live_ins: Vec<(PhysReg, VirtReg)>,
    pub(super) incoming: Incoming,
    /// The `sret` argument, if the function has to return it.
    pub(super) returned_pointer: Option<ValueId>,
}

/// A fixed-size `alloca` of the entry block.
#[derive(Clone, Copy)]
pub(super) struct StackObject {
    pub(super) index: FrameIndex,
    /// If this is more than the stack has, the object is larger and its address is rounded up.
    pub(super) align: u64,
}

impl<'a> FunctionInfo<'a> {
    /// Makes the machine blocks and the stack objects.
    pub(crate) fn new(
        header: &'a Function,
        body: &'a Body,
        function: &mut MachineFunction<'a>,
    ) -> Self {
        let context = function.context;
        let has_sret =
            |(_, parameter): &(ValueId, &dagdbg_ir::Parameter)| parameter.attributes.sret;
        let sret = body
            .arguments()
            .zip(&header.parameters)
            .find(has_sret)
            .map(|(id, _)| id);
        let is_guarded = protector::is_needed(context, header, body);
        let mut info = Self {
            context,
            header,
            body,
            blocks: Vec::new(),
            ir_blocks: Vec::new(),
            is_exported: find_exports(context, body, is_guarded),
            registers: FxHashMap::default(),
            stack_objects: FxHashMap::default(),
            phis: PhiTable::new(body),
            live_outs: FxHashMap::default(),
            live_ins: Vec::new(),
            incoming: Incoming::default(),
            returned_pointer: sret.filter(|_| context.target.abi.returns_struct_pointer),
        };
        if let Some(pointer) = info.returned_pointer {
            info.is_exported[pointer.index()] = true;
        }
        info.make_blocks(function);
        info.make_stack_objects(function);
        let is_dynamic_alloca = |instruction: &Instruction| {
            matches!(instruction.kind, InstructionKind::Alloca { .. })
                && instruction
                    .result
                    .is_some_and(|id| !info.stack_objects.contains_key(&id))
        };
        function.frame.has_variable_size = info.instructions().any(is_dynamic_alloca);
        if function.frame.has_variable_size || info.asks_for_frame_pointer() {
            function.frame.pointer = context.target.options.frame_pointer;
        }
        function.frame.is_reentered = info.has_call(|call| returns_twice(context, call));
        let word = context.target.pointer_bytes();
        let guard = is_guarded.then(|| {
            function
                .frame
                .new_local("StackGuardSlot".into(), word, word)
        });
        function.frame.guard = guard;
        info
    }

    fn asks_for_frame_pointer(&self) -> bool {
        let is_asked = match self.header.attribute("frame-pointer") {
            None | Some("none") => false,
            Some("non-leaf") => self.has_call(|call| intrinsic_name(self.context, call).is_none()),
            Some(_) => true,
        };
        is_asked || self.calls_intrinsic("frameaddress")
    }

    /// Those of the blocks that can be reached.
    pub(super) fn instructions(&self) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let blocks = self.body.blocks().filter(|(_, block)| block.reachable);
        blocks.flat_map(|(_, block)| &block.instructions)
    }

    pub(super) fn has_call(&self, test: impl Fn(&Call) -> bool) -> bool {
        let mut instructions = self.instructions();
        instructions.any(|instruction| match &instruction.kind {
            InstructionKind::Call(call) | InstructionKind::Invoke { call, .. } => test(call),
            _ => false,
        })
    }

    pub(super) fn calls_intrinsic(&self, stem: &str) -> bool {
        let name = |call: &Call| intrinsic_name(self.context, call);
        self.has_call(|call| name(call).is_some_and(|name| name.starts_with(stem)))
    }

    /// The virtual register that gets what `physical` holds when the function starts.
    pub(super) fn live_in(
        &mut self,
        function: &mut MachineFunction<'_>,
        physical: PhysReg,
        ty: ValueType,
    ) -> Result<VirtReg> {
        let register = new_register(function, ty)?;
        self.live_ins.push((physical, register));
        Ok(register)
    }

    fn make_blocks(&mut self, function: &mut MachineFunction<'_>) {
        let mut previous = None;
        for (id, block) in self.body.blocks() {
            if block.reachable {
                previous = Some(function.new_block(plain_name(&block.name), previous));
                self.ir_blocks.push(id);
            }
            let place = previous.filter(|_| block.reachable);
            if block.address_taken {
                let labels = function.taken_labels.entry(place).or_default();
                labels.push(block.name.clone());
            }
            self.blocks.push(place);
        }
    }

    fn make_stack_objects(&mut self, function: &mut MachineFunction<'_>) {
        let Context { module, target, .. } = self.context;
        for instruction in &self.body.block(BlockId::ENTRY).instructions {
            let (InstructionKind::Alloca { ty, count, align }, Some(id)) =
                (&instruction.kind, instruction.result)
            else {
                continue;
            };
            let count = count
                .as_ref()
                .map_or(Some(1), |count| count.as_constant()?.as_unsigned());
            let is_scalable = matches!(ty, Type::Vector { scalable: true, .. } | Type::Target(_));
            let Some(count) = count.filter(|_| !is_scalable) else {
                continue;
            };
            let size = target
                .layout
                .alloc_size(module, ty)
                .saturating_mul(count.try_into().unwrap_or(u64::MAX));
            let align = align
                .unwrap_or_else(|| target.layout.preferred_align(module, ty))
                .max(1);
            let own_align = align.min(target.stack_align());
            let name = plain_name(&self.body.value(id).name);
            let index =
                function
                    .frame
                    .new_local(name, size.saturating_add(align - own_align), own_align);
            self.stack_objects.insert(id, StackObject { index, align });
        }
    }

    /// A job for each IR block, the first one last. In reverse post-order, a value's block is
    /// built before the blocks that use it.
    pub(crate) fn jobs(&self) -> Vec<Job> {
        let mut jobs = Vec::new();
        let mut is_seen = vec![false; self.body.block_count()];
        let successors = |block: BlockId| (block, self.body.block(block).successors().into_iter());
        let mut stack = vec![successors(BlockId::ENTRY)];
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.find(|next| !std::mem::replace(&mut is_seen[next.index()], true)) {
                Some(next) => stack.push(successors(next)),
                None => {
                    jobs.push(Job {
                        block: self.block(*block),
                        ir_block: *block,
                        work: Work::Block,
                    });
                    stack.pop();
                }
            }
        }
        jobs
    }

    pub(super) fn block(&self, id: BlockId) -> BlockNumber {
        self.blocks[id.index()].expect("a block that is built branches only to blocks that are")
    }

    pub(super) fn line(&self, line_in_file: u32) -> IrLine {
        IrLine(line_in_file.saturating_sub(self.header.line))
    }

    /// The lines of an IR block, its label included.
    pub(crate) fn lines(&self, id: BlockId) -> Range<IrLine> {
        let block = self.body.block(id);
        self.line(block.line)..self.line(block.terminator().line + 1)
    }

    pub(super) fn is_exported(&self, value: ValueId) -> bool {
        self.is_exported[value.index()]
    }

    /// The registers that carry `value` between blocks. They are made when first asked for.
    pub(super) fn registers_of(
        &mut self,
        function: &mut MachineFunction<'_>,
        value: ValueId,
    ) -> Result<Registers> {
        if let Some(registers) = self.registers.get(&value) {
            return Ok(registers.clone());
        }
        let registers = new_registers(function, &self.body.value(value).ty)?;
        self.registers.insert(value, registers.clone());
        Ok(registers)
    }
}

pub(super) fn new_registers(function: &mut MachineFunction<'_>, ty: &Type) -> Result<Registers> {
    let mut registers = Registers::new();
    for scalar in member_types(function.context, ty)? {
        let (part, count) = function.context.target.register_parts(scalar);
        for _ in 0..count {
            registers.push(new_register(function, part)?);
        }
    }
    Ok(registers)
}

pub(super) fn new_register(function: &mut MachineFunction<'_>, ty: ValueType) -> Result<VirtReg> {
    limits::REGISTERS.check(function.register_count())?;
    let class = function.context.target.registers.class_for(ty);
    let class = class.ok_or_else(|| Fault::target(format!("no register class holds {ty}")))?;
    Ok(function.new_register(class))
}

/// A name as dumps have it: nothing for a number, and quoted only if it could break the line.
fn plain_name(name: &dagdbg_ir::Name) -> Name {
    match name.text() {
        Some(text) if text.contains(char::is_control) => name.to_string().into(),
        text => text.unwrap_or_default().into(),
    }
}
