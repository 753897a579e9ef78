//! Prints a function as assembly for a GNU-style ELF assembler.

pub(crate) mod data;
mod exceptions;
mod inline;
mod sections;
mod sum;
mod symbols;
mod tables;
mod unwind;

use std::fmt::{self, Display, Write};

use dagdbg_ir::{Function, FunctionId, Global, quote_name};
use dagdbg_trace::{AssemblyLine, BlockNumber, InstructionId, Item, Relation};

use crate::description::{Piece, Syntax};
use crate::expansion::passes;
use crate::fault::{Fault, Result};
use crate::journal::{Journal, Why, origin};
use crate::machine::{MachineFunction, Operand, Position};
use crate::opcode::MachineOpcode;
use crate::symbol::{Symbol, SymbolName};
use crate::text::text;
use exceptions::{ExceptionTable, Mark};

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
        let global = self.function.context.module.global(self.header().global);
        let name = symbols::name(global);
        let table = ExceptionTable::of(self.function)?;
        let describes_frame = self.needs_frame_description();
        self.print_heading(global, &name);
        if describes_frame {
            self.line("\t.cfi_startproc");
        }
        if table.is_some() {
            self.announce_exception_table()?;
        }
        self.print_blocks(describes_frame.then(|| self.end_of_prologue()))?;
        self.print_taken_labels(None);
        if table.is_some() {
            self.print_mark(Mark::End);
        }
        if describes_frame {
            self.line("\t.cfi_endproc");
        }
        self.line(format_args!("\t.size\t{name}, .-{name}"));
        self.print_tables(&name);
        table.map_or(Ok(()), |table| self.print_exception_table(&table))
    }

    fn header(&self) -> &'a Function {
        self.function.context.module.function(self.id)
    }

    fn print_heading(&mut self, global: &Global, name: &str) {
        let context = self.function.context;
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
        for directive in &context.target.options.directives {
            self.line(format_args!("\t{directive}"));
        }
    }

    /// `frame_at` is where the frame is described, if it needs to be.
    fn print_blocks(&mut self, frame_at: Option<Position>) -> Result<()> {
        let function = self.function;
        let mut is_target = vec![false; function.block_count()];
        for target in function
            .all_instructions()
            .flat_map(|id| function[id].targets())
            .chain(function.jump_tables.iter().flatten().copied())
            .chain(function.handlers.pads.keys().copied())
        {
            is_target[target.0 as usize] = true;
        }
        for block in function.layout() {
            self.block = Some(block);
            self.print_taken_labels(Some(block));
            self.print_label(block, is_target[block.0 as usize]);
            self.print_code(block, frame_at)?;
        }
        self.block = None;
        Ok(())
    }

    fn print_code(&mut self, block: BlockNumber, frame_at: Option<Position>) -> Result<()> {
        let invoke = self.start_of_invoke(block)?;
        for id in self.function.instructions(block) {
            if frame_at == Some(self.function.before(id)) {
                self.describe_frame()?;
            }
            if invoke == Some(id) {
                self.print_mark(Mark::BeforeInvoke(block));
            }
            self.print_instruction(id)?;
        }
        if frame_at == Some(Position::end_of(block)) {
            self.describe_frame()?;
        }
        if invoke.is_some() {
            self.print_mark(Mark::AfterInvoke(block));
        }
        Ok(())
    }

    /// `None` stands for the blocks that nothing reaches, whose labels must exist all the same.
    fn print_taken_labels(&mut self, block: Option<BlockNumber>) {
        let own = self.header().global;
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
            for text in self.text[start..].split('\n') {
                let mut line = AssemblyLine::new(text.into());
                line.block = self.block;
                self.lines.push(line);
            }
        }
        self.text.push('\n');
    }

    fn print_instruction(&mut self, id: InstructionId) -> Result<()> {
        let (function, target) = (self.function, self.function.context.target);
        let instruction = &function[id];
        if instruction.opcode == MachineOpcode::INLINEASM {
            return self.print_inline_assembly(id);
        }
        let definition = &target.instructions[instruction.opcode];
        let alias = target
            .rules
            .aliases
            .get(instruction.opcode)
            .iter()
            .find(|alias| {
                function.context.meets(alias.requirement)
                    && passes(function, &alias.tests, &instruction.operands)
            });
        let syntax = alias
            .map(|alias| &alias.syntax)
            .or(definition.syntax.as_ref());
        let (start, mut text) = (self.text.len(), std::mem::take(&mut self.text));
        text.push('\t');
        let is_filled = syntax
            .and_then(|syntax| self.fill(&mut text, syntax, &instruction.operands))
            .is_some();
        self.text = text;
        if !is_filled {
            let message = format!(
                "no OperandPrinter matches an operand of {}",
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

    fn fill(&self, text: &mut String, syntax: &Syntax, operands: &[Operand]) -> Option<()> {
        for piece in &syntax.0 {
            match piece {
                Piece::Text(piece) => *text += piece,
                Piece::Operand {
                    position,
                    printer: None,
                } => self.write_operand(text, operands.get(*position)?)?,
                Piece::Operand {
                    position,
                    printer: Some(method),
                } => {
                    let (context, parts) = (self.function.context, operands.get(*position..)?);
                    let mut printers = context
                        .target
                        .rules
                        .printers
                        .iter()
                        .filter(|it| it.heading.name == *method);
                    let printer = printers.find(|it| {
                        context.meets(it.heading.requirement)
                            && passes(self.function, &it.tests, parts)
                    })?;
                    self.fill(text, &printer.result, parts)?;
                }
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
            Operand::Symbol(symbol) => {
                let symbol = self.symbol(symbol);
                if text.ends_with([' ', '\t', ',']) && self.starts_with_own_word(&symbol) {
                    *text += "0+";
                }
                *text += &symbol;
            }
            Operand::Frame(_) | Operand::RegisterMask => return None,
        }
        Some(())
    }

    /// Whether the assembler would take it for something of its own, such as a register.
    fn starts_with_own_word(&self, symbol: &str) -> bool {
        let name = symbol.split(['+', '-']).next().unwrap_or_default();
        let mut words = self.function.context.target.options.assembler_words.iter();
        words.any(|word| word.eq_ignore_ascii_case(name))
    }

    fn symbol(&self, symbol: &Symbol) -> String {
        let context = self.function.context;
        let address = match &symbol.name {
            SymbolName::Global(id) => symbols::address(context.module.global(*id), symbol.offset),
            SymbolName::External(name) => symbols::quote(name),
            SymbolName::Block { function, label } => symbols::taken_label(*function, label),
            SymbolName::JumpTable(number) => self.table_label(*number as usize),
            SymbolName::Pooled { bits, value } => self.pool_label(*bits, *value),
        };
        match context
            .target
            .relocations
            .get(symbol.target_flags)
            .map(|it| &it.syntax)
        {
            Some([before, after]) => format!("{before}{address}{after}"),
            None => address,
        }
    }
}
