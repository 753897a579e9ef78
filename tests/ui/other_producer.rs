//! The viewer assumes nothing about a trace: not which stages it has, nor that it is whole, nor
//! even that its graphs make sense.

use std::sync::Arc;
use std::time::Duration;

use dagdbg_trace::{
    BlockNumber, Certainty, DagBlock, DagId, DagState, FunctionTrace, Graph, Item, Link, Node,
    NodeId, Relation, ResultType, Stage, StageName, State, Step, Timeline, Value,
};

use super::driver::Driver;
use crate::problem::Problem;
use crate::producer::{FunctionIndex, Interest, Overview, Program};
use crate::workspace::worker::{Generation, News, Report};

/// A program of one function, whose trace is given.
struct Canned(Overview, FunctionTrace);

impl Program for Canned {
    fn overview(&self) -> &Overview {
        &self.0
    }

    fn check(&self, _: FunctionIndex) -> Result<(), Problem> {
        Ok(())
    }

    fn fails(&self, _: FunctionIndex, _: &Interest) -> Result<bool, Problem> {
        Ok(false)
    }

    fn trace(&self, _: FunctionIndex, _: &Interest) -> Result<FunctionTrace, Problem> {
        Ok(self.1.clone())
    }

    fn assembly(&self, _: FunctionIndex) -> Result<Option<String>, Problem> {
        Ok(None)
    }

    fn data(&self) -> Result<String, Problem> {
        Ok(String::new())
    }
}

/// Opens the first stages of a trace that has no IR, repeats a name, and ends in a cycle, a
/// dangling operand and an empty DAG.
pub(super) fn open(stages: usize) -> Driver {
    let overview = Overview {
        file: "llc.log".to_owned(),
        target: "unheard-of".to_owned(),
        functions: vec!["f".into()],
        note: None,
    };
    Driver::open_program(Canned(overview, trace(stages)))
}

fn trace(stages: usize) -> FunctionTrace {
    let mut second = stage(
        "cleanup",
        &[
            (0, "EntryToken", &[]),
            (1, "first", &[0]),
            (3, "newer", &[0]),
        ],
    );
    let item = |id| Item::Node(DagId(0), NodeId(id));
    second.links = vec![Link::new(
        item(2),
        item(3),
        Relation::Became,
        Certainty::Inferred,
    )];
    second.steps = vec![Step::new(None, "something happened".into())];
    let mut trace = FunctionTrace::new("f".into(), Default::default());
    trace.dags = vec![DagBlock::new(BlockNumber(7), "".into())];
    trace.stages = vec![
        stage(
            "cleanup",
            &[
                (0, "EntryToken", &[]),
                (1, "first", &[0]),
                (2, "older", &[0]),
            ],
        ),
        second,
        stage(
            "knot",
            &[(4, "hen", &[5]), (5, "egg", &[4, 99]), (6, "self", &[6])],
        ),
        stage("void", &[]),
    ];
    trace.stages.truncate(stages);
    trace
}

fn stage(name: &str, nodes: &[(u32, &str, &[u32])]) -> Stage {
    let nodes = nodes.iter().map(|&(id, opcode, operands)| {
        let mut node = Node::new(NodeId(id), opcode.into());
        node.types.push(ResultType::Unknown("x9".into()));
        node.operands.extend(operands.iter().map(|&id| Value {
            node: NodeId(id),
            result: 0,
        }));
        Arc::new(node)
    });
    let graph = Arc::new(Graph::new(nodes.collect(), None));
    Stage::new(
        StageName::new(name),
        State::Dags(vec![DagState::new(DagId(0), graph)]),
    )
}

fn report(stages: usize) -> Report {
    Report {
        generation: Generation::default(),
        elapsed: Duration::ZERO,
        news: News::Traced(FunctionIndex(0), Ok(Arc::new(Timeline::new(trace(stages))))),
    }
}

#[test]
fn what_is_inferred_says_so() {
    open(2)
        .go_to_row("older")
        .press("l")
        .is_on("newer")
        .shows("t3 newer (inferred)")
        .press("w")
        .shows("› t3 newer (inferred)");
}

#[test]
fn a_step_without_a_rule_shows_its_reason_alone() {
    open(2).press(".").shows("\n something happened");
}

#[test]
fn a_growing_trace_keeps_the_place_even_among_stages_of_one_name() {
    let mut ui = open(0);
    ui.press("l j .")
        .deliver(report(2))
        .go_to_row("older")
        .press("l");
    ui.deliver(report(4))
        .shows(" cleanup [cleanup] knot")
        .is_on("newer");
}

#[test]
fn every_node_of_a_cycle_is_shown_once() {
    let mut ui = open(4);
    ui.go_to_stage("knot").press("d");
    assert_eq!(ui.app.model.explorer.as_ref().unwrap().view().rows.len(), 3);
    ui.shows("t4 hen t5")
        .shows("t5 egg t4, t99")
        .shows("t6 self t6");
}
