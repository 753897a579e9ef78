//! The stack protector: `ssp`, `sspstrong` and `sspreq`.
//!
//! The function copies a secret word to the top of its locals, where a buffer that overflows meets
//! it before the return address. Each block that leaves the function is cut in three:
//!
//! ```text
//!              compare the copy with the secret
//!               │ equal                 │ not
//!     the return or tail call     call __stack_chk_fail
//! ```

use dagdbg_ir::{Body, Function, Instruction, InstructionKind, Operand, TailKind, Type, ValueId};
use dagdbg_trace::IrLine;
use rustc_hash::FxHashSet;

use super::call::intrinsic_name;
use super::demands::holds;
use super::{Builder, Work};
use crate::context::Context;
use crate::dag::{Access, Place, Value};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::FrameIndex;
use crate::opcode::{Condition, Opcode};
use crate::symbol::SymbolName;

/// Under `ssp`, a smaller array of characters needs no guard, unless the function says otherwise.
const USUAL_BUFFER_SIZE: u64 = 8;

/// These keep the secret somewhere other than in a global variable.
const OTHER_SYSTEMS: [&str; 3] = ["android", "fuchsia", "openbsd"];

/// Whether a function has the kind of locals that its attribute asks to guard.
pub(super) fn is_needed(context: Context<'_>, header: &Function, body: &Body) -> bool {
    let has = |key| header.attribute(key).is_some();
    let is_strong = has("sspstrong");
    if !is_strong && !has("ssp") {
        return has("sspreq");
    }
    let buffer_size = header.attribute("stack-protector-buffer-size");
    let buffer_size = buffer_size.and_then(|size| size.parse().ok());
    let buffer_size = buffer_size.unwrap_or(USUAL_BUFFER_SIZE);
    let is_buffer = |ty: &Type| match ty {
        Type::Array { length, element } => {
            is_strong || (**element == Type::Int(8) && *length >= buffer_size)
        }
        _ => false,
    };
    let escaping = match is_strong {
        true => escaping_values(context, body),
        false => FxHashSet::default(),
    };
    let is_exposed = |instruction: &Instruction| {
        let InstructionKind::Alloca { ty, count, .. } = &instruction.kind else {
            return false;
        };
        let is_array = match count.as_ref().map(|it| it.as_constant()?.as_unsigned()) {
            None | Some(Some(1)) => false,
            Some(count) => is_strong || count.is_none_or(|count| count >= buffer_size.into()),
        };
        let escapes = instruction.result.is_some_and(|id| escaping.contains(&id));
        is_array || escapes || holds(context.module, ty, &is_buffer)
    };
    has("sspreq") || instructions(body).any(is_exposed)
}

fn instructions(body: &Body) -> impl Iterator<Item = &Instruction> {
    body.blocks().flat_map(|(_, block)| &block.instructions)
}

/// The values that are used as anything but the address of a load or a store. LLVM also looks
/// through constant offsets, so it guards a few functions fewer.
fn escaping_values(context: Context<'_>, body: &Body) -> FxHashSet<ValueId> {
    let mut escaping = FxHashSet::default();
    let mut add = |operand: &Operand| {
        if let Operand::Local(id) = operand {
            escaping.insert(*id);
        }
    };
    let is_marker =
        |call| intrinsic_name(context, call).is_some_and(|it| it.starts_with("lifetime"));
    for instruction in instructions(body) {
        match &instruction.kind {
            InstructionKind::Load { .. } => {}
            InstructionKind::Store { value, .. } => add(value),
            InstructionKind::Call(call) if is_marker(call) => {}
            other => other.for_each_operand(&mut add),
        }
    }
    escaping
}

/// The position of the instruction with which a block leaves the function, if it does.
pub(super) fn exit(instructions: &[Instruction]) -> Option<usize> {
    if !matches!(instructions.last()?.kind, InstructionKind::Ret { .. }) {
        return None;
    }
    let is_tail_call = |instruction: &Instruction| match &instruction.kind {
        InstructionKind::Call(call) => call.tail == TailKind::MustTail,
        _ => false,
    };
    let tail_call = instructions.iter().position(is_tail_call);
    tail_call.or(Some(instructions.len() - 1))
}

impl Builder<'_, '_> {
    pub(super) fn place_guard(&mut self, slot: FrameIndex) -> Result<()> {
        let place = |builder: &mut Self| {
            let (secret, copy) = (builder.secret()?, builder.dag.stack_object(slot));
            let (chain, access) = (builder.root(), builder.volatile_word(copy.place));
            let stored = builder.dag.store(chain, secret, copy.address, access);
            builder.dag.set_root(stored);
            Ok(())
        };
        self.step(IrLine(0), place, || {
            let reason = "a copy of the secret word goes between the locals and the return address";
            Why::new("stack-guard", reason)
        })
    }

    /// Ends the block before the instruction at `position`, which is built in a new one.
    pub(super) fn check_guard(&mut self, slot: FrameIndex, position: usize) -> Result<()> {
        let line = self.info.body.block(self.ir_block).instructions[position].line;
        let line = self.info.line(line);
        let check = |builder: &mut Self| {
            let (secret, copy) = (builder.secret()?, builder.dag.stack_object(slot));
            let copy = builder.load_volatile(copy.address, copy.place);
            let is_intact = builder.dag.compare(Condition::Eq, secret, copy);
            let (smashed, intact) = (builder.add_block(), builder.add_block());
            builder.add_job(smashed, Work::Smashed(line));
            builder.add_job(intact, Work::Exit(position));
            builder.branch(is_intact, intact, smashed);
            Ok(())
        };
        self.step(line, check, || {
            let reason = "the function may return only if its copy of the secret word is intact";
            Why::new("check-stack-guard", reason)
        })
    }

    pub(super) fn report_smashing(&mut self, line: IrLine) -> Result<()> {
        let report = |builder: &mut Self| {
            builder
                .call_runtime("__stack_chk_fail", &[], None)
                .map(drop)
        };
        self.step(line, report, || {
            Why::new(
                "stack-smashed",
                "the runtime ends the program, and never returns",
            )
        })
    }

    fn secret(&mut self) -> Result<Value> {
        let module = self.dag.context.module;
        let triple = module.triple().unwrap_or_default();
        let is_global = matches!(module.flag("stack-protector-guard"), None | Some("global"));
        if !is_global || OTHER_SYSTEMS.iter().any(|system| triple.contains(system)) {
            return Err(Fault::unsupported(
                "a stack guard other than a global variable",
            ));
        }
        let name = module.flag("stack-protector-guard-symbol");
        let name = name.unwrap_or("__stack_chk_guard");
        let declared = module.find_global(name).map(SymbolName::Global);
        let symbol = declared.unwrap_or_else(|| SymbolName::External(name.into()));
        let address = self.dag.symbol(Opcode::GlobalAddress, symbol);
        let place = Place::aligned(self.dag.context.target.pointer_bytes());
        Ok(self.load_volatile(address, place))
    }

    fn load_volatile(&mut self, address: Value, place: Place) -> Value {
        let (chain, access) = (self.root(), self.volatile_word(place));
        let [value, loaded] = self.dag.load(chain, address, access);
        self.dag.set_root(loaded);
        value
    }

    fn volatile_word(&self, place: Place) -> Access {
        Access {
            is_volatile: true,
            ..Access::new(self.dag.context.target.pointer_type, place)
        }
    }
}
