//! What is searched for, and the prompt that asks for it.

use crossterm::event::{Event, KeyCode, KeyEvent};
use dagdbg_trace::{Frame, FunctionTrace, Item, Snapshot};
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

    /// Whether an item has the words in its text, or came from the IR value that they name.
    pub(super) fn matches(&self, trace: &FunctionTrace, frame: &Frame, item: Item) -> bool {
        let snapshot = frame.holding(item);
        let name = ir_name(trace, snapshot, item);
        !self.query.is_empty()
            && searched_text(snapshot, item).is_some_and(|text| self.query.matches(&text, name))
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

/// An item's line in a dump.
pub(super) fn item_text(snapshot: &Snapshot, item: Item) -> Option<String> {
    match item {
        Item::Node(dag, id) => {
            let graph = &snapshot.dag(dag)?.graph;
            Some(graph.line(graph.node(id)?).to_string())
        }
        Item::Instruction(id) => Some(snapshot.instruction(id)?.to_string()),
        _ => snapshot.name(item).map(str::to_owned),
    }
}

/// The same without the types of leaves, or a type would find nearly every node.
fn searched_text(snapshot: &Snapshot, item: Item) -> Option<String> {
    let Item::Node(dag, id) = item else {
        return item_text(snapshot, item);
    };
    let node = snapshot.node(dag, id)?;
    let operands = node.operands.iter().map(|value| {
        match snapshot.node(dag, value.node).filter(|it| it.is_leaf()) {
            Some(leaf) => format!("{} {}{}", leaf.id, leaf.opcode, leaf.details()),
            None => value.to_string(),
        }
    });
    let own = format!(
        "{id} {} {}{}",
        node.type_list(),
        node.opcode,
        node.details()
    );
    Some(operands.fold(own, |text, operand| text + " " + &operand))
}

fn ir_name<'a>(trace: &'a FunctionTrace, snapshot: &Snapshot, item: Item) -> Option<&'a str> {
    let line = snapshot.origin(item)?.line;
    let (result, _) = trace.ir()?.lines.get(line.0 as usize)?.split_once(" = ")?;
    Some(result.trim().strip_prefix('%')?.trim_matches('"'))
}
