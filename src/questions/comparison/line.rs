//! A line of a stage, taken apart into what counts and what may be renamed.

use dagdbg_trace::{DagId, Item, Name, NodeId};

/// What stands before the number in a name that a compiler counts out.
const NUMBERED: [&str; 14] = [
    "%",
    "%bb.",
    ".LBB",
    "LBB",
    "$BB",
    "BB",
    ".LCPI",
    "LCPI",
    ".LJTI",
    "LJTI",
    ".Ltmp",
    ".Lpcrel_hi",
    ".Lfunc_begin",
    ".Lfunc_end",
];

/// What stands before the name of a value of the IR, in a memory operand.
const FROM_IR: &str = "%ir.";

/// Stands for a symbol in a shape.
const HOLE: char = '\0';

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    /// As a dump has it.
    pub(crate) text: String,
    pub(crate) item: Option<Item>,
    /// All that counts, with a hole for each symbol.
    pub(super) shape: String,
    pub(super) symbols: Vec<Symbol>,
}

/// A name that means nothing but where else it occurs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Node(DagId, NodeId),
    Word(Name),
}

impl Line {
    /// A line with no shape yet.
    pub(super) fn new(text: impl ToString, item: Option<Item>) -> Self {
        Self {
            text: text.to_string(),
            item,
            ..Self::default()
        }
    }

    /// A line of which all counts, but for the names in it.
    pub(super) fn of_text(text: impl ToString, item: Option<Item>) -> Self {
        let text = text.to_string();
        Self::new(&text, item).with_words(&text)
    }

    pub(super) fn with_node(mut self, dag: DagId, id: NodeId) -> Self {
        self.shape.push(HOLE);
        self.symbols.push(Symbol::Node(dag, id));
        self
    }

    pub(super) fn with_symbol(mut self, name: &str) -> Self {
        self.shape.push(HOLE);
        self.symbols.push(Symbol::Word(name.into()));
        self
    }

    /// Adds text to the shape. The amount of space does not count, since padding changes with the
    /// length of a number.
    pub(super) fn with_words(mut self, text: &str) -> Self {
        for word in text.split_whitespace() {
            for piece in word.split_inclusive(|character| !is_in_name(character)) {
                self.push_piece(piece);
            }
            self.shape.push(' ');
        }
        self
    }

    fn push_piece(&mut self, piece: &str) {
        let Some((prefix, length)) = symbol_at_start(piece) else {
            return self.shape.push_str(piece);
        };
        let (symbol, rest) = piece.split_at(length);
        self.shape.push_str(prefix);
        self.shape.push(HOLE);
        self.shape.push_str(rest);
        self.symbols.push(Symbol::Word(symbol.into()));
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_.%$@".contains(character)
}

/// The prefix and the length of the symbol that some text starts with.
fn symbol_at_start(text: &str) -> Option<(&'static str, usize)> {
    let length = text.trim_end_matches(|last| !is_in_name(last)).len();
    if text.starts_with(FROM_IR) {
        return Some((FROM_IR, length));
    }
    NUMBERED.into_iter().find_map(|prefix| {
        // A dot leads on to a subregister, or to the name of a block.
        let number = text[..length].strip_prefix(prefix)?.split('.').next()?;
        let is_number = number.starts_with(|first: char| first.is_ascii_digit())
            && number.bytes().all(|it| it.is_ascii_digit() || it == b'_');
        // A block's label has two numbers, which tells it from a function called `BB1`.
        let is_whole = !prefix.ends_with("BB") || number.contains('_');
        (is_number && is_whole).then_some((prefix, prefix.len() + number.len()))
    })
}

/// The label of the block that a line of assembly starts, without the comment after it.
pub(super) fn block_label(text: &str) -> Option<&str> {
    let (label, _) = text.split_once(':')?;
    let (prefix, _) = symbol_at_start(label.split_whitespace().next_back()?)?;
    (prefix == "%bb." || prefix.ends_with("BB")).then_some(label)
}
