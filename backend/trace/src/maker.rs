//! The code of a real compiler that did a piece of work.

use std::sync::Arc;

use crate::{Item, Location, Name, Step};

/// The call that made or changed an item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maker {
    /// The item. A call that only replaced one item by another has none.
    pub item: Option<Item>,
    /// The functions that were running.
    pub stack: Arc<Stack>,
    /// Where a debugger must stop, one place after the other, to get there.
    pub route: Vec<Hit>,
    /// The number of the combiner's visit that it is a part of, if llc was asked to count them.
    pub visit: Option<u32>,
}

/// A call stack, less the helpers at its top and the pass manager at its bottom.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stack {
    /// The innermost comes first.
    pub frames: Vec<StackFrame>,
}

/// A function that is running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// With its class: `DAGCombiner::visitADD`. `None` stands for one or more without a symbol.
    pub function: Option<Name>,
    /// The line that it is at, if the program has line tables.
    pub location: Option<Location>,
}

/// One of the calls of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// The function's symbol.
    pub symbol: Name,
    /// Which call it is, from 1, counted since the hit before.
    pub count: u32,
}

impl Step {
    /// The call that made `item` in this step, or else the first that made anything.
    pub fn maker(&self, item: Option<Item>) -> Option<&Maker> {
        let own = self.makers.iter().find(|it| it.item == item);
        own.or(self.makers.first())
    }
}

impl Stack {
    /// Whether a function of this name is running, given with or without its class.
    pub fn has(&self, name: &str) -> bool {
        let mut functions = self.frames.iter().filter_map(|it| it.function.as_ref());
        functions.any(|it| {
            it.strip_suffix(name)
                .is_some_and(|class| class.is_empty() || class.ends_with("::"))
        })
    }
}
