//! Reads the lines between `# Machine code for function` and `# End machine code`.

use std::sync::Arc;

use dagdbg_trace::{
    BlockHeader, BlockNumber, Declaration, Instruction, MachineBlock, MachineFunction, Step,
};
use rustc_hash::FxHashSet;

use super::changes;
use crate::syntax::instruction;

/// A function whose instructions have no ids or origins yet.
#[derive(Default)]
pub(super) struct Dump {
    preamble: Vec<Declaration>,
    numbers: FxHashSet<BlockNumber>,
    pub(super) blocks: Vec<(BlockHeader, Vec<Instruction>)>,
}

impl Dump {
    pub(super) fn parse(text: &str) -> Self {
        let mut dump = Self::default();
        text.lines().for_each(|line| dump.add_line(line));
        dump
    }

    fn add_line(&mut self, line: &str) {
        let text = line.trim();
        if let Some(header) = instruction::parse_label(text) {
            // In a damaged dump, a label may come twice.
            if self.numbers.insert(header.number) {
                self.blocks.push((header, Vec::new()));
            }
            return;
        }
        let Some((header, instructions)) = self.blocks.last_mut() else {
            self.preamble.push(Declaration::parse(line));
            return;
        };
        if let Some(successors) = text.strip_prefix("successors: ") {
            header.successors = instruction::parse_successors(successors);
        } else if let Some(registers) = text.strip_prefix("liveins: ") {
            header.live_ins = instruction::parse_live_ins(registers);
        } else if let ("}", Some(last)) = (text, instructions.last_mut()) {
            last.suffix = format!("{} }}", last.suffix).into();
        } else if line.starts_with([' ', '\t']) {
            instructions.extend(instruction::parse(text));
        }
    }

    /// `settle` gets each instruction with its position in the function.
    pub(super) fn into_function(
        self,
        mut settle: impl FnMut(usize, Instruction) -> Arc<Instruction>,
    ) -> MachineFunction {
        let mut function = MachineFunction {
            preamble: self.preamble,
            ..MachineFunction::default()
        };
        let mut positions = 0..;
        for (header, instructions) in self.blocks {
            let numbered = instructions.into_iter().zip(&mut positions);
            function.blocks.push(MachineBlock {
                header: Arc::new(header),
                instructions: numbered
                    .map(|(instruction, at)| settle(at, instruction))
                    .collect(),
            });
        }
        function
    }
}

/// Whether it only annotates the code, so that nothing expands into it.
pub(super) fn is_annotation(instruction: &Instruction) -> bool {
    instruction.opcode.starts_with("DBG_") || instruction.opcode == "CFI_INSTRUCTION"
}

/// A function that has only this instruction, and the step that makes it.
pub(crate) fn lone_instruction(text: &str) -> (MachineFunction, Step) {
    let dump = Dump::parse(&format!("bb.0:\n  {text}"));
    let function = dump.into_function(|_, instruction| Arc::new(instruction));
    let mut step = Step::new(None, "the report shows this instruction".into());
    step.changes = changes::between(&MachineFunction::default(), &function);
    (function, step)
}
