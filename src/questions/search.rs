//! Words to look for in a line of text, or in the items of a stage.

use std::fmt::{self, Write};
use std::ops::Range;

use dagdbg_trace::{Frame, Graph, Item, Listing, Node, Snapshot, SourcePlace, Spot, Timeline};

use super::{maker, source};

/// Matches text that has all of its words, in any case.
#[derive(Clone, Default)]
pub(crate) struct Query {
    words: Vec<String>,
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

    /// A test of whether an item has the words in its text, or came from the IR value, the line of source or the C++
    /// function that they name. It may be put to every row at each key, so it keeps one buffer for
    /// all their texts.
    pub(crate) fn matcher(&self, timeline: &Timeline, frame: &Frame) -> impl FnMut(Item) -> bool {
        let (ir, mut text) = (timeline.trace().ir(), String::new());
        move |item| {
            let snapshot = frame.holding(item);
            let is_value = |word: &str| {
                let name = ir.and_then(|ir| ir_name(ir, snapshot, item));
                let word = word.strip_prefix('%').unwrap_or(word);
                name.is_some_and(|name| name.eq_ignore_ascii_case(word))
            };
            let is_caller = |word: &str| {
                let maker = maker::of_item(timeline, item, frame.moment());
                maker.is_some_and(|it| it.stack.has(word))
            };
            let is_line = |word: &str| {
                let spot = Spot {
                    stage: frame.moment().stage,
                    item,
                };
                source_place(word).is_some_and(|wanted| {
                    let mut places = source::places(timeline, snapshot, spot).into_iter();
                    places.any(|it| source::is_meant(&wanted, &it))
                })
            };
            text.clear();
            !self.is_empty()
                && write_searched_text(&mut text, snapshot, item).is_some()
                && self.matches_or(&text, |word| {
                    is_value(word) || is_line(word) || is_caller(word)
                })
        }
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
    let windows = text.as_bytes().windows(word.len()).enumerate();
    windows
        .filter(|(_, window)| window.eq_ignore_ascii_case(word.as_bytes()))
        .map(|(start, window)| start..start + window.len())
        .filter(move |place| !is_numbered || stands_alone(place))
}
