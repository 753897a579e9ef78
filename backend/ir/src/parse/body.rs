//! A function's body: blocks, and the operands that all instructions read.

mod aggregate;
mod call;
mod control;
mod exception;
mod instruction;
mod locals;
mod memory;

use std::ops::Range;

use super::Parser;
use crate::error::Result;
use crate::text::{Kind, Span};
use crate::verify::{self, PhiSite, Use};
use crate::{
    Block, BlockId, Body, Flags, Function, Instruction, InstructionKind, Mention, Module, Name,
    Operand, Promises, Spelling, Type,
};
use locals::Locals;

/// `spellings` gets one entry for each instruction.
pub(crate) fn body(
    module: &Module,
    function: &Function,
    spellings: Option<&mut Vec<Spelling>>,
) -> Result<Body> {
    let Some(open) = function.body_start else {
        let message = format!("`@{}` is only declared; it has no body", function.name);
        return Err(module.error(function.source, message));
    };
    let mut parser = BodyParser {
        input: Parser::new(module, open.span.to(function.source), open.line),
        function,
        locals: Locals::new(module, function),
        blocks: Vec::new(),
        instructions: Vec::new(),
        flags: Flags::default(),
        uses: Vec::new(),
        phis: Vec::new(),
        has_alias_metadata: false,
        spellings,
        mentions: Vec::new(),
    };
    parser.input.advance();
    parser.block()?;
    while !parser.input.at(Kind::RightBrace) {
        if parser.input.word() == "uselistorder" {
            parser.input.skip_use_list_order()?;
        } else {
            parser.block()?;
        }
    }
    parser.finish()
}

struct BodyParser<'m> {
    input: Parser<'m>,
    function: &'m Function,
    locals: Locals<'m>,
    blocks: Vec<Block>,
    /// Those of the block being read.
    instructions: Vec<Instruction>,
    /// Those of the instruction being read.
    flags: Flags,
    uses: Vec<Use>,
    phis: Vec<PhiSite>,
    has_alias_metadata: bool,
    spellings: Option<&'m mut Vec<Spelling>>,
    /// Those of the instruction being read, if spellings are wanted.
    mentions: Vec<(Range<usize>, Mention)>,
}

/// An instruction and the type of its result.
type Parsed = (InstructionKind, Type);

impl BodyParser<'_> {
    fn block(&mut self) -> Result<()> {
        let first = self.input.token;
        let label = self
            .input
            .eat(Kind::Label)
            .then(|| self.input.name_of(first));
        let name =
            self.locals
                .define_block(label.transpose()?, first.span, self.current_block())?;
        while !self
            .instructions
            .last()
            .is_some_and(|last| last.kind.is_terminator())
        {
            self.statement(&name)?;
        }
        self.blocks.push(Block {
            name,
            line: first.line,
            // Draining keeps the buffer for the next block, and allocates this one's only once.
            instructions: self.instructions.drain(..).collect(),
            predecessors: Vec::new(),
            reachable: false,
            address_taken: false,
        });
        Ok(())
    }

    fn statement(&mut self, block: &Name) -> Result<()> {
        let first = self.input.token;
        let result_name = match first.kind {
            Kind::DebugRecord => {
                self.input.advance();
                return self.input.skip_parentheses();
            }
            Kind::Label | Kind::RightBrace => {
                let message = format!(
                    "the block `%{block}` must end in a terminator, such as `ret` or `br`, before this"
                );
                return Err(self.input.error(first.span, message));
            }
            Kind::Local => {
                self.input.advance();
                self.input.expect(Kind::Equals)?;
                Some(self.input.name_of(first)?)
            }
            _ => None,
        };
        let opcode = self.here();
        self.mentions.clear();
        let (kind, ty) = self.instruction()?;
        let promises = self.attachments()?.shared();
        let result = if ty != Type::Void {
            let place = (self.current_block(), self.current_position());
            Some(
                self.locals
                    .define_value(result_name, first.span, ty, place)?,
            )
        } else if result_name.is_some() {
            let message = format!("this `{}` has no result to name", kind.opcode());
            return Err(self.input.error(first.span, message));
        } else {
            None
        };
        let flags = std::mem::take(&mut self.flags);
        if result.is_some() || !self.is_debug_call(&kind) {
            self.note_spelling(opcode);
            self.instructions.push(Instruction {
                line: first.line,
                result,
                flags,
                promises,
                kind,
            });
        }
        Ok(())
    }

    fn note_spelling(&mut self, opcode: Span) {
        if let Some(spellings) = &mut self.spellings {
            // A callee is read after its arguments.
            self.mentions.sort_by_key(|(range, _)| range.start);
            spellings.push(Spelling {
                range: self.input.since(opcode).range(),
                mentions: std::mem::take(&mut self.mentions),
            });
        }
    }

    /// Says what the text from `start` on stands for.
    fn note_mention(&mut self, start: Span, mention: impl FnOnce() -> Mention) {
        if self.spellings.is_some() {
            let range = self.input.since(start).range();
            self.mentions.push((range, mention()));
        }
    }

    /// The metadata after an instruction: `, !range !7, !dbg !8`.
    fn attachments(&mut self) -> Result<Promises> {
        let mut promises = Promises::default();
        while self.input.eat(Kind::Comma) {
            let name = self.input.expect(Kind::Metadata)?;
            match self.input.spelling(name) {
                "!tbaa" | "!tbaa.struct" | "!alias.scope" | "!noalias" | "!invariant.load"
                | "!invariant.group" => self.has_alias_metadata = true,
                name => self.input.note_promise(name, &mut promises),
            }
            self.input.skip_metadata()?;
        }
        Ok(promises)
    }

    fn finish(mut self) -> Result<Body> {
        let places = self.locals.finish_labels()?;
        let place = |label: &mut BlockId| *label = places[label.index()];
        for instruction in self
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.instructions)
        {
            locals::for_each_label(&mut instruction.kind, place);
        }
        self.uses
            .iter_mut()
            .filter_map(|site| site.edge_from.as_mut())
            .for_each(place);
        for (name, span) in &self.function.taken_labels {
            let block = self.locals.taken_block(name, *span)?;
            self.blocks[block.index()].address_taken = true;
        }
        let mut body = Body {
            blocks: self.blocks,
            values: self.locals.finish_values()?,
            argument_count: self.function.parameters.len(),
            has_alias_metadata: self.has_alias_metadata,
        };
        verify::check_flow(&mut body, &self.phis, &self.uses)
            .map_err(|(span, message)| self.input.error(span, message))?;
        Ok(body)
    }

    fn current_block(&self) -> BlockId {
        BlockId(self.blocks.len() as u32)
    }

    fn current_position(&self) -> u32 {
        self.instructions.len() as u32
    }

    /// Where the next token is, for an error about what starts there.
    fn here(&self) -> Span {
        self.input.token.span
    }

    fn comma(&mut self) -> Result<()> {
        self.input.expect(Kind::Comma).map(drop)
    }

    /// Reads items separated by commas, and then `close`.
    fn list<T>(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.input.list_continues(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A value whose type is known and not written.
    fn operand(&mut self, ty: &Type) -> Result<Operand> {
        let start = self.here();
        let operand = match self.input.at(Kind::Local) {
            true => self.local(ty)?,
            false => Operand::Constant(self.input.constant(ty)?),
        };
        self.note_mention(start, || Mention::Operand(operand.clone()));
        Ok(operand)
    }

    fn local(&mut self, ty: &Type) -> Result<Operand> {
        let token = self.input.advance();
        let value = self
            .locals
            .use_value(self.input.name_of(token)?, token.span, ty)?;
        self.uses.push(Use {
            value,
            block: self.current_block(),
            position: self.current_position(),
            edge_from: None,
            span: token.span,
        });
        Ok(Operand::Local(value))
    }

    /// A type and a value of that type.
    fn typed_operand(&mut self) -> Result<(Operand, Type)> {
        let ty = self.input.value_type()?;
        Ok((self.operand(&ty)?, ty))
    }

    /// A typed value whose type is already decided.
    fn operand_of_type(&mut self, expected: &Type) -> Result<Operand> {
        self.input.repeated_type(expected)?;
        self.operand(expected)
    }

    /// A typed value whose type must be what `description` says and `accepts` tests.
    fn operand_that_is(
        &mut self,
        description: &str,
        accepts: fn(&Type) -> bool,
    ) -> Result<(Operand, Type)> {
        let start = self.here();
        let ty = self.input.value_type()?;
        if !accepts(&ty) {
            let message = format!("expected {description}, found `{ty}`");
            return Err(self.input.error(self.input.since(start), message));
        }
        Ok((self.operand(&ty)?, ty))
    }
}
