//! Makes a draft of a function's text.

use std::ops::Range;

use dagdbg_ir::{
    Body, CallingConvention, FunctionId, Instruction, Mention, Module, Name, Spelling, TokenKind,
    Type, tokens,
};
use rustc_hash::FxHashMap;

use super::{Block, Draft, Header, Label, Local, Operand, Piece, Statement, StatementId};
use crate::outline::closing;

struct Reader<'a> {
    text: &'a str,
    body: &'a Body,
    labels: FxHashMap<&'a Name, Label>,
}

impl Draft {
    /// There is none of a function that is not valid. Its debug records are lost.
    pub(crate) fn read(module: &Module, id: FunctionId, has_typed_pointers: bool) -> Option<Self> {
        let (body, spellings) = module.spelled_body(id).ok()?;
        let labels = body.blocks().map(|(id, it)| (&it.name, Label(id.index())));
        let reader = Reader {
            text: module.text(),
            body: &body,
            labels: labels.collect(),
        };
        let mut spellings = spellings.iter().enumerate();
        let mut blocks = Vec::new();
        for (id, block) in body.blocks() {
            let spelled = block.instructions.iter().zip(&mut spellings);
            let mut statements = Vec::from_iter(spelled.map(|(instruction, (at, spelling))| {
                reader.statement(StatementId(at), instruction, spelling)
            }));
            blocks.push(Block {
                label: Label(id.index()),
                terminator: statements.pop()?,
                statements,
            });
        }
        let mut draft = Self {
            header: header(module, id)?,
            blocks,
            types: body.values().map(|(_, it)| it.ty.clone()).collect(),
            observed: Default::default(),
            has_typed_pointers,
        };
        let used = draft.used().into_iter();
        draft.observed = used.filter(|it| draft.types[it.0] != Type::Token).collect();
        Some(draft)
    }
}

impl Reader<'_> {
    fn statement(
        &self,
        id: StatementId,
        instruction: &Instruction,
        spelling: &Spelling,
    ) -> Statement {
        let opcode = instruction.kind.opcode();
        let mut pieces = self.pieces(spelling);
        let before_entries = match opcode {
            "phi" => 0,
            "switch" => 4,
            _ => pieces.len(),
        };
        let listed = pieces.split_off(before_entries);
        let entry = |pieces: &[Piece]| match pieces {
            [_, Piece::Operand(value), _, Piece::Label(label)] => Some((value.clone(), *label)),
            _ => None,
        };
        Statement {
            origin: Some((id, instruction.line)),
            opcode,
            result: instruction.result.map(|it| Local(it.index())),
            pieces,
            entries: listed.chunks(4).filter_map(entry).collect(),
        }
    }

    /// Text and mentions take turns, and text comes first and last.
    fn pieces(&self, spelling: &Spelling) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut position = spelling.range.start;
        for (range, mention) in &spelling.mentions {
            pieces.push(Piece::Text(self.text[position..range.start].into()));
            pieces.push(match mention {
                Mention::Label(name) => Piece::Label(self.labels[name]),
                Mention::Operand(operand) => Piece::Operand(match operand.as_local() {
                    Some(value) => Operand::Local(Local(value.index())),
                    None => Operand::Constant(
                        self.text[range.clone()].into(),
                        self.body.type_of(operand).clone(),
                    ),
                }),
            });
            position = range.end;
        }
        pieces.push(Piece::Text(self.text[position..spelling.range.end].into()));
        pieces
    }
}

fn header(module: &Module, id: FunctionId) -> Option<Header> {
    let (function, text) = (module.function(id), module.source(id));
    let all = Vec::from_iter(tokens(text));
    let kinds = Vec::from_iter(all.iter().map(|(kind, _)| *kind));
    let name = kinds.iter().position(|it| *it == TokenKind::Global)?;
    let close = closing(&kinds, name + 1);
    let mut parameters = Vec::new();
    let mut start = name + 2;
    for position in 0..function.parameters.len() {
        let mut end = start;
        while end < close && kinds[end] != TokenKind::Comma {
            end = closing(&kinds, end) + 1;
        }
        let is_named = end - start > 1 && kinds[end - 1] == TokenKind::Local;
        let spelling = &text[span(&all[start..end - usize::from(is_named)])?];
        parameters.push((Local(position), spelling.into()));
        start = end + 1;
    }
    let is_body = |at: &usize| closing(&kinds, *at) + 1 == kinds.len();
    let body = (close..kinds.len()).find(is_body)?;
    Some(Header {
        start: text[..all[name].1.start].into(),
        convention: match &function.convention {
            CallingConvention::C => "".into(),
            CallingConvention::Fast => "fastcc ".into(),
            CallingConvention::Cold => "coldcc ".into(),
            CallingConvention::Other(name) => format!("{name} ").into(),
        },
        name: text[all[name].1.clone()].into(),
        parameters,
        has_varargs: function.ty.varargs,
        end: text[all[close].1.end..all[body].1.start].into(),
        result: function.ty.return_type.clone(),
    })
}

fn span(tokens: &[(TokenKind, Range<usize>)]) -> Option<Range<usize>> {
    Some(tokens.first()?.1.start..tokens.last()?.1.end)
}
