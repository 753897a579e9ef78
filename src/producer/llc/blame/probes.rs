//! Which instructions of the IR a fault needs.
//!
//! An instruction is taken out by making it a call to an unknown function. That call shows the
//! instruction's operands, and gives its users any value. So a fault before or after it still
//! shows, and only one in which it has a part goes away.

use std::fmt::Write;

use dagdbg_emulate::find_function;
use dagdbg_ir::{Body, Instruction, Type};
use dagdbg_trace::{FunctionTrace, IrLine};

use super::lab::{Lab, bisect};

/// These cannot be calls, or would take the memory of others with them.
const KEPT: [&str; 4] = ["phi", "alloca", "landingpad", "va_arg"];

pub(super) struct Probes<'a> {
    lab: &'a Lab<'a>,
    body: Body,
    /// The line of the module on which the function starts.
    first_line: u32,
    /// How many lines it has.
    length: usize,
}

impl<'a> Probes<'a> {
    pub(super) fn new(lab: &'a Lab<'a>) -> Option<Self> {
        let id = find_function(&lab.module, lab.function)?;
        Some(Self {
            lab,
            body: lab.module.body(id).ok()?,
            first_line: lab.module.function(id).line,
            length: lab.module.source(id).lines().count(),
        })
    }

    /// Whether the lab's function is the one whose lines the trace counts in.
    pub(super) fn has_lines_of(&self, trace: &FunctionTrace) -> bool {
        trace
            .ir()
            .is_some_and(|listing| listing.lines.len() == self.length)
    }

    /// The number and the text that a line has in the lab's module.
    pub(super) fn source(&self, line: IrLine) -> (u32, &'a str) {
        let number = self.first_line + line.0;
        let text = self.lab.module.text().lines().nth(number as usize - 1);
        (number, text.unwrap_or_default().trim())
    }

    pub(super) fn is_needed(&self, line: IrLine) -> bool {
        let instructions = self.instructions();
        let found = instructions
            .iter()
            .find(|it| it.line == self.first_line + line.0);
        found.is_some_and(|it| self.is_wrong_without(&[it]) == Some(false))
    }

    /// The last instruction that the fault needs, which is the root of whatever is matched wrongly.
    pub(super) fn last_needed(&self) -> Option<IrLine> {
        let all = self.instructions();
        let is_wrong_with_first = |count: usize| self.is_wrong_without(&all[count..]);
        if all.is_empty() || is_wrong_with_first(0)? {
            return None;
        }
        let count = bisect(0, all.len(), is_wrong_with_first)?;
        Some(IrLine(all[count - 1].line - self.first_line))
    }

    fn instructions(&self) -> Vec<&Instruction> {
        let all = self
            .body
            .blocks()
            .flat_map(|(_, block)| &block.instructions);
        let is_plain = |ty: &Type| !matches!(ty, Type::Token | Type::Metadata | Type::Label);
        let can_go = |it: &&Instruction| {
            let mut has_plain_types = it.result.is_none_or(|id| is_plain(&self.body.value(id).ty));
            it.kind.for_each_operand(|operand| {
                has_plain_types &=
                    operand.as_local().is_none() || is_plain(self.body.type_of(operand))
            });
            has_plain_types && !it.kind.is_terminator() && !KEPT.contains(&it.kind.opcode())
        };
        all.filter(can_go).collect()
    }

    fn is_wrong_without(&self, instructions: &[&Instruction]) -> Option<bool> {
        let mut lines = Vec::from_iter(self.lab.module.text().lines().map(str::to_owned));
        for instruction in instructions {
            let (call, declaration) = self.probe(instruction);
            lines[instruction.line as usize - 1] = call;
            lines.push(declaration);
        }
        self.lab.on(&lines.join("\n"))?.is_ever_wrong()
    }

    /// The call that takes an instruction's place, and the declaration of its callee.
    fn probe(&self, instruction: &Instruction) -> (String, String) {
        let mut operands = Vec::new();
        instruction.kind.for_each_operand(|operand| {
            operands.extend(operand.as_local().map(|id| self.body.value(id)));
        });
        let types = Vec::from_iter(operands.iter().map(|it| it.ty.to_string())).join(", ");
        let arguments =
            Vec::from_iter(operands.iter().map(|it| format!("{} %{}", it.ty, it.name))).join(", ");
        let result = instruction.result.map(|id| self.body.value(id));
        let (ty, callee) = (
            result.map_or(&Type::Void, |it| &it.ty),
            format!("@dagdbg.probe.{}", instruction.line),
        );
        let mut call = result.map_or(String::new(), |it| format!("%{} = ", it.name));
        write!(call, "call {ty} {callee}({arguments})").expect("a string accepts any write");
        (call, format!("declare {ty} {callee}({types})"))
    }
}
