//! How large a module is, and how much of it is undefined on its face.

use dagdbg_ir::{Callee, ConstantKind, InstructionKind, Module, Operand};

/// It goes by the layout of the lines, so that it serves for any IR and for machine IR.
pub(crate) fn instructions(text: &str) -> usize {
    const CONTINUATIONS: [&str; 5] = ["to label ", "catch ", "cleanup", "filter ", "bb."];
    let mut is_in_body = false;
    let is_instruction = |line: &&str| {
        let code = line.split(';').next().unwrap_or_default().trim();
        if code.starts_with("define ") || code.starts_with("body:") {
            is_in_body = true;
            return false;
        }
        is_in_body &= !matches!(code, "}" | "..." | "---");
        let is_case = code.starts_with('i') && code[1..].starts_with(|it: char| it.is_numeric());
        let continues = is_case || CONTINUATIONS.iter().any(|start| code.starts_with(start));
        let starts_well = code.starts_with(|it: char| it.is_alphabetic() || "%$".contains(it));
        is_in_body && starts_well && !continues && !code.ends_with(':')
    };
    text.lines().filter(is_instruction).count()
}

/// The instructions, and then all lines but the comments and settings that llvm-reduce adds.
pub(crate) fn size(text: &str) -> (usize, usize) {
    const ADDED: [&str; 5] = [";", "source_filename", "target ", "attributes ", "!"];
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty());
    let own = lines.filter(|line| !ADDED.iter().any(|start| line.starts_with(start)));
    (instructions(text), own.count())
}

/// Both are zero for IR that cannot be read.
#[derive(Default)]
pub(crate) struct Hazards {
    /// How many accesses, calls and branches go through null, undef or poison.
    pub(crate) fatal: usize,
    /// How many operands are undef or poison.
    pub(crate) undefined: usize,
}

impl Hazards {
    pub(crate) fn of(text: &str) -> Self {
        let mut hazards = Self::default();
        let Ok(module) = Module::parse(text.into()) else {
            return hazards;
        };
        let bodies = module.definitions();
        for body in bodies.filter_map(|(id, _)| module.body(id).ok()) {
            let instructions = body.blocks().flat_map(|(_, block)| &block.instructions);
            instructions.for_each(|it| hazards.count(&it.kind));
        }
        hazards
    }

    fn count(&mut self, instruction: &InstructionKind) {
        let is = |operand: &Operand, kind| operand.as_constant().is_some_and(|it| it.kind == kind);
        let is_undefined =
            |it: &Operand| is(it, ConstantKind::Undef) || is(it, ConstantKind::Poison);
        let is_fatal = |it: &Operand| is_undefined(it) || is(it, ConstantKind::Null);
        self.fatal += usize::from(must_be_defined(instruction).is_some_and(is_fatal));
        instruction.for_each_operand(|it| self.undefined += usize::from(is_undefined(it)));
    }
}

fn must_be_defined(kind: &InstructionKind) -> Option<&Operand> {
    match kind {
        InstructionKind::Load { pointer, .. }
        | InstructionKind::Store { pointer, .. }
        | InstructionKind::AtomicRmw { pointer, .. }
        | InstructionKind::CmpXchg { pointer, .. }
        | InstructionKind::GetElementPtr { base: pointer, .. } => Some(pointer),
        InstructionKind::CondBr { condition, .. } => Some(condition),
        InstructionKind::Switch { value, .. } => Some(value),
        InstructionKind::Call(call) => match &call.callee {
            Callee::Operand(callee) => Some(callee),
            Callee::InlineAsm(_) => None,
        },
        _ => None,
    }
}
