//! Prints a function as assembly for a GNU-style ELF assembler.

pub(crate) mod data;
mod inline;
mod sections;
mod sum;
mod symbols;
mod tables;

use std::fmt::{self, Display, Write};

use dagdbg_ir::{FunctionId, quote_name};
use dagdbg_trace::{AssemblyLine, BlockNumber, InstructionId, Item, Relation};

use crate::description::{Alias, AliasTest, Piece, Syntax};
use crate::fault::{Fault, Result};
use crate::journal::{Journal, Why, origin};
use crate::machine::{Instruction, MachineFunction, Operand, Reg};
use crate::symbol::{Symbol, SymbolName};
use crate::text::text;

pub(crate) struct Printer<'f, 'a> {
    function: &'f MachineFunction<'a>,
    id: FunctionId,
    pub(crate) text: String,
    /// The same text with what is known about each line, when recording.
    pub(crate) lines: Vec<AssemblyLine>,
    pub(crate) journal: Journal,
    block: Option<BlockNumber>,
}

impl<'f, 'a> Printer<'f, 'a> {
    pub(crate) fn new(function: &'f MachineFunction<'a>, id: FunctionId) -> Self {
        Self {
            function,
            id,
            text: String::new(),
            lines: Vec::new(),
            journal: Journal::default(),
            block: None,
        }
    }

    pub(crate) fn print(&mut self) -> Result<()> {
        let context = self.function.context;
        let global = context
            .module
            .global(context.module.function(self.id).global);
        let name = symbols::name(global);
        self.line(sections::function_directive(
            context.module,
            context.target,
            global,
        ));
        symbols::linkage(global)
            .iter()
            .for_each(|directive| self.line(directive));
        let align = global
            .align
            .unwrap_or(1)
            .max(context.target.function_alignment);
        self.line(format_args!("\t.p2align\t{}", align.ilog2()));
        self.line(format_args!("\t.type\t{name},@function"));
        self.line(format_args!("{name}:"));
        self.print_blocks()?;
        self.print_taken_labels(None);
        self.line(format_args!("\t.size\t{name}, .-{name}"));
        self.print_tables(&name);
        Ok(())
    }

    fn print_blocks(&mut self) -> Result<()> {
        let function = self.function;
        let mut is_target = vec![false; function.block_count()];
        for target in function
            .all_instructions()
            .flat_map(|id| function[id].targets())
            .chain(function.jump_tables.iter().flatten().copied())
        {
            is_target[target.0 as usize] = true;
        }
        for block in function.layout() {
            self.block = Some(block);
            self.print_taken_labels(Some(block));
            self.print_label(block, is_target[block.0 as usize]);
            function
                .instructions(block)
                .try_for_each(|id| self.print_instruction(id))?;
        }
        self.block = None;
        Ok(())
    }

    /// `None` stands for the blocks that nothing reaches, whose labels must exist all the same.
    fn print_taken_labels(&mut self, block: Option<BlockNumber>) {
        let own = self.function.context.module.function(self.id).global;
        for label in self.function.taken_labels.get(&block).into_iter().flatten() {
            self.line(format_args!("{}:", symbols::taken_label(own, label)));
        }
    }

    fn print_label(&mut self, block: BlockNumber, is_target: bool) {
        let comment = &self.function.context.target.comment;
        let label = match is_target {
            true => text!("{}:", self.label(block)),
            false => text!("{comment} {block}:"),
        };
        match self.function[block].name.as_str() {
            "" => self.line(label),
            name => self.line(format_args!("{label:<31} {comment} %{}", quote_name(name))),
        }
    }

    fn label(&self, block: BlockNumber) -> impl Display {
        fmt::from_fn(move |f| write!(f, ".LBB{}_{}", self.id.index(), block.0))
    }

    fn line(&mut self, text: impl Display) {
        let start = self.text.len();
        let _ = write!(self.text, "{text}");
        self.end_line(start);
    }

    /// Ends the line that starts at this byte of the text.
    fn end_line(&mut self, start: usize) {
        if self.function.context.recording {
            let mut line = AssemblyLine::new(self.text[start..].into());
            line.block = self.block;
            self.lines.push(line);
        }
        self.text.push('\n');
    }

    fn print_instruction(&mut self, id: InstructionId) -> Result<()> {
        let (function, target) = (self.function, self.function.context.target);
        let instruction = &function[id];
        if target.abi.inline_assembly == Some(instruction.opcode) {
            return self.print_inline_assembly(id);
        }
        let definition = &target.instructions[instruction.opcode];
        let alias = target
            .templates
            .aliases(instruction.opcode)
            .iter()
            .find(|alias| fits(alias, instruction));
        let syntax = alias
            .map(|alias| &alias.syntax)
            .or(definition.syntax.as_ref());
        let (start, mut text) = (self.text.len(), std::mem::take(&mut self.text));
        let is_filled = syntax
            .and_then(|syntax| self.fill(&mut text, syntax, instruction))
            .is_some();
        self.text = text;
        if !is_filled {
            let message = format!(
                "the target's hooks cannot print an operand of {}",
                function.show(id)
            );
            return Err(Fault::target(message).at_instruction(id));
        }
        self.end_line(start);
        let name = &definition.name;
        self.record(id, || match alias {
            Some(alias) => Why::new(
                "alias",
                text!("{name} has another spelling for these operands"),
            )
            .at(&alias.location),
            None => Why::new("print", text!("{name} is printed by its assembly string"))
                .at(&definition.location),
        });
        Ok(())
    }

    /// Ends the step that made the last line of an instruction.
    fn record(&mut self, id: InstructionId, why: impl FnOnce() -> Why) {
        if let Some(line) = self.lines.last_mut() {
            line.origin = origin(self.function[id].line);
            let from = Item::Instruction(id);
            let to = Item::AssemblyLine(self.lines.len() as u32 - 1);
            self.journal.link(from, to, Relation::Became);
            self.journal.end_step(why(), None, Some(from));
        }
    }

    fn fill(&self, text: &mut String, syntax: &Syntax, instruction: &Instruction) -> Option<()> {
        let hooks = self.function.hooks;

        text.push('\t');
        for piece in &syntax.0 {
            let (operands, printer) = match piece {
                Piece::Text(piece) => {
                    *text += piece;
                    continue;
                }
                Piece::Operand { position, printer } => {
                    (instruction.operands.get(*position..)?, printer)
                }
            };
            match printer {
                Some(method) => {
                    *text += &hooks.print_operand(method, operands, &|it| self.operand(it))?
                }
                None => self.write_operand(text, operands.first()?)?,
            }
        }
        Some(())
    }

    fn operand(&self, operand: &Operand) -> Option<String> {
        let mut text = String::new();
        self.write_operand(&mut text, operand).map(|()| text)
    }

    /// `None` for an operand that earlier stages should have replaced.
    fn write_operand(&self, text: &mut String, operand: &Operand) -> Option<()> {
        let registers = &self.function.context.target.registers;
        match operand {
            Operand::Register(it) => *text += &registers[it.register.as_physical()?].assembly_name,
            Operand::Immediate(value) => write!(text, "{value}").ok()?,
            Operand::Block(block) => write!(text, "{}", self.label(*block)).ok()?,
            Operand::Symbol(symbol) => *text += &self.symbol(symbol),
            Operand::Frame(_) | Operand::RegisterMask => return None,
        }
        Some(())
    }

    fn symbol(&self, symbol: &Symbol) -> String {
        let context = self.function.context;
        let address = match &symbol.name {
            SymbolName::Global(id) => symbols::address(context.module.global(*id), symbol.offset),
            SymbolName::External(name) => symbols::quote(name),
            SymbolName::Block { function, label } => symbols::taken_label(*function, label),
            SymbolName::JumpTable(number) => self.table_label(*number as usize),
            SymbolName::Pooled { value, .. } => self.pool_label(*value),
        };
        match context.target.hooks.relocation(symbol.target_flags) {
            Some(operator) => format!("{operator}({address})"),
            None => address,
        }
    }
}

fn fits(alias: &Alias, instruction: &Instruction) -> bool {
    alias
        .tests
        .iter()
        .enumerate()
        .all(|(position, test)| match *test {
            AliasTest::Register(register) => {
                instruction.register(position) == Some(Reg::Physical(register))
            }
            AliasTest::Immediate(value) => instruction.immediate(position) == Some(value),
            AliasTest::SameAs(other) => {
                let same_register = instruction
                    .register(position)
                    .is_some_and(|own| instruction.register(other) == Some(own));
                same_register
                    || instruction.operands.get(position) == instruction.operands.get(other)
            }
        })
}
