//! Prints inline assembly: its own text, with the operands filled in.

use dagdbg_trace::{InstructionId, Name};

use super::Printer;
use crate::fault::{Fault, Result};
use crate::inline_asm::{Piece, Role, groups, pieces};
use crate::journal::Why;
use crate::machine::Operand;

impl Printer<'_, '_> {
    pub(super) fn print_inline_assembly(&mut self, id: InstructionId) -> Result<()> {
        let text = self
            .inline_text(id)
            .map_err(|fault| fault.at_instruction(id))?;
        let comment = &self.function.context.target.comment;
        self.line(format_args!("\t{comment}APP"));
        self.record(id, || {
            Why::new("inline-assembly", "its text is copied, operands filled in")
        });
        let around = &self.function.context.target.options.around_inline_assembly;
        let (before, after) = around.split_at(
            around
                .iter()
                .position(Name::is_empty)
                .unwrap_or(around.len()),
        );
        let after = after.iter().skip(1).map(Name::as_str);
        for line in before
            .iter()
            .map(Name::as_str)
            .chain(text.lines())
            .chain(after)
        {
            self.line(format_args!("\t{}", line.trim_start()));
        }
        self.line(format_args!("\t{comment}NO_APP"));
        Ok(())
    }

    fn inline_text(&self, id: InstructionId) -> Result<String> {
        let broken = || Fault::bug("inline assembly has lost an operand");
        let template = self.function[id].inline_text().ok_or_else(broken)?;
        let groups: Vec<_> =
            groups(&self.function[id].operands[1..], Operand::as_immediate).collect();
        let print = |piece| match piece {
            Piece::Text(text) => Some(text.to_owned()),
            Piece::Comment => Some(self.function.context.target.comment.to_string()),
            Piece::Unique => Some(format!("{}{:06}", self.id.index() + 1, id.0)),
            Piece::Operand(number, modifier) => {
                let (role, group) = groups.get(number)?;
                self.inline_operand(*role, group.first()?, modifier)
            }
        };
        pieces(template)?
            .into_iter()
            .map(print)
            .collect::<Option<_>>()
            .ok_or_else(broken)
    }

    fn inline_operand(&self, role: Role, operand: &Operand, modifier: &str) -> Option<String> {
        let target = self.function.context.target;
        let text = self.operand(operand)?;
        Some(match (modifier, role, operand.as_immediate()) {
            // These make one text serve for a register and for an immediate.
            ("i", Role::Immediate, _) => "i".to_owned(),
            ("i", ..) => String::new(),
            ("z", _, Some(0)) => target.registers[target.registers.constant()?]
                .assembly_name
                .to_string(),
            ("n", _, Some(number)) => number.wrapping_neg().to_string(),
            ("", Role::Immediate, _) => format!("{}{text}", target.options.immediate_prefix),
            (_, Role::Memory, _) | ("a", Role::Input, _) => format!("0({text})"),
            _ => text,
        })
    }
}
