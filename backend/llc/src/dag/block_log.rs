//! Everything that a log says about one block, in the order in which it says it.

use dagdbg_trace::{BlockNumber, Maker, Name, NodeId, OpcodeKind, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::DagStage;
use super::cycle::{Cycle, Detector};
use super::event::{Event, Outcome, Report, Role, Worker};
use crate::syntax::node::{self, Label, PrintedNode};
use crate::syntax::text::leading_number;

/// LLVM's ids are 16 bits wide and start again after this many nodes.
const ID_PERIOD: u32 = 1 << 16;

#[derive(Debug, Default)]
pub(crate) struct BlockLog {
    /// The machine block and the name of its IR block, once the log has told.
    pub(crate) identity: Option<(BlockNumber, Name)>,
    pub(super) phases: Vec<Phase>,
    /// What has happened since the last dump.
    pub(super) events: Vec<Event>,
    pub(super) units: Vec<(UnitId, Vec<NodeId>)>,
    pub(super) cycle: Option<Cycle>,
    pub(super) labels: Labels,
    /// The stage that is running, where more than the events tell.
    announced: Option<DagStage>,
    /// Whether the selector has visited its last node.
    pub(crate) has_visited_all: bool,
    detector: Detector,
    /// The call that last made each node, by how many stages had finished by then.
    pub(super) makers: FxHashMap<(usize, NodeId), Maker>,
    /// The line of each node in the last whole DAG, so that only those that change are read again.
    lines: FxHashMap<NodeId, String>,
}

/// A stage that ran to its end.
#[derive(Debug)]
pub(super) struct Phase {
    pub(super) stage: DagStage,
    pub(super) events: Vec<Event>,
    pub(super) dump: Vec<PrintedNode>,
}

/// Gives each node one id for life, although a log uses its labels again.
#[derive(Debug, Default)]
pub(super) struct Labels {
    current: FxHashMap<Label, NodeId>,
    pub(super) taken: FxHashSet<NodeId>,
}

impl Labels {
    fn id(&mut self, label: Label) -> NodeId {
        *self.current.entry(label).or_insert_with(|| {
            let (mut id, stride) = match label {
                Label::Number(number) => (NodeId(number), ID_PERIOD),
                Label::Address(_) => (NodeId(self.taken.len() as u32), 1),
            };
            while !self.taken.insert(id) {
                id.0 = id.0.wrapping_add(stride);
            }
            id
        })
    }
}

impl BlockLog {
    pub(crate) fn last_dumped(&self) -> Option<DagStage> {
        self.phases.last().map(|phase| phase.stage)
    }

    /// The highest `[ORD=n]` of the nodes that the block began with.
    pub(crate) fn last_order(&self) -> Option<u32> {
        let order = |event: &Event| match event {
            Event::Node(_, node) => node.order,
            _ => None,
        };
        match self.phases.first() {
            Some(first) => first.dump.iter().filter_map(|node| node.order).max(),
            None => self.events.iter().filter_map(order).max(),
        }
    }

    pub(crate) fn finished_stages(&self) -> usize {
        self.phases.len()
    }

    pub(crate) fn add_maker(&mut self, line: &str, finished_stages: usize, maker: Maker) {
        // A node that was built and dropped again is in no dump, and needs no id.
        let id = node::split_label(line).and_then(|(label, _)| self.labels.current.get(&label));
        self.makers
            .extend(id.map(|id| ((finished_stages, *id), maker)));
    }

    /// Ends a rewrite. `lines` are the whole DAG after it.
    pub(crate) fn settle(&mut self, lines: Option<Vec<String>>) {
        if !self.is_looping() {
            let outcome = lines.and_then(|lines| self.outcome(&lines));
            self.events.push(Event::Settled(outcome));
        }
    }

    fn outcome(&mut self, lines: &[String]) -> Option<Outcome> {
        let mut changed = Vec::new();
        for line in lines {
            if self.is_news(line) {
                changed.extend(self.read_node(line, false));
            }
        }
        let (root, _) = node::split_label(lines.last()?)?;
        let root = self.labels.id(root);
        Some(Outcome { changed, root })
    }

    /// Takes note of a node's line, and returns whether it differs from the last.
    fn is_news(&mut self, line: &str) -> bool {
        let Some((label, text)) = node::split_label(line) else {
            return false;
        };
        let known = self.lines.entry(self.labels.id(label)).or_default();
        let is_news = known != text;
        text.clone_into(known);
        is_news
    }

    pub(crate) fn is_selected(&self) -> bool {
        self.last_dumped() == Some(DagStage::Select)
    }

    pub(crate) fn is_looping(&self) -> bool {
        self.cycle.is_some()
    }

    pub(crate) fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub(crate) fn announce(&mut self, stage: DagStage) {
        self.announced = Some(stage);
    }

    /// The next node with this label is another one.
    pub(crate) fn forget(&mut self, label: Label) {
        self.labels.current.remove(&label);
    }

    pub(crate) fn report(&mut self, report: Report<'_>) {
        // A loop can fill gigabytes, and one turn says it all.
        if self.is_looping() {
            return;
        }
        let event = match report {
            Report::Attempt(attempt) => Event::Attempt(attempt),
            Report::Remark(remark) => Event::Remark(remark.into()),
            Report::Call(maker) => Event::Call(maker),
            Report::SelectionEnded => {
                self.has_visited_all = true;
                Event::SelectionEnded
            }
            Report::Node(mut role, line) => {
                let Some(mut node) = self.read_node(line, role == Role::Created) else {
                    return;
                };
                match role {
                    Role::Morphed => node.head.kind = OpcodeKind::Machine,
                    Role::Traced { is_selecting } => {
                        role = Role::Created;
                        if is_selecting {
                            mark_selected(&mut node);
                        }
                    }
                    _ => {}
                }
                Event::Node(role, Box::new(node))
            }
        };
        self.cycle = self.detector.see(&event, self.events.len());
        self.events.push(event);
    }

    /// Takes the lines of a whole DAG. Without a stage, it shows the middle of one.
    pub(crate) fn dump(&mut self, stage: Option<DagStage>, lines: &[String]) {
        let mut dump: Vec<_> = lines
            .iter()
            .filter_map(|line| self.read_node(line, false))
            .collect();
        // A root that has one user is printed under that, and again at the end, where it must stay.
        let mut seen = FxHashSet::default();
        let root = dump.pop();
        seen.extend(root.as_ref().map(|root| root.head.id));
        dump.retain(|node| seen.insert(node.head.id));
        dump.extend(root);
        self.lines.clear();
        self.detector = Detector::new(&dump);
        self.cycle = None;
        let Some(stage) = stage else {
            self.events.push(Event::Checkpoint(dump));
            return;
        };
        if stage == DagStage::Select {
            dump.iter_mut().for_each(mark_selected);
        }
        self.announced.take_if(|announced| *announced <= stage);
        self.phases.push(Phase {
            stage,
            events: std::mem::take(&mut self.events),
            dump,
        });
    }

    /// Takes a line of the final schedule: a unit with its last node, or a node glued before that.
    pub(crate) fn schedule_line(&mut self, line: &str) {
        let unit = line.strip_prefix("SU(").and_then(leading_number);
        let text = unit.map_or(line, |(_, rest)| rest.trim_start_matches("): "));
        let node = node::split_label(text).map(|(label, _)| self.labels.id(label));
        match (unit, node, self.units.last_mut()) {
            (Some((unit, _)), _, _) => self.units.push((UnitId(unit), Vec::from_iter(node))),
            (None, Some(glued), Some((_, nodes))) => {
                nodes.insert(nodes.len().saturating_sub(1), glued);
            }
            _ => {}
        }
    }

    /// The stage that has begun but not ended.
    pub(crate) fn running(&self) -> DagStage {
        let worker = self.events.iter().find_map(|event| match event {
            Event::Node(Role::Visited(worker), _) => Some(*worker),
            _ => None,
        });
        self.announced
            .unwrap_or(match (self.last_dumped(), worker) {
                (_, Some(Worker::Selector)) => DagStage::Select,
                (_, Some(Worker::VectorLegalizer)) => DagStage::LegalizeVectors,
                (Some(DagStage::LegalizeTypes), Some(Worker::Combiner)) => DagStage::CombineTypes,
                (Some(last), _) => last.next(),
                (None, Some(Worker::Combiner)) => DagStage::Combine1,
                (None, Some(Worker::TypeLegalizer)) => DagStage::LegalizeTypes,
                (None, Some(Worker::Legalizer)) => DagStage::Legalize,
                (None, None) => DagStage::Build,
            })
    }

    /// The node that an error named, or else the one that was being worked on.
    pub(crate) fn suspect(&self) -> Option<NodeId> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Node(Role::Blamed | Role::Visited(_), node) => Some(node.head.id),
            _ => None,
        })
    }

    fn read_node(&mut self, line: &str, is_new: bool) -> Option<PrintedNode> {
        let (label, text) = node::split_label(line)?;
        // A handle keeps a node alive during a stage, and is no part of the DAG.
        if text.contains("= handlenode") {
            return None;
        }
        if is_new {
            self.forget(label);
        }
        let id = self.labels.id(label);
        node::parse(id, text, |label| self.labels.id(label))
    }
}

/// A dump does not say which opcodes are instructions. After selection, all are but these.
fn mark_selected(node: &mut PrintedNode) {
    const SURVIVORS: [&str; 16] = [
        "EntryToken",
        "TokenFactor",
        "CopyToReg",
        "CopyFromReg",
        "Register",
        "RegisterMask",
        "BasicBlock",
        "MCSymbol",
        "MDNode",
        "merge_values",
        "eh_label",
        "annotation_label",
        "inlineasm",
        "inlineasm_br",
        "lifetime.start",
        "lifetime.end",
    ];
    let head = &mut node.head;
    let opcode = head.opcode.as_str();
    let is_generic =
        SURVIVORS.contains(&opcode) || opcode.trim_start_matches("Opaque").starts_with("Target");
    if head.kind == OpcodeKind::Generic && !is_generic {
        head.kind = OpcodeKind::Machine;
    }
}
