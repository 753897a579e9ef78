//! Putting what is on the screen on the clipboard.

use dagdbg_trace::{BlockFilter, Format, FunctionTrace, Item, Selection, Snapshot, Stage, State};

use super::action::{Action, Clipping};
use super::explorer::Explorer;
use super::model::{Effect, Model};
use super::picker::{Entry, Picker};

#[rustfmt::skip]
const OFFERS: [(&str, &str, Clipping); 5] = [
    ("row", "as in a dump", Clipping::Row),
    ("block as text", "LLVM's dump format", Clipping::Block(Format::Text)),
    ("block as DOT", "for Graphviz", Clipping::Block(Format::Dot)),
    ("stage as text", "LLVM's dump format", Clipping::Stage(Format::Text)),
    ("stage as DOT", "for Graphviz", Clipping::Stage(Format::Dot)),
];

pub(super) fn picker(explorer: &Explorer) -> Picker {
    let offers = OFFERS.into_iter().filter(|(.., it)| it.applies(explorer));
    let entries = offers.map(|(name, detail, it)| Entry::new(name, detail, Action::Copy(it)));
    Picker::new("Copy", entries.collect(), None)
}

pub(super) fn copy(model: &mut Model, clipping: Clipping) {
    let Some(text) = model.explorer.as_ref().and_then(|it| clipping.text(it)) else {
        return model.say("there is nothing to copy");
    };
    model.say(match text.lines().count() {
        1 => format!("copied: {text}"),
        count => format!("copied {count} lines"),
    });
    model.effects.push(Effect::Copy(text));
}

impl Clipping {
    fn applies(self, explorer: &Explorer) -> bool {
        match (self, explorer.view().frame.after().state()) {
            (Self::Row, _) => explorer.row().is_some_and(|row| row.item().is_some()),
            (Self::Block(_), state) => matches!(state, State::Dags(_)),
            (Self::Stage(Format::Dot), State::Ir(_) | State::Assembly(_)) => false,
            (Self::Stage(_), _) => true,
        }
    }

    fn text(self, explorer: &Explorer) -> Option<String> {
        let text = match self {
            Self::Row => {
                let item = explorer.row()?.item()?;
                item_text(explorer.view().frame.holding(item), item)?
            }
            Self::Block(format) => {
                let block = BlockFilter::new(&format!("bb.{}", explorer.row()?.block?.0));
                render(explorer, format, Some(block))
            }
            Self::Stage(format) => render(explorer, format, None),
        };
        Some(text).filter(|text| !text.is_empty())
    }
}

/// An item's line in a dump.
fn item_text(snapshot: &Snapshot, item: Item) -> Option<String> {
    match item {
        Item::Node(dag, id) => {
            let graph = &snapshot.dag(dag)?.graph;
            Some(graph.line(graph.node(id)?).to_string())
        }
        Item::Instruction(id) => Some(snapshot.instruction(id)?.to_string()),
        Item::IrLine(_) | Item::AssemblyLine(_) => snapshot.name(item).map(str::to_owned),
    }
}

/// Writes the moment that is shown as if it were a stage, which a single step is not.
fn render(explorer: &Explorer, format: Format, block: Option<BlockFilter>) -> String {
    let trace = explorer.timeline().trace();
    let recorded = &trace.stages[explorer.moment().stage];
    let state = explorer.view().frame.after().state().clone();
    let mut stage = Stage::new(recorded.name.clone(), state);
    stage.title.clone_from(&recorded.title);

    let mut shown = FunctionTrace::new(trace.name.clone(), trace.target.clone());
    shown.dags.clone_from(&trace.dags);
    shown.stages.push(stage);
    let selection = Selection {
        stage: Some(recorded.name.clone()),
        block,
    };
    format.render(&shown, &selection)
}
