//! The state of the tree of functions and blocks.

use dagdbg_trace::{BlockNumber, Name};
use tui_tree_widget::TreeState;

use crate::tui::action::Action;
use crate::tui::scroll::{Motion, Scroll};

#[derive(Default)]
pub(in crate::tui) struct Outline {
    pub(in crate::tui) tree: TreeState<Entry>,
    /// The tree scrolls by itself; this knows only the length of a page.
    pub(in crate::tui) page: Scroll,
    /// Where the code pane was when the outline last followed it.
    followed: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::tui) enum Entry {
    Function(Name),
    Block(BlockNumber),
}

// The widget's state asks for this, and never uses it.
impl Default for Entry {
    fn default() -> Self {
        Self::Function(Name::default())
    }
}

impl Outline {
    /// Selects where the code pane is, if that has changed.
    pub(in crate::tui) fn follow(&mut self, function: &Name, block: Option<BlockNumber>) {
        let function = Entry::Function(function.clone());
        let path: Vec<_> = [function.clone()]
            .into_iter()
            .chain(block.map(Entry::Block))
            .collect();
        if path != self.followed {
            self.tree.open(vec![function]);
            self.tree.select(path.clone());
            self.followed = path;
        }
    }

    pub(super) fn move_cursor(&mut self, motion: Motion) {
        // The widget stops at its last row.
        let moved =
            |position: Option<usize>| self.page.moved(position.unwrap_or(0), motion, usize::MAX);
        self.tree.select_relative(moved);
    }

    pub(super) fn toggle_fold(&mut self) {
        let function = self.tree.selected().iter().take(1).cloned().collect();
        self.tree.select(function);
        self.tree.toggle_selected();
    }

    pub(super) fn selected_action(&self) -> Option<Action> {
        self.tree.selected().last().map(Entry::action)
    }
}

impl Entry {
    pub(in crate::tui) fn action(&self) -> Action {
        match self {
            Self::Function(name) => Action::OpenFunction(name.clone()),
            Self::Block(number) => Action::SelectBlock(*number),
        }
    }
}
