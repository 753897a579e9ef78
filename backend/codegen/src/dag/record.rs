//! Turns what happened to a DAG into the steps and snapshots of a trace.

use std::sync::Arc;

use dagdbg_trace as trace;
use dagdbg_trace::{Change, DagId, Graph, IrLine, Item, NodeId, Relation, Stage, Step};

use super::{Dag, USUAL_SIZE, Value};
use crate::journal::{Journal, Why};

pub(super) struct Recorder {
    dag: DagId,
    journal: Journal,
    /// Each node as the trace last saw it, by id.
    nodes: Vec<Option<Arc<trace::Node>>>,
    root: Option<Value>,
    /// The last snapshot, until something changes.
    snapshot: Option<Arc<Graph>>,
}

impl Recorder {
    pub(super) fn new(dag: DagId) -> Self {
        Self {
            dag,
            journal: Journal::default(),
            nodes: Vec::with_capacity(USUAL_SIZE),
            root: None,
            snapshot: None,
        }
    }

    fn item(&self, node: NodeId) -> Item {
        Item::Node(self.dag, node)
    }

    fn change(&mut self, change: Change) {
        self.snapshot = None;
        self.journal.change(change);
    }
}

impl Dag<'_> {
    /// Says which node a cursor on `from` should follow in this step, before any replacement does.
    pub(crate) fn link(&mut self, from: NodeId, to: NodeId) {
        if let Some(recorder) = &mut self.recorder {
            recorder
                .journal
                .link(recorder.item(from), recorder.item(to), Relation::Became);
        }
    }

    /// Says that `from`, which is about to lose its users one by one, lives on as `to`.
    pub(crate) fn link_outside_steps(&mut self, from: NodeId, to: NodeId) {
        if let Some(recorder) = &mut self.recorder {
            recorder
                .journal
                .link_outside_steps(recorder.item(from), recorder.item(to));
        }
    }

    pub(super) fn record_became(&mut self, old: Value, new: Value) {
        // A load does not become the chain before it.
        let is_side_result = old.result > 0 && self.ty(old).scalar().is_none();
        if !is_side_result {
            self.link(old.node, new.node);
        }
    }

    pub(super) fn record_rewrite(&mut self, subject: Option<NodeId>, why: Why) {
        if let Some(recorder) = &self.recorder {
            self.record_step(subject.map(|node| recorder.item(node)), why);
        }
    }

    /// An abandoned step can still have weakened the flags of a node that it asked for.
    pub(super) fn record_leftovers(&mut self) {
        if self.touched.iter().any(|id| self[*id].is_alive) {
            self.record_rewrite(
                None,
                Why::new("common-flags", "an equal node has fewer flags"),
            );
        }
    }

    /// Ends a step of the builder, which made `outcome` of the IR on `line`.
    pub(crate) fn record_building(
        &mut self,
        line: IrLine,
        outcome: Option<NodeId>,
        why: impl FnOnce() -> Why,
    ) {
        if let Some(recorder) = &mut self.recorder {
            let subject = Item::IrLine(line);
            if let Some(outcome) = outcome {
                recorder
                    .journal
                    .link(subject, recorder.item(outcome), Relation::Became);
            }
            self.record_step(Some(subject), why());
        }
        self.touched.clear();
    }

    /// Records a decision about `subject` that changes no node.
    pub(crate) fn record_decision(&mut self, subject: NodeId, why: impl FnOnce() -> Why) {
        if let Some(recorder) = &mut self.recorder {
            let subject = recorder.item(subject);
            recorder
                .journal
                .end_step(why(), Some(recorder.dag), Some(subject));
        }
    }

    /// The step that has just ended, if it is recorded and was about `subject`.
    pub(crate) fn step_about(&mut self, subject: NodeId) -> Option<&mut Step> {
        let recorder = self.recorder.as_mut()?;
        let subject = Some(recorder.item(subject));
        let step = recorder.journal.last_step()?;
        (step.subject == subject).then_some(step)
    }

    fn record_step(&mut self, subject: Option<Item>, why: Why) {
        let Some(mut recorder) = self.recorder.take() else {
            return;
        };
        self.touched.sort_unstable();
        self.touched.dedup();
        recorder.nodes.resize(self.nodes.len(), None);
        for &id in &self.touched {
            let slot = &mut recorder.nodes[id.0 as usize];
            let describe = || Arc::new(self.describe_again(id, slot.as_deref()));
            let after = self[id].is_alive.then(describe);
            if *slot == after {
                continue;
            }
            let before = std::mem::replace(slot, after.clone());
            if let Some(subject) = subject.filter(|_| before.is_none()) {
                recorder
                    .journal
                    .link(subject, recorder.item(id), Relation::Needed);
            }
            recorder.change(Change::Node { before, after });
        }
        if recorder.root != Some(self.root) {
            let before = recorder.root.replace(self.root);
            recorder.change(Change::Root {
                before,
                after: Some(self.root),
            });
        }
        recorder.journal.end_step(why, Some(recorder.dag), subject);
        self.recorder = Some(recorder);
    }

    /// Takes the steps that `stage` has from other blocks, to go on from them.
    pub(crate) fn begin_stage(&mut self, stage: &mut Stage) {
        if let Some(recorder) = &mut self.recorder {
            recorder.journal.exchange(stage);
        }
    }

    /// Whether it is recorded, and as it was at the end of the last stage.
    pub(crate) fn is_known_unchanged(&self) -> bool {
        let recorder = self.recorder.as_ref();
        recorder.is_some_and(|recorder| recorder.snapshot.is_some())
    }

    /// Gives the steps back to `stage`, and returns the DAG as they left it.
    pub(crate) fn end_stage(&mut self, stage: &mut Stage) -> Option<Arc<Graph>> {
        let recorder = self.recorder.as_mut()?;
        recorder.journal.exchange(stage);
        let nodes = || {
            let mut nodes = Vec::with_capacity(recorder.nodes.iter().flatten().count());
            nodes.extend(recorder.nodes.iter().flatten().cloned());
            nodes
        };
        let graph = || Arc::new(Graph::new(nodes(), recorder.root));
        Some(recorder.snapshot.get_or_insert_with(graph).clone())
    }
}
