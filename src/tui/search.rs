//! What is searched for, and the prompt that asks for it.

use std::fmt::{self, Write};

use crossterm::event::{Event, KeyCode, KeyEvent};
use dagdbg_trace::{Frame, FunctionTrace, Graph, Item, Listing, Node, Snapshot};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::action::Action;
use super::query::Query;

#[derive(Clone, Default)]
pub(super) struct Search {
    pub(super) input: Input,
    pub(super) scope: Scope,
    pub(super) query: Query,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    ThisStage,
    AllStages,
}

impl Search {
    /// Edits the search, and gives an action if the key ends the typing.
    pub(super) fn handle_key(&mut self, key: KeyEvent) -> Option<Action> {
        match key.code {
            KeyCode::Esc => return Some(Action::Escape),
            KeyCode::Enter => return Some(Action::Follow),
            KeyCode::Tab | KeyCode::BackTab => self.scope = self.scope.other(),
            _ => {
                self.input.handle_event(&Event::Key(key));
                self.query = Query::new(self.input.value());
            }
        }
        None
    }

    /// A test of whether an item has the words in its text, or came from the IR value that they
    /// name. It may be put to every row at each key, so it keeps one buffer for all their texts.
    pub(super) fn matcher(&self, trace: &FunctionTrace, frame: &Frame) -> impl FnMut(Item) -> bool {
        let (ir, mut text) = (trace.ir(), String::new());
        move |item| {
            let snapshot = frame.holding(item);
            text.clear();
            !self.query.is_empty()
                && write_searched_text(&mut text, snapshot, item).is_some()
                && self
                    .query
                    .matches(&text, ir.and_then(|ir| ir_name(ir, snapshot, item)))
        }
    }
}

impl Scope {
    pub(super) fn other(self) -> Self {
        match self {
            Self::ThisStage => Self::AllStages,
            Self::AllStages => Self::ThisStage,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ThisStage => "this stage",
            Self::AllStages => "all stages",
        }
    }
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
    let line = ir.lines.get(snapshot.origin(item)?.line.0 as usize)?;
    let name = line.trim_start().strip_prefix('%')?;
    let (name, _) = match name.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => name.split_once([' ', '\t', '='])?,
    };
    Some(name)
}
