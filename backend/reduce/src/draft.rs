//! A function that can be edited.
//!
//! Edits need not mend what they break. A value that has lost its definition is printed as an
//! argument, and one that has lost its users, an output, is stored through a pointer of its own.

mod flow;
mod printing;
mod reading;
mod slicing;
mod values;

use std::collections::BTreeSet;
use std::rc::Rc;

use dagdbg_ir::Type;
use rustc_hash::FxHashSet;

pub(crate) use slicing::Reach;

#[derive(Clone)]
pub(crate) struct Draft {
    header: Header,
    /// The first is the entry.
    blocks: Vec<Block>,
    /// The type of each [`Local`].
    types: Vec<Type>,
    /// The values that are to be stored once they have no user.
    observed: FxHashSet<Local>,
    has_typed_pointers: bool,
}

#[derive(Clone)]
struct Header {
    /// From `define` up to the name.
    start: Rc<str>,
    /// The calling convention and a space, or nothing for C's.
    convention: Rc<str>,
    name: Rc<str>,
    /// Each with its type and its attributes. They stay even if they are unused.
    parameters: Vec<(Local, Rc<str>)>,
    has_varargs: bool,
    /// Between the parameters and the body.
    end: Rc<str>,
    result: Type,
}

/// An argument, or a statement's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Local(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label(usize);

/// A statement's position in the function as it was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StatementId(usize);

#[derive(Clone)]
struct Block {
    label: Label,
    statements: Vec<Statement>,
    terminator: Statement,
}

#[derive(Clone)]
struct Statement {
    /// With its line. One that an edit has made has neither.
    origin: Option<(StatementId, u32)>,
    opcode: &'static str,
    result: Option<Local>,
    pieces: Vec<Piece>,
    /// A PHI's value for each predecessor, or the cases of a `switch`. They follow the pieces.
    entries: Vec<(Operand, Label)>,
}

#[derive(Clone)]
enum Piece {
    Text(Rc<str>),
    Operand(Operand),
    Label(Label),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Local(Local),
    Constant(Rc<str>, Type),
}

impl Draft {
    fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(Block::all)
    }

    fn statements_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        let blocks = self.blocks.iter_mut();
        blocks.flat_map(|block| block.statements.iter_mut().chain([&mut block.terminator]))
    }

    fn used(&self) -> BTreeSet<Local> {
        self.statements().flat_map(Statement::locals).collect()
    }

    fn new_argument(&mut self, ty: Type) -> Local {
        self.types.push(ty);
        Local(self.types.len() - 1)
    }
}

impl Block {
    fn all(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().chain([&self.terminator])
    }

    fn phis_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        self.statements.iter_mut().take_while(|it| it.is_phi())
    }
}

impl Statement {
    fn made(opcode: &'static str, pieces: Vec<Piece>) -> Self {
        Self {
            origin: None,
            opcode,
            result: None,
            pieces,
            entries: Vec::new(),
        }
    }

    fn jump(target: Label) -> Self {
        let start = Piece::Text("br label ".into());
        Self::made("br", vec![start, Piece::Label(target)])
    }

    fn ret(ty: &Type, value: Option<Local>) -> Self {
        let pieces = match value.map(Operand::Local) {
            Some(value) => vec![
                Piece::Text(format!("ret {ty} ").into()),
                Piece::Operand(value),
            ],
            None => vec![Piece::Text("ret void".into())],
        };
        Self::made("ret", pieces)
    }

    fn id(&self) -> Option<StatementId> {
        self.origin.map(|(id, _)| id)
    }

    fn is_phi(&self) -> bool {
        self.opcode == "phi"
    }

    fn operands(&self) -> impl Iterator<Item = &Operand> {
        let own = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Operand(operand) => Some(operand),
            Piece::Text(_) | Piece::Label(_) => None,
        });
        own.chain(self.entries.iter().map(|(operand, _)| operand))
    }

    fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let own = self.pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Operand(operand) => Some(operand),
            Piece::Text(_) | Piece::Label(_) => None,
        });
        own.chain(self.entries.iter_mut().map(|(operand, _)| operand))
    }

    fn locals(&self) -> impl Iterator<Item = Local> {
        self.operands().filter_map(|operand| match operand {
            Operand::Local(local) => Some(*local),
            Operand::Constant(..) => None,
        })
    }

    /// For a terminator, its successors, with one entry per edge.
    fn labels(&self) -> impl Iterator<Item = Label> {
        let own = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Label(label) => Some(*label),
            Piece::Text(_) | Piece::Operand(_) => None,
        });
        own.chain(self.entries.iter().map(|(_, label)| *label))
    }

    fn labels_mut(&mut self) -> impl Iterator<Item = &mut Label> {
        let own = self.pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Label(label) => Some(label),
            Piece::Text(_) | Piece::Operand(_) => None,
        });
        own.chain(self.entries.iter_mut().map(|(_, label)| label))
    }

    fn mentions(&self, words: &str) -> bool {
        let mut pieces = self.pieces.iter();
        pieces.any(|piece| matches!(piece, Piece::Text(text) if text.contains(words)))
    }
}
