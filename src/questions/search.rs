//! Words to look for in a line of text, or in the items of a stage.

use std::fmt::{self, Write};
use std::ops::Range;

use dagdbg_trace::{
    Frame, Graph, Item, Listing, Name, Node, Snapshot, SourcePlace, Spot, Timeline,
};
use memchr::memchr2_iter;

use super::{maker, source};

/// Matches text that has all of its words, in any case.
#[derive(Clone, Default)]
pub(crate) struct Query {
    words: Vec<String>,
}

/// What a search reads of an item.
pub(crate) struct Searched {
    item: Item,
    text: Box<str>,
    letters: Letters,
    /// The name of the IR value that it came from.
    value: Option<Name>,
}

/// Which characters a text has, in any case. That rules most texts out without reading them.
#[derive(Clone, Copy)]
struct Letters(u64);

impl Letters {
    fn of(text: &str) -> Self {
        let bit = |byte: u8| 1 << (byte.to_ascii_uppercase() % 64);
        Self(text.bytes().fold(0, |bits, byte| bits | bit(byte)))
    }

    fn include(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl Query {
    pub(crate) fn new(text: &str) -> Self {
        let words = text.split_whitespace().map(str::to_owned);
        Self {
            words: words.collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The line of a source file that one of the words names, as `sum.c:6` does.
    pub(crate) fn source_place(&self) -> Option<SourcePlace> {
        self.words.iter().find_map(|it| source_place(it))
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.matches_or(text, |_| false)
    }

    /// A word need not be in the text if it is a name that stands for it.
    pub(crate) fn matches_or(&self, text: &str, is_alias: impl Fn(&str) -> bool) -> bool {
        let mut words = self.words.iter();
        words.all(|word| is_alias(word) || places(word, text).next().is_some())
    }

    /// The bytes of a text where any of the words are.
    pub(crate) fn places(&self, text: &str) -> Vec<Range<usize>> {
        let words = self.words.iter();
        words.flat_map(|word| places(word, text)).collect()
    }

    /// A test of whether an item has the words in its text, or came from the IR value, the line of
    /// source or the C++ function that they name.
    pub(crate) fn matcher(&self, timeline: &Timeline, frame: &Frame) -> impl Fn(&Searched) -> bool {
        let words = self.words.iter();
        let words = Vec::from_iter(words.map(|it| (it, Letters::of(it), source_place(it))));
        move |searched| {
            let Searched {
                item, text, value, ..
            } = searched;
            let is_value = |word: &str| {
                let word = word.strip_prefix('%').unwrap_or(word);
                value
                    .as_ref()
                    .is_some_and(|name| name.eq_ignore_ascii_case(word))
            };
            let is_caller = |word: &str| {
                let maker = maker::of_item(timeline, *item, frame.moment());
                maker.is_some_and(|it| it.stack.has(word))
            };
            let is_from = |wanted: &SourcePlace| {
                let spot = Spot {
                    stage: frame.moment().stage,
                    item: *item,
                };
                let mut places = source::places(timeline, frame.holding(*item), spot).into_iter();
                places.any(|it| source::is_meant(wanted, &it))
            };
            let is_found = |(word, needed, line): &(&String, Letters, Option<SourcePlace>)| {
                (searched.letters.include(*needed) && places(word, text).next().is_some())
                    || is_value(word)
                    || line.as_ref().is_some_and(is_from)
                    || is_caller(word)
            };
            !self.is_empty() && words.iter().all(is_found)
        }
    }
}

impl Searched {
    pub(crate) fn of(timeline: &Timeline, frame: &Frame, item: Item) -> Option<Self> {
        let snapshot = frame.holding(item);
        let mut text = String::new();
        write_searched_text(&mut text, snapshot, item)?;
        let value = timeline
            .trace()
            .ir()
            .and_then(|ir| ir_name(ir, snapshot, item));
        Some(Self {
            item,
            letters: Letters::of(&text),
            text: text.into(),
            value: value.map(Name::new),
        })
    }
}

/// A file's name has a dot, which tells `sum.c:6` from the second result of a node, `t4:1`.
fn source_place(word: &str) -> Option<SourcePlace> {
    word.contains('.').then(|| SourcePlace::parse(word))?
}

fn write_searched_text(text: &mut String, snapshot: &Snapshot, item: Item) -> Option<()> {
    match item {
        Item::Node(dag, id) => {
            let graph = &snapshot.dag(dag)?.graph;
            write_node(text, graph, graph.node(id)?).ok()
        }
        Item::Instruction(id) => write!(text, "{}", snapshot.instruction(id)?).ok(),
        Item::IrLine(_) | Item::AssemblyLine(_) => text.write_str(snapshot.name(item)?).ok(),
    }
}

/// Much as in a dump, but without the types of leaves, or a type would find nearly every node.
fn write_node(text: &mut String, graph: &Graph, node: &Node) -> fmt::Result {
    let (types, details) = (node.type_list(), node.details());
    write!(text, "{} {types} {}{details}", node.id, node.opcode)?;
    for value in &node.operands {
        match graph.node(value.node).filter(|it| it.is_leaf()) {
            Some(leaf) => write!(text, " {} {}{}", leaf.id, leaf.opcode, leaf.details())?,
            None => write!(text, " {value}")?,
        }
    }
    Ok(())
}

/// `sum`, for what came from `%sum = add …`.
fn ir_name<'a>(ir: &'a Listing, snapshot: &Snapshot, item: Item) -> Option<&'a str> {
    defined_name(ir.lines.get(snapshot.origin(item)?.line.0 as usize)?)
}

/// `sum`, for the line `%sum = add …`.
pub(crate) fn defined_name(line: &str) -> Option<&str> {
    let name = line.trim_start().strip_prefix('%')?;
    let (name, _) = match name.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => name.split_once([' ', '\t', '='])?,
    };
    Some(name)
}

/// A word that ends in a digit must stand alone, because `t1` does not mean `t12`.
fn places(word: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_numbered = word.ends_with(|last: char| last.is_ascii_digit());
    let stands_alone = move |place: &Range<usize>| {
        let joins_left = word.starts_with(char::is_alphanumeric)
            && text[..place.start].ends_with(char::is_alphanumeric);
        !joins_left && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    let first = word.as_bytes()[0];
    memchr2_iter(
        first.to_ascii_lowercase(),
        first.to_ascii_uppercase(),
        text.as_bytes(),
    )
    .map(|start| start..start + word.len())
    .filter(|place| {
        text.get(place.clone())
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    })
    .filter(move |place| !is_numbered || stands_alone(place))
}
