//! The values of the nodes in view.

use std::sync::Arc;

use dagdbg_check::{Split, Values};
use dagdbg_trace::{DagId, Item, Node, NodeId, Snapshot, State};

use super::Explorer;
use crate::workspace::valuation::{Evaluated, Half, Reading, Unit};

impl Explorer {
    /// The DAG that the cursor is in, if DAGs are shown.
    pub(in crate::tui) fn dag(&self) -> Option<DagId> {
        let State::Dags(_) = self.view.frame.after().state() else {
            return None;
        };
        let mut rows = self.view.rows.iter().skip(self.cursor);
        rows.find_map(|row| match row.item()? {
            Item::Node(dag, _) => Some(dag),
            _ => None,
        })
    }

    /// What would be run to get values for the cursor's row.
    pub(in crate::tui) fn unit(&self) -> Option<Unit> {
        match self.view.frame.after().state() {
            State::Ir(_) => None,
            State::Dags(_) => self.dag().map(Unit::Block),
            State::Machine(_) | State::Assembly(_) => Some(Unit::Function),
        }
    }

    /// The values of a block as it is shown, if values are on and have come.
    pub(in crate::tui) fn values(&self, dag: DagId) -> Option<Arc<Values>> {
        self.values_in(self.view.frame.after(), dag)
    }

    /// The same for the DAG that has a node, which is the one before if the node was removed.
    pub(in crate::tui) fn values_around(&self, item: Item) -> Option<Arc<Values>> {
        let Item::Node(dag, _) = item else {
            return None;
        };
        self.values_in(self.view.frame.holding(item), dag)
    }

    /// What a node gave before this step or stage, if it now gives something else.
    pub(in crate::tui) fn earlier_value(&self, dag: DagId, node: &Node) -> Option<Reading> {
        let before = self.values_in(self.view.frame.before()?, dag)?;
        let now = Reading::of(&*self.values(dag)?, node, 0)?;
        Reading::of(&before, node, 0).filter(|old| !old.word.allows(&now.word))
    }

    /// The value that a node is a half of.
    pub(in crate::tui) fn split(&self, dag: DagId, node: NodeId) -> Option<Split> {
        let state = self.view.frame.holding(Item::Node(dag, node)).dag(dag)?;
        let stage = self.moment().stage;
        let half = Half { dag, node, stage };
        self.valuation.as_ref()?.split(&self.timeline, state, half)
    }

    pub(in crate::tui) fn receive_values(&mut self, evaluated: Evaluated) {
        if let Some(valuation) = &mut self.valuation {
            valuation.receive(&self.timeline, evaluated);
        }
    }

    fn values_in(&self, snapshot: &Snapshot, dag: DagId) -> Option<Arc<Values>> {
        let valuation = self.valuation.as_ref()?;
        valuation.values(&self.timeline, snapshot.dag(dag)?)
    }
}
