//! Plays one stage's events on the graph, and groups them into steps.
//!
//! A step is a worker's visit to a node that had some effect. Where the log has no visits, it is one
//! replacement or change that the tracer saw.

use dagdbg_trace::{
    Certainty, Change, DagId, EdgeKind, Item, Link, Maker, Name, Node, NodeId, Origin, Relation,
    Step, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::event::{Attempt, Event, Outcome, Role, Worker};
use super::live_graph::LiveGraph;
use crate::syntax::node::{Operand, PrintedNode};

/// The steps of one stage of one block.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub(crate) steps: Vec<Step>,
    pub(crate) links: Vec<Link>,
    /// The pattern matcher's moves, by the position of their step.
    pub(crate) attempts: Vec<(usize, Vec<Attempt>)>,
}

pub(super) struct Player<'a, 'b> {
    dag: DagId,
    graph: &'a mut LiveGraph<'b>,
    history: History,
    visit: Visit,
    /// The nodes that the stage ends with, if it ends.
    outcome: FxHashMap<NodeId, &'a PrintedNode>,
}

#[derive(Default)]
struct Visit {
    worker: Option<Worker>,
    subject: Option<NodeId>,
    /// The subject's opcode when the visit began.
    opcode: Name,
    /// LLVM's words for what it did.
    action: Option<Name>,
    created: Vec<NodeId>,
    replaced: Option<NodeId>,
    /// Each node that is replaced, with the new nodes for its results.
    replacements: Vec<(NodeId, Vec<NodeId>)>,
    /// The old and the new result, for a node of which only one is replaced.
    results: FxHashMap<NodeId, [u32; 2]>,
    morphed: Option<NodeId>,
    /// The last node that the pattern matcher made. It is the result unless a node is morphed.
    emitted: Option<NodeId>,
    /// The DAG after each of its rewrites, which leaves nothing to be worked out.
    outcomes: Vec<Outcome>,
    call: Option<Maker>,
    attempts: Vec<Attempt>,
}

impl Visit {
    /// Legalizing an operand changes the node in place, unless the log says otherwise.
    fn keeps_subject(&self) -> bool {
        self.replacements.is_empty()
            && self
                .action
                .as_ref()
                .is_some_and(|action| action.contains("operand"))
    }
}

impl<'a, 'b> Player<'a, 'b> {
    pub(super) fn new(
        dag: DagId,
        graph: &'a mut LiveGraph<'b>,
        outcome: &'a [PrintedNode],
    ) -> Self {
        Self {
            dag,
            graph,
            history: History::default(),
            visit: Visit::default(),
            outcome: outcome.iter().map(|node| (node.head.id, node)).collect(),
        }
    }

    pub(super) fn step_count(&self) -> u32 {
        self.history.steps.len() as u32
    }

    pub(super) fn play(&mut self, event: &Event) {
        match event {
            Event::Node(role, node) => self.play_node(role, node),
            Event::Attempt(attempt) => self.visit.attempts.push(*attempt),
            Event::Remark(remark) => self.visit.action = Some(remark.clone()),
            Event::Checkpoint(dump) => drop(self.catch_up(dump)),
            Event::Call(maker) => drop(self.visit.call.get_or_insert_with(|| maker.clone())),
            Event::SelectionEnded => self.end_visit(),
            Event::Settled(outcome) => {
                self.visit.outcomes.extend(outcome.clone());
                if self.visit.worker.is_none() {
                    self.end_visit();
                }
            }
        }
    }

    /// Ends the current visit, and adds a step for all that the events did not account for.
    pub(super) fn catch_up(&mut self, dump: &[PrintedNode]) -> dagdbg_trace::Graph {
        // Nodes that were made since the last rewrite are in the dump if anything came of them.
        if self.visit.subject.is_none() {
            self.visit.created.clear();
        }
        self.end_visit();
        let graph = self.graph.become_dump(dump);
        let changes = self.graph.take_changes();
        let is_removal = |change: &Change| matches!(change, Change::Node { after: None, .. });
        if !changes.is_empty() {
            let reason = if changes.iter().all(is_removal) {
                "nothing uses these nodes any more"
            } else {
                "the log does not list these changes one by one"
            };
            self.push_step(reason.into(), None, changes);
        }
        graph
    }

    pub(super) fn finish(mut self) -> History {
        self.end_visit();
        let changes = self.graph.take_changes();
        if !changes.is_empty() {
            self.push_step("the log shows these nodes".into(), None, changes);
        }
        self.history
    }

    fn play_node(&mut self, role: &Role, printed: &PrintedNode) {
        let starts_visit = match role {
            Role::Visited(_) => true,
            // Without visits, each replacement is a step.
            Role::Replaced | Role::Created => {
                self.visit.worker.is_none() && !self.visit.replacements.is_empty()
            }
            _ => false,
        };
        if starts_visit {
            self.end_visit();
        }
        let id = self.graph.learn(
            printed,
            self.visit.subject.and_then(|it| self.origin_from(it)),
        );
        match role {
            Role::Visited(worker) => {
                self.visit.worker = Some(*worker);
                self.begin_visit(id);
            }
            Role::Converted(action) => self.visit.action = Some(action.clone()),
            Role::Created | Role::Traced { .. } => self.visit.created.push(id),
            Role::Emitted => {
                self.visit.emitted = Some(id);
                if !self.visit.created.contains(&id) {
                    self.visit.created.push(id);
                }
            }
            Role::Replaced => {
                self.visit.replaced = Some(id);
                if self.visit.subject.is_none() {
                    self.begin_visit(id);
                }
            }
            Role::Replacement | Role::ValueReplacement(_) => {
                let from = self.visit.replaced.take().or(self.visit.subject);
                if let (Some(from), Role::ValueReplacement(results)) = (from, role) {
                    self.visit.results.insert(from, *results);
                }
                self.visit
                    .replacements
                    .extend(from.map(|from| (from, vec![id])));
            }
            Role::NextReplacement => {
                if let Some((_, results)) = self.visit.replacements.last_mut() {
                    results.push(id);
                }
            }
            Role::Morphed | Role::Changed => self.visit.morphed = Some(id),
            Role::Blamed | Role::Shown => self.graph.add(id),
        }
    }

    fn origin_from(&self, subject: NodeId) -> Option<Origin> {
        let origin = self.graph.known(subject)?.origin?;
        Some(Origin {
            certainty: Certainty::Inferred,
            ..origin
        })
    }

    fn begin_visit(&mut self, subject: NodeId) {
        self.visit.subject = Some(subject);
        self.visit.opcode = self.opcode(subject);
        // Where the node is not as we had it, the step before did more than it said.
        self.graph.add(subject);
        if let Some(step) = self.history.steps.last_mut() {
            step.changes.extend(self.graph.take_changes());
        }
    }

    fn end_visit(&mut self) {
        let mut visit = std::mem::take(&mut self.visit);
        let operands = visit.subject.map_or_else(Vec::new, |id| self.operands(id));
        if let (Some(subject), Some(emitted), None) = (visit.subject, visit.emitted, visit.morphed)
        {
            visit.replacements.push((subject, vec![emitted]));
        }
        visit.morphed = visit.morphed.or_else(|| self.silent_morph(&visit));
        let results = match visit.outcomes.is_empty() {
            true => self.apply(&visit),
            false => self.follow_outcomes(&visit),
        };
        if results.is_empty() && visit.attempts.is_empty() {
            return;
        }
        if visit.morphed.is_some() {
            self.graph.remove_dead(operands);
        }
        if let Some(subject) = visit.subject {
            let made = visit.created.iter().copied();
            let needed = made.filter(|id| self.graph.contains(*id) && !results.contains(id));
            for id in needed.collect::<Vec<_>>() {
                self.link(subject, id, Relation::Needed, Certainty::Recorded);
            }
        }
        if !visit.attempts.is_empty() {
            let attempts = std::mem::take(&mut visit.attempts);
            self.history
                .attempts
                .push((self.history.steps.len(), attempts));
        }
        let reason = self.reason(&visit, &results);
        let changes = self.graph.take_changes();
        self.push_step(reason.into(), visit.subject, changes)
            .makers
            .extend(visit.call);
    }

    /// Like [`apply`](Self::apply), where the DAG after the visit is known.
    fn follow_outcomes(&mut self, visit: &Visit) -> Vec<NodeId> {
        let inherited = visit.subject.and_then(|it| self.origin_from(it));
        for outcome in &visit.outcomes {
            self.graph.settle(outcome, inherited);
        }
        let mut results = Vec::from_iter(visit.morphed);
        for (from, to) in &visit.replacements {
            results.extend(to);
            for &id in to {
                self.link(*from, id, Relation::Became, Certainty::Recorded);
            }
        }
        // A log does not mention every rewrite.
        results.extend(
            visit
                .subject
                .filter(|_| results.is_empty() && self.graph.has_changes()),
        );
        results
    }

    /// Hand-written selection changes a node in place without a word, but the last dump shows it.
    fn silent_morph(&mut self, visit: &Visit) -> Option<NodeId> {
        let is_silent = visit.worker == Some(Worker::Selector) && visit.replacements.is_empty();
        let selected = *self.outcome.get(&visit.subject.filter(|_| is_silent)?)?;
        if selected.head.opcode == visit.opcode {
            return None;
        }
        // An operand that is made later cannot be shown yet.
        let mut selected = selected.clone();
        selected.operands.retain(|operand| match operand {
            Operand::Value(value) => self.graph.known(value.node).is_some(),
            Operand::Leaf(_) => true,
        });
        Some(self.graph.learn(&selected, None))
    }

    /// Makes the visit's changes, and returns the nodes that came of it.
    fn apply(&mut self, visit: &Visit) -> Vec<NodeId> {
        let mut results = Vec::from_iter(visit.morphed);
        results.iter().for_each(|id| self.graph.add(*id));
        for (from, to) in &visit.replacements {
            self.replace(*from, to, visit);
            results.extend(to);
        }
        if !results.is_empty() {
            return results;
        }

        // The type legalizer and hand-written selection keep their results to themselves. Those
        // are the new nodes that no other new node uses. A combine that only made nodes gave up.
        if visit.worker != Some(Worker::Combiner) {
            visit.created.iter().for_each(|id| self.graph.add(*id));
            let is_leaf = |id| self.graph.known(id).is_some_and(|node| node.is_leaf());
            // Selection makes operands for matches that it then gives up.
            let is_spare = |id| visit.worker == Some(Worker::Selector) && is_leaf(id);
            let unused = visit.created.iter().filter(|id| !self.graph.is_used(**id));
            results.extend(unused.filter(|id| !is_spare(**id)));
        }
        if let Some(subject) = visit.subject {
            let relation = if visit.keeps_subject() {
                Relation::Needed
            } else {
                Relation::Became
            };
            for &result in &results {
                self.link(subject, result, relation, Certainty::Inferred);
            }
        }
        results
    }

    fn replace(&mut self, from: NodeId, to: &[NodeId], visit: &Visit) {
        for &id in to {
            self.graph.add(id);
        }
        let Some(old) = self.graph.known(from).filter(|_| to != [from]).cloned() else {
            return;
        };
        let new: Vec<_> = to
            .iter()
            .filter_map(|id| self.graph.known(*id).cloned())
            .collect();
        let exempt: FxHashSet<_> = visit.created.iter().chain(to).copied().collect();
        self.graph
            .replace_uses(from, &exempt, |value| match visit.results.get(&from) {
                Some(&[old, result]) if old == value.result => Value {
                    node: to[0],
                    result,
                },
                Some(_) => value,
                None => {
                    let new = new.get(value.result as usize).or(new.first());
                    new.and_then(|new| matching_result(&old, value.result, new))
                        .unwrap_or(value)
                }
            });
        self.graph.remove_dead(vec![from]);
        for &id in to {
            self.link(from, id, Relation::Became, Certainty::Recorded);
        }
    }

    fn reason(&self, visit: &Visit, results: &[NodeId]) -> String {
        let Some(subject) = visit.subject else {
            return "the log shows these nodes being made".to_owned();
        };
        let old = format!("{subject} {}", visit.opcode);
        let Some(&result) = results.first() else {
            return format!("no pattern matched {old}");
        };
        let (from, result) = visit
            .replacements
            .first()
            .map_or((subject, result), |(from, to)| (*from, to[0]));
        let new = format!("{result} {}", self.opcode(result));
        let effect = if visit.keeps_subject() {
            format!("{old} needed {new}")
        } else if old == new {
            format!("the DAG changed at {old}")
        } else if from == subject {
            format!("{old} became {new}")
        } else {
            format!("at {old}, {from} {} became {new}", self.opcode(from))
        };
        match &visit.action {
            Some(action) => format!("{effect} ({})", action.to_lowercase()),
            None => effect,
        }
    }

    fn opcode(&self, id: NodeId) -> Name {
        self.graph
            .known(id)
            .map(|node| node.opcode.clone())
            .unwrap_or_default()
    }

    fn operands(&self, id: NodeId) -> Vec<NodeId> {
        let operands = self
            .graph
            .present(id)
            .into_iter()
            .flat_map(|node| &node.operands);
        operands.map(|operand| operand.node).collect()
    }

    fn link(&mut self, from: NodeId, to: NodeId, relation: Relation, certainty: Certainty) {
        if from != to {
            let (from, to) = (Item::Node(self.dag, from), Item::Node(self.dag, to));
            let mut link = Link::new(from, to, relation, certainty);
            link.step = Some(self.step_count());
            self.history.links.push(link);
        }
    }

    fn push_step(
        &mut self,
        reason: Name,
        subject: Option<NodeId>,
        changes: Vec<Change>,
    ) -> &mut Step {
        let mut step = Step::new(None, reason);
        step.dag = Some(self.dag);
        step.subject = subject.map(|id| Item::Node(self.dag, id));
        step.changes = changes;
        self.history.steps.push(step);
        self.history
            .steps
            .last_mut()
            .expect("it has just been added")
    }
}

/// A log names the replacing node but not which of its results is meant, so go by the type. A
/// chain without a counterpart is bypassed. The next line that shows a user corrects a wrong guess.
fn matching_result(old: &Node, result: u32, new: &Node) -> Option<Value> {
    let ty = old.types.get(result as usize)?;
    let same_place = (new.types.get(result as usize) == Some(ty)).then_some(result as usize);
    match same_place.or_else(|| new.types.iter().position(|other| other == ty)) {
        Some(result) => Some(Value {
            node: new.id,
            result: result as u32,
        }),
        None if ty.edge_kind() == EdgeKind::Chain => old.operands.first().copied(),
        None => None,
    }
}
